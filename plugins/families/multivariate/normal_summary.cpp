#include "normal_summary.hpp"
#include "normal_rows.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/cholesky.hpp>

#include <algorithm>
#include <map>

namespace credence::families {
namespace {

/// The likelihood depends on rows that miss the same elements only through their weight, mean and scatter.
/// Twice as many rows as there are elements can have the same three: the mean, plus and minus each column of
/// the scatter's factor.
class NormalSummary final : public Shortcut {
public:
    NormalSummary(const NormalArguments& arguments, const Rows& rows)
        : arguments_(arguments), size_(arguments.size()) {
        std::map<std::vector<bool>, std::vector<std::size_t>> patterns;
        std::vector<bool> missing(size_);
        for (std::size_t row = 0; row < rows.count; ++row) {
            const auto value = row_of(rows.value.values, row, size_);
            std::transform(value.begin(), value.end(), missing.begin(), is_nan);
            patterns[missing].push_back(row);
        }
        for (const auto& [pattern, members] : patterns) {
            if (members.size() <= 2 * size_ || !add_stand_ins(rows, members)) {
                for (const std::size_t row : members) {
                    const auto value = row_of(rows.value.values, row, size_);
                    values_.insert(values_.end(), value.begin(), value.end());
                    weights_.push_back(rows.weight(row));
                }
            }
        }
    }

    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const override {
        return normal_log_density(
            arguments_, {weights_.size(), {values_}, operands, weights_, {}, with_gradient}, scratch);
    }

private:
    /// False if the elements are so nearly collinear that the factor would have lost digits.
    bool add_stand_ins(const Rows& rows, std::span<const std::size_t> members) {
        double weight = 0;
        std::vector<double> mean(size_);
        std::vector<double> step(size_);
        std::vector<double> scatter(size_ * size_);
        for (const std::size_t row : members) {
            const double own = rows.weight(row);
            if (!(own > 0)) {
                return false;
            }
            weight += own;
            for (std::size_t index = 0; index < size_; ++index) {
                step[index] = row_of(rows.value.values, row, size_)[index] - mean[index];
                mean[index] += step[index] * (own / weight);
            }
            for (std::size_t place = 0; place < scatter.size(); ++place) {
                scatter[place] += own * (1 - own / weight) * step[place / size_] * step[place % size_];
            }
        }
        for (std::size_t place = 0; place < scatter.size(); ++place) {
            scatter[place] = !std::isnan(scatter[place]) ? scatter[place] : place % (size_ + 1) == 0 ? 1 : 0;
        }
        std::vector<double> factor = scatter;
        if (!factorize(factor, size_)) {
            return false;
        }
        for (std::size_t place = 0; place < factor.size(); place += size_ + 1) {
            if (factor[place] * factor[place] < 1e-5 * scatter[place]) {
                return false;
            }
        }
        const double reach = std::sqrt(static_cast<double>(size_) / weight);
        for (std::size_t stand_in = 0; stand_in < 2 * size_; ++stand_in) {
            for (std::size_t index = 0; index < size_; ++index) {
                values_.push_back(mean[index] + (stand_in % 2 == 0 ? reach : -reach) *
                                                    factor[index * size_ + stand_in / 2]);
            }
            weights_.push_back(weight / static_cast<double>(2 * size_));
        }
        return true;
    }

    const NormalArguments& arguments_;
    std::size_t size_;
    std::vector<double> values_;
    std::vector<double> weights_;
};

} // namespace

std::unique_ptr<Shortcut> summarise_normal_rows(const NormalArguments& arguments,
                                                const Observations& observations) {
    if (observations.sizes[arguments.mean_operand()] > arguments.size()) {
        return nullptr;
    }
    return std::make_unique<NormalSummary>(arguments, observations.rows);
}

} // namespace credence::families
