#include "learning/structure.hpp"

#include <credence/detail/lists.hpp>

#include <algorithm>
#include <bit>

namespace credence::causal {
namespace {

/// Variables, one bit each.
using Members = std::uint32_t;

Members bit(Node node) {
    return Members{1} << node;
}

/// The local score of each variable under every set of parents that is not too large.
class AllFamilies {
public:
    AllFamilies(const Score& score, const Constraints& constraints, const Progress& progress)
        : score_(score), constraints_(constraints), progress_(progress),
          worths_(bit(score.variables()), not_a_number), fits_(score.variables()) {
        std::tie(discrete_, continuous_) = score.cases().by_kind(indices(score.variables()));
        for (const Node node : continuous_) {
            fits_[node].assign(worths_.size(), -infinity);
        }
        rate(0, 0, Partition(score.cases()), 1);
    }

    /// Minus infinity if the constraints bar those parents.
    [[nodiscard]] std::vector<double> of(Node node) const {
        const auto allowed = static_cast<Members>(constraints_.allowed[node].to_ulong());
        const auto required = static_cast<Members>(constraints_.required[node].to_ulong());
        std::vector<double> locals(worths_.size(), -infinity);
        for (Members set = 0; set < locals.size(); ++set) {
            if ((set & ~allowed) == 0 && (required & ~set) == 0 && is_small(set)) {
                locals[set] =
                    fits_[node].empty() ? worths_[set | bit(node)] - worths_[set] : fits_[node][set];
            }
        }
        return locals;
    }

private:
    [[nodiscard]] bool is_small(Members set) const {
        return static_cast<std::size_t>(std::popcount(set)) <= constraints_.most_parents;
    }

    /// That set, and those that add discrete variables from the place `next` on.
    void rate(Members set, std::size_t next, const Partition& groups, double combinations) {
        worths_[set] = score_.worth(groups.weights(), combinations);
        if (++rated_ % 64 == 0 || !continuous_.empty()) {
            progress_(static_cast<double>(rated_) / static_cast<double>(bit(discrete_.size())));
        }
        if (!is_small(set)) {
            return;
        }
        if (!continuous_.empty()) {
            Strata strata(groups);
            fit(set, 0, strata, combinations, {});
        }
        for (; next < discrete_.size(); ++next) {
            Partition finer = groups;
            finer.split(discrete_[next]);
            rate(set | bit(discrete_[next]), next + 1, finer, combinations * score_.width(discrete_[next]));
        }
    }

    /// Likewise, adding continuous ones.
    void fit(Members set, std::size_t next, Strata& strata, double combinations, const Nodes& inputs) {
        const Nodes others = without(continuous_, inputs);
        if (others.empty() || !is_small(set)) {
            return;
        }
        const std::vector<double> scores = score_.fits(strata, combinations, inputs, others);
        for (std::size_t place = 0; place < others.size(); ++place) {
            fits_[others[place]][set] = scores[place];
        }
        for (; next < continuous_.size() && std::ranges::max(scores) > -infinity; ++next) {
            fit(set | bit(continuous_[next]), next + 1, strata, combinations,
                joined(inputs, {continuous_[next]}));
        }
    }

    const Score& score_;
    const Constraints& constraints_;
    const Progress& progress_;
    Nodes discrete_;
    Nodes continuous_;
    std::size_t rated_ = 0;
    std::vector<double> worths_;
    Tables fits_;
};

/// For each set, the subset that serves best as a node's parents, and its score.
struct BestParents {
    std::vector<double> scores;
    std::vector<Members> choices{};

    void choose(double least_gain) {
        choices.resize(scores.size());
        for (Members set = 1; set < scores.size(); ++set) {
            choices[set] = set;
            double best = scores[set] - least_gain;
            for (Members rest = set; rest != 0; rest &= rest - 1) {
                if (const Members smaller = set ^ (rest & -rest); scores[smaller] > best) {
                    best = scores[set] = scores[smaller];
                    choices[set] = choices[smaller];
                }
            }
        }
    }
};

} // namespace

double exact_work(const Cases& cases) {
    constexpr std::size_t most_variables = 18;
    const auto [discrete, continuous] = cases.by_kind(indices(cases.columns.size()));
    const auto rows = static_cast<double>(cases.size());
    const auto pairs = static_cast<double>(continuous.size() * continuous.size());
    // Over all subsets of the discrete variables. The fits end early where strata are small.
    double strata = 1;
    for (const Node node : discrete) {
        strata *= 1 + static_cast<double>(cases.states[node].size());
    }
    const double subsets = std::exp2(discrete.size());
    return cases.columns.size() > most_variables
               ? infinity
               : subsets * rows * (1 + pairs / 2) +
                     std::min(strata, subsets * rows) * std::exp2(continuous.size()) * 4 * pairs;
}

std::vector<Set> best_graph(const Score& score, const Constraints& constraints, const Progress& progress) {
    const std::size_t count = score.variables();
    const AllFamilies families(score, constraints, progress);
    std::vector<BestParents> best_of(count);
    parallel_for(count, [&](Node node) {
        best_of[node].scores = families.of(node);
        best_of[node].choose(score.least_gain());
    });
    // The best graph on a set is some last node, with its best parents, after the best graph on the rest.
    std::vector<double> best(bit(count), -infinity);
    Nodes last(best.size());
    best[0] = 0;
    for (Members set = 1; set < best.size(); ++set) {
        for (Node node = count; node-- > 0;) {
            if ((set & bit(node)) != 0) {
                const double value = best[set ^ bit(node)] + best_of[node].scores[set ^ bit(node)];
                if (value > best[set] + score.least_gain()) {
                    best[set] = value;
                    last[set] = node;
                }
            }
        }
    }
    std::vector<Set> parents(count);
    for (auto set = static_cast<Members>(best.size() - 1); set != 0;) {
        const Node node = last[set];
        set ^= bit(node);
        parents[node] = best_of[node].choices[set];
    }
    return parents;
}

} // namespace credence::causal
