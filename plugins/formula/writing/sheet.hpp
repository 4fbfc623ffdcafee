#pragma once

#include "design/lets.hpp"
#include "writing/overrides.hpp"

namespace credence::formula {

/// The ordinary model that is being written. A coefficient has its column's name, so parameters get hidden
/// names, and `keep` gives those of the results. Every method throws InputError.
class Sheet {
public:
    explicit Sheet(const FrontEndSetup& setup);

    /// Each gives the parameter's name in the model. Without a `prior` of the user's, it has the `preset`.
    std::string declare(const std::string& name, const Config* prior, const std::string& preset,
                        const std::string& brackets = {});
    /// For one whose prior is part of the model's structure, and so no default.
    std::string declare_latent(const std::string& name, const std::string& prior,
                               const std::string& brackets);
    /// These two keep it too. The first of `keys` that has a prior gives it.
    std::string add_shown(const std::string& name, const std::vector<std::string>& keys,
                          const std::string& preset);
    std::string add_positive(const std::string& name, const std::vector<std::string>& keys,
                             const std::string& preset);
    /// What messages call it, if not the name that it was declared with.
    void call(const std::string& hidden, const std::string& shown) { model_.shown_names[hidden] = shown; }

    /// Gives its place, for `amend`.
    std::size_t keep(std::string name, const std::string& expression);
    void amend(std::size_t place, const std::string& expression) { kept_[place].second = expression; }
    /// For single effects, which results list last.
    void keep_last(const std::string& name, const std::string& expression) {
        last_.emplace_back(name, expression);
    }

    void add_likelihood(const std::string& outcome, const std::string& call, const Position& position);
    /// Steps may ask for the outcome by that name too.
    void add_outcome_name(const std::string& name, const std::string& outcome) {
        model_.outcome_names[name] = outcome;
    }
    void set_linear_predictor(const std::string& outcome, const std::string& let) {
        model_.linear_predictors[outcome] = let;
    }
    /// It serves if the user gives no `series`.
    void suggest_series(const std::string& time, const std::string& by);
    void warn(const std::string& warning);
    [[nodiscard]] std::size_t warning_count() const { return model_.warnings.size(); }

    /// With the user's own sections.
    ExpandedModel finish() &&;

    const FrontEndSetup& setup;
    Lets lets;
    Overrides overrides;

private:
    using Entries = std::vector<Config::Entry>;

    /// With the names in the results replaced by what they stand for. Those in `hidden_by` stay.
    [[nodiscard]] Config in_model_names(const Config& expression,
                                        const std::set<std::string>& hidden_by) const;
    void add_own_parameters();
    [[nodiscard]] Entries all_lets() const;
    [[nodiscard]] Entries all_kept();

    ExpandedModel model_;
    Entries priors_;
    Entries likelihoods_;
    std::vector<Lets::Line> kept_;
    std::vector<Lets::Line> last_;
    std::set<std::string> kept_names_;
    Config series_;
};

} // namespace credence::formula
