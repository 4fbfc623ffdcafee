#pragma once

#include "model/compile/distributions.hpp"
#include "model/compile/scope.hpp"

namespace credence {

/// One line of `priors`, `likelihood` or `potentials`, compiled.
struct Equation {
    Term::Role role = Term::Role::prior;
    /// The parameter or outcome; a potential's expression. For own data, a name with no node.
    Compiled subject{};
    bool has_node = true;
    /// Without a distribution, the one operand is each row's log density.
    DistributionCall call{};
    std::size_t rows = 1;
    /// The names on its right side, and those in any `let` among them.
    std::set<std::string> uses{};
    /// The rows that lack a lag. If there are any, the subject is missing there, and this is the outcome as
    /// it was observed.
    Indices conditioned{};
    std::optional<NodeId> observed{};
    /// If it reads its own earlier rows: the equations on that cycle.
    std::set<std::string> cycle{};
    /// Of such a prior: the operands that read the cycle, and so can't be known to its support; and its draw,
    /// as a function of a seed, if it has one.
    std::vector<std::size_t> cyclic_operands{};
    std::optional<NodeId> path{};
    bool reads_history = false;
};

/// Throws InputError, as do those below. `shape` is set if the parameter was declared with brackets.
Equation compile_prior(Scope& scope, Compiled parameter, const std::optional<Shape>& shape,
                       const Syntax& syntax, std::size_t number);

/// The same, given its distribution.
Equation prior_with(Scope& scope, Compiled parameter, const std::optional<Shape>& shape,
                    DistributionCall call, std::size_t number);
bool can_be_prior(const Distribution& distribution);

/// Labels count as 1 to K for a family that takes them.
Compiled outcome_as_numbers(const Scope& scope, const DistributionCall& call, Compiled outcome);

Equation compile_likelihood(Scope& scope, const Compiled& outcome, const Syntax& syntax);

/// For the outcome that the line names, unless its distribution brings its own observations.
Equation compile_likelihood(Definitions& definitions, const Line& line);

/// One operand, and no distribution.
Equation equation_holding(Term::Role role, const Compiled& value);

/// The same for a potential, or a `let` that is asked about, which must be numbers with no gap.
Equation equation_of_value(Scope& scope, Term::Role role, const Compiled& value);

} // namespace credence
