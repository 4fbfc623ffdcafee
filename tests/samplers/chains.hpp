#pragma once

// Runs the built samplers on targets written in C++.

#include <credence/sampler.hpp>

namespace credence::testing {

using Numbers = std::vector<double>;
using Chosen = std::vector<std::pair<std::string, std::string>>;

/// From the built library of that name.
SamplerDeclaration declared(const std::string& name);

/// The function gives the log density and always fills the gradient.
class FunctionTarget final : public Target {
public:
    using Function = std::function<double(const double* position, double* gradient)>;

    FunctionTarget(std::size_t dimension, Function function)
        : function_(std::move(function)), unused_(dimension) {}

    [[nodiscard]] std::size_t dimension() const override { return unused_.size(); }
    LogDensity evaluate(std::span<const double> position, std::span<double> gradient) override;

private:
    Function function_;
    Numbers unused_;
};

/// Normal, with one correlation between all pairs of coordinates.
FunctionTarget normal_target(const Numbers& means, const Numbers& sds, double correlation = 0);

/// A chain that starts at uniform(-2, 2), as the host's do.
class Chain {
public:
    Chain(const std::string& sampler, Target& target, std::size_t warmup, const Chosen& given = {},
          std::uint64_t seed = 1);

    Transition advance();
    void warm_up();
    /// Continues with a new sampler that has only the old one's saved state.
    void save_and_restore();

private:
    SamplerDeclaration declaration_;
    Options options_;
    Random random_;
    Numbers start_;
    ChainSetup setup_;
    std::unique_ptr<Sampler> sampler_;
    std::size_t iteration_ = 0;
};

struct Trace {
    /// [coordinate][draw]
    std::vector<Numbers> coordinates;
    /// The mean of each statistic.
    Numbers statistics;
    double acceptance = 0;
};

/// Warms the chain up first.
Trace sample(Chain chain, std::size_t draws);

/// Checks the mean and variance of a series against batch-means errors, and that those errors are small.
void check_moments(const Numbers& series, double mean, double sd);

} // namespace credence::testing
