#pragma once

#include <credence/sdk/gaussian.hpp>
#include <credence/transform.hpp>

namespace credence::blocks {

/// A parameter that is a mean plus a linear function of some latent numbers, its "columns".
struct Block {
    enum class Prior : std::uint8_t {
        normal,
        other, ///< with a location and a scale, or a form that is not exact. A normal stands in for it.
        flat,
    };

    /// Nothing if the term's prior has no such form.
    static std::optional<Block> of(Structure& structure, std::size_t term, Aim aim);

    /// Of an element of the whole parameter, with the latent numbers counted through all its rows.
    [[nodiscard]] std::vector<Gaussian::Loading> loadings(std::uint32_t element) const;

    std::size_t term = 0;
    Prior prior = Prior::normal;
    std::size_t rows = 1;
    std::size_t elements = 1;
    std::size_t columns = 1;
    /// The operand, and its node.
    std::optional<std::size_t> mean_operand{};
    NodeId mean = 0;
    /// If it has one number per row.
    std::optional<NodeId> scale{};
    /// Set if all that holds for its log.
    bool of_log = false;
    /// If it has more.
    std::shared_ptr<const Gaussian::Form> form{};
    NodeId coefficients = 0;
    /// Whether its spread, or the factor with which it acts, is a parameter: it is then a group effect.
    bool grouped = false;
    /// Set if its prior reads its own earlier rows. It then has no mean or scale here, and its prior counts
    /// among the uses.
    bool in_turn = false;
    std::uint32_t first_column = 0;
};

} // namespace credence::blocks
