#include "own_noise.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/outcomes/outcome_rows.hpp>
#include <credence/sdk/detail/outcomes/quantiles.hpp>

#include <credence/sdk/detail/row_loop.hpp>
#include <credence/sdk/gaussian.hpp>
#include <credence/sdk/incomplete.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace credence::causal {
namespace {

/// That of the true values, if outcomes may be censored.
const Distribution& plain(const Distribution* distribution) {
    const auto* incomplete = distribution->as<Incomplete>();
    return *(incomplete != nullptr && incomplete->uncensored() != nullptr ? incomplete->uncensored()
                                                                          : distribution);
}

const LocationScale* form_of(const RowEvaluator& rows) {
    return rows.distribution() != nullptr ? plain(rows.distribution()).as<LocationScale>() : nullptr;
}

bool has_shares(const Distribution& distribution) {
    return distribution.as<Scalar>() != nullptr && distribution.as<Cumulative>() != nullptr;
}

} // namespace

void OwnNoise::require(const Intervention::Moved& equation) {
    const Term& term = equation.changed->term;
    if (!equation.changed->is_let && !has_shares(plain(term.call.distribution.get())) &&
        term.call.distribution->as<Standardized>() == nullptr) {
        throw InputError(term.call.position,
                         fmt::format("a counterfactual needs each row's own noise in '{}', and {} has no CDF "
                                     "to tell it",
                                     term.name, term.call.callee),
                         "`effect` gives the average, and needs none");
    }
}

OwnNoise::OwnNoise(const Intervention::Moved& equation, std::size_t first_row, std::size_t row_count,
                   Progress& progress)
    : equation_(equation), first_(first_row * width_of(*equation.changed)),
      before_(equation.fitted->evaluator(first_row, row_count)),
      after_(equation.changed->evaluator(first_row, row_count)), rows_(row_count), progress_(progress),
      before_slices_(*equation.fitted), after_slices_(*equation.changed), old_form_(form_of(*before_)),
      new_form_(form_of(*after_)) {}

void OwnNoise::carry(std::span<const double> fitted, std::span<const double> changed, Random& random,
                     std::span<double> out) {
    const Operands after = after_->operands(changed, random, random);
    const Distribution* distribution =
        after_->distribution() != nullptr ? &plain(after_->distribution()) : nullptr;
    if (distribution == nullptr) {
        std::copy(after[0].values.begin(), after[0].values.end(), out.begin());
        return;
    }
    const Operands before = before_->operands(fitted, random, random);
    const Term& term = equation_.fitted->term;
    auto observed = term.role == Term::Role::prior
                        ? fitted.subspan(equation_.first_value + first_, out.size())
                        : term.outcome.subspan(first_, out.size());
    if (equation_.fitted->incomplete) {
        completed_.assign(observed.begin(), observed.end());
        before_->distribution()->as<Incomplete>()->complete(before, random, completed_, scratch_);
        observed = completed_;
    }
    if (shift_and_stretch(observed, before, after, out)) {
        return;
    }
    if (has_shares(*distribution)) {
        after_slices_.for_each(rows_, &progress_, [&](std::size_t first, std::size_t count) {
            const Operands own_before = before_slices_.cut(before, first, count);
            const Operands own_after = after_slices_.cut(after, first, count);
            find_shares(observed.subspan(first, count), own_before, random);
            guess(observed.subspan(first, count), own_before, own_after, out.subspan(first, count));
            solve_quantiles(*distribution, own_after, log_shares_, out.subspan(first, count), scratch_);
        });
        return;
    }
    Scratch::Frame frame(scratch_);
    const Support& support = distribution->as<Standardized>()->standard_support();
    const std::span<double> noise = frame.take(rows_ * support.free_size());
    before_->distribution()->as<Standardized>()->standard_support().unconstrain(observed, before, noise,
                                                                                scratch_);
    support.constrain(noise, after, out, scratch_);
}

RowEvaluator::Stretch OwnNoise::reads(const Intervention::Moved& mediator) const {
    const std::size_t width = width_of(*mediator.changed);
    const auto [first, count] = after_->reads({mediator.first_value, mediator.changed->term.shape.size()});
    const std::size_t row = (first - mediator.first_value) / width;
    return {row, (first - mediator.first_value + count + width - 1) / width - row};
}

/// False unless only a location and a scale have changed, and every row has a result.
bool OwnNoise::shift_and_stretch(std::span<const double> observed, Operands before, Operands after,
                                 std::span<double> out) const {
    if (old_form_ == nullptr || new_form_ == nullptr || before.size() != after.size()) {
        return false;
    }
    const auto [location, scale, normal, of_log] = new_form_->location_and_scale();
    for (std::size_t operand = 0; operand < after.size(); ++operand) {
        if (operand != location && operand != scale &&
            !std::ranges::equal(before[operand].values, after[operand].values)) {
            return false;
        }
    }
    const std::array streams{
        detail::InputStream(before[location], false), detail::InputStream(before[scale], false),
        detail::InputStream(after[location], false), detail::InputStream(after[scale], false)};
    Lanes::Mask sound = Lanes(0) == 0;
    for (std::size_t start = 0; start < out.size(); start += Lanes::width) {
        const std::size_t count = Lanes::filled(start, out.size());
        const auto read = [&](std::size_t stream) { return streams[stream].read(start, count); };
        const Lanes value = Lanes::load(&observed[start], count, 1);
        const Lanes shift =
            read(2) - read(0) + ((of_log ? log(value) : value) - read(0)) * (read(3) / read(1) - 1);
        sound = sound && abs(shift) < infinity && read(1) > 0 && read(3) > 0;
        (of_log ? value * exp(shift) : value + shift).store(&out[start], count);
    }
    return !any(!sound);
}

/// A count, or an atom at zero, tells only the step of the CDF that holds the share. A missing row tells
/// nothing.
void OwnNoise::find_shares(std::span<const double> observed, Operands operands, Random& random) {
    const Distribution& distribution = plain(before_->distribution());
    const bool discrete = distribution.as<Scalar>()->bounds().range.whole;
    const std::size_t rows = observed.size();
    log_shares_.resize(rows);
    Scratch::Frame frame(scratch_);
    const std::span<double> at = frame.take(rows);
    const std::span<double> below = frame.take(rows);
    std::transform(observed.begin(), observed.end(), at.begin(),
                   [](double value) { return std::isnan(value) ? 0 : value; });
    distribution.as<Cumulative>()->log_cdf({rows, {at}, operands, {}, log_shares_}, scratch_);
    if (discrete || contains(observed, 0)) {
        for (double& value : at) {
            value -= discrete ? 1 : std::numeric_limits<double>::denorm_min();
        }
        distribution.as<Cumulative>()->log_cdf({rows, {at}, operands, {}, below}, scratch_);
    }
    for (std::size_t row = 0; row < rows; ++row) {
        if (std::isnan(observed[row])) {
            log_shares_[row] = std::log(random.uniform());
        } else if ((discrete || observed[row] == 0) && below[row] < log_shares_[row]) {
            log_shares_[row] += std::log1p(random.uniform() * std::expm1(below[row] - log_shares_[row]));
        }
    }
}

/// Keeping the standard score is exact if only a location and a scale change.
void OwnNoise::guess(std::span<const double> observed, Operands before, Operands after,
                     std::span<double> out) {
    std::copy(observed.begin(), observed.end(), out.begin());
    if (after_->distribution()->as<Moments>() == nullptr) {
        return;
    }
    Scratch::Frame frame(scratch_);
    const auto moments = [&](const RowEvaluator& evaluator, Operands operands) {
        const std::pair both{frame.take(out.size()), frame.take(out.size())};
        evaluator.distribution()->as<Moments>()->moments(operands, both.first, both.second, scratch_);
        return both;
    };
    const auto [old_mean, old_variance] = moments(*before_, before);
    const auto [mean, variance] = moments(*after_, after);
    for (std::size_t row = 0; row < out.size(); ++row) {
        const double stretch = std::sqrt(variance[row] / old_variance[row]);
        const double shift = mean[row] - old_mean[row] +
                             (std::isfinite(stretch) ? (out[row] - old_mean[row]) * (stretch - 1) : 0);
        out[row] = std::isnan(out[row]) ? mean[row] : std::isfinite(shift) ? out[row] + shift : out[row];
    }
}

} // namespace credence::causal
