#pragma once

// The engine of `means`, `effect` and the plots of a fit.

#include <credence/response_parts.hpp>
#include <credence/sdk/statistics/value_draws.hpp>
#include <credence/step.hpp>

#include <array>

namespace credence {

/// Weighted sums of the expected values of some rows.
struct Averaging {
    struct Part {
        std::shared_ptr<const Response> response;
        std::vector<RowShare> shares;
    };

    /// They share their random numbers, so most of the noise cancels between them.
    std::vector<Part> parts{};
    std::size_t sums = 0;
    /// Each is a further sum, after those: the second less the first.
    std::vector<std::pair<std::size_t, std::size_t>> differences{};
    /// Whether each sum is taken for each label's probability, and not for the mean.
    bool by_label = false;
};

/// One of them, as a function of the parameters.
struct Average {
    std::vector<double> draws{};
    /// How much of a draw, or of their mean, may be the error of averaging over noise.
    double error = 0;
    /// Whether the noise has so heavy a tail that its draws find no mean.
    bool lacks_mean = false;

    /// Whether that error is no longer slight beside the posterior's spread.
    [[nodiscard]] bool is_rough() const;
    [[nodiscard]] bool has_heavy_tail() const;
    /// The mean, the sd and the ends of the equal-tailed interval.
    [[nodiscard]] std::array<double, 4> summary(double mass) const;
    void add_summary(double mass, std::vector<Value>& cells) const;
};

struct Averages {
    /// By sum, and within that by label.
    std::vector<Average> each{};
    std::size_t labels = 1;
    /// Whether a centre has served for some mean.
    bool centred = false;
};

/// Noise is integrated out by quadrature if it is normal and passes through one linear predictor, and else by
/// draws. A function that the likelihood integrates out follows its prior unless `follows_data`.
Averages average(const Averaging& task, const ValueDraws& draws, bool follows_data, StepContext& context);

/// A guess at the nanoseconds that one row of a response takes in one draw; 0 if rows cost nothing.
double row_cost(const Response& response, bool by_label);

} // namespace credence
