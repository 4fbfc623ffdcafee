#include "writing/equation.hpp"

#include "family/scale.hpp"

#include <fmt/core.h>

namespace credence::formula {

void Equation::want(const Regression& regression, Data& data) {
    Outcome::want(regression.formula.outcome, data);
    Design::want(regression.formula, data);
    for (const auto& part : regression.parts) {
        Design::want(part.second, data);
    }
    // Their gaps may drop rows.
    for (const Predictor& input : regression.family.inputs) {
        data.want(input);
    }
}

Equation::Equation(const Regression& regression, Data& data, Sheet& sheet)
    : regression_(regression), family_(regression.family), observation_(regression.formula.outcome),
      data_(data), sheet_(sheet), outcome_(observation_, family_.outcome, data) {
    name_outcome();
    sheet.lets.modelled.insert(observation_.value.reads.begin(), observation_.value.reads.end());
}

/// An outcome that is computed needs a `let`.
void Equation::name_outcome() {
    const Predictor& outcome = observation_.value;
    const std::vector<std::string>& labels = outcome_.labels;
    const bool takes_labels = family_.outcome == OutcomeKind::ranks || family_.outcome == OutcomeKind::labels;
    const bool is_binary = family_.outcome == OutcomeKind::binary;
    constexpr std::size_t most_labels = 200;
    if (takes_labels && (labels.size() < 2 || labels.size() > most_labels)) {
        throw InputError(outcome.position,
                         fmt::format("the outcome '{}' has {} distinct values, and {} needs from 2 to {}",
                                     outcome.name, labels.size(), family_.name, most_labels));
    }
    std::string expression = outcome.expression;
    name_ = outcome.name;
    if (outcome_.is_text && !takes_labels) {
        if (!is_binary || labels.size() != 2) {
            throw InputError(outcome.position,
                             fmt::format("the outcome '{}' is text, with {} labels, and {} needs {}",
                                         outcome.name, labels.size(), family_.name,
                                         is_binary ? "two" : "numbers"),
                             fmt::format("for the chance of one label, write {} == {} ~ ... with `family: "
                                         "bernoulli`; for all, the family is categorical or ordinal",
                                         expression, quoted_label(labels.back())));
        }
        name_ = sheet_.lets.namer.fresh(outcome.name + "_is_" + labels.back());
        expression += " == " + quoted_label(labels.back());
    } else if (expression == spelled(name_)) {
        return;
    }
    std::erase(name_, '`');
    name_ = name_.ends_with(']') ? sheet_.lets.namer.fresh(name_) : name_;
    if (const std::string column = outcome.reads.empty() ? "" : *outcome.reads.begin();
        is_binary && name_.starts_with(column + "_is_")) {
        sheet_.add_outcome_name(column, name_);
    }
    sheet_.lets.lines.emplace_back(name_, expression);
    sheet_.lets.outcomes[without_spaces(unwrapped(expression))] = spelled(name_);
}

std::vector<std::string> Equation::label_prefixes() const {
    return family_.outcome != OutcomeKind::labels
               ? std::vector{regression_.prefix}
               : mapped(std::span(outcome_.labels).subspan(1),
                        [&](const std::string& label) { return regression_.prefix + label + "_"; });
}

void Equation::add_vector(const Family::Parameter& parameter, const PredictorWriter& predictor) {
    const std::string name = regression_.prefix + parameter.name;
    const Config* own = sheet_.overrides.find({name});
    // As in brms, a prior of one number serves each threshold.
    const bool needs_order =
        own != nullptr && parameter.role == Role::thresholds && !sheet_.overrides.is_of_whole_vector(*own);
    const Config in_order =
        needs_order ? Config::of_text("ordered(" + own->text() + ")", own->position()) : Config();
    const Config size = Config::of_text(filled(parameter.size, meanings_));
    const std::string shift =
        parameter.role == Role::plain ? "" : predictor.shift(parameter.role == Role::thresholds ? "+" : "-");
    const std::string hidden = meanings_[parameter.name] =
        sheet_.declare(shift.empty() ? name : "centred_" + name, needs_order ? &in_order : own,
                       filled(parameter.prior, facts_),
                       fmt::format("[{}]", sheet_.setup.evaluate({&size, 1}, {})[0].numbers[0]));
    sheet_.call(hidden, shift.empty() ? name : name + " (centred)");
    sheet_.keep(name, hidden + shift);
}

void Equation::add_parameter(const Family::Parameter& parameter, const PredictorWriter& predictor) {
    const std::string name = regression_.prefix + parameter.name;
    const std::string preset = filled(parameter.prior, facts_);
    if (!parameter.size.empty()) {
        add_vector(parameter, predictor);
    } else if (parameter.role != Role::error_sd || !observation_.errors || observation_.more_noise) {
        meanings_[parameter.name] = parameter.range.lower == 0 ? sheet_.add_positive(name, {name}, preset)
                                                               : sheet_.add_shown(name, {name}, preset);
    }
}

void Equation::add_errors() {
    if (!observation_.errors) {
        return;
    }
    const auto noise = std::ranges::find(family_.parameters, Role::error_sd, &Family::Parameter::role);
    if (noise == family_.parameters.end()) {
        throw InputError(observation_.errors->position,
                         fmt::format("the family {} has no sd for known errors to replace", family_.name));
    }
    if (regression_.parts.contains(noise->name) && !observation_.more_noise) {
        throw InputError(observation_.errors->position,
                         fmt::format("known errors replace '{}', which has a formula", noise->name),
                         "to have both, write se(s, sigma=TRUE)");
    }
    const std::string errors = as_operand(observation_.errors->expression);
    meanings_[noise->name] = observation_.more_noise
                                 ? fmt::format("sqrt({}^2 + {}^2)", errors, meanings_.at(noise->name))
                                 : errors;
}

void Equation::add_linear(std::span<const PredictorWriter> predictors) {
    Lets& lets = sheet_.lets;
    const auto define = [&](const std::string& wish, const std::string& expression) {
        return lets.lines.emplace_back(lets.namer.fresh(wish), expression).first;
    };
    const std::string name = regression_.prefix + "linear";
    std::string& linear = meanings_["linear"];
    if (family_.outcome == OutcomeKind::labels) {
        std::string columns = "0";
        for (std::size_t place = 0; const std::string& prefix : label_prefixes()) {
            columns += ", " + define(prefix + "linear", predictors[place++].sum());
        }
        const Formula& formula = regression_.formula;
        const bool has_rows = !formula.fixed.terms.empty() || !formula.groups.empty() ||
                              !formula.curves.empty() || !formula.offsets.empty();
        linear = define(name, has_rows ? "columns(" + columns + ")" : "[" + columns + "]");
    } else if (const std::string shift = predictors[0].shift("+");
               family_.intercepts() != nullptr && !shift.empty()) {
        linear = define("centred_" + name, predictors[0].sum());
        define(name, linear + shift);
    } else {
        linear = define(name, predictors[0].sum());
    }
    sheet_.set_linear_predictor(name_, lets.lines.back().first);
    meanings_.try_emplace("linked", family_.link->undone(linear));
}

std::string Equation::as_observed(std::string call) const {
    const auto wrap =
        [&](const char* wrapper,
            std::initializer_list<std::pair<const char*, const std::optional<Predictor>*>> parts) {
            std::string arguments;
            for (const auto& [name, part] : parts) {
                arguments +=
                    *part ? fmt::format(", {}={}", name, part->value_or(Predictor()).expression) : "";
            }
            call = arguments.empty() ? call : fmt::format("{}({}{})", wrapper, call, arguments);
        };
    wrap("truncated", {{"lower", &observation_.lower}, {"upper", &observation_.upper}});
    wrap("censored", {{"left_censored", &observation_.left},
                      {"right_censored", &observation_.right},
                      {"until", &observation_.until}});
    wrap("weighted", {{"weights", &observation_.weights}});
    return call;
}

void Equation::write() {
    Design design(regression_.formula, outcome_, data_, sheet_.lets);
    const Layout layout(regression_.formula, design, scale_of(family_, outcome_, design.offset),
                        sheet_.overrides);
    const double spread = spread_of(family_, outcome_, design.offset);
    meanings_ = facts_ = facts_of(family_, outcome_, layout.scale, spread);
    meanings_["trials"] = as_operand(observation_.trials.value_or(Predictor()).expression);
    const Family::Parameter* intercepts = family_.intercepts();
    std::vector<PredictorWriter> predictors;
    for (const std::string& prefix : label_prefixes()) {
        predictors
            .emplace_back(sheet_, layout,
                          prefix == regression_.prefix ? std::vector{prefix}
                                                       : std::vector{prefix, regression_.prefix})
            .add_coefficients(intercepts != nullptr,
                              intercepts == nullptr ||
                                  sheet_.overrides.find({regression_.prefix + intercepts->name}) == nullptr);
    }
    for (const Family::Parameter& parameter : family_.parameters) {
        const auto part = regression_.parts.find(parameter.name);
        if (part == regression_.parts.end()) {
            add_parameter(parameter, predictors[0]);
            continue;
        }
        Design own_design(part->second, outcome_, data_, sheet_.lets);
        const Layout own_layout(part->second, own_design, scale_of(parameter, spread), sheet_.overrides);
        const std::string name = regression_.prefix + parameter.name;
        PredictorWriter writer(sheet_, own_layout, {name + "_"});
        writer.add_coefficients();
        writer.add_the_rest();
        meanings_[parameter.name] = sheet_.lets.add(
            name, link_for(parameter.range).undone(sheet_.lets.add(name + "_linear", writer.sum())));
    }
    const bool has_noise = !observation_.errors && std::ranges::count(family_.parameters, Role::error_sd,
                                                                      &Family::Parameter::role) > 0;
    for (const auto& [group, columns] : layout.groups) {
        if (has_noise && group.levels == outcome_.rows.size()) {
            sheet_.warn(fmt::format(
                "each row has its own level of '{}', so the data can't tell that group's sd from sigma",
                group.name));
        }
    }
    std::ranges::for_each(predictors, &PredictorWriter::add_the_rest);
    add_errors();
    add_linear(predictors);
    sheet_.add_likelihood(name_, as_observed(filled(family_.call, meanings_)), observation_.value.position);
}

} // namespace credence::formula
