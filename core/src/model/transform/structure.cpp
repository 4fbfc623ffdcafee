#include "model/transform/structure.hpp"

#include "base/values/watch.hpp"
#include "model/evaluate/summand.hpp"
#include "model/transform/substituted_model.hpp"

#include <algorithm>

namespace credence {
namespace {

class TermPiece final : public Piece {
public:
    TermPiece(const CompiledModel& model, const Equation& equation, Program::Surroundings surroundings)
        : model_(model), distribution_(equation.call.for_one_thread()),
          factor_(observed_rows(model.written().graph, equation)),
          program_(model.written().graph, roots_of(factor_), surroundings),
          summand_(make_summand(model.written().graph, factor_, distribution_.get(), program_)) {}

    double evaluate(std::span<const double> values) override {
        Watch::look();
        program_.forward(scratch_, [&](const Program::Instruction& step) {
            std::copy_n(&values[model_.quantities()[step.parameter].first_column], step.values.size(),
                        step.values.begin());
        });
        program_.clear_gradients();
        const double density = summand_->log_density(true, scratch_);
        program_.reverse(scratch_, [](const Program::Instruction& /*step*/) {});
        return density;
    }

private:
    static Factor observed_rows(const Graph& graph, const Equation& equation) {
        Factor factor = factor_as_written(equation);
        if (factor.value && graph[*factor.value].fixed() && !equation.call.ties_rows()) {
            factor.weights = observed_weights(graph[*factor.value].numbers(), factor.rows);
        }
        return factor;
    }

    const CompiledModel& model_;
    std::shared_ptr<const Distribution> distribution_;
    Factor factor_;
    Program program_;
    std::unique_ptr<Summand> summand_;
    Scratch scratch_;
};

class ModelStructure final : public Structure {
public:
    explicit ModelStructure(const CompiledModel& model)
        : model_(model), graph_(std::make_shared<Graph>(Graph::upon(model.written().graph))) {}

    [[nodiscard]] const Model& model() const override { return model_; }
    [[nodiscard]] const Node& node(NodeId id) const override { return (*graph_)[id]; }
    [[nodiscard]] std::vector<NodeId> operands(std::size_t term) const override {
        return nodes_of(model_.written().equations.at(term).call.operands);
    }
    [[nodiscard]] NodeId parameter(std::size_t term) const override {
        return model_.written().equations.at(term).subject.node;
    }
    NodeId add(Node node) override { return graph_->add(std::move(node)); }

    [[nodiscard]] std::unique_ptr<Piece> piece(std::size_t term, std::span<const NodeId> cuts,
                                               Operands numbers) const override {
        Program::Surroundings surroundings;
        for (std::size_t cut = 0; cut < cuts.size(); ++cut) {
            surroundings.given.emplace(cuts[cut], numbers[cut]);
        }
        return std::make_unique<TermPiece>(model_, model_.written().equations.at(term),
                                           std::move(surroundings));
    }

    [[nodiscard]] std::shared_ptr<const Model> apply(Substitution substitution) const override {
        Watch::look();
        return std::make_shared<SubstitutedModel>(model_, graph_, std::move(substitution));
    }

private:
    const CompiledModel& model_;
    std::shared_ptr<Graph> graph_;
};

} // namespace

std::shared_ptr<const Model> transform_model(const CompiledModel& model, Aim aim) {
    const Registry& registry = *model.source().registry;
    for (const std::string& name : registry.names("transform")) {
        const auto& declaration = std::get<TransformDeclaration>(registry.find("transform", name));
        ModelStructure structure(model);
        if (auto offer =
                in_plugin(name, {}, [&] { return declaration.make()->substitute(structure, aim); })) {
            return structure.apply(std::move(*offer));
        }
    }
    return nullptr;
}

Option transform_option() {
    return {"transform", Option::Type::flag, "true",
            "Whether Credence may choose easier coordinates for the model, as by integrating out its group "
            "effects. The results are those of the same model either way."};
}

std::shared_ptr<const Model> easiest(const Model& model, const Options& options, std::optional<Aim> aim,
                                     Results& results) {
    if (auto easier = aim && options.flag("transform") ? model.transformed(*aim) : nullptr) {
        results.set("transform", easier->substitution()->description);
        return easier;
    }
    return {std::shared_ptr<const Model>(), &model};
}

} // namespace credence
