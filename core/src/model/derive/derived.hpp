#pragma once

#include "model/compile/frozen_call.hpp"
#include "model/compile/inversion.hpp"
#include "model/derive/drawn.hpp"
#include "model/derive/summaries.hpp"

#include <credence/row_table.hpp>

namespace credence {

/// A fitted model's lines, compiled for other data. Its `let`s follow that data, and its reductions, such as
/// mean(x), keep their fitted results. Every method throws InputError.
class Derived : public Scope {
public:
    /// The equation of an outcome.
    virtual Equation likelihood(const Definition& outcome) = 0;

    /// Comes before each name that is asked about is compiled.
    virtual void ask(const std::string& name) { summaries_.ask(name); }

    std::optional<Compiled> intercept(const Syntax& call) override;
    [[nodiscard]] bool observed() const override { return false; }
    [[nodiscard]] const Summaries& summaries() const { return summaries_; }
    /// The unknowns that it draws, in the order of their numbers.
    [[nodiscard]] const std::deque<Drawn>& drawn() const { return unknowns_->drawn; }
    /// Replaces those group effects. It comes before any name is compiled.
    void pool(Groups groups, std::set<std::string> parameters);
    /// Lets values of the other serve in this one's expressions.
    void share_unknowns(const Derived& other) { unknowns_ = other.unknowns_; }

protected:
    /// `fitted` has compiled its priors and likelihoods.
    Derived(Definitions& fitted, Survey* survey);

    /// A name by its own line or column, whether or not it is an outcome.
    Compiled as_written(const std::string& name, const Position& position);
    /// A node for a value that each evaluation supplies, numbered after the fitted parameters.
    NodeId add_unknown(const Shape& shape) { return graph_.parameter(unknowns_->next++, shape.size()); }
    /// Gives its subject, as such a node.
    Compiled add_drawn(Drawn drawn);
    [[nodiscard]] bool is_pooled(const std::string& parameter) const { return pooled_.contains(parameter); }
    Compiled pooled(const Definition& definition);

    virtual Compiled parameter(const Definition& definition) = 0;
    virtual Compiled data(const Compiled& fitted) { return fitted; }
    /// A reduction that stays as fitted.
    virtual Compiled reduction(const FrozenCall& frozen) { return frozen.result(); }
    /// Any other call that is not elementwise, if it is not to be computed on its `fresh` inputs.
    virtual std::optional<Compiled> instead_of(const FrozenCall& /*frozen*/, const FunctionCall& /*fresh*/) {
        return std::nullopt;
    }

    /// Of the outcomes that decide a column.
    std::vector<Inversion> inversions_;

private:
    struct Unknowns {
        std::size_t next;
        std::deque<Drawn> drawn{};
    };

    Summaries summaries_;
    std::shared_ptr<Unknowns> unknowns_;
    Groups groups_ = Groups::fitted;
    std::set<std::string> pooled_;
};

} // namespace credence
