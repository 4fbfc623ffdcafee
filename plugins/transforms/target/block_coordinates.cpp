#include "target/block_coordinates.hpp"

#include <credence/abilities.hpp>
#include <credence/prior.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/detail/saved.hpp>

#include <algorithm>

namespace credence::blocks {
namespace {

/// A chain's draws of what is integrated out lean to the other side from the last (Adler 1981), about as
/// much as those of NUTS do. That leaves their distribution exact. The effective size rises up to threefold
/// for a mean, stays for an interval's ends, and falls by up to 40% for an sd.
constexpr double overrelaxation = -0.5;

/// The reverse of a block's values, given its prior's operands.
void find_latent(const Block& block, const Distribution& prior, Operands operands,
                 std::span<const double> values, std::span<double> latent, Scratch& scratch) {
    if (block.form && block.form->loadings) {
        const auto* centred = prior.as<Standardized>();
        (centred != nullptr ? centred->standard_support() : prior.as<Prior>()->support())
            .unconstrain(values, operands, latent, scratch);
        for (std::size_t row = 0; block.form->from_free && row < block.rows; ++row) {
            block.form->from_free(latent.subspan(row * block.form->size, block.form->size));
        }
        return;
    }
    const auto mean = block.mean_operand ? operands[*block.mean_operand].values : std::span<const double>();
    for (std::uint32_t element = 0; element < values.size(); ++element) {
        latent[element] = (block.of_log ? std::log(values[element]) : values[element]) -
                          (mean.empty() ? 0 : mean[element % mean.size()]);
    }
}

} // namespace

BlockCoordinates::Solver::Solver(const System& of)
    : system(of), factor(of.pattern()), roots(of.pattern().places()), found(roots) {}

void BlockCoordinates::Solver::solve_all(std::size_t first, Random* random, double correlation,
                                         std::span<double> columns) {
    const Pattern& pattern = system.pattern();
    const std::span<double> sparse = roots.numbers().first(std::min(first, pattern.sparse));
    const std::span<double> dense =
        roots.numbers().subspan(pattern.stride, std::max(first, pattern.stride) - pattern.stride);
    for (const std::span<double> part : {sparse, dense}) {
        random != nullptr ? random->fill_normal(part) : std::fill(part.begin(), part.end(), 0);
    }
    if (random != nullptr && correlation != 0) {
        const double kept = noise.empty() ? 0 : correlation;
        noise.resize(sparse.size() + dense.size());
        auto last = noise.begin();
        for (const std::span<double> part : {sparse, dense}) {
            for (const double fresh = std::sqrt(1 - kept * kept); double& root : part) {
                root = *last = kept * *last + fresh * root;
                ++last;
            }
        }
    }
    factor.solve(roots, 0, found);
    for (const std::uint32_t column : system.columns()) {
        columns[column] = found[system.place(column)];
    }
}

BlockCoordinates::BlockCoordinates(std::shared_ptr<const Plan> plan)
    : plan_(std::move(plan)), solvers_(plan_->systems.begin(), plan_->systems.end()),
      first_own_(plan_->integrates ? plan_->systems[0].pattern().constant_place() - plan_->own.size() : 0),
      roots_(solvers_[0].roots), x_(roots_), pull_(roots_), monomials_(plan_->monomials.size()),
      finite_(monomials_), by_monomial_(monomials_), latent_(plan_->shift), by_latent_(latent_.size()),
      state_(plan_->start) {
    latent_.back() = 1;
    solvers_[0].system.hold(state_, solvers_[0].held);
}

bool BlockCoordinates::factorize(Operands inputs) {
    // The least value is what is left of a sum of squares. Where the effects could fit the data exactly and
    // the noise goes to 0, rounding would at last be all of it.
    constexpr double most_squares = 0.01 / std::numeric_limits<double>::epsilon();
    plan_->monomials.forward(inputs, monomials_);
    if (!plan_->integrates) {
        // They may belong to a branch that `where` ignores.
        std::ranges::transform(monomials_, finite_.begin(),
                               [](double number) { return std::isfinite(number) ? number : 0; });
    }
    Solver& solver = solvers_[0];
    Factor& factor = solver.system.assemble(monomials(), solver.held, solver.factor);
    return (!plan_->integrates || factor.least_value() < most_squares) && factor.factorize() &&
           plan_->whitened_values.is_defined(monomials_) && plan_->removed_values.is_defined(monomials_);
}

void BlockCoordinates::load_state() {
    for (std::size_t column = 0; column < state_.size(); ++column) {
        latent_[column] = state_[column] * monomials_[plan_->units[column]];
    }
}

double BlockCoordinates::constrain(std::span<const double> own, Operands inputs, std::span<double> values) {
    if (!factorize(inputs)) {
        return -infinity;
    }
    const auto& [system, factor, held, roots, found, noise] = solvers_[0];
    double total = -factor.log_determinant() / 2;
    if (!own.empty()) {
        for (std::size_t index = 0; index < own.size(); ++index) {
            roots_[system.place(plan_->own[index])] = own[index];
        }
        factor.solve(roots_, first_own_, x_);
        for (const std::uint32_t column : plan_->own) {
            latent_[column] = plan_->shift[column] + x_[system.place(column)];
        }
        plan_->whitened_values.fill(monomials_, latent_, values, scratch_);
        values_ = values;
    }
    if (plan_->integrates) {
        total -= (factor.least_value() + (own.empty() ? 0 : algebra::dot(own, own))) / 2;
    }
    total += plan_->direct.evaluate(monomials_, latent_);
    return std::isfinite(total) ? total : -infinity;
}

void BlockCoordinates::pull_back(const Operand& own, Operands inputs,
                                 std::span<const double> value_gradient) {
    Solver& solver = solvers_[0];
    std::ranges::fill(by_monomial_, 0);
    std::fill_n(by_latent_.begin(), own.values.empty() ? 0 : by_latent_.size(), 0);
    plan_->direct.add_slopes(monomials_, latent_, by_monomial_, by_latent_);
    if (!own.values.empty()) {
        Scratch::Frame frame(scratch_);
        const Operand values{values_, frame.take(values_.size())};
        std::ranges::copy(value_gradient, values.gradient.begin());
        plan_->whitened_values.pull_back(monomials_, latent_, values, by_monomial_, by_latent_, scratch_);
        std::ranges::fill(pull_.numbers(), 0);
    }
    for (const std::uint32_t column : plan_->own) {
        pull_[solver.system.place(column)] = by_latent_[column];
    }
    const double* by_matrix = solver.factor.reverse(x_, first_own_, plan_->integrates ? 1 : 0, pull_);
    solver.system.add_slopes(by_matrix, solver.held, by_monomial_);
    plan_->monomials.reverse(inputs, monomials_, by_monomial_);
    for (std::size_t index = 0; index < own.values.size(); ++index) {
        own.gradient[index] +=
            pull_[solver.system.place(plan_->own[index])] - (plan_->integrates ? own.values[index] : 0);
    }
}

void BlockCoordinates::complete(std::span<const double> own, Operands inputs, Random* random,
                                std::span<double> values) {
    Solver& solver = solvers_[0];
    if (solvers_.size() > 1 && random != nullptr) {
        // The sweep that went before has drawn them all.
        plan_->monomials.forward(inputs, monomials_);
        load_state();
    } else if (factorize(inputs)) {
        load_state();
        for (std::size_t index = 0; index < own.size(); ++index) {
            solver.roots[solver.system.place(plan_->own[index])] = own[index];
        }
        solver.solve_all(first_own_, random, plan_->in_chain ? overrelaxation : 0, latent_);
    } else {
        std::fill(latent_.begin(), latent_.end() - 1, not_a_number);
    }
    std::ranges::transform(latent_, plan_->shift, latent_.begin(), std::plus());
    plan_->whitened_values.fill(monomials_, latent_, values, scratch_);
    plan_->removed_values.fill(monomials_, latent_, values, scratch_);
}

void BlockCoordinates::unconstrain(std::span<const double> values, Operands inputs, std::span<double> own) {
    if (own.empty() || !factorize(inputs)) {
        std::ranges::fill(own, not_a_number);
        return;
    }
    if (!written_) {
        written_ = plan_->model->evaluator();
    }
    for (const Block& block : plan_->whitened) {
        find_latent(block, *written_->distribution(block.term), written_->operands(block.term, values),
                    values.subspan(plan_->model->quantities()[block.term].first_column, block.elements),
                    std::span(latent_).subspan(block.first_column, block.columns), scratch_);
    }
    plan_->running_sums.accumulate(latent_);
    auto& [system, factor, held, roots, found, noise] = solvers_[0];
    for (const std::uint32_t column : plan_->own) {
        found[system.place(column)] = latent_[column] - plan_->shift[column];
    }
    found[system.pattern().constant_place()] = 1;
    Vector all(roots.size());
    factor.roots_of(found, first_own_, all);
    std::ranges::transform(plan_->own, own.begin(),
                           [&](std::uint32_t column) { return all[solvers_[0].system.place(column)]; });
}

// Each system frees one large block together with all the small ones, which is the collapsed Gibbs sampler of
// Papaspiliopoulos, Roberts and Zanella (2020). Its mixing does not worsen as the design grows.
void BlockCoordinates::sweep(Operands inputs, Random& random) {
    plan_->monomials.forward(inputs, monomials_);
    load_state();
    for (Solver& solver : solvers_) {
        if (&solver != solvers_.data()) {
            solver.system.hold(latent_, solver.held);
        }
        if (solver.system.assemble(monomials_, solver.held, solver.factor).factorize()) {
            solver.solve_all(solver.system.pattern().constant_place(), &random, 0, latent_);
        }
    }
    for (std::size_t column = 0; column < state_.size(); ++column) {
        state_[column] = latent_[column] / monomials_[plan_->units[column]];
    }
    solvers_[0].system.hold(state_, solvers_[0].held);
}

void BlockCoordinates::exchange(State& state) {
    state(solvers_[0].noise);
    exchange_each(state, state_);
    solvers_[0].system.hold(state_, solvers_[0].held);
}

std::vector<double> BlockCoordinates::held_precisions() {
    std::vector<double> precisions(state_.size());
    for (Solver& solver : std::span(solvers_).subspan(1)) {
        const Factor& matrix = solver.system.assemble(monomials_, solver.held, solver.factor);
        for (const std::uint32_t column : solver.system.columns()) {
            precisions[column] = matrix.diagonal(solver.system.place(column));
        }
    }
    return precisions;
}

// Each pivot is a difference, and is as uncertain as the number that it began with.
double BlockCoordinates::rounding() {
    auto& [system, factor, held, roots, found, noise] = solvers_[0];
    Factor before(system.pattern());
    system.assemble(monomials(), held, before);
    double total = 0;
    for (const std::uint32_t column : system.columns()) {
        total += before.diagonal(system.place(column)) / factor.diagonal(system.place(column));
    }
    if (plan_->integrates) {
        // The sum of squares is itself a sum over the monomials, whose terms may cancel.
        double* only_squares = before.clear();
        const std::uint32_t constant = system.pattern().constant_place();
        only_squares[system.pattern().slot(constant, constant)] = 1;
        std::vector<double> factors(monomials_.size());
        system.add_slopes(only_squares, held, factors);
        for (std::size_t monomial = 0; monomial < factors.size(); ++monomial) {
            total += factors[monomial] == 0 ? 0 : std::abs(factors[monomial] * monomials_[monomial]);
        }
    }
    return total * std::numeric_limits<double>::epsilon();
}

} // namespace credence::blocks
