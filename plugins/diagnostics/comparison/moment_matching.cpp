#include "moment_matching.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/statistics/pareto_smoothing.hpp>

namespace credence::diagnostics {

namespace {

/// Takes each coordinate x to shift + scale x.
struct Stretch {
    std::vector<double> shift;
    std::vector<double> scale;
};

/// The draws under a stretch.
struct Moved {
    Stretch stretch;
    std::vector<double> log_posteriors{};
    std::vector<double> log_likelihoods{};
    std::vector<double> log_weights{};
    double pareto_k = infinity;
};

} // namespace

class MomentMatcher::Trial {
public:
    Trial(const MomentMatcher& all, const Response& outcome, std::size_t row, double copies)
        : all_(all), copies_(std::max(copies, 1.0)), evaluator_(all.model_.evaluator()),
          row_(outcome.evaluator(row, 1)),
          observed_(outcome.term.outcome.subspan(row * width_of(outcome), width_of(outcome))),
          position_(all.dimension_), values_(all.model_.row_size()) {}

    Estimate run() {
        constexpr int most_moves = 8;
        const double threshold = pareto_threshold(all_.count_);
        Moved best = weighed({std::vector<double>(all_.dimension_), std::vector(all_.dimension_, 1.0)});
        const std::vector<double> unmoved = best.log_likelihoods;
        for (int move = 0; move < most_moves && (move == 0 || best.pareto_k > threshold / 2); ++move) {
            Moved next = weighed(matched(best, false));
            next = next.pareto_k < best.pareto_k ? std::move(next) : weighed(matched(best, true));
            if (!(next.pareto_k < best.pareto_k)) {
                break;
            }
            best = std::move(next);
        }
        return best.pareto_k <= threshold ? split(best, unmoved) : Estimate();
    }

private:
    [[nodiscard]] std::span<const double> draw(std::size_t number) const {
        return std::span(all_.positions_).subspan(number * all_.dimension_, all_.dimension_);
    }

    double log_posterior(const Stretch& stretch, std::size_t number, bool backwards) {
        all_.progress_.poll();
        for (std::size_t axis = 0; axis < position_.size(); ++axis) {
            const double from = draw(number)[axis];
            position_[axis] = backwards ? (from - stretch.shift[axis]) / stretch.scale[axis]
                                        : stretch.shift[axis] + stretch.scale[axis] * from;
        }
        return evaluator_->evaluate(position_, {}).total();
    }

    /// At the position of the last `log_posterior`.
    double log_likelihood() {
        evaluator_->constrain(position_, values_);
        const Operands operands = row_->operands(values_, unused_, unused_);
        return (row_->distribution() != nullptr
                    ? row_->distribution()->log_density({1, {observed_}, operands}, scratch_)
                    : operands[0].at(0)) /
               copies_;
    }

    Moved weighed(Stretch stretch) {
        Moved moved{std::move(stretch)};
        for (std::size_t number = 0; number < all_.count_; ++number) {
            const double posterior =
                moved.log_posteriors.emplace_back(log_posterior(moved.stretch, number, false));
            const double own =
                moved.log_likelihoods.emplace_back(posterior > -infinity ? log_likelihood() : 0);
            moved.log_weights.push_back(posterior - own - all_.log_posteriors_[number]);
        }
        moved.pareto_k = pareto_smooth(moved.log_weights, all_.efficiency_);
        return moved;
    }

    [[nodiscard]] Stretch matched(const Moved& moved, bool with_scale) const {
        const double total = log_sum_exp(moved.log_weights);
        const std::vector<double> weights =
            mapped(moved.log_weights, [&](double one) { return std::exp(one - total); });
        const double even = 1 / static_cast<double>(all_.count_);
        Stretch next = moved.stretch;
        for (std::size_t axis = 0; axis < all_.dimension_; ++axis) {
            const auto moments = [&](const auto& weight) {
                std::array<double, 2> sums{};
                for (std::size_t number = 0; number < all_.count_; ++number) {
                    const double offset = draw(number)[axis] - draw(0)[axis];
                    sums = {sums[0] + weight(number) * offset, sums[1] + weight(number) * offset * offset};
                }
                return std::pair(draw(0)[axis] + sums[0], sums[1] - sums[0] * sums[0]);
            };
            const auto [mean, variance] = moments([&](std::size_t) { return even; });
            const auto [aim, aimed_variance] = moments([&](std::size_t number) { return weights[number]; });
            next.scale[axis] *=
                with_scale && variance > 0 && aimed_variance > 0 ? std::sqrt(aimed_variance / variance) : 1;
            next.shift[axis] += moved.stretch.scale[axis] * aim - next.scale[axis] * mean;
        }
        return next;
    }

    /// The estimate is a ratio. Half of the draws stay where they were, which suits its numerator.
    Estimate split(const Moved& moved, std::span<const double> unmoved) {
        const double log_volume =
            total_of(mapped(moved.stretch.scale, [](double scale) { return std::log(scale); }));
        std::vector<double> weights;
        std::vector<double> likelihoods;
        for (std::size_t number = 0; number < all_.count_; ++number) {
            const bool moves = number % 2 == 0;
            const double here = (moves ? moved.log_posteriors : all_.log_posteriors_)[number];
            const std::array proposals{
                here, (moves ? all_.log_posteriors_[number] : log_posterior(moved.stretch, number, true)) -
                          log_volume};
            likelihoods.push_back(moves ? moved.log_likelihoods[number] : unmoved[number]);
            weights.push_back(here - likelihoods.back() - log_sum_exp(proposals));
        }
        const double pareto_k = pareto_smooth(weights, all_.efficiency_);
        std::ranges::transform(likelihoods, weights, likelihoods.begin(), std::plus());
        return {log_sum_exp(likelihoods) - log_sum_exp(weights), std::max(pareto_k, moved.pareto_k)};
    }

    const MomentMatcher& all_;
    double copies_;
    std::unique_ptr<Evaluator> evaluator_;
    std::unique_ptr<RowEvaluator> row_;
    std::span<const double> observed_;
    std::vector<double> position_;
    std::vector<double> values_;
    Scratch scratch_;
    Random unused_{0};
};

MomentMatcher::MomentMatcher(const Model& model, const ValueDraws& draws, double efficiency,
                             Progress& progress)
    : model_(model), count_(draws.size()), efficiency_(efficiency), progress_(progress) {
    const auto evaluator = model.evaluator();
    dimension_ = evaluator->dimension();
    positions_.resize(count_ * dimension_);
    draws.for_each(0, count_, [&](std::size_t number, std::span<const double> values) {
        const std::span<double> position = std::span(positions_).subspan(number * dimension_, dimension_);
        evaluator->unconstrain(values, position);
        log_posteriors_.push_back(evaluator->evaluate(position, {}).total());
        progress.poll();
    });
}

MomentMatcher::Estimate MomentMatcher::leave_out(const Response& outcome, std::size_t row,
                                                 double copies) const {
    return Trial(*this, outcome, row, copies).run();
}

} // namespace credence::diagnostics
