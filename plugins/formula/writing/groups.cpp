// The part of PredictorWriter that writes group effects.

#include "writing/predictor.hpp"

#include <fmt/format.h>

namespace credence::formula {

void PredictorWriter::add_group_effects(const Grouped& grouped, const Design::Grouping& group,
                                        const Layout::Columns& columns) {
    const auto& [regressors, geometry] = columns;
    const double unit = layout_.scale.unit * (layout_.scale.linked ? breadth : 1);
    std::vector<std::string> sds;
    for (std::size_t column = 0; column < regressors.size(); ++column) {
        const Regressor& regressor = regressors[column];
        const std::vector<std::string> names =
            keys({regressor.name, regressor.term}, "sd({}|" + group.name + ")");
        if (geometry[column].redundant) {
            const std::string cause = regressor.empty_cell.empty()
                                          ? fmt::format("'{}' is collinear with the other effects of '{}'",
                                                        regressor.name, group.name)
                                          : "no row with an observed outcome has " + regressor.empty_cell;
            sheet_.warn(fmt::format("{}, so {} rests on its prior", cause, names[0]));
        }
        sds.push_back(sheet_.add_positive(
            names[0], names, fmt::format("half_student_t(3, {})", digits(unit / geometry[column].spread))));
    }
    const bool joint = grouped.correlated && regressors.size() > 1;
    std::string matrix;
    if (joint) {
        const std::string correlation = add_correlations(regressors, group.name);
        matrix = sheet_.declare_latent(
            named("by_" + group.name),
            fmt::format("noncentered(mv_normal([{}], chol=diag([{}]) @ cholesky({})))",
                        fmt::join(std::vector(sds.size(), 0), ", "), fmt::join(sds, ", "), correlation),
            fmt::format("[{}, {}]", group.index, sds.size()));
        sheet_.call(matrix,
                    fmt::format("({}|{})",
                                join(regressors, ",", [&](const Regressor& one) { return named(one.name); }),
                                group.name));
    }
    for (std::size_t column = 0; column < regressors.size(); ++column) {
        const Regressor& regressor = regressors[column];
        const std::string name = named(regressor.name) + "|" + group.name;
        const std::string own =
            joint ? matrix
                  : sheet_.declare_latent(name, fmt::format("noncentered(normal(0, {}))", sds[column]),
                                          "[" + group.index + "]");
        sheet_.keep_last(name, joint ? fmt::format("{}[:, {}]", own, column + 1) : own);
        summands_.push_back(fmt::format("{}[{}{}]{}", own, group.index,
                                        joint ? fmt::format(", {}", column + 1) : "",
                                        regressor.expression.empty() ? "" : " * " + regressor.expression));
    }
}

/// Gives the matrix, as an expression.
std::string PredictorWriter::add_correlations(const std::vector<Regressor>& regressors,
                                              const std::string& group) {
    const auto pair = [&](std::size_t first, std::size_t second) {
        return fmt::format("cor({},{}|{})", named(regressors[first].name), named(regressors[second].name),
                           group);
    };
    const std::size_t size = regressors.size();
    const std::vector<std::string> whole = keys({group}, "cor({})");
    const Config* single = size == 2 ? sheet_.overrides.find({pair(0, 1)}) : nullptr;
    const Config* prior = sheet_.overrides.find(whole);
    if (single != nullptr && !sheet_.overrides.is_of_matrix(*single)) {
        return fmt::format("[[1, {0}], [{0}, 1]]", sheet_.add_shown(pair(0, 1), {pair(0, 1)}, ""));
    }
    std::string matrix = sheet_.declare(whole[0], single != nullptr ? single : prior, "lkj(2)",
                                        fmt::format("[{0}, {0}]", size));
    for (std::size_t first = 0; first < size; ++first) {
        for (std::size_t second = first + 1; second < size; ++second) {
            sheet_.keep(pair(first, second), fmt::format("{}[{}, {}]", matrix, first + 1, second + 1));
        }
    }
    return matrix;
}

} // namespace credence::formula
