#pragma once

// What a distribution may also do. Ask with Distribution::as.

#include <credence/prior.hpp>
#include <credence/random.hpp>

namespace credence {

class CREDENCE_API Draw {
public:
    virtual ~Draw();
    /// Fills `out` with whole rows. A row whose arguments are outside their ranges gets NaN.
    virtual void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const = 0;
};

class CREDENCE_API Moments {
public:
    virtual ~Moments();
    /// Of each element of whole rows. One that diverges is infinite; one that is undefined is NaN.
    virtual void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                         Scratch& scratch) const = 0;
};

class CREDENCE_API Mode {
public:
    virtual ~Mode();
    /// Of whole rows; the lowest, if several tie.
    virtual void mode(Operands operands, std::span<double> out, Scratch& scratch) const = 0;
};

/// Both work like `log_density`, for a value anywhere on the line, infinite too. Arguments outside their
/// ranges give NaN. A discrete distribution has no derivative by the value.
class CREDENCE_API Cumulative {
public:
    virtual ~Cumulative();
    /// log P(X <= value)
    virtual double log_cdf(const Rows& rows, Scratch& scratch) const = 0;
    /// log P(X > value)
    virtual double log_survival(const Rows& rows, Scratch& scratch) const = 0;
};

/// Where a scalar lies: within `range`, at or above each lower operand, and at or below each upper one.
struct Bounds {
    Range range{};
    std::vector<std::size_t> lower_operands{};
    std::vector<std::size_t> upper_operands{};
};

/// A distribution of one number per row. It is discrete if its range is `whole`.
class CREDENCE_API Scalar {
public:
    virtual ~Scalar();
    [[nodiscard]] virtual Bounds bounds() const = 0;
};

/// A prior that is a location and scale away from a standard one.
class CREDENCE_API Standardized {
public:
    /// What the standard scale holds.
    enum class Variate {
        other,
        centred, ///< numbers whose centre is 0
        normal,  ///< independent standard normals, in which the value is linear
    };

    virtual ~Standardized();
    [[nodiscard]] virtual Variate variate() const { return Variate::other; }
    /// The map from the standard scale. Lives as long as this object.
    [[nodiscard]] virtual const Support& standard_support() const = 0;
};

} // namespace credence
