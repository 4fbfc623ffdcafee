#include "answer.hpp"

#include "embed.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

namespace credence::report {

namespace {

constexpr std::size_t most_rows = 24;

const std::string* text_named(const Results& results, std::string_view name) {
    const auto found = std::ranges::find(results.values, name,
                                         [](const auto& one) -> std::string_view { return one.first; });
    return found != results.values.end() ? std::get_if<std::string>(&found->second.content()) : nullptr;
}

/// Any step may give the text `answer`, or say with `about` what its numbers mean.
std::string answer_of(const StepReport& step) {
    const std::string* answer = text_named(step.results, "answer");
    const std::string* about = text_named(step.results, "about");
    std::vector<Table> tables;
    if (about != nullptr) {
        Table values{step.id, {}, {{}}};
        for (const auto& [name, value] : step.results.values) {
            if (name == "mean" || name == "sd" || name == "low" || name == "high") {
                values.columns.push_back(name);
                values.rows[0].push_back(value);
            }
        }
        tables.resize(values.columns.empty() ? 0 : 1, values);
        std::ranges::copy_if(step.results.tables, std::back_inserter(tables),
                             [](const Table& table) { return table.rows.size() <= most_rows; });
    }
    return answer == nullptr && tables.empty() ? ""
                                               : fmt::format("<p class=\"fit\">{} {}</p>\n", link_to(step.id),
                                                             escaped(answer != nullptr ? *answer : *about)) +
                                                     join(tables, "", [&](const Table& table) {
                                                         return table_html(table, 1, mass_of(step));
                                                     });
}

/// One of many that follow a distribution with parameters of its own, as a group's effect does.
bool is_one_of_many(const Fit& fit, const Element& element) {
    const Term* prior = fit.model != nullptr && element.is_parameter()
                            ? find_by(fit.model->terms(), &Term::name, element.parameter->name)
                            : nullptr;
    return element.quantity->shape.size() > most_rows / 2 ||
           (prior != nullptr && !prior->parents.empty() && element.quantity->shape.size() > 1);
}

std::string coefficients_of(const Fit& fit) {
    Table table{fit.step.model.empty() ? "main parameters" : fit.step.model,
                {"name", "mean", "sd", "hdi_low", "hdi_high"}};
    std::size_t others = 0;
    for (const Element& one : fit.elements) {
        if (one.wanted && !one.constant && !is_one_of_many(fit, one) && table.rows.size() < most_rows) {
            table.rows.push_back({one.name, one.mean, one.sd, one.interval.low, one.interval.high});
        } else {
            others += one.wanted ? 1 : 0;
        }
    }
    return table.rows.empty()
               ? ""
               : fmt::format("<p class=\"fit\">{} The posterior{}.</p>\n", link_to(fit.step.id),
                             others > 0 ? fmt::format(", without {} more that are listed below", others)
                                        : "") +
                     table_html(table, fit.draws.chains(), fit.settings.mass);
}

} // namespace

std::string answer_html(const RunRecord& record, const std::deque<Fit>& fits) {
    constexpr std::size_t most_fits = 3;
    std::string html;
    for (const StepReport* step : record.steps) {
        html += step->status == StepReport::Status::done ? answer_of(*step) : "";
    }
    for (const Fit& fit : fits) {
        html += fit.of_prior || fits.size() > most_fits ? "" : coefficients_of(fit);
    }
    return html.empty() ? html : R"(<section id="answer"><h2>Answer</h2>)" + html + "</section>\n";
}

} // namespace credence::report
