#include "model/derive/responses.hpp"

#include "model/compile/drawn_outcome.hpp"
#include "model/compile/indexing.hpp"
#include "model/compiled_model.hpp"
#include "model/derive/group_effects.hpp"
#include "model/derive/intervened.hpp"
#include "model/derive/link_scale.hpp"
#include "model/derive/new_rows.hpp"
#include "model/derive/replicated.hpp"
#include "model/derive/response_rows.hpp"
#include "model/load_data.hpp"

#include <credence/series.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

class ResponseCompiler {
public:
    ResponseCompiler(const ModelSource& source, const Model& model) : model_(model), fitted_(source) {
        for (const Quantity& quantity : model_.quantities().first(fitted_.priors().size())) {
            first_values_.push_back(quantity.first_column);
        }
        for (const Line& line : source.text.likelihoods) {
            fitted_.likelihood(line);
            outcomes_.push_back(Config::of_text(line.name, line.position));
        }
    }

    Responses compile(std::span<const Config> names, bool link = false) {
        Responses responses;
        for (const Config& name : names.empty() ? std::span<const Config>(outcomes_) : names) {
            const auto response = respond(link ? link_of(name) : equation_of(name, drawer_), name.position());
            if (!names.empty() && own_name(name) != plain_name(name)) {
                response->term.name = plain_name(name);
            }
            responses.each.push_back(response);
        }
        return responses;
    }

    Definitions& fitted() { return fitted_; }

    Responses replicate(std::span<const std::string> outcomes) {
        Drawn& seed = drawn_.emplace_back(drawn_seed());
        seed.equation.subject.node = graph_.parameter(first_values_.size(), 1);
        Replicated scope(fitted_, {outcomes.begin(), outcomes.end()}, seed.equation.subject.node, false);
        Responses responses;
        for (const std::string& name : outcomes) {
            const Compiled path = scope.path(name);
            const auto response = respond(equation_holding(Term::Role::likelihood, path), path.position);
            response->is_let = true;
            response->level_numbers.clear();
            response->conditioned = mapped(fitted_.outcome(name)->equation.conditioned,
                                           [](std::uint32_t row) -> std::size_t { return row; });
            responses.each.push_back(response);
        }
        return responses;
    }

    Responses without_future(std::map<std::string, std::vector<std::size_t>> hidden) {
        Drawn& seed = drawn_.emplace_back(drawn_seed());
        seed.equation.subject.node = graph_.parameter(first_values_.size(), 1);
        std::erase_if(hidden, [&](const auto& entry) { return !fitted_.turns().contains(entry.first); });
        const std::vector<std::string> names = mapped(hidden, [](const auto& entry) { return entry.first; });
        Replicated scope(fitted_, {names.begin(), names.end()}, seed.equation.subject.node, false);
        scope.hide_only(std::move(hidden));
        Responses responses;
        for (const Line& line : fitted_.text().likelihoods) {
            responses.each.push_back(
                respond(compile_likelihood(scope, fitted_.as_outcome(line), line.body), line.position));
        }
        return responses;
    }

    PooledResponses predict(std::span<const Config> names, const Continuation& sources,
                            const Position& position, Survey& survey, const Pooling& pooling = {},
                            bool link = false) {
        NewRows& rows = new_rows_.emplace(fitted_, sources, position, survey);
        drawer_ = &rows;
        PooledResponses responses;
        const std::set<std::string> pooled = pool(rows, names, pooling, responses);
        responses.each = compile(names, link).each;
        responses.summarises = rows.summaries().computes_any_anew();
        responses.notes = rows.columns().notes();
        std::ranges::copy(sources.notes, std::back_inserter(responses.notes));
        responses.warnings = rows.columns().warnings();
        std::ranges::copy(rows.warnings(), std::back_inserter(responses.warnings));
        std::ranges::copy(rows.summaries().warnings(), std::back_inserter(responses.warnings));
        const std::optional<Syntax>& time = fitted_.text().series.time;
        for (const auto& [column, labels] : survey.known().unseen) {
            if (rows.continued().contains(column) || (time && time->text == column) ||
                pooled.contains(column)) {
                continue;
            }
            responses.warnings.push_back(
                fmt::format("no fitted row has the {} {}: its rows share a draw from the population", column,
                            some_of(labels)));
        }
        return responses;
    }

    Intervention intervene(std::span<const Config::Entry> settings, const Config& outcome) {
        Intervened changed(fitted_);
        for (const Config::Entry& setting : settings) {
            changed.set(setting);
        }
        const std::string name = own_name(outcome);
        if (changed.is_set(name) && (fitted_.outcome(name) != nullptr || !fitted_.is_let(name))) {
            throw InputError(outcome.position(), fmt::format("'{}' is itself set by the intervention", name),
                             "ask about something that follows from it");
        }
        const Equation before = equation_of(outcome, nullptr);
        const Equation after = equation_of(outcome, &changed);
        Intervention result{.reaches_outcome = changed.causes().moved,
                            .value_count = model_.value_count(),
                            .held = {changed.causes().held.begin(), changed.causes().held.end()},
                            .warnings = changed.warnings()};
        std::ranges::copy(changed.summaries().warnings(), std::back_inserter(result.warnings));
        for (const auto& [fitted, moved] : changed.mediators()) {
            const Position& position = fitted.subject.position;
            Intervention::Moved& mediator = result.mediators.emplace_back(
                Intervention::Moved{respond(fitted, position), respond(moved, position)});
            if (fitted.role == Term::Role::prior) {
                mediator.first_value = first_values_[graph_[fitted.subject.node].parameter];
            } else {
                mediator.first_value = first_values_.emplace_back(result.value_count);
                result.value_count += fitted.subject.shape.size();
            }
        }
        result.outcome = {respond(before, outcome.position(), true),
                          respond(after, outcome.position(), true)};
        return result;
    }

    PooledResponses outcome_under(std::span<const Config::Entry> settings, const Config& outcome,
                                  const Pooling& pooling, std::span<const Config> held,
                                  std::span<const Config::Entry> otherwise) {
        Intervened changed(fitted_, true);
        Intervened other(fitted_, true);
        other.share_unknowns(changed);
        drawer_ = &changed;
        PooledResponses responses;
        pool(changed, {&outcome, 1}, pooling, responses);
        pool(other, {&outcome, 1}, pooling, responses);
        std::ranges::for_each(settings, [&](const Config::Entry& setting) { changed.set(setting); });
        std::ranges::for_each(otherwise, [&](const Config::Entry& setting) { other.set(setting); });
        std::ranges::for_each(held, [&](const Config& mediator) { changed.hold(mediator, other); });
        responses.each = {respond(equation_of(outcome, &changed), outcome.position(), true)};
        drawer_ = nullptr;
        for (const Intervened::Mediator& mediator : changed.mediators()) {
            const std::string& name = mediator.fitted.subject.name;
            if (std::ranges::any_of(other.mediators(),
                                    [&](const auto& one) { return one.fitted.subject.name == name; })) {
                responses.warnings.push_back(fmt::format(
                    "'{}' follows the treatment, and acts on both the mediator and the outcome. No data can "
                    "then tell the natural effects; "
                    "these assume that each row keeps its noise in '{}'. Name it under `through` too",
                    name, name));
            }
        }
        return responses;
    }

    /// Of the outcomes and `let`s named, or of all outcomes. Throws InputError for any other name.
    std::vector<std::string> own_names(std::span<const Config> names) {
        return mapped(names.empty() ? std::span<const Config>(outcomes_) : names, [&](const Config& name) {
            equation_of(name, nullptr);
            return own_name(name);
        });
    }

    /// Of the new rows.
    [[nodiscard]] std::set<std::string> columns_read() {
        return new_rows_ ? new_rows_->columns().names_read() : std::set<std::string>();
    }

private:
    /// Gives the names of the levels of the parameters that it replaces.
    std::set<std::string> pool(Derived& scope, std::span<const Config> names, const Pooling& pooling,
                               PooledResponses& responses) {
        std::set<std::string> parameters;
        std::set<std::string> levels;
        for (const GroupEffect& effect : group_effects(fitted_, own_names(names))) {
            const bool is_own = pooling.groups == Groups::fitted || effect.is_told_by(pooling.known);
            (is_own ? responses.own : responses.pooled).insert(join(effect.columns(), ":"));
            for (const Axis& axis :
                 is_own ? std::span<const Axis>() : fitted_.find(effect.name)->equation.subject.shape.axes) {
                parameters.insert(effect.name);
                levels.insert(axis.levels ? axis.levels->column : "");
            }
        }
        scope.pool(pooling.groups, std::move(parameters));
        return levels;
    }

    Equation link_of(const Config& key) {
        const std::map<std::string, std::string>& lets = fitted_.source().linear_predictors;
        if (const auto let = lets.find(own_name(key)); let != lets.end()) {
            return equation_of(Config::of_text(let->second, key.position()), drawer_);
        }
        const Equation whole = equation_of(key, drawer_);
        Compiled value = linear_predictor(graph_, whole);
        value.name = "the link of " + whole.subject.name;
        return equation_holding(Term::Role::likelihood, value);
    }

    [[nodiscard]] std::string own_name(const Config& key) const {
        const std::map<std::string, std::string>& names = fitted_.source().outcome_names;
        const std::string name = plain_name(key);
        return names.contains(name) ? names.at(name) : name;
    }

    /// Of an outcome or a `let`: in that scope, or else as fitted.
    Equation equation_of(const Config& key, Derived* derived) {
        const std::string name = own_name(key);
        if (derived != nullptr) {
            derived->ask(name);
        }
        if (const Definition* outcome = fitted_.outcome(name)) {
            return derived != nullptr ? derived->likelihood(*outcome) : outcome->equation;
        }
        if (fitted_.find(name) == nullptr) {
            std::vector<std::string> known = fitted_.let_names();
            std::ranges::copy(mapped(outcomes_, &Config::text), std::back_inserter(known));
            std::sort(known.end() - std::ssize(outcomes_), known.end());
            throw InputError(key.position(), fmt::format("'{}' is not an outcome or a `let`", name),
                             suggest(name, known));
        }
        Scope& scope = derived != nullptr ? static_cast<Scope&>(*derived) : fitted_;
        return equation_of_value(scope, Term::Role::likelihood, scope.look_up(name, key.position()));
    }

    std::shared_ptr<PlannedResponse> respond(const Equation& equation, const Position& position,
                                             bool skips_conditioned = false) {
        const std::string& name = equation.subject.name;
        const Definition* outcome = fitted_.outcome(name);
        auto response = std::make_shared<PlannedResponse>();
        response->is_let = outcome == nullptr && equation.role != Term::Role::prior;
        response->term = {equation.role, name, equation.subject.shape, position, equation.call.given};
        response->plan = {fitted_.shared_graph(), equation.call, equation.rows, all_indices(equation.rows)};
        response->divisible = equation.call.knows_its_rows() && !equation.call.ties_rows();
        const ResponseRows rows{fitted_, new_rows_ ? &*new_rows_ : nullptr};
        rows.keep_new_rows(*response, equation);
        if (skips_conditioned && !equation.conditioned.empty()) {
            std::erase_if(response->plan.rows, [&](std::uint32_t row) {
                return std::ranges::binary_search(equation.conditioned, row);
            });
            response->term.shape.axes[0] = {response->plan.rows.size() * equation.subject.shape.axes[0].size /
                                            equation.rows};
        }
        rows.choose_rows(*response, equation);
        rows.add_series(*response, equation);
        if (outcome != nullptr) {
            add_labels(*response, outcome->equation);
        }
        response->incomplete = has_observation_flags(equation.call.recipe);
        response->operand_widths = equation.call.row_widths(equation.rows);
        rows.add_predictors(*response, outcome != nullptr ? fitted_.names_used(outcome->body)
                                                          : fitted_.names_used(name));
        response->plan.first_values = first_values_;
        response->plan.rewrites = fitted_.source().rewrites;
        response->plan.drawn = drawn_;
        response->noisy = !drawn_.empty();
        if (drawer_ != nullptr) {
            response->plan.drawn = drawer_->drawn();
            response->noisy = response->depends_on_noise();
        }
        return response;
    }

    const Model& model_;
    Definitions fitted_;
    Graph& graph_ = fitted_.graph();
    /// Where each parameter node finds its numbers among the values.
    std::vector<std::size_t> first_values_;
    std::vector<Config> outcomes_;
    std::optional<NewRows> new_rows_;
    /// The scope whose unknowns are drawn, if there is one.
    Derived* drawer_ = nullptr;
    /// The unknowns of a replicate.
    std::deque<Drawn> drawn_;
};

} // namespace

DataSources new_sources(const ModelSource& source, const Config& at) {
    std::set<std::string> names_fitted;
    for (const auto& fitted : source.data) {
        for (const Variable& variable : fitted->variables) {
            names_fitted.insert(variable.name);
        }
    }
    return respelled(load_data(at, source), names_fitted);
}

Intervention compile_intervention(const ModelSource& source, const Model& model,
                                  std::span<const Config::Entry> settings, const Config& outcome) {
    return ResponseCompiler(source, model).intervene(settings, outcome);
}

Responses compile_responses(const ModelSource& source, const Model& model, std::span<const Config> names,
                            const Config* at) {
    if (at == nullptr) {
        return ResponseCompiler(source, model).compile(names);
    }
    const DataSources given = new_sources(source, *at);
    const Continuation rows =
        source.text.reads_history
            ? placing(at->position(),
                      [&] { return continuation_of(ResponseCompiler(source, model).fitted(), given); })
            : Continuation{given};
    Survey survey;
    return survey.settle(
        [&] { return ResponseCompiler(source, model).predict(names, rows, at->position(), survey); });
}

PooledResponses responses_at(const Model& model, std::span<const Config> names, const DataSources& rows,
                             const Position& position, const Pooling& pooling, bool link,
                             std::set<std::string>* columns_read) {
    const Continuation sources{rows};
    Survey survey;
    return survey.settle([&] {
        ResponseCompiler compiler(compiled_model_of(model).source(), model);
        PooledResponses responses = compiler.predict(names, sources, position, survey, pooling, link);
        if (columns_read != nullptr) {
            *columns_read = compiler.columns_read();
        }
        return responses;
    });
}

PooledResponses outcome_under(const Model& model, std::span<const Config::Entry> settings,
                              const Config& outcome, const Pooling& pooling, std::span<const Config> held,
                              std::span<const Config::Entry> otherwise) {
    return ResponseCompiler(compiled_model_of(model).source(), model)
        .outcome_under(settings, outcome, pooling, held, otherwise);
}

Responses replicate(const Model& model, std::span<const std::string> outcomes) {
    return ResponseCompiler(compiled_model_of(model).source(), model).replicate(outcomes);
}

Responses without_future(const Model& model, const std::map<std::string, std::vector<std::size_t>>& hidden) {
    return ResponseCompiler(compiled_model_of(model).source(), model).without_future(hidden);
}

Responses forecast(const Model& model, std::span<const Config> names, const Config* at, std::size_t steps) {
    const ModelSource& source = compiled_model_of(model).source();
    const Position position = at != nullptr ? at->position() : Position();
    const DataSources given = at != nullptr ? new_sources(source, *at) : DataSources();
    const Continuation rows = placing(position, [&] {
        const std::vector<std::string> asked = mapped(names, plain_name);
        return future_of(ResponseCompiler(source, model).fitted(), given, at != nullptr ? 0 : steps,
                         {asked.begin(), asked.end()});
    });
    try {
        Survey survey;
        return survey.settle(
            [&] { return ResponseCompiler(source, model).predict(names, rows, position, survey); });
    } catch (const LackingColumn& error) {
        throw InputError(error.position(), error.what(),
                         at != nullptr ? error.hint()
                                       : "give its future values, as in `forecast: {at: future.csv}`; a "
                                         "column of times is named under `series`");
    }
}

} // namespace credence
