#include <credence/sdk/terms.hpp>

namespace credence::families {
namespace {

struct Laplace {
    static constexpr auto name = "laplace";
    static constexpr auto help =
        "The double exponential distribution: a sharp peak, and tails heavier than normal.";
    static inline const std::array arguments{
        Argument{"loc", range::real, "The centre."},
        Argument{"scale", range::positive, "The mean distance from the centre."}};
    static constexpr Range support = range::real;
    static constexpr Scaling scaling{.location = "loc", .scale = "scale"};

    struct Kernel : TermOf<0, 1, 2> {
        template <class T> static T value(T x, T loc, T scale) { return -abs(x - loc) / scale - log_two; }
    };
    using Terms = SumOf<Kernel, MinusLog<2>>;

    static constexpr bool tails_on_lanes = true;
    template <class T> static T log_tail(Tail tail, T x, T loc, T scale) {
        const T z = score_towards(tail, x, loc, scale);
        return select(z < 0, z - log_two, log1p(-0.5 * exp(select(z < 0, T(0), -z))));
    }
    static double draw(Random& random, double loc, double scale) {
        const double distance = scale * random.exponential();
        return random.uniform() < 0.5 ? loc - distance : loc + distance;
    }
    static double mean(double loc, double /*scale*/) { return loc; }
    static double variance(double /*loc*/, double scale) { return 2 * scale * scale; }
    static double mode(double loc, double /*scale*/) { return loc; }
};

} // namespace

CREDENCE_PLUGIN(plugin) {
    plugin.add(scalar_family<Laplace>());
}

} // namespace credence::families
