#pragma once

#include <credence/distribution.hpp>
#include <credence/random.hpp>

namespace credence {

/// An ability of a likelihood of which some outcomes tell only where the true value lies, as censored ones
/// do. Its arguments that are `of_observation` say which.
class CREDENCE_API Incomplete {
public:
    virtual ~Incomplete() = default;
    /// Replaces each such outcome by a draw of its true value, given what was observed; by NaN if there can
    /// be none. The other rows, and those that are missing, stay as they are.
    virtual void complete(Operands operands, Random& random, std::span<double> rows,
                          Scratch& scratch) const = 0;

    // These two give survival curves.
    /// That of the true values, which takes the same operands.
    [[nodiscard]] virtual const Distribution* uncensored() const { return nullptr; }
    /// Where a row's true value lies, given its outcome.
    [[nodiscard]] virtual std::optional<Range> known_range(const Rows& /*rows*/, std::size_t /*row*/) const {
        return std::nullopt;
    }
};

} // namespace credence
