#include "learning/equations.hpp"

#include "learning/strata.hpp"
#include "limits.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <numbers>

namespace credence::causal {
namespace {

constexpr const char* noise_hint =
    "a continuous variable needs noise of its own: leave it out, or group its values into states";

class EquationFit {
public:
    EquationFit(Network& network, const Cases& cases, Node node)
        : network_(network), cases_(cases), node_(node), inputs_(network.inputs(node)),
          counts_(network.row_count(node)), informed_(counts_.size()) {
        Strata all{Partition(cases)};
        Residuals pooled(all, inputs_, {node});
        pooled.load(0);
        const std::vector<double> fallback = equation(pooled, cases.total, "");
        for (std::size_t row = 0; row < counts_.size(); ++row) {
            set(row, fallback);
        }
        Strata strata{Partition(cases, network.switches(node))};
        Residuals residuals(strata, inputs_, {node});
        for (std::size_t stratum = 0; stratum < strata.size(); ++stratum) {
            const std::size_t row = row_of(strata[stratum][0]);
            counts_[row] = strata.weight(stratum);
            residuals.load(stratum);
            informed_[row] = strata[stratum].size() > inputs_.size() + 1;
            if (informed_[row]) {
                set(row, equation(residuals, counts_[row], " given " + network.row_text(node, row)));
                has_idle_input_ = has_idle_input_ || residuals.rank() < inputs_.size();
            }
            log_likelihood += log_density(strata[stratum], network.row(node, row));
        }
    }

    void report(Table& table, std::vector<std::string>& warnings) const {
        const std::string& name = network_.name(node_);
        for (std::size_t row = 0; row < counts_.size() && table.rows.size() < limit::result_rows; ++row) {
            const std::span<const double> numbers = network_.row(node_, row);
            for (std::size_t place = 0; place < numbers.size(); ++place) {
                table.rows.push_back({name, network_.row_text(node_, row),
                                      place == 0               ? "Intercept"
                                      : place > inputs_.size() ? "sd"
                                                               : network_.name(inputs_[place - 1]),
                                      numbers[place], counts_[row]});
            }
        }
        if (const auto thin = std::ranges::find(informed_, false); thin != informed_.end()) {
            warnings.push_back(fmt::format("too few cases inform {} of the equations of '{}', such as that "
                                           "given {}. The equation of all cases "
                                           "together stands in: don't trust a query that depends on one",
                                           std::ranges::count(informed_, false), name,
                                           network_.row_text(node_, thin - informed_.begin())));
        }
        if (has_idle_input_) {
            warnings.push_back(fmt::format("in an equation of '{}', a parent is constant or follows from the "
                                           "others, so its coefficient is "
                                           "set to 0: don't trust an intervention on it",
                                           name));
        }
    }

    double log_likelihood = 0;

private:
    [[nodiscard]] std::vector<double> equation(const Residuals& residuals, double count,
                                               const std::string& where) const {
        if (residuals.squares(0) == 0) {
            throw InputError(fmt::format("'{}'{} is {}", network_.name(node_), where,
                                         inputs_.empty()
                                             ? "constant"
                                             : "an exact linear function of " + network_.in_words(inputs_)),
                             noise_hint);
        }
        std::vector<double> numbers = residuals.equation(0);
        numbers.push_back(std::sqrt(residuals.squares(0) / count));
        return numbers;
    }

    void set(std::size_t row, const std::vector<double>& numbers) {
        std::ranges::copy(numbers, &network_.tables[node_][row * numbers.size()]);
    }

    [[nodiscard]] std::size_t row_of(std::size_t index) const {
        States states(network_.size());
        for (const Node parent : network_.switches(node_)) {
            states[parent] = cases_.columns[parent][index];
        }
        return network_.row_at(node_, states);
    }

    [[nodiscard]] double log_density(std::span<const std::uint32_t> rows,
                                     std::span<const double> numbers) const {
        const double constant = std::log(2 * std::numbers::pi) / 2 + std::log(numbers.back());
        double sum = 0;
        for (const std::uint32_t index : rows) {
            double error = cases_.numbers[node_][index] - numbers[0];
            for (std::size_t place = 0; place < inputs_.size(); ++place) {
                error -= numbers[1 + place] * cases_.numbers[inputs_[place]][index];
            }
            error /= numbers.back();
            sum -= cases_.weights[index] * (constant + error * error / 2);
        }
        return sum;
    }

    Network& network_;
    const Cases& cases_;
    Node node_;
    Nodes inputs_;
    std::vector<double> counts_;
    Flags informed_;
    bool has_idle_input_ = false;
};

} // namespace

double learn_equations(Network& network, const Cases& cases, Results& results) {
    const Nodes nodes = network.by_kind(indices(network.size())).second;
    if (nodes.empty()) {
        return 0;
    }
    Table& table = results.add_table("equations", {"variable", "given", "parent", "coefficient", "count"});
    double log_likelihood = 0;
    for (const Node node : nodes) {
        const EquationFit fit(network, cases, node);
        fit.report(table, results.warnings);
        log_likelihood += fit.log_likelihood;
    }
    if (table.rows.size() >= limit::result_rows) {
        results.warnings.emplace_back("`equations` lists only the first: `write_network` writes them all");
    }
    return log_likelihood;
}

void require_noise(const Dag& variables, const Cases& cases) {
    Strata all{Partition(cases)};
    const auto is_exact = [&](Node node, const Nodes& given) {
        Residuals residuals(all, given, {node});
        residuals.load(0);
        return residuals.squares(0) == 0;
    };
    Nodes earlier;
    for (const Node node : cases.by_kind(indices(variables.size())).second) {
        if (is_exact(node, earlier)) {
            for (const Node other : Nodes(earlier)) {
                earlier = is_exact(node, without(earlier, {other})) ? without(earlier, {other}) : earlier;
            }
            throw InputError(fmt::format("'{}' is {}", variables.name(node),
                                         earlier.empty()
                                             ? "constant"
                                             : "an exact linear function of " + variables.in_words(earlier)),
                             noise_hint);
        }
        // With more variables than cases, any would be a function of the others.
        if (2 * earlier.size() + 4 < cases.size()) {
            earlier.push_back(node);
        }
    }
}

} // namespace credence::causal
