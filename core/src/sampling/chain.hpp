#pragma once

#include <credence/model.hpp>

#include <chrono>

namespace credence {

/// One chain of a sampling step, which can be lengthened again and again. It is its sampler's target.
/// On cache lines of its own, as each is run by another thread.
class alignas(64) Chain : private Target {
public:
    /// What a step's chains share. All of it outlives them.
    struct Plan {
        const SamplerDeclaration& sampler;
        const Model& model;
        const Options& options;
        std::size_t warmup;
        std::size_t thin;
        /// Called every few milliseconds with the transitions made since. It may throw, to end the chain.
        std::function<void(std::size_t)> look_up{};
    };

    Chain(const Plan& plan, std::size_t number, Random random)
        : plan_(plan), number_(number), random_(random) {}

    /// `given` is as for find_start. Throws InputError.
    void start(std::span<const double> given);
    /// Warms up, the first time, and then stores draws until there are `length`.
    void extend(std::size_t length, DrawsWriter& writer);
    /// Frees the model's buffers until they are next needed.
    void rest() { evaluator_.reset(); }
    void report(Results& results) const { sampler_->report(number_, results); }

    [[nodiscard]] std::size_t evaluations() const { return evaluations_; }
    /// The mean since the warm-up.
    [[nodiscard]] double acceptance() const {
        return acceptance_ / static_cast<double>(length_ * plan_.thin);
    }

private:
    [[nodiscard]] std::size_t dimension() const override { return start_.size(); }
    /// Counts evaluations, and looks up from the work every few of them, so that even one long transition
    /// can be interrupted.
    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override;
    Evaluator& evaluator();
    void look_up();

    const Plan& plan_;
    std::size_t number_;
    Random random_;
    std::unique_ptr<Evaluator> evaluator_;
    std::vector<double> start_;
    std::unique_ptr<Sampler> sampler_;
    std::size_t iteration_ = 0;
    std::size_t length_ = 0;
    std::size_t evaluations_ = 0;
    double acceptance_ = 0;

    std::size_t reported_ = 0;
    std::size_t next_look_ = 1;
    std::size_t stride_ = 1;
    std::chrono::steady_clock::time_point last_look_;
};

} // namespace credence
