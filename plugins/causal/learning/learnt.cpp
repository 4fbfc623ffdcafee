#include "learning/learnt.hpp"

#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::causal {

Option pseudo_count_option() {
    return {.name = "pseudo_count",
            .type = Option::Type::number,
            .preset = "0",
            .help = "Added to every cell's count, so that what was not seen stays possible.",
            .range = {0, 1e15, true, true}};
}

void report_learnt(Results& results, const Network& network, const Tables& counts, double log_likelihood,
                   double cases, double pseudo_count) {
    results.set("log_likelihood", log_likelihood);
    results.set("parameters", network.parameter_count());
    results.set("bic", log_likelihood - static_cast<double>(network.parameter_count()) * std::log(cases) / 2);
    if (network.by_kind(network.order()).first.empty()) {
        return;
    }
    Table& table = results.add_table("tables", {"variable", "given", "state", "probability", "count"});
    std::size_t cells = 0;
    std::size_t empty_rows = 0;
    std::string example;
    for (Node node = 0; node < network.size(); ++node) {
        const std::size_t width = network.state_count(node);
        for (std::size_t row = 0; width > 0 && row < network.row_count(node); ++row) {
            const std::span seen(&counts[node][row * width], width);
            if (total_of(seen) == 0 && ++empty_rows == 1) {
                example = fmt::format("'{}' given {}", network.name(node), network.row_text(node, row));
            }
            cells += width;
            for (std::size_t state = 0; state < width && cells <= limit::result_rows; ++state) {
                table.rows.push_back({network.name(node), network.row_text(node, row),
                                      network.states(node)[state], network.tables[node][row * width + state],
                                      seen[state]});
            }
        }
    }
    if (cells > limit::result_rows) {
        results.warnings.push_back(
            fmt::format("`tables` lists only {} of the {} cells: `write_network` writes them all",
                        table.rows.size(), cells));
    }
    if (empty_rows > 0 && pseudo_count == 0) {
        results.warnings.push_back(
            fmt::format("no case informs {} of the tables' rows, such as that of {}. Such rows are uniform: "
                        "don't trust a query that depends on one",
                        empty_rows, example));
    }
}

} // namespace credence::causal
