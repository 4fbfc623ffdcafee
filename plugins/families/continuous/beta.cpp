#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

struct Beta {
    static constexpr auto name = "beta";
    static constexpr auto help = "A proportion between 0 and 1, with mean alpha / (alpha + beta).";
    static inline const std::array arguments{
        Argument{"alpha", range::positive, "Pulls towards 1, like a count of successes."},
        Argument{"beta", range::positive, "Pulls towards 0, like a count of failures."}};
    static constexpr Range support = range::probability;
    static constexpr Range outcomes = range::fraction;

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T alpha, T beta) {
            return xlogy(alpha - 1, x) + xlog1py(beta - 1, -x);
        }
    };
    struct Total : TermOf<1, 2> {
        template <class T> static T value(T alpha, T beta) { return log_gamma(alpha + beta); }
    };
    using Terms = SumOf<Kernel, Total, MinusLogGamma<1>, MinusLogGamma<2>>;

    template <class T> static T log_density(T x, T alpha, T beta) {
        if (alpha > 10 && beta > 10 && x > 0 && x < 1) {
            const auto share = Chance<T>::of(x);
            return log_beta_kernel(alpha, beta, share) - share.yes.log - share.no.log;
        }
        return Kernel::value(x, alpha, beta) - log_beta(alpha, beta);
    }
    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T alpha, T beta) {
        return log_beta_tail(tail, alpha, beta, Chance<T>::of(x));
    }
    static double draw(Random& random, double alpha, double beta) { return draw_beta(random, alpha, beta); }
    static double mean(double alpha, double beta) { return alpha / (alpha + beta); }
    static double variance(double alpha, double beta) {
        return mean(alpha, beta) * (beta / (alpha + beta)) / (alpha + beta + 1);
    }
    static MeanAndVariance moments_within(double lower, double upper, double alpha, double beta) {
        return by_size_bias(
            lower, upper < 1 ? upper : infinity, mean(alpha, beta), variance(alpha, beta),
            [=](Tail tail, double x, double power) { return log_tail(tail, x, alpha + power, beta); });
    }
    static double mode(double alpha, double beta) {
        if (alpha > 1 && beta > 1) {
            return (alpha - 1) / (alpha + beta - 2);
        }
        return alpha < 1 || (alpha == 1 && beta >= 1) ? 0 : 1;
    }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Beta>());
}

} // namespace credence::families
