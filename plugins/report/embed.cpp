#include "embed.hpp"

#include "draws/fit.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace credence::report {
namespace {

constexpr std::size_t most_cells = 30'000;
constexpr std::size_t most_cells_by_parameter = 150'000;

void append(std::string& list, std::string_view item) {
    list += list.empty() ? "" : ",";
    list += item;
}

/// No `<` is left to end the element, whatever the text.
std::string data_element(std::string_view json) {
    std::string html = R"(<script type="application/json">)";
    for (const char character : json) {
        html += character == '<' ? std::string_view("\\u003c") : std::string_view(&character, 1);
    }
    return html + "</script>";
}

/// The cells row by row. One that is text, or a number that JSON lacks, is a list of its place in `words`.
std::string table_json(const Table& table, std::span<const std::size_t> rows) {
    std::map<std::string, std::size_t> places{{"nan", 0}, {"inf", 1}, {"-inf", 2}};
    std::map<std::string, std::size_t> text_places;
    std::string words;
    std::string cells;
    for (const std::size_t row : rows) {
        if (table.rows[row].size() != table.columns.size()) {
            continue;
        }
        for (const Value& value : table.rows[row]) {
            if (std::holds_alternative<std::string>(value.content()) ||
                std::holds_alternative<Value::List>(value.content())) {
                const auto [found, added] =
                    text_places.emplace(text_of(value), places.size() + text_places.size());
                if (added) {
                    append(words, json_text(found->first));
                }
                append(cells, fmt::format("[{}]", found->second));
            } else if (const auto* truth = std::get_if<bool>(&value.content())) {
                append(cells, *truth ? "true" : "false");
            } else if (const double number = value.number(); std::isfinite(number)) {
                append(cells, fmt::format("{}", number));
            } else {
                append(cells, fmt::format("[{}]", places.at(number_text(number))));
            }
        }
    }
    const std::string columns = join(table.columns, ",", json_text);
    return fmt::format(R"({{"columns":[{}],"words":[{}],"cells":[{}]}})", columns, words, cells);
}

std::string figure_element(const char* kind, std::string_view json, std::size_t number,
                           std::string_view title, std::string_view caption) {
    return fmt::format(R"(<figure class="{0}" id="figure-{1}"><div class="picture"></div><figcaption>)"
                       "<b>Figure {1}. <span>{2}</span>.</b> {3}</figcaption>{4}</figure>\n",
                       kind, number, escaped(title), prose(caption), data_element(json));
}

/// "county (85) × 2", or nothing for a number.
std::string plate_of(const Term& term) {
    std::string plate;
    for (const Axis& axis : term.shape.axes) {
        const bool rows = plate.empty() && term.role == Term::Role::likelihood;
        plate += plate.empty() ? "" : " × ";
        plate += axis.levels ? fmt::format("{} ({})", axis.levels->column, axis.size)
                 : rows      ? fmt::format("rows ({})", axis.size)
                             : std::to_string(axis.size);
    }
    return plate;
}

/// "normal", "truncated normal".
std::string family_of(const Given& call) {
    const auto inner = std::find_if(call.inner.begin(), call.inner.end(),
                                    [](const Given& given) { return !given.callee.empty(); });
    const bool one_kind =
        inner != call.inner.end() && std::all_of(inner, call.inner.end(), [&](const Given& given) {
            return given.callee.empty() || given.callee == inner->callee;
        });
    return one_kind ? call.callee + " " + inner->callee : call.callee;
}

} // namespace

std::string escaped(std::string_view text) {
    std::string html;
    for (const char character : text) {
        html += character == '<'   ? "&lt;"
                : character == '>' ? "&gt;"
                : character == '&' ? "&amp;"
                : character == '"' ? "&quot;"
                                   : std::string_view(&character, 1);
    }
    return html;
}

std::string link_to(const std::string& id) {
    return fmt::format(R"(<a href="#step-{0}">{0}</a>)", escaped(id));
}

std::string prose(std::string_view text) {
    const std::size_t open = text.find('`');
    const std::size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) {
        return escaped(text);
    }
    return escaped(text.substr(0, open)) + "<code>" + escaped(text.substr(open + 1, close - open - 1)) +
           "</code>" + prose(text.substr(close + 1));
}

std::string table_html(const Table& table, std::size_t chains, double mass, std::string_view run_page) {
    std::vector<std::size_t> rows = indices(table.rows.size());
    const bool ranked = contains(table.columns, "rhat");
    const std::size_t most =
        (ranked ? most_cells_by_parameter : most_cells) / std::max<std::size_t>(1, table.columns.size());
    const char* measure = ranked ? "rhat" : "pareto_k";
    if (contains(table.columns, measure) && rows.size() > most) {
        std::vector<double> scores;
        for (const std::size_t row : rows) {
            const auto* score = std::get_if<double>(&table.at(row, measure).content());
            scores.push_back(score == nullptr ? 0 : std::isnan(*score) ? infinity : *score);
        }
        rows = highest_first(scores);
    }
    rows.resize(std::min(rows.size(), most));
    return fmt::format(
        "<div class=\"table\">{}</div>\n",
        data_element(fmt::format(
            R"({{"name":{},"total":{},"highestRhat":{},"leastEss":{},"mass":{},"runPage":{},"table":{}}})",
            json_text(table.name), table.rows.size(), highest_rhat,
            least_ess_per_chain * static_cast<double>(chains), mass, json_text(run_page),
            table_json(table, rows))));
}

double mass_of(const StepReport& step) {
    const Config* mass = step.entry.entries().empty() ? nullptr : step.entry.entries()[0].value.find("prob");
    return mass != nullptr ? parse_number(mass->text()).value_or(0) : 0;
}

std::string values_html(const Results& results) {
    Table table{"values", {"name", "value"}};
    for (const auto& [name, value] : results.values) {
        table.rows.push_back({name, value});
    }
    return table.rows.empty() ? ""
                              : fmt::format("<dl class=\"values\">{}</dl>\n",
                                            data_element(table_json(table, indices(table.rows.size()))));
}

std::string figure_html(const Figure& figure, std::size_t number) {
    return figure_element("chart",
                          fmt::format(R"({{"specification":{},"table":{}}})", json_text(figure.specification),
                                      table_json(figure.table, indices(figure.table.rows.size()))),
                          number, figure.title, figure.caption);
}

std::string plates_html(const Model& model, std::size_t number) {
    std::string nodes;
    bool any_potential = false;
    for (const Term& term : model.terms()) {
        const auto shown = [&](const std::string& name) { return json_text(model.with_shown_names(name)); };
        const std::string parents = join(term.parents, ",", shown);
        any_potential = any_potential || term.role == Term::Role::potential;
        append(nodes, fmt::format(R"({{"name":{},"role":"{}","family":{},"plate":{},"parents":[{}]}})",
                                  shown(term.name),
                                  term.role == Term::Role::prior        ? "parameter"
                                  : term.role == Term::Role::likelihood ? "observed"
                                                                        : "potential",
                                  json_text(family_of(term.call)), json_text(plate_of(term)), parents));
    }
    return figure_element("plates", "[" + nodes + "]", number, "The model as a graph",
                          std::string("Shaded nodes are observed, and a plate repeats what it holds.") +
                              (any_potential ? " Square nodes are potentials." : ""));
}

} // namespace credence::report
