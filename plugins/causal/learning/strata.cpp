#include "learning/strata.hpp"

#include <credence/detail/lists.hpp>

#include <numeric>
#include <unordered_map>
#include <utility>

namespace credence::causal {

Partition::Partition(const Cases& cases, const Nodes& variables) : cases_(&cases), groups_(cases.size()) {
    for (const Node variable : variables) {
        split(variable);
    }
}

void Partition::split(Node variable) {
    const std::vector<Cases::Code>& column = cases_->columns[variable];
    const std::size_t width = cases_->states[variable].size();
    const std::size_t cells = size_ * width;
    // While the combinations are few, each has its own number, whether or not it occurs.
    if (cells <= 16 + column.size() / 4) {
        std::transform(groups_.begin(), groups_.end(), column.begin(), groups_.begin(),
                       [step = static_cast<std::uint32_t>(width)](std::uint32_t group, std::uint32_t code) {
                           return group * step + code;
                       });
        size_ = cells;
        return;
    }
    // A list of them all is quicker than a map, where it is not far longer than the cases.
    std::vector<std::uint32_t> listed(cells <= 64 * column.size() ? cells : 0);
    std::unordered_map<std::size_t, std::uint32_t> mapped;
    size_ = 0;
    for (std::size_t index = 0; index < column.size(); ++index) {
        const std::size_t key = groups_[index] * width + column[index];
        std::uint32_t& number = listed.empty() ? mapped[key] : listed[key];
        number = number == 0 ? static_cast<std::uint32_t>(++size_) : number;
        groups_[index] = number - 1;
    }
}

std::vector<double> Partition::weights() const {
    const std::size_t copies = this->copies();
    std::vector<double> sums(copies * size_);
    for (std::size_t index = 0; index < groups_.size(); ++index) {
        sums[(index & (copies - 1)) * size_ + groups_[index]] += cases_->weights[index];
    }
    for (std::size_t place = sums.size(); place-- > size_;) {
        sums[place - size_] += sums[place];
    }
    sums.resize(size_);
    return sums;
}

Strata::Strata(const Partition& partition) : cases_(partition.cases_), order_(cases_->size()) {
    const std::size_t copies = partition.copies();
    const auto slot = [&](std::size_t index) {
        return partition.groups_[index] * copies + (index & (copies - 1));
    };
    std::vector<std::uint32_t> next(partition.size_ * copies);
    for (std::size_t index = 0; index < order_.size(); ++index) {
        ++next[slot(index)];
    }
    for (std::uint32_t place = 0, end = 0; place < next.size(); ++place) {
        end += std::exchange(next[place], end);
        if ((place + 1) % copies == 0 && end > starts_.back()) {
            starts_.push_back(end);
        }
    }
    for (std::uint32_t index = 0; index < order_.size(); ++index) {
        order_[next[slot(index)]++] = index;
    }
    for (std::size_t stratum = 0; stratum < size(); ++stratum) {
        const auto rows = (*this)[stratum];
        moments_.push_back(
            std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(),
                                  [&](std::uint32_t index) { return cases_->weights[index]; }));
    }
}

double Strata::mean(std::size_t stratum, Node variable) {
    const std::size_t count = cases_->numbers.size();
    places_.resize(count * count + count);
    std::uint32_t& place = places_[count * count + variable];
    if (place == 0) {
        place = static_cast<std::uint32_t>(moments_.size());
        const std::vector<double>& values = cases_->numbers[variable];
        for (std::size_t each = 0; each < size(); ++each) {
            // Taken from the first value, the mean of a constant is exact.
            const auto rows = (*this)[each];
            const double first = values[rows[0]];
            const double sum =
                std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(), [&](std::uint32_t index) {
                    return cases_->weights[index] * (values[index] - first);
                });
            moments_.push_back(first + sum / weight(each));
        }
    }
    return moments_[place + stratum];
}

std::size_t Strata::add_products(Node first, Node second) {
    const std::vector<double>& left = cases_->numbers[first];
    const std::vector<double>& right = cases_->numbers[second];
    const auto sums = mapped(indices(size()), [&](std::size_t stratum) {
        const auto rows = (*this)[stratum];
        const double left_mean = mean(stratum, first);
        const double right_mean = mean(stratum, second);
        return std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(), [&](std::uint32_t index) {
            return cases_->weights[index] * (left[index] - left_mean) * (right[index] - right_mean);
        });
    });
    const std::size_t count = cases_->numbers.size();
    const auto place = static_cast<std::uint32_t>(moments_.size());
    places_[first * count + second] = places_[second * count + first] = place;
    moments_.insert(moments_.end(), sums.begin(), sums.end());
    return place;
}

Residuals::Residuals(Strata& strata, const Nodes& given, const Nodes& of)
    : strata_(strata), given_(given.size()), variables_(given), factor_((given_ + of.size()) * given_),
      squares_(given_ + of.size()), wholes_(squares_.size()) {
    variables_.insert(variables_.end(), of.begin(), of.end());
}

double Residuals::product(std::size_t first, std::size_t second) const {
    double sum = strata_.product(stratum_, variables_[given_ + first], variables_[given_ + second]);
    for (std::size_t column = 0; column < given_; ++column) {
        sum -= factor(given_ + first, column) * factor(given_ + second, column);
    }
    return sum;
}

double Residuals::beyond_rounding(double squares, std::size_t row, std::size_t rank) const {
    return squares > 1e-12 * wholes_[row] && strata_[stratum_].size() > rank + 1 ? squares : 0;
}

void Residuals::load(std::size_t stratum) {
    const std::size_t count = variables_.size();
    stratum_ = stratum;
    rank_ = 0;
    for (std::size_t row = 0; row < count; ++row) {
        squares_[row] = wholes_[row] = strata_.product(stratum, variables_[row], variables_[row]);
    }
    for (std::size_t column = 0; column < given_; ++column) {
        squares_[column] = beyond_rounding(squares_[column], column, rank_);
        rank_ += squares_[column] > 0 ? 1 : 0;
        const double scale = squares_[column] > 0 ? 1 / std::sqrt(squares_[column]) : 0;
        double* const own = &factor_[column * count];
        for (std::size_t row = column + 1; row < count; ++row) {
            own[row] = strata_.product(stratum, variables_[column], variables_[row]);
        }
        for (const double* earlier = factor_.data(); earlier != own; earlier += count) {
            const double shared = earlier[column];
            for (std::size_t row = column + 1; row < count; ++row) {
                own[row] -= shared * earlier[row];
            }
        }
        for (std::size_t row = column + 1; row < count; ++row) {
            own[row] *= scale;
            squares_[row] -= own[row] * own[row];
        }
    }
    for (std::size_t row = given_; row < count; ++row) {
        squares_[row] = beyond_rounding(squares_[row], row, rank_);
    }
}

double Residuals::squares_after(std::size_t place, std::size_t added) const {
    if (squares(added) == 0) {
        return squares(place);
    }
    const double shared = product(place, added);
    return beyond_rounding(squares(place) - shared * (shared / squares(added)), given_ + place, rank_ + 1);
}

std::vector<double> Residuals::equation(std::size_t place) const {
    std::vector<double> numbers(1 + given_);
    numbers[0] = strata_.mean(stratum_, variables_[given_ + place]);
    for (std::size_t column = given_; column-- > 0;) {
        double sum = factor(given_ + place, column);
        for (std::size_t row = column + 1; row < given_; ++row) {
            sum -= factor(row, column) * numbers[1 + row];
        }
        numbers[1 + column] = squares_[column] > 0 ? sum / std::sqrt(squares_[column]) : 0;
        numbers[0] -= numbers[1 + column] * strata_.mean(stratum_, variables_[column]);
    }
    return numbers;
}

} // namespace credence::causal
