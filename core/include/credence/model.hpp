#pragma once

#include <credence/affine.hpp>
#include <credence/distribution.hpp>
#include <credence/sampler.hpp>

#include <map>

namespace credence {

struct Responses;
struct Substitution;

/// One line of a model's priors, likelihood or potentials, as written.
struct Term {
    enum class Role { prior, likelihood, potential };

    Role role = Role::prior;
    /// The parameter, outcome or potential.
    std::string name{};
    Shape shape{};
    Position position{};
    /// The call, without its `values`. A potential or a custom likelihood has no distribution, and its
    /// expression is operand 0.
    Given call{};
    bool proper = true;
    std::size_t rows = 1;
    /// Of a likelihood. NaN is missing.
    std::span<const double> outcome{};
    /// The parameters and outcomes that its operands depend on.
    std::vector<std::string> parents{};
    /// The parameters that reach its operands through a comparison, so that its density jumps with them.
    std::vector<std::string> jumps{};
    /// Set for a prior that a front end chose, and not the user.
    bool by_default = false;
    /// Of a prior: where its parameter's coordinates lie in a position.
    std::size_t first_coordinate = 0;
    std::size_t coordinates = 0;
    /// Set if a transform has chosen those coordinates, or has removed the parameter.
    bool replaced = false;
    /// Set if its operands read earlier rows of its own subject, perhaps by way of other lines. It can then
    /// be drawn only row by row. Its `parents` are those of that whole cycle, without the members.
    bool in_turn = false;
    /// Set if a row's operands depend on the rows before it, as through `lag` or `integral`.
    bool reads_history = false;
};

/// Evaluates a model. One thread uses it at a time. "Values" are the parameters on their own scale, in the
/// order of Model::quantities; a "position" is unconstrained.
class CREDENCE_API Evaluator : public Target {
public:
    /// Fills `row` with the values at a position, and then the kept quantities. A parameter that a transform
    /// has removed is put at its centre.
    virtual void constrain(std::span<const double> position, std::span<double> row) = 0;
    /// The same for a draw that is to be stored, so removed parameters are drawn. Given the log density at
    /// the position, it gives that of the model as it was written.
    virtual double realise(std::span<const double> position, double log_density, Random& /*random*/,
                           std::span<double> row) {
        constrain(position, row);
        return log_density;
    }
    virtual void unconstrain(std::span<const double> values, std::span<double> position) = 0;
    /// Like `evaluate`, on the parameters' own scale and with no Jacobian.
    virtual LogDensity evaluate_values(std::span<const double> values, std::span<double> gradient) = 0;
    /// Like `evaluate` with no Jacobian, so that its peak is the mode on the parameters' own scale.
    /// Without `with_prior`, the prior counts as 0 wherever it has support.
    virtual LogDensity evaluate_for_mode(std::span<const double> position, std::span<double> gradient,
                                         bool with_prior) = 0;
    /// Given the values at the start of `row`, fills in the kept quantities.
    virtual void complete(std::span<double> row) = 0;
    /// Draws from the priors, ignoring potentials. Throws InputError if a prior can't draw.
    virtual void draw_values(Random& random, std::span<double> values) = 0;
    /// The same for some of Model::terms, given the rest of `values`.
    virtual void draw_some(std::span<const std::size_t> priors, Random& random, std::span<double> values) = 0;
    /// How often a solver of differential equations has failed since the last call.
    virtual std::size_t take_failed_solves() = 0;
    /// The operands of Model::terms()[term] at these values, for all its rows. Valid until the next call.
    virtual Operands operands(std::size_t term, std::span<const double> values) = 0;
    /// That term's distribution, safe to use on this evaluator's thread; null if it has none.
    [[nodiscard]] virtual const Distribution* distribution(std::size_t term) const = 0;

    /// Under a Substitution that `sweeps`: changes the target, and saves or restores it.
    virtual void sweep(std::span<const double> /*position*/, Random& /*random*/) {}
    virtual void exchange(State& /*state*/) {}
};

/// Outcomes that replace those of the data, by name.
struct CREDENCE_API Outcomes : Product {
    /// The name under which a step yields them. The later steps of that model then see them.
    static constexpr const char* product = "data";

    std::map<std::string, std::vector<double>> values;

    void exchange(State& state) override { state(values); }
};

/// One value of each parameter, from which a sampler can start.
struct CREDENCE_API Estimate : Product {
    static constexpr const char* product = "estimate";

    std::vector<double> values;

    void exchange(State& state) override { state(values); }
};

/// A model compiled for its data. Immutable: threads share it.
class CREDENCE_API Model {
public:
    virtual ~Model();

    /// The parameters, in the order written, and then the kept quantities.
    [[nodiscard]] virtual std::span<const Quantity> quantities() const = 0;
    /// How many numbers the parameters have, on their own scale.
    [[nodiscard]] virtual std::size_t value_count() const = 0;
    /// How many numbers all the quantities have.
    [[nodiscard]] virtual std::size_t row_size() const = 0;
    /// The model outlives it.
    [[nodiscard]] virtual std::unique_ptr<Evaluator> evaluator() const = 0;
    /// The first term that has no gradient, if there is one.
    [[nodiscard]] virtual const Term* term_without_gradient() const = 0;

    /// The priors, in the order of the parameters; then the likelihoods and the potentials.
    [[nodiscard]] virtual std::span<const Term> terms() const = 0;
    /// A term's operand as an affine map of the values, if it is one. Data alone gives a map with no terms.
    [[nodiscard]] virtual std::optional<Affine> affine(std::size_t term, std::size_t operand) const = 0;
    /// The same model, compiled for other outcomes.
    [[nodiscard]] virtual std::shared_ptr<const Model> with_outcomes(const Outcomes& outcomes) const = 0;
    /// The same model, whose likelihoods take these rows of each outcome, from 0, as missing. All else
    /// that is computed from the data stays as it was.
    [[nodiscard]] virtual std::shared_ptr<const Model>
    without_rows(const std::map<std::string, std::vector<std::size_t>>& rows) const = 0;
    /// The outcomes and `let`s named, or all outcomes, at the rows of the data sources `at`, or at the fitted
    /// ones. Levels and reductions stay as they were fitted. Throws InputError. See response.hpp.
    [[nodiscard]] virtual Responses responses(std::span<const Config> names, const Config* at) const = 0;

    /// The same model in easier coordinates, or null if no transform offers any. This one outlives it. Only
    /// its positions differ: see transform.hpp.
    [[nodiscard]] virtual std::shared_ptr<const Model> transformed(Aim aim) const = 0;
    /// Of a transformed model.
    [[nodiscard]] virtual const Substitution* substitution() const { return nullptr; }

    /// Reads `{name: value}`, with lists in label order and matrices by rows, into values. A kept quantity
    /// that is linear in the parameters, or one element of it, may stand for a parameter. Those of a
    /// parameter that it leaves out are NaN, which is an InputError if `all` is set.
    [[nodiscard]] std::vector<double> read_values(const Config& given, bool all) const;
    /// The text, with each hidden parameter called as its front end says.
    [[nodiscard]] std::string with_shown_names(std::string_view text) const;
    /// Marks the values that no position moves, such as a correlation matrix's diagonal.
    [[nodiscard]] std::vector<bool> fixed_values() const;
    /// Whether there are draws, and their first columns are these parameters, in this order.
    [[nodiscard]] bool matches(const Draws& draws) const;
    /// The values at `count` draws, evenly spaced through all chains. The draws must match.
    [[nodiscard]] std::vector<std::vector<double>> some_values(const Draws& draws, std::size_t count) const;
};

} // namespace credence
