#include "outcomes/row_sums.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/statistics/ranks.hpp>
#include <fmt/core.h>

#include <atomic>

namespace credence {

namespace {

/// The share of a sum's posterior variance that may be the noise of its draws.
constexpr double noise_share = 0.01;

double variance_of(std::span<const double> numbers) {
    return numbers.size() > 1 ? variance(numbers) : 0;
}

/// How far each number lies from `centre`, largest first.
std::vector<double> distances(std::vector<double> numbers, double centre) {
    for (double& number : numbers) {
        number = std::abs(number - centre);
    }
    std::ranges::sort(numbers, std::greater());
    return numbers;
}

double median_of(std::vector<double> numbers) {
    return quantile(numbers, 0.5, false);
}

/// By Hill's estimate of the tail's Pareto shape. From a shape of 1 there is no mean, and above 0.7 no
/// feasible number of draws finds it (Vehtari and others 2024). Rounding errors don't count.
bool is_heavy(std::span<const double> distances, double size) {
    constexpr std::size_t fewest = 10;
    const auto tail = static_cast<std::size_t>(std::sqrt(distances.size()));
    if (tail < fewest || !(distances[tail] > 1e-9 * std::abs(size))) {
        return false;
    }
    double logs = 0;
    for (const double distance : distances.first(tail)) {
        logs += std::log(distance / distances[tail]);
    }
    return logs > 0.7 * static_cast<double>(tail);
}

/// As [sum][draw].
using Sums = std::vector<std::vector<double>>;

class Averager {
public:
    Averager(const Averaging& task, const ValueDraws& draws, bool follows_data, StepContext& context)
        : task_(task), draws_(draws), follows_data_(follows_data), context_(context) {
        draws.for_each(draws.size() / 2, 1, [&](std::size_t, std::span<const double> values) {
            trial_.assign(values.begin(), values.end());
        });
        for (const Averaging::Part& part : task.parts) {
            context.progress(0);
            plans_.emplace_back(part, task.sums, task.by_label, trial_);
        }
        labels_ = plans_[0].labels;
        errors_.resize(size());
    }

    Averages run() {
        Averages found{std::vector<Average>(size()), labels_};
        if (std::ranges::any_of(plans_, &SumPlan::is_random)) {
            by_draws(found.each);
        } else {
            Sums sums = pass(draws_.size(), 1, [](std::size_t, std::size_t) { return 0; });
            for (std::size_t sum = 0; sum < size(); ++sum) {
                found.each[sum].draws = std::move(sums[sum]);
            }
        }
        for (std::size_t sum = 0; sum < size(); ++sum) {
            found.each[sum].error += errors_[sum] / static_cast<double>(draws_.size());
        }
        found.centred = centred_ || needs_centre();
        return found;
    }

private:
    using Seed = std::function<std::uint64_t(std::size_t draw, std::size_t repeat)>;

    [[nodiscard]] std::size_t size() const { return (task_.sums + task_.differences.size()) * labels_; }

    /// The mean of some repeats, for `count` draws that are evenly spaced.
    Sums pass(std::size_t count, std::size_t repeats, const Seed& seed) {
        Sums sums(size(), std::vector<double>(count));
        std::vector errors(draw_runs, std::vector<double>(size()));
        std::size_t blocks = 0;
        std::ranges::for_each(plans_, [&](const SumPlan& plan) { blocks += plan.blocks.size(); });
        Progress progress(context_, count * blocks);
        for_runs_of_draws(count, [&](std::size_t run, std::size_t first, std::size_t length) {
            const auto groups =
                mapped(indices(length), [&](std::size_t place) { return context_.random(first + place); });
            for (const SumPlan& plan : std::span(plans_).first(length > 0 ? plans_.size() : 0)) {
                for (const SumPlan::Block& block : plan.blocks) {
                    BlockSums own(plan, block, follows_data_, progress);
                    const auto add = [&](std::size_t place, std::span<const double> values) {
                        for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
                            const Random& stream = groups[place - first];
                            const auto found = own.at(
                                values, stream, plan.is_random() ? Random(seed(place, repeat)) : stream);
                            for (std::size_t entry = 0; entry < found.size(); ++entry) {
                                const std::size_t sum =
                                    block.runs[entry / labels_].sum * labels_ + entry % labels_;
                                sums[sum][place] += found[entry] / static_cast<double>(repeats);
                                errors[run][sum] += own.errors().empty() ? 0 : own.errors()[entry];
                            }
                            progress.poll();
                        }
                        progress.advance();
                    };
                    visit(count, first, length, add);
                    centred_ = centred_ || own.centred();
                }
            }
        });
        std::ranges::fill(errors_, 0);
        std::ranges::for_each(
            errors, [&](const std::vector<double>& own) { algebra::add_multiple(1, own, errors_); });
        for (std::size_t sum = task_.sums * labels_; sum < size(); ++sum) {
            const auto [first, second] = task_.differences[sum / labels_ - task_.sums];
            const std::array sides{first * labels_ + sum % labels_, second * labels_ + sum % labels_};
            std::ranges::transform(sums[sides[1]], sums[sides[0]], sums[sum].begin(), std::minus());
            errors_[sum] = errors_[sides[0]] + errors_[sides[1]];
        }
        return sums;
    }

    void visit(std::size_t count, std::size_t first, std::size_t length, const ValueDraws::Visit& add) const {
        if (count == draws_.size()) {
            draws_.for_each(first, length, add);
            return;
        }
        for (std::size_t place = first; place < first + length; ++place) {
            draws_.for_each(place * draws_.size() / count, 1,
                            [&](std::size_t, std::span<const double> values) { add(place, values); });
        }
    }

    /// What a trial, of some draws crossed with some seeds, tells of one sum.
    struct Spreads {
        /// Variances: over the draws; over the seeds; and of what the seeds change between draws.
        double posterior = 0;
        double noise = 0;
        double interaction = 0;
    };

    std::vector<Spreads> measure() {
        constexpr std::size_t seeds = 8;
        const std::size_t count = std::min<std::size_t>(draws_.size(), 64);
        const auto trials = mapped(indices(seeds), [&](std::size_t seed) {
            return pass(count, 1, [&](std::size_t, std::size_t) { return base_ - 1 - seed; });
        });
        return mapped(indices(size()), [&](std::size_t sum) {
            Spreads spreads;
            const auto shifts = mapped(trials, [&](const Sums& trial) { return mean(trial[sum]); });
            std::vector<double> means;
            for (std::size_t draw = 0; draw < count; ++draw) {
                std::vector<double> own = mapped(trials, [&](const Sums& trial) { return trial[sum][draw]; });
                means.push_back(mean(own));
                spreads.noise += variance_of(own) / static_cast<double>(count);
                algebra::add_multiple(-1, shifts, own);
                spreads.interaction += variance_of(own) / static_cast<double>(count);
            }
            spreads.posterior = std::max(variance_of(means) - spreads.interaction / seeds, 0.0);
            return spreads;
        });
    }

    /// All draws share some repeats of the noise, so that it does not widen the posterior. Other repeats,
    /// which are each draw's own, then put the mean right.
    void by_draws(std::span<Average> averages) {
        constexpr double most_rows = 5e8;
        const auto count = static_cast<double>(draws_.size());
        double rows = 0;
        std::ranges::for_each(plans_,
                              [&](const SumPlan& plan) { rows += static_cast<double>(plan.weights.size()); });
        const std::vector<Spreads> spreads = measure();
        double shared = 1;
        double own = 1;
        for (const Spreads& one : spreads) {
            const double allowed = noise_share * one.posterior + 1e-18 * one.noise;
            shared = std::fmax(shared, std::ceil(one.interaction / allowed));
            own = std::fmax(own, std::ceil(5 * one.noise / (count * allowed)));
        }
        const double most = std::clamp(std::floor(most_rows / (rows * count)), 2.0, 128.0);
        shared = std::min(shared, most);
        own = std::min(own, most / 2);
        const auto fresh = [&](std::uint64_t half) {
            return pass(draws_.size(), static_cast<std::size_t>(own),
                        [&](std::size_t draw, std::size_t repeat) {
                            return base_ + ((draw + 1) << 10U) + 2 * repeat + half;
                        });
        };
        const std::array halves{fresh(0), fresh(1)};
        Sums common = pass(draws_.size(), static_cast<std::size_t>(shared),
                           [&](std::size_t, std::size_t repeat) { return base_ + repeat; });
        for (std::size_t sum = 0; sum < size(); ++sum) {
            std::vector<double> totals = halves[0][sum];
            std::vector<double> noise = totals;
            algebra::add_multiple(1, halves[1][sum], totals);
            algebra::add_multiple(-1, halves[1][sum], noise);
            Average& average = averages[sum];
            average.draws = std::move(common[sum]);
            const double shift = mean(totals) / 2 - mean(average.draws);
            std::ranges::for_each(average.draws, [&](double& draw) { draw += shift; });
            average.error = std::sqrt(spreads[sum].interaction / shared + variance_of(noise) / (4 * count));
            // A mean of draws looks finite even where there is none. If the noise fills half of the usual
            // spread, the interval means nothing either.
            if (std::isfinite(shift)) {
                const double centre = median_of(totals);
                const std::vector<double> by_noise = distances(noise, 0);
                average.lacks_mean =
                    is_heavy(by_noise, centre) &&
                    2 * by_noise[by_noise.size() / 2] > distances(totals, centre)[totals.size() / 2];
            }
        }
    }

    /// A formula for the mean does not tell, so one row is asked in each draw.
    [[nodiscard]] bool needs_centre() const {
        const Response& response = *task_.parts[0].response;
        if (response.is_let || !plans_[0].response->is_let ||
            response.term.call.distribution->as<Centred>() == nullptr || overhead_of(response) > 10'000) {
            return false;
        }
        OutcomeRows row(response, 0, 1, false);
        Random random(0);
        std::array<double, 2> moments{};
        draws_.for_each(0, draws_.size(), [&](std::size_t, std::span<const double> values) {
            row.set(values, random, random);
            row.moments(random, std::span(moments).first(1), std::span(moments).last(1));
        });
        return row.centred();
    }

    const Averaging& task_;
    const ValueDraws& draws_;
    bool follows_data_;
    StepContext& context_;
    std::uint64_t base_ = context_.random(draws_.size())();
    std::vector<double> trial_;
    std::vector<SumPlan> plans_;
    std::size_t labels_ = 1;
    /// Of the quadrature in the last pass, summed over its draws.
    std::vector<double> errors_;
    std::atomic<bool> centred_ = false;
};

} // namespace

bool Average::is_rough() const {
    const double sd = summary(0.5)[1];
    return error * error > 4 * noise_share * sd * sd &&
           error > (sd > 0 ? 1e-4 : 1e-2) * std::abs(mean(draws));
}

bool Average::has_heavy_tail() const {
    const double middle = median_of(draws);
    return is_heavy(distances(draws, middle), middle);
}

std::array<double, 4> Average::summary(double mass) const {
    std::vector<double> copy = draws;
    if (std::ranges::adjacent_find(draws, std::not_equal_to()) == draws.end()) {
        return {draws[0], 0, draws[0], draws[0]};
    }
    return {mean(draws), std::sqrt(variance_of(draws)), quantile(copy, (1 - mass) / 2, false),
            quantile(copy, (1 + mass) / 2, false)};
}

void Average::add_summary(double mass, std::vector<Value>& cells) const {
    const std::array numbers = summary(mass);
    cells.insert(cells.end(), numbers.begin(), numbers.end());
}

Averages average(const Averaging& task, const ValueDraws& draws, bool follows_data, StepContext& context) {
    const std::size_t labels = task.by_label ? task.parts[0].response->levels->labels.size() : 1;
    constexpr std::size_t most_numbers = 50'000'000;
    if (const std::size_t count = (task.sums + task.differences.size()) * labels;
        count * draws.size() > most_numbers) {
        throw InputError(fmt::format("{} draws of {} averages are more than the limit of {} numbers",
                                     draws.size(), count, most_numbers),
                         "ask for fewer combinations or contrasts");
    }
    return Averager(task, draws, follows_data, context).run();
}

double row_cost(const Response& response, bool by_label) {
    constexpr double nodes = 20;
    const auto formula = mean_formula_of(response, by_label);
    if (formula && formula->link == MeanOperand::Formula::Link::none) {
        const RowShare share;
        if (response.term.rows < 3 || sums_of(*operand_of(response, formula->operand), {&share, 1}, 1)) {
            return 0;
        }
    }
    const double labels = response.levels ? static_cast<double>(response.levels->labels.size()) : 1;
    return (formula ? 2 : 40 * labels) * (response.noisy ? nodes : 1);
}

} // namespace credence
