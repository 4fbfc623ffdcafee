#include <credence/sdk/links.hpp>
#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

struct Poisson {
    static constexpr auto name = "poisson";
    static constexpr auto help = "A count of independent events. Its variance equals its mean.";
    static inline const std::array arguments{
        Argument{"rate", range::non_negative, "The expected count. exp(...) here is exact at any size."}};
    static constexpr Range support = range::count;
    using Link = LogLink<1>;

    struct Kernel : TermOf<0, 1> {
        static constexpr bool linear = true;
        template <class T> static T value(T count, Positive<T> rate) { return count * rate.log - rate.value; }
    };
    using Terms = SumOf<Kernel, MinusLogFactorial>;

    template <class T> static T log_density(T count, Positive<T> rate) {
        return log_poisson(value_of(count), rate);
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T count, Positive<T> rate) {
        return any(count != 0) ? log_gamma_tail(opposite(tail), count + 1, rate)
                               : log_hazard_tail(opposite(tail), rate);
    }
    static double draw(Random& random, Positive<double> rate) { return random.poisson(rate.value); }
    static double mean(Positive<double> rate) { return rate.value; }
    static double variance(Positive<double> rate) { return rate.value; }
    // From the factorial moments, whose sums are shifted tails.
    static MeanAndVariance moments_within(double lower, double upper, Positive<double> rate) {
        return by_shifted_counts(lower, upper, rate.value, rate.value, [&](Tail tail, double count, double) {
            return log_tail(tail, count, rate);
        });
    }
    static double mode(Positive<double> rate) { return mode_below(rate.value); }
    static Conjugacy conjugacy() {
        const auto update = [](const KnownRow& row, std::span<double> shape_and_rate) {
            shape_and_rate[0] += row.outcome()[0];
            shape_and_rate[1] += row.factor();
        };
        return {.pairs = {{"rate", "gamma", update, true}}};
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Poisson>());
}

} // namespace credence::families
