#include <credence/sdk/statistics/ranks.hpp>

#include <boost/math/special_functions/erf.hpp>
#include <boost/sort/pdqsort/pdqsort.hpp>

#include <algorithm>
#include <array>
#include <numbers>

namespace credence {
namespace {

using Draw = RankedDraws::Draw;

constexpr auto by_value = [](const Draw& left, const Draw& right) { return left.value < right.value; };

/// Reorders many draws, and gives a part of them that holds the two ranks from `rank`. Its pass has no
/// branch, and for the end of an interval leaves a tenth to nth_element, which is several times slower.
std::span<double> part_around(std::span<double> draws, std::size_t rank) {
    std::array<double, 48> sample{};
    if (draws.size() < 8 * sample.size()) {
        return draws;
    }
    for (std::size_t index = 0; index < sample.size(); ++index) {
        sample[index] = draws[index * draws.size() / sample.size()];
    }
    constexpr std::size_t margin = 4;
    const std::size_t place = rank * sample.size() / draws.size();
    double* pivot = &sample[2 * rank < draws.size() ? place + margin : place - margin];
    std::nth_element(sample.data(), pivot, sample.data() + sample.size());
    std::size_t lower = 0;
    for (const double bound = *pivot; double& draw : draws) {
        std::swap(draw, draws[lower]);
        lower += draws[lower] < bound ? 1 : 0;
    }
    return rank + 1 < lower ? draws.first(lower) : rank >= lower ? draws.subspan(lower) : draws;
}

/// Each draw's normal score, at its place.
std::vector<double> normalised(std::span<const Draw> sorted, const NormalScores& scores, std::size_t size) {
    std::vector<double> result(size);
    for (std::size_t first = 0, end = 0; first < sorted.size(); first = end) {
        while (end < sorted.size() && sorted[end].value == sorted[first].value) {
            ++end;
        }
        for (std::size_t rank = first; rank < end; ++rank) {
            result[sorted[rank].place] = scores.of(first, end - 1);
        }
    }
    return result;
}

/// The distances from `centre`, in order: the draws on its two sides are merged, with no second sort.
std::vector<Draw> folded(std::vector<Draw> sorted, double centre) {
    const auto above = std::lower_bound(sorted.begin(), sorted.end(), Draw{centre, 0}, by_value);
    for (Draw& draw : sorted) {
        draw.value = std::abs(draw.value - centre);
    }
    std::vector<Draw> merged(sorted.size());
    std::merge(std::make_reverse_iterator(above), sorted.rend(), above, sorted.end(), merged.begin(),
               by_value);
    return merged;
}

} // namespace

double normal_quantile(double probability) {
    const auto in_double = boost::math::policies::make_policy(boost::math::policies::promote_double<false>());
    return -std::numbers::sqrt2 * boost::math::erfc_inv(2 * probability, in_double);
}

double quantile(std::span<double> draws, double share, bool discrete) {
    const auto size = static_cast<double>(draws.size());
    const double place = discrete ? std::max(std::ceil(share * size - 1e-9) - 1, 0.0) : share * (size - 1);
    const std::span<double> part = part_around(draws, static_cast<std::size_t>(place));
    const auto below = part.begin() + (&draws[static_cast<std::size_t>(place)] - part.data());
    std::nth_element(part.begin(), below, part.end());
    const double rest = place - std::floor(place);
    return rest == 0 || std::isinf(*below)
               ? *below
               : *below + rest * (*std::min_element(below + 1, part.end()) - *below);
}

NormalScores::NormalScores(std::size_t chains, std::size_t length) {
    const std::size_t size = 2 * chains * (length / 2);
    scores_.resize(size == 0 ? 0 : 2 * size - 1);
    for (std::size_t index = 0; index < size; ++index) {
        const double rank = 1 + 0.5 * static_cast<double>(index);
        const double probability = (rank - 0.375) / (static_cast<double>(size) + 0.25);
        scores_[index] = normal_quantile(probability);
        scores_[scores_.size() - 1 - index] = -scores_[index];
    }
}

RankedDraws::RankedDraws(const Chains& chains) : chains_(chains), sorted_(chains.values.size()) {
    for (std::size_t place = 0; place < sorted_.size(); ++place) {
        sorted_[place] = {chains.values[place], place};
    }
    boost::sort::pdqsort_branchless(sorted_.begin(), sorted_.end(), by_value);
}

double RankedDraws::quantile(double probability) const {
    const double rank = probability * static_cast<double>(sorted_.size() - 1);
    const double low = sorted_[static_cast<std::size_t>(std::floor(rank))].value;
    const double high = sorted_[static_cast<std::size_t>(std::ceil(rank))].value;
    const double share = rank - std::floor(rank);
    return low == high ? low : (1 - share) * low + share * high;
}

Interval RankedDraws::equal_tailed(double mass) const {
    return {quantile((1 - mass) / 2), quantile((1 + mass) / 2)};
}

Interval RankedDraws::highest_density(double mass) const {
    const auto span =
        std::min(static_cast<std::size_t>(mass * static_cast<double>(sorted_.size())), sorted_.size() - 1);
    Interval best{sorted_.front().value, sorted_[span].value};
    for (std::size_t first = 1; first + span < sorted_.size(); ++first) {
        if (sorted_[first + span].value - sorted_[first].value < best.high - best.low) {
            best = {sorted_[first].value, sorted_[first + span].value};
        }
    }
    return best;
}

Mixing RankedDraws::mixing(const NormalScores& scores) const {
    const std::size_t length = chains_.length();
    if (length < shortest_chain || is_constant(chains_.values)) {
        return {};
    }
    std::vector<Draw> kept = sorted_;
    if (length % 2 == 1) {
        std::erase_if(kept, [&](const Draw& draw) { return draw.place % length == length / 2; });
    }
    const std::size_t half_count = 2 * chains_.count;
    const auto scores_of = [&](std::span<const Draw> sorted) {
        return split({normalised(sorted, scores, sorted_.size()), chains_.count});
    };
    const std::vector<double> bulk = scores_of(kept);
    Mixing result{.rhat = rhat({bulk, half_count}), .ess_bulk = effective_size({bulk, half_count})};
    if (std::isnan(result.rhat)) {
        return {};
    }
    // With few distinct values, the distances or an indicator may be constant: fmax and fmin pass over them.
    result.rhat =
        std::fmax(result.rhat, rhat({scores_of(folded(std::move(kept), quantile(0.5))), half_count}));
    for (const double probability : {0.05, 0.95}) {
        std::vector<double> below = split(chains_);
        const double limit = quantile(probability);
        for (double& value : below) {
            value = static_cast<double>(value <= limit);
        }
        result.ess_tail = std::fmin(result.ess_tail, effective_size({below, half_count}));
    }
    if (std::isnan(result.ess_tail)) {
        result.ess_tail = result.ess_bulk;
    }
    return result;
}

} // namespace credence
