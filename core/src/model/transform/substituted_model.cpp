#include "model/transform/substituted_model.hpp"

#include "model/discrete/sums.hpp"
#include "model/evaluate/evaluator.hpp"

#include <numbers>
#include <numeric>

namespace credence {
namespace {

/// A transform's coordinates, as the support and the prior of the joint parameter.
class JointSupport final : public Support, public Draw {
public:
    /// What `constrain` is to do.
    enum class Pass { density, values, sweep };

    JointSupport(std::unique_ptr<Coordinates> made, std::size_t size)
        : coordinates(std::move(made)), size_(size) {}

    [[nodiscard]] std::size_t free_size() const override { return size_; }

    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& /*scratch*/) const override {
        if (pass == Pass::density) {
            return coordinates->constrain(free, operands, value);
        }
        pass == Pass::values ? coordinates->complete(free, operands, random, value)
                             : coordinates->sweep(operands, *random);
        // It ends the evaluation, which has served only to compute the operands.
        return -infinity;
    }

    void pull_back(const Operand& free, Operands operands, std::span<const double> /*value*/,
                   std::span<const double> value_gradient, Scratch& /*scratch*/) const override {
        coordinates->pull_back(free, operands, value_gradient);
    }

    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& /*scratch*/) const override {
        coordinates->unconstrain(value, operands, free);
    }

    void draw(Operands operands, Random& stream, std::span<double> out, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> own = frame.take(size_);
        stream.fill_normal(own);
        coordinates->complete(own, operands, &stream, out);
    }

    std::unique_ptr<Coordinates> coordinates;
    Pass pass = Pass::density;
    Random* random = nullptr;

private:
    std::size_t size_;
};

/// Its prior is that of the remaining parameters, with a standard normal for the transform's coordinates.
/// Methods that temper the likelihood thus keep the transform's gain all the way.
class SubstitutedEvaluator final : public Evaluator {
public:
    using Pass = JointSupport::Pass;

    SubstitutedEvaluator(const CompiledModel& model, const Model& substituted, const Graph& graph,
                         NodeId joint, std::size_t own_dimension)
        : model_(model), support_(substituted.substitution()->make(), own_dimension),
          own_(make_evaluator(model.written(), model.factors(), substituted.terms(),
                              JointParameter{graph, joint, substituted.substitution()->inputs, support_,
                                             support_, substituted.substitution()->absorbed})) {}

    [[nodiscard]] std::size_t dimension() const override { return own_->dimension(); }

    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override {
        const LogDensity density = in(Pass::density).evaluate(position, gradient);
        const std::span<const double> own = position.last(support_.free_size());
        const double standard = -(std::transform_reduce(own.begin(), own.end(), own.begin(), 0.0) +
                                  std::log(2 * std::numbers::pi) * static_cast<double>(own.size())) /
                                2;
        return std::isfinite(standard) ? LogDensity{density.prior + standard, density.likelihood - standard}
                                       : LogDensity{-infinity, -infinity};
    }
    bool prior_gradient(std::span<const double> position, std::span<double> gradient) override {
        own_->prior_gradient(position, gradient);
        std::ranges::transform(position.last(support_.free_size()),
                               gradient.last(support_.free_size()).begin(), std::negate());
        return true;
    }

    LogDensity evaluate_for_mode(std::span<const double> position, std::span<double> gradient,
                                 bool with_prior) override {
        return in(Pass::density).evaluate_for_mode(position, gradient, with_prior);
    }
    void constrain(std::span<const double> position, std::span<double> row) override {
        in(Pass::values).constrain(position, row);
    }
    double realise(std::span<const double> position, double /*log_density*/, Random& random,
                   std::span<double> row) override {
        in(Pass::values, &random).realise(position, 0, random, row);
        written_position_.resize(written().dimension());
        written().unconstrain(row, written_position_);
        return written().evaluate(written_position_, {}).total();
    }
    void unconstrain(std::span<const double> values, std::span<double> position) override {
        own_->unconstrain(values, position);
    }
    void draw_values(Random& random, std::span<double> values) override { own_->draw_values(random, values); }
    void draw_some(std::span<const std::size_t> priors, Random& random, std::span<double> values) override {
        written().draw_some(priors, random, values);
    }
    std::size_t take_failed_solves() override { return own_->take_failed_solves(); }
    void sweep(std::span<const double> position, Random& random) override {
        in(Pass::sweep, &random).evaluate(position, {});
    }
    void exchange(State& state) override { support_.coordinates->exchange(state); }

    LogDensity evaluate_values(std::span<const double> values, std::span<double> gradient) override {
        return written().evaluate_values(values, gradient);
    }
    void complete(std::span<double> row) override { written().complete(row); }
    Operands operands(std::size_t term, std::span<const double> values) override {
        return written().operands(term, values);
    }
    [[nodiscard]] const Distribution* distribution(std::size_t term) const override {
        return own_->distribution(term);
    }

private:
    Evaluator& in(Pass pass, Random* random = nullptr) {
        support_.pass = pass;
        support_.random = random;
        return *own_;
    }

    Evaluator& written() {
        if (!written_) {
            written_ = model_.evaluator();
        }
        return *written_;
    }

    const CompiledModel& model_;
    JointSupport support_;
    std::unique_ptr<Evaluator> own_;
    std::unique_ptr<Evaluator> written_;
    std::vector<double> written_position_;
};

} // namespace

SubstitutedModel::SubstitutedModel(const CompiledModel& model, std::shared_ptr<const Graph> extended,
                                   Substitution substitution)
    : model_(model), extended_(std::move(extended)), substitution_(std::move(substitution)),
      graph_(Graph::upon(*extended_)),
      joint_(graph_.parameter(model.written().parameter_count, model.value_count())),
      terms_(model.terms().begin(), model.terms().end()) {
    for (const Substitution::Parameter& parameter : substitution_.parameters) {
        if (parameter.term >= model.written().parameter_count || terms_[parameter.term].replaced) {
            throw std::logic_error("a transform replaces a term that is no parameter, or one twice");
        }
        terms_[parameter.term].replaced = true;
        graph_.replace(model.written().equations[parameter.term].subject.node, joint_,
                       model.quantities()[parameter.term].first_column);
    }
    if (const Sums* sums = model.written().sums.get();
        sums != nullptr && std::ranges::any_of(substitution_.absorbed,
                                               [&](std::size_t term) { return sums->summed.at(term); })) {
        throw std::logic_error("a transform absorbs a term that reads a discrete parameter");
    }
    std::size_t first_own = 0;
    for (Term& term : terms_) {
        term.first_coordinate = first_own;
        first_own += term.replaced ? 0 : term.coordinates;
    }
    for (const Substitution::Parameter& parameter : substitution_.parameters) {
        terms_[parameter.term].first_coordinate = first_own + own_dimension_;
        own_dimension_ += terms_[parameter.term].coordinates = parameter.coordinates;
    }
}

const CompiledModel& compiled_model_of(const Model& model) {
    const auto* substituted = dynamic_cast<const SubstitutedModel*>(&model);
    return substituted != nullptr ? substituted->as_written() : dynamic_cast<const CompiledModel&>(model);
}

std::unique_ptr<Evaluator> SubstitutedModel::evaluator() const {
    return std::make_unique<SubstitutedEvaluator>(model_, *this, graph_, joint_, own_dimension_);
}

} // namespace credence
