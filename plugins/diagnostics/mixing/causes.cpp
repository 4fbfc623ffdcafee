#include "causes.hpp"

#include "structure.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

using Causes = std::vector<std::string>;

void add(const Offenders& offenders, std::string_view before, std::string_view after, Causes& causes) {
    if (!offenders.empty()) {
        causes.push_back(fmt::format("{} {}{}", before, offenders.list(), after));
    }
}

bool follows_gradient(const Draws& draws) {
    return draws.find("divergent__") != nullptr || draws.find("n_leapfrog__") != nullptr;
}

/// A chain whose log density lies far below the best one's has no part in the posterior.
std::optional<std::size_t> stranded_chain(const Draws& draws) {
    const std::vector<double> densities = draws.read_statistic("lp__");
    if (densities.empty() || !all_finite(densities)) {
        return std::nullopt;
    }
    const Chains chains{densities, draws.chains()};
    const auto means =
        mapped(indices(chains.count), [&](std::size_t chain) { return mean(chains.chain(chain)); });
    const auto [lowest, highest] = std::ranges::minmax_element(means);
    const double spread = std::sqrt(variance(chains.chain(highest - means.begin())));
    return *highest - *lowest > 10 + 3 * spread ? std::optional<std::size_t>(lowest - means.begin())
                                                : std::nullopt;
}

void add_modes(const Examination& found, Causes& causes) {
    Offenders apart;
    for (std::size_t place = 0; place < found.health.size(); ++place) {
        if (const auto& means = found.symptoms[place].modes) {
            const Health& health = found.health[place];
            apart.add(
                fmt::format("{} (chain means from {:.4g} to {:.4g})", health.name, means->low, means->high),
                health.mixing.rhat);
        }
    }
    if (const auto low = apart.empty() ? std::nullopt : stranded_chain(found.draws)) {
        add(apart,
            fmt::format(
                "chain {} is caught in a lesser mode, far below the best chain's density. It differs in",
                *low + 1),
            ": start the chains near the best one with `init`, or rule that mode out by a prior", causes);
    } else {
        add(apart, "the chains have settled in different modes of",
            ", and more draws won't join them. If a mixture's labels have switched, use an ordered(...) "
            "prior; if the modes are real, weigh them with `tempering` or `smc`",
            causes);
    }
}

/// For a sampler that proposes and rejects.
void add_proposal(const Examination& found, Causes& causes) {
    if (follows_gradient(found.draws)) {
        return;
    }
    const std::vector<double> acceptances = found.draws.read_statistic("accept_stat__");
    const double rate = acceptances.empty()
                            ? std::ranges::max(found.symptoms, {}, &Symptoms::move_rate).move_rate
                            : mean(acceptances);
    const Config& options = found.origin.options;
    const bool tuned = options.find("warmup") != nullptr && options.find("proposal_sd") == nullptr;
    const bool too_large = rate < (tuned ? 0.1 : 0.15);
    if (too_large || (rate > (tuned ? 0.8 : 0.6) && rate < 1)) {
        causes.push_back(fmt::format(
            "the proposal is too {}: {:.1f}% of steps are accepted, where 20% to 50% is best, so the chains "
            "{}. {}; or use `nuts`",
            too_large ? "large" : "small", 100 * rate, too_large ? "seldom move" : "crawl",
            tuned ? "To have it tuned, lengthen `warmup`"
                  : fmt::format("For `metropolis`, {} `proposal_sd`, or leave it out to have it tuned",
                                too_large ? "lower" : "raise")));
    }
}

void add_drift(const Examination& found, Causes& causes) {
    Offenders drifting;
    for (std::size_t place = 0; place < found.health.size(); ++place) {
        if (found.symptoms[place].drifts) {
            drifting.add(found.health[place].name, found.health[place].mixing.rhat);
        }
    }
    add(drifting, "every chain is still drifting in",
        ": raise `warmup` or give `init`, and check that the priors and data pin it down", causes);
}

bool mixes_badly(const Examination& found, const Quantity& quantity) {
    for (std::size_t place = 0; place < found.columns.size(); ++place) {
        if (found.columns[place].index - quantity.first_column < quantity.shape.size() &&
            !found.sound(place)) {
            return true;
        }
    }
    return false;
}

/// Draws that range over many orders of magnitude, with nothing but the data to hold them.
void add_flat_priors(const Examination& found, const Model& model, Causes& causes) {
    constexpr double vast = 1000;
    for (std::size_t index = 0; index < model.terms().size() && causes.empty(); ++index) {
        const Term& term = model.terms()[index];
        if (term.role != Term::Role::prior || term.proper || !mixes_badly(found, model.quantities()[index])) {
            continue;
        }
        const std::vector<double> values =
            found.draws.read_columns(model.quantities()[index].first_column, 1);
        const auto runs_off = [&] {
            const RankedDraws ranked({values, found.draws.chains()});
            const Interval densest = ranked.highest_density(0.2);
            return ranked.quantile(1) - ranked.quantile(0) > vast * (densest.high - densest.low);
        };
        if (!all_finite(values) || runs_off()) {
            causes.push_back(
                fmt::format("the draws of {} run off over many orders of magnitude, and its prior is "
                            "flat, so the posterior may be improper: give it a proper prior",
                            term.name));
        }
    }
}

/// The least ratio, among a scale's elements, of the 5% quantile to the median. A log scale is exponentiated.
double reach_towards_zero(const Draws& draws, const Quantity& scale) {
    constexpr std::size_t most_elements = 20;
    double least = 1;
    for (std::size_t element = 0; element < std::min(scale.shape.size(), most_elements); ++element) {
        const std::vector<double> values = draws.read_columns(scale.first_column + element, 1);
        if (all_finite(values)) {
            const RankedDraws ranked({values, draws.chains()});
            const double low = ranked.quantile(0.05);
            const double median = ranked.quantile(0.5);
            least = std::min(least, ranked.quantile(0) > 0 ? low / median : std::exp(low - median));
        }
    }
    return least;
}

/// A centred group has a neck where its scale can be small. A non-centred one has a narrow ridge where the
/// data pin the group down, and so its scale too.
void add_hierarchies(const Examination& found, const Model& model, bool rough, Causes& causes) {
    constexpr double wide = 0.6;
    const Term* last = nullptr;
    // How a group was written makes no difference once a transform has taken it over.
    const auto& values = found.origin.results->values;
    const auto easier =
        std::ranges::any_of(values, [](const auto& value) { return value.first == "transform"; })
            ? model.transformed(Aim::chain)
            : nullptr;
    for (const Hierarchy& hierarchy : hierarchies_of(model, found.draws)) {
        const Term& group = *hierarchy.group;
        if (&group == last || group.by_default || group.name.starts_with('_') ||
            (easier && easier->terms()[&group - model.terms().data()].replaced) ||
            !(rough || mixes_badly(found, *hierarchy.scale))) {
            continue;
        }
        const bool has_neck = reach_towards_zero(found.draws, *hierarchy.scale) < wide;
        if (hierarchy.centred && has_neck) {
            causes.push_back(
                fmt::format("{0} is the scale of {1}, which makes a funnel whose neck the sampler "
                            "may not enter: write the prior of {1} as noncentered({2}(...))",
                            hierarchy.scale->name, group.name, group.call.callee));
            last = &group;
        } else if (const auto& inner = group.call.inner; !hierarchy.centred && !has_neck &&
                                                         inner.size() == 1 &&
                                                         inner.front().distribution != nullptr) {
            causes.push_back(fmt::format("the data pin down {0} and its scale {1}, and then the centred form "
                                         "mixes better: write the prior of {0} as a plain {2}(...)",
                                         group.name, hierarchy.scale->name, inner.front().callee));
            last = &group;
        }
    }
}

void add_necks(const Examination& found, Causes& causes) {
    Offenders necks;
    for (std::size_t place = 0; place < found.health.size(); ++place) {
        if (found.symptoms[place].narrows) {
            necks.add(found.health[place].name);
        }
    }
    add(necks, "divergences gather at small values of",
        ", as in a funnel: if that is the scale of other parameters, give them a non-centred prior", causes);
}

double correlation_of(std::span<const double> left, std::span<const double> right) {
    const double left_mean = mean(left);
    const double right_mean = mean(right);
    double sum = 0;
    for (std::size_t draw = 0; draw < left.size(); ++draw) {
        sum += (left[draw] - left_mean) * (right[draw] - right_mean);
    }
    return sum / static_cast<double>(left.size() - 1) / std::sqrt(variance(left) * variance(right));
}

/// Among the first few parameters that mix badly.
void add_ridge(const Examination& found, Causes& causes) {
    constexpr std::size_t most = 12;
    std::vector<std::pair<std::string_view, std::vector<double>>> seen;
    const std::size_t parameters = found.origin.model != nullptr ? found.origin.model->value_count() : 0;
    for (std::size_t place = 0; place < found.columns.size() && seen.size() < most; ++place) {
        const Column& column = found.columns[place];
        if (found.sound(place) || !found.health[place].finite || column.index >= parameters ||
            column.name.starts_with('_')) {
            continue;
        }
        std::vector<double> values = found.draws.read_columns(column.index, 1);
        for (const auto& [name, other] : seen) {
            if (const double correlation = correlation_of(values, other); std::abs(correlation) > 0.98) {
                causes.push_back(
                    fmt::format("the data can hardly tell {} from {}, whose draws have a correlation of "
                                "{:.3f}: centre the "
                                "predictors, remove one of the two, or give one a narrower prior",
                                name, column.name, correlation));
                return;
            }
        }
        seen.emplace_back(column.name, std::move(values));
    }
}

} // namespace

std::optional<std::string> jump_in(const Examination& found) {
    const Model* model = found.origin.model;
    const auto jump =
        model != nullptr && follows_gradient(found.draws) ? find_jump(*model, found.draws) : std::nullopt;
    if (!jump) {
        return std::nullopt;
    }
    return fmt::format(
        "the density of '{}' jumps as '{}' changes, since that is inside a comparison. No gradient sees a "
        "jump, so this sampler crosses it slowly: use `slice`, or smooth the step, as by "
        "inv_logit((x - {}) / width)",
        jump->term->name, jump->parameter, jump->parameter);
}

std::vector<std::string> causes_of(const Examination& found) {
    Causes causes;
    if (found.draws.length() < shortest_chain) {
        return causes;
    }
    if (std::optional<std::string> jump = jump_in(found)) {
        return {std::move(*jump)};
    }
    if (found.origin.model != nullptr) {
        add_flat_priors(found, *found.origin.model, causes);
    }
    if (!causes.empty()) {
        return causes;
    }
    const bool diverges = found.trajectories.divergences > 0;
    add_modes(found, causes);
    const bool has_modes = !causes.empty();
    if (!has_modes && !found.mixed()) {
        add_proposal(found, causes);
    }
    if (!has_modes && !causes.empty()) {
        return causes;
    }
    if (!has_modes) {
        add_drift(found, causes);
    }
    if (found.origin.model == nullptr) {
        add_necks(found, causes);
    } else if (diverges || !has_modes) {
        // With no other fault, the sampler's own doubt is what there is to explain.
        const bool rough = diverges || !found.trajectories.low_fractions.empty() || found.mixed();
        add_hierarchies(found, *found.origin.model, rough, causes);
    }
    if (causes.empty() && 4 * found.trajectories.divergences > found.trajectories.divergent.size()) {
        causes.emplace_back(
            "so many divergences point to a wall, where the density drops to zero inside the priors' bounds: "
            "state "
            "that limit as a bound; if it is a gap between two regions, use `tempering` or `smc`");
    }
    if (causes.empty()) {
        add_ridge(found, causes);
    }
    return causes;
}

} // namespace credence::diagnostics
