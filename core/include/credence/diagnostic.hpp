#pragma once

#include <credence/step.hpp>

namespace credence {

/// Turns draws into values, tables, figures and warnings. The host runs it as a step of the same name.
class CREDENCE_API Diagnostic {
public:
    virtual ~Diagnostic();
    virtual void diagnose(const Draws& draws, StepContext& context) = 0;
};

struct DiagnosticDeclaration {
    /// Of one column of draws. Each is NaN if the draws can't tell it.
    struct Mixing {
        double ess = not_a_number;
        double rhat = not_a_number;
    };

    std::string name;
    std::string help{};
    std::vector<Option> options{};
    bool needs_model = false;
    /// Whether prior draws serve, if there are no others or if `from` names them.
    bool takes_prior_draws = true;
    std::vector<Yield> yields{};
    /// Throws InputError for all that can be known to be wrong before sampling.
    std::function<std::unique_ptr<Diagnostic>(const StepSetup&)> make{};
    /// Optional: judges the first `columns` columns for a sampler's `until`, as this diagnostic would.
    std::function<std::vector<Mixing>(const Draws&, std::size_t columns)> mixing{};
};

} // namespace credence
