#include <credence/model.hpp>

#include <algorithm>

namespace credence {

std::vector<bool> Model::fixed_values() const {
    std::vector<bool> fixed(value_count());
    for (const Quantity& quantity : quantities()) {
        if (quantity.role == Quantity::Role::parameter && quantity.shape.rank() > 0) {
            std::fill_n(fixed.begin() + quantity.first_column, quantity.shape.size(), true);
        }
    }
    const auto own = evaluator();
    Random random(0);
    std::vector<double> position(own->dimension());
    std::vector<double> first(row_size());
    std::vector<double> other(row_size());
    own->constrain(position, first);
    for (int trial = 0; trial < 4; ++trial) {
        random.fill_normal(position);
        own->constrain(position, other);
        for (std::size_t index = 0; index < fixed.size(); ++index) {
            fixed[index] =
                fixed[index] && std::abs(other[index] - first[index]) <= 1e-14 * std::abs(first[index]);
        }
    }
    // No chain is at fault if a discrete parameter is all but certain.
    for (std::size_t term = 0; term < terms().size(); ++term) {
        if (terms()[term].role == Term::Role::prior && terms()[term].coordinates == 0 &&
            !terms()[term].replaced) {
            std::fill_n(fixed.begin() + quantities()[term].first_column, terms()[term].shape.size(), true);
        }
    }
    return fixed;
}

bool Model::matches(const Draws& draws) const {
    return draws.length() > 0 && std::ranges::all_of(quantities(), [&](const Quantity& wanted) {
               const Quantity* found = draws.find(wanted.name);
               return wanted.role != Quantity::Role::parameter ||
                      (found != nullptr && found->first_column == wanted.first_column &&
                       found->shape.size() == wanted.shape.size());
           });
}

std::vector<std::vector<double>> Model::some_values(const Draws& draws, std::size_t count) const {
    std::vector values(count, std::vector<double>(value_count()));
    // A read costs as much as some thousands of numbers, so a small model's draws are read in runs.
    const std::size_t run = std::max<std::size_t>(8192 / std::max<std::size_t>(value_count(), 1), 1);
    std::vector<double> block;
    for (std::size_t index = 0, first = 0, end = 0; index < count; ++index) {
        const std::size_t draw = (2 * index + 1) * draws.chains() * draws.length() / (2 * count);
        if (draw >= end) {
            first = draw;
            end = first + std::min(run, draws.length() - first % draws.length());
            block.resize((end - first) * value_count());
            draws.read(first / draws.length(), {first % draws.length(), end - first, 0, value_count()},
                       block);
        }
        for (std::size_t column = 0; column < value_count(); ++column) {
            values[index][column] = block[column * (end - first) + draw - first];
        }
    }
    return values;
}

} // namespace credence
