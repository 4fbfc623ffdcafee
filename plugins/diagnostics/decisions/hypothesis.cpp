#include "decision_figures.hpp"
#include "faults.hpp"
#include "prior_sample.hpp"

#include <credence/diagnostic.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/statistics/columns.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::diagnostics {
namespace {

constexpr double largest_relative_error = 0.3;

const char* strength_of(double bayes_factor) {
    const double ratio = std::max(bayes_factor, 1 / bayes_factor);
    return ratio < 3 ? "bare" : ratio < 10 ? "substantial" : ratio < 100 ? "strong" : "decisive";
}

/// A test of the form `quantity > threshold`, for its figure.
struct Comparison {
    std::string name;
    std::unique_ptr<Expression> quantity;
    double threshold;
};

std::optional<Comparison> comparison_in(const std::string& test, const StepSetup& setup) {
    const std::size_t sign = test.find_first_of("<>");
    if (sign == std::string::npos || sign == 0 || sign != test.find_last_of("<>") ||
        test.find(" and ") != std::string::npos || test.find(" or ") != std::string::npos ||
        test.starts_with("not ")) {
        return std::nullopt;
    }
    const std::string left = test.substr(0, test.find_last_not_of(' ', sign - 1) + 1);
    const std::string right = test.substr(std::min(test.find_first_not_of("= ", sign + 1), test.size()));
    const std::optional<double> left_number = parse_number(left);
    const std::optional<double> right_number = parse_number(right);
    const bool is_sum = right.find_first_of("+-") != std::string::npos;
    const std::string name = right_number  ? left
                             : left_number ? right
                                           : left + " - " + (is_sum ? "(" + right + ")" : right);
    try {
        return Comparison{name, setup.expression(Config::of_text(name)),
                          right_number.value_or(left_number.value_or(0))};
    } catch (const InputError&) {
        // The sign is within brackets.
        return std::nullopt;
    }
}

/// The tests whose figures deserve a warning.
class Doubts {
public:
    /// Gives "lower" or "upper" if the Bayes factor is such a bound.
    const char* add(const std::string& name, const Share& prior, const Share& posterior) {
        if (prior.one_sided() && prior.probability == posterior.probability) {
            undecidable_.add(name);
            return "";
        }
        if (posterior.one_sided()) {
            one_sided_.add(name);
        }
        if (prior.one_sided()) {
            surprising_.add(name);
        }
        if (prior.relative_error() > largest_relative_error ||
            posterior.relative_error() > largest_relative_error) {
            rough_.add(name);
        }
        return posterior.probability == 1 || prior.probability == 0   ? "lower"
               : posterior.probability == 0 || prior.probability == 1 ? "upper"
                                                                      : "";
    }

    void warn(Results& results) const {
        undecidable_.warn("all prior and posterior draws fall on one side of",
                          ", so the odds are only bounds and there is no Bayes factor. A single value has "
                          "probability 0: test a range around it, with `rope` or abs(b) < 0.1",
                          results);
        one_sided_.warn(
            "all posterior draws fall on one side of",
            ", so the posterior odds and the Bayes factor are only bounds, as if one more draw had "
            "fallen on the other: raise `draws` for a sharper bound",
            results);
        surprising_.warn("all prior draws fall on one side of",
                         ", so the prior odds and the Bayes factor are only bounds: check that the priors "
                         "allow both sides",
                         results);
        rough_.warn("few effective draws fall on one side of",
                    ", so the odds have a Monte Carlo error above 30%: raise `draws`", results);
    }

private:
    Offenders undecidable_;
    Offenders one_sided_;
    Offenders surprising_;
    Offenders rough_;
};

class Hypothesis final : public Diagnostic {
public:
    explicit Hypothesis(const StepSetup& setup)
        : text_(setup.options().config("test")), test_(setup.expression(text_)),
          comparison_(comparison_in(text_.text(), setup)) {
        try {
            if (setup.model() == nullptr) {
                throw InputError("the pipeline has no model", "add the model that made the draws");
            }
            prior_.emplace(*setup.model(), *test_);
        } catch (const InputError& error) {
            lose_prior(error);
        }
        if (prior_) {
            require_flags(prior_->probe().numbers);
            for (const std::size_t place : prior_->terms()) {
                if (const Term& term = setup.model()->terms()[place]; term.by_default) {
                    defaults_.add("'" + term.name + "'");
                }
            }
        }
    }

    void diagnose(const Draws& draws, StepContext& context) override {
        const Expression::Values flags = defined_values(*test_, text_, draws);
        require_flags(flags.numbers);
        std::vector<Share> priors(flags.shape.size());
        try {
            priors = prior_ ? prior_->shares(context) : priors;
        } catch (const InputError& error) {
            lose_prior(error);
        }
        Table table{"tests",
                    {"name", "prior_probability", "posterior_probability", "prior_odds", "posterior_odds",
                     "bayes_factor", "bayes_factor_se", "bound", "favours", "strength"}};
        const std::size_t total = draws.chains() * draws.length();
        Doubts doubts;
        for (std::size_t element = 0; element < flags.shape.size(); ++element) {
            const std::string name = expression_name(text_.text(), flags.shape, element);
            const Share& prior = priors.at(element);
            const Share posterior =
                Share::of({std::span(flags.numbers).subspan(element * total, total), draws.chains()});
            const double factor = prior.one_sided() && prior.probability == posterior.probability
                                      ? not_a_number
                                      : posterior.odds() / prior.odds();
            const std::string bound = doubts.add("'" + name + "'", prior, posterior);
            // A lower bound below 1, or an upper bound above it, does not tell which way the data point.
            const bool known = bound == "lower" ? factor > 1 : bound == "upper" ? factor < 1 : factor > 0;
            table.rows.push_back(
                {name, prior.probability, posterior.probability, prior.odds(), posterior.odds(), factor,
                 factor * std::hypot(prior.relative_error(), posterior.relative_error()), bound,
                 known ? Value(factor > 1) : Value(""), known ? strength_of(factor) : ""});
        }
        Results& results = context.results();
        if (!prior_) {
            results.warnings.push_back(lack_of_prior_);
        } else {
            defaults_.warn("the prior odds and the Bayes factor rest on the default priors of",
                           ", which are wide and scaled by the data: give them priors that you believe under "
                           "`priors`, or report the posterior probability alone",
                           results);
        }
        if (context.inputs(Draws::posterior)[0].product == Draws::prior) {
            results.warnings.emplace_back(
                "the draws are the prior's, so the posterior figures only repeat the "
                "prior ones: put a sampler before this step");
        }
        doubts.warn(results);
        if (results.wants_figures) {
            add_figures(table, draws, context);
        }
        report_elements(std::move(table), results);
    }

private:
    void lose_prior(const InputError& error) {
        prior_.reset();
        lack_of_prior_ =
            fmt::format("there are no prior odds and no Bayes factor, as {}: {}", error.what(), error.hint());
    }

    void require_flags(std::span<const double> values) const {
        if (std::any_of(values.begin(), values.end(),
                        [](double value) { return value != 0 && value != 1 && !std::isnan(value); })) {
            throw InputError(text_.position(),
                             fmt::format("'{}' is a number, not true or false", text_.text()),
                             fmt::format("compare it with something, as in `{} > 0`", text_.text()));
        }
    }

    void add_figures(const Table& table, const Draws& draws, StepContext& context) const {
        std::vector<Figure>& figures = context.results().figures;
        figures.push_back(probabilities_figure(table));
        if (!comparison_ || table.rows.size() != 1 || !std::isfinite(comparison_->threshold)) {
            return;
        }
        Expression::Values posterior;
        try {
            posterior = comparison_->quantity->over(draws);
        } catch (const InputError&) {
            // With draws from elsewhere, a sign within brackets shows only now.
            return;
        }
        const HeldDraws prior = prior_ ? prior_->batch(context.random(0)) : HeldDraws({}, 0, 0);
        figures.push_back(updating_figure(
            comparison_->name, comparison_->threshold, posterior.numbers,
            prior_ ? comparison_->quantity->over(prior).numbers : std::vector<double>(), prior.log_weights));
    }

    Config text_;
    std::unique_ptr<Expression> test_;
    std::optional<Comparison> comparison_;
    std::optional<PriorSample> prior_;
    std::string lack_of_prior_;
    Offenders defaults_;
};

} // namespace
} // namespace credence::diagnostics

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DiagnosticDeclaration{
        .name = "hypothesis",
        .help =
            "Gives the prior and posterior probability and odds of a statement, and their ratio, the Bayes "
            "factor, with its strength.",
        .options = {{.name = "test",
                     .help =
                         "An expression that is true or false at each draw: p > 0.8, a[1] > a[2] and b < 0. "
                         "A vector is tested element by element.",
                     .required = true}},
        .make = [](const StepSetup& setup) { return std::make_unique<diagnostics::Hypothesis>(setup); }});
}
