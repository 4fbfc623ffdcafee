// The part of PredictorWriter that writes the intercept and the slopes.

#include "writing/predictor.hpp"

#include <fmt/core.h>

#include <cmath>

namespace credence::formula {

const Config* PredictorWriter::own_prior(const Regressor& regressor) const {
    return sheet_.overrides.find(keys({regressor.name, regressor.term}));
}

const Config* PredictorWriter::common_prior() const {
    std::vector<std::string> names = keys({"coefficients"});
    names.emplace_back("coefficients");
    return sheet_.overrides.find(names);
}

std::string PredictorWriter::default_prior(std::size_t column) const {
    const Scale& scale = layout_.scale;
    const Geometry& geometry = layout_.fixed.geometry[column];
    // Without an intercept, the coefficients must also reach the outcome's own level.
    const std::optional<double> share = layout_.formula.fixed.intercept ? 0.0 : geometry.share_of_constant;
    const double width =
        breadth * (share ? scale.unit : std::hypot(scale.unit, scale.typical)) / geometry.spread;
    return fmt::format("normal({}, {})", rounded(share.value_or(0) * scale.typical, width), digits(width));
}

/// The data can't tell such coefficients apart, so only a prior that the user chose may.
void PredictorWriter::explain_redundant(std::size_t column) const {
    const std::vector<Regressor>& regressors = layout_.fixed.regressors;
    const Geometry& geometry = layout_.fixed.geometry[column];
    const auto has_prior = [&](std::size_t one) { return own_prior(regressors[one]) != nullptr; };
    std::vector<std::string> others;
    for (const std::size_t partner : geometry.partners) {
        others.push_back(others.size() < 6 ? "'" + regressors[partner].name + "'" : "others");
    }
    others.resize(std::min<std::size_t>(others.size(), 7));
    const Regressor& regressor = regressors[column];
    const bool lacks_level = (!others.empty() || regressor.cells) && !regressor.empty_cell.empty();
    const std::string cause =
        lacks_level ? fmt::format("no row with an observed outcome{} has {}, so the data can't determine the "
                                  "coefficients of '{}'",
                                  layout_.formula.outcome.trials ? " and some trials" : "",
                                  regressor.empty_cell, regressor.term)
        : regressor.cells
            ? fmt::format("for some of its levels '{}' is {}, so the data can't determine its coefficients",
                          regressor.name,
                          others.empty() ? "0 in every row that has an outcome"
                                         : "collinear with " + join(others, ", "))
            : fmt::format("'{}' {}, so the data can't determine its coefficient", regressor.name,
                          others.empty() ? "is 0 in every row that has an outcome"
                          : others == std::vector<std::string>{"'Intercept'"}
                              ? "is constant, and thus collinear with the intercept"
                              : "is collinear with " + join(others, ", "));
    if (common_prior() == nullptr && !has_prior(column) &&
        std::ranges::none_of(geometry.partners, has_prior)) {
        throw InputError(regressor.position, cause,
                         fmt::format("{}take a term out, or give '{}' a prior of your own under `priors`",
                                     lacks_level ? "drop or merge that level, "
                                     : regressors.size() > layout_.design.offset.size()
                                         ? "there are more coefficients than rows: "
                                         : "",
                                     named(regressor.term)));
    }
    if (sheet_.warning_count() < 3) {
        sheet_.warn(cause + "; it rests on the priors");
    }
}

std::string PredictorWriter::add_intercept(bool centred) {
    const Scale& scale = layout_.scale;
    const double width =
        scale.reach / (scale.linked ? 1 : std::min(layout_.fixed.geometry[0].centred_spread, 1.0));
    const bool is_shifted = centred && layout_.fixed.regressors.size() > 1;
    std::string hidden = sheet_.declare(
        named(is_shifted ? "centred_intercept" : "Intercept"), sheet_.overrides.find(keys({"Intercept"})),
        fmt::format("normal({}, {})", rounded(scale.typical, width), digits(width)));
    sheet_.call(hidden, named(is_shifted ? "Intercept (centred)" : "Intercept"));
    return hidden;
}

void PredictorWriter::add_cells(std::size_t column) {
    const Regressor& regressor = layout_.fixed.regressors[column];
    const Cells& cells = regressor.cells.value(); // NOLINT(bugprone-unchecked-optional-access)
    const Config* prior = own_prior(regressor);
    const std::string vector = sheet_.declare(
        named(cells.whole_name.empty() ? regressor.term : cells.whole_name),
        prior != nullptr ? prior : common_prior(), default_prior(column), "[" + cells.dimension + "]");
    if (!cells.whole_name.empty()) {
        sheet_.keep(named(cells.whole_name), vector);
    }
    for (const auto& [name, label] : cells.names) {
        sheet_.keep(named(name), vector + "[" + quoted_label(label) + "]");
    }
    summands_.push_back(fmt::format(
        "{}[{}]{}", cells.has_baseline ? fmt::format("padded({}, {})", vector, cells.index) : vector,
        cells.index, regressor.expression.empty() ? "" : " * " + regressor.expression));
}

void PredictorWriter::add_slope(const Regressor& regressor, const std::string& slope, bool centred) {
    const std::string bare = unwrapped(regressor.expression);
    // A smooth of one column is centred already.
    if (!centred ||
        (regressor.optional && bare.starts_with("center(") && bare.find(" * ") == std::string::npos)) {
        summands_.push_back(fmt::format("{} * {}", slope, regressor.expression));
    } else if (regressor.centre) {
        summands_.push_back(fmt::format("{} * ({} - {})", slope, regressor.expression, *regressor.centre));
        shifts_.push_back(fmt::format("{} * {}", slope, *regressor.centre));
    } else {
        summands_.push_back(fmt::format("{} * center({})", slope, bare));
        shifts_.push_back(fmt::format("{} * mean({})", slope, bare));
    }
}

void PredictorWriter::add_coefficients(bool replaced, bool may_centre) {
    const std::vector<Regressor>& regressors = layout_.fixed.regressors;
    const std::vector<Geometry>& geometry = layout_.fixed.geometry;
    const bool has_intercept = layout_.formula.fixed.intercept;
    // A prior on the intercept is on the predictors' own scale, so they then stay as they are.
    const bool centred =
        has_intercept && may_centre && (replaced || sheet_.overrides.find(keys({"Intercept"})) == nullptr);
    const std::string intercept =
        has_intercept && !replaced ? summands_.emplace_back(add_intercept(centred)) : "";
    const std::size_t place = intercept.empty() ? 0 : sheet_.keep(named("Intercept"), intercept);
    std::vector<std::size_t> columns = indices(regressors.size());
    std::erase_if(columns, [&](std::size_t column) {
        return regressors[column].is_intercept() ||
               (regressors[column].optional && geometry[column].redundant);
    });
    // Those that share a prior are one vector, so that it may be a joint one.
    const auto shares = [&](std::size_t column) {
        return !regressors[column].cells && own_prior(regressors[column]) == nullptr &&
               common_prior() != nullptr;
    };
    const auto sharers = std::ranges::count_if(columns, shares);
    const std::string vector =
        sharers > 0 ? sheet_.declare(named("coefficients"), common_prior(), "", fmt::format("[{}]", sharers))
                    : "";
    for (int element = 0; const std::size_t column : columns) {
        const Regressor& regressor = regressors[column];
        if (geometry[column].redundant) {
            explain_redundant(column);
        }
        if (regressor.cells) {
            add_cells(column);
            continue;
        }
        const std::string slope = shares(column) ? fmt::format("{}[{}]", vector, ++element)
                                                 : sheet_.declare(named(regressor.name), own_prior(regressor),
                                                                  default_prior(column));
        sheet_.keep(named(regressor.name), slope);
        add_slope(regressor, slope, centred);
    }
    if (has_intercept && geometry[0].redundant &&
        std::ranges::none_of(columns, [&](std::size_t column) { return geometry[column].redundant; })) {
        explain_redundant(0);
    }
    if (!intercept.empty()) {
        sheet_.amend(place, intercept + shift("-"));
    }
}

} // namespace credence::formula
