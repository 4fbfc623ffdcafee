#include "model/discrete/chain_passes.hpp"

#include "model/graph/quick_math.hpp"

#include <utility>

namespace credence {
namespace {

struct Scaled {
    static constexpr double zero = 0;
    static constexpr double one = 1;
    static double plus(double left, double right) { return left + right; }
    static double times(double left, double right) { return left * right; }
    static double inverse(double value) { return 1 / value; }
    static double from(double probability) { return probability; }
    static double plain(double value) { return value; }
    static double log(double value) { return std::log(value); }
    /// Rescaling only below this keeps a division and a logarithm out of nearly every row.
    static bool is_low(double total) { return total < 1e-30; }
};

struct Logged {
    static constexpr double zero = -infinity;
    static constexpr double one = 0;
    static double plus(double left, double right) {
        const double peak = std::max(left, right);
        return peak == zero ? zero : peak + std::log1p(std::exp(-std::abs(left - right)));
    }
    static double times(double left, double right) { return left + right; }
    static double inverse(double value) { return -value; }
    static double from(double probability) { return std::log(probability); }
    static double plain(double value) { return std::exp(value); }
    static double log(double value) { return value; }
    static bool is_low(double total) { return total < -1000; }
};

/// Calls `work` with the number of states as a constant, if it is small, and else with 0.
template <class Work> void with_states(std::size_t states, Work work) {
    using std::integral_constant;
    states == 2   ? work(integral_constant<std::size_t, 2>())
    : states == 3 ? work(integral_constant<std::size_t, 3>())
    : states == 4 ? work(integral_constant<std::size_t, 4>())
                  : work(integral_constant<std::size_t, 0>());
}

/// Room that the compiler can keep in registers, if its size is a constant.
template <std::size_t Size> struct Room {
    explicit Room(double* /*spare*/) {}
    double& operator[](std::size_t index) { return numbers[index]; }
    std::array<double, Size> numbers{};
};

template <> struct Room<0> {
    explicit Room(double* spare) : numbers(spare) {}
    double& operator[](std::size_t index) const { return numbers[index]; }
    double* numbers;
};

/// Below this a scaled emission counts as 0, since products of smaller ones are slow to compute.
constexpr double least_gap = -230;

} // namespace

ChainPasses::ChainPasses(const HiddenChain& chain, Operand initial, Operand transitions)
    : chain_(chain), initial_(initial), transitions_(transitions), gaps_(chain.cells.size()),
      emissions_(gaps_), forwards_(gaps_), shares_(gaps_), peaks_(chain.order.size()), factors_(peaks_),
      totals_(chain.bounds.size() - 1), room_(chain.states * (chain.states + 2)) {}

ChainPasses::Probabilities ChainPasses::look_at_probabilities() const {
    Probabilities found;
    const auto look_at = [&](const Operand& operand, std::size_t lists, std::size_t place) {
        const double* next = &operand.values[offset_in(operand, lists * chain_.states, place)];
        for (std::size_t list = 0; list < lists; ++list) {
            double total = 0;
            for (std::size_t state = 0; state < chain_.states; ++state, ++next) {
                total += *next;
                if (*next < 1e-20) [[unlikely]] {
                    found.valid = found.valid && *next >= 0;
                    found.has_tiny = found.has_tiny || *next > 0;
                    found.forbids_a_move = found.forbids_a_move || lists > 1;
                }
            }
            found.valid = found.valid && std::abs(total - 1) <= 1e-6;
        }
    };
    const bool by_row = transitions_.values.size() > chain_.states * chain_.states;
    for (std::size_t series = 0; series < totals_.size(); ++series) {
        look_at(initial_, 1, chain_.bounds[series]);
        for (std::size_t place = chain_.bounds[series] + 1; by_row && place < chain_.bounds[series + 1];
             ++place) {
            look_at(transitions_, chain_.states, place);
        }
    }
    if (!by_row) {
        look_at(transitions_, chain_.states, 0);
    }
    return found;
}

template <std::size_t States> void ChainPasses::scale_emissions(std::span<const double> cells) {
    const std::size_t states = States > 0 ? States : chain_.states;
    for (std::size_t place = 0; place < peaks_.size(); ++place) {
        const Cell* own = &chain_.cells[place * states];
        double peak = std::numeric_limits<double>::lowest();
        for (std::size_t state = 0; state < states; ++state) {
            peak = std::max(peak, cells[own[state]]);
        }
        peaks_[place] = peak;
        for (std::size_t state = 0; state < states; ++state) {
            gaps_[place * states + state] = cells[own[state]] - peak;
        }
    }
    const std::size_t size = gaps_.size();
    const double* __restrict gaps = gaps_.data();
    double* __restrict emissions = emissions_.data();
    for (std::size_t index = 0; index < size; ++index) {
        emissions[index] = gaps[index] < least_gap ? least_gap : gaps[index];
    }
    for (std::size_t index = 0; index < size; ++index) {
        emissions[index] = quick_exp(emissions[index]);
    }
    for (std::size_t index = 0; index < size; ++index) {
        emissions[index] = gaps[index] < least_gap ? 0 : emissions[index];
    }
}

template <class Numbers, std::size_t States> void ChainPasses::run_forwards() {
    const std::size_t states = States > 0 ? States : chain_.states;
    Room<States> last(room_.data());
    Room<States> next(&room_[states]);
    std::ranges::fill(factors_, Numbers::one);
    for (std::size_t series = 0; series < totals_.size(); ++series) {
        const std::size_t first = chain_.bounds[series];
        double log_total = 0;
        double total = 0;
        for (std::size_t place = first; place < chain_.bounds[series + 1]; ++place) {
            const double* moves = place == first
                                      ? &initial_.values[offset_in(initial_, states, place)]
                                      : &transitions_.values[offset_in(transitions_, states * states, place)];
            for (std::size_t to = 0; to < states; ++to) {
                double chance =
                    Numbers::times(place == first ? Numbers::one : last[0], Numbers::from(moves[to]));
                for (std::size_t from = 1; place > first && from < states; ++from) {
                    chance = Numbers::plus(
                        chance, Numbers::times(last[from], Numbers::from(moves[from * states + to])));
                }
                next[to] = Numbers::times(chance, emissions_[place * states + to]);
                total = to == 0 ? next[to] : Numbers::plus(total, next[to]);
            }
            if (Numbers::is_low(total) && total > Numbers::zero) [[unlikely]] {
                log_total += Numbers::log(total);
                factors_[place] = Numbers::inverse(std::exchange(total, Numbers::one));
                for (std::size_t state = 0; state < states; ++state) {
                    next[state] = Numbers::times(next[state], factors_[place]);
                }
            }
            for (std::size_t state = 0; state < states; ++state) {
                forwards_[place * states + state] = last[state] = next[state];
            }
            log_total += peaks_[place];
        }
        totals_[series] = log_total + Numbers::log(total);
    }
}

/// Where every move is possible, a state that was rounded to 0 comes back from the others. Otherwise it may
/// be the only one that later rows allow.
bool ChainPasses::may_have_lost_a_state(bool forbids_a_move) const {
    const auto is_cut = [](double gap) { return gap < least_gap && gap > -infinity; };
    const auto is_faint = [](double value) { return value > 0 && value < 1e-150; };
    const auto starts_cut = [&](std::uint32_t first) {
        const auto initial =
            initial_.values.subspan(offset_in(initial_, chain_.states, first), chain_.states);
        return contains(initial, 0.0) &&
               std::ranges::any_of(std::span(gaps_).subspan(first * chain_.states, chain_.states), is_cut);
    };
    return forbids_a_move ? std::ranges::any_of(gaps_, is_cut) || std::ranges::any_of(forwards_, is_faint)
                          : std::any_of(chain_.bounds.begin(), chain_.bounds.end() - 1, starts_cut);
}

double ChainPasses::forward(std::span<const double> cells) {
    const Probabilities probabilities = look_at_probabilities();
    if (!probabilities.valid) {
        std::ranges::fill(totals_, -infinity);
        return -infinity;
    }
    with_states(chain_.states, [&](auto states) {
        scale_emissions<states()>(cells);
        run_forwards<Scaled, states()>();
    });
    if (in_logs_ = probabilities.has_tiny || may_have_lost_a_state(probabilities.forbids_a_move); in_logs_) {
        emissions_ = gaps_;
        run_forwards<Logged, 0>();
    }
    return total_of(totals_);
}

template <class Numbers, std::size_t States> void ChainPasses::run_backwards(double weight) {
    const std::size_t states = States > 0 ? States : chain_.states;
    const bool by_row = transitions_.values.size() > states * states;
    Room<States> backwards(room_.data());
    Room<States> ahead(&room_[states]);
    Room<States * States> by_move(&room_[2 * states]);
    const auto hand_in = [&](std::size_t offset) {
        for (std::size_t move = 0; move < states * states; ++move) {
            if (const double amount = std::exchange(by_move[move], 0); weight != 0) {
                transitions_.add_gradient(offset + move, weight * amount);
            }
        }
    };
    for (std::size_t move = 0; move < states * states; ++move) {
        by_move[move] = 0;
    }
    for (std::size_t series = 0; series < totals_.size(); ++series) {
        const std::size_t first = chain_.bounds[series];
        const double* final_ones = &forwards_[(chain_.bounds[series + 1] - 1) * states];
        const double end =
            Numbers::inverse(std::accumulate(final_ones, final_ones + states, Numbers::zero, Numbers::plus));
        for (std::size_t state = 0; state < states; ++state) {
            backwards[state] = end;
        }
        for (std::size_t place = chain_.bounds[series + 1]; place-- > first;) {
            const double* own = &forwards_[place * states];
            for (std::size_t state = 0; state < states; ++state) {
                shares_[place * states + state] =
                    Numbers::plain(Numbers::times(own[state], backwards[state]));
                // The backward variable of a state that can't be reached may grow without bound.
                const double emission =
                    own[state] == Numbers::zero
                        ? Numbers::zero
                        : Numbers::times(emissions_[place * states + state], factors_[place]);
                ahead[state] = Numbers::times(backwards[state], emission);
            }
            if (place == first) {
                break;
            }
            const std::size_t offset = offset_in(transitions_, states * states, place);
            const double* moves = &transitions_.values[offset];
            for (std::size_t from = 0; from < states; ++from) {
                for (std::size_t to = 0; to < states; ++to) {
                    const double way = Numbers::times(Numbers::from(moves[from * states + to]), ahead[to]);
                    backwards[from] = to == 0 ? way : Numbers::plus(backwards[from], way);
                    by_move[from * states + to] +=
                        Numbers::plain(Numbers::times((own - states)[from], ahead[to]));
                }
            }
            if (by_row) {
                hand_in(offset);
            }
        }
        for (std::size_t state = 0; weight != 0 && state < states; ++state) {
            initial_.add_gradient(offset_in(initial_, states, first) + state,
                                  weight * Numbers::plain(ahead[state]));
        }
    }
    hand_in(0);
}

std::span<const double> ChainPasses::backward(double weight) {
    if (in_logs_) {
        run_backwards<Logged, 0>(weight);
    } else {
        with_states(chain_.states, [&](auto states) { run_backwards<Scaled, states()>(weight); });
    }
    return shares_;
}

template <class Numbers> std::vector<std::size_t> ChainPasses::choose_with(Random* random) const {
    const std::size_t states = chain_.states;
    std::vector<std::size_t> chosen(chain_.order.size());
    std::vector<double> weights(states);
    for (std::size_t series = 0; series < totals_.size(); ++series) {
        for (std::size_t end = chain_.bounds[series + 1], place = end; place-- > chain_.bounds[series];) {
            double total = Numbers::zero;
            for (std::size_t state = 0; state < states; ++state) {
                const double move =
                    place + 1 == end
                        ? 1
                        : transitions_.values[offset_in(transitions_, states * states, place + 1) +
                                              state * states + chosen[place + 1]];
                total = Numbers::plus(total, weights[state] = Numbers::times(
                                                 forwards_[place * states + state], Numbers::from(move)));
            }
            chosen[place] = std::ranges::max_element(weights) - weights.begin();
            double left = random != nullptr ? random->uniform() : 0;
            for (std::size_t state = 0; state < states && left > 0; ++state) {
                left -= Numbers::plain(Numbers::times(weights[state], Numbers::inverse(total)));
                chosen[place] = left <= 0 ? state : chosen[place];
            }
        }
    }
    return chosen;
}

std::vector<std::size_t> ChainPasses::choose(Random* random) const {
    return in_logs_ ? choose_with<Logged>(random) : choose_with<Scaled>(random);
}

} // namespace credence
