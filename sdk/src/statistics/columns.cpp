#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <algorithm>
#include <atomic>
#include <set>

namespace credence {
namespace {

/// A thread holds this many numbers, or one column if that is longer.
constexpr std::size_t numbers_per_block = 1U << 18U;

std::vector<Column> columns_of(const Quantity& quantity) {
    return columns_where({&quantity, 1}, [](const Quantity&) { return true; });
}

/// So that u["AITKIN", 2] finds u[AITKIN,2].
std::string without_spaces_or_quotes(std::string name) {
    std::erase_if(name, [](char character) { return character == ' ' || character == '"'; });
    return name;
}

std::vector<Column> columns_named(std::span<const Quantity> quantities, const Config& wanted) {
    const std::string& name = wanted.text();
    std::vector<std::string> known;
    for (const Quantity& quantity : quantities) {
        if (quantity.name == name) {
            return columns_of(quantity);
        }
        known.push_back(quantity.name);
    }
    for (const Quantity& quantity : quantities) {
        if (name.starts_with(quantity.name + '[')) {
            const std::vector<Column> elements = columns_of(quantity);
            known = mapped(elements, &Column::name);
            auto found = std::find(known.begin(), known.end(), name);
            if (found == known.end()) {
                found = std::find_if(known.begin(), known.end(), [&](const std::string& element) {
                    return without_spaces_or_quotes(element) == without_spaces_or_quotes(name);
                });
            }
            if (found != known.end()) {
                return {elements[found - known.begin()]};
            }
        }
    }
    throw InputError(wanted.position(),
                     "'" + name + "' is not a parameter, a kept value or an element of one",
                     suggest(name, known));
}

} // namespace

std::string expression_name(const std::string& text, const Shape& shape, std::size_t element) {
    const bool plain = shape.rank() == 0 || text.find_first_of(" +-*/^@<>=[") == std::string::npos;
    return shape.element_name(plain ? text : "(" + text + ")", element);
}

bool draws_are_foreign(const StepSetup& setup) {
    // Only then is an expression's shape unknown.
    return !setup.expression(Config::of_text("0"))->shape();
}

Option variables_option() {
    return {.name = "variables",
            .type = Option::Type::texts,
            .help = "The parameters, kept values or elements to list: [mu, \"a[AITKIN]\"]. By default, all "
                    "whose names don't start with an underscore."};
}

Config chosen_variables(const StepSetup& setup) {
    Config variables = given_or_nothing(setup.options(), "variables");
    if (!variables.items().empty() && !draws_are_foreign(setup)) {
        for (const Config& variable : variables.items()) {
            // Only the draws tell which statistics a sampler has.
            if (!variable.text().ends_with("__")) {
                select_columns(setup.model()->quantities(), variable);
            }
        }
    }
    return variables;
}

std::vector<Column> columns_where(std::span<const Quantity> quantities,
                                  const std::function<bool(const Quantity&)>& test) {
    std::vector<Column> columns;
    for (const Quantity& quantity : quantities) {
        const std::size_t count = test(quantity) ? quantity.shape.size() : 0;
        for (std::size_t element = 0; element < count; ++element) {
            columns.push_back(
                {quantity.shape.element_name(quantity.name, element), quantity.first_column + element});
        }
    }
    return columns;
}

std::vector<Column> select_columns(std::span<const Quantity> quantities, const Config& variables) {
    if (variables.items().empty()) {
        std::vector<Quantity> ordered(quantities.begin(), quantities.end());
        // Where the main parameters are hidden, kept values stand for them.
        if (!ordered.empty() && ordered[0].role == Quantity::Role::parameter && !ordered[0].shown()) {
            std::stable_partition(ordered.begin(), ordered.end(),
                                  [](const Quantity& one) { return one.role == Quantity::Role::kept; });
        }
        return columns_where(ordered, &Quantity::shown);
    }
    std::vector<Column> selected;
    std::set<std::size_t> seen;
    for (const Config& wanted : variables.items()) {
        for (Column& column : columns_named(quantities, wanted)) {
            if (seen.insert(column.index).second) {
                selected.push_back(std::move(column));
            }
        }
    }
    return selected;
}

void for_each_column(const Draws& draws, std::span<const Column> columns,
                     const std::function<void(std::size_t, const Chains&)>& visit) {
    const std::size_t size = draws.chains() * draws.length();
    const std::size_t widest = std::max<std::size_t>(1, numbers_per_block / std::max<std::size_t>(1, size));
    // A block is a run of neighbouring columns.
    std::vector<std::size_t> starts;
    for (std::size_t place = 0; place < columns.size(); ++place) {
        if (place == 0 || columns[place].index != columns[place - 1].index + 1 ||
            place - starts.back() == widest) {
            starts.push_back(place);
        }
    }
    starts.push_back(columns.size());
    parallel_for(starts.size() - 1, [&](std::size_t block) {
        const std::size_t first = starts[block];
        const std::size_t count = starts[block + 1] - first;
        const std::vector<double> values = draws.read_columns(columns[first].index, count);
        for (std::size_t offset = 0; offset < count; ++offset) {
            visit(first + offset, {std::span(values).subspan(offset * size, size), draws.chains()});
        }
    });
}

void for_each_column(const Draws& draws, std::span<const Column> columns, StepContext& context,
                     const std::function<void(std::size_t, const Chains&)>& visit) {
    std::atomic<std::size_t> done = 0;
    for_each_column(draws, columns, [&](std::size_t place, const Chains& chains) {
        visit(place, chains);
        context.progress(static_cast<double>(++done) / static_cast<double>(columns.size()));
    });
}

std::vector<Mixing> mixing_of_columns(const Draws& draws, std::size_t count) {
    std::vector<Column> columns(count);
    for (std::size_t index = 0; index < count; ++index) {
        columns[index].index = index;
    }
    const NormalScores scores(draws.chains(), draws.length());
    std::vector<Mixing> mixing(count);
    for_each_column(draws, columns, [&](std::size_t place, const Chains& chains) {
        mixing[place] = all_finite(chains.values) ? RankedDraws(chains).mixing(scores) : Mixing();
    });
    return mixing;
}

} // namespace credence
