#include <credence/detail/lists.hpp>
#include <credence/function.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace credence::functions {
namespace {

/// Labels come from the data alone, so they are worked out once.
class Labels final : public Function {
public:
    Labels(Shape shape, std::vector<double> codes, Levels levels)
        : shape_(std::move(shape)), codes_(std::move(codes)),
          levels_(std::make_shared<const Levels>(std::move(levels))) {}

    [[nodiscard]] Shape shape() const override { return shape_; }
    [[nodiscard]] std::shared_ptr<const Levels> levels() const override { return levels_; }

    void forward(Operands /*operands*/, std::span<double> result, Scratch& /*scratch*/) const override {
        std::copy(codes_.begin(), codes_.end(), result.begin());
    }

    void reverse(Operands /*operands*/, std::span<const double> /*result*/,
                 std::span<const double> /*result_gradient*/, Scratch& /*scratch*/) const override {}

private:
    Shape shape_;
    std::vector<double> codes_;
    std::shared_ptr<const Levels> levels_;
};

std::span<const double> codes_of(const Given& column) {
    return column.values.value_or(std::span<const double>());
}

const std::string& label_of(const Given& column, double code) {
    return column.levels->labels[static_cast<std::size_t>(code)];
}

std::unique_ptr<Function> make_factor(const Call& call, const Call& fitted) {
    const Given& known = fitted["x"];
    Levels levels{known.levels->column, {}};
    std::map<std::string, double> places;
    for (const double code : std::set(codes_of(known).begin(), codes_of(known).end())) {
        places.emplace(label_of(known, code), levels.labels.size());
        levels.labels.push_back(label_of(known, code));
    }
    const Given& column = call["x"];
    std::vector<double> codes;
    for (const double code : codes_of(column)) {
        const std::string& label = label_of(column, code);
        const auto place = places.find(label);
        if (place == places.end()) {
            throw InputError(fmt::format("no fitted row has the level '{}' of the factor '{}', so the model "
                                         "has no coefficient for it",
                                         label, levels.column),
                             fmt::format("{}\n  to predict for new levels, fit them as groups: (1 | {})",
                                         suggest(label, levels.labels), levels.column));
        }
        codes.push_back(place->second);
    }
    return std::make_unique<Labels>(column.shape, std::move(codes), std::move(levels));
}

std::unique_ptr<Function> make_cross(const Call& call) {
    const Given& first = call.arguments.front();
    Levels levels;
    std::vector<std::vector<double>> rows(first.shape.size());
    for (const Given& column : call.arguments) {
        if (column.shape.rank() != 1 || column.shape.size() != rows.size()) {
            throw InputError(column.position,
                             "cross takes columns of one length, but this is " + column.shape.describe());
        }
        levels.column += (&column == &first ? "" : ":") + column.levels->column;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row].push_back(codes_of(column)[row]);
        }
    }
    std::map<std::vector<double>, double> places;
    std::set<std::string> taken;
    for (const std::vector<double>& combination : std::set(rows.begin(), rows.end())) {
        places.emplace(combination, places.size());
        std::string& label = levels.labels.emplace_back();
        for (std::size_t column = 0; column < combination.size(); ++column) {
            label += (column == 0 ? "" : ":") + label_of(call.arguments[column], combination[column]);
        }
        if (!taken.insert(label).second) {
            throw InputError(fmt::format("two combinations would both be labelled '{}'", label),
                             "take the colons out of the labels");
        }
    }
    std::vector<double> codes = mapped(rows, [&](const auto& row) { return places.at(row); });
    return std::make_unique<Labels>(first.shape, std::move(codes), std::move(levels));
}

std::unique_ptr<Function> make_levels_where(const Call& call) {
    const Given& column = call["x"];
    const Given* test = call.find("test");
    if (test != nullptr && test->shape.size() != column.shape.size()) {
        throw InputError(test->position, "the test of levels_where needs a value for each row");
    }
    std::set<double> chosen;
    for (std::size_t row = 0; row < column.shape.size(); ++row) {
        if (test == nullptr || codes_of(*test)[row] != 0) {
            chosen.insert(codes_of(column)[row]);
        }
    }
    Levels levels{column.levels->column + "_level",
                  mapped(chosen, [&](double code) { return label_of(column, code); })};
    const std::vector<std::size_t> codes = indices(chosen.size());
    return std::make_unique<Labels>(Shape::vector(codes.size()),
                                    std::vector<double>(codes.begin(), codes.end()), std::move(levels));
}

class Padded final : public Function {
public:
    explicit Padded(const Call& call) : axis_{call["x"].levels->labels.size(), call["x"].levels} {
        std::map<std::string, std::size_t> places;
        for (const std::string& label : axis_.levels->labels) {
            places.emplace(label, places.size());
        }
        const Given& values = call["values"];
        for (std::size_t element = 0; element < values.shape.size(); ++element) {
            const auto place =
                values.shape.rank() == 1 ? places.find(values.shape.axes[0].label(element)) : places.end();
            if (place == places.end()) {
                throw InputError(values.position,
                                 "padded takes a vector that is labelled by some of the levels of '" +
                                     axis_.levels->column + "'");
            }
            places_.push_back(place->second);
        }
    }

    [[nodiscard]] Shape shape() const override { return {{axis_}}; }
    [[nodiscard]] Dependence dependence(std::size_t /*operand*/) const override { return Dependence::linear; }

    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        std::ranges::fill(result, 0);
        for (std::size_t element = 0; element < places_.size(); ++element) {
            result[places_[element]] = operands[0].values[element];
        }
    }

    void reverse(Operands operands, std::span<const double> /*result*/,
                 std::span<const double> result_gradient, Scratch& /*scratch*/) const override {
        for (std::size_t element = 0; element < operands[0].gradient.size(); ++element) {
            operands[0].gradient[element] += result_gradient[places_[element]];
        }
    }

private:
    Axis axis_;
    std::vector<std::size_t> places_;
};

/// The text of an argument, as far as its position covers it.
std::string written(const Given& given) {
    const Position& place = given.position;
    return place.source && place.offset <= place.source->text.size()
               ? place.source->text.substr(place.offset, place.length)
               : "";
}

/// The given edges, and an infinite one on each side where the fitted numbers pass them.
std::vector<double> edges_of(const Call& fitted) {
    const Given& given = fitted["edges"];
    std::vector edges(given.values->begin(), given.values->end());
    if (given.shape.rank() > 1 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
        throw InputError(given.position, "the edges of cut must be a vector of numbers that rise");
    }
    const std::span<const double> numbers = *fitted["x"].values;
    if (edges.size() == 1 || std::ranges::any_of(numbers, [&](double x) { return x < edges.front(); })) {
        edges.insert(edges.begin(), -infinity);
    }
    if (given.shape.size() == 1 || std::ranges::any_of(numbers, [&](double x) { return x > edges.back(); })) {
        edges.push_back(infinity);
    }
    return edges;
}

std::unique_ptr<Function> make_cut(const Call& call, const Call& fitted) {
    if (fitted["edges"].shape.rank() == 0) {
        throw InputError(fitted["edges"].position, "cut takes the edges of its intervals, not their number",
                         "list them, as in cut(age, [0, 18, 65, inf])");
    }
    const std::vector<double> edges = edges_of(fitted);
    Levels levels{fmt::format("cut({}, {})", written(fitted["x"]), written(fitted["edges"])), {}};
    while (levels.labels.size() + 1 < edges.size()) {
        levels.labels.push_back(std::to_string(levels.labels.size() + 1));
    }
    const Given& column = call["x"];
    std::vector<double> codes = mapped(*column.values, [&](double x) {
        if (x < edges.front() || x > edges.back()) {
            throw InputError(column.position,
                             fmt::format("{} is outside the intervals of cut, which reach from {} to {}", x,
                                         edges.front(), edges.back()),
                             "make the first edge -inf or the last one inf, and fit again");
        }
        const auto upper_edges = std::span(edges).subspan(1);
        return std::isnan(x)
                   ? x
                   : static_cast<double>(std::ranges::lower_bound(upper_edges, x) - upper_edges.begin());
    });
    return std::make_unique<Labels>(column.shape, std::move(codes), std::move(levels));
}

} // namespace
} // namespace credence::functions

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(FunctionDeclaration{
        .name = "factor",
        .help =
            "A column as labels, with just the levels that its rows have. A new row with another is refused.",
        .arguments = {{.name = "x", .help = "Text or numbers.", .kind = Argument::Kind::groups}},
        .make = [](const Call& call) { return functions::make_factor(call, call); },
        .make_for_new_rows = functions::make_factor});
    plugin.add(FunctionDeclaration{.name = "cross",
                                   .help = "A label for each combination that occurs, such as north:2. It "
                                           "serves as a dimension and an index.",
                                   .arguments = {{.name = "column",
                                                  .help = "Text or numbers.",
                                                  .kind = Argument::Kind::groups,
                                                  .repeats = true}},
                                   .make = functions::make_cross});
    const Argument labels{.name = "x", .help = "Text or numbers.", .kind = Argument::Kind::groups};
    const auto always = [](const Call& /*call*/) { return true; };
    plugin.add(FunctionDeclaration{.name = "levels_where",
                                   .help = "Each label that some row has, once. As a dimension it leaves out "
                                           "a baseline: b[levels_where(g, g != \"control\")].",
                                   .arguments = {labels,
                                                 {.name = "test",
                                                  .help = "Only the rows for which it holds count.",
                                                  .optional = true,
                                                  .fixed = true}},
                                   .make = functions::make_levels_where,
                                   .reduces = always});
    plugin.add(FunctionDeclaration{
        .name = "padded",
        .help = "A vector by all the levels of x, with 0 for those that `values` lacks. So padded(b, g)[g] "
                "is 0 at a baseline.",
        .arguments = {{.name = "values", .help = "A vector by some of the levels."}, labels},
        .make = [](const Call& call) { return std::make_unique<functions::Padded>(call); },
        .reduces = always,
        .pairs_rows = false});
    plugin.add(FunctionDeclaration{
        .name = "cut",
        .help =
            "The interval that each number lies in, as a label from 1. An interval holds its upper edge, and "
            "the first its lower one too. Data below the first edge, or above the last, adds an open "
            "interval there.",
        .arguments =
            {{.name = "x", .range = range::extended_real, .help = "Numbers or dates.", .fixed = true},
             {.name = "edges",
              .range = range::extended_real,
              .help = "A vector of numbers that rise.",
              .fixed = true}},
        .make = [](const Call& call) { return functions::make_cut(call, call); },
        .make_for_new_rows = functions::make_cut,
        .pairs_rows = false});
}
