#pragma once

// Marginal means: which rows to average, at which settings.

#include <credence/sdk/detail/outcomes/averages.hpp>
#include <credence/sdk/detail/outcomes/row_plan.hpp>

namespace credence {

/// The options of `means`. A Config that is nothing was not given.
struct MarginalQuestion {
    Config set{};
    Config by{};
    /// A column, or `equal`.
    Config weights{};
    Config slope{};
    Groups groups = Groups::population;
    bool link = false;
    /// Whether the table's rows were given, and are not the fitted ones.
    bool at_new_rows = false;
    /// If there are more distinct rows, so many are chosen at random.
    std::size_t most_rows = SIZE_MAX;
};

/// The sums are numbered by subgroup, and within that by setting.
struct MarginalPlan {
    Averaging averaging{};
    /// For a slope: the same over a longer step, which must agree.
    std::optional<Averaging> longer{};
    std::vector<std::string> set_names{};
    std::vector<std::vector<Value>> settings{};
    Subgroups subgroups{};
    /// What is averaged, and over what.
    std::string sentence{};
    std::vector<std::string> warnings{};
    std::vector<std::string> notes{};
    /// The distinct rows of each setting.
    std::size_t rows = 0;
};

/// For the table's first response. `among` marks the rows to take, if not all. Throws InputError.
MarginalPlan plan_marginal(const Model& model, RowTable& table, const MarginalQuestion& question,
                           const std::vector<bool>& among = {});

/// The table of the one outcome or `let` that the option `of` names, or of the only outcome that is no
/// predictor. Throws InputError.
std::unique_ptr<RowTable> table_of(const StepSetup& setup, const Config* at);

/// The draws that a step reads, if it needs `parameter_needs`. An estimate is repeated.
std::vector<Need> parameter_needs(const Model& model);
ValueDraws parameter_draws(const Model& model, StepContext& context, std::size_t repeats);
/// False if they are from the prior.
bool follows_data(const Model& model, const StepContext& context);
/// Stores draws that a step has computed from those, as its product. `fill` gives a chain's draws to the
/// writer.
void yield_derived(
    const Model& model, std::vector<Quantity> quantities, std::size_t draws, StepContext& context,
    const std::function<void(std::size_t first, std::size_t count,
                             const std::function<void(std::span<const double>)>& append)>& fill);

/// Runs the plan, refuses what has no mean, and adds the warnings and notes. Throws InputError.
Averages run_marginal(const MarginalPlan& plan, const Response& fitted, const Model& model,
                      const ValueDraws& draws, StepContext& context);

} // namespace credence
