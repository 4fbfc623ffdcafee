#pragma once

#include <credence/draws.hpp>
#include <credence/options.hpp>
#include <credence/results.hpp>

#include <functional>
#include <optional>

namespace credence {

class Model;

struct LogDensity {
    double prior = 0;
    double likelihood = 0;

    [[nodiscard]] double total() const { return prior + likelihood; }
};

/// A posterior on unconstrained space. One chain owns it.
class CREDENCE_API Target {
public:
    virtual ~Target();

    [[nodiscard]] virtual std::size_t dimension() const = 0;
    /// The prior includes the Jacobian. Unless `gradient` is empty, it receives that of the total.
    /// Where the density is zero or undefined the total is -infinity, never NaN, and the gradient is
    /// unspecified. Elsewhere too a gradient may overflow.
    virtual LogDensity evaluate(std::span<const double> position, std::span<double> gradient) = 0;
    /// Follows an `evaluate` at that position whose total was finite. Fills in the gradient of the priors and
    /// the Jacobian alone, without any potentials, or gives false if it knows of none.
    virtual bool prior_gradient(std::span<const double> /*position*/, std::span<double> /*gradient*/) {
        return false;
    }
};

/// What a method wants of a posterior, and so which transforms of it can serve.
enum class Aim {
    draws,              ///< its draws or its integral, from one fixed target
    chain,              ///< the same by a Markov chain, whose target may change between transitions
    mode,               ///< its mode, with only the group effects integrated out
    maximum_likelihood, ///< the same without the other priors
};

inline bool is_mode(Aim aim) {
    return aim == Aim::mode || aim == Aim::maximum_likelihood;
}

struct Transition {
    /// Valid until the sampler's next call.
    std::span<const double> position{};
    double log_density = 0;
    /// The probability of acceptance, or its mean over the proposals made.
    double acceptance = 1;
    /// One for each of the declaration's `statistics`. Valid until the sampler's next call.
    std::span<const double> statistics{};
};

/// One Markov chain. The host supplies chains, threads, seeds, starting points, thinning and storage.
class CREDENCE_API Sampler {
public:
    virtual ~Sampler();

    virtual Transition transition(Random& random) = 0;
    /// Follows each transition of the warm-up; `iteration` counts from 0.
    virtual void adapt(std::size_t /*iteration*/, Random& /*random*/) {}
    /// Under Aim::chain: the target has changed, so what is known of it at the present position is stale.
    virtual void retarget() {}
    /// Passes all that changes after construction through `state`. Called between transitions: restored
    /// in another process, the chain must go on bit for bit.
    virtual void exchange(State& state) = 0;
    /// Adds what the draws can't tell. Called for each chain in turn, from 0, before `review`.
    virtual void report(std::size_t /*chain*/, Results& /*results*/) const {}
};

struct ChainSetup {
    /// Outlives the sampler.
    Target& target;
    const Options& options;
    /// The density here is finite, and so is the gradient if the sampler needs one. Copy it.
    std::span<const double> start;
    /// How many transitions the warm-up has; perhaps none.
    std::size_t warmup = 0;
    /// The model whose posterior the target is, if there is one. Outlives the sampler.
    const Model* model = nullptr;
};

struct SamplerDeclaration {
    /// What it needs where the posterior has separate modes.
    enum class Modes {
        kept_to,  ///< a chain stays in the mode where it starts, so the step warns
        overlaid, ///< it takes any target, so the modes are laid over each other; its setup then has no model
        crossed,  ///< it moves between them by itself
    };

    std::string name;
    std::string help{};
    /// Beside those that every sampler takes: chains, draws, warmup, thin, init, until.
    std::vector<Option> options{};
    bool needs_gradient = false;
    /// The default length of the warm-up.
    std::size_t warmup = 1000;
    /// Stored with each draw, after lp__ and accept_stat__. Each name ends in two underscores.
    std::vector<std::string> statistics{};
    std::function<std::unique_ptr<Sampler>(const ChainSetup&)> make{};
    /// Optional: adds values and warnings when all chains have ended.
    std::function<void(const Draws&, const Options&, Results&)> review{};
    /// Optional: throws InputError, before any step runs, if the options don't suit the model.
    std::function<void(const Options&, const Model&)> check{};
    Modes modes = Modes::kept_to;
    /// Set if it gives no meaning to single coordinates, so that it can sample a transformed model.
    std::optional<Aim> aim{};
};

} // namespace credence
