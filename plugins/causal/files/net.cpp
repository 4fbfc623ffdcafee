// Hugin's NET language, for discrete and continuous chance nodes.

#include "files/scanner.hpp"
#include "files/written_network.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <set>

namespace credence::causal {
namespace {

/// A node's name must be an identifier. This attribute keeps a name that is not.
constexpr const char* true_name = "credence_name";

class NetReader {
public:
    explicit NetReader(const std::shared_ptr<const Source>& source)
        : scanner_(source, {{"{", "}", "(", ")", "=", ";", "|", ","}, {"%", "//"}}) {}

    WrittenNetwork read() && {
        while (!scanner_.at_end()) {
            if (scanner_.accept("net")) {
                attributes([&](const std::string& /*key*/) { words(); });
            } else if (scanner_.accept("potential")) {
                potential();
            } else {
                const bool continuous = !scanner_.accept("discrete") && scanner_.accept("continuous");
                if (!scanner_.accept("node")) {
                    scanner_.refuse(
                        "'node' or 'potential'",
                        "only chance nodes are read: no classes, and no decision, utility or function nodes");
                }
                node(continuous);
            }
        }
        for (WrittenNetwork::Table& table : network_.tables) {
            rename(table.child);
            for (Config& parent : table.parents) {
                rename(parent);
            }
            for (WrittenNetwork::Equation& equation : table.equations) {
                std::ranges::for_each(equation.terms, [&](auto& term) { rename(term.first); });
            }
        }
        network_.takes_counts = true;
        return std::move(network_);
    }

private:
    /// `value` reads what stands between a key's = and its semicolon.
    void attributes(const std::function<void(const std::string& key)>& value) {
        scanner_.expect("{");
        while (!scanner_.accept("}")) {
            const std::string key = lower_case(scanner_.word("an attribute or '}'").text());
            scanner_.expect("=");
            value(key);
            scanner_.expect(";");
        }
    }

    /// Of any value, without its brackets and signs.
    std::vector<Config> words() {
        std::vector<Config> found;
        while (!scanner_.at(";")) {
            if (scanner_.at_word()) {
                found.push_back(scanner_.word("a value"));
            } else if (scanner_.at_end() || scanner_.at("{") || scanner_.at("}")) {
                scanner_.refuse("';'");
            } else {
                scanner_.skip();
            }
        }
        return found;
    }

    void node(bool continuous) {
        WrittenNetwork::Variable variable{scanner_.word("a node's name"), {}, continuous};
        std::vector<Config> values;
        attributes([&](const std::string& key) {
            std::vector<Config> found = words();
            if (key == "states") {
                variable.states = std::move(found);
            } else if (key == "state_values") {
                values = std::move(found);
            } else if (key == true_name && found.size() == 1) {
                true_names_[variable.name.text()] = found[0].text();
            }
        });
        rename(variable.name);
        // A numbered or interval node may leave its labels empty.
        for (std::size_t state = 0; state < std::min(variable.states.size(), values.size()); ++state) {
            if (variable.states[state].text().empty()) {
                const std::string end =
                    values.size() > variable.states.size() ? " - " + values[state + 1].text() : "";
                variable.states[state] =
                    Config::of_text(values[state].text() + end, values[state].position());
            }
        }
        network_.variables.push_back(std::move(variable));
    }

    void potential() {
        scanner_.expect("(");
        WrittenNetwork::Table table{scanner_.word("a node's name")};
        if (scanner_.accept("|")) {
            while (scanner_.at_word()) {
                table.parents.push_back(scanner_.word("a parent"));
                scanner_.accept(",");
            }
        }
        scanner_.expect(")");
        attributes([&](const std::string& key) {
            if (key == "data") {
                data(table);
            } else {
                words();
            }
        });
        if (table.in_order.empty() && table.equations.empty()) {
            throw InputError(table.child.position(),
                             fmt::format("the potential of '{}' has no data", table.child.text()),
                             "if an expression defines it, generate the tables in Hugin and save again");
        }
        network_.tables.push_back(std::move(table));
    }

    /// What follows the word `normal`, as in `(1 + 0.5 * x - z, 4)`. The last number is the variance.
    WrittenNetwork::Equation equation() {
        WrittenNetwork::Equation read{scanner_.position()};
        scanner_.expect("(");
        while (!scanner_.accept(",")) {
            double factor = 1;
            while (scanner_.rest().starts_with('-') || scanner_.rest().starts_with('+')) {
                factor *= scanner_.take(1).text() == "-" ? -1 : 1;
            }
            double number = 1;
            const std::string_view rest = scanner_.rest();
            const bool is_named = is_identifier(rest.substr(0, 1));
            if (!is_named) {
                const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
                if (error != std::errc()) {
                    scanner_.refuse("a number, a parent or ','");
                }
                scanner_.take(end - rest.data());
            }
            if (is_named || scanner_.rest().starts_with('*')) {
                scanner_.take(is_named ? 0 : 1);
                read.terms.emplace_back(scanner_.take(std::min(scanner_.rest().find_first_of("+-*,) \t\r\n"),
                                                               scanner_.rest().size())),
                                        factor * number);
            } else {
                read.intercept += factor * number;
            }
        }
        read.sd = std::sqrt(scanner_.number());
        scanner_.expect(")");
        return read;
    }

    /// The innermost lists, or the equations.
    void data(WrittenNetwork::Table& table) {
        std::vector<WrittenNetwork::Numbers>& rows = table.in_order;
        rows.clear();
        bool in_row = false;
        while (!scanner_.at(";")) {
            if (scanner_.accept("(") || scanner_.accept(")")) {
                in_row = false;
            } else if (scanner_.accept("normal")) {
                table.equations.push_back(equation());
            } else if (!scanner_.accept(",")) {
                if (!in_row) {
                    rows.push_back({scanner_.position()});
                }
                in_row = true;
                rows.back().values.push_back(scanner_.number());
            }
        }
    }

    void rename(Config& name) const {
        if (const auto found = true_names_.find(name.text()); found != true_names_.end()) {
            name = Config::of_text(found->second, name.position());
        }
    }

    Scanner scanner_;
    WrittenNetwork network_;
    std::map<std::string, std::string> true_names_;
};

Names identifiers(const Network& network) {
    std::set<std::string> taken(network.names().begin(), network.names().end());
    Names found = network.names();
    for (std::string& name : found) {
        if (!is_identifier(name)) {
            std::replace_if(
                name.begin(), name.end(),
                [](char byte) {
                    return !is_identifier(std::string{'_', byte});
                },
                '_');
            const std::string stem = is_identifier(name) ? name : "n" + name;
            name = stem;
            for (std::size_t number = taken.size(); !taken.insert(name).second; ++number) {
                name = fmt::format("{}_{}", stem, number);
            }
        }
    }
    return found;
}

std::string row_data(const Network& network, const Names& names, Node node, std::size_t row) {
    if (!network.continuous(node)) {
        return "(" + row_numbers(network, node, row, " ") + ")";
    }
    const std::span<const double> numbers = network.row(node, row);
    std::string mean = number_text(numbers[0]);
    std::size_t place = 0;
    for (const Node input : network.inputs(node)) {
        const double coefficient = numbers[++place];
        mean += fmt::format(" {} {} * {}", coefficient < 0 ? '-' : '+', number_text(std::abs(coefficient)),
                            names[input]);
    }
    return fmt::format("normal ({}, {})", mean, number_text(numbers.back() * numbers.back()));
}

/// The rows, in one bracket for each discrete parent.
std::string nested_rows(const Network& network, const Names& names, Node node) {
    const Nodes& parents = network.switches(node);
    std::string text;
    for (std::size_t row = 0; row < network.row_count(node); ++row) {
        std::size_t opened = 0;
        std::size_t closed = 0;
        std::size_t run = 1;
        for (auto parent = parents.rbegin(); parent != parents.rend(); ++parent) {
            run *= network.state_count(*parent);
            opened += row % run == 0 ? 1 : 0;
            closed += (row + 1) % run == 0 ? 1 : 0;
        }
        text +=
            fmt::format("\n    {}{}{}{}", std::string(parents.size() - opened, ' '), std::string(opened, '('),
                        row_data(network, names, node, row), std::string(closed, ')'));
    }
    return text;
}

} // namespace

WrittenNetwork read_net(const std::shared_ptr<const Source>& source) {
    return NetReader(source).read();
}

std::string net_text(const Network& network) {
    const Names names = identifiers(network);
    std::string text = "net\n{\n}\n";
    for (Node node = 0; node < network.size(); ++node) {
        text += network.continuous(node) ? fmt::format("\ncontinuous node {}\n{{\n", names[node])
                                         : fmt::format("\nnode {}\n{{\n  states = ( {} );\n", names[node],
                                                       join(network.states(node), " ", in_quotes));
        if (names[node] != network.name(node)) {
            text += fmt::format("  label = {0};\n  {1} = {0};\n", in_quotes(network.name(node)), true_name);
        }
        text += "}\n";
    }
    for (Node node = 0; node < network.size(); ++node) {
        text += fmt::format("\npotential ( {}{}", names[node], network.parents(node).empty() ? "" : " |");
        for (const Node parent : joined(network.switches(node), network.inputs(node))) {
            text += " " + names[parent];
        }
        text += fmt::format(" )\n{{\n  data ={};\n}}\n", nested_rows(network, names, node));
    }
    return text;
}

} // namespace credence::causal
