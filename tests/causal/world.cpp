#include "world.hpp"

#include <credence/detail/lists.hpp>

#include <algorithm>
#include <numeric>

namespace credence::testing {

World::World(Random& random, const Recipe& recipe)
    : observed(recipe.observed), sizes(recipe.observed + recipe.latent), parents(sizes.size()) {
    const Numbers order = shuffled(observed, random);
    for (std::size_t later = 0; later < observed; ++later) {
        for (const std::size_t earlier : shuffled(later, random)) {
            if (random.uniform() < recipe.density) {
                parents[order[later]].push_back(order[earlier]);
            }
        }
    }
    for (std::size_t cause = observed; cause < size(); ++cause) {
        Numbers places = shuffled(observed, random);
        places.resize(random() % 3 == 0 ? 3 : 2);
        for (const std::size_t place : places) {
            parents[order[place]].push_back(cause);
        }
        // The first of the order has no observed parent, so neither arrow closes a cycle.
        if (cause + 1 < size() && random() % 6 == 0) {
            parents[cause].push_back(cause + 1);
        } else if (cause == observed && std::count(places.begin(), places.end(), 0) == 0 &&
                   random() % 2 == 0) {
            parents[cause].push_back(order[0]);
        }
    }
    for (std::size_t& states : sizes) {
        states = 2 + random() % (recipe.most_states - 1);
    }
    for (std::size_t variable = 0; variable < size(); ++variable) {
        std::vector<double>& table = tables.emplace_back();
        for (std::size_t rows = settings(parents[variable]).size(); rows > 0; --rows) {
            std::vector<double> row(sizes[variable]);
            for (double& cell : row) {
                cell = random.uniform() < recipe.zeros ? 0 : 0.05 + random.exponential();
            }
            row[random() % row.size()] += 0.05;
            const double sum = std::accumulate(row.begin(), row.end(), 0.0);
            for (const double cell : row) {
                table.push_back(cell / sum);
            }
        }
    }
}

bool World::has_edge(std::size_t from, std::size_t to) const {
    return std::count(parents[to].begin(), parents[to].end(), from) > 0;
}

Numbers World::ancestors(Numbers variables) const {
    for (std::size_t place = 0; place < variables.size(); ++place) {
        for (const std::size_t parent : parents[variables[place]]) {
            if (!contains(variables, parent)) {
                variables.push_back(parent);
            }
        }
    }
    return variables;
}

bool World::separates(std::size_t first, std::size_t second, const Numbers& given) const {
    Numbers named = given;
    named.insert(named.end(), {first, second});
    Numbers reached{first};
    for (std::size_t place = 0; place < reached.size(); ++place) {
        for (const std::size_t child : ancestors(named)) {
            Numbers family = parents[child];
            family.push_back(child);
            for (const std::size_t member : contains(family, reached[place]) ? family : Numbers()) {
                if (!contains(reached, member) && !contains(given, member)) {
                    reached.push_back(member);
                }
            }
        }
    }
    return !contains(reached, second);
}

std::vector<Setting> World::settings(const Numbers& variables) const {
    std::vector<Setting> all(1);
    for (const std::size_t variable : variables) {
        std::vector<Setting> longer;
        for (Setting& setting : all) {
            for (std::size_t state = 0; state < sizes[variable]; ++state) {
                setting[variable] = state;
                longer.push_back(setting);
            }
        }
        all = std::move(longer);
    }
    return all;
}

double World::weight(const Setting& all, const Setting& set) const {
    double product = 1;
    for (const auto& [variable, state] : all) {
        std::size_t row = 0;
        for (const std::size_t parent : parents[variable]) {
            row = row * sizes[parent] + all.at(parent);
        }
        product *= !set.contains(variable)     ? tables[variable][row * sizes[variable] + state]
                   : set.at(variable) == state ? 1
                                               : 0;
    }
    return product;
}

double World::probability(const Setting& event, const Setting& set) const {
    Setting all = merged(event, set);
    Numbers free = first_numbers(size());
    std::erase_if(free, [&](std::size_t variable) { return !all.emplace(variable, 0).second; });
    for (double sum = 0;;) {
        sum += weight(all, set);
        auto next = free.begin();
        for (; next != free.end() && ++all[*next] == sizes[*next]; ++next) {
            all[*next] = 0;
        }
        if (next == free.end()) {
            return sum;
        }
    }
}

std::string World::dag_step() const {
    std::string edges;
    for (std::size_t variable = 0; variable < size(); ++variable) {
        for (const std::size_t parent : parents[variable]) {
            edges += variable_name(parent) + " -> " + variable_name(variable) + ", ";
        }
    }
    Numbers latent(size() - observed);
    std::iota(latent.begin(), latent.end(), observed);
    return "  - dag: {edges: [" + edges + "], nodes: " + yaml(first_numbers(size())) +
           ", latent: " + yaml(latent) + "}\n";
}

std::string World::network_step() const {
    std::string text = "  - network:\n      nodes:\n";
    for (std::size_t variable = 0; variable < size(); ++variable) {
        text += "        " + variable_name(variable) + ": {states: [";
        for (std::size_t state = 0; state < sizes[variable]; ++state) {
            text += "s" + std::to_string(state) + ", ";
        }
        text += "], parents: " + yaml(parents[variable]) + ", table: [";
        for (std::size_t cell = 0; cell < tables[variable].size(); ++cell) {
            text += (cell % sizes[variable] == 0 ? "[" : "") + number_text(tables[variable][cell]) +
                    ((cell + 1) % sizes[variable] == 0 ? "], " : ", ");
        }
        text += "]}\n";
    }
    return text;
}

std::string World::exact_table(const std::string& column, double cases) const {
    std::string text;
    for (std::size_t variable = 0; variable < observed; ++variable) {
        text += variable_name(variable) + ",";
    }
    text += column + "\n";
    for (const Setting& setting : settings(first_numbers(observed))) {
        for (const auto& entry : setting) {
            text += "s" + std::to_string(entry.second) + ",";
        }
        text += number_text(cases * probability(setting)) + "\n";
    }
    return text;
}

std::string World::exact_data(double cases) const {
    return "data: " + write_file(fresh_folder() / "exact.csv", exact_table("n", cases)).string() + "\n";
}

std::string variable_name(std::size_t variable) {
    return "v" + std::to_string(variable);
}

std::string yaml(const Numbers& variables) {
    std::string text;
    for (const std::size_t variable : variables) {
        text += (text.empty() ? "" : ", ") + variable_name(variable);
    }
    return "[" + text + "]";
}

std::string yaml(const Setting& setting) {
    std::string text;
    for (const auto& [variable, state] : setting) {
        text += (text.empty() ? "" : ", ") + variable_name(variable) + ": s" + std::to_string(state);
    }
    return "{" + text + "}";
}

Numbers first_numbers(std::size_t count) {
    Numbers numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

Numbers shuffled(std::size_t count, Random& random) {
    Numbers numbers = first_numbers(count);
    for (std::size_t left = count; left > 1; --left) {
        std::swap(numbers[left - 1], numbers[random() % left]);
    }
    return numbers;
}

Numbers subset(const Numbers& all, std::size_t bits) {
    Numbers chosen;
    for (std::size_t place = 0; place < all.size(); ++place) {
        if ((bits >> place & 1U) != 0) {
            chosen.push_back(all[place]);
        }
    }
    return chosen;
}

Setting merged(Setting first, const Setting& second) {
    first.insert(second.begin(), second.end());
    return first;
}

RunReport attempt(const std::string& pipeline) {
    return Pipeline::from_text(pipeline).run({.out = fresh_folder()});
}

std::string failure(const std::string& pipeline) {
    try {
        for (const StepReport& step : attempt(pipeline).steps) {
            if (step.status == StepReport::Status::failed) {
                return step.error;
            }
        }
    } catch (const InputError& error) {
        return error.report();
    }
    return "accepted";
}

std::string warnings_of(const StepReport& step) {
    return std::accumulate(step.results.warnings.begin(), step.results.warnings.end(), std::string());
}

bool truth(const Value& value) {
    return std::get<bool>(value.content());
}

} // namespace credence::testing
