#pragma once

#include "structure/block.hpp"

#include <set>
#include <unordered_map>

namespace credence::blocks {

/// A likelihood or potential that the blocks act on.
struct Use {
    std::size_t term = 0;
    /// Set if it is normal about a linear function of the blocks.
    std::optional<LocationScale::Form> normal{};
    /// The nodes at which it stops being linear in them. A lognormal block is one, for its log.
    std::vector<NodeId> cuts{};
    /// If the way from those runs along series: how many. With one, each element acts together with all
    /// others.
    std::size_t series = 0;
};

/// Whether a node depends on a discrete parameter.
bool reads_summed(const Structure& structure, std::vector<NodeId> pending);

/// The parameters that can be treated as one Gaussian, given all the others.
class Selection {
public:
    /// Drops candidates until the rest act on each other only through linear means, and on the outcomes only
    /// through linear predictors.
    Selection(const Structure& structure, std::vector<Block> candidates);

    /// In the order of their terms, with their columns numbered.
    [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
    [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }
    [[nodiscard]] std::size_t columns() const { return columns_; }
    /// Null if that parameter is none of them.
    [[nodiscard]] const Block* block_of(std::size_t term) const;
    [[nodiscard]] const Block& owner_of(std::uint32_t column) const;
    /// Whether a node depends on a block.
    [[nodiscard]] bool varies(NodeId id) const { return role_of(id).varies; }

    /// How many numbers the nodes that it has looked at hold, and the blocks' loadings.
    [[nodiscard]] std::size_t extent() const;
    /// The calls of functions that are linear in the blocks, inner ones first.
    [[nodiscard]] std::vector<NodeId> linear_calls() const;

private:
    struct Role {
        bool varies = false;
        /// Affine in the blocks, with factors that may depend on other parameters.
        bool linear = true;
        bool grouped = false;
        /// If it does not vary: whether it is a function of parameters alone, at most multiplied by data.
        bool is_scale = true;
        /// And whether it takes another element of those in each row, or another mix of them.
        bool by_label = false;
        bool by_data = false;
        /// Whether it reads a discrete parameter, and so has no one value.
        bool summed = false;
    };

    const Role& role_of(NodeId id) const;
    [[nodiscard]] Role work_out(const Node& node) const;
    /// Adds the linear nodes under this one to the use's cuts. False if the way down to them mixes rows,
    /// other than along series.
    bool find_cuts(NodeId id, std::set<NodeId>& seen, Use& use, bool along_series = false) const;
    [[nodiscard]] std::set<std::size_t> terms_under(NodeId id) const;
    /// The lesser side of a product of blocks whose groups cross, as items and persons do, if there is one.
    [[nodiscard]] std::optional<NodeId> crossed_factor(const std::set<NodeId>& nodes) const;
    /// The cuts of a term that can't stay as they are. Notes its use, if there are none.
    std::vector<NodeId> faults_of(std::size_t term);
    bool drop_one();

    const Structure& structure_;
    std::vector<Block> blocks_;
    std::vector<Use> uses_;
    std::size_t columns_ = 0;
    mutable std::unordered_map<NodeId, Role> roles_;
    /// The linear nodes that a scale multiplies.
    mutable std::vector<NodeId> scaled_;
};

/// Whether a node is affine in all the inputs that depend on parameters.
bool is_linear_call(const Structure& structure, const Node& node);

} // namespace credence::blocks
