#include "hamiltonian/declaration.hpp"

#include "tuning/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace credence::samplers {
namespace {

constexpr const char* noncentered_advice = "if a prior's scale is itself a parameter, write that prior as "
                                           "noncentered(...), or without it if each group has many rows";

void review_divergences(const Draws& draws, double target_accept, Results& results) {
    const std::vector<double> divergent = read_statistic(draws, "divergent__");
    const auto count = std::count(divergent.begin(), divergent.end(), 1.0);
    results.set("divergences", count);
    if (count == 0) {
        return;
    }
    const std::string smaller_steps =
        target_accept < 0.99
            ? fmt::format("take smaller steps with 'target_accept: {}'", target_accept < 0.95 ? 0.95 : 0.99)
            : "since target_accept is high already, look for a jump in the density or a bound that the "
              "priors don't state";
    results.warnings.push_back(
        fmt::format("{} of {} transitions diverged, so the draws may miss a narrow part of the posterior: "
                    "{}; otherwise {}",
                    count, divergent.size(), noncentered_advice, smaller_steps));
}

/// The energy's mean squared jump over its variance (Betancourt, arXiv 1604.00695).
double fraction_of_missing_information(std::span<const double> energies) {
    const double mean =
        std::accumulate(energies.begin(), energies.end(), 0.0) / static_cast<double>(energies.size());
    double jumps = 0;
    double deviations = 0;
    double previous = energies.front();
    for (const double energy : energies) {
        jumps += (energy - previous) * (energy - previous);
        deviations += (energy - mean) * (energy - mean);
        previous = energy;
    }
    return jumps / deviations;
}

void review_energy(const Draws& draws, Results& results) {
    constexpr double threshold = 0.3;
    constexpr std::size_t fewest_draws = 20;
    if (draws.length() < fewest_draws) {
        return;
    }
    const std::vector<double> energies = read_statistic(draws, "energy__");
    std::size_t low_chains = 0;
    double lowest = threshold;
    for (std::size_t chain = 0; chain < draws.chains(); ++chain) {
        const double fraction = fraction_of_missing_information(
            std::span(energies).subspan(chain * draws.length(), draws.length()));
        if (fraction < threshold) {
            ++low_chains;
            lowest = std::min(lowest, fraction);
        }
    }
    if (low_chains > 0) {
        results.warnings.push_back(
            fmt::format("E-BFMI is below {} in {} of {} chains (lowest {:.2g}), so the tails are explored "
                        "slowly: {}; otherwise give heavy-tailed priors lighter tails, or lengthen 'warmup'",
                        threshold, low_chains, draws.chains(), lowest, noncentered_advice));
    }
}

} // namespace

std::vector<Option> hamiltonian_options(Option own) {
    return {{.name = "target_accept",
             .type = Option::Type::number,
             .preset = "0.8",
             .help = "The mean acceptance to which the step size is tuned. Raise it towards 1 for smaller "
                     "steps, which cost more and diverge less.",
             .range = range::fraction},
            {.name = "metric",
             .preset = "auto",
             .help = "What the warm-up learns of the posterior's shape: each parameter's scale (diagonal), "
                     "the strongest correlations too (low_rank), or all of them (dense). auto chooses by "
                     "the number of parameters and what the draws show, and may also straighten a funnel.",
             .choices = {"auto", "diagonal", "low_rank", "dense"}},
            std::move(own)};
}

void review_hamiltonian(const Draws& draws, const Options& options, Results& results) {
    review_divergences(draws, options.number("target_accept"), results);
    review_energy(draws, results);
}

} // namespace credence::samplers
