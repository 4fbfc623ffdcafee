#include <credence/sdk/detail/outcomes/quantiles.hpp>

#include <credence/abilities.hpp>

#include <algorithm>

namespace credence {
namespace {

double log_odds(double log_share) {
    return log_share - std::log(-std::expm1(log_share));
}

/// One row's search. It steps out until it has passed the quantile, and then closes in: by false position
/// on the log odds, with the Illinois rule, or by bisection.
class Search {
public:
    Search(double log_share, double start, bool discrete)
        : log_share_(log_share), stride_(discrete     ? 1
                                         : start == 0 ? 1
                                                      : std::abs(start) / 4),
          discrete_(discrete) {}

    [[nodiscard]] bool done() const { return done_; }

    /// Takes the log CDF at `value`, and gives the next value to try, or the result.
    double advance(double value, double log_cdf) {
        constexpr double tolerance = 1e-11;
        // The tolerance is relative to the upper tail, where that is the small one.
        if (std::isnan(log_cdf) || std::isinf(value) ||
            (!discrete_ && (log_cdf == log_share_ ||
                            std::abs(log_cdf - log_share_) <= tolerance * std::min(1.0, -log_share_)))) {
            done_ = true;
            return std::isnan(log_cdf) ? not_a_number : value;
        }
        const bool passed = log_cdf >= log_share_;
        if (passed == passed_last_) {
            (passed ? below_ : above_).miss /= 2;
        }
        passed_last_ = passed;
        (passed ? above_ : below_) = End{value, discrete_ ? 0 : log_odds(log_cdf) - log_odds(log_share_)};
        if (std::isinf(below_.value) || std::isinf(above_.value)) {
            const double next = passed ? value - stride_ : value + stride_;
            stride_ *= 4;
            return next;
        }
        const double next = between();
        done_ = !(below_.value < next && next < above_.value);
        return done_ ? above_.value : next;
    }

private:
    struct End {
        double value;
        double miss = not_a_number;
    };

    double between() {
        const double middle = below_.value / 2 + above_.value / 2;
        if (discrete_) {
            return std::floor(middle);
        }
        // Supports end at zero, and atoms lie there.
        if (below_.value < 0 && above_.value >= 0) {
            return above_.value > 0 ? 0 : -std::numeric_limits<double>::denorm_min();
        }
        const double line =
            below_.value + (above_.value - below_.value) * (below_.miss / (below_.miss - above_.miss));
        return ++rounds_ % 8 != 0 && below_.value < line && line < above_.value ? line : middle;
    }

    double log_share_;
    double stride_;
    End below_{-infinity};
    End above_{infinity};
    unsigned rounds_ = 0;
    bool discrete_;
    bool passed_last_ = false;
    bool done_ = false;
};

} // namespace

void solve_quantiles(const Distribution& distribution, Operands operands, std::span<const double> log_shares,
                     std::span<double> values, Scratch& scratch) {
    const auto* scalar = distribution.as<Scalar>();
    const bool discrete = scalar != nullptr && scalar->bounds().range.whole;
    std::vector<Search> searches;
    searches.reserve(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        values[row] = !std::isfinite(values[row]) ? 0 : discrete ? std::round(values[row]) : values[row];
        searches.emplace_back(log_shares[row], values[row], discrete);
    }
    std::vector<double> log_cdf(values.size());
    for (bool searching = true; searching;) {
        distribution.as<Cumulative>()->log_cdf({values.size(), {values}, operands, {}, log_cdf}, scratch);
        searching = false;
        for (std::size_t row = 0; row < values.size(); ++row) {
            if (!searches[row].done()) {
                values[row] = searches[row].advance(values[row], log_cdf[row]);
                searching = searching || !searches[row].done();
            }
        }
    }
}

} // namespace credence
