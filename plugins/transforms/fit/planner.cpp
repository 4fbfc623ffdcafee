#include "fit/planner.hpp"

#include "fit/sites.hpp"

#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::blocks {
namespace {

/// Coefficients whose priors are not normal keep coordinates, in the dense part of the factor.
constexpr std::size_t most_kept_dense = 64;
/// Building the form takes about a nanosecond for each.
constexpr double most_products = 3e9;

} // namespace

Planner::Planner(const Structure& structure, const Selection& selection, Origin origin)
    : stand_ins(selection.columns(), 1), structure_(structure), selection_(selection),
      plan_(std::make_shared<Plan>()),
      expander_(structure, selection, plan_->monomials, std::move(origin.others)), rows_(selection.columns()),
      spreads_(selection.columns()), multipliers_(selection.columns() + 1) {
    plan_->model = &structure.model();
    plan_->integrates = can_integrate();
    plan_->running_sums = expander_.running_sums();
    plan_->direct.constant = plan_->running_sums.log_jacobian();
    plan_->shift = std::move(origin.columns);
    plan_->shift.resize(selection.columns() + 1);
    plan_->start.resize(selection.columns());
    plan_->start.push_back(1);
    plan_->units.resize(plan_->start.size(), Monomials::one);
    for (const Block& block : selection.blocks()) {
        if (plan_->keeps_coordinates(block)) {
            plan_->whitened.push_back(block);
            for (std::uint32_t column = 0; column < block.columns; ++column) {
                plan_->own.push_back(block.first_column + column);
            }
        }
    }
}

bool Planner::can_integrate() const {
    std::size_t kept = 0;
    for (const Block& block : selection_.blocks()) {
        if (block.prior != Block::Prior::normal) {
            kept +=
                block.mean_operand && selection_.varies(block.mean) ? selection_.columns() : block.columns;
        }
    }
    // A sampler needs something to move.
    const std::span<const Term> terms = structure_.model().terms();
    const bool leaves_some =
        kept > 0 || std::ranges::any_of(terms, [&](const Term& term) {
            return term.coordinates > 0 && selection_.block_of(&term - terms.data()) == nullptr;
        });
    return leaves_some && kept < std::min(most_kept_dense, selection_.columns()) &&
           std::ranges::all_of(selection_.uses(), [](const Use& use) { return use.normal.has_value(); });
}

void Planner::add_log(double times, Amount amount) {
    plan_->direct.constant += times * std::log(amount.factor);
    if (amount.monomial != Monomials::one) {
        logs_[amount.monomial] += times;
    }
}

bool Planner::add_row(NodeId id, std::uint32_t element, Amount amount) {
    expander_.add(id, element, {});
    std::vector<Part>& parts = expander_.parts;
    for (std::size_t index = 0, count = parts.size(); index < count; ++index) {
        multipliers_[parts[index].column] = parts[index].amount.monomial;
        parts[index].amount = expander_.times(parts[index].amount, amount);
        if (const double shift = plan_->shift[parts[index].column]; shift != 0) {
            parts.push_back({static_cast<std::uint32_t>(selection_.columns()),
                             expander_.times(parts[index].amount, {shift})});
        }
    }
    return rows_.add(parts);
}

/// Each is the residual over its sd.
void Planner::add_normal_rows(const Use& use) {
    const Term& term = structure_.model().terms()[use.term];
    const std::vector<NodeId> operands = structure_.operands(use.term);
    const LocationScale::Form form = *use.normal;
    double& constant = plan_->direct.constant;
    const Block* own = selection_.block_of(use.term);
    for (std::uint32_t row = 0; row < term.rows; ++row) {
        const double outcome = own != nullptr ? 0 : Operand{term.outcome}.at(row);
        if (std::isnan(outcome)) {
            continue;
        }
        const double value = form.of_log ? std::log(outcome) : outcome;
        const Amount sd = expander_.amount_of(operands[form.scale], row);
        const Amount weight = expander_.inverse(sd);
        expander_.parts.push_back({static_cast<std::uint32_t>(selection_.columns()), {-value}});
        if (own != nullptr) {
            expander_.add(*own, row, {-1});
        }
        constant += add_row(operands[form.location], row, weight) ? 0 : not_a_number;
        weights.add(1);
        if (plan_->integrates) {
            add_log(-1, sd);
            constant -= log_sqrt_two_pi + (form.of_log ? value : 0);
        }
    }
}

void Planner::add_normalizer(const Block& block) {
    if (block.in_turn) {
        plan_->direct.constant +=
            plan_->integrates ? log_sqrt_two_pi * static_cast<double>(block.columns) : 0;
        return;
    }
    for (std::uint32_t row = 0; block.scale && row < block.rows; ++row) {
        add_log(-1, expander_.amount_of(*block.scale, row));
    }
    if (block.form && block.form->half_log_determinant) {
        plan_->direct.plain.push_back(
            expander_.coefficient(block, *block.form->half_log_determinant, static_cast<double>(block.rows)));
    }
    if (!plan_->integrates) {
        plan_->direct.constant -= log_sqrt_two_pi * static_cast<double>(block.columns);
    }
}

void Planner::add_precision(const Block& block, std::vector<Coupling>& couplings,
                            std::vector<Coupling>& products) {
    const auto constant = static_cast<std::uint32_t>(selection_.columns());
    const auto add = [&](std::uint32_t first, std::uint32_t second, Amount amount) {
        const double both = first == second ? 1 : 2;
        couplings.push_back({first, second, amount});
        if (plan_->integrates != (block.prior == Block::Prior::normal)) {
            products.push_back(
                {first, second, expander_.times(amount, {plan_->integrates ? both / 2 : -both / 2})});
        }
        if (const std::vector<double>& shift = plan_->shift; shift[first] != 0 || shift[second] != 0) {
            couplings.push_back({first, constant, expander_.times(amount, {shift[second] * both / 2})});
            couplings.push_back(
                {second, constant,
                 expander_.times(amount, {shift[first] * (second == constant ? both : both / 2)})});
            couplings.push_back(
                {constant, constant, expander_.times(amount, {shift[first] * shift[second] * both})});
        }
    };
    for (std::uint32_t row = 0; row < block.rows; ++row) {
        const std::uint32_t first = block.first_column + row * (block.columns / block.rows);
        if (block.scale) {
            const Amount root = expander_.inverse(spreads_[first] = expander_.amount_of(*block.scale, row));
            const Amount precision = expander_.times(expander_.times(root, root), {stand_ins[first]});
            const std::vector<RunningSums::Share> shares = plan_->running_sums.shares_of(first);
            for (std::size_t one = 0; one < shares.size(); ++one) {
                for (std::size_t other = 0; other <= one; ++other) {
                    const double times = other < one && shares[one].column == shares[other].column ? 2 : 1;
                    add(shares[one].column, shares[other].column,
                        expander_.times(precision, {times * shares[one].factor * shares[other].factor}));
                }
            }
        }
        for (std::size_t index = 0; block.form && index < block.form->precision.size(); ++index) {
            const Gaussian::Entry& entry = block.form->precision[index];
            const auto column_of = [&](std::uint32_t latent) {
                return latent == Gaussian::constant ? constant : first + latent;
            };
            add(column_of(entry.column), column_of(entry.row),
                expander_.coefficient(block, entry.coefficient, entry.factor));
        }
    }
}

std::optional<std::vector<Coupling>> Planner::couplings() {
    std::optional<std::vector<Coupling>> all =
        rows_.couplings(weights, plan_->monomials, plan_->integrates, 20 * rows_.entries() + 1'000'000);
    std::vector<Coupling> products;
    for (std::size_t index = 0; all && index < selection_.blocks().size(); ++index) {
        add_precision(selection_.blocks()[index], *all, products);
    }
    plan_->direct.set_products(std::move(products));
    return all;
}

double Planner::written_cost() const {
    double cost = 10 * static_cast<double>(selection_.columns()) + 2 * static_cast<double>(rows_.size()) +
                  0.3 * static_cast<double>(rows_.entries());
    for (const Block& block : selection_.blocks()) {
        cost += block.form ? 14 * static_cast<double>(block.form->coefficient_count) : 0;
    }
    return cost;
}

// In nanoseconds for each gradient. Trajectories become several times shorter when the blocks are whitened,
// and tens of times when they are removed; and either way the draws are worth more. Below the floor a fit
// takes a second or two, which a clean one is worth in any case.
double Planner::budget() const {
    constexpr double floor = 40'000;
    return std::max(floor, (plan_->integrates ? 12 : 4) * written_cost());
}

bool Planner::lay_out(Aim aim) {
    plan_->in_chain = aim == Aim::chain;
    for (const Use& use : selection_.uses()) {
        if (use.normal) {
            add_normal_rows(use);
        }
    }
    normal_rows_ = rows_.size();
    for (const Use& use : selection_.uses()) {
        for (std::size_t cut = 0; !use.normal && cut < use.cuts.size(); ++cut) {
            for (std::uint32_t element = 0; element < structure_.node(use.cuts[cut]).size; ++element) {
                add_row(use.cuts[cut], element, {});
            }
        }
    }
    add_unit_sites(structure_, selection_, weights);
    std::vector<const Block*> whitened;
    std::vector<const Block*> removed;
    for (const Block& block : selection_.blocks()) {
        (plan_->keeps_coordinates(block) ? whitened : removed).push_back(&block);
        if (block.prior == Block::Prior::normal) {
            add_normalizer(block);
        }
    }
    plan_->whitened_values = {structure_.model(), whitened, selection_.columns(), expander_};
    plan_->removed_values = {structure_.model(), removed, selection_.columns(), expander_};
    if (expander_.gave_up() || rows_.products() > most_products || !std::isfinite(plan_->direct.constant)) {
        return false;
    }
    const std::optional<std::vector<Coupling>> all = couplings();
    if (!all) {
        return false;
    }
    // A search for a mode takes a few hundred gradients where a sampler takes tens of thousands, and it has
    // no other way to a useful answer.
    const double allowance = !is_mode(aim) ? budget() : plan_->integrates ? 3e8 : 2e7;
    if (auto whole = System::of(*all, std::vector(selection_.columns(), true),
                                plan_->integrates ? plan_->own : Indices(),
                                allowance - 3 * static_cast<double>(plan_->monomials.size()))) {
        plan_->systems.push_back(std::move(*whole));
        set_logs();
        return true;
    }
    return aim == Aim::chain && plan_->integrates && lay_out_sweeps(*all);
}

/// Those of the scales, and the Jacobian of the held columns' units.
void Planner::set_logs() {
    std::map<Monomial, double> logs = logs_;
    for (const Monomial unit : plan_->units) {
        if (unit != Monomials::one) {
            logs[plan_->monomials.product(unit, unit)] += 0.5;
        }
    }
    plan_->direct.logs.clear();
    for (const auto& [monomial, times] : logs) {
        plan_->direct.logs.push_back({times, monomial});
    }
}

std::vector<Coupling> Planner::in_units(std::vector<Coupling> couplings) {
    set_logs();
    Monomials& monomials = plan_->monomials;
    for (auto& [first, second, amount] : couplings) {
        amount.monomial =
            monomials.product(amount.monomial, monomials.product(plan_->units[first], plan_->units[second]));
    }
    return couplings;
}

/// Gives the largest blocks a system each, until all are cheap.
bool Planner::lay_out_sweeps(std::span<const Coupling> all) {
    constexpr std::size_t most_systems = 8;
    std::vector<const Block*> large;
    for (const Block& block : selection_.blocks()) {
        if (block.grouped && block.prior == Block::Prior::normal) {
            large.push_back(&block);
        }
    }
    std::ranges::stable_sort(large, std::greater(), &Block::columns);
    for (std::size_t count = 2; count <= std::min(large.size(), most_systems); ++count) {
        plan_->systems.clear();
        for (std::size_t own = 0; own < count && plan_->systems.size() == own; ++own) {
            std::vector free(selection_.columns(), true);
            for (std::size_t other = 0; other < count; ++other) {
                std::fill_n(free.begin() + large[other]->first_column, large[other]->columns, other == own);
            }
            if (auto system = System::of(all, free, plan_->own, budget())) {
                plan_->systems.push_back(std::move(*system));
            }
        }
        if (plan_->systems.size() == count) {
            // At first each is held by its effect on the outcome.
            for (std::uint32_t column = 0; column < selection_.columns(); ++column) {
                if (!plan_->systems[0].frees(column)) {
                    plan_->units[column] = plan_->monomials.reciprocal(multipliers_[column]);
                }
            }
            plan_->systems[0].reweigh(in_units({all.begin(), all.end()}));
            return plan_->own.empty();
        }
    }
    return false;
}

void Planner::reweigh() {
    plan_->systems[0].reweigh(in_units(couplings().value_or(std::vector<Coupling>())));
}

} // namespace credence::blocks
