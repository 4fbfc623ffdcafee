#pragma once

#include <credence/call.hpp>
#include <credence/node.hpp>
#include <credence/random.hpp>
#include <credence/sdk/algebra/sparse.hpp>
#include <credence/sdk/gaussian.hpp>

namespace credence::families {

/// A map of areas, and the field on it with an sd of 1: each connected part sums to 0, each pair of
/// neighbours has the penalty of a normal difference, and an island is standard normal. Q is its precision.
class Neighbourhood {
public:
    using Entry = algebra::SparseCholesky::Entry;

    /// `from` and `to` list the pairs, by the labels of `axis`. If `scaled`, the geometric mean of each
    /// part's variances is 1. Throws InputError.
    Neighbourhood(const Axis& axis, const Given& from, const Given& to, bool scaled);

    [[nodiscard]] std::size_t size() const { return parents_.size(); }
    /// Of Q: the areas, less one for each part.
    [[nodiscard]] std::size_t rank() const { return size() - parts_.size(); }
    /// The areas of each part that has several. The first is the root of its tree.
    [[nodiscard]] const std::vector<Indices>& parts() const { return parts_; }
    [[nodiscard]] std::span<const Entry> precision() const { return precision_; }
    /// Of the product of Q's eigenvalues above 0.
    [[nodiscard]] double half_log_determinant() const { return half_log_determinant_; }
    /// What a density gains if it is of all areas but one in each part, and not of the coordinates.
    [[nodiscard]] double log_jacobian() const;

    /// out = Q field
    void multiply(std::span<const double> field, std::span<double> out) const;
    /// Takes each part's mean off.
    void centre(std::span<double> field) const;
    void draw(Random& random, std::span<double> field) const;

    /// From `rank` orthonormal coordinates to a field.
    void expand(std::span<const double> coordinates, std::span<double> field) const;
    /// Its transpose, and so its inverse. It uses up the field.
    void project(std::span<double> field, std::span<double> coordinates) const;

    // The field is also a sparse function of `rank` "flows": each is its sum over an area and all below that
    // in a spanning tree. It then sums to 0 by itself, and the flows' precision is sparse too.
    [[nodiscard]] std::vector<Gaussian::Loading> flows_of(std::uint32_t area) const;
    [[nodiscard]] std::vector<Gaussian::Entry> precision_of_flows() const;
    /// From coordinates, in place.
    void to_flows(std::span<double> numbers) const;

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    void find_parts(const std::vector<Indices>& neighbours);
    [[nodiscard]] std::vector<double> scales_of_parts() const;
    /// Swaps each part's root with the direction of its mean.
    void reflect(std::span<double> field) const;

    std::vector<Indices> parts_;
    /// By area. A root and an island have no parent, and a root has no coordinate or flow.
    Indices parents_;
    std::vector<Indices> children_;
    Indices coordinates_;
    std::vector<Entry> precision_;
    /// Of Q before it is scaled, with 1 added at each root.
    std::unique_ptr<algebra::SparseCholesky> pinned_;
    /// By area: the factor that scales Q.
    std::vector<double> scales_;
    double half_log_determinant_ = 0;
};

} // namespace credence::families
