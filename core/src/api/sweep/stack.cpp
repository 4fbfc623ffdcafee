#include "api/sweep/stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <credence/detail/lists.hpp>

namespace credence {
namespace {

using Status = StepReport::Status;

constexpr const char* values_name = "values";

Table table_of(std::vector<std::pair<std::string, Value>> values) {
    Table table{values_name, {}, {{}}};
    for (auto& value : values) {
        table.columns.push_back(std::move(value.first));
        table.rows[0].push_back(std::move(value.second));
    }
    return table;
}

} // namespace

Stack::Stack(const Grid& grid) : grid_(grid) {
    for (const std::string& path : grid.paths()) {
        leading_.push_back(path);
    }
    runs_ = {"runs", leading_};
    runs_.columns.emplace_back("error");
}

Stack::Stacked& Stack::find(const StepReport& step) {
    for (Stacked& stacked : steps_) {
        if (stacked.report.id == step.id) {
            return stacked;
        }
    }
    return steps_.emplace_back(Stacked{{.id = step.id,
                                        .plugin = step.plugin,
                                        .model = step.model,
                                        .status = Status::skipped,
                                        .error = "it finished in no run",
                                        .reused = true,
                                        .sources = step.sources}});
}

/// The columns are those of all the runs, and a run that lacks one has NaN there.
void Stack::append(Results& results, const std::vector<Value>& cells, Table table) const {
    Table* found = find_by(results.tables, &Table::name, table.name);
    Table& stacked = found != nullptr ? *found : results.add_table(table.name, leading_);
    std::vector<std::string> taken = leading_;
    std::vector<std::size_t> places;
    for (std::string name : table.columns) {
        while (contains(taken, name)) {
            name += '_';
        }
        taken.push_back(name);
        places.push_back(std::find(stacked.columns.begin(), stacked.columns.end(), name) -
                         stacked.columns.begin());
        if (places.back() == stacked.columns.size()) {
            stacked.columns.push_back(name);
        }
    }
    for (std::vector<Value>& own : table.rows) {
        std::vector<Value>& row = stacked.rows.emplace_back(stacked.columns.size(), not_a_number);
        std::copy(cells.begin(), cells.end(), row.begin());
        for (std::size_t column = 0; column < own.size(); ++column) {
            row[places[column]] = std::move(own[column]);
        }
    }
}

void Stack::add(std::size_t run, std::vector<StepReport> steps, std::string error) {
    const std::vector<Value> cells = grid_.cells(run);
    for (StepReport& step : steps) {
        Stacked& stacked = find(step);
        StepReport& report = stacked.report;
        stacked.warnings.add(run, step.results.warnings);
        stacked.notes.add(run, step.results.notes);
        stacked.notes_on_work.add(run, step.notes);
        // The time of reused steps counts only if all are reused.
        report.seconds = report.reused && !step.reused ? 0 : report.seconds;
        report.reused = report.reused && step.reused;
        if (step.status != Status::done) {
            error = !error.empty() ? error
                    : step.status == Status::failed
                        ? fmt::format("the step '{}' failed: {}", step.id, step.error)
                        : step.error;
            continue;
        }
        report.status = Status::done;
        report.error.clear();
        report.seconds += step.reused == report.reused ? step.seconds : 0;
        report.work_seconds += step.work_seconds;
        if (!step.results.values.empty()) {
            append(report.results, cells, table_of(std::move(step.results.values)));
        }
        for (Table& table : step.results.tables) {
            table.name += table.name == values_name ? "_" : "";
            append(report.results, cells, std::move(table));
        }
        report.plugin = report.plugin == step.plugin ? step.plugin : "several";
    }
    runs_.rows.emplace_back(cells).emplace_back(std::move(error));
}

RunReport Stack::finish() && {
    RunReport report{{}, std::move(runs_)};
    for (Stacked& stacked : steps_) {
        for (Table& table : stacked.report.results.tables) {
            for (std::vector<Value>& row : table.rows) {
                row.resize(table.columns.size(), not_a_number);
            }
        }
        stacked.report.results.warnings = stacked.warnings.texts(grid_.size());
        stacked.report.results.notes = stacked.notes.texts(grid_.size());
        stacked.report.notes = stacked.notes_on_work.texts(grid_.size());
        report.steps.push_back(std::move(stacked.report));
    }
    return report;
}

} // namespace credence
