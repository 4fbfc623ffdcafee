#pragma once

#include <credence/draws.hpp>

#include <map>

namespace credence {

/// A model's marginal likelihood, which `compare` reads.
struct CREDENCE_API Evidence : Product {
    static constexpr const char* product = "evidence";

    double log_evidence = 0;
    /// 0 if it is exact.
    double standard_error = 0;
    /// If not empty, why there is none: "the prior of 'b' is improper".
    std::string absence{};
    /// The outcomes that it is the evidence of, by name, with NaN for what is missing.
    std::map<std::string, std::vector<double>> outcomes{};

    void exchange(State& state) override {
        state(log_evidence);
        state(standard_error);
        state(absence);
        state(outcomes);
    }
};

} // namespace credence
