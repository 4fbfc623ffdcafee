#pragma once

#include <credence/sdk/detail/outcomes/averages.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/mean_operand.hpp>

namespace credence {

/// One part of an Averaging, with its identical rows merged and the rest cut into blocks. Threads share it.
struct SumPlan {
    /// Consecutive entries that go to one sum.
    struct Run {
        std::size_t sum;
        std::size_t first;
        std::size_t count;
    };
    /// Consecutive rows of `response`.
    struct Block {
        std::size_t first_row;
        std::size_t row_count;
        std::vector<Run> runs;
    };

    /// `trial` holds typical values of the parameters.
    SumPlan(const Averaging::Part& part, std::size_t sums, bool by_label, std::span<const double> trial);

    /// Whether its noise has to be drawn.
    [[nodiscard]] bool is_random() const { return (response->noisy && !by_quadrature) || draws_outcome; }

    /// If it is a `let`, the means are its values through the link.
    std::shared_ptr<const Response> response;
    MeanOperand::Formula::Link link = MeanOperand::Formula::Link::none;
    std::size_t labels = 1;
    std::vector<Block> blocks;
    /// For each entry. Without rows, an entry is the row of its place.
    std::vector<double> weights;
    std::vector<std::size_t> rows;
    bool by_quadrature = false;
    /// Set if the distribution has no moments.
    bool draws_outcome = false;
    /// Whether the noise can't move the mean.
    bool ignores_spread = false;

private:
    void lay_out(std::vector<RowShare> shares);
    void choose_quadrature(std::span<const double> trial);
};

/// The formula for the mean, if the response has one.
std::optional<MeanOperand::Formula> mean_formula_of(const Response& response, bool by_label);

/// The sums of one block. One thread uses it.
class BlockSums {
public:
    BlockSums(const SumPlan& plan, const SumPlan::Block& block, bool follows_data, Progress& progress);

    /// By run, and within that by label. Valid until the next call.
    std::span<const double> at(std::span<const double> values, Random groups, Random noise);
    /// Of the last call: what may be wrong with each, where the quadrature did not settle. Otherwise empty.
    [[nodiscard]] std::span<const double> errors() const { return errors_; }
    [[nodiscard]] bool centred() const { return rows_.centred(); }

private:
    void integrate(Random& groups, Random& noise);
    /// Sets `sums_` from the operands.
    void add_up(Operands operands, Random& groups, Random& noise);
    void add_rows(std::span<const double> means, std::size_t label);

    const SumPlan& plan_;
    const SumPlan::Block& block_;
    bool follows_data_;
    OutcomeRows rows_;
    std::unique_ptr<NormalNoise> normal_;
    std::vector<double> means_;
    std::vector<double> spare_;
    std::vector<double> sums_;
    std::vector<double> errors_;
    Scratch scratch_;
};

} // namespace credence
