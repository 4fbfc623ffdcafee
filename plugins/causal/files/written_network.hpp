#pragma once

#include "network/network.hpp"

namespace credence::causal {

/// A network as a file or a pipeline states it, not yet checked.
struct WrittenNetwork {
    struct Variable {
        Config name;
        std::vector<Config> states{};
        bool continuous = false;
    };

    struct Equation {
        Position position;
        double intercept = 0;
        /// Parents with their coefficients.
        std::vector<std::pair<Config, double>> terms{};
        double sd = 0;
    };

    struct Numbers {
        Position position;
        std::vector<double> values{};
        /// If they are one row, named by these states of the parents.
        std::vector<Config> states{};
    };

    struct Table {
        Config child;
        std::vector<Config> parents{};
        /// Rows in order, or the whole table in one piece.
        std::vector<Numbers> in_order{};
        /// Whether that one piece has the child changing slowest, not fastest.
        bool transposed = false;
        std::vector<Numbers> named{};
        /// For the rows that are not given.
        std::optional<Numbers> fallback{};
        /// Of a continuous child, in the order of rows.
        std::vector<Equation> equations{};
    };

    std::vector<Variable> variables;
    std::vector<Table> tables;
    /// Whether a row may hold counts in place of probabilities.
    bool takes_counts = false;
    std::vector<std::string> notes{};

    /// aGrUM writes XDSL and UAI with the first parent changing fastest, against both formats.
    void take_agrum_order();
    /// Throws InputError. Normalises the rows, and warns if that changes one noticeably.
    [[nodiscard]] Network assemble(std::vector<std::string>& warnings);
};

/// Whether numbers that should sum to 1 do, but for their rounding.
bool sums_to_one(std::span<const double> numbers);

/// One row of a node's table, with all digits.
std::string row_numbers(const Network& network, Node node, std::size_t row, std::string_view separator);

/// The readers throw InputError.
WrittenNetwork read_bif(const std::shared_ptr<const Source>& source);
/// XMLBIF or XDSL.
WrittenNetwork read_xml(const std::shared_ptr<const Source>& source);
WrittenNetwork read_uai(const std::shared_ptr<const Source>& source);
WrittenNetwork read_net(const std::shared_ptr<const Source>& source);
std::string bif_text(const Network& network);
std::string xmlbif_text(const Network& network);
std::string net_text(const Network& network);

} // namespace credence::causal
