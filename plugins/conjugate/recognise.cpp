#include "recognise.hpp"

#include "gaussian.hpp"
#include "pairs.hpp"

#include <credence/detail/lists.hpp>
#include <credence/discrete.hpp>

#include <algorithm>
#include <deque>
#include <set>

namespace credence::conjugate {
namespace {

class Recogniser {
public:
    explicit Recogniser(const Model& model) : model_(model), evaluator_(model.evaluator()) {
        for (const Term& term : model.terms()) {
            if (term.role == Term::Role::potential) {
                refuse(term.position, "the potential '" + term.name + "' takes the prior out of its family");
            }
            if (is_summed(term)) {
                refuse(term.position, "the parameter '" + term.name + "' is discrete");
            }
            if (term.role == Term::Role::prior) {
                parameter_names_.insert(term.name);
            }
        }
        for (std::size_t index = 0; index < model.terms().size(); ++index) {
            if (model.terms()[index].role == Term::Role::prior) {
                add_prior(index);
            } else if (parameter_of(model.terms()[index]) != nullptr) {
                add_likelihood(index);
            }
        }
    }

    [[nodiscard]] Blocks blocks(const StepSetup& setup) const {
        Blocks blocks;
        std::vector<const TermReader*> gaussian_terms;
        for (const Parameter& parameter : parameters_) {
            if (parameter.gaussian) {
                gaussian_terms.push_back(&parameter.prior);
            } else if (parameter.updated) {
                parameter.updated->add_blocks(setup, blocks);
            } else {
                blocks.push_back(unchanged_prior(parameter.prior));
            }
        }
        for (const TermReader& likelihood : gaussian_likelihoods_) {
            gaussian_terms.push_back(&likelihood);
        }
        add_gaussian_blocks(gaussian_terms, model_.value_count(), blocks);
        return blocks;
    }

private:
    /// Likelihoods update it as part of a regression, or through pairs, or not at all.
    struct Parameter {
        TermReader prior;
        bool gaussian = false;
        std::optional<UpdatedPrior> updated{};
    };

    /// One of the parameters on which a term depends.
    [[nodiscard]] const std::string* parameter_of(const Term& term) const {
        if (term.in_turn && term.role == Term::Role::prior) {
            return &term.name;
        }
        const auto found =
            std::find_if(term.parents.begin(), term.parents.end(),
                         [&](const std::string& name) { return parameter_names_.contains(name); });
        return found != term.parents.end() ? &*found : nullptr;
    }

    void add_prior(std::size_t index) {
        const Term& term = model_.terms()[index];
        if (const std::string* parent = parameter_of(term)) {
            refuse(term.call.position,
                   "the prior of '" + term.name + "' is hierarchical: it depends on '" + *parent + "'");
        }
        if (!term.proper) {
            refuse(term.call.position, "the prior of '" + term.name + "' is improper");
        }
        parameters_.push_back({TermReader(model_, index, *evaluator_)});
        owners_.resize(owners_.size() + term.shape.size(), &parameters_.back());
    }

    void add_likelihood(std::size_t index) {
        const Term& term = model_.terms()[index];
        if (!term.call.distribution) {
            refuse(term.call.position, "the likelihood of '" + term.name + "' is custom");
        }
        TermReader likelihood(model_, index, *evaluator_);
        likelihood.find_unknown(model_);
        const auto& gaussian = likelihood.conjugacy().gaussian;
        const bool regression = gaussian && gaussian->mean == likelihood.unknown().name;
        for (std::size_t row = 0; row < term.rows; ++row) {
            if (std::ranges::all_of(TermReader::Row(likelihood, row).outcome(), is_nan)) {
                continue;
            }
            if (regression) {
                join_regression(likelihood, row);
            } else {
                update_by_pair(likelihood, row);
            }
        }
        if (regression) {
            gaussian_likelihoods_.push_back(std::move(likelihood));
        }
    }

    static std::string argument_text(const TermReader& likelihood) {
        return "the " + likelihood.unknown().name + " of " + likelihood.term().call.callee;
    }

    [[noreturn]] static void refuse_prior(const Parameter& parameter, const TermReader& likelihood,
                                          const std::string& needed) {
        const Term& prior = parameter.prior.term();
        refuse(prior.call.position, "as " + argument_text(likelihood) + ", '" + prior.name + "' needs a " +
                                        needed + " prior, and this " + prior.call.callee + " is not one");
    }

    [[noreturn]] static void refuse_both(const Parameter& parameter, const TermReader& likelihood) {
        refuse(likelihood.unknown().position, "the likelihoods of '" + parameter.prior.term().name +
                                                  "' are conjugate to different families");
    }

    void join_regression(const TermReader& likelihood, std::size_t row) {
        for (std::size_t element = 0; element < likelihood.unknown_width(); ++element) {
            likelihood.read_unknown(row, element, coefficients_);
            for (const Coefficient& coefficient : coefficients_) {
                Parameter& parameter = *owners_[coefficient.column];
                if (!parameter.prior.conjugacy().gaussian) {
                    refuse_prior(parameter, likelihood, "normal");
                }
                if (parameter.updated) {
                    refuse_both(parameter, likelihood);
                }
                parameter.gaussian = true;
            }
        }
    }

    /// The value at which a row's argument starts, if the argument is a run of values times one factor.
    /// Nothing if this row's argument is known.
    std::optional<Coefficient> find_run(const TermReader& likelihood, std::size_t row) {
        std::optional<Coefficient> start;
        for (std::size_t element = 0; element < likelihood.unknown_width(); ++element) {
            const double offset = likelihood.read_unknown(row, element, coefficients_);
            if (element == 0 && !coefficients_.empty()) {
                start = coefficients_[0];
            }
            const bool follows = start ? coefficients_.size() == 1 && offset == 0 &&
                                             coefficients_[0].column == start->column + element &&
                                             coefficients_[0].factor == start->factor
                                       : coefficients_.empty();
            if (!follows) {
                refuse(likelihood.unknown().position,
                       argument_text(likelihood) + " is a sum or a rearrangement, and must be one parameter");
            }
        }
        return start;
    }

    const Conjugacy::Pair& find_pair(const TermReader& likelihood, Parameter& parameter) {
        std::string needed;
        for (const Conjugacy::Pair& pair : likelihood.conjugacy().pairs) {
            if (pair.argument != likelihood.unknown().name) {
                continue;
            }
            if (!parameter.updated) {
                parameter.updated = UpdatedPrior::of(parameter.prior, pair.prior);
            }
            if (parameter.updated && parameter.updated->family() == pair.prior && !parameter.gaussian) {
                return pair;
            }
            needed += (needed.empty() ? "" : " or ") + pair.prior;
        }
        if (parameter.updated || parameter.gaussian) {
            refuse_both(parameter, likelihood);
        }
        refuse_prior(parameter, likelihood, needed);
    }

    void update_by_pair(const TermReader& likelihood, std::size_t row) {
        const std::optional<Coefficient> start = find_run(likelihood, row);
        if (!start) {
            return;
        }
        Parameter& parameter = *owners_[start->column];
        const Conjugacy::Pair& pair = find_pair(likelihood, parameter);
        const TermReader& prior = parameter.prior;
        const std::size_t place = start->column - prior.first_column();
        const std::string name = "'" + prior.term().name + "'";
        if (prior.width() != likelihood.unknown_width() || place % prior.width() != 0) {
            refuse(likelihood.unknown().position,
                   argument_text(likelihood) + " must be a whole row of " + name);
        }
        if (pair.scales ? start->factor < 0 : start->factor != 1) {
            refuse(likelihood.unknown().position, argument_text(likelihood) + " is " + name + " times " +
                                                      number_text(start->factor) +
                                                      ", which is not conjugate to " + pair.prior);
        }
        pair.update(TermReader::Row(likelihood, row, start->factor),
                    parameter.updated->arguments(place / prior.width()));
    }

    const Model& model_;
    std::unique_ptr<Evaluator> evaluator_;
    std::set<std::string> parameter_names_;
    std::deque<Parameter> parameters_;
    /// By value.
    std::vector<Parameter*> owners_;
    std::deque<TermReader> gaussian_likelihoods_;
    std::vector<Coefficient> coefficients_;
};

} // namespace

Blocks recognise(const StepSetup& setup) {
    return Recogniser(*setup.model()).blocks(setup);
}

} // namespace credence::conjugate
