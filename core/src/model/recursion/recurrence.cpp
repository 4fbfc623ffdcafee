#include "model/recursion/recurrence.hpp"

#include "model/recursion/linear_terms.hpp"
#include "model/recursion/pool.hpp"
#include "model/recursion/row_draw.hpp"

#include <credence/detail/lists.hpp>

#include <set>
#include <utility>

namespace credence {
namespace {

double inner_product(const double* left, const double* right, std::size_t count) {
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (std::size_t index = 0; index < count; ++index) {
        total += left[index] * right[index];
    }
    return total;
}

void add_multiple(double amount, const double* __restrict from, double* __restrict to, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        to[index] += amount * from[index];
    }
}

/// The passes over the rows, for any way from the slots to the states.
class Recurrence : public Function {
public:
    [[nodiscard]] std::size_t series_count() const final { return feedback_.bounds.size() - 1; }

protected:
    explicit Recurrence(Feedback feedback) : feedback_(std::move(feedback)), rows_(feedback_.rows()) {}

    [[nodiscard]] std::size_t slot_at(std::size_t slot, std::size_t row) const {
        return (feedback_.states + slot) * rows_ + row;
    }

    /// `advance(row)` fills that row's states, given its slots.
    template <class Advance>
    void run_forwards(Operands operands, std::span<double> result, Advance advance) const {
        for (std::size_t series = 0; series + 1 < feedback_.bounds.size(); ++series) {
            for (std::size_t row = feedback_.bounds[series]; row < feedback_.bounds[series + 1]; ++row) {
                for (std::size_t slot = 0; slot < feedback_.slots.size(); ++slot) {
                    result[slot_at(slot, row)] =
                        read(feedback_.slots[slot], operands, result.data(), series, row);
                }
                advance(row);
            }
        }
    }

    /// `pull(row)` carries that row's `adjoints` from its states to its slots.
    template <class Pull>
    void run_backwards(Operands operands, std::span<const double> result, std::span<double> adjoints,
                       Pull pull) const {
        for (std::size_t series = 0; series + 1 < feedback_.bounds.size(); ++series) {
            for (std::size_t row = feedback_.bounds[series + 1]; row-- > feedback_.bounds[series];) {
                pull(row);
                for (std::size_t slot = 0; slot < feedback_.slots.size(); ++slot) {
                    if (const double amount = adjoints[slot_at(slot, row)]; amount != 0) {
                        push(feedback_.slots[slot], operands, amount, {result, adjoints}, series, row);
                    }
                }
            }
        }
    }

    template <class Amount> void add_by_row(const Operand& operand, Amount amount) const {
        if (operand.gradient.size() == 1) {
            double total = 0;
#pragma omp simd reduction(+ : total)
            for (std::size_t row = 0; row < rows_; ++row) {
                total += amount(row);
            }
            operand.gradient[0] += total;
            return;
        }
        for (std::size_t row = 0; row < operand.gradient.size(); ++row) {
            operand.gradient[row] += amount(row);
        }
    }

    /// A zero amount times an undefined factor is zero.
    void add_products(const Operand& operand, const double* amounts, const double* factors) const {
        add_by_row(operand, [&](std::size_t row) {
            const double product = amounts[row] * factors[row];
            return amounts[row] == 0 ? 0 : product;
        });
    }

    Feedback feedback_;
    std::size_t rows_;

private:
    static std::size_t first_weight(const Feedback::Slot& slot, const Operand& weights, std::size_t series) {
        return weights.values.size() > slot.lag ? series * slot.lag : 0;
    }

    double read(const Feedback::Slot& slot, Operands operands, const double* states, std::size_t series,
                std::size_t row) const {
        const std::size_t known = std::min(slot.lag, row - feedback_.bounds[series]);
        const double* earlier = states + slot.state * rows_ + row - known;
        if (!slot.weights) {
            return known == slot.lag ? *earlier : operands[slot.start].at(row);
        }
        const double* weights =
            &operands[*slot.weights].values[first_weight(slot, operands[*slot.weights], series)];
        const double total = inner_product(weights + slot.lag - known, earlier, known);
        const double start = known < slot.lag ? operands[slot.start].at(row) : 0;
        return start == 0 ? total : total + start * std::reduce(weights, weights + slot.lag - known);
    }

    void push(const Feedback::Slot& slot, Operands operands, double amount, const Operand& states,
              std::size_t series, std::size_t row) const {
        const std::size_t known = std::min(slot.lag, row - feedback_.bounds[series]);
        const std::size_t earliest = slot.state * rows_ + row - known;
        const Operand& start = operands[slot.start];
        if (!slot.weights) {
            known == slot.lag ? states.add_gradient(earliest, amount) : start.add_gradient(row, amount);
            return;
        }
        const Operand& all = operands[*slot.weights];
        const std::size_t first = first_weight(slot, all, series);
        const std::size_t before = slot.lag - known;
        const double* weights = &all.values[first];
        add_multiple(amount, weights + before, &states.gradient[earliest], known);
        if (!start.gradient.empty()) {
            start.add_gradient(row, amount * std::reduce(weights, weights + before));
        }
        if (!all.gradient.empty()) {
            double* slopes = &all.gradient[first];
            add_multiple(amount, &states.values[earliest], slopes + before, known);
            std::transform(slopes, slopes + before, slopes,
                           [more = amount * start.at(row)](double slope) { return slope + more; });
        }
    }
};

/// out[t] = offset(t) + factor(t) * out[t - 1], for t from 0, where `out` takes steps of `stride`. Each pair
/// of rows is folded into one, which halves the wait from each row to the next.
template <class Offset, class Factor>
void scan(double last, std::size_t count, Offset offset, Factor factor, double* out, std::ptrdiff_t stride) {
    std::size_t step = 0;
    for (; step + 1 < count; step += 2, out += 2 * stride) {
        const double first = offset(step);
        const double scale = factor(step);
        const double next_scale = factor(step + 1);
        out[0] = first + scale * last;
        out[stride] = last = (offset(step + 1) + next_scale * first) + next_scale * scale * last;
    }
    if (step < count) {
        out[0] = offset(step) + factor(step) * last;
    }
}

class LinearRecurrence final : public Recurrence {
public:
    LinearRecurrence(Feedback feedback, std::vector<RecurrenceTerm> terms)
        : Recurrence(std::move(feedback)), terms_(std::move(terms)),
          first_order_(feedback_.states == 1 && feedback_.slots.size() == 1 && terms_.size() == 2 &&
                       feedback_.slots[0].lag == 1 && !feedback_.slots[0].weights) {}

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        if (first_order_) {
            scan_forwards(operands, result);
            return;
        }
        std::fill_n(result.begin(), feedback_.states * rows_, 0);
        run_forwards(operands, result, [&](std::size_t row) {
            for (const auto& [state, slot, operand] : terms_) {
                result[state * rows_ + row] +=
                    operands[operand].at(row) * (slot ? result[slot_at(*slot, row)] : 1);
            }
        });
    }

    void reverse(Operands operands, std::span<const double> result, std::span<const double> result_gradient,
                 Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> adjoints = frame.take(feedback_.size());
        // What is not finite stays so to the end of its series.
        const auto ends_well = [&](std::uint32_t end) { return std::isfinite(result[end - 1]); };
        if (first_order_ && std::all_of(feedback_.bounds.begin() + 1, feedback_.bounds.end(), ends_well)) {
            scan_backwards(operands, result_gradient, adjoints);
        } else {
            std::ranges::copy(result_gradient, adjoints.begin());
            run_backwards(operands, result, adjoints, [&](std::size_t row) {
                for (const auto& [state, slot, operand] : terms_) {
                    if (const double amount = adjoints[state * rows_ + row]; slot && amount != 0) {
                        adjoints[slot_at(*slot, row)] += amount * operands[operand].at(row);
                    }
                }
            });
        }
        for (const auto& [state, slot, operand] : terms_) {
            const double* amounts = &adjoints[state * rows_];
            if (slot) {
                add_products(operands[operand], amounts, &result[slot_at(*slot, 0)]);
            } else {
                add_by_row(operands[operand], [&](std::size_t row) { return amounts[row]; });
            }
        }
    }

private:
    /// Its numbers from the row `first` on, in steps of `stride`.
    static auto along(const Operand& operand, std::size_t first, std::ptrdiff_t stride) {
        const bool shared = operand.values.size() == 1;
        return [from = &operand.values[shared ? 0 : first], stride = shared ? 0 : stride](std::size_t step) {
            return from[static_cast<std::ptrdiff_t>(step) * stride];
        };
    }

    void scan_forwards(Operands operands, std::span<double> result) const {
        for (std::size_t series = 0; series + 1 < feedback_.bounds.size(); ++series) {
            const std::size_t first = feedback_.bounds[series];
            const std::size_t count = feedback_.bounds[series + 1] - first;
            const double start = result[rows_ + first] = operands[feedback_.slots[0].start].at(first);
            scan(start, count, along(operands[terms_[1].operand], first, 1),
                 along(operands[terms_[0].operand], first, 1), &result[first], 1);
            std::copy_n(&result[first], count - 1, result.data() + rows_ + first + 1);
        }
    }

    void scan_backwards(Operands operands, std::span<const double> given, std::span<double> adjoints) const {
        const Operand& factors = operands[terms_[0].operand];
        for (std::size_t series = 0; series + 1 < feedback_.bounds.size(); ++series) {
            const std::size_t first = feedback_.bounds[series];
            const std::size_t last = feedback_.bounds[series + 1] - 1;
            adjoints[last] = given[last];
            if (last > first) {
                scan(
                    given[last], last - first,
                    [&](std::size_t step) { return given[last - 1 - step] + given[rows_ + last - step]; },
                    along(factors, last, -1), &adjoints[last - 1], -1);
            }
            operands[feedback_.slots[0].start].add_gradient(first, given[rows_ + first] +
                                                                       factors.at(first) * adjoints[first]);
        }
    }

    std::vector<RecurrenceTerm> terms_;
    /// Set for one state that reads only its last value. Its terms are then the coefficient and the offset.
    bool first_order_;
};

/// Seeds that no output reads together can share a direction, as those of separate columns do. Gives each
/// one's.
Indices shared_directions(std::span<const Indices> read, std::size_t seeds) {
    std::vector<Indices> readers(seeds);
    for (std::uint32_t output = 0; output < read.size(); ++output) {
        for (const std::uint32_t seed : read[output]) {
            readers[seed].push_back(output);
        }
    }
    std::vector<std::set<std::uint32_t>> taken(read.size());
    return mapped(readers, [&](const Indices& outputs) {
        std::uint32_t direction = 0;
        while (std::ranges::any_of(outputs,
                                   [&](std::uint32_t output) { return taken[output].contains(direction); })) {
            ++direction;
        }
        for (const std::uint32_t output : outputs) {
            taken[output].insert(direction);
        }
        return direction;
    });
}

/// After the slots, its result has each row's derivatives of the states, by the slots and the inputs that
/// they read.
class TapedRecurrence final : public Recurrence {
public:
    /// The inputs are the operands from `first_input` on.
    TapedRecurrence(Feedback feedback, const Tape& tape, std::size_t first_input,
                    std::span<const std::size_t> varying)
        : Recurrence(std::move(feedback)), tape_(tape), first_input_(first_input),
          seeds_(all_indices(tape.holes)), jumps_(tape.jumping_inputs()) {
        for (const std::size_t input : varying) {
            seeds_.push_back(tape.inputs[input]);
        }
        const std::vector<Indices> read = tape.seeds_read(seeds_);
        directions_ = shared_directions(read, seeds_.size());
        for (std::size_t state = 0; state < read.size(); ++state) {
            for (const std::uint32_t seed : read[state]) {
                const bool by_slot = seed < tape.holes;
                partials_.push_back({tape.outputs[state], directions_[seed], state * rows_,
                                     by_slot ? slot_at(seed, 0) : first_input + varying[seed - tape.holes]});
                by_slots_ += by_slot ? 1 : 0;
                std::swap(partials_.back(), partials_[by_slot ? by_slots_ - 1 : partials_.size() - 1]);
            }
        }
    }

    [[nodiscard]] std::size_t size() const { return feedback_.size() + rows_ * partials_.size(); }

    [[nodiscard]] Dependence dependence(std::size_t operand) const override {
        return operand >= first_input_ && jumps_[operand - first_input_] ? Dependence::stepwise
                                                                         : Dependence::continuous;
    }

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        const bool with_gradient =
            std::ranges::any_of(operands, [](const Operand& one) { return !one.gradient.empty(); });
        const auto partials = std::span(partials_).first(with_gradient ? partials_.size() : 0);
        runners_[with_gradient ? 1 : 0].with(
            [&] { return make_runner(with_gradient); },
            [&](TapeRunner& runner) {
                run_forwards(operands, result, [&](std::size_t row) {
                    for (Register slot = 0; slot < tape_.holes; ++slot) {
                        runner.value(slot) = result[slot_at(slot, row)];
                    }
                    for (std::size_t input = 0; input < tape_.inputs.size(); ++input) {
                        runner.value(tape_.inputs[input]) = operands[first_input_ + input].at(row);
                    }
                    runner.run();
                    for (std::size_t state = 0; state < feedback_.states; ++state) {
                        result[state * rows_ + row] = runner.value(tape_.outputs[state]);
                    }
                    for (std::size_t place = first_partial_ + row; const Partial& partial : partials) {
                        result[std::exchange(place, place + rows_)] =
                            runner.derivatives(partial.output)[partial.direction];
                    }
                });
            });
    }

    void reverse(Operands operands, std::span<const double> result, std::span<const double> result_gradient,
                 Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> adjoints = frame.take(feedback_.size());
        std::copy_n(result_gradient.begin(), adjoints.size(), adjoints.begin());
        run_backwards(operands, result, adjoints, [&](std::size_t row) {
            for (std::size_t place = 0; place < by_slots_; ++place) {
                if (const double amount = adjoints[partials_[place].state + row]; amount != 0) {
                    adjoints[partials_[place].source + row] +=
                        amount * result[first_partial_ + place * rows_ + row];
                }
            }
        });
        for (std::size_t place = by_slots_; place < partials_.size(); ++place) {
            add_products(operands[partials_[place].source], &adjoints[partials_[place].state],
                         &result[first_partial_ + place * rows_]);
        }
    }

private:
    struct Partial {
        Register output;
        std::uint32_t direction;
        /// Where the state begins in the result; and where the slot does, or else the input's operand.
        std::size_t state;
        std::size_t source;
    };

    [[nodiscard]] std::unique_ptr<TapeRunner> make_runner(bool with_gradient) const {
        auto runner = std::make_unique<TapeRunner>(
            tape_, with_gradient ? std::ranges::max(directions_) + 1 : 0, seeds_);
        for (std::size_t seed = 0; with_gradient && seed < seeds_.size(); ++seed) {
            runner->derivatives(seeds_[seed])[directions_[seed]] = 1;
        }
        return runner;
    }

    Tape tape_;
    std::size_t first_input_;
    std::size_t first_partial_ = feedback_.size();
    std::vector<Register> seeds_;
    Indices directions_;
    /// The first `by_slots_` are by slots.
    std::vector<Partial> partials_;
    std::size_t by_slots_ = 0;
    std::vector<bool> jumps_;
    /// Without derivatives, and with them.
    std::array<Pool<TapeRunner>, 2> runners_;
};

} // namespace

NodeId add_linear_recurrence(Graph& graph, Feedback feedback, std::vector<RecurrenceTerm> terms,
                             std::vector<NodeId> operands) {
    const std::size_t size = feedback.size();
    return graph.add({.operation = Operation::other,
                      .size = size,
                      .inputs = std::move(operands),
                      .function = std::make_shared<LinearRecurrence>(std::move(feedback), std::move(terms)),
                      .variant = recursion_mark});
}

NodeId add_recurrence(Graph& graph, Feedback feedback, const Tape& tape, std::span<const NodeId> inputs,
                      std::vector<NodeId> operands) {
    if (tape.is_linear(tape.holes, tape.holes)) {
        std::vector<RecurrenceTerm> terms = linear_terms(graph, tape, inputs, operands);
        return add_linear_recurrence(graph, std::move(feedback), std::move(terms), std::move(operands));
    }
    const bool draws = std::ranges::any_of(tape.calls, [](const Tape::Call& call) {
        return dynamic_cast<const RowDraw*>(call.function.get()) != nullptr;
    });
    std::vector<std::size_t> varying = indices(draws ? 0 : inputs.size());
    std::erase_if(varying, [&](std::size_t input) { return graph[inputs[input]].fixed(); });
    const auto function =
        std::make_shared<TapedRecurrence>(std::move(feedback), tape, operands.size(), varying);
    operands.insert(operands.end(), inputs.begin(), inputs.end());
    return graph.add({.operation = Operation::other,
                      .size = function->size(),
                      .inputs = std::move(operands),
                      .function = function,
                      .variant = recursion_mark});
}

} // namespace credence
