#pragma once

#include <credence/distribution.hpp>
#include <credence/sdk/special.hpp>

namespace credence {

/// An ability of a distribution of one number, which lets averages over many rows skip its Moments.
/// `scalar_family` finds it out by itself.
class CREDENCE_API MeanOperand {
public:
    /// The mean, or else the centre: an operand through a link, perhaps times an operand that is data.
    struct Formula {
        enum class Link { none, exp, inv_logit };

        std::size_t operand = 0;
        Link link = Link::none;
        std::optional<std::size_t> factor{};

        template <class T> CREDENCE_INLINE static T through(Link link, const T& value) {
            return link == Link::none ? value : link == Link::exp ? exp(value) : inv_logit(value);
        }
    };

    virtual ~MeanOperand() = default;
    /// Nothing unless it holds for any value of that operand.
    [[nodiscard]] virtual std::optional<Formula> mean_formula() const = 0;
};

} // namespace credence
