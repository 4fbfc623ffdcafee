#pragma once

#include "learning/cases.hpp"

namespace credence::causal {

/// Complete cases, in groups that agree on some discrete variables.
class Partition {
public:
    /// The cases outlive it.
    explicit Partition(const Cases& cases, const Nodes& variables = {});

    void split(Node variable);
    /// Of each group. Some groups may be empty.
    [[nodiscard]] std::vector<double> weights() const;
    [[nodiscard]] std::size_t group_of(std::size_t index) const { return groups_[index]; }

private:
    friend class Strata;

    /// Neighbouring cases add to this many separate sums, so that they need not wait for each other.
    [[nodiscard]] std::size_t copies() const { return size_ * 16 < groups_.size() ? 4 : 1; }

    const Cases* cases_;
    std::vector<std::uint32_t> groups_;
    std::size_t size_ = 1;
};

/// The groups that are not empty, with the moments of continuous variables in each, which it computes when
/// they are first asked for. One thread at a time may ask for those.
class Strata {
public:
    explicit Strata(const Partition& partition);

    [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
    /// Its cases.
    [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t stratum) const {
        return std::span(order_).subspan(starts_[stratum], starts_[stratum + 1] - starts_[stratum]);
    }
    [[nodiscard]] double weight(std::size_t stratum) const { return moments_[stratum]; }
    [[nodiscard]] double mean(std::size_t stratum, Node variable);
    /// The sum of the products of two variables' distances from their means.
    [[nodiscard]] double product(std::size_t stratum, Node first, Node second) {
        const std::size_t place = places_.empty() ? 0 : places_[first * cases_->numbers.size() + second];
        const std::size_t made = place != 0 ? place : add_products(first, second);
        return moments_[made + stratum];
    }

private:
    /// Gives their place.
    std::size_t add_products(Node first, Node second);

    const Cases* cases_;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> starts_{0};
    /// Runs of one number for each stratum, the weights first.
    std::vector<double> moments_;
    /// Where the run of each pair starts, and then that of each mean, or 0 until it is made.
    std::vector<std::uint32_t> places_;
};

/// What a linear regression on some continuous variables leaves of some others, within a stratum.
class Residuals {
public:
    /// The strata outlive it.
    Residuals(Strata& strata, const Nodes& given, const Nodes& of);

    /// Chooses the stratum. The methods below take places in `of`.
    void load(std::size_t stratum);
    /// The sum of squares. It is 0 if rounding explains it, or the stratum has too few cases to leave any.
    [[nodiscard]] double squares(std::size_t place) const { return squares_[given_ + place]; }
    [[nodiscard]] double product(std::size_t first, std::size_t second) const;
    /// The same sum of squares, if the variable at `added` were given too.
    [[nodiscard]] double squares_after(std::size_t place, std::size_t added) const;
    /// The intercept and the coefficients. One whose variable adds nothing to those before it is 0.
    [[nodiscard]] std::vector<double> equation(std::size_t place) const;
    /// How many of the given variables add something.
    [[nodiscard]] std::size_t rank() const { return rank_; }

private:
    [[nodiscard]] double factor(std::size_t row, std::size_t column) const {
        return factor_[column * variables_.size() + row];
    }
    [[nodiscard]] double beyond_rounding(double squares, std::size_t row, std::size_t rank) const;

    Strata& strata_;
    std::size_t stratum_ = 0;
    std::size_t given_;
    std::size_t rank_ = 0;
    /// The given ones first.
    Nodes variables_;
    /// A column of the Cholesky factor for each given variable.
    std::vector<double> factor_;
    std::vector<double> squares_;
    /// Before the regression.
    std::vector<double> wholes_;
};

} // namespace credence::causal
