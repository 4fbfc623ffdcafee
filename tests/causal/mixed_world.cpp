#include "mixed_world.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/format.h>

#include <numbers>
#include <numeric>

namespace credence::testing {

MixedWorld::MixedWorld(Random& random, std::size_t binary, std::size_t continuous, double density)
    : discrete(random, {.observed = binary, .density = density}), parents(discrete.parents),
      equations(binary + continuous) {
    for (std::size_t variable = binary; variable < equations.size(); ++variable) {
        Numbers& own = parents.emplace_back(shuffled(variable, random));
        std::erase_if(own, [&](std::size_t /*parent*/) { return random.uniform() > density; });
        Numbers switches = own;
        std::erase_if(switches, [&](std::size_t parent) { return parent >= binary; });
        for (const Setting& setting : discrete.settings(switches)) {
            std::vector<double> numbers(equations.size());
            for (const std::size_t parent : own) {
                numbers[parent] = parent < binary ? 0 : random.normal();
            }
            numbers.insert(numbers.end(), {random.normal(), 0.5 + random.uniform()});
            equations[variable][setting] = numbers;
        }
    }
}

const std::vector<double>& MixedWorld::equation(std::size_t variable, const Setting& all) const {
    Setting own = all;
    std::erase_if(own, [&](const auto& entry) { return !contains(parents[variable], entry.first); });
    return equations[variable].at(own);
}

std::string MixedWorld::network_step() const {
    std::vector<std::string> nodes;
    for (const std::size_t variable : first_numbers(size())) {
        Numbers switches = parents[variable];
        std::erase_if(switches, [&](std::size_t parent) { return parent >= discrete.size(); });
        const auto row = [&](const Setting& setting) {
            const std::vector<double>& numbers = equation(variable, setting);
            std::string text = fmt::format("{{Intercept: {}, sd: {}", numbers[size()], numbers.back());
            for (const std::size_t parent : parents[variable]) {
                text += parent < discrete.size() ? "" : fmt::format(", v{}: {}", parent, numbers[parent]);
            }
            return text + "}";
        };
        nodes.push_back(fmt::format(
            "v{}: {{parents: {}, {}}}", variable, yaml(parents[variable]),
            variable < discrete.size()
                ? fmt::format("states: [s0, s1], table: [{}]", fmt::join(discrete.tables[variable], ", "))
                : "equations: [" + join(discrete.settings(switches), ", ", row) + "]"));
    }
    return "  - network: {nodes: {" + join(nodes, ", ") + "}}\n";
}

MixedWorld::Answer MixedWorld::answer(const Setting& given, const std::vector<Reading>& readings,
                                      const std::vector<Reading>& set) const {
    Answer sums{0, std::vector<double>(size()), std::vector<double>(size())};
    for (const Setting& all : discrete.settings(first_numbers(discrete.size()))) {
        double weight = merged(given, all) == merged(all, given) ? discrete.weight(all) : 0;
        std::vector<double> mean(size());
        std::vector<std::vector<double>> covariance(size(), mean);
        for (const std::size_t variable : first_numbers(size())) {
            const auto forced = std::ranges::find(set, variable, &Reading::variable);
            if (variable < discrete.size() || forced != set.end()) {
                mean[variable] = forced != set.end() ? forced->value : static_cast<double>(all.at(variable));
                continue;
            }
            const std::vector<double>& numbers = equation(variable, all);
            mean[variable] = std::inner_product(mean.begin(), mean.end(), numbers.begin(), numbers[size()]);
            for (const std::size_t other : first_numbers(variable + 1)) {
                covariance[variable][other] = covariance[other][variable] =
                    std::inner_product(covariance[other].begin(), covariance[other].end(), numbers.begin(),
                                       other == variable ? numbers.back() * numbers.back() : 0);
            }
        }
        for (const auto& [variable, value, sd] : readings) {
            const std::vector<double> shared = covariance[variable];
            const double variance = shared[variable] + sd * sd;
            const double gap = value - mean[variable];
            weight *= std::exp(-gap * gap / variance / 2) / std::sqrt(2 * std::numbers::pi * variance);
            for (const std::size_t row : first_numbers(size())) {
                mean[row] += shared[row] * gap / variance;
                for (const std::size_t column : first_numbers(size())) {
                    covariance[row][column] -= shared[row] * shared[column] / variance;
                }
            }
        }
        sums.evidence += weight;
        for (const std::size_t variable : first_numbers(size())) {
            sums.means[variable] += weight * mean[variable];
            sums.variances[variable] +=
                weight * (covariance[variable][variable] + mean[variable] * mean[variable]);
        }
    }
    for (const std::size_t variable : first_numbers(size())) {
        sums.means[variable] /= sums.evidence;
        sums.variances[variable] =
            sums.variances[variable] / sums.evidence - std::pow(sums.means[variable], 2);
    }
    return sums;
}

std::vector<std::vector<double>> MixedWorld::draw(std::size_t rows, Random& random) const {
    const std::vector<Setting> settings = discrete.settings(first_numbers(discrete.size()));
    const std::vector<double> weights =
        mapped(settings, [&](const Setting& all) { return discrete.weight(all); });
    std::vector<std::vector<double>> drawn(rows, std::vector<double>(size()));
    for (std::vector<double>& row : drawn) {
        std::size_t place = 0;
        double left = random.uniform();
        for (; place + 1 < weights.size() && left > weights[place]; ++place) {
            left -= weights[place];
        }
        for (const std::size_t variable : first_numbers(size())) {
            if (variable < discrete.size()) {
                row[variable] = static_cast<double>(settings[place].at(variable));
            } else {
                const std::vector<double>& numbers = equation(variable, settings[place]);
                row[variable] = std::inner_product(row.begin(), row.end(), numbers.begin(),
                                                   numbers[size()] + numbers.back() * random.normal());
            }
        }
    }
    return drawn;
}

std::string data_of(const std::vector<std::vector<double>>& rows) {
    std::string text = join(first_numbers(rows[0].size()), ",", variable_name) + "\n";
    for (const std::vector<double>& row : rows) {
        text += fmt::format("{}\n", fmt::join(row, ","));
    }
    return "data: " + write_file(fresh_folder() / "rows.csv", text).string() + "\n";
}

std::size_t number_of(const Value& name) {
    return std::stoul(name.text().substr(1));
}

} // namespace credence::testing
