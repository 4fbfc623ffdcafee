#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

struct Logistic {
    static constexpr auto name = "logistic";
    static constexpr auto help = "The distribution whose CDF is inv_logit((x - loc) / scale).";
    static inline const std::array arguments{
        Argument{"loc", range::real, "The centre."},
        Argument{"scale", range::positive, "The width. The standard deviation is 1.81 times this."}};
    static constexpr Range support = range::real;
    static constexpr Scaling scaling{.location = "loc", .scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T loc, T scale) {
            const T distance = abs(x - loc) / scale;
            return -distance - 2 * log1p(exp(-distance));
        }
    };
    using Terms = SumOf<Kernel, MinusLog<2>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T loc, T scale) {
        return -softplus(-score_towards(tail, x, loc, scale));
    }
    static double draw(Random& random, double loc, double scale) {
        return loc + scale * logit(random.uniform());
    }
    static double mean(double loc, double /*scale*/) { return loc; }
    static double variance(double /*loc*/, double scale) { return square(pi * scale) / 3; }
    static double mode(double loc, double /*scale*/) { return loc; }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Logistic>());
}

} // namespace credence::families
