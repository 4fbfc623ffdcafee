#pragma once

#include <credence/sdk/detail/particles/prior_path.hpp>
#include <credence/sdk/detail/particles/student.hpp>
#include <credence/step.hpp>

#include <algorithm>
#include <atomic>
#include <mutex>

namespace credence {

/// Makes and moves particles, in parallel. Each block of particles has its own random numbers.
class Mover {
public:
    struct Renewal {
        std::size_t moves = 0;
        double acceptance = 0;
        /// The correlation before and after the moves: of the log likelihoods, and of the log posteriors.
        double memory = 0;
        double density_memory = 0;
        /// Whether no coordinate kept a correlation with its start. Separate modes do keep one.
        bool forgot = false;
        /// Whether the population as a whole stayed where it was, as one that follows its target does.
        bool steady = false;

        /// Whether the particles are caught in parts of the posterior that differ in height.
        [[nodiscard]] bool stuck() const { return std::max(memory, density_memory) > 0.5; }
    };

    /// Both outlive it. It takes the context's streams from 1 on.
    Mover(const Model& model, StepContext& context, std::size_t most_moves);

    /// Draws from the prior. One that has no position gets a likelihood of zero.
    Population draw(std::size_t count, std::size_t dimension);
    /// Evaluates a population whose positions are given.
    void evaluate(Population& population);
    /// Replaces the population by `count` draws by weight, and moves those at `beta` until they have
    /// forgotten their parents.
    Renewal renew(Population& population, const Weights& weights, std::size_t count, double beta,
                  Random& random);
    /// Moves the particles at `beta`, round after round, until they are steady or ten times the most
    /// moves are spent. `last` is the round that they have had, if any. The result counts the moves of all.
    Renewal settle(Population& population, double beta, Renewal last);

    [[nodiscard]] std::size_t evaluations() const { return evaluations_; }
    /// How many draws from the prior had no position.
    [[nodiscard]] std::size_t lost() const { return lost_; }

private:
    struct Worker;
    using Job = std::function<double(std::size_t particle, Worker& worker, Random& random)>;

    /// Gives the mean of what `job` gives.
    double for_each(const Population& population, const Job& job);
    /// A particle steps by the fit that `fit_of` gives for it.
    Renewal mix(Population& population, const std::function<const Student&(std::size_t particle)>& fit_of);
    double move(Population& population, std::size_t particle, const Student& student, std::size_t moves,
                Worker& worker, Random& random) const;
    /// Follows one Hamiltonian trajectory. Like `move`, it gives the probability of acceptance.
    double glide(Population& population, std::size_t particle, const Student& student, std::size_t steps,
                 Worker& worker, Random& random) const;

    const Model& model_;
    StepContext& context_;
    std::size_t most_moves_;
    std::vector<Random> streams_;
    std::vector<std::shared_ptr<Worker>> idle_;
    std::mutex idle_mutex_;
    double beta_ = 0;
    double stride_ = 1;
    /// Of a leapfrog step, in white coordinates.
    double step_size_ = 0.4;
    std::size_t evaluations_ = 0;
    std::atomic<std::size_t> lost_ = 0;
};

/// Advice on a prior that is a centred hierarchy, to go before other advice: "write ..., ". Empty if the
/// model has none.
std::string noncentering_advice(const Model& model);

} // namespace credence
