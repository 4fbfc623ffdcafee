#include "model/load_data.hpp"

#include "model/compile/definitions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

/// One side settles `and` or `or` even if the other is missing, as in R and SQL.
Compiled compile_test(Definitions& scope, const Syntax& test) {
    const bool logical = test.text == "and" || test.text == "or" || test.text == "not";
    if (test.kind != Syntax::Kind::operation || !logical) {
        Compiled value = scope.expressions().numbers(test);
        const std::vector<double>& numbers = *scope.graph()[value.node].values;
        const auto odd = std::ranges::find_if(
            numbers, [](double number) { return number != 0 && number != 1 && !std::isnan(number); });
        if (odd != numbers.end()) {
            throw InputError(value.position,
                             fmt::format("`where` takes a test that is true or false, but {} is {}",
                                         value.describe(odd - numbers.begin()), number_text(*odd)),
                             "compare it with something, as in age >= 18");
        }
        return value;
    }
    const auto sides = mapped(test.children, [&](const Syntax& side) { return compile_test(scope, side); });
    Graph& graph = scope.graph();
    return elementwise(graph, sides, test.position, [&](std::size_t size) {
        std::vector<double> truths = *graph[graph.operate(test.text, nodes_of(sides))].values;
        const double decisive = test.text == "or" ? 1 : 0;
        for (const Compiled& side : test.text == "not" ? std::span<const Compiled>() : sides) {
            for (std::size_t row = 0; row < size; ++row) {
                truths[row] =
                    Operand{graph[side.node].numbers()}.at(row) == decisive ? decisive : truths[row];
            }
        }
        return graph.constant(share(std::move(truths)));
    });
}

/// The test sees the table's rows as they stand, and the values that are given in place.
void apply_where(DataSource& table, const Config& where, const DataSources& all, const ModelSource& context) {
    const Syntax test = ModelText().expression(where);
    const std::string key = std::exchange(table.key, "");
    const auto levels = std::exchange(table.levels, {});
    DataSources visible{std::shared_ptr<const DataSource>(std::shared_ptr<void>(), &table)};
    std::ranges::copy_if(all, std::back_inserter(visible),
                         [](const auto& source) { return source->file.empty(); });
    const ModelSource source{
        .data = respelled(visible, names_in(test)), .registry = context.registry, .folder = context.folder};
    Definitions scope(source);
    const Compiled result = compile_test(scope, test);
    if (result.shape.rank() != 1 || result.along == nullptr || result.along->source != source.data[0].get()) {
        throw InputError(where.position(),
                         fmt::format("`where` must test each row of {}, and this is {}", table.file,
                                     result.shape.describe()),
                         "name a column; a name with spaces or signs goes in backticks");
    }
    const std::vector<double>& truths = *scope.graph()[result.node].values;
    std::size_t unknown = 0;
    for (std::size_t row = 0; row < truths.size(); ++row) {
        if (std::isnan(truths[row]) && !table.drops_missing) {
            const Gap gap = result.missing(row) ? (*result.gaps)[row] : Gap();
            throw InputError(where.position(),
                             gap.column != nullptr
                                 ? gap.column->describe(gap.element) + " is missing, so `where` can't test it"
                                 : fmt::format("`where` is undefined in row {} of {}", row + 1, table.file),
                             "add `missing: drop` to leave out such rows, or test for them with is_missing");
        }
        unknown += std::isnan(truths[row]) ? 1 : 0;
    }
    const auto kept = std::ranges::count(truths, 1.0);
    if (kept == 0) {
        throw InputError(where.position(), fmt::format("`where` holds for none of the {} rows of {}",
                                                       truths.size(), table.file));
    }
    table.notes = scope.columns()->notes();
    table.notes.push_back(
        fmt::format("`where` kept {} of the {} rows of {}{}", kept, truths.size(), table.file,
                    unknown > 0 ? fmt::format("; {} of the others lack what it tests", unknown) : ""));
    table.excluded = mapped(truths, [](double truth) { return truth != 1; });
    table.key = key;
    table.levels = levels;
}

} // namespace

DataSources load_data(const Config& data, const ModelSource& context, const Config* pipeline) {
    const auto read = read_sources(data, context.folder, *context.registry, context.tables, pipeline);
    DataSources sources(read.begin(), read.end());
    for (const std::shared_ptr<DataSource>& source : read) {
        if (const Config* where = source->file.empty() ? nullptr : source->resolved.find("where")) {
            placing(where->position(), [&] { apply_where(*source, *where, sources, context); });
        }
    }
    return sources;
}

} // namespace credence
