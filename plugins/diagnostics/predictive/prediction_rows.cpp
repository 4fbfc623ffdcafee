#include "prediction_rows.hpp"

#include <credence/detail/lists.hpp>
#include <credence/response_parts.hpp>
#include <credence/sdk/detail/outcomes/row_plan.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <fmt/core.h>

namespace credence::diagnostics {

PredictionRows prediction_rows(const StepSetup& setup) {
    const Options& options = setup.options();
    const Config names = given_or_nothing(options, "of");
    const Config* at = options.has("at") ? &options.config("at") : nullptr;
    const bool has_grid = options.has("grid");
    if (has_grid && at != nullptr) {
        throw InputError(at->position(), "give `at` or `grid`, not both");
    }
    if (!has_grid && (!options.has("groups") || options.text("groups") == "fitted")) {
        return {setup.model()->responses(names.items(), at)};
    }
    const auto table = row_table(*setup.model(), names.items(), at);
    Pooling pooling{options.has("groups") ? groups_named(options.text("groups")) : Groups::population};
    const Settings settings = read_settings(*table, given_or_nothing(options, "grid"));
    CodedRows rows = all_rows(*table);
    for (std::size_t column = 0; column < table->columns.size(); ++column) {
        if (contains(settings.columns, column) || (at != nullptr && !rows.codes[column].empty())) {
            pooling.known.insert(table->columns[column].name());
        }
    }
    PredictionRows found{.columns = (has_grid ? settings.rows : rows).variables(*table),
                         .row_numbers = table->row_numbers};
    if (has_grid || at != nullptr) {
        settle_groups(rows, *table, pooling, at != nullptr ? at->position() : Position());
    }
    std::vector<std::string> words;
    std::size_t run = 1;
    if (has_grid) {
        rows.weights = fitted_weights(*setup.model(), *table->fitted.each[0]);
        const CodedRows others = reference_grid(*table, rows, pooling.known, words);
        run = others.size();
        rows = settings.rows.crossed(others);
        found.row_numbers = mapped(indices(settings.rows.size()), [](std::size_t row) { return row + 1; });
    }
    const PooledResponses responses = table->at(rows.variables(*table), pooling, false);
    found.responses = static_cast<const Responses&>(responses);
    std::ranges::copy(table->notes, std::back_inserter(found.responses.notes));
    std::ranges::copy(table->warnings, std::back_inserter(found.responses.warnings));
    found.sentence = fmt::format("A new outcome{}.{}", words.empty() ? "" : ", with " + in_words(words),
                                 words_on_groups(responses, pooling.groups));
    for (std::shared_ptr<const Response>& response : found.responses.each) {
        if (response->term.rows != rows.size() || (run > 1 && !response->divisible)) {
            throw InputError(
                response->term.position,
                fmt::format("'{}' can't be predicted for each of these rows apart", response->term.name),
                "give whole rows with `at`");
        }
        if (run > 1) {
            found.mixed.push_back(response);
            response = rows_of(
                *response, mapped(indices(settings.rows.size()), [&](std::size_t row) { return row * run; }));
        }
    }
    return found;
}

} // namespace credence::diagnostics
