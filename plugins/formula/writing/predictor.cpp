#include "writing/predictor.hpp"

#include <fmt/core.h>

namespace credence::formula {

Layout::Layout(const Formula& terms, Design& data, const Scale& given, const Overrides& overrides)
    : formula(terms), design(data), scale(given) {
    fixed.regressors = design.regressors(
        formula.fixed, [&](const std::string& factor) { return !overrides.mentions(factor + "["); });
    for (const Curve& curve : formula.curves) {
        if (curve.kind == Curve::Kind::smooth) {
            std::ranges::move(lines_of(curve, design), std::back_inserter(fixed.regressors));
        }
    }
    fixed.geometry = measure(fixed.regressors, scale.linked);
    for (const Grouped& grouped : formula.groups) {
        Design::Grouping group = design.grouping(grouped.by, grouped.position);
        std::vector<Regressor> regressors = design.regressors(grouped.effects);
        if (regressors.empty()) {
            throw InputError(grouped.position, fmt::format("this term lets nothing vary by '{}'", group.name),
                             fmt::format("write (1 | {0}) or (0 + x | {0})", group.name));
        }
        std::vector<Geometry> geometry = measure(regressors, scale.linked);
        groups.emplace_back(std::move(group), Columns{std::move(regressors), std::move(geometry)});
    }
}

std::vector<std::string> PredictorWriter::keys(const std::vector<std::string>& names,
                                               const std::string& pattern) const {
    std::vector<std::string> all;
    for (const std::string& prefix : prefixes_) {
        for (const std::string& name : names) {
            all.push_back(filled(pattern, {{"", prefix + name}}));
        }
    }
    return all;
}

void PredictorWriter::add_the_rest() {
    const Formula& formula = layout_.formula;
    for (const Curve& curve : formula.curves) {
        add_curve(curve);
    }
    for (std::size_t place = 0; place < formula.groups.size(); ++place) {
        add_group_effects(formula.groups[place], layout_.groups[place].first, layout_.groups[place].second);
    }
    for (const Predictor& offset : formula.offsets) {
        summands_.push_back("(" + sheet_.lets.or_outcome(offset.expression) + ")");
    }
}

} // namespace credence::formula
