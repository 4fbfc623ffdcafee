#pragma once

// What a distribution tells the transforms of its form. Ask with Distribution::as.

#include <credence/function.hpp>

#include <cstdint>

namespace credence {

/// A distribution of one number per row, which is a location plus a scale times a standard variate.
/// `scalar_family` has it from `Scaling`.
class CREDENCE_API LocationScale {
public:
    struct Form {
        /// Operands.
        std::size_t location = 0;
        std::size_t scale = 0;
        /// Whether the standard variate is normal, and whether all that holds for the log of the value.
        bool normal = false;
        bool of_log = false;
    };

    virtual ~LocationScale() = default;
    [[nodiscard]] virtual Form location_and_scale() const = 0;
};

/// A prior under which each row is its mean plus loadings times some latent numbers. Those are normal, with
/// mean 0 and a sparse precision. Loadings and precision are made of coefficients, which all rows share.
class CREDENCE_API Gaussian {
public:
    /// In place of a coefficient: the number 1.
    static constexpr std::uint32_t unit = UINT32_MAX;

    /// In place of an entry's row, or of both its row and its column: a latent number that is always 1. The
    /// latent numbers may so have means.
    static constexpr std::uint32_t constant = UINT32_MAX;

    /// factor * coefficient, at a place in the lower triangle. Those at one place add up.
    struct Entry {
        std::uint32_t row = 0;
        std::uint32_t column = 0;
        std::uint32_t coefficient = unit;
        double factor = 1;
    };

    struct Loading {
        std::uint32_t latent = 0;
        std::uint32_t coefficient = unit;
        double factor = 1;
    };

    struct Form {
        /// An operand, of one number, one row or all rows. Without it the mean is 0.
        std::optional<std::size_t> mean{};
        /// Latent numbers per row.
        std::size_t size = 0;
        std::vector<Entry> precision{};
        /// Computes them from the prior's operands, of which it may not read the mean. Where the prior has
        /// no density, it gives NaN. Threads share it, even if the prior is `one_per_chain`.
        std::shared_ptr<const Function> coefficients{};
        std::size_t coefficient_count = 0;
        /// The coefficient that is half the log determinant of the precision. Without one, that is 0.
        std::optional<std::uint32_t> half_log_determinant{};
        /// Of one element of a row. Without them the latent numbers are the row less its mean. With them,
        /// they are the free numbers of the prior's standard support, or of its own if it is not
        /// Standardized.
        std::function<std::vector<Loading>(std::uint32_t element)> loadings{};

        /// Turns those free numbers into the latent ones, in place, if they differ.
        std::function<void(std::span<double>)> from_free{};
        /// False if the form only comes near to the prior. That may have no loadings.
        bool exact = true;

        /// Loadings on standard normals.
        static Form of_loadings(std::optional<std::size_t> mean, std::size_t size,
                                std::shared_ptr<const Function> coefficients, std::size_t count,
                                std::function<std::vector<Loading>(std::uint32_t element)> loadings) {
            Form form{mean, size, {}, std::move(coefficients), count, {}, std::move(loadings)};
            for (std::uint32_t latent = 0; latent < size; ++latent) {
                form.precision.push_back({latent, latent});
            }
            return form;
        }
    };

    /// The first `count` of a row of a square matrix, whose elements are the coefficients.
    static std::vector<Loading> loadings_along(std::size_t first, std::size_t stride, std::size_t count) {
        std::vector<Loading> row(count);
        for (std::uint32_t latent = 0; latent < count; ++latent) {
            row[latent] = {latent, static_cast<std::uint32_t>(first + latent * stride)};
        }
        return row;
    }

    virtual ~Gaussian() = default;
    /// It does not outlive this object. A search for a mode sets `nearly_singular`, as it may run to a
    /// covariance whose precision has no digits left.
    [[nodiscard]] virtual Form gaussian_form(bool nearly_singular) const = 0;
};

} // namespace credence
