#pragma once

#include "design/design.hpp"
#include "design/geometry.hpp"
#include "family/link.hpp"
#include "writing/sheet.hpp"

#include <credence/detail/lists.hpp>

namespace credence::formula {

/// The terms of a formula, measured against the data.
struct Layout {
    struct Columns {
        std::vector<Regressor> regressors;
        std::vector<Geometry> geometry;
    };

    /// All outlive it. Throws InputError.
    Layout(const Formula& terms, Design& data, const Scale& given, const Overrides& overrides);

    const Formula& formula;
    Design& design;
    Scale scale;
    Columns fixed;
    std::vector<std::pair<Design::Grouping, Columns>> groups;
};

/// Writes one linear predictor. Every method throws InputError.
class PredictorWriter {
public:
    /// Its names begin with the first of `prefixes`, and priors are sought under each.
    PredictorWriter(Sheet& sheet, const Layout& layout, std::vector<std::string> prefixes)
        : sheet_(sheet), layout_(layout), prefixes_(std::move(prefixes)) {}

    /// An intercept that is `replaced` is a parameter of the family, which says whether the regressors may be
    /// centred.
    void add_coefficients(bool replaced = false, bool may_centre = true);
    /// Curves, groups and offsets.
    void add_the_rest();

    [[nodiscard]] std::string sum() const { return summands_.empty() ? "0" : join(summands_, " + "); }
    /// What centring has taken from the sum, as terms that each begin with `sign`.
    [[nodiscard]] std::string shift(const std::string& sign) const {
        return join(shifts_, "", [&](const std::string& term) { return " " + sign + " " + term; });
    }

private:
    [[nodiscard]] std::string named(const std::string& name) const { return prefixes_[0] + name; }
    /// Each name with each prefix, in `pattern`'s braces.
    [[nodiscard]] std::vector<std::string> keys(const std::vector<std::string>& names,
                                                const std::string& pattern = "{}") const;

    // coefficients.cpp
    [[nodiscard]] const Config* own_prior(const Regressor& regressor) const;
    [[nodiscard]] const Config* common_prior() const;
    [[nodiscard]] std::string default_prior(std::size_t column) const;
    void explain_redundant(std::size_t column) const;
    std::string add_intercept(bool centred);
    void add_cells(std::size_t column);
    void add_slope(const Regressor& regressor, const std::string& slope, bool centred);
    // groups.cpp
    void add_group_effects(const Grouped& grouped, const Design::Grouping& group,
                           const Layout::Columns& columns);
    std::string add_correlations(const std::vector<Regressor>& regressors, const std::string& group);
    // curves.cpp
    void add_curve(const Curve& curve);
    std::string add_sd(const Curve& curve, const std::string& name, double unit);
    std::string add_latent(const Curve& curve, const std::string& prior, const std::string& brackets);
    void add_smooth(const Curve& curve);
    void add_process(const Curve& curve);
    void add_monotonic(const Curve& curve);
    void add_series(const Curve& curve);

    Sheet& sheet_;
    const Layout& layout_;
    std::vector<std::string> prefixes_;
    std::vector<std::string> summands_;
    std::vector<std::string> shifts_;
};

/// The straight parts of a smooth, which its penalty leaves free. Throws InputError.
std::vector<Regressor> lines_of(const Curve& curve, Design& design);

} // namespace credence::formula
