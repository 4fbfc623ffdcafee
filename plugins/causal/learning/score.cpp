#include "learning/score.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/special.hpp>

#include <bit>
#include <numbers>

namespace credence::causal {
namespace {

/// Of normal noise, at its maximum.
double log_likelihood(double squares, double cases) {
    return squares > 0 ? -cases / 2 * (std::log(2 * std::numbers::pi * squares / cases) + 1) : -infinity;
}

} // namespace

Nodes listed(const Set& set) {
    Nodes nodes;
    nodes.reserve(set.count());
    for (std::size_t start = 0; nodes.size() < nodes.capacity() && start < set.size(); start += 64) {
        for (std::uint64_t bits = (set >> start & Set(UINT64_MAX)).to_ullong(); bits != 0; bits &= bits - 1) {
            nodes.push_back(start + std::countr_zero(bits));
        }
    }
    return nodes;
}

Score::Score(const Cases& cases, std::optional<double> equivalent_sample_size)
    : cases_(cases), prior_size_(equivalent_sample_size), penalty_(std::log(cases.total) / 2), entropies_{0} {
    while (static_cast<double>(entropies_.size()) <= std::min(cases.total, 4096.0)) {
        const auto count = static_cast<double>(entropies_.size());
        entropies_.push_back(count * std::log(count));
    }
    States commonest;
    for (Node node = 0; node < variables(); ++node) {
        measured_[node] = cases.continuous(node);
        std::vector<std::size_t> counts(cases.states[node].size());
        for (const Cases::Code code : cases.columns[node]) {
            ++counts[code];
        }
        commonest.push_back(std::ranges::max_element(counts) - counts.begin());
        first_slots_.push_back(first_slots_.back() + counts.size());
    }
    discrete_ = cases.by_kind(indices(variables())).first;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        for (const Node node : discrete_) {
            if (const std::size_t code = cases.columns[node][index]; code != commonest[node]) {
                slots_.push_back(
                    static_cast<std::uint16_t>(first_slots_[node] + (code == 0 ? commonest[node] : code)));
            }
        }
        slot_starts_.push_back(slots_.size());
    }
    slot_totals_.resize(first_slots_.back());
    count_slots(Strata(Partition(cases))[0], slot_totals_.data(), 1);
}

double Score::worth(std::span<const double> counts, double combinations) const {
    double sum = 0;
    if (!prior_size_) {
        const auto longest = static_cast<double>(entropies_.size() - 1);
        for (const double count : counts) {
            const auto whole = static_cast<std::int32_t>(std::clamp(count, 0.0, longest));
            sum += whole >= count ? entropies_[whole] : count * std::log(count);
        }
        return sum - combinations * penalty_;
    }
    const double share = *prior_size_ / combinations;
    const double base = log_gamma(share);
    for (const double count : counts) {
        sum += count > 0 ? log_gamma(share + count) - base : 0;
    }
    return sum;
}

double Score::equation_penalty(double combinations, std::size_t inputs) const {
    return combinations * static_cast<double>(inputs + 2) * penalty_;
}

std::vector<double> Score::fits(Strata& strata, double combinations, const Nodes& inputs,
                                const Nodes& of) const {
    std::vector<double> scores(of.size(), -equation_penalty(combinations, inputs.size()));
    Residuals residuals(strata, inputs, of);
    for (std::size_t stratum = 0; stratum < strata.size() && std::ranges::max(scores) > -infinity;
         ++stratum) {
        residuals.load(stratum);
        for (std::size_t place = 0; place < of.size(); ++place) {
            scores[place] += log_likelihood(residuals.squares(place), strata.weight(stratum));
        }
    }
    return scores;
}

double Score::combinations(const Set& discrete) const {
    double product = 1;
    for (const Node node : listed(discrete)) {
        product *= width(node);
    }
    return product;
}

double Score::worth_of(const Set& discrete) {
    const auto [entry, is_new] = worths_.try_emplace(discrete);
    if (is_new) {
        const Nodes nodes = listed(discrete);
        for (const Node node : nodes) {
            if (const auto rated = additions_.find(Set(discrete).reset(node)); rated != additions_.end()) {
                return entry->second = rated->second[node];
            }
        }
        entry->second = worth(Partition(cases_, nodes).weights(), combinations(discrete));
    }
    return entry->second;
}

void Score::count_slots(std::span<const std::uint32_t> rows, double* counts, std::size_t stride) const {
    for (const std::uint32_t index : rows) {
        const double weight = cases_.weights[index];
        for (std::size_t item = slot_starts_[index]; item < slot_starts_[index + 1]; ++item) {
            counts[slots_[item] * stride] += weight;
        }
    }
}

// One pass over the cases counts for all variables. The commonest state has what the others leave, and so has
// the largest stratum, which comes last.
const std::vector<double>& Score::worths_with(const Set& discrete) {
    const auto [entry, is_new] = additions_.try_emplace(discrete, variables());
    if (!is_new) {
        return entry->second;
    }
    constexpr std::size_t most_cells = 1U << 15U;
    const Strata strata(Partition(cases_, listed(discrete)));
    std::vector<std::size_t> order = indices(strata.size());
    std::swap(order.back(), *std::ranges::max_element(
                                order, {}, [&](std::size_t stratum) { return strata[stratum].size(); }));
    const std::size_t batch = std::max<std::size_t>(most_cells / slot_totals_.size(), 1);
    const double possible = combinations(discrete);
    std::vector<double> left = slot_totals_;
    std::vector<double> counts;
    for (std::size_t first = 0; first < order.size(); first += batch) {
        const std::size_t taken = std::min(batch, order.size() - first);
        counts.assign(left.size() * taken, 0);
        for (std::size_t place = 0; place < taken; ++place) {
            const bool is_last = first + place + 1 == order.size();
            count_slots(strata[order[first + place]].first(is_last ? 0 : strata[order[first + place]].size()),
                        &counts[place], taken);
            for (std::size_t slot = 0; slot < left.size(); ++slot) {
                double& count = counts[slot * taken + place];
                count = is_last ? left[slot] : count;
                left[slot] -= count;
            }
        }
        for (const Node node : discrete_) {
            const std::span cells =
                std::span(counts).subspan(first_slots_[node] * taken, cases_.states[node].size() * taken);
            for (std::size_t place = 0; place < taken; ++place) {
                cells[place] = strata.weight(order[first + place]);
                for (std::size_t other = place + taken; other < cells.size(); other += taken) {
                    cells[place] -= cells[other];
                }
            }
            entry->second[node] +=
                worth(cells, possible * width(node)) - (first == 0 ? 0 : worth({}, possible * width(node)));
        }
    }
    return entry->second;
}

Strata& Score::strata_of(const Set& discrete) {
    constexpr std::size_t most_bytes = std::size_t{1} << 28U;
    if (const auto found = strata_.find(discrete); found != strata_.end()) {
        return found->second;
    }
    Strata strata(Partition(cases_, listed(discrete)));
    const std::size_t bytes = 4 * (cases_.size() + variables() * variables()) +
                              4 * strata.size() * measured_.count() * measured_.count();
    strata_bytes_ += bytes;
    if (strata_bytes_ > most_bytes) {
        strata_.clear();
        strata_bytes_ = bytes;
    }
    return strata_.emplace(discrete, std::move(strata)).first->second;
}

double Score::local(Node node, const Set& parents) {
    if (!measured_[node]) {
        return worth_of(with(parents, node)) - worth_of(parents);
    }
    const Set switches = parents & ~measured_;
    return fits(strata_of(switches), combinations(switches), listed(parents & measured_), {node})[0];
}

std::vector<double> Score::locals_with(Node node, const Set& parents, const Nodes& candidates) {
    if (!measured_[node]) {
        const std::vector<double>& below = worths_with(parents);
        const std::vector<double>& above = worths_with(with(parents, node));
        return mapped(candidates, [&](Node other) { return above[other] - below[other]; });
    }
    const Set switches = parents & ~measured_;
    const Nodes inputs = listed(parents & measured_);
    Nodes of = candidates;
    std::erase_if(of, [&](Node other) { return !measured_[other]; });
    std::vector<double> by_node(variables(), -equation_penalty(combinations(switches), inputs.size() + 1));
    of.push_back(node);
    Strata& strata = strata_of(switches);
    Residuals residuals(strata, inputs, of);
    for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
        residuals.load(stratum);
        for (std::size_t place = 0; place + 1 < of.size(); ++place) {
            by_node[of[place]] +=
                log_likelihood(residuals.squares_after(of.size() - 1, place), strata.weight(stratum));
        }
    }
    return mapped(candidates, [&](Node other) {
        return measured_[other] ? by_node[other] : local(node, with(parents, other));
    });
}

double Score::total(const std::vector<Set>& parents) {
    return total_of(mapped(indices(variables()), [&](Node node) { return local(node, parents[node]); }));
}

} // namespace credence::causal
