#include "learning/cases.hpp"

#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>

namespace credence::causal {
namespace {

/// One variable's cells, by row.
struct Cells {
    Node variable;
    std::vector<Cases::Code> codes{};
    bool drops_missing = false;
    std::vector<double> numbers{};

    [[nodiscard]] std::size_t size() const { return std::max(codes.size(), numbers.size()); }
    [[nodiscard]] bool lacks(std::size_t row) const {
        return numbers.empty() ? codes[row] == Cases::missing : std::isnan(numbers[row]);
    }
};

/// More distinct numbers than this are taken for a measurement.
constexpr std::size_t many_values = 20;

bool is_measurement(const LabelledData::Numbers& column) {
    std::set<double> seen;
    bool has_fraction = false;
    for (const double value : column.values) {
        if (!std::isnan(value) && seen.size() <= many_values) {
            seen.insert(value);
        }
        has_fraction = has_fraction || value > std::floor(value);
    }
    return !column.has_levels && has_fraction && seen.size() > many_values;
}

/// Nothing if it is discrete.
std::optional<Cells> read_continuous(LabelledData& data, Node variable, const std::string& name,
                                     bool is_known) {
    std::optional<LabelledData::Numbers> column = data.numbers(name);
    if (!column && is_known) {
        const LabelledData::Labels labels = data.read(name);
        const auto text = [&](double code) { return labels.levels->labels[static_cast<std::size_t>(code)]; };
        const auto word = std::ranges::find_if(
            labels.codes, [&](double code) { return !std::isnan(code) && !parse_number(text(code)); });
        throw InputError(word == labels.codes.end()
                             ? fmt::format("'{}' holds labels, so it can't be continuous", name)
                             : fmt::format("'{}' is continuous, but in row {} it is '{}'", name,
                                           word - labels.codes.begin() + 1, text(*word)));
    }
    if (!column || !(is_known || is_measurement(*column))) {
        return std::nullopt;
    }
    const std::vector<double>& values = column->values;
    if (const auto huge = std::ranges::find_if(values, [](double value) { return std::abs(value) > 1e140; });
        huge != values.end()) {
        throw InputError(fmt::format("'{}' in row {} is {}, which is too large to use", name,
                                     huge - values.begin() + 1, *huge));
    }
    return Cells{variable, {}, column->drops_missing, std::move(column->values)};
}

void check_levels(const std::string& name, const Names& levels, const char* advice,
                  std::vector<std::string>& warnings) {
    if (levels.size() > limit::states) {
        throw InputError(fmt::format("'{}' has {} distinct values, more than the limit of {} states", name,
                                     levels.size(), limit::states),
                         advice);
    }
    if (levels.size() > many_values && std::all_of(levels.begin(), levels.end(), parse_number)) {
        warnings.push_back(fmt::format("each of the {} values of '{}' counts as a state of its own: if it is "
                                       "a measurement, {}",
                                       levels.size(), name, advice));
    }
}

Cells read_column(LabelledData& data, Node variable, const Cases::Request& request, Names& states,
                  std::vector<std::string>& warnings) {
    const std::string& name = request.names[variable];
    if (request.continuous[variable] || (request.finds_continuous && states.empty())) {
        if (std::optional<Cells> column =
                read_continuous(data, variable, name, request.continuous[variable])) {
            states.clear();
            return std::move(*column);
        }
    }
    const LabelledData::Labels labels = data.read(name);
    const Names& levels = labels.levels->labels;
    std::vector<std::optional<std::size_t>> state_of(levels.size());
    if (states.empty()) {
        check_levels(name, levels,
                     request.finds_continuous
                         ? "list it under `continuous`, or group its values into a few states"
                         : "group its values into a few states",
                     warnings);
        states = levels;
        std::iota(state_of.begin(), state_of.end(), std::size_t{0});
    }
    Cells column{variable, {}, labels.drops_missing};
    for (const double code : labels.codes) {
        if (std::isnan(code)) {
            column.codes.push_back(Cases::missing);
            continue;
        }
        const auto level = static_cast<std::size_t>(code);
        std::optional<std::size_t>& state = state_of[level];
        state = state ? state : find_state(states, levels[level]);
        if (!state) {
            throw InputError(fmt::format("'{}' in row {} is '{}', which is not among its states", name,
                                         column.codes.size() + 1, levels[level]),
                             suggest(levels[level], states));
        }
        column.codes.push_back(static_cast<Cases::Code>(*state));
    }
    return column;
}

std::u16string codes_of(const std::vector<Cells>& columns, std::size_t row) {
    std::u16string codes(columns.size(), 0);
    std::ranges::transform(columns, codes.begin(), [&](const Cells& column) { return column.codes[row]; });
    return codes;
}

/// Whether the row is to be dropped for an empty cell. Throws InputError if such a cell is not allowed.
bool is_dropped(const std::vector<Cells>& columns, std::size_t row, const Cases::Request& request) {
    const Cells* refused = nullptr;
    for (const Cells& column : columns) {
        if (column.lacks(row)) {
            if (column.drops_missing) {
                return true;
            }
            refused = refused != nullptr ? refused : &column;
        }
    }
    if (refused != nullptr) {
        throw InputError(fmt::format("'{}' is missing in row {}", request.names[refused->variable], row + 1),
                         request.missing_hint);
    }
    return false;
}

} // namespace

Cases::Cases(LabelledData& data, Request request, std::vector<std::string>& warnings)
    : states(std::move(request.states)), columns(request.names.size()), numbers(columns.size()) {
    if (data.names().empty()) {
        throw InputError("this step needs data, and there is none", "name a table under `data`");
    }
    states.resize(columns.size());
    request.skipped.resize(columns.size());
    request.continuous.resize(columns.size());
    std::vector<Cells> read;
    for (Node variable = 0; variable < columns.size(); ++variable) {
        if (request.skipped[variable]) {
            continue;
        }
        const std::string& name = request.names[variable];
        read.push_back(read_column(data, variable, request, states[variable], warnings));
        if (request.weights.empty()) {
            request.weights.assign(read[0].size(), 1);
        }
        if (read.back().size() != request.weights.size()) {
            throw InputError(fmt::format("'{}' has {} rows, and other columns have {}", name,
                                         read.back().size(), request.weights.size()),
                             "the variables must be columns of one table");
        }
    }
    of_row.assign(read.empty() ? 0 : request.weights.size(), unused);
    std::unordered_map<std::u16string, std::size_t> seen;
    const bool merges = std::ranges::all_of(read, [](const Cells& column) { return column.numbers.empty(); });
    std::size_t dropped = 0;
    for (std::size_t row = 0; row < of_row.size(); ++row) {
        if (!request.missing_hint.empty() && is_dropped(read, row, request)) {
            ++dropped;
            continue;
        }
        if (request.weights[row] == 0) {
            continue;
        }
        const std::size_t index =
            merges ? seen.try_emplace(codes_of(read, row), size()).first->second : size();
        if (index == size()) {
            weights.push_back(0);
            for (const Cells& column : read) {
                if (column.numbers.empty()) {
                    columns[column.variable].push_back(column.codes[row]);
                } else {
                    numbers[column.variable].push_back(column.numbers[row]);
                }
            }
        } else if (request.distinct) {
            throw InputError(fmt::format("rows {} and {} have the same states",
                                         std::find(of_row.begin(), of_row.end(), index) - of_row.begin() + 1,
                                         row + 1));
        }
        of_row[row] = index;
        weights[index] += request.weights[row];
        total += request.weights[row];
    }
    if (weights.empty()) {
        throw InputError(read.empty() ? "no variable of the graph is a column of the data"
                                      : "the data has no row to use");
    }
    if (dropped > 0) {
        note = fmt::format("dropped {} of {} rows, as they have missing values", dropped, of_row.size());
    }
}

std::pair<Nodes, Nodes> Cases::by_kind(const Nodes& variables) const {
    return split_by(variables,
                    mapped(numbers, [](const std::vector<double>& column) { return !column.empty(); }));
}

Cases Cases::resampled(Random random) const {
    Cases drawn = *this;
    drawn.of_row.clear();
    drawn.weights.clear();
    drawn.total = std::round(total);
    std::vector<std::size_t> kept;
    double wanted = drawn.total;
    double rest = total;
    for (std::size_t index = 0; index < size() && wanted > 0; ++index) {
        const double count = index + 1 == size() || weights[index] >= rest
                                 ? wanted
                                 : random.binomial(wanted, weights[index] / rest);
        if (count > 0) {
            kept.push_back(index);
            drawn.weights.push_back(count);
        }
        wanted -= count;
        rest -= weights[index];
    }
    const auto keep = [&](auto& column) {
        column = column.empty() ? column : mapped(kept, [&](std::size_t index) { return column[index]; });
    };
    std::ranges::for_each(drawn.columns, keep);
    std::ranges::for_each(drawn.numbers, keep);
    return drawn;
}

void Cases::require_few_states(const Names& names) const {
    for (Node variable = 0; variable < states.size(); ++variable) {
        if (states[variable].size() > limit::learnt_states) {
            throw InputError(fmt::format("'{}' has {} distinct values, more than the limit of {}",
                                         names[variable], states[variable].size(), limit::learnt_states),
                             "list it under `continuous`, group its values, or leave it out");
        }
    }
}

std::vector<double> read_amounts(LabelledData& data, const std::string& name) {
    const LabelledData::Labels column = data.read(name);
    std::vector<double> amounts;
    for (const double code : column.codes) {
        const std::string text =
            std::isnan(code) ? "" : column.levels->labels[static_cast<std::size_t>(code)];
        amounts.push_back(parse_number(text).value_or(-1));
        if (!range::non_negative.holds(amounts.back())) {
            throw InputError(fmt::format("'{}' in row {} is {}, and must be a number from 0 up", name,
                                         amounts.size(), text.empty() ? "missing" : "'" + text + "'"));
        }
    }
    return amounts;
}

Tables zero_counts(const Network& network) {
    return mapped(network.tables, [](const auto& table) { return std::vector<double>(table.size()); });
}

Tables count_families(const Network& network, const Cases& cases) {
    Tables counts = zero_counts(network);
    States states(network.size());
    const Nodes discrete = cases.by_kind(network.order()).first;
    for (std::size_t index = 0; index < cases.size(); ++index) {
        for (const Node node : discrete) {
            states[node] = cases.columns[node][index];
            counts[node][network.cell(node, states)] += cases.weights[index];
        }
    }
    return counts;
}

Tables normalised(const Network& network, Tables counts, double pseudo_count) {
    for (Node node = 0; node < network.size(); ++node) {
        const std::size_t width = network.width(node);
        for (std::size_t start = 0; start < counts[node].size(); start += width) {
            const std::span row(&counts[node][start], width);
            const double sum =
                std::accumulate(row.begin(), row.end(), pseudo_count * static_cast<double>(width));
            for (double& cell : row) {
                cell = sum > 0 ? (cell + pseudo_count) / sum : 1 / static_cast<double>(width);
            }
        }
    }
    return counts;
}

} // namespace credence::causal
