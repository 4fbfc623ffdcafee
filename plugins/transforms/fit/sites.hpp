#pragma once

#include "structure/rows.hpp"

namespace credence::blocks {

/// Elements of a use's cuts that act together: the k-th of each list are those of one row.
using Group = std::vector<Indices>;

/// Adds the rows of each use that is not normal, with a curvature of 1.
void add_unit_sites(const Structure& structure, const Selection& selection, Weights& weights);

/// Fits a normal to a use's likelihood in each element of its cuts. The curvature comes from differences of
/// the gradient, so any family will do.
class Sites {
public:
    Sites(const Structure& structure, const Selection& selection, const Use& use);

    [[nodiscard]] std::size_t size() const { return numbers_.size(); }

    /// Adds its rows to `weights`, averaged over normals with these centres and sds. `values` are the
    /// model's. False if the likelihood is not finite there.
    bool add_to(Weights& weights, std::span<const double> values, std::span<const double> centres,
                std::span<const double> sds);
    /// Whether the log likelihood has been concave wherever it was fitted so far.
    [[nodiscard]] bool concave() const { return concave_; }

private:
    /// Evaluates at the centres plus `steps`.
    bool find_gradient(std::span<const double> values, std::span<const double> centres,
                       std::span<const double> steps);

    std::vector<double> numbers_;
    std::vector<double> gradient_;
    /// The elements that stand for their logs.
    Indices logged_;
    std::vector<Group> groups_;
    std::unique_ptr<Piece> piece_;
    bool concave_ = true;
};

} // namespace credence::blocks
