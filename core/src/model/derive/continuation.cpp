#include "model/derive/continuation.hpp"

#include "base/limits.hpp"
#include "model/series/series_compiler.hpp"

#include <fmt/format.h>

namespace credence {
namespace {

/// Appends rows of a column, or with none a missing row, to a variable that is like `model`.
void append_rows(Variable& variable, const Column& model, const Column* from,
                 std::span<const std::uint32_t> rows) {
    const std::size_t width = model.shape.size() / model.shape.axes[0].size;
    for (const std::uint32_t element : elements_of_rows({rows.begin(), rows.end()}, width)) {
        const bool missing = from == nullptr || from->missing(element);
        if (model.numbers) {
            variable.numbers.push_back(missing ? not_a_number : (*from->numbers)[element]);
        }
        if (!model.labels.empty()) {
            variable.labels.push_back(missing ? "" : from->label(element));
        }
    }
    variable.shape.axes[0].size += rows.size();
}

class Joiner {
public:
    Joiner(Definitions& fitted, const DataSources& given)
        : fitted_(fitted), line_(fitted.series().timeline({})), sources_(given), given_(given, {}) {
        for (const auto& [name, value] : fitted.data()) {
            const Column* column = fitted.columns()->found(name);
            if (column != nullptr && column->shape.rank() > 0 && column->shape.axes[0].size == line_.size() &&
                !is_by_label(*column)) {
                by_row_[name] = column;
            }
        }
        for (const auto& [name, old] : by_row_) {
            if (const Column* column = given_.find(name)) {
                take(*old, *column);
            }
        }
    }

    /// Finds the series of the given rows. With `steps`, makes the rows.
    void find_series(std::size_t steps) {
        if (steps > 0) {
            if (static_cast<double>(steps) * static_cast<double>(line_.series_count()) >
                limit::parameter_elements) {
                throw InputError(
                    fmt::format("that is more than the limit of {} rows", limit::parameter_elements));
            }
            for (std::size_t series = 0; series < line_.series_count(); ++series) {
                series_.insert(series_.end(), steps, series);
            }
            return;
        }
        const Column* by = line_.by ? new_column(line_.by->name) : nullptr;
        if (by == nullptr && line_.series_count() > 1) {
            throw InputError(fmt::format("the new rows lack '{}', which tells their series",
                                         line_.by.value_or(Compiled()).name),
                             "give it for each row, or one value for all");
        }
        for (std::size_t row = 0; row < count_; ++row) {
            series_.push_back(by == nullptr
                                  ? std::optional<std::size_t>(0)
                                  : line_.series_labelled(by->label(by->shape.size() > 1 ? row : 0)));
        }
    }

    /// The first new row that lies no later than the end of its fitted series.
    [[nodiscard]] std::optional<std::size_t> first_overlap() const {
        const Column* time = line_.time ? new_column(line_.time->name) : nullptr;
        for (std::size_t row = 0; time != nullptr && row < series_.size(); ++row) {
            const std::size_t own = time->shape.size() > 1 ? row : 0;
            if (const std::optional<std::size_t> series = series_[row];
                series && !(time_of(*time, own) > line_.times[line_.bounds[*series + 1] - 1])) {
                return row;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool continues() const {
        return line_.time && new_column(line_.time->name) != nullptr && !first_overlap() &&
               std::ranges::any_of(series_, [](const auto& series) { return series.has_value(); }) &&
               std::ranges::none_of(new_,
                                    [&](const auto& entry) { return changes_a_constant(entry.second); });
    }

    /// Forgets the given values of the outcomes that are to be forecast.
    void leave_out_outcomes(const std::set<std::string>& asked) {
        std::map<std::string, std::string> outcomes;
        std::set<std::string> given;
        for (const auto& entry : new_) {
            if (const std::optional<std::string> outcome = outcome_of(entry.first)) {
                given.insert(outcomes[entry.first] = *outcome);
            }
        }
        for (const auto& [column, outcome] : outcomes) {
            if (fitted_.turns().contains(outcome) &&
                (asked.contains(outcome) || given.size() == fitted_.text().likelihoods.size())) {
                new_.erase(column);
                notes_.push_back(fmt::format("the new rows' values of '{}' are not used; to plan them, give "
                                             "no value of what is to be forecast",
                                             column));
            }
        }
    }

    Continuation join(bool forecasts) {
        if (is_by_label(line_.rows)) {
            throw InputError("rows that have a `key` can't be continued",
                             "leave the key out of their data source");
        }
        const std::size_t history = fitted_.text().reads_history ? line_.size() : 0;
        DataSet joined;
        std::set<std::string> lacking;
        for (const auto& [name, old] : by_row_) {
            if (const auto outcome = history > 0 && !new_.contains(name) ? outcome_of(name) : std::nullopt) {
                lacking.insert(*outcome);
            }
            Variable variable{name, old->shape};
            variable.shape.axes[0].size = 0;
            append_rows(variable, *old, old, all_indices(history));
            if (add_new_rows(variable, *old)) {
                joined.variables.push_back(std::move(variable));
            }
        }
        DataSources sources;
        for (const auto& source : sources_) {
            if (std::ranges::none_of(source->variables,
                                     [&](const Variable& one) { return by_row_.contains(one.name); })) {
                sources.push_back(source);
                continue;
            }
            std::ranges::copy_if(
                source->variables, std::back_inserter(joined.variables),
                [&](const Variable& one) { return !by_row_.contains(one.name) && source->file.empty(); });
        }
        sources.insert(sources.begin(), source_in_memory(std::move(joined)));
        return {std::move(sources), history, forecasts, std::move(lacking), notes_};
    }

private:
    void take(const Column& old, Column column) {
        const std::size_t width = old.shape.size() / line_.size();
        const std::size_t rows = column.shape.rank() == old.shape.rank() ? column.shape.axes[0].size : 1;
        if (column.shape.size() != rows * width || (rows != count_ && rows > 1 && count_ > 1) ||
            (old.numbers && !column.numbers)) {
            throw InputError(
                column.position,
                fmt::format(
                    "'{}' was fitted as {}, and these values don't match that, or the other new columns",
                    old.name, old.shape.describe()));
        }
        count_ = std::max(count_, rows);
        column.spell_like(old);
        new_[old.name] = std::move(column);
    }

    [[nodiscard]] const Column* new_column(const std::string& name) const {
        return new_.contains(name) ? &new_.at(name) : nullptr;
    }

    /// A new label of text comes after the fitted ones, unless it sorts before them.
    [[nodiscard]] double time_of(const Column& time, std::size_t row) const {
        const std::shared_ptr<const Levels> levels = line_.time.value_or(Compiled()).levels;
        if (!levels) {
            return (*time.numbers)[row];
        }
        const std::string label = time.label(row);
        const std::size_t place = std::ranges::find(levels->labels, label) - levels->labels.begin();
        if (place < levels->labels.size()) {
            return labelled_times_[place];
        }
        return sort_by_time(levels->labels) && label < levels->labels.back() &&
                       label.size() == levels->labels.back().size()
                   ? -infinity
                   : infinity;
    }

    /// By new row, the last fitted row of its series. Nothing if some series is new.
    [[nodiscard]] std::optional<Indices> last_rows() const {
        Indices rows;
        for (const std::optional<std::size_t> series : series_) {
            if (!series) {
                return std::nullopt;
            }
            rows.push_back(line_.order[line_.bounds[*series + 1] - 1]);
        }
        return rows;
    }

    /// Such rows ask about another subject than the fitted one, as with another dose.
    [[nodiscard]] bool changes_a_constant(const Column& given) const {
        const Column& old = *by_row_.at(given.name);
        const std::size_t width = old.shape.size() / line_.size();
        if ((line_.time && old.name == line_.time->name) || outcome_of(old.name) || !line_.is_constant(old)) {
            return false;
        }
        return std::ranges::any_of(indices(series_.size() * width), [&](std::size_t element) {
            const std::optional<std::size_t> series = series_[element / width];
            return series && given.label(element % given.shape.size()) !=
                                 old.label(line_.order[line_.bounds[*series]] * width + element % width);
        });
    }

    /// The outcome that a column is, or that is a `let` of it and of no other.
    [[nodiscard]] std::optional<std::string> outcome_of(const std::string& column) const {
        for (const Line& line : fitted_.text().likelihoods) {
            std::set<std::string> columns = fitted_.names_used(line.name);
            std::erase_if(columns, [&](const std::string& name) {
                return !by_row_.contains(name) || (name != column && new_.contains(name));
            });
            if (columns.contains(column) &&
                (columns.size() == 1 || !line_.is_constant(*by_row_.at(column)))) {
                return line.name;
            }
        }
        return std::nullopt;
    }

    void add_times(Variable& variable, const Column& old) const {
        const double step = line_.step("a forecast by `steps`", {});
        std::vector<double> taken(line_.series_count());
        for (const std::optional<std::size_t> series : series_) {
            if (!series || !old.numbers) {
                throw InputError(fmt::format("the later values of '{}' are unknown", old.name),
                                 "give them under `at`");
            }
            const double place =
                line_.calendar.place_of(line_.times[line_.bounds[*series + 1] - 1]) + ++taken[*series] * step;
            variable.numbers.push_back(
                parse_number(fmt::format("{:.13g}", line_.calendar.time_at(place))).value_or(place));
            if (!old.labels.empty()) {
                variable.labels.push_back(line_.calendar.text_of(variable.numbers.back()));
            }
        }
        variable.shape.axes[0].size += series_.size();
    }

    /// False if there is no telling its values.
    bool add_new_rows(Variable& variable, const Column& old) const {
        const std::optional<std::string> outcome = outcome_of(old.name);
        const Column* given = new_column(old.name);
        if (given != nullptr || outcome) {
            const bool is_one = given == nullptr || given->shape.size() * line_.size() == old.shape.size();
            append_rows(variable, old, given, is_one ? Indices(series_.size()) : all_indices(series_.size()));
            return given != nullptr || fitted_.text().reads_history;
        }
        if (line_.time && old.name == line_.time->name) {
            add_times(variable, old);
            return true;
        }
        const std::optional<Indices> rows = line_.is_constant(old) ? last_rows() : std::nullopt;
        if (rows) {
            append_rows(variable, old, &old, *rows);
        }
        return rows.has_value();
    }

    Definitions& fitted_;
    const Timeline& line_;
    std::vector<double> labelled_times_ = line_.time && line_.time->levels
                                              ? times_of_labels(line_.time->levels->labels)
                                              : std::vector<double>();
    const DataSources& sources_;
    Columns given_;
    /// The columns along the rows: those that the fit used, and the new ones.
    std::map<std::string, const Column*> by_row_;
    std::map<std::string, Column> new_;
    std::vector<std::string> notes_;
    std::size_t count_ = 1;
    /// By new row: the fitted series that it belongs to.
    std::vector<std::optional<std::size_t>> series_;
};

} // namespace

Continuation continuation_of(Definitions& fitted, const DataSources& given) {
    if (!fitted.text().reads_history || !fitted.text().series.time) {
        return {given};
    }
    Joiner joiner(fitted, given);
    joiner.find_series(0);
    return joiner.continues() ? joiner.join(false) : Continuation{given};
}

Continuation future_of(Definitions& fitted, const DataSources& given, std::size_t steps,
                       const std::set<std::string>& asked) {
    if (!fitted.text().series.is_given && !fitted.text().reads_history) {
        throw InputError("the model has no series to continue",
                         "name its column of times, as in `series: {time: year}` under `model`");
    }
    Joiner joiner(fitted, given);
    joiner.find_series(steps);
    if (const std::optional<std::size_t> row = joiner.first_overlap()) {
        throw InputError(
            fmt::format("the new row {} does not come after the end of its fitted series", *row + 1),
            "`predict` takes rows at any time");
    }
    joiner.leave_out_outcomes(asked);
    return joiner.join(true);
}

} // namespace credence
