#include "chains.hpp"
#include "support/catch.hpp"

#include <credence/conformance/sampler.hpp>

using namespace credence;
using namespace credence::testing;
using conformance::check_sampler;

namespace {

enum class Fault {
    none,
    drift,
    tempered,
    skips_rejections,
    forgets_step,
    shared_random,
    stale_density,
    uses_gradient,
    stuck,
    throws,
};

/// A random walk that tunes its step, with one fault planted.
class Walk final : public Sampler {
public:
    Walk(const ChainSetup& setup, Fault fault)
        : target_(setup.target), fault_(fault), position_(setup.start.begin(), setup.start.end()),
          log_density_(target_.evaluate(position_, {}).total()) {}

    Transition transition(Random& random) override {
        static Random shared(1);
        const double before = log_density_;
        if (fault_ == Fault::throws) {
            throw std::runtime_error("out of luck");
        }
        do {
            moved_ = fault_ != Fault::stuck && attempt(fault_ == Fault::shared_random ? shared : random);
        } while (!moved_ && fault_ == Fault::skips_rejections);
        return {position_, fault_ == Fault::stale_density ? before : log_density_, moved_ ? 1.0 : 0.0};
    }
    void adapt(std::size_t /*iteration*/, Random& /*random*/) override {
        step_ = std::min(step_ * (moved_ ? 1.05 : 0.98), 1.5);
    }
    void exchange(State& state) override {
        state(position_);
        state(log_density_);
        if (fault_ != Fault::forgets_step) {
            state(step_);
        }
    }

private:
    bool attempt(Random& random) {
        std::array<double, 3> proposed{};
        std::array<double, 3> gradient{};
        for (std::size_t index = 0; index < proposed.size(); ++index) {
            proposed[index] =
                position_[index] + step_ * (random.normal() + (fault_ == Fault::drift ? 0.1 : 0));
        }
        const double log_density =
            target_.evaluate(proposed, {gradient.data(), fault_ == Fault::uses_gradient ? 3U : 0U}).total();
        if (std::log(random.uniform()) >=
            (fault_ == Fault::tempered ? 0.85 : 1) * (log_density - log_density_)) {
            return false;
        }
        position_.assign(proposed.begin(), proposed.end());
        log_density_ = log_density;
        return true;
    }

    Target& target_;
    Fault fault_;
    Numbers position_;
    double log_density_;
    double step_ = 1;
    bool moved_ = false;
};

SamplerDeclaration walk(Fault fault) {
    return {.name = "walk", .warmup = 100, .make = [fault](const ChainSetup& setup) {
                return std::make_unique<Walk>(setup, fault);
            }};
}

std::string joined(const std::vector<std::string>& findings) {
    std::string text;
    for (const std::string& finding : findings) {
        text += finding + "\n";
    }
    return text;
}

} // namespace

TEST_CASE("our samplers conform") {
    const auto [name, given] = GENERATE(table<std::string, Chosen>({
        {"nuts", {}},
        {"nuts", {{"metric", "diagonal"}, {"target_accept", "0.6"}}},
        {"nuts", {{"metric", "low_rank"}, {"max_depth", "2"}}},
        {"metropolis", {}},
        {"metropolis", {{"proposal_sd", "1.5"}}},
        {"hmc", {}},
        {"hmc", {{"leapfrogs", "6"}, {"metric", "diagonal"}}},
        {"slice", {}},
        {"ensemble", {}},
        {"ensemble", {{"walkers", "6"}}},
        {"tempering", {}},
        {"tempering", {{"temperatures", "2"}}},
    }));
    CHECK_THAT(joined(check_sampler(declared(name), {.options = given})), Catch::Matchers::Equals(""));
}

TEST_CASE("a plain random walk conforms") {
    CHECK_THAT(joined(check_sampler(walk(Fault::none))), Catch::Matchers::Equals(""));
}

TEST_CASE("the kit names each planted fault") {
    const auto [fault, finding] = GENERATE(table<Fault, std::string>({
        {Fault::drift, "detailed balance"},
        {Fault::tempered, "detailed balance"},
        {Fault::skips_rejections, "detailed balance"},
        {Fault::forgets_step, "a restored chain differs"},
        {Fault::shared_random, "two chains with one seed differ"},
        {Fault::stale_density, "log_density is not the target's"},
        {Fault::uses_gradient, "needs_gradient is false"},
        {Fault::stuck, "mix too slowly"},
        {Fault::throws, "out of luck"},
    }));
    CHECK_THAT(joined(check_sampler(walk(fault))), ContainsSubstring(finding));
}

TEST_CASE("the kit checks the declaration and the trial") {
    SamplerDeclaration declaration = walk(Fault::none);
    declaration.statistics = {"width"};
    const std::string findings = joined(check_sampler(declaration));
    CHECK_THAT(findings, ContainsSubstring("two underscores"));
    CHECK_THAT(findings, ContainsSubstring("number of statistics"));
    CHECK_THAT(joined(check_sampler(declaration, {.options = {{"stride", "1"}}})),
               ContainsSubstring("stride"));
    CHECK_THAT(joined(check_sampler({.name = "empty"})), ContainsSubstring("no make"));
}
