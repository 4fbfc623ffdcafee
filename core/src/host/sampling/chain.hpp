#pragma once

#include "host/store/chain_file.hpp"

#include <credence/inspector.hpp>
#include <credence/transform.hpp>

#include <chrono>

namespace credence {

/// One chain of a sampling step, which can be lengthened again and again. It is its sampler's target.
/// On cache lines of its own, as each is run by another thread.
class alignas(64) Chain : private Target {
public:
    /// What a step's chains share. All of it outlives them.
    struct Plan {
        const SamplerDeclaration& sampler;
        /// Transformed, if the sampler takes that.
        std::shared_ptr<const Model> model;
        const Options& options;
        std::size_t warmup;
        std::size_t thin;
        std::unique_ptr<Guide> guide{};

        [[nodiscard]] bool sweeps() const {
            return model->substitution() != nullptr && model->substitution()->sweeps;
        }
    };

    /// Watches a chain as it runs.
    class Keeper {
    public:
        virtual ~Keeper() = default;
        /// Called every few milliseconds, also within a transition. Says whether it wants a pause after that.
        virtual bool look_up() = 0;
        /// Called between transitions, when the chain can be saved. Both may throw, to end the chain.
        virtual void pause() = 0;
    };

    Chain(const Plan& plan, Random random);

    /// `given` is as for find_start. If no chain can start there, `or_at_random` says what to do. Throws
    /// InputError.
    void start(std::size_t number, std::span<const double> given, bool or_at_random);
    /// Warms up, the first time, and then stores draws until there are `length`.
    void extend(std::size_t length, ChainFile& file, Keeper& keeper);
    /// Frees the model's buffers, once it will not be lengthened again.
    void rest() { evaluator_.reset(); }

    /// Once it has run. Restoring takes the place of `start`.
    void exchange(State& state);
    void report(std::size_t number, Results& results) const { sampler_->report(number, results); }

    [[nodiscard]] bool started() const { return !start_.empty(); }
    [[nodiscard]] bool start_was_unfit() const { return start_was_unfit_; }
    [[nodiscard]] std::size_t transitions() const { return iteration_; }
    [[nodiscard]] std::size_t evaluations() const { return evaluations_; }
    /// Evaluations at which a solver failed: in the warm-up, and after it.
    [[nodiscard]] std::array<std::size_t, 2> failed_solves() const { return failed_solves_; }
    /// The mean since the warm-up.
    [[nodiscard]] double acceptance() const {
        return acceptance_ / static_cast<double>(iteration_ - plan_.warmup);
    }

    /// Spent on it by all runs; its keeper counts them.
    double seconds = 0;

private:
    [[nodiscard]] std::size_t dimension() const override { return dimension_; }
    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override;
    bool prior_gradient(std::span<const double> position, std::span<double> gradient) override {
        return evaluator().prior_gradient(position, gradient);
    }
    Evaluator& evaluator();
    void make_sampler();
    void store(Transition transition, ChainFile& file);
    /// Looks up from the work every few calls.
    void tick();

    const Plan& plan_;
    Random random_;
    std::unique_ptr<Evaluator> evaluator_;
    std::size_t dimension_;
    /// What the sampler sees, if not the posterior. `start_` is a position of that.
    std::unique_ptr<Detour> detour_;
    std::vector<double> start_;
    bool start_was_unfit_ = false;
    std::unique_ptr<Sampler> sampler_;
    std::size_t iteration_ = 0;
    std::size_t evaluations_ = 0;
    std::array<std::size_t, 2> failed_solves_{};
    double acceptance_ = 0;
    std::vector<double> row_;

    Keeper* keeper_ = nullptr;
    bool pausing_ = false;
    std::size_t ticks_left_ = 1;
    std::size_t stride_ = 1;
    std::chrono::steady_clock::time_point last_look_;
};

} // namespace credence
