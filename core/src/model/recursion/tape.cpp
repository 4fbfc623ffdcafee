#include "model/recursion/tape.hpp"

#include <credence/detail/lists.hpp>
#include <credence/solver.hpp>

namespace credence {

using StepKind = Tape::Step::Kind;

std::vector<Register> Tape::operands_of(const Step& step) const {
    if (step.kind != StepKind::call) {
        return step.kind == StepKind::negate || step.kind == StepKind::copy
                   ? std::vector{step.left}
                   : std::vector{step.left, step.right};
    }
    std::vector<Register> all;
    for (const auto [first, size] : calls[step.left].operands) {
        for (Register one = first; one < first + size; ++one) {
            all.push_back(one);
        }
    }
    return all;
}

std::vector<int> Tape::degrees(std::size_t first, std::size_t count, std::size_t end) const {
    std::vector<int> degrees(registers);
    std::fill_n(degrees.begin(), end, 2);
    std::fill(degrees.data() + first, degrees.data() + count, 1);
    for (const Step& step : steps) {
        const std::vector<Register> operands = operands_of(step);
        const bool is_call = step.kind == StepKind::call;
        const bool is_wide =
            is_call && (calls[step.left].width > 1 || operands.size() > calls[step.left].operands.size());
        int degree = 0;
        for (std::size_t place = 0; place < operands.size(); ++place) {
            const int own = degrees[operands[place]];
            const bool bends = is_call ? is_wide || calls[step.left].function->dependence(place) !=
                                                        Function::Dependence::linear
                                       : step.kind == StepKind::divide && place == 1;
            degree = step.kind == StepKind::multiply ? degree + own : std::max(degree, bends ? 2 * own : own);
        }
        std::fill_n(&degrees[step.result], is_call ? calls[step.left].width : 1, std::min(degree, 2));
    }
    return degrees;
}

bool Tape::is_linear(std::size_t count, std::size_t end) const {
    const std::vector<int> all = degrees(0, count, end);
    return std::ranges::all_of(outputs, [&](Register output) { return all[output] < 2; });
}

std::vector<Indices> Tape::seeds_read(std::span<const Register> seeds) const {
    std::vector<Indices> read(registers);
    for (std::uint32_t place = 0; place < seeds.size(); ++place) {
        read[seeds[place]] = {place};
    }
    for (const Step& step : steps) {
        Indices all;
        for (const Register operand : operands_of(step)) {
            all.insert(all.end(), read[operand].begin(), read[operand].end());
        }
        read[step.result] = distinct(std::move(all));
    }
    return mapped(outputs, [&](Register output) { return read[output]; });
}

std::vector<bool> Tape::jumping_inputs() const {
    std::vector<bool> jumps(registers);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        const std::vector<Register> operands = operands_of(*step);
        const Call* call = step->kind == StepKind::call ? &calls[step->left] : nullptr;
        for (std::size_t place = 0; place < operands.size() && (call == nullptr || !call->switches);
             ++place) {
            const bool steps_here = call != nullptr && place < call->operands.size() &&
                                    call->function->dependence(place) == Function::Dependence::stepwise;
            jumps[operands[place]] = jumps[operands[place]] || jumps[step->result] || steps_here;
        }
    }
    return mapped(inputs, [&](Register input) -> bool { return jumps[input]; });
}

TapeRunner::TapeRunner(const Tape& tape, std::size_t directions, std::span<const Register> varying)
    : tape_(tape), width_(OdeSystem::padded(directions) / detail::pack_width), values_(tape.registers),
      packs_(tape.registers * width_) {
    std::vector<bool> varies(tape.registers);
    for (const Register one : varying) {
        varies[one] = directions > 0;
    }
    for (const Tape::Call& call : tape.calls) {
        partials_.resize(std::max(partials_.size(), call.operands.size()));
    }
    for (const Tape::Step& step : tape.steps) {
        varies[step.result] =
            std::ranges::any_of(tape.operands_of(step), [&](Register one) { return varies[one]; });
        if (step.kind != StepKind::call) {
            continue;
        }
        BoundCall& bound = calls_.emplace_back(BoundCall{{}, varies[step.result]});
        for (const auto [first, size] : tape.calls[step.left].operands) {
            bound.operands.push_back(
                {std::span(values_).subspan(first, size),
                 std::span(partials_).subspan(bound.operands.size(), varies[first] && size == 1 ? 1 : 0)});
        }
    }
}

// A zero times an undefined number is zero here too, so that `where` ignores a branch.
void TapeRunner::call(const Tape::Step& step) {
    const Tape::Call& written = tape_.calls[step.left];
    const BoundCall& bound = calls_[step.left];
    const std::span<double> result(&values_[step.result], written.width);
    written.function->forward(bound.operands, result, scratch_);
    if (!bound.varies) {
        return;
    }
    static constexpr double weight = 1;
    std::fill_n(partials_.begin(), bound.operands.size(), 0);
    written.function->reverse(bound.operands, result, {&weight, 1}, scratch_);
    for (std::size_t pack = 0; pack < width_; ++pack) {
        detail::Pack total{};
        for (std::size_t place = 0; place < bound.operands.size(); ++place) {
            if (const double partial = partials_[place]; partial != 0) {
                const detail::Pack own = packs_[written.operands[place].first * width_ + pack].pack;
                total += own == 0 ? own : partial * own;
            }
        }
        packs_[step.result * width_ + pack].pack = total;
    }
}

/// A `Width` of SIZE_MAX stands for any.
template <std::size_t Width> void TapeRunner::run_with() {
    const std::size_t width = Width == SIZE_MAX ? width_ : Width;
    double* values = values_.data();
    Lanes* packs = packs_.data();
    for (const Tape::Step& step : tape_.steps) {
        const auto apply = [&](const auto& formula, const auto& slope) {
            const double left = values[step.left];
            const double right = values[step.right];
            const double result = values[step.result] = formula(left, right);
            for (std::size_t pack = 0; pack != width; ++pack) {
                packs[step.result * width + pack].pack =
                    slope(left, right, result, packs[step.left * width + pack].pack,
                          packs[step.right * width + pack].pack);
            }
        };
        using Pack = detail::Pack;
        switch (step.kind) {
        case StepKind::add:
            apply(std::plus(),
                  [](double, double, double, Pack first, Pack second) { return first + second; });
            break;
        case StepKind::subtract:
            apply(std::minus(),
                  [](double, double, double, Pack first, Pack second) { return first - second; });
            break;
        case StepKind::multiply:
            apply(std::multiplies(), [](double left, double right, double, Pack first, Pack second) {
                return right * first + left * second;
            });
            break;
        case StepKind::divide:
            apply(std::divides(), [](double, double right, double result, Pack first, Pack second) {
                return (first - result * second) * (1 / right);
            });
            break;
        case StepKind::negate:
            apply([](double left, double) { return -left; },
                  [](double, double, double, Pack first, Pack) { return -first; });
            break;
        case StepKind::copy:
            apply([](double left, double) { return left; },
                  [](double, double, double, Pack first, Pack) { return first; });
            break;
        case StepKind::call:
            call(step);
            break;
        }
    }
}

void TapeRunner::run() {
    constexpr std::size_t least = OdeSystem::alignment / detail::pack_width;
    width_ == least ? run_with<least>() : width_ == 0 ? run_with<0>() : run_with<SIZE_MAX>();
}

} // namespace credence
