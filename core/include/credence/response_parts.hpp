#pragma once

// For averages of a response over its rows and over its noise. These take the responses that a model gives.

#include <credence/response.hpp>

namespace credence {

/// A row's part in a weighted sum.
struct RowShare {
    std::size_t row = 0;
    std::size_t sum = 0;
    double weight = 1;
};

/// One operand of its distribution, as a `let` with the same rows. A row must have at most one number of it.
CREDENCE_API std::shared_ptr<const Response> operand_of(const Response& response, std::size_t operand);
/// Those rows of one that is `divisible`, in that order.
CREDENCE_API std::shared_ptr<const Response> rows_of(const Response& response,
                                                     std::span<const std::size_t> rows);
/// For each row, the first whose operands are the same whatever the parameters.
CREDENCE_API std::vector<std::size_t> alike_rows(const Response& response);
/// Weighted sums of the rows of a `let`, as another that needs no pass over them. Null if it is not linear
/// in far fewer numbers than it has.
CREDENCE_API std::shared_ptr<const Response> sums_of(const Response& response,
                                                     std::span<const RowShare> shares, std::size_t sums);
/// How many numbers an evaluator reads or draws, however few rows it has.
CREDENCE_API std::size_t overhead_of(const Response& response);

/// Some rows of a `noisy` response, each as a function of one standard normal variate that stands for all its
/// noise. One thread uses it at a time.
class CREDENCE_API NormalNoise {
public:
    virtual ~NormalNoise();

    /// Whether the one operand is linear in the noise. Its mean is then its value at 0.
    [[nodiscard]] virtual bool is_linear() const = 0;
    /// Whether the rest holds for this response, which only a trial tells. Without `spread`, only `at(0)`
    /// need.
    virtual bool holds(std::span<const double> values, bool spread) = 0;
    /// The values outlive the calls of `at`. See RowEvaluator::operands.
    virtual void set(std::span<const double> values, Random& groups, bool spread) = 0;
    virtual Operands at(double variate) = 0;
};

/// Null unless all its noise is normal, and reaches each row through one linear predictor. The response
/// outlives it.
CREDENCE_API std::unique_ptr<NormalNoise> normal_noise(const Response& response, std::size_t first_row,
                                                       std::size_t row_count);

} // namespace credence
