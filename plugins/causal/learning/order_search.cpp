#include "learning/structure.hpp"
#include <credence/detail/lists.hpp>

#include <algorithm>
#include <unordered_map>

namespace credence::causal {
namespace {

/// Chooses a variable's parents among those allowed, and remembers all that it has counted.
class Families {
public:
    struct Choice {
        Set parents;
        double score;
        /// The parents that are not required.
        Nodes optional;
    };

    Families(Score& score, const Constraints& constraints, std::function<void()> tick)
        : score_(score), constraints_(constraints), tick_(std::move(tick)), branches_(score.variables()),
          roots_(score.variables()) {}

    /// The parent that gains most at first may bar a better set, so each is also done without in turn.
    const Choice& choose(Node node, const Set& allowed) {
        const Choice& first = climb(node, allowed);
        if (first.optional.size() > most_retried) {
            return first;
        }
        const Choice* best = &first;
        for (const Node parent : first.optional) {
            const Choice& other = climb(node, Set(allowed).reset(parent));
            best = other.score > best->score + score_.least_gain() ? &other : best;
        }
        return *best;
    }

private:
    /// With more parents than this, doing without each takes most of the time and finds little.
    static constexpr std::size_t most_retried = 4;

    struct Branch;
    struct Move {
        std::uint32_t parent;
        /// Only for the order of the moves.
        float gain;
        Branch* next = nullptr;
    };
    /// Some parents, and the additions that gain, the best first.
    struct Branch {
        Choice choice{};
        std::vector<Move> additions{};
        Set gaining{};
        /// The branch with the parent dropped whose loss gains most, or else this one. Null until it is
        /// needed.
        Branch* shrunk = nullptr;
    };

    /// Adds the parent that gains most while any does, and then drops one if that gains.
    const Choice& climb(Node node, const Set& allowed) {
        roots_[node] = roots_[node] != nullptr ? roots_[node] : &branch_at(node, constraints_.required[node]);
        for (Branch* branch = roots_[node];;) {
            if ((branch->gaining & allowed).any()) {
                Move& move = *std::ranges::find_if(branch->additions,
                                                   [&](const Move& each) { return allowed[each.parent]; });
                move.next = move.next != nullptr
                                ? move.next
                                : &branch_at(node, with(branch->choice.parents, move.parent));
                branch = move.next;
                continue;
            }
            branch->shrunk = branch->shrunk != nullptr ? branch->shrunk : &shrink(node, branch->choice);
            if (branch->shrunk == branch) {
                return branch->choice;
            }
            branch = branch->shrunk;
        }
    }

    Branch& shrink(Node node, const Choice& choice) {
        Set best = choice.parents;
        // On a tie, fewer parents are better.
        double highest = choice.score - score_.least_gain() / 100;
        for (const Node parent : choice.optional) {
            const Set fewer = Set(choice.parents).reset(parent);
            const auto known = branches_[node].find(fewer);
            if (const double value =
                    known != branches_[node].end() ? known->second.choice.score : score_.local(node, fewer);
                value > highest) {
                highest = value;
                best = fewer;
            }
        }
        return branch_at(node, best);
    }

    Branch& branch_at(Node node, const Set& parents) {
        const auto [entry, is_new] = branches_[node].try_emplace(parents);
        Branch& branch = entry->second;
        if (!is_new) {
            return branch;
        }
        tick_();
        const Nodes candidates = listed(
            parents.count() < constraints_.most_parents ? constraints_.allowed[node] & ~parents : Set());
        const std::vector<double> grown =
            candidates.empty() ? std::vector<double>() : score_.locals_with(node, parents, candidates);
        branch.choice = {parents, score_.local(node, parents),
                         listed(parents & ~constraints_.required[node])};
        for (std::size_t place = 0; place < candidates.size(); ++place) {
            if (const double gain = grown[place] - branch.choice.score; gain > score_.least_gain()) {
                branch.additions.push_back(
                    {static_cast<std::uint32_t>(candidates[place]), static_cast<float>(gain)});
                branch.gaining.set(candidates[place]);
            }
        }
        std::ranges::sort(branch.additions, {},
                          [](const Move& move) { return std::pair(-move.gain, move.parent); });
        return branch;
    }

    Score& score_;
    const Constraints& constraints_;
    std::function<void()> tick_;
    std::vector<std::unordered_map<Set, Branch>> branches_;
    std::vector<Branch*> roots_;
};

void move_within(Nodes& order, std::size_t from, std::size_t to) {
    const Node node = order[from];
    order.erase(order.begin() + static_cast<std::ptrdiff_t>(from));
    order.insert(order.begin() + static_cast<std::ptrdiff_t>(to), node);
}

/// The first and last of the places among the others where the node keeps each required arrow pointing
/// forwards.
std::pair<std::size_t, std::size_t> free_places(const Constraints& constraints, const Nodes& order,
                                                std::size_t from) {
    std::pair places{from, from};
    while (places.first > 0 && !constraints.required[order[from]][order[places.first - 1]]) {
        --places.first;
    }
    while (places.second + 1 < order.size() && !constraints.required[order[places.second + 1]][order[from]]) {
        ++places.second;
    }
    return places;
}

void shake(Nodes& order, std::size_t times, const Constraints& constraints, Random& random) {
    for (; times > 0; --times) {
        const std::size_t from = random() % order.size();
        const auto [first, last] = free_places(constraints, order, from);
        move_within(order, from, first + random() % (last - first + 1));
    }
}

/// The order's score with the node at each place among the others, but for a constant.
std::vector<double> scores_by_place(Families& families, const Nodes& order, Node node) {
    Set before;
    double passed = 0;
    std::vector<double> scores{families.choose(node, before).score};
    for (const Node other : order) {
        if (other != node) {
            passed += families.choose(other, before).score - families.choose(other, with(before, node)).score;
            before.set(other);
            scores.push_back(passed + families.choose(node, before).score);
        }
    }
    return scores;
}

/// Moves each node to its best place until none gains. Among equal places it picks at random, which leads
/// across the many orders that give equivalent graphs.
void improve(Families& families, const Constraints& constraints, Nodes& order, double least_gain,
             Random& random) {
    for (int idle_sweeps = 0; idle_sweeps < 2; ++idle_sweeps) {
        for (Node node = 0; node < order.size(); ++node) {
            const std::size_t from = std::ranges::find(order, node) - order.begin();
            const auto [first, last] = free_places(constraints, order, from);
            const std::vector<double> scores = scores_by_place(families, order, node);
            const double best = std::ranges::max(std::span(scores).subspan(first, last - first + 1));
            std::size_t to = from;
            for (std::size_t place = first, ties = 0; place <= last; ++place) {
                to = scores[place] >= best - least_gain / 1000 && random() % ++ties == 0 ? place : to;
            }
            move_within(order, from, to);
            idle_sweeps = best > scores[from] + least_gain ? -1 : idle_sweeps;
        }
    }
}

} // namespace

std::vector<Set> good_graph(Score& score, const Constraints& constraints, const Nodes& start,
                            std::size_t restarts, Random random, const Progress& progress) {
    constexpr std::size_t most_shakes = 10;
    const std::size_t count = score.variables();
    std::size_t round = 0;
    const auto tick = [&] { progress(static_cast<double>(round) / static_cast<double>(restarts + 1)); };
    Families families(score, constraints, tick);
    Nodes best_order = start.empty() ? constraints.order : start;
    std::vector<Set> best_parents;
    double best = -infinity;
    for (; round <= restarts; ++round) {
        tick();
        Nodes order = best_order;
        shake(order,
              round > 0       ? 2 + random() % most_shakes
              : start.empty() ? 4 * count
                              : 0,
              constraints, random);
        improve(families, constraints, order, score.least_gain(), random);
        std::vector<Set> parents(count);
        Set before;
        double total = 0;
        for (const Node node : order) {
            const Families::Choice& choice = families.choose(node, before);
            parents[node] = choice.parents;
            total += choice.score;
            before.set(node);
        }
        if (total > best + score.least_gain()) {
            best = total;
            best_order = std::move(order);
            best_parents = std::move(parents);
        }
    }
    return best_parents;
}

} // namespace credence::causal
