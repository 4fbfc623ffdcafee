#include "outcomes/row_sums.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/smoother.hpp>
#include <credence/sdk/tame_math.hpp>

namespace credence {

namespace {

using Link = MeanOperand::Formula::Link;

/// In order of their sums, with one for each sum and distinct row.
std::vector<RowShare> merged(std::vector<RowShare> shares, std::span<const std::size_t> alike) {
    for (RowShare& share : shares) {
        share.row = alike[share.row];
    }
    std::ranges::stable_sort(shares, {},
                             [](const RowShare& share) { return std::pair(share.sum, share.row); });
    std::vector<RowShare> fewer;
    for (const RowShare& share : shares) {
        if (!fewer.empty() && fewer.back().sum == share.sum && fewer.back().row == share.row) {
            fewer.back().weight += share.weight;
        } else if (share.weight != 0) {
            fewer.push_back(share);
        }
    }
    return fewer;
}

template <Link Which> void apply(std::span<const double> values, std::span<double> out) {
    // Beyond this, a chance is as good as 0 or 1.
    constexpr double reach = 700;
    for (std::size_t start = 0; start < values.size(); start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, values.size());
        const Lanes some = Lanes::load(&values[start], filled, 0);
        const Lanes tame = select(some > reach, Lanes(reach), select(some < -reach, Lanes(-reach), some));
        // 0 times NaN keeps a NaN, which tame_exp would not.
        (Which == Link::exp ? exp(some) : 1 / (1 + tame_exp(-tame)) + 0 * tame).store(&out[start], filled);
    }
}

/// Sums over nodes of the trapezoid rule for a standard normal, about the values at 0.
struct NodeSums {
    explicit NodeSums(std::size_t size) : first(size), second(size) {}

    void add(const NodeSums& other) {
        weight += other.weight;
        algebra::add_multiple(1, other.first, first);
        algebra::add_multiple(1, other.second, second);
    }

    double weight = 0;
    std::vector<double> first;
    std::vector<double> second;
};

} // namespace

std::optional<MeanOperand::Formula> mean_formula_of(const Response& response, bool by_label) {
    if (response.is_let) {
        return MeanOperand::Formula();
    }
    const auto* direct = response.term.call.distribution->as<MeanOperand>();
    return direct != nullptr && response.divisible && !by_label && response.level_numbers.empty()
               ? direct->mean_formula()
               : std::nullopt;
}

SumPlan::SumPlan(const Averaging::Part& part, std::size_t sums, bool by_label, std::span<const double> trial)
    : response(part.response), labels(by_label ? part.response->levels->labels.size() : 1) {
    std::vector<RowShare> shares = part.shares;
    if (const auto formula = mean_formula_of(*response, by_label)) {
        if (formula->factor) {
            Random unused(0);
            const auto evaluator = response->evaluator(0, response->term.rows);
            const Operand factors = evaluator->operands(trial, unused, unused)[*formula->factor];
            std::ranges::for_each(shares, [&](RowShare& share) { share.weight *= factors.at(share.row); });
        }
        link = formula->link;
        response = operand_of(*response, formula->operand);
    }
    shares = merged(std::move(shares), alike_rows(*response));
    if (const auto linear =
            response->is_let && link == Link::none ? sums_of(*response, shares, sums) : nullptr) {
        const auto noise = linear->noisy ? normal_noise(*linear, 0, sums) : nullptr;
        if (!linear->noisy || (noise && noise->is_linear()) ||
            !normal_noise(*response, 0, response->term.rows)) {
            response = linear;
            const auto alike = [](const RowShare& one, const RowShare& next) { return one.sum == next.sum; };
            shares.erase(std::unique(shares.begin(), shares.end(), alike), shares.end());
            std::ranges::for_each(shares, [](RowShare& share) { share = {share.sum, share.sum, 1}; });
        }
    }
    lay_out(std::move(shares));
    draws_outcome =
        !by_label &&
        !OutcomeRows(*response, 0, response->divisible ? 1 : response->term.rows, false).has_moments();
    choose_quadrature(trial);
}

void SumPlan::lay_out(std::vector<RowShare> shares) {
    // The columns of so many rows stay in the cache while all draws pass over them.
    constexpr std::size_t usual_rows = 1024;
    weights = mapped(shares, &RowShare::weight);
    rows = mapped(shares, &RowShare::row);
    std::size_t step = std::max<std::size_t>(shares.size(), 1);
    if (response->divisible && !shares.empty()) {
        response = rows_of(*response, std::exchange(rows, {}));
        step = std::max(usual_rows, 4 * overhead_of(*response));
    }
    for (std::size_t first = 0; first < shares.size(); first += step) {
        const std::size_t end = std::min(first + step, shares.size());
        Block& block =
            blocks.emplace_back(Block{first, rows.empty() ? end - first : response->term.rows, {}});
        for (std::size_t entry = first; entry < end; ++entry) {
            if (block.runs.empty() || block.runs.back().sum != shares[entry].sum) {
                block.runs.push_back({shares[entry].sum, entry, 0});
            }
            ++block.runs.back().count;
        }
    }
}

void SumPlan::choose_quadrature(std::span<const double> trial) {
    // A random function would have to be drawn again at each node.
    if (!response->noisy || draws_outcome || (!response->is_let && !response->divisible)) {
        return;
    }
    by_quadrature = ignores_spread = true;
    for (const bool spread : {false, true}) {
        for (const Block& block : blocks) {
            const auto noise = normal_noise(*response, block.first_row, block.row_count);
            ignores_spread =
                ignores_spread && noise && noise->is_linear() && response->is_let && link == Link::none;
            by_quadrature = by_quadrature && noise && noise->holds(trial, spread);
        }
        if (ignores_spread || !by_quadrature) {
            return;
        }
    }
}

BlockSums::BlockSums(const SumPlan& plan, const SumPlan::Block& block, bool follows_data, Progress& progress)
    : plan_(plan), block_(block), follows_data_(follows_data),
      rows_(*plan.response, block.first_row, block.row_count, false, &progress),
      normal_(plan.by_quadrature ? normal_noise(*plan.response, block.first_row, block.row_count) : nullptr),
      means_(block.row_count), spare_(std::max(block.row_count, plan.rows.size())),
      sums_(block.runs.size() * plan.labels) {}

std::span<const double> BlockSums::at(std::span<const double> values, Random groups, Random noise) {
    errors_.clear();
    if (!normal_) {
        rows_.set(values, groups, noise);
        add_up(rows_.operands(), groups, noise);
    } else if (normal_->set(values, groups, !plan_.ignores_spread); plan_.ignores_spread) {
        add_up(normal_->at(0), groups, noise);
    } else {
        integrate(groups, noise);
    }
    return sums_;
}

/// For a smooth integrand the rule's error is squared with each halving of the step. So it is settled when
/// its even and its odd nodes roughly agree.
void BlockSums::integrate(Random& groups, Random& noise) {
    constexpr double first_step = 0.8;
    constexpr double least_step = 0.01;
    constexpr double tolerance = 5e-3;
    constexpr double least_reach = 4.7;
    constexpr double most_reach = 38;
    add_up(normal_->at(0), groups, noise);
    const std::vector<double> middle = sums_;
    // Goes outwards until the terms no longer count, which under a log link may be far.
    const auto nodes = [&](double first, double step) {
        NodeSums found(middle.size());
        for (const double side : {-1.0, 1.0}) {
            bool counts = true;
            for (int node = 0; counts && first + node * step < most_reach; ++node) {
                const double variate = first + node * step;
                const double weight = std::exp(-variate * variate / 2);
                add_up(normal_->at(side * variate), groups, noise);
                found.weight += weight;
                counts = variate < least_reach;
                for (std::size_t sum = 0; sum < sums_.size(); ++sum) {
                    const double change = sums_[sum] - middle[sum];
                    found.first[sum] += weight * change;
                    found.second[sum] += weight * std::abs(change);
                    counts = counts || weight * std::abs(change) > 1e-3 * found.second[sum];
                }
            }
        }
        return found;
    };
    NodeSums all = nodes(2 * first_step, 2 * first_step);
    all.weight += 1;
    std::vector<double> gaps(middle.size());
    bool settled = false;
    for (int halvings = 0; !settled && std::ldexp(first_step, -halvings) > least_step; ++halvings) {
        const double step = std::ldexp(first_step, -halvings);
        const NodeSums between = nodes(step, 2 * step);
        settled = true;
        for (std::size_t sum = 0; sum < gaps.size(); ++sum) {
            gaps[sum] = std::abs(all.first[sum] / all.weight - between.first[sum] / between.weight);
            settled = settled && !(gaps[sum] > tolerance * between.second[sum] / between.weight +
                                                   1e-12 * std::abs(middle[sum]));
        }
        all.add(between);
    }
    errors_ = settled ? std::vector<double>() : gaps;
    for (std::size_t sum = 0; sum < sums_.size(); ++sum) {
        sums_[sum] = middle[sum] + all.first[sum] / all.weight;
    }
}

void BlockSums::add_up(Operands operands, Random& groups, Random& noise) {
    rows_.use(operands);
    const Distribution* distribution = rows_.distribution();
    if (distribution == nullptr && plan_.link == Link::none) {
        add_rows(operands[0].values, 0);
        return;
    }
    for (std::size_t label = 0; label < plan_.labels; ++label) {
        if (distribution == nullptr) {
            (plan_.link == Link::exp ? apply<Link::exp> : apply<Link::inv_logit>)(operands[0].values, means_);
        } else if (plan_.labels > 1) {
            rows_.probabilities(label, means_);
        } else if (const auto* smoother = distribution->as<Smoother>()) {
            smoother->draw_smoothed(operands,
                                    follows_data_ ? plan_.response->term.outcome : std::span<const double>(),
                                    indices(means_.size()), groups, means_, scratch_);
        } else {
            rows_.moments(noise, means_, std::span(spare_).first(means_.size()));
        }
        add_rows(means_, label);
    }
}

void BlockSums::add_rows(std::span<const double> means, std::size_t label) {
    if (!plan_.rows.empty()) {
        std::ranges::transform(plan_.rows, spare_.begin(), [&](std::size_t row) { return means[row]; });
        means = spare_;
    }
    for (std::size_t place = label; const SumPlan::Run& run : block_.runs) {
        sums_[place] = algebra::dot(means.subspan(run.first - block_.first_row, run.count),
                                    std::span(plan_.weights).subspan(run.first, run.count));
        place += plan_.labels;
    }
}

} // namespace credence
