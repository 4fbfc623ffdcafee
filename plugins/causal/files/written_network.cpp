#include "files/written_network.hpp"

#include "files/scanner.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace credence::causal {
namespace {

/// A sum this near to 1 passes without a word.
constexpr double slight = 1.001e-3;

Names states_of(const WrittenNetwork::Variable& variable) {
    const std::string& name = valid_name(variable.name);
    if (variable.continuous) {
        return {};
    }
    if (variable.states.empty() || variable.states.size() > limit::states) {
        throw InputError(variable.name.position(), fmt::format("'{}' has {} states, and needs from 1 to {}",
                                                               name, variable.states.size(), limit::states));
    }
    Names states;
    std::set<std::string_view> seen;
    for (const Config& state : variable.states) {
        if (state.text().empty() || !seen.insert(state.text()).second) {
            throw InputError(state.position(),
                             state.text().empty()
                                 ? fmt::format("a state of '{}' has no name", name)
                                 : fmt::format("the state '{}' of '{}' is repeated", state.text(), name));
        }
        states.push_back(valid_name(state));
    }
    return states;
}

/// Fills one node's table.
class Filler {
public:
    Filler(Network& network, Node node, WrittenNetwork& written, std::vector<std::string>& warnings)
        : network_(network), node_(node), width_(network.state_count(node)), filled_(network.row_count(node)),
          written_(written), warnings_(warnings) {}

    void fill(const WrittenNetwork::Table& table) {
        if (table.in_order.size() == 1) {
            fill_whole(table.in_order[0], table.transposed);
        } else if (!table.in_order.empty()) {
            if (table.in_order.size() != filled_.size()) {
                throw InputError(table.in_order[0].position,
                                 fmt::format("the table of '{}' has {} rows, and needs {}", name(),
                                             table.in_order.size(), filled_.size()),
                                 layout());
            }
            for (std::size_t row = 0; row < filled_.size(); ++row) {
                set(row, table.in_order[row].values, table.in_order[row].position);
            }
        }
        for (const WrittenNetwork::Numbers& row : table.named) {
            set(row_named(row), row.values, row.position);
        }
        for (std::size_t row = 0; row < filled_.size(); ++row) {
            if (!filled_[row] && !table.fallback) {
                throw InputError(table.child.position(), describe(row) + " is missing");
            }
            if (!filled_[row] && table.fallback) {
                set(row, table.fallback->values, table.fallback->position);
            }
        }
    }

private:
    [[nodiscard]] const std::string& name() const { return network_.name(node_); }

    [[nodiscard]] std::string describe(std::size_t row) const {
        return network_.parents(node_).empty() ? fmt::format("the table of '{}'", name())
                                               : fmt::format("row {} of the table of '{}' ({})", row + 1,
                                                             name(), network_.row_text(node_, row));
    }

    [[nodiscard]] std::string layout() const {
        return network_.parents(node_).empty()
                   ? fmt::format("it has no parents, so give one number for each of its {} states", width_)
                   : fmt::format("give {} numbers, one for each of its states, for each of the {} "
                                 "combinations of {}",
                                 width_, filled_.size(), network_.in_words(network_.parents(node_)));
    }

    void fill_whole(const WrittenNetwork::Numbers& whole, bool transposed) {
        if (whole.values.size() != width_ * filled_.size()) {
            throw InputError(whole.position,
                             fmt::format("the table of '{}' has {} numbers, and needs {}", name(),
                                         whole.values.size(), width_ * filled_.size()),
                             layout());
        }
        std::vector<double> values(width_);
        for (std::size_t row = 0; row < filled_.size(); ++row) {
            for (std::size_t state = 0; state < width_; ++state) {
                values[state] =
                    whole.values[transposed ? state * filled_.size() + row : row * width_ + state];
            }
            set(row, values, whole.position);
        }
    }

    [[nodiscard]] std::size_t row_named(const WrittenNetwork::Numbers& written) const {
        const Nodes& parents = network_.parents(node_);
        if (written.states.size() != parents.size()) {
            throw InputError(written.position,
                             fmt::format("this row names {} states, but '{}' has {} parents",
                                         written.states.size(), name(), parents.size()));
        }
        std::size_t row = 0;
        for (std::size_t place = 0; place < parents.size(); ++place) {
            row = row * network_.state_count(parents[place]) +
                  network_.state(parents[place], written.states[place]);
        }
        return row;
    }

    void set(std::size_t row, const std::vector<double>& values, const Position& position) {
        if (filled_[row]) {
            throw InputError(position, describe(row) + " is given twice");
        }
        if (values.size() != width_) {
            throw InputError(
                position,
                fmt::format("{} has {} numbers, and needs {}", describe(row), values.size(), width_),
                layout());
        }
        if (const double least = *std::min_element(values.begin(), values.end()); least < 0) {
            throw InputError(position,
                             fmt::format("{} has the negative probability {}", describe(row), least));
        }
        const double sum = total_of(values);
        // Fractions that sum to a little over 1 are more likely probabilities with a slip in them.
        const bool are_counts =
            written_.takes_counts && sum > 1 && std::isfinite(sum) &&
            (sum > 2 || std::ranges::all_of(values, [](double value) { return value == std::floor(value); }));
        if (are_counts && written_.notes.empty()) {
            written_.notes.push_back(fmt::format(
                "{} holds counts; such rows are scaled to sum to 1, as Hugin does", describe(row)));
        }
        if (!are_counts && !sums_to_one(values)) {
            throw InputError(position, fmt::format("{} sums to {:.6g}, not 1", describe(row), sum),
                             fmt::format("a row holds the probability of each state of '{}'", name()));
        }
        if (std::abs(sum - 1) > slight && !are_counts && !warned_) {
            warnings_.push_back(fmt::format("{} sums to {:.6g}, and was scaled to 1: give more digits if "
                                            "that matters",
                                            describe(row), sum));
            warned_ = true;
        }
        // A row that is right to the last digits stays as it is, so that a round trip changes nothing.
        const double divisor = std::abs(sum - 1) < 1e-14 ? 1 : sum;
        for (std::size_t state = 0; state < width_; ++state) {
            network_.tables[node_][row * width_ + state] = values[state] / divisor + 0.0;
        }
        filled_[row] = true;
    }

    Network& network_;
    Node node_;
    std::size_t width_;
    Flags filled_;
    WrittenNetwork& written_;
    std::vector<std::string>& warnings_;
    bool warned_ = false;
};

void fill_equations(Network& network, Node node, const WrittenNetwork::Table& table) {
    if (table.equations.size() != network.row_count(node)) {
        throw InputError(table.child.position(),
                         fmt::format("'{}' has {} equations, and needs {}", network.name(node),
                                     table.equations.size(), network.row_count(node)),
                         "give one for each combination of its discrete parents' states");
    }
    const Nodes inputs = network.inputs(node);
    network.tables[node].clear();
    for (const WrittenNetwork::Equation& equation : table.equations) {
        std::vector<double> numbers(network.width(node));
        numbers.front() = equation.intercept;
        numbers.back() = equation.sd;
        for (const auto& [name, coefficient] : equation.terms) {
            const auto input = std::ranges::find(inputs, network.node(name));
            if (input == inputs.end()) {
                throw InputError(
                    name.position(),
                    fmt::format("'{}' is not a continuous parent of '{}'", name.text(), network.name(node)),
                    "list it under `parents`");
            }
            numbers[1 + (input - inputs.begin())] += coefficient;
        }
        if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); }) ||
            equation.sd <= 0) {
            throw InputError(equation.position,
                             fmt::format("an equation of '{}' needs finite numbers, and noise above 0",
                                         network.name(node)));
        }
        network.tables[node].insert(network.tables[node].end(), numbers.begin(), numbers.end());
    }
}

} // namespace

// Each number may be off by half of its last digit, taken to be the second or third.
bool sums_to_one(std::span<const double> numbers) {
    constexpr double furthest = 0.0201;
    double sum = 0;
    double rounded = 0;
    double unit = 0.01;
    for (const double number : numbers) {
        sum += number;
        rounded += number > 0 ? 1 : 0;
        unit = std::abs(number * 100 - std::round(number * 100)) > 1e-9 ? 0.001 : unit;
    }
    return std::abs(sum - 1) <= std::clamp(rounded * unit / 2 - 1e-9, slight, furthest);
}

std::string row_numbers(const Network& network, Node node, std::size_t row, std::string_view separator) {
    return join(network.row(node, row), separator, number_text);
}

void WrittenNetwork::take_agrum_order() {
    if (std::ranges::any_of(tables, [](const Table& table) { return table.parents.size() > 1; })) {
        notes.emplace_back(
            "aGrUM wrote this file, so its tables are read with the first parent changing fastest, as "
            "aGrUM up to 3.1 has them; its BIF and XMLBIF leave no such doubt");
    }
    for (Table& table : tables) {
        std::ranges::reverse(table.parents);
    }
}

Network WrittenNetwork::assemble(std::vector<std::string>& warnings) {
    if (variables.empty()) {
        throw InputError("the network has no variables");
    }
    DagBuilder builder;
    std::vector<Names> states;
    for (const Variable& variable : variables) {
        if (builder.add(variable.name.text(), variable.name.position()) < states.size()) {
            throw InputError(variable.name.position(),
                             fmt::format("the variable '{}' is declared twice", variable.name.text()));
        }
        states.push_back(states_of(variable));
    }
    std::vector<const Table*> table_of(variables.size());
    for (const Table& table : tables) {
        const Node child = builder.so_far().node(table.child);
        if (std::exchange(table_of[child], &table) != nullptr) {
            throw InputError(table.child.position(), fmt::format("'{}' has two tables", table.child.text()));
        }
        const Nodes parents = builder.so_far().nodes(Config::of_items(table.parents));
        for (std::size_t place = 0; place < parents.size(); ++place) {
            builder.add_edge(parents[place], child, table.parents[place].position());
        }
    }
    Network network(std::move(builder).build(), std::move(states));
    for (Node node = 0; node < network.size(); ++node) {
        if (table_of[node] == nullptr) {
            throw InputError(variables[node].name.position(),
                             fmt::format("'{}' has no table", network.name(node)));
        }
        if (network.continuous(node)) {
            fill_equations(network, node, *table_of[node]);
        } else {
            Filler(network, node, *this, warnings).fill(*table_of[node]);
        }
    }
    return network;
}

} // namespace credence::causal
