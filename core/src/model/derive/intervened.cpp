#include "model/derive/intervened.hpp"

#include "model/compile/drawn_outcome.hpp"
#include "model/derive/extension.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

std::pair<double, double> range_of(const std::vector<double>& numbers) {
    std::pair range{infinity, -infinity};
    for (const double number : numbers) {
        range = {std::fmin(range.first, number), std::fmax(range.second, number)};
    }
    return range;
}

} // namespace

void Intervened::set(const Config::Entry& setting) {
    const std::string name = plain_name(setting.key);
    const Compiled whole = fitted_.look_up(name, setting.key.position());
    Compiled old = whole.as_observed();
    old.name = whole.name;
    old.position = whole.position;
    if (fitted_.is_parameter(name)) {
        throw InputError(old.position, fmt::format("'{}' is a parameter, so it can't be set", name),
                         "set a variable of the data, or a `let`");
    }
    known_[name] = {old.levels ? label_setting(old, setting.value) : number_setting(old, setting.value),
                    {.moved = true}};
    set_.insert(name);
    if (fitted_.is_let(name) && graph_[old.node].fixed() && fitted_.outcome(name) == nullptr) {
        if (Inversion inversion(fitted_, name, {}, std::set<std::string>());
            inversion.columns().size() == 1) {
            inversions_.push_back(std::move(inversion));
        }
    }
}

void Intervened::hold(const Config& mediator, Intervened& other) {
    const std::string name = plain_name(mediator);
    std::vector names{name};
    for (const Inversion& inversion : inversions_) {
        if (inversion.decides(name)) {
            names.push_back(inversion.let());
        }
    }
    for (const std::string& one : names) {
        known_[one] = {other.look_up(one, mediator.position()), {.moved = true}};
    }
    if (set_.contains(name) || !other.known_.at(name).second.moved) {
        throw InputError(mediator.position(),
                         fmt::format("'{}' is no mediator: no equation leads to it from the treatment", name),
                         "give it a line of its own, with the treatment as a predictor");
    }
}

Compiled Intervened::parameter(const Definition& definition) {
    if (!is_pooled(definition.name)) {
        return mediate(definition, *definition.value);
    }
    in_progress_.insert(definition.name);
    Compiled value = pooled(definition);
    in_progress_.erase(definition.name);
    return value;
}

Compiled Intervened::label_setting(const Compiled& old, const Config& label) {
    const std::vector<std::string>& labels = old.levels->labels;
    const auto found = std::find(labels.begin(), labels.end(), normalised(label.text()));
    if (found == labels.end()) {
        throw InputError(label.position(), fmt::format("'{}' is not a label of '{}'", label.text(), old.name),
                         suggest(label.text(), labels));
    }
    Compiled value = old;
    value.node =
        graph_.constant(share(std::vector(old.shape.size(), static_cast<double>(found - labels.begin()))));
    value.column = nullptr;
    value.gaps = nullptr;
    return value;
}

Compiled Intervened::number_setting(const Compiled& old, const Config& expression) {
    const auto truth = fitted_.knows(expression.text()) ? std::nullopt : truth_of(expression.text());
    std::vector<double> numbers(old.shape.size(), truth.value_or(0));
    if (!truth) {
        Compiled given = fitted_.expressions().numbers(fitted_.text().expression(expression));
        fitted_.expressions().pairing().line_up(given, old);
        require_complete(given);
        if (!graph_[given.node].fixed() && given.shape.size() == numbers.size() &&
            std::ranges::none_of(fitted_.names_used(fitted_.text().expression(expression)),
                                 [&](const std::string& name) { return fitted_.is_parameter(name); })) {
            // It is made from a predictor whose gaps are estimated.
            return given;
        }
        if (!graph_[given.node].fixed() || (given.shape.rank() > 0 && given.shape.size() != numbers.size())) {
            throw InputError(
                expression.position(),
                fmt::format("{} can be set to a number, or to data of its own shape, but not to {}",
                            old.describe(), given.describe()));
        }
        numbers = items_at(*graph_[given.node].values, all_indices(numbers.size()));
    }
    if (!std::all_of(numbers.begin(), numbers.end(), [](double one) { return std::isfinite(one); })) {
        throw InputError(expression.position(), fmt::format("'{}' must be set to finite numbers", old.name));
    }
    if (graph_[old.node].fixed()) {
        const auto [low, high] = range_of(*graph_[old.node].values);
        if (const auto [least, most] = range_of(numbers); least < low || most > high) {
            warnings_.push_back(fmt::format("'{}' is set to {}, outside the {} to {} of the data, so the "
                                            "result rests on the model's form alone",
                                            old.name, number_text(least < low ? least : most),
                                            number_text(low), number_text(high)));
        }
    }
    Compiled value = old;
    value.node = graph_.constant(share(std::move(numbers)));
    value.column = nullptr;
    if (old.column != nullptr && old.column->numbers && !old.column->labels.empty()) {
        std::map<double, std::string> spellings;
        for (std::size_t row = 0; row < old.shape.size(); ++row) {
            if (!old.column->missing(row)) {
                spellings.emplace((*old.column->numbers)[row], old.column->labels[row]);
            }
        }
        Column& column = spelled_.emplace_back(*old.column);
        column.numbers = graph_[value.node].values;
        for (std::size_t row = 0; row < old.shape.size(); ++row) {
            const double number = (*column.numbers)[row];
            column.labels[row] = spellings.try_emplace(number, number_text(number)).first->second;
        }
        value.column = &column;
    }
    value.gaps = nullptr;
    return value;
}

std::set<std::string> Intervened::columns_of(const std::string& name) const {
    std::set<std::string> names = fitted_.names_used(name);
    std::erase_if(names, [&](const std::string& one) { return fitted_.is_let(one) || !fitted_.knows(one); });
    return names;
}

bool Intervened::is_set(const std::string& name) const {
    const std::set<std::string> columns = columns_of(name);
    const auto follows_setting = [&](const Inversion& inversion) {
        return inversion.let() == name && inversion.total() == nullptr && inversion.columns().size() == 1 &&
               std::ranges::any_of(set_, [&](const std::string& one) { return inversion.decides(one); });
    };
    return set_.contains(name) || std::ranges::any_of(inversions_, follows_setting) ||
           (!columns.empty() && std::includes(set_.begin(), set_.end(), columns.begin(), columns.end()));
}

/// A prior's elements keep their labels, whatever becomes of the rows'.
std::optional<Compiled> Intervened::row_labels(const Levels& levels, const Compiled& by_row) {
    std::optional<Compiled> labels = fitted_.row_labels(levels, by_row);
    const bool in_prior = std::ranges::any_of(
        in_progress_, [&](const std::string& name) { return fitted_.is_parameter(name); });
    if (labels && !in_prior && set_.contains(levels.column)) {
        throw InputError(
            by_row.position,
            fmt::format("'{0}' is set, but a vector by '{0}' is paired with the rows as they were observed",
                        levels.column),
            fmt::format("index the vector by the column, as in a[{}]", levels.column));
    }
    return labels;
}

Compiled Intervened::resolve(const std::string& name, const Position& position) {
    if (in_progress_.contains(name)) {
        circular_.insert(name);
        return fitted_.look_up(name, position);
    }
    // An outcome's own equation reads the column that it is made from as observed: for a lag, or a total.
    for (const Inversion& inversion : inversions_) {
        if (inversion.decides(name) && in_progress_.contains(inversion.let()) && !set_.contains(name)) {
            if (!inversion.reaches(name) && inversion.total() == nullptr) {
                warnings_.push_back(fmt::format("'{}' stays as observed in the equation of '{}', so a change "
                                                "does not pass from row to row",
                                                name, inversion.let()));
            }
            causes_.held.insert(name);
            return fitted_.look_up(name, position);
        }
    }
    if (!known_.contains(name)) {
        Causes outer = std::exchange(causes_, {});
        Compiled value = define(name, position);
        if (!causes_.moved) {
            // What explains an outcome that stays as observed is not itself held.
            causes_.held = fitted_.outcome(name) != nullptr ? std::set<std::string>() : causes_.held;
            causes_.held.insert(name);
        }
        known_[name] = {std::move(value), std::exchange(causes_, std::move(outer))};
    }
    const auto& [value, own] = known_.at(name);
    causes_.moved = causes_.moved || own.moved;
    causes_.held.insert(own.held.begin(), own.held.end());
    return value;
}

/// A column, or a `let` on the way to it, follows an outcome or a setting that is made from it.
std::optional<Compiled> Intervened::carried(const std::string& name, const Compiled& old) {
    for (auto inversion = inversions_.rbegin(); inversion != inversions_.rend(); ++inversion) {
        const std::string& let = inversion->let();
        if (!inversion->decides(name) || (is_set(let) && !set_.contains(let))) {
            continue;
        }
        in_progress_.insert(name);
        Compiled value = look_up(let, old.position);
        value = inversion->total() != nullptr ? fitted_.expressions().numbers(*inversion->total()) : value;
        value = inversion->reaches(name) ? inversion->solve(name, value, expressions_) : value;
        in_progress_.erase(name);
        if (!causes_.moved) {
            causes_.held.clear();
            continue;
        }
        if (!inversion->reaches(name)) {
            throw inversion->refusal(name);
        }
        if (inversion->total() != nullptr && graph_[value.node].fixed() &&
            range_of(*graph_[value.node].values).first < 0) {
            throw InputError(
                inversion->total()->position,
                fmt::format("'{}' is set above its total in some row, which leaves '{}' below 0", let, name),
                fmt::format("set '{}' too", name));
        }
        expressions_.pairing().line_up(value, old);
        value.shape = old.shape;
        value.along = old.along;
        return value;
    }
    return std::nullopt;
}

Compiled Intervened::define(const std::string& name, const Position& position) {
    const Compiled old = fitted_.look_up(name, position);
    if (std::optional<Compiled> value = carried(name, old)) {
        return *value;
    }
    const Definition* outcome = fitted_.outcome(name);
    return outcome != nullptr && outcome->equation.has_node && !is_set(name) ? mediate(*outcome, old)
                                                                             : as_written(name, position);
}

Equation Intervened::changed(const Definition& definition) {
    const std::string& name = definition.name;
    const Syntax& syntax = definition.body;
    const Equation& fitted = definition.equation;
    Equation equation = fitted;
    in_progress_.insert(name);
    if (fitted.call.is_prior && is_extensible(fitted)) {
        // A process at other inputs is no new prior, but an extension of the fitted one, as at new rows.
        reuses(fitted_.names_used(syntax));
    } else if (fitted.call.given.distribution) {
        equation.call = compile_distribution(expressions_, syntax, fitted.subject.shape, fitted.call.is_prior,
                                             fitted.subject.along);
    } else {
        equation.call.operands = {expressions_.numbers(syntax.children.at(0))};
    }
    in_progress_.erase(name);
    if (!causes_.moved) {
        return fitted;
    }
    if (!fitted.call.given.distribution) {
        throw InputError(
            syntax.position,
            fmt::format("the intervention moves '{}', and {} gives only a density", name, syntax.text),
            "give it a distribution, or ask about a `let` that holds its mean");
    }
    if (fitted_.turns().contains(name)) {
        throw InputError(
            syntax.position,
            fmt::format("the intervention moves '{0}', whose equation reads its own earlier rows, so it "
                        "would pass from row to row",
                        name),
            "compare a `forecast` or a `predict` for each setting, with rows that lack the outcome");
    }
    if (circular_.contains(name)) {
        throw InputError(syntax.position,
                         fmt::format("the equation of '{0}' depends on '{0}' itself, so an intervention "
                                     "can't be carried through it",
                                     name),
                         "each outcome must follow from its causes, with no cycle");
    }
    check_data(graph_, equation.call, nullptr, equation.rows);
    return equation;
}

Compiled Intervened::mediate(const Definition& definition, Compiled value) {
    const Equation& fitted = definition.equation;
    Equation equation = changed(definition);
    if (!causes_.moved) {
        return value;
    }
    mediators_.push_back({fitted, equation});
    if (fitted.role == Term::Role::prior) {
        return draws_ ? as_used(graph_, add_drawn({.equation = std::move(equation), .shared = true})) : value;
    }
    require_whole_predictor(fitted);
    Compiled drawn = value;
    drawn.node =
        draws_ ? add_drawn({.equation = std::move(equation), .shared = true}).node : add_unknown(value.shape);
    return as_predictor(graph_, fitted, value, drawn);
}

/// One that the intervention may reach by another name is not held.
std::optional<Compiled> Intervened::held(const Syntax& argument) {
    std::set<std::string> names = fitted_.names_used(argument);
    std::erase_if(names, [&](const std::string& name) {
        return !set_.contains(name) && fitted_.outcome(name) == nullptr;
    });
    return names.size() == 1 && in_progress_.contains(*names.begin())
               ? fitted_.held_for(*names.begin(), argument)
               : std::nullopt;
}

void Intervened::begins_series(const Syntax& call) {
    const SeriesText& series = fitted_.text().series;
    for (const std::optional<Syntax>* column : {&series.time, &series.by}) {
        if (*column && set_.contains((*column)->text)) {
            throw InputError(call.position,
                             fmt::format("'{}' orders the series, so it can't be set", (*column)->text),
                             "`predict` takes rows at any time");
        }
    }
}

/// Those may be what moves it.
void Intervened::reuses(const std::set<std::string>& names) {
    for (const std::string& name : names) {
        if (fitted_.knows(name) && fitted_.kernel_named(name) == nullptr) {
            look_up(name, {});
        }
    }
}

std::vector<std::string> Intervened::warnings() const {
    std::vector<std::string> all = warnings_;
    for (const std::string& name : set_) {
        std::set<std::string> columns = fitted_.is_let(name) ? columns_of(name) : std::set<std::string>();
        std::erase_if(columns, [&](const std::string& column) { return set_.contains(column); });
        if (columns.size() > 1 && graph_[fitted_.find(name)->value->node].fixed() &&
            std::includes(causes_.held.begin(), causes_.held.end(), columns.begin(), columns.end())) {
            all.push_back(
                fmt::format("'{0}' changes, but '{1}', which it is made from, also enters by another "
                            "way, and there it stays as observed; write those terms with '{0}'",
                            name, fmt::join(columns, "', '")));
        }
    }
    return all;
}

} // namespace credence
