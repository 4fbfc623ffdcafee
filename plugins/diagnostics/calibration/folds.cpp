#include "folds.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/pointwise_likelihood.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

constexpr std::size_t usual_folds = 10;
constexpr std::size_t most_folds = 10'000;

/// The level of each row of an outcome. That of a missing row is left unspecified.
std::vector<std::size_t> groups_of(const Response& outcome, const LabelledData::Labels& column,
                                   const Config& by) {
    const Term& term = outcome.term;
    const Axis axis = term.shape.rank() > 0 ? term.shape.axes[0] : Axis{1};
    const bool own_levels = axis.levels && axis.levels->column == by.text();
    const bool aligned = column.codes.size() == axis.size ||
                         (column.drops_missing && !axis.levels && column.codes.size() > axis.size &&
                          column.codes.size() >= outcome.row_numbers.back());
    if (!own_levels && !aligned) {
        throw InputError(by.position(),
                         fmt::format("'{}' has {} rows, but '{}' is {}", by.text(), column.codes.size(),
                                     term.name, term.shape.describe()),
                         "name a column that runs along the outcome, or score only some outcomes with `of`");
    }
    const std::vector<std::string>& labels = column.levels->labels;
    std::vector<std::size_t> groups(term.rows);
    for (std::size_t row = 0; row < term.rows; ++row) {
        const std::size_t line = row * axis.size / term.rows;
        if (own_levels) {
            groups[row] = std::find(labels.begin(), labels.end(), axis.label(line)) - labels.begin();
            continue;
        }
        const double code =
            column.codes[column.codes.size() == axis.size ? line : outcome.row_numbers[row] - 1];
        if (std::isnan(code) && is_observed(outcome, row)) {
            throw InputError(by.position(),
                             fmt::format("'{}' is missing in row {}, so that row is in no group", by.text(),
                                         outcome.row_numbers[row]),
                             "fill it in, or take the row out of the data");
        }
        groups[row] = std::isnan(code) ? 0 : static_cast<std::size_t>(code);
    }
    return groups;
}

/// As [outcome][row]: the row's group, or else its number.
std::vector<std::vector<std::size_t>> units_of(const StepSetup& setup,
                                               std::span<const std::shared_ptr<const Response>> outcomes) {
    std::vector<std::vector<std::size_t>> units;
    if (!setup.options().has("by")) {
        for (const auto& outcome : outcomes) {
            units.push_back(outcome->row_numbers);
        }
        return units;
    }
    const Config& by = setup.options().config("by");
    try {
        const LabelledData::Labels column = setup.labelled(nullptr)->read(by.text());
        for (const auto& outcome : outcomes) {
            units.push_back(groups_of(*outcome, column, by));
        }
    } catch (const InputError& error) {
        throw error.placed(by.position());
    }
    return units;
}

/// As [outcome][row]: the rank of its time among those of all observed rows.
std::vector<std::vector<std::size_t>>
ranks_in_time(const StepSetup& setup, std::span<const std::shared_ptr<const Response>> outcomes) {
    const Position position = setup.options().config("ahead").position();
    if (setup.options().has("by")) {
        throw InputError(position, "`ahead` holds out times and `by` groups, so give just one");
    }
    const auto time_of = [](const Response& outcome, std::size_t row) {
        return outcome.series->rows[row * outcome.series->rows.size() / outcome.term.rows].time;
    };
    std::vector<double> times;
    for (const auto& outcome : outcomes) {
        if (!outcome->series) {
            throw InputError(position, fmt::format("'{}' does not run along a series", outcome->term.name),
                             "name its column of times, as in `series: {time: year}` under `model`");
        }
        for (std::size_t row = 0; row < outcome->term.rows; ++row) {
            if (is_observed(*outcome, row)) {
                times.push_back(time_of(*outcome, row));
            }
        }
    }
    times = distinct(std::move(times));
    return mapped(outcomes, [&](const auto& outcome) {
        return mapped(indices(outcome->term.rows), [&](std::size_t row) -> std::size_t {
            return std::ranges::lower_bound(times, time_of(*outcome, row)) - times.begin();
        });
    });
}

/// By rank in time. At least as many times come before the first fold as one has.
std::vector<std::size_t> folds_in_time(const Options& options, std::size_t times, std::size_t& count) {
    const std::size_t ahead = options.count("ahead");
    count = options.has("folds") ? options.count("folds")
                                 : std::clamp<std::size_t>(times / 2 / ahead, 1, usual_folds);
    if ((count + 1) * ahead > times) {
        throw InputError(options.config("ahead").position(),
                         fmt::format("{} folds of {} times leave too few of the {} observed times to fit",
                                     count, ahead, times),
                         "ask for fewer");
    }
    return mapped(indices(times), [&, first = times - count * ahead](std::size_t rank) {
        return rank < first ? count : (rank - first) / ahead;
    });
}

/// By unit, at random.
std::vector<std::size_t> dealt(const Options& options, std::vector<std::size_t> units, std::size_t count) {

    // Fisher and Yates's shuffle, as that of the standard library differs between platforms.
    std::vector<std::size_t> fold_of_unit(units.back() + 1);
    Random random(options.count("split"), "folds");
    for (std::size_t place = 0; place < units.size(); ++place) {
        std::swap(units[place], units[place + random() % (units.size() - place)]);
        fold_of_unit[units[place]] = place % count;
    }
    return fold_of_unit;
}

std::size_t fold_count(const Options& options, std::size_t units) {
    const char* unit = options.has("by") ? "group" : "observed row";
    if (units < 2) {
        throw InputError(options.has("by") ? options.config("by").position() : Position(),
                         fmt::format("there is only one {}, so nothing is left to predict it from", unit),
                         "compare models by their evidence, with `bridge`");
    }
    if (options.has("folds") && options.count("folds") > units) {
        throw InputError(
            options.config("folds").position(),
            fmt::format("{} folds are more than the {} {}s", options.count("folds"), units, unit),
            fmt::format("`folds: {}` leaves out one at a time", units));
    }
    return options.has("folds") ? options.count("folds") : std::min(units, usual_folds);
}

} // namespace

std::vector<Option> Folds::options() {
    return {
        {.name = "folds",
         .type = Option::Type::number,
         .help = "How many parts to hold out in turn. By default 10, or one for each row or group if they "
                 "are fewer.",
         .range = range::whole(2, most_folds)},
        {.name = "by",
         .help = "A column whose groups are held out whole, to judge predictions for new groups."},
        {.name = "ahead",
         .type = Option::Type::number,
         .help = "Leaves out the future of a series. The folds are its last stretches of this many times, "
                 "and each is predicted by a fit to the rows before it.",
         .range = range::whole(1, 1e9)},
        {.name = "split",
         .type = Option::Type::number,
         .preset = "1",
         .help = "The seed that deals out the folds. It is apart from the run's, so all models share them.",
         .range = range::whole(0, 1e15)}};
}

Folds::Folds(const StepSetup& setup, std::span<const std::shared_ptr<const Response>> outcomes)
    : in_time(setup.options().has("ahead")),
      unit_of_row((in_time ? ranks_in_time : units_of)(setup, outcomes)), of_row(unit_of_row) {
    std::vector<std::size_t> units;
    for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
        for (std::size_t row = 0; row < of_row[outcome].size(); ++row) {
            if (is_observed(*outcomes[outcome], row)) {
                units.push_back(of_row[outcome][row]);
            }
        }
    }
    units = distinct(std::move(units));
    count = in_time ? 0 : fold_count(setup.options(), units.size());
    const std::vector<std::size_t> fold_of_unit = in_time
                                                      ? folds_in_time(setup.options(), units.size(), count)
                                                      : dealt(setup.options(), std::move(units), count);
    for (std::size_t outcome = 0; outcome < outcomes.size(); ++outcome) {
        for (std::size_t row = 0; row < of_row[outcome].size(); ++row) {
            std::size_t& entry = of_row[outcome][row];
            entry = is_observed(*outcomes[outcome], row) ? fold_of_unit[entry] : count;
        }
    }
}

std::vector<std::size_t> Folds::rows(std::size_t outcome, std::size_t fold) const {
    std::vector<std::size_t> found;
    for (std::size_t row = 0; row < of_row[outcome].size(); ++row) {
        if (of_row[outcome][row] == fold) {
            found.push_back(row);
        }
    }
    return found;
}

std::vector<std::size_t> Folds::hidden_rows(std::size_t outcome, std::size_t fold) const {
    std::vector<std::size_t> found = indices(of_row[outcome].size());
    std::erase_if(found, [&](std::size_t row) {
        return of_row[outcome][row] < fold || of_row[outcome][row] >= (in_time ? count : fold + 1);
    });
    return found;
}

} // namespace credence::diagnostics
