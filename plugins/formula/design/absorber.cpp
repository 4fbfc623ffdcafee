#include "design/absorber.hpp"

#include <credence/detail/lists.hpp>
#include <credence/random.hpp>

#include <utility>

namespace credence::formula {

namespace {

/// It keeps the factor of redundant columns finite, and is far below what any others can tell apart.
constexpr double slight_ridge = 1e-11;

} // namespace

template <class Visit> void Absorber::each_entry(Visit visit) const {
    for (std::size_t row = 0; row < blocks_[0]->values.size(); ++row) {
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
            if (const std::uint32_t cell = blocks_[block]->cells->of_row[row];
                cell != Cells::none) { // NOLINT(bugprone-unchecked-optional-access)
                visit(row, firsts_[block] + cell,
                      blocks_[block]->values[row] * scales_[firsts_[block] + cell]);
            }
        }
    }
}

Absorber::Absorber(std::vector<const Regressor*> blocks) : blocks_(std::move(blocks)) {
    for (const Regressor* block : blocks_) {
        firsts_.push_back(firsts_.back() + (block->cells ? block->cells->count : 0));
    }
    scales_.assign(firsts_.back(), 1);
    std::vector<double> squares(scales_.size());
    each_entry(
        [&](std::size_t /*row*/, std::uint32_t column, double value) { squares[column] += value * value; });
    scales_ = mapped(squares, [](double square) { return square > 0 ? 1 / std::sqrt(square) : 0; });
    factor_ = factorized(slight_ridge);
}

std::unique_ptr<algebra::SparseCholesky> Absorber::factorized(double ridge) const {
    std::vector<algebra::SparseCholesky::Entry> entries;
    std::vector<std::pair<std::uint32_t, double>> earlier;
    std::size_t present = 0;
    each_entry([&](std::size_t row, std::uint32_t column, double value) {
        earlier.resize(std::exchange(present, row) == row ? earlier.size() : 0);
        for (const auto& [other, factor] : earlier) {
            entries.push_back({column, other, value * factor});
        }
        earlier.emplace_back(column, value);
    });
    const std::size_t off_diagonal = entries.size();
    for (;; ridge *= 100) {
        entries.resize(off_diagonal);
        for (std::uint32_t column = 0; column < scales_.size(); ++column) {
            entries.push_back({column, column, 1 + ridge});
        }
        if (auto factor = std::make_unique<algebra::SparseCholesky>(scales_.size(), entries);
            !std::isnan(factor->log_determinant()) || ridge > 1) {
            return factor;
        }
    }
}

// A second pass takes out what the ridge and rounding left.
void Absorber::absorb(std::span<double> vector) const {
    for (int pass = 0; pass < 2; ++pass) {
        std::vector<double> estimates(scales_.size());
        each_entry([&](std::size_t row, std::uint32_t column, double value) {
            estimates[column] += value * vector[row];
        });
        factor_->solve(estimates);
        each_entry([&](std::size_t row, std::uint32_t column, double value) {
            vector[row] -= value * estimates[column];
        });
    }
}

std::vector<double> Absorber::inflations(const algebra::SparseCholesky& factor) const {
    constexpr int draws = 16;
    std::vector<double> variances(scales_.size(), blocks_.size() == 1 ? 1 : 0);
    std::vector<double> normals(scales_.size());
    Random random(0);
    for (int draw = 0; draw < draws && blocks_.size() > 1; ++draw) {
        random.fill_normal(normals);
        factor.correlate(normals);
        std::ranges::transform(variances, normals, variances.begin(),
                               [](double total, double one) { return total + one * one / draws; });
    }
    return variances;
}

std::vector<Absorber::Worst> Absorber::worst() const {
    // Only the ridge bounds a redundant column's variance, so that falls as the ridge grows.
    const std::vector<double> variances = inflations(*factor_);
    const std::vector<double> damped =
        std::ranges::max(variances) > 1e3 ? inflations(*factorized(100 * slight_ridge)) : variances;
    return mapped(indices(blocks_.size()), [&](std::size_t block) {
        Worst worst{std::vector<double>(blocks_[0]->values.size()), false};
        std::uint32_t chosen = firsts_[block];
        double greatest = 0;
        for (std::uint32_t column = firsts_[block]; column < firsts_[block + 1]; ++column) {
            const bool redundant = scales_[column] == 0 || variances[column] > 10 * damped[column];
            worst.redundant = worst.redundant || redundant;
            if (const double variance = redundant ? 0 : variances[column] * scales_[column] * scales_[column];
                variance > greatest) {
                greatest = variance;
                chosen = column;
            }
        }
        std::vector<double> estimates(scales_.size());
        estimates[chosen] = scales_[chosen];
        if (greatest > 0) {
            factor_->solve(estimates);
        }
        each_entry([&](std::size_t row, std::uint32_t column, double value) {
            worst.weights[row] += value * estimates[column];
        });
        return worst;
    });
}

} // namespace credence::formula
