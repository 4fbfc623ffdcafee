#include "chains.hpp"

#include "support/catch.hpp"

#include <credence/conformance/declarations.hpp>

namespace credence::testing {
namespace {

Options options_of(const SamplerDeclaration& sampler, const Chosen& given) {
    std::vector<Config::Entry> entries;
    for (const auto& [name, value] : given) {
        entries.push_back({Config::of_text(name), Config::of_text(value)});
    }
    return {sampler.options, Config::of_entries(entries), sampler.name};
}

Numbers random_start(std::size_t dimension, Random& random) {
    Numbers start(dimension);
    for (double& coordinate : start) {
        coordinate = 4 * random.uniform() - 2;
    }
    return start;
}

} // namespace

SamplerDeclaration declared(const std::string& name) {
    return conformance::load_sampler(SAMPLER_FOLDER "/" + name + ".so", name);
}

LogDensity FunctionTarget::evaluate(std::span<const double> position, std::span<double> gradient) {
    const double value = function_(position.data(), gradient.empty() ? unused_.data() : gradient.data());
    return {std::isnan(value) ? -infinity : value, 0};
}

FunctionTarget normal_target(const Numbers& means, const Numbers& sds, double correlation) {
    const std::size_t size = means.size();
    const auto density = [=](const double* position, double* gradient) {
        const double* mean = means.data();
        const double* sd = sds.data();
        double average = 0;
        for (std::size_t index = 0; index < size; ++index) {
            average += (position[index] - mean[index]) / sd[index] / static_cast<double>(size);
        }
        const double common_variance = 1 + static_cast<double>(size - 1) * correlation;
        double total = 0;
        for (std::size_t index = 0; index < size; ++index) {
            const double standard = (position[index] - mean[index]) / sd[index];
            const double slope = (standard - average) / (1 - correlation) + average / common_variance;
            gradient[index] = -slope / sd[index];
            total -= slope * standard / 2;
        }
        return total;
    };
    return {size, density};
}

Chain::Chain(const std::string& sampler, Target& target, std::size_t warmup, const Chosen& given,
             std::uint64_t seed)
    : declaration_(declared(sampler)), options_(options_of(declaration_, given)), random_(seed),
      start_(random_start(target.dimension(), random_)), setup_{target, options_, start_, warmup},
      sampler_(declaration_.make(setup_)) {}

Transition Chain::advance() {
    if (iteration_ > 0 && iteration_ <= setup_.warmup) {
        sampler_->adapt(iteration_ - 1, random_);
    }
    ++iteration_;
    return sampler_->transition(random_);
}

void Chain::warm_up() {
    while (iteration_ <= setup_.warmup) {
        advance();
    }
}

void Chain::save_and_restore() {
    State saving;
    sampler_->exchange(saving);
    sampler_ = declaration_.make(setup_);
    State restoring(saving.saved());
    sampler_->exchange(restoring);
}

Trace sample(Chain chain, std::size_t draws) {
    chain.warm_up();
    Trace trace;
    for (std::size_t draw = 0; draw < draws; ++draw) {
        const Transition transition = chain.advance();
        trace.coordinates.resize(transition.position.size());
        trace.statistics.resize(transition.statistics.size());
        for (std::size_t index = 0; index < transition.position.size(); ++index) {
            trace.coordinates[index].push_back(transition.position[index]);
        }
        for (std::size_t index = 0; index < transition.statistics.size(); ++index) {
            trace.statistics[index] += transition.statistics[index] / static_cast<double>(draws);
        }
        trace.acceptance += transition.acceptance / static_cast<double>(draws);
    }
    return trace;
}

void check_moments(const Numbers& series, double mean, double sd) {
    constexpr std::size_t batches = 40;
    const std::size_t length = series.size() / batches;
    for (const int power : {1, 2}) {
        double total = 0;
        double squares = 0;
        for (std::size_t batch = 0; batch < batches; ++batch) {
            double excess = 1 - power;
            for (const double value : std::span(series).subspan(batch * length, length)) {
                excess += std::pow((value - mean) / sd, power) / static_cast<double>(length);
            }
            total += excess;
            squares += excess * excess;
        }
        const double error = std::sqrt((squares - total * total / batches) / (batches * (batches - 1)));
        CAPTURE(power, mean, sd);
        CHECK(std::abs(total / batches) < 5.5 * error);
        CHECK(error < 0.2);
    }
}

} // namespace credence::testing
