#include "row_subset.hpp"

#include <credence/detail/lists.hpp>

namespace credence::families {

RowSubset::RowSubset(const Observations& observations, std::span<const Part::Slot> slots,
                     const std::function<bool(std::size_t row)>& is_chosen, double shift)
    : known_(observations.rows.operands.begin(), observations.rows.operands.end()),
      sizes_(observations.sizes.begin(), observations.sizes.end()) {
    const Rows& all = observations.rows;
    std::vector<std::size_t> rows = indices(all.count);
    std::erase_if(rows, [&](std::size_t row) { return all.weight(row) == 0 || !is_chosen(row); });
    values_ = mapped(rows, [&](std::size_t row) { return all.value.at(row) + shift; });
    if (!all.weights.empty()) {
        weights_ = mapped(rows, [&](std::size_t row) { return all.weights[row]; });
    }
    gathered_.reserve(slots.size());
    for (const Part::Slot& slot : slots) {
        if (sizes_[slot.operand] <= slot.width) {
            continue;
        }
        Gathered& one = gathered_.emplace_back(Gathered{slot.operand, {}, {}});
        for (std::size_t element = 0; element < rows.size() * slot.width; ++element) {
            one.elements.push_back(rows[element / slot.width] * slot.width + element % slot.width);
        }
        if (const std::span<const double> data = known_[slot.operand].values; !data.empty()) {
            one.fixed = mapped(one.elements, [&](std::uint32_t element) { return data[element]; });
        }
        known_[slot.operand] = {one.fixed};
        sizes_[slot.operand] = one.elements.size();
    }
}

void RowSubset::take(const Part& part, Part::Function function) {
    work_ = [&part, function](const Rows& rows, Scratch& scratch) {
        return part.evaluate(function, rows, scratch);
    };
    const auto* likelihood = part.as<Likelihood>();
    if (function != Part::Function::density || likelihood == nullptr || values_.empty()) {
        return;
    }
    // Each row is its own cell and its own coefficient, so every form of an operand is the same.
    const auto counted = [](std::size_t count) {
        std::vector<std::uint32_t> numbers(count);
        std::iota(numbers.begin(), numbers.end(), 0);
        return numbers;
    };
    const auto affine = [&](std::size_t operand) {
        const std::span<const double> data = known_[operand].values;
        return data.empty() ? Affine{sizes_[operand], {0}, {{counted(sizes_[operand]), {1}}}}
                            : Affine{0, {data.begin(), data.end()}};
    };
    if (const std::shared_ptr<const Shortcut> shortcut =
            likelihood->bind({{values_.size(), {values_}, known_, weights_},
                              sizes_,
                              counted(values_.size()),
                              values_.size(),
                              affine})) {
        work_ = [shortcut](const Rows& rows, Scratch& scratch) {
            return shortcut->log_likelihood(rows.operands, rows.with_gradient, scratch);
        };
    }
}

double RowSubset::evaluate(Operands operands, bool with_gradient, Scratch& scratch) const {
    if (values_.empty()) {
        return 0;
    }
    Scratch::Frame frame(scratch);
    OperandList own(operands.begin(), operands.end());
    for (const auto& [operand, elements, fixed] : gathered_) {
        const std::span<double> values = frame.take(fixed.empty() ? elements.size() : 0);
        for (std::size_t place = 0; place < values.size(); ++place) {
            values[place] = operands[operand].values[elements[place]];
        }
        const std::span<double> gradient =
            frame.take(with_gradient && !operands[operand].gradient.empty() ? elements.size() : 0);
        std::ranges::fill(gradient, 0);
        own[operand] = {fixed.empty() ? std::span<const double>(values) : fixed, gradient};
    }
    const double total = work_({values_.size(), {values_}, view(own), weights_, {}, with_gradient}, scratch);
    for (const Gathered& one : gathered_) {
        const std::span<const double> gradient = own[one.operand].gradient;
        for (std::size_t place = 0; place < gradient.size(); ++place) {
            operands[one.operand].gradient[one.elements[place]] += gradient[place];
        }
    }
    return total;
}

double SubsetsShortcut::log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const {
    double total = 0;
    for (const RowSubset& subset : subsets) {
        total += subset.evaluate(operands, with_gradient, scratch);
    }
    return std::isnan(total) ? -infinity : total;
}

} // namespace credence::families
