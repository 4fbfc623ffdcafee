#include "runs.hpp"

#include "embed.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace credence::report {
namespace {

std::size_t distinct_values(const Table& table, std::size_t column) {
    return distinct(mapped(table.rows, [&](const auto& row) { return text_of(row[column]); })).size();
}

/// The columns of the paths that vary, but for the seed; those with the most values come first.
std::vector<std::size_t> varying_columns(const Table& table) {
    std::multimap<std::size_t, std::size_t, std::greater<>> ranked;
    for (std::size_t column = 1; column + 1 < table.columns.size(); ++column) {
        if (const std::size_t count = distinct_values(table, column);
            count > 1 && table.columns[column] != "seed") {
            ranked.emplace(count, column);
        }
    }
    return mapped(ranked, [](const auto& entry) { return entry.second; });
}

bool has_failed(const std::vector<Value>& run) {
    return !run.back().text().empty();
}

/// By each run's number: a value of its own report.
std::map<std::string, std::string> reported(const RunRecord& record, std::string_view id,
                                            std::string_view name) {
    std::map<std::string, std::string> found;
    for (const StepReport* step : record.steps) {
        const Table* values =
            step->id == id ? find_by(step->results.tables, &Table::name, "values") : nullptr;
        for (std::size_t row = 0; values != nullptr && row < values->rows.size(); ++row) {
            found[text_of(values->rows[row][0])] = text_of(values->at(row, name));
        }
    }
    return found;
}

std::size_t runs_at(Level level, const RunRecord& record, std::string_view id) {
    return std::ranges::count_if(reported(record, id, "trust"),
                                 [&](const auto& run) { return run.second == name_of(level); });
}

} // namespace

Runs::Runs(const Table& table) : lead(table.columns.size() - 1) {
    const std::vector<std::size_t> columns = varying_columns(table);
    const std::size_t main = columns.empty() ? 0 : columns[0];
    path = table.columns[main];
    numeric = std::all_of(table.rows.begin(), table.rows.end(), [&](const std::vector<Value>& row) {
        return std::isfinite(parse_number(text_of(row[main])).value_or(not_a_number));
    });
    const auto others = std::span(columns).subspan(columns.empty() ? 0 : 1);
    other_paths = join(others, ", ", [&](std::size_t column) { return table.columns[column]; });
    std::map<std::string, std::size_t> counts;
    std::set<std::string> names;
    for (const std::vector<Value>& row : table.rows) {
        const std::string text = text_of(row[main]);
        Run run{numeric ? Value(parse_number(text).value_or(0)) : Value(text), "", counts[text]++};
        run.series = join(others, ", ", [&](std::size_t column) { return text_of(row[column]); });
        names.insert(run.series);
        each.push_back(std::move(run));
    }
    settings = counts.size();
    series = names.size();
}

Verdict judge_sweep(const RunRecord& record, std::string_view id) {
    constexpr std::size_t most_of_a_step = 10;
    Verdict verdict{.remark = "A run's number leads to its own report."};
    std::size_t warnings = 0;
    for (const StepReport* step : record.steps) {
        const std::vector<std::string>& all = step->results.warnings;
        warnings += all.size();
        for (const std::string& text :
             std::span(step->results.notes).first(std::min(step->results.notes.size(), most_of_a_step))) {
            verdict.notes.push_back({text, step});
        }
        for (const std::string& text : std::span(all).first(std::min(all.size(), most_of_a_step))) {
            verdict.warnings.push_back({text, step});
        }
        if (all.size() > most_of_a_step) {
            verdict.warnings.push_back(
                {fmt::format("results.json has {} more", all.size() - most_of_a_step), step});
        }
    }
    const std::size_t runs = record.runs->rows.size();
    const auto failed = std::count_if(record.runs->rows.begin(), record.runs->rows.end(), has_failed);
    const std::size_t bad = runs_at(Level::bad, record, id);
    const std::size_t doubtful = runs_at(Level::doubtful, record, id);
    verdict.level = failed > 0 || bad > 0     ? Level::bad
                    : doubtful + warnings > 0 ? Level::doubtful
                                              : Level::good;
    verdict.headline = failed > 0     ? fmt::format("{} of {} runs failed", failed, runs)
                       : bad > 0      ? fmt::format("Do not use the results of {} of {} runs", bad, runs)
                       : doubtful > 0 ? fmt::format("{} of {} runs are in doubt", doubtful, runs)
                                      : (runs == 1 ? "The run" : fmt::format("All {} runs", runs)) +
                                            " finished" + warnings_clause(warnings);
    return verdict;
}

std::string runs_html(const RunRecord& record, const std::string& id) {
    constexpr std::size_t most_errors = 5;
    const Table& runs = *record.runs;
    std::map<std::string, std::string> verdicts = reported(record, id, "verdict");
    Table shown{"runs", runs.columns};
    shown.columns.back() = "verdict";
    std::set<std::string_view> errors;
    std::string html;
    for (const std::vector<Value>& run : runs.rows) {
        shown.rows.push_back(run);
        shown.rows.back().back() = has_failed(run) ? "failed" : verdicts[text_of(run[0])];
        if (has_failed(run) && errors.insert(run.back().text()).second && errors.size() <= most_errors) {
            const auto alike = std::count_if(runs.rows.begin(), runs.rows.end(), [&](const auto& other) {
                return other.back().text() == run.back().text();
            });
            html += fmt::format(
                "<h3>Run {}{} failed</h3><pre class=\"failure\">{}</pre>\n", escaped(text_of(run[0])),
                alike > 1 ? fmt::format(" and {} more", alike - 1) : "", escaped(run.back().text()));
        }
    }
    if (errors.size() > most_errors) {
        html += fmt::format("<p>results.json has {} other errors.</p>\n", errors.size() - most_errors);
    }
    std::stable_partition(shown.rows.begin(), shown.rows.end(),
                          [](const auto& run) { return run.back().text() == "failed"; });
    return html + table_html(shown, 1, 0, id + ".html");
}

} // namespace credence::report
