#include "sampling/chain.hpp"

#include <credence/start.hpp>

#include <algorithm>
#include <utility>

namespace credence {

Evaluator& Chain::evaluator() {
    if (!evaluator_) {
        evaluator_ = plan_.model.evaluator();
    }
    return *evaluator_;
}

void Chain::look_up() {
    plan_.look_up(iteration_ - std::exchange(reported_, iteration_));
}

LogDensity Chain::evaluate(std::span<const double> position, std::span<double> gradient) {
    if (++evaluations_ == next_look_) {
        // The stride doubles or halves, to keep the looks a few milliseconds apart.
        const auto now = std::chrono::steady_clock::now();
        stride_ = now - last_look_ < std::chrono::milliseconds(5) ? stride_ * 2 : (stride_ + 1) / 2;
        next_look_ += stride_;
        last_look_ = now;
        look_up();
    }
    return evaluator().evaluate(position, gradient);
}

void Chain::start(std::span<const double> given) {
    start_ = find_start(plan_.model, evaluator(), given, plan_.sampler.needs_gradient, random_);
}

void Chain::extend(std::size_t length, DrawsWriter& writer) {
    if (!sampler_) {
        sampler_ = plan_.sampler.make({*this, plan_.options, start_, plan_.warmup, &plan_.model});
    }
    for (; iteration_ < plan_.warmup; ++iteration_) {
        sampler_->transition(random_);
        sampler_->adapt(iteration_, random_);
    }
    const std::size_t row_size = plan_.model.row_size();
    const std::size_t statistics = plan_.sampler.statistics.size();
    std::vector<double> row(row_size + 2 + statistics);
    for (; length_ < length; ++length_) {
        Transition last;
        for (std::size_t skipped = 0; skipped < plan_.thin; ++skipped, ++iteration_) {
            last = sampler_->transition(random_);
            acceptance_ += last.acceptance;
        }
        if (last.position.size() != start_.size() || last.statistics.size() != statistics) {
            throw std::logic_error("a transition's position or statistics have the wrong size");
        }
        evaluator().constrain(last.position, std::span(row).first(row_size));
        row[row_size] = last.log_density;
        row[row_size + 1] = last.acceptance;
        std::copy(last.statistics.begin(), last.statistics.end(), row.data() + row_size + 2);
        writer.append(number_, row);
    }
    look_up();
}

} // namespace credence
