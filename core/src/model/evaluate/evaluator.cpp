#include "model/evaluate/evaluator.hpp"

#include "model/discrete/conditional.hpp"
#include "model/evaluate/summand.hpp"

#include <credence/abilities.hpp>
#include <credence/process.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace credence {
namespace {

using Instruction = Program::Instruction;

class ProgramEvaluator : public Evaluator {
public:
    ProgramEvaluator(const WrittenModel& model, std::span<const Factor> factors, std::span<const Term> terms,
                     const std::optional<JointParameter>& joint)
        : model_(model), factors_(factors), joint_(joint), graph_(joint ? joint->graph : model.graph),
          density_(graph_, density_roots(), prior_operands(), true),
          storage_(graph_, stored_nodes(), prior_operands(), false),
          stored_(storage_.operands(stored_nodes())) {
        for (std::size_t index = 0; index < factors.size(); ++index) {
            add_part(index, terms[index]);
        }
        if (const Sums* sums = model.sums.get()) {
            // What the priors sum to counts as prior, and the rest as likelihood.
            if (sums->priors) {
                parts_.push_back({std::make_unique<Summer>(*sums->priors, distributions_, density_), false});
                parts_.push_back(
                    {std::make_unique<Summer>(*sums->priors, distributions_, density_, -1), true});
            }
            parts_.push_back({std::make_unique<Summer>(sums->all, distributions_, density_), true});
        }
        if (joint) {
            parameters_.push_back(
                {&joint->support, &joint->draw, 0, dimension_, joint->support.free_size(), true, true});
            dimension_ += parameters_.back().free_count;
        }
    }

    [[nodiscard]] std::size_t dimension() const override { return dimension_; }

    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override {
        LogDensity result;
        density_.forward(
            scratch_, [&](const Instruction& step) { share_of(result, step) += constrain(position, step); });
        const bool with_gradient = !gradient.empty();
        if (with_gradient) {
            density_.clear_gradients();
        }
        for (Part& part : parts_) {
            if (!std::isfinite(result.total())) {
                break;
            }
            if (!part.in_support) {
                (part.observed ? result.likelihood : result.prior) += evaluate(part, with_gradient);
            }
        }
        if (!std::isfinite(result.total())) {
            return {std::isfinite(result.prior) ? result.prior : -infinity, -infinity};
        }
        if (with_gradient) {
            std::fill(gradient.begin(), gradient.end(), 0);
            density_.reverse(scratch_, [&](const Instruction& step) { pull_back(position, gradient, step); });
        }
        return result;
    }

    bool prior_gradient(std::span<const double> position, std::span<double> gradient) override {
        density_.clear_gradients();
        for (Part& part : parts_) {
            if (!part.observed && !part.is_potential && !part.in_support) {
                evaluate(part, true);
            }
        }
        std::ranges::fill(gradient, 0);
        density_.reverse(scratch_, [&](const Instruction& step) {
            if (!parameters_[step.parameter].observed) {
                pull_back(position, gradient, step);
            }
        });
        return true;
    }

    LogDensity evaluate_for_mode(std::span<const double> position, std::span<double> gradient,
                                 bool with_prior) override {
        bool supported = true;
        LogDensity result;
        const auto on_free_scale = [&](const Instruction& step) {
            const Parameter& parameter = parameters_[step.parameter];
            return parameter.observed || (with_prior && parameter.is_expansion);
        };
        density_.forward(scratch_, [&](const Instruction& step) {
            const double density = constrain(position, step);
            supported &= density > -infinity;
            share_of(result, step) += on_free_scale(step) ? density : 0;
        });
        density_.clear_gradients();
        for (Part& part : parts_) {
            // As in `evaluate`, a likelihood never sees values that the priors rule out.
            supported = supported && std::isfinite(result.total());
            if (supported && (part.observed || (with_prior && !part.is_expansion))) {
                (part.observed ? result.likelihood : result.prior) += evaluate(part, !gradient.empty());
            }
        }
        if (!supported || !std::isfinite(result.total())) {
            return {-infinity, -infinity};
        }
        if (!gradient.empty()) {
            std::fill(gradient.begin(), gradient.end(), 0);
            density_.reverse(scratch_, [&](const Instruction& step) {
                on_free_scale(step) ? pull_back(position, gradient, step)
                                    : pull_back_values(position, gradient, step);
            });
        }
        return result;
    }

    LogDensity evaluate_values(std::span<const double> values, std::span<double> gradient) override {
        density_.forward(scratch_, [&](const Instruction& step) { load(values, step); });
        density_.clear_gradients();
        LogDensity result;
        for (Part& part : parts_) {
            (part.observed ? result.likelihood : result.prior) += evaluate(part, !gradient.empty());
        }
        for (double* sum : {&result.prior, &result.likelihood}) {
            *sum = std::isnan(*sum) || (*sum == infinity && std::isnan(result.total())) ? -infinity : *sum;
        }
        if (!gradient.empty() && std::isfinite(result.total())) {
            std::fill(gradient.begin(), gradient.end(), 0);
            density_.reverse(scratch_, [&](const Instruction& step) {
                std::copy(step.gradient.begin(), step.gradient.end(),
                          &gradient[parameters_[step.parameter].first_value]);
            });
        } else {
            std::fill(gradient.begin(), gradient.end(), not_a_number);
        }
        return result;
    }

    void constrain(std::span<const double> position, std::span<double> row) override {
        fill_row(position, nullptr, row);
    }

    double realise(std::span<const double> position, double log_density, Random& random,
                   std::span<double> row) override {
        fill_row(position, &random, row);
        return log_density;
    }

    void unconstrain(std::span<const double> values, std::span<double> position) override {
        storage_.forward(scratch_, [&](const Instruction& step) {
            load(values, step);
            const Parameter& parameter = parameters_[step.parameter];
            parameter.support->unconstrain(step.values, step.operands, parameter.free_part(position),
                                           scratch_);
        });
    }

    void complete(std::span<double> row) override {
        storage_.forward(scratch_, [&](const Instruction& step) { load(row, step); });
        store(row);
    }

    void draw_values(Random& random, std::span<double> values) override {
        draw_some(indices(parameters_.size()), random, values);
    }

    void draw_some(std::span<const std::size_t> priors, Random& random, std::span<double> values) override {
        if (!drawing_) {
            drawing_.emplace(graph_, parameter_nodes(), draw_inputs(), false);
        }
        drawing_->forward(scratch_, [&](const Instruction& step) {
            if (step.parameter > model_.parameter_count) {
                step.values[0] = random.uniform();
            } else if (!contains(priors, step.parameter)) {
                load(values, step);
            } else {
                draw(priors, step, random);
            }
        });
        for (const Operand& parameter : drawing_->operands(parameter_nodes())) {
            std::ranges::copy(parameter.values, values.begin());
            values = values.subspan(parameter.values.size());
        }
    }

    std::size_t take_failed_solves() override { return std::exchange(scratch_.failed_solves, 0); }

    Operands operands(std::size_t term, std::span<const double> values) override {
        auto found = written_.find(term);
        if (found == written_.end()) {
            const std::vector<NodeId> nodes = nodes_of(model_.equations.at(term).call.operands);
            found = written_.try_emplace(term, model_.graph, nodes).first;
        }
        found->second.program.forward(scratch_, [&](const Instruction& step) { load(values, step); });
        return found->second.operands;
    }

    [[nodiscard]] const Distribution* distribution(std::size_t term) const override {
        return distributions_.at(term).get();
    }

private:
    struct Parameter {
        const Support* support;
        const Draw* draw;
        std::size_t first_value;
        std::size_t first_free;
        std::size_t free_count;
        bool is_expansion;
        bool observed = false;

        template <class Number> [[nodiscard]] std::span<Number> free_part(std::span<Number> all) const {
            return all.subspan(first_free, free_count);
        }
    };

    struct Part {
        std::unique_ptr<Summand> summand;
        bool observed;
        /// On the free scale its support supplies the density.
        bool in_support = false;
        bool is_expansion = false;
        bool is_potential = false;
    };

    /// A term's operands as written.
    struct Written {
        Written(const Graph& graph, const std::vector<NodeId>& nodes)
            : program(graph, nodes), operands(program.operands(nodes)) {}

        Program program;
        std::vector<Operand> operands;
    };

    [[nodiscard]] Program::ParameterInputs prior_operands() const {
        return [this](std::size_t parameter) {
            return parameter == model_.parameter_count ? joint_->operands
                                                       : std::span(factors_[parameter].support_operands
                                                                       ? *factors_[parameter].support_operands
                                                                       : factors_[parameter].operands);
        };
    }

    /// A prior that reads its own earlier rows is drawn along its path, from a seed that comes after the
    /// joint parameter.
    [[nodiscard]] Program::ParameterInputs draw_inputs() const {
        return [this, others = prior_operands()](std::size_t parameter) {
            const std::optional<NodeId>* path =
                parameter < model_.parameter_count ? &model_.equations[parameter].path : nullptr;
            return parameter > model_.parameter_count ? std::span<const NodeId>()
                   : path != nullptr && *path         ? std::span(&**path, 1)
                                                      : others(parameter);
        };
    }

    void draw(std::span<const std::size_t> priors, const Instruction& step, Random& random) {
        const Draw* source = parameters_[step.parameter].draw;
        const Equation* prior =
            step.parameter < model_.parameter_count ? &model_.equations[step.parameter] : nullptr;
        if (prior == nullptr || (source != nullptr && prior->cycle.empty())) {
            source->draw(step.operands, random, step.values, scratch_);
            return;
        }
        if (!prior->path) {
            throw InputError(
                prior->call.given.position,
                fmt::format("'{}' can't be drawn from {}", prior->subject.name, prior->call.text),
                "give it a proper prior");
        }
        for (std::size_t other = 0; other < model_.parameter_count; ++other) {
            if (const std::string& name = model_.equations[other].subject.name;
                prior->cycle.contains(name) && !contains(priors, other)) {
                throw InputError(
                    prior->subject.position,
                    fmt::format("'{}' and '{}' follow each other row by row, so give both or neither",
                                prior->subject.name, name));
            }
        }
        std::ranges::copy(step.operands[0].values, step.values.begin());
    }

    [[nodiscard]] bool absorbed(std::size_t term) const {
        return joint_ && std::ranges::count(joint_->absorbed, term) > 0;
    }

    [[nodiscard]] std::vector<NodeId> density_roots() const {
        std::vector<NodeId> roots;
        for (std::size_t term = 0; term < factors_.size(); ++term) {
            if (!model_.sums || !model_.sums->summed[term]) {
                const std::vector<NodeId> own =
                    absorbed(term) ? std::vector{joint_->node} : roots_of(factors_[term]);
                roots.insert(roots.end(), own.begin(), own.end());
            }
        }
        if (model_.sums) {
            std::ranges::copy(roots_of(*model_.sums), std::back_inserter(roots));
        }
        return roots;
    }

    [[nodiscard]] std::vector<NodeId> parameter_nodes() const {
        std::vector<NodeId> nodes;
        for (std::size_t parameter = 0; parameter < model_.parameter_count; ++parameter) {
            nodes.push_back(model_.equations[parameter].subject.node);
        }
        return nodes;
    }

    [[nodiscard]] std::vector<NodeId> stored_nodes() const {
        std::vector<NodeId> nodes = parameter_nodes();
        for (const Compiled& kept : model_.kept) {
            nodes.push_back(kept.node);
        }
        return nodes;
    }

    void add_part(std::size_t index, const Term& term) {
        const Distribution* distribution =
            distributions_.emplace_back(model_.equations[index].call.for_one_thread()).get();
        Part part{nullptr, term.role == Term::Role::likelihood || term.replaced};
        part.is_potential = term.role == Term::Role::potential;
        if (term.role == Term::Role::prior) {
            const Support& support = distribution->as<Prior>()->support();
            part.in_support = !term.replaced && support.includes_density();
            part.is_expansion = distribution->as<BasisExpansion>() != nullptr;
            parameters_.push_back({&support, distribution->as<Draw>(), value_count_, term.first_coordinate,
                                   term.coordinates, part.is_expansion});
            value_count_ += term.shape.size();
            dimension_ += term.replaced ? 0 : term.coordinates;
        }
        if (factors_[index].rows > 0 && !absorbed(index)) {
            part.summand = make_summand(graph_, factors_[index], distribution, density_);
            parts_.push_back(std::move(part));
        }
    }

    void fill_row(std::span<const double> position, Random* random, std::span<double> row) {
        storage_.forward(scratch_, [&](const Instruction& step) { constrain(position, step); });
        store(row);
        if (model_.sums) {
            if (!conditional_) {
                conditional_ = std::make_unique<DiscreteConditional>(model_);
            }
            conditional_->choose(row, random);
            if (row.size() > value_count_) {
                complete(row);
            }
        }
    }

    double& share_of(LogDensity& density, const Instruction& step) const {
        return parameters_[step.parameter].observed ? density.likelihood : density.prior;
    }

    double evaluate(Part& part, bool with_gradient) {
        return part.summand->log_density(with_gradient, scratch_);
    }

    double constrain(std::span<const double> position, const Instruction& step) {
        const Parameter& parameter = parameters_[step.parameter];
        return parameter.support->constrain(parameter.free_part(position), step.operands, step.values,
                                            scratch_);
    }

    void pull_back(std::span<const double> position, std::span<double> gradient, const Instruction& step) {
        const Parameter& parameter = parameters_[step.parameter];
        parameter.support->pull_back({parameter.free_part(position), parameter.free_part(gradient)},
                                     step.operands, step.values, step.gradient, scratch_);
    }

    /// A support pulls back its Jacobian too. That part is found alone, with no gradient of the values,
    /// and taken off.
    void pull_back_values(std::span<const double> position, std::span<double> gradient,
                          const Instruction& step) {
        const Parameter& parameter = parameters_[step.parameter];
        const Operand free{parameter.free_part(position), parameter.free_part(gradient)};
        Scratch::Frame frame(scratch_);
        const auto zeros = [&](std::size_t size) {
            const std::span<double> numbers = frame.take(size);
            std::fill(numbers.begin(), numbers.end(), 0);
            return numbers;
        };
        std::vector<Operand> apart;
        for (const Operand& operand : step.operands) {
            apart.push_back({operand.values, zeros(operand.gradient.size())});
        }
        const Operand free_apart{free.values, zeros(free.values.size())};
        parameter.support->pull_back(free_apart, apart, step.values, zeros(step.values.size()), scratch_);
        parameter.support->pull_back(free, step.operands, step.values, step.gradient, scratch_);
        const auto take_off = [](const Operand& sum, const Operand& part) {
            std::transform(sum.gradient.begin(), sum.gradient.end(), part.gradient.begin(),
                           sum.gradient.begin(), std::minus());
        };
        take_off(free, free_apart);
        for (std::size_t index = 0; index < apart.size(); ++index) {
            take_off(step.operands[index], apart[index]);
        }
    }

    void load(std::span<const double> values, const Instruction& step) const {
        std::copy_n(&values[parameters_[step.parameter].first_value], step.values.size(),
                    step.values.begin());
    }

    /// As many of the quantities as `row` has room for.
    void store(std::span<double> row) const {
        for (const Operand& quantity : stored_) {
            if (quantity.values.size() > row.size()) {
                break;
            }
            std::copy(quantity.values.begin(), quantity.values.end(), row.begin());
            row = row.subspan(quantity.values.size());
        }
    }

    const WrittenModel& model_;
    std::span<const Factor> factors_;
    std::optional<JointParameter> joint_;
    const Graph& graph_;
    Program density_;
    Program storage_;
    std::optional<Program> drawing_;
    std::vector<Operand> stored_;
    std::map<std::size_t, Written> written_;
    std::vector<std::shared_ptr<const Distribution>> distributions_;
    std::vector<Parameter> parameters_;
    std::vector<Part> parts_;
    std::unique_ptr<DiscreteConditional> conditional_;
    std::size_t value_count_ = 0;
    std::size_t dimension_ = 0;
    Scratch scratch_;
};

} // namespace

std::unique_ptr<Evaluator> make_evaluator(const WrittenModel& model, std::span<const Factor> factors,
                                          std::span<const Term> terms,
                                          const std::optional<JointParameter>& joint) {
    return std::make_unique<ProgramEvaluator>(model, factors, terms, joint);
}

} // namespace credence
