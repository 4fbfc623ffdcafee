// Cozman's interchange format, version 0.15, as JavaBayes, bnlearn, aGrUM and pgmpy write it.

#include "files/scanner.hpp"
#include "files/written_network.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

namespace credence::causal {
namespace {

class BifReader {
public:
    explicit BifReader(const std::shared_ptr<const Source>& source)
        : scanner_(source, {{"{", "}", "(", ")", "[", "]", ",", ";", "|"}, {"//"}}) {}

    WrittenNetwork read() && {
        while (!scanner_.at_end()) {
            if (scanner_.accept("network")) {
                while (scanner_.at_word()) {
                    scanner_.skip();
                }
                block([&] { scanner_.refuse("'property' or '}'"); });
            } else if (scanner_.accept("variable")) {
                variable();
            } else if (scanner_.accept("probability")) {
                table();
            } else {
                scanner_.refuse("'network', 'variable' or 'probability'",
                                "the file must be BIF, XMLBIF or Hugin NET; for DOT use the step `dag`");
            }
        }
        return std::move(network_);
    }

private:
    void block(const std::function<void()>& entry) {
        scanner_.expect("{");
        while (!scanner_.accept("}")) {
            if (scanner_.at("property")) {
                skip_property();
            } else if (!scanner_.accept(";")) {
                entry();
            }
        }
        scanner_.accept(";");
    }

    /// Any text, up to a semicolon that is not in quotes.
    void skip_property() {
        const std::string_view rest = scanner_.rest();
        std::size_t end = rest.find_first_of(";\"");
        while (end != std::string_view::npos && rest[end] == '"') {
            const std::size_t closing = rest.find_first_of("\"\n", end + 1);
            const bool closed = closing != std::string_view::npos && rest[closing] == '"';
            end = rest.find_first_of(";\"", (closed ? closing : end) + 1);
        }
        if (end == std::string_view::npos) {
            throw InputError(scanner_.position(), "this property never ends", "close it with ;");
        }
        scanner_.take(end + 1);
    }

    /// Names up to `closer`. Where there are too many, and commas part the right number, they hold spaces.
    std::vector<Config> names(std::string_view closer, std::size_t expected) {
        std::vector<Config> words;
        std::vector<std::pair<std::string, Position>> phrases;
        bool goes_on = false;
        bool quoted = false;
        while (!scanner_.accept(closer)) {
            if (scanner_.accept(",")) {
                goes_on = false;
                continue;
            }
            quoted = quoted || scanner_.rest().starts_with('"');
            words.push_back(scanner_.word(fmt::format("a name or '{}'", closer)));
            if (std::exchange(goes_on, true)) {
                phrases.back().first += " " + words.back().text();
            } else {
                phrases.emplace_back(words.back().text(), words.back().position());
            }
        }
        if (words.size() != expected && phrases.size() == expected && !quoted) {
            words.clear();
            for (auto& [text, position] : phrases) {
                words.push_back(Config::of_text(std::move(text), position));
            }
        }
        return words;
    }

    /// The text on this line before one of the signs, or nothing.
    [[nodiscard]] std::string_view phrase_before(const std::string& signs) const {
        const std::string_view rest =
            scanner_.rest().substr(0, scanner_.rest().find_first_of(signs + "\n\"/"));
        return rest.size() < scanner_.rest().size() &&
                       signs.find(scanner_.rest()[rest.size()]) != std::string::npos
                   ? trimmed(rest)
                   : "";
    }

    /// bnlearn puts no quotes around a name with spaces.
    Config name_before(const std::string& signs) {
        const std::string_view phrase = phrase_before(signs);
        if (phrase.find(' ') == std::string_view::npos) {
            return scanner_.word("a variable's name");
        }
        spaced_.emplace(phrase);
        return scanner_.take(phrase.size());
    }

    Config declared_name() {
        const std::string_view phrase = phrase_before("|,)");
        return spaced_.contains(phrase) ? scanner_.take(phrase.size())
                                        : scanner_.word("a variable's name or ')'");
    }

    void variable() {
        WrittenNetwork::Variable variable{name_before("{")};
        block([&] {
            scanner_.expect("type");
            if (!scanner_.accept("discrete")) {
                scanner_.refuse("'discrete'", "a network's variables have a few states each");
            }
            scanner_.expect("[");
            const Position place = scanner_.position();
            const double count = scanner_.number();
            scanner_.expect("]");
            scanner_.expect("{");
            variable.states = names("}", static_cast<std::size_t>(std::clamp(count, 0.0, 1e9)));
            if (static_cast<double>(variable.states.size()) != count) {
                throw InputError(place, fmt::format("'{}' is said to have {} states, but lists {}",
                                                    variable.name.text(), count, variable.states.size()));
            }
        });
        network_.variables.push_back(std::move(variable));
    }

    void table() {
        scanner_.expect("(");
        WrittenNetwork::Table table{declared_name()};
        scanner_.accept("|");
        while (!scanner_.accept(")")) {
            table.parents.push_back(declared_name());
            scanner_.accept(",");
        }
        table.transposed = true;
        block([&] {
            WrittenNetwork::Numbers numbers{scanner_.position()};
            if (scanner_.accept("(")) {
                numbers.states = names(")", table.parents.size());
                table.named.push_back(with_values(std::move(numbers)));
            } else if (table.in_order.empty() && scanner_.accept("table")) {
                table.in_order.push_back(with_values(std::move(numbers)));
            } else if (!table.fallback && scanner_.accept("default")) {
                table.fallback = with_values(std::move(numbers));
            } else {
                scanner_.refuse("a row, one 'table', one 'default' or '}'");
            }
        });
        network_.tables.push_back(std::move(table));
    }

    WrittenNetwork::Numbers with_values(WrittenNetwork::Numbers numbers) {
        while (!scanner_.at("}") && !scanner_.accept(";")) {
            if (!scanner_.accept(",")) {
                numbers.values.push_back(scanner_.number());
            }
        }
        return numbers;
    }

    Scanner scanner_;
    WrittenNetwork network_;
    std::set<std::string_view> spaced_;
};

/// Not every reader takes quotes, so they are kept for the names that need them.
std::string spelt(const std::string& name) {
    const bool plain = name.find_first_of(" \t\r\n\v\f\"{}()[],;|") == std::string::npos &&
                       name.find("//") == std::string::npos && name.find("/*") == std::string::npos;
    return plain ? name : in_quotes(name);
}

std::string listed(const Names& names) {
    return join(names, ", ", spelt);
}

} // namespace

WrittenNetwork read_bif(const std::shared_ptr<const Source>& source) {
    return BifReader(source).read();
}

std::string bif_text(const Network& network) {
    std::string text = "network unknown {\n}\n";
    for (Node node = 0; node < network.size(); ++node) {
        text +=
            fmt::format("variable {} {{\n  type discrete [ {} ] {{ {} }};\n}}\n", spelt(network.name(node)),
                        network.state_count(node), listed(network.states(node)));
    }
    for (Node node = 0; node < network.size(); ++node) {
        const Nodes& parents = network.parents(node);
        Names names = mapped(parents, [&](Node parent) { return network.name(parent); });
        text += fmt::format("probability ( {}{}{} ) {{\n", spelt(network.name(node)),
                            parents.empty() ? "" : " | ", listed(names));
        for (std::size_t row = 0; row < network.row_count(node); ++row) {
            const States states = network.row_states(node, row);
            for (std::size_t place = 0; place < parents.size(); ++place) {
                names[place] = network.states(parents[place])[states[place]];
            }
            text += fmt::format("  {} {};\n", parents.empty() ? "table" : "(" + listed(names) + ")",
                                row_numbers(network, node, row, ", "));
        }
        text += "}\n";
    }
    return text;
}

} // namespace credence::causal
