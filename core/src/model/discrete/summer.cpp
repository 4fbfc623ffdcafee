#include "model/discrete/summer.hpp"

#include <algorithm>

namespace credence {

Summer::Summer(const Sum& sum, std::span<const std::shared_ptr<const Distribution>> distributions,
               const Program& program, double sign)
    : sum_(sum), sign_(sign), work_(sum.circuit) {
    for (const HiddenChain& chain : sum.chains) {
        passes_.emplace_back(chain, program.operand(chain.operands[0]), program.operand(chain.operands[1]));
    }
    Scratch scratch;
    for (const RowSlice& slice : sum.slices) {
        Tied tied{&slice, (slice.distribution ? slice.distribution : distributions[slice.term]).get(),
                  program.operands(roots_of(slice.factor))};
        if (slice.is_fixed) {
            evaluate(tied, scratch);
        } else {
            slices_.push_back(std::move(tied));
        }
    }
}

Rows Summer::rows_of(const Tied& tied, std::span<const Operand> operands) {
    const Factor& factor = tied.slice->factor;
    return {factor.rows, factor.value ? operands.back() : Operand(), operands.first(factor.operands.size()),
            factor.weights};
}

void Summer::evaluate(const Tied& tied, Scratch& scratch) {
    Rows rows = rows_of(tied, tied.operands);
    double* cells = &work_.cells[tied.slice->first_cell];
    if (tied.distribution == nullptr) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            cells[row] = rows.operands[0].at(row);
        }
    } else if (tied.slice->is_whole) {
        *cells = tied.distribution->log_density(rows, scratch);
    } else {
        rows.each = {cells, rows.count};
        tied.distribution->log_density(rows, scratch);
    }
}

void Summer::add_gradients(const Tied& tied, Scratch& scratch) {
    Rows rows = rows_of(tied, tied.operands);
    const double* weights = &work_.gradients[tied.slice->first_cell];
    if (tied.distribution == nullptr) {
        for (std::size_t row = 0; row < rows.count; ++row) {
            rows.operands[0].add_gradient(row, weights[row]);
        }
    } else if (!tied.slice->is_whole) {
        rows.weights = {weights, rows.count};
        rows.with_gradient = true;
        tied.distribution->log_density(rows, scratch);
    } else if (*weights != 0) {
        // Rows that depend on each other take no weights, so their gradients are found apart and then scaled.
        Scratch::Frame frame(scratch);
        const std::vector<Operand> apart = mapped(tied.operands, [&](const Operand& operand) {
            const std::span<double> gradient = frame.take(operand.gradient.size());
            std::ranges::fill(gradient, 0);
            return Operand{operand.values, gradient};
        });
        rows = rows_of(tied, apart);
        rows.with_gradient = true;
        tied.distribution->log_density(rows, scratch);
        for (std::size_t operand = 0; operand < apart.size(); ++operand) {
            for (std::size_t element = 0; element < apart[operand].gradient.size(); ++element) {
                tied.operands[operand].gradient[element] += *weights * apart[operand].gradient[element];
            }
        }
    }
}

double Summer::of_unit(std::size_t unit) const {
    for (std::size_t chain = passes_.size(); chain-- > 0;) {
        if (unit >= sum_.chains[chain].first_unit) {
            return passes_[chain].of_series(unit - sum_.chains[chain].first_unit);
        }
    }
    return work_.cells[sum_.unit_cells[unit]];
}

double Summer::log_density(bool with_gradient, Scratch& scratch) {
    for (const Tied& tied : slices_) {
        evaluate(tied, scratch);
    }
    sum_.circuit.forward(work_);
    double total = 0;
    for (const Sum::Run& run : sum_.total) {
        const double* cells = &work_.cells[run.first];
        double part = 0;
#pragma omp simd reduction(+ : part)
        for (std::size_t place = 0; place < run.length; ++place) {
            part += cells[place];
        }
        total += run.count * part;
    }
    for (ChainPasses& passes : passes_) {
        total += passes.forward(work_.cells);
    }
    if (!std::isfinite(total)) {
        return -infinity;
    }
    if (with_gradient) {
        std::ranges::fill(work_.gradients, 0);
        for (const auto& [first, length, count] : sum_.total) {
            std::fill_n(&work_.gradients[first], length, sign_ * count);
        }
        for (std::size_t chain = 0; chain < passes_.size(); ++chain) {
            const std::span<const double> shares = passes_[chain].backward(sign_);
            const CellList& cells = sum_.chains[chain].cells;
            for (std::size_t index = 0; index < cells.size(); ++index) {
                work_.gradients[cells[index]] += sign_ * shares[index];
            }
        }
        sum_.circuit.reverse(work_);
        for (const Tied& tied : slices_) {
            add_gradients(tied, scratch);
        }
    }
    return sign_ * total;
}

} // namespace credence
