#pragma once

// A transform reads a model's structure, and offers an easier target together with the way back.

#include <credence/model.hpp>
#include <credence/node.hpp>

namespace credence {

/// The map from a transform's own coordinates to the parameters that it replaces. One thread uses it at a
/// time. `inputs` are those of its Substitution, and `values` has a place for all the model's values, of
/// which it writes only those that it replaces.
class CREDENCE_API Coordinates {
public:
    virtual ~Coordinates();

    /// Fills the values that the remaining terms read. Gives the log density of the terms that it absorbs,
    /// with what it removes integrated out, plus the log of the Jacobian; or -infinity.
    virtual double constrain(std::span<const double> own, Operands inputs, std::span<double> values) = 0;
    /// Follows `constrain`. Adds to the gradients of `own` and `inputs` the derivatives of
    /// dot(value_gradient, values) + its result.
    virtual void pull_back(const Operand& own, Operands inputs, std::span<const double> value_gradient) = 0;
    /// Fills all its values. What it removes is drawn from its exact conditional distribution or, without
    /// `random`, put at the centre of that. Under Aim::chain, a draw may depend on the one before.
    virtual void complete(std::span<const double> own, Operands inputs, Random* /*random*/,
                          std::span<double> values) {
        constrain(own, inputs, values);
    }
    virtual void unconstrain(std::span<const double> values, Operands inputs, std::span<double> own) = 0;

    /// If its Substitution `sweeps`: draws anew what it holds fixed, given the inputs.
    virtual void sweep(Operands /*inputs*/, Random& /*random*/) {}
    /// Passes through `state` all that one draw of a chain leaves for the next, as `sweep` does.
    virtual void exchange(State& /*state*/) {}
};

/// Other coordinates for some of a model's parameters. They should be near to a standard normal.
struct Substitution {
    struct Parameter {
        /// Its prior's place among Model::terms.
        std::size_t term = 0;
        /// How many coordinates stand for it; 0 if it is removed. They follow each other in this order.
        std::size_t coordinates = 0;
    };

    /// For users: "integrated out a and b".
    std::string description{};
    std::vector<Parameter> parameters{};
    /// The terms whose density it supplies. The host evaluates the others, at the values that it gives.
    std::vector<std::size_t> absorbed{};
    /// What it reads. Neither these nor the other parameters' priors may depend on a replaced parameter.
    std::vector<NodeId> inputs{};
    /// Set if its target is conditional on parameters that it draws itself. Only for Aim::chain.
    bool sweeps = false;
    /// Any thread may call it.
    std::function<std::unique_ptr<Coordinates>()> make{};
};

/// One term of a model, cut off from the rest at some nodes. One thread uses it at a time.
class CREDENCE_API Piece {
public:
    virtual ~Piece();
    /// Its log density at the cuts' present numbers, and at these values for all else. Adds the derivatives
    /// to the cuts' gradients.
    virtual double evaluate(std::span<const double> values) = 0;
};

/// A model's computations, as they were written. Valid while Transform::substitute runs.
class CREDENCE_API Structure {
public:
    virtual ~Structure();

    [[nodiscard]] virtual const Model& model() const = 0;
    /// The reference stays valid.
    [[nodiscard]] virtual const Node& node(NodeId id) const = 0;
    /// The nodes of a term's operands.
    [[nodiscard]] virtual std::vector<NodeId> operands(std::size_t term) const = 0;
    /// The node of a prior's parameter.
    [[nodiscard]] virtual NodeId parameter(std::size_t term) const = 0;
    /// Adds a computation, to serve as an input. One of data alone is computed at once.
    virtual NodeId add(Node node) = 0;
    /// `numbers` holds each cut's values and gradient, and outlives the piece.
    [[nodiscard]] virtual std::unique_ptr<Piece> piece(std::size_t term, std::span<const NodeId> cuts,
                                                       Operands numbers) const = 0;
    /// The model under a substitution, to try it out.
    [[nodiscard]] virtual std::shared_ptr<const Model> apply(Substitution substitution) const = 0;
};

/// The host asks the installed transforms in the order of their names, and the first that offers one serves.
class CREDENCE_API Transform {
public:
    virtual ~Transform();
    /// Nothing if it has no easier target to offer. The answer must depend on its arguments alone.
    [[nodiscard]] virtual std::optional<Substitution> substitute(Structure& structure, Aim aim) const = 0;
};

struct TransformDeclaration {
    std::string name;
    std::string help{};
    std::function<std::unique_ptr<Transform>()> make{};
};

/// The option `transform`, for a step that calls `easiest`.
CREDENCE_API Option transform_option();

/// The model as a step should explore it: transformed, unless it has no aim, the option forbids it or no
/// transform applies.
/// Says in the results what was done. The model outlives the result.
CREDENCE_API std::shared_ptr<const Model> easiest(const Model& model, const Options& options,
                                                  std::optional<Aim> aim, Results& results);

} // namespace credence
