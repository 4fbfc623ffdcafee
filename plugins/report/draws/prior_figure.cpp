#include "draws/figures.hpp"
#include "draws/panels.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>

#include <algorithm>

namespace credence::report {
namespace {

constexpr const char* panel = R"({"height": 96, "transform": [{"filter": "datum.panel == $0"}],
  "mark": {"type": "area", "fillOpacity": 0.3, "line": {"strokeWidth": 1.3}, "clip": true},
  "encoding": {"x": {"field": "value", "type": "quantitative", "title": $1, "scale": {"zero": false, "nice": false}},
               "y": {"field": "density", "type": "quantitative", "stack": null, "scale": {"domain": [0, $2], "nice": false},
                     "axis": {"labels": false, "ticks": false, "grid": false}},
               "color": {"field": "kind", "type": "nominal", "title": null,
                         "scale": {"domain": ["prior", "posterior"], "range": ["#8a929b", "#1f5f8b"]}}}})";

/// The exact prior density of single elements.
class Priors {
public:
    explicit Priors(const Model& model)
        : model_(model), evaluator_(model.evaluator()), values_(model.row_size()) {
        evaluator_->constrain(std::vector<double>(evaluator_->dimension()), values_);
        values_.resize(model.value_count());
    }

    /// Empty unless the element's own line gives its whole prior, which is proper.
    std::vector<Point> curve(const Element& element, double from, double to) {
        constexpr int cells = 160;
        const std::span<const Term> terms = model_.terms();
        const auto term = std::find_if(terms.begin(), terms.end(), [&](const Term& one) {
            return one.role == Term::Role::prior && element.is_parameter() &&
                   one.name == element.parameter->name;
        });
        if (term == terms.end() || !stands_alone(*term) ||
            term->shape.size() != element.parameter->shape.size()) {
            return {};
        }
        const auto place = static_cast<std::size_t>(term - terms.begin());
        std::vector<double> each(term->rows);
        double value = 0;
        const Rows rows{.count = term->rows,
                        .value = {{&value, 1}},
                        .operands = evaluator_->operands(place, values_),
                        .each = each};
        std::vector<Point> points;
        for (int cell = 0; cell <= cells; ++cell) {
            value = from + (to - from) * cell / cells;
            evaluator_->distribution(place)->log_density(rows, scratch_);
            const double density = std::exp(each[element.parameter_column - element.parameter->first_column]);
            if (density > 0 && density < infinity) {
                points.push_back({value, density});
            }
        }
        return points;
    }

private:
    [[nodiscard]] bool stands_alone(const Term& term) const {
        const auto alters = [&](const Term& other) {
            return other.role == Term::Role::potential && contains(other.parents, term.name);
        };
        return term.proper && !term.in_turn && term.parents.empty() &&
               term.call.distribution->as<Scalar>() != nullptr && term.rows == term.shape.size() &&
               std::none_of(model_.terms().begin(), model_.terms().end(), alters);
    }

    const Model& model_;
    std::unique_ptr<Evaluator> evaluator_;
    std::vector<double> values_;
    Scratch scratch_;
};

} // namespace

std::optional<Figure> prior_figure(const Fit& fit, std::span<const Element* const> elements) {
    if (fit.model == nullptr || fit.of_prior) {
        return std::nullopt;
    }
    Priors priors(*fit.model);
    Table table{"priors", {"panel", "kind", "value", "density"}};
    std::vector<std::string> panels;
    for (const Element* element : elements) {
        const std::vector<Point> posterior = density_of(fit.values(*element));
        const double low = posterior.front().x;
        const double high = posterior.back().x;
        const double extent = high - low;
        // Farther out, a vague prior would leave the posterior a mere spike.
        std::vector<Point> prior = priors.curve(*element, low - 1.5 * extent, high + 1.5 * extent);
        const double prior_peak = peak_of(prior);
        std::erase_if(prior, [&](Point point) {
            return point.y < 0.005 * prior_peak && (point.x < low || point.x > high);
        });
        if (prior.empty() || !(extent > 0)) {
            continue;
        }
        for (const Point& point : prior) {
            table.rows.push_back({panels.size(), "prior", coarse(point.x, extent), coarse(point.y, point.y)});
        }
        for (const Point& point : posterior) {
            table.rows.push_back({panels.size(), "posterior", point.x, point.y});
        }
        const double peak = peak_of(posterior);
        panels.push_back(fill(panel, {std::to_string(panels.size()), json_text(element->name),
                                      number_text(1.05 * std::clamp(prior_peak, peak, 3 * peak))}));
    }
    if (panels.empty()) {
        return std::nullopt;
    }
    return Figure{"Prior against posterior",
                  "Where the prior is low and level, the data decide. A posterior much like its prior has "
                  "learnt little, and one on its prior's far slope is being pulled by it.",
                  grid(panels, panels.size() == 4 || panels.size() > 6 ? 4 : 3), std::move(table)};
}

} // namespace credence::report
