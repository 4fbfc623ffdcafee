#include "host/sampling/chain.hpp"

#include <credence/start.hpp>

#include <algorithm>
#include <utility>

namespace credence {

Chain::Chain(const Plan& plan, Random random)
    : plan_(plan), random_(random), dimension_(evaluator().dimension()),
      detour_(plan.guide ? plan.guide->detour(*this) : nullptr) {}

Evaluator& Chain::evaluator() {
    if (!evaluator_) {
        evaluator_ = plan_.model->evaluator();
    }
    return *evaluator_;
}

void Chain::tick() {
    if (--ticks_left_ > 0) {
        return;
    }
    // The stride doubles or halves, to keep the looks a few milliseconds apart.
    const auto now = std::chrono::steady_clock::now();
    stride_ = now - last_look_ < std::chrono::milliseconds(5) ? stride_ * 2 : (stride_ + 1) / 2;
    ticks_left_ = stride_;
    last_look_ = now;
    pausing_ = keeper_ != nullptr && keeper_->look_up();
}

LogDensity Chain::evaluate(std::span<const double> position, std::span<double> gradient) {
    ++evaluations_;
    tick();
    const LogDensity density = evaluator().evaluate(position, gradient);
    failed_solves_.at(iteration_ < plan_.warmup ? 0 : 1) += evaluator_->take_failed_solves() > 0 ? 1 : 0;
    return density;
}

void Chain::start(std::size_t number, std::span<const double> given, bool or_at_random) {
    try {
        if (given.empty() && plan_.guide) {
            start_ = plan_.guide->start(number, evaluator(), random_);
        }
        if (start_.empty()) {
            start_ = find_start(*plan_.model, evaluator(), given, plan_.sampler.needs_gradient, random_);
        }
        if (detour_) {
            start_ = detour_->enter(start_);
        }
        evaluator().take_failed_solves();
    } catch (const InputError&) {
        if (!or_at_random) {
            throw;
        }
        start(number, {}, false);
        start_was_unfit_ = true;
    }
}

void Chain::make_sampler() {
    Target& target = detour_ ? *detour_ : static_cast<Target&>(*this);
    sampler_ = plan_.sampler.make(
        {target, plan_.options, start_, plan_.warmup, detour_ ? nullptr : plan_.model.get()});
}

void Chain::exchange(State& state) {
    state(start_);
    if (plan_.model->substitution() != nullptr) {
        evaluator().exchange(state);
    }
    if (state.restoring()) {
        if (start_.size() != (detour_ ? detour_->dimension() : dimension_)) {
            throw std::out_of_range("the saved chain is of another model");
        }
        make_sampler();
    }
    sampler_->exchange(state);
    state(random_);
    state(start_was_unfit_);
    state(iteration_);
    state(evaluations_);
    state(failed_solves_.at(0));
    state(failed_solves_.at(1));
    state(acceptance_);
    state(seconds);
}

void Chain::store(Transition transition, ChainFile& file) {
    const std::size_t row_size = plan_.model->row_size();
    const std::size_t statistics = plan_.sampler.statistics.size();
    if (transition.position.size() != start_.size() || transition.statistics.size() != statistics) {
        throw std::logic_error("a transition's position or statistics have the wrong size");
    }
    if (detour_) {
        detour_->leave(transition, random_);
    }
    row_.resize(row_size + 2 + statistics);
    row_[row_size] = evaluator().realise(transition.position, transition.log_density, random_,
                                         std::span(row_).first(row_size));
    row_[row_size + 1] = transition.acceptance;
    std::copy(transition.statistics.begin(), transition.statistics.end(), row_.data() + row_size + 2);
    file.append(row_);
}

void Chain::extend(std::size_t length, ChainFile& file, Keeper& keeper) {
    keeper_ = &keeper;
    if (!sampler_) {
        make_sampler();
    }
    while (iteration_ < plan_.warmup + length * plan_.thin) {
        const Transition last = sampler_->transition(random_);
        if (plan_.sweeps()) {
            evaluator().sweep(last.position, random_);
        }
        if (iteration_++ < plan_.warmup) {
            sampler_->adapt(iteration_ - 1, random_);
        } else {
            acceptance_ += last.acceptance;
            if (plan_.thin == 1 || (iteration_ - plan_.warmup) % plan_.thin == 0) {
                store(last, file);
            }
        }
        if (plan_.sweeps()) {
            sampler_->retarget();
        }
        tick();
        if (std::exchange(pausing_, false)) {
            keeper.pause();
        }
    }
    keeper_ = nullptr;
}

} // namespace credence
