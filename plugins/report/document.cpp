#include "document.hpp"

#include "answer.hpp"
#include "assets.hpp"
#include "draws/figures.hpp"
#include "embed.hpp"
#include "sweep/figures.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::report {
namespace {

constexpr std::size_t most_nodes = 100;

// The policy forbids every request. Vega compiles its expressions, and a figure is saved through a blob.
constexpr const char* head = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
)";

std::string failure_html(const StepReport& step) {
    return step.status == StepReport::Status::failed
               ? "<pre class=\"failure\">" + escaped(step.error) + "</pre>\n"
               : "<p>Not run, as " + escaped(step.error) + ".</p>\n";
}

Table mixing_table(const Fit& fit) {
    Table table{"draws", {"name", "mean", "sd", "hdi_low", "hdi_high", "ess_bulk", "ess_tail", "rhat"}};
    for (const Element& one : fit.elements) {
        if (one.wanted || one.quantity->shown() || one.trouble > 1) {
            table.rows.push_back({one.name, one.mean, one.sd, one.interval.low, one.interval.high,
                                  one.mixing.ess_bulk, one.mixing.ess_tail, one.mixing.rhat});
        }
    }
    return table;
}

class Writer {
public:
    Writer(const RunRecord& record, const std::deque<Fit>& fits, const Verdict& verdict,
           const std::string& name, StepContext& context)
        : record_(record), fits_(fits), verdict_(verdict), name_(name), context_(context) {}

    std::string write() && {
        const std::string title = escaped(record_.title.empty() ? "Credence report" : record_.title);
        html_ =
            fmt::format("{}<title>{}</title>\n<style>{}</style></head>\n<body>\n", head, title, page_style);
        contents();
        html_ +=
            "<main><h1>" + title + "</h1>\n<noscript><p>Tables and figures need JavaScript.</p></noscript>\n";
        if (!record_.place.empty()) {
            html_ += fmt::format(R"(<p class="place">{} · <a href="../../{}">All runs</a></p>)",
                                 escaped(record_.place), escaped(name_));
        }
        verdict();
        if (record_.runs != nullptr) {
            sweep();
        } else {
            html_ += answer_;
            models();
            for (const StepReport* report : record_.steps) {
                step(*report);
            }
        }
        provenance();
        html_ += fmt::format("</main>\n<script>{}</script>\n</body></html>\n", page_script);
        return std::move(html_);
    }

private:
    void contents() {
        html_ += R"(<nav aria-label="Contents"><a href="#verdict">Verdict</a>)";
        html_ += record_.runs == nullptr ? "" : R"(<a href="#runs">Runs</a>)";
        html_ += answer_.empty() ? "" : R"(<a href="#answer">Answer</a>)";
        html_ += record_.models.empty() ? "" : R"(<a href="#model">Model</a>)";
        for (const StepReport* report : record_.steps) {
            html_ += link_to(report->id);
        }
        html_ += "<a href=\"#run\">This run</a></nav>\n";
    }

    void add(const Figure& figure) {
        context_.progress(1);
        html_ += figure_html(figure, ++figures_);
    }

    void add(const char* heading, const std::vector<Figure>& figures) {
        html_ += figures.empty() ? "" : heading;
        for (const Figure& figure : figures) {
            add(figure);
        }
    }

    void readings(const Judgement& judgement) {
        if (verdict_.judgements.size() > 1 || !verdict_.remark.empty() || !verdict_.unfinished.empty()) {
            html_ += fmt::format("<p class=\"fit\">{} {}</p>", link_to(judgement.fit->step.id),
                                 escaped(judgement.headline));
        }
        html_ += "<dl class=\"readings\">";
        for (const Reading& reading : judgement.readings) {
            html_ +=
                fmt::format(R"(<div class="{}"><dt>{}</dt><dd><b>{}</b> {}</dd></div>)",
                            name_of(reading.level), reading.label, reading.value, escaped(reading.remark));
        }
        html_ += "</dl>\n";
    }

    /// The one figure that best shows the fault.
    void evidence(const Fit& fit) {
        const std::vector<const Element*> worst = fit.worst(2);
        if (const auto pairs = fit.divergent.empty() ? std::nullopt : pairs_figure(fit, 3)) {
            add(*pairs);
        } else if (!worst.empty() && fit.draws.length() > 1) {
            add(trace_figure(fit, worst));
        }
    }

    void messages(std::string_view heading, std::string_view kind, std::span<const Warning> all) {
        if (all.empty()) {
            return;
        }
        html_ += fmt::format(R"(<h3>{}</h3><ul class="{}">)", heading, kind);
        for (const auto& [text, step] : all) {
            const bool named = step->model.empty() || step->id.ends_with("." + step->model);
            html_ += fmt::format("<li>{}{} {}</li>", link_to(step->id),
                                 named ? "" : " (model " + escaped(step->model) + ")", prose(text));
        }
        html_ += "</ul>\n";
    }

    void verdict() {
        html_ += fmt::format(R"(<section id="verdict"><div class="banner {}"><h2>{}</h2>)",
                             name_of(verdict_.level), escaped(verdict_.headline));
        for (const StepReport* report : verdict_.unfinished) {
            html_ += "<p class=\"fit\">" + link_to(report->id) + "</p>" + failure_html(*report);
        }
        for (const Judgement& judgement : verdict_.judgements) {
            readings(judgement);
        }
        html_ += verdict_.remark.empty() ? "</div>\n" : "<p>" + prose(verdict_.remark) + "</p></div>\n";
        if (!verdict_.judgements.empty() && verdict_.judgements[0].level != Level::good &&
            verdict_.judgements[0].fit->markov) {
            evidence(*verdict_.judgements[0].fit);
        }
        messages("What is wrong, and what to do next", "warnings", verdict_.warnings);
        messages("Notes", "notes", verdict_.notes);
        html_ += "</section>\n";
    }

    void models() {
        if (record_.models.empty()) {
            return;
        }
        html_ +=
            fmt::format(R"(<section id="model"><h2>{}</h2>)", record_.models.size() > 1 ? "Models" : "Model");
        for (const RunRecord::Entry& entry : record_.models) {
            html_ += entry.name.empty() ? "" : "<h3>" + escaped(entry.name) + "</h3>";
            html_ += "<div class=\"model\"><pre>" + escaped(entry.text) + "</pre>";
            if (const std::size_t terms = entry.model->terms().size(); terms > most_nodes) {
                html_ += fmt::format("<p>A graph of its {} nodes would be too large to read.</p>", terms);
            } else if (terms > 0) {
                html_ += plates_html(*entry.model, ++figures_);
            }
            html_ += "</div>\n";
        }
        html_ += "</section>\n";
    }

    /// Whether a step that read these draws has results that pass the test.
    [[nodiscard]] bool shown_later(const Fit& fit, const std::function<bool(const Results&)>& test) const {
        return std::any_of(record_.steps.begin(), record_.steps.end(), [&](const StepReport* later) {
            return later->status == StepReport::Status::done && contains(later->sources, fit.step.id) &&
                   test(later->results);
        });
    }

    void draws(const Fit& fit) {
        const bool lags_shown = shown_later(fit, [](const Results& results) {
            return std::any_of(results.figures.begin(), results.figures.end(),
                               [](const Figure& figure) { return contains(figure.table.columns, "lag"); });
        });
        const bool is_checked = shown_later(fit, [](const Results& results) {
            return std::ranges::any_of(
                results.tables, [](const Table& other) { return contains(other.columns, "replicated"); });
        });
        const Table table = mixing_table(fit);
        const bool listed = shown_later(fit, [&](const Results& results) {
            return std::any_of(results.tables.begin(), results.tables.end(), [&](const Table& other) {
                return contains(other.columns, "rhat") && contains(other.columns, "mean") &&
                       other.rows.size() >= table.rows.size();
            });
        });
        const bool sound =
            std::none_of(verdict_.judgements.begin(), verdict_.judgements.end(),
                         [&](const Judgement& one) { return one.fit == &fit && one.level == Level::bad; });
        // Draws that can't be trusted show their faults first.
        for (const bool posterior : {sound, !sound}) {
            if (posterior) {
                add(fit.markov ? "<h3>Posterior</h3>" : "", posterior_figures(fit));
                add("<h3>The fit and the data</h3>", predictor_figures(fit, context_));
                add("", is_checked ? std::vector<Figure>() : replicate_figures(fit, context_));
            } else {
                add("<h3>Chains</h3>", chain_figures(fit, !lags_shown));
            }
        }
        html_ += fit.markov && !listed ? table_html(table, fit.draws.chains(), fit.settings.mass) : "";
    }

    void open_section(const StepReport& report) {
        std::string facts = report.id == report.plugin ? "" : escaped(report.plugin) + " · ";
        facts += report.sources.empty() ? "" : "from " + join(report.sources, ", ", link_to) + " · ";
        html_ += fmt::format(R"(<section id="step-{0}"><header><h2>{0}</h2><p>{1}{2:.2f} s</p></header>)",
                             escaped(report.id), facts, report.seconds);
    }

    void warnings(const StepReport& report) {
        for (const Warning& warning : verdict_.warnings) {
            html_ += warning.step == &report ? "<p class=\"warning\">" + prose(warning.text) + "</p>" : "";
        }
        if (std::ranges::count(report.results.warnings, report.results.doubt) > 0) {
            html_ += "<p class=\"warning\">" + prose(report.results.doubt) + "</p>";
        }
    }

    /// A step that failed in some runs still has the results of the others.
    void sweep() {
        html_ += R"(<section id="runs"><h2>Runs</h2>)" +
                 runs_html(record_, name_.substr(0, name_.rfind('.'))) + "</section>\n";
        const Runs runs(*record_.runs);
        for (const StepReport* report : record_.steps) {
            open_section(*report);
            warnings(*report);
            for (const Table& table : report->results.tables) {
                add("", figures_across(runs, table));
                html_ += table_html(
                    table, 1,
                    std::ranges::any_of(record_.runs->columns,
                                        [](const std::string& path) { return path.ends_with("prob"); })
                        ? 0
                        : mass_of(*report),
                    name_);
            }
            html_ += "</section>\n";
        }
    }

    void step(const StepReport& report) {
        open_section(report);
        if (report.status != StepReport::Status::done) {
            html_ += failure_html(report) + "</section>\n";
            return;
        }
        warnings(report);
        html_ += values_html(report.results);
        add("", report.results.figures);
        const auto source = std::find_if(fits_.begin(), fits_.end(), [&](const Fit& fit) {
            return contains(report.sources, fit.step.id);
        });
        for (const Table& table : report.results.tables) {
            html_ += table_html(table, source != fits_.end() ? source->draws.chains() : 1, mass_of(report));
        }
        for (const Fit& fit : fits_) {
            if (&fit.step == &report) {
                draws(fit);
            }
        }
        html_ += "</section>\n";
    }

    void provenance() {
        html_ += fmt::format(
            R"(<section id="run"><h2>This run</h2><p>Credence {}, with the seed {}. This is the pipeline{}; )"
            R"(running it repeats the analysis.</p><pre class="resolved">{}</pre>)"
            "<details><summary>Licences of the libraries in this "
            "page</summary><pre>{}</pre></details></section>\n",
            escaped(record_.version), record_.seed,
            record_.runs == nullptr ? " with every default filled in" : "", escaped(record_.resolved),
            escaped(library_notices));
    }

    const RunRecord& record_;
    const std::deque<Fit>& fits_;
    const Verdict& verdict_;
    const std::string& name_;
    StepContext& context_;
    std::string answer_ = record_.runs == nullptr ? answer_html(record_, fits_) : "";
    std::string html_;
    std::size_t figures_ = 0;
};

} // namespace

std::string document(const RunRecord& record, const std::deque<Fit>& fits, const Verdict& verdict,
                     const std::string& name, StepContext& context) {
    return Writer(record, fits, verdict, name, context).write();
}

} // namespace credence::report
