#include "prediction.hpp"
#include "mixed_rows.hpp"

#include <credence/abilities.hpp>
#include <credence/detail/lists.hpp>
#include <credence/response_parts.hpp>
#include <credence/sdk/detail/outcomes/quantiles.hpp>
#include <credence/sdk/statistics/ranks.hpp>

#include <algorithm>
#include <utility>

namespace credence::diagnostics {
namespace {

/// Numbers that a block's draws may take. They are larger where each must evaluate all rows, as of a process
/// or a recurrence.
constexpr std::size_t block_numbers = std::size_t{1} << 20U;
constexpr std::size_t tied_block_numbers = std::size_t{1} << 24U;
/// How often noise is drawn for one draw of the parameters, where it has to be averaged out.
constexpr std::size_t noise_repeats = 8;

/// Welford's running mean and sum of squares.
struct Spread {
    double mean = 0;
    double squares = 0;

    void add(double value, std::size_t earlier) {
        const double share = 1 / static_cast<double>(earlier + 1);
        const double step = value - mean;
        mean = std::isfinite(step) ? mean + step * share : mean + value;
        squares += step * (value - mean);
    }
};

class Block {
public:
    Block(const PredictionTask& task, std::size_t first_row, std::span<Prediction> out, Random noise,
          Progress& progress)
        : task_(task), out_(out), rows_(task, first_row, out.size() / width_of(task.response), progress),
          noise_(noise),
          repeats_(task.splits_variance && (task.response.noisy || !rows_.parts().has_moments())
                       ? noise_repeats
                       : 1),
          means_(out.size()), changes_(repeats_ > 1 ? out.size() : 0), mean_(out.size()),
          variance_(out.size()), drawn_(out.size() * task.draws.size()) {}

    /// Every block gets the same `groups` for a draw, so the rows of an unseen group share its parameters.
    void add(std::size_t draw, std::span<const double> values, const Random& groups) {
        if (repeats_ > 1) {
            add_repeats(draw, values, groups);
        } else {
            find_moments(values, groups, noise_);
            for (std::size_t element = 0; element < out_.size(); ++element) {
                means_[element].add(mean_[element], draw);
                out_[element].aleatoric += variance_[element];
            }
        }
        rows_.draw(noise_, mean_);
        for (std::size_t element = 0; element < out_.size(); ++element) {
            drawn_[element * task_.draws.size() + draw] = task_.response.reported(mean_[element]);
        }
        if (task_.response.levels) {
            add_probabilities();
        }
    }

    void finish() {
        const auto draws = static_cast<double>(task_.draws.size());
        const auto repeats = static_cast<double>(repeats_);
        const bool discrete = is_discrete(task_.response);
        for (std::size_t element = 0; element < out_.size(); ++element) {
            Prediction& out = out_[element];
            out.mean = means_[element].mean;
            out.centred = rows_.parts().centred();
            out.aleatoric /= draws * repeats;
            out.epistemic = means_[element].squares / draws;
            if (repeats_ > 1) {
                const Changes& own = changes_[element];
                out.aleatoric += own.noise / (draws * (repeats - 1));
                // The mean of a few repeats still holds a share of their noise.
                out.epistemic = own.between.squares / draws - own.within / (draws * (repeats - 1) * repeats);
            }
            out.epistemic = (!uncertain_ && task_.splits_variance) || out.epistemic < 0 ? 0 : out.epistemic;
            const auto drawn = std::span(drawn_).subspan(element * task_.draws.size(), task_.draws.size());
            out.undefined = any_nan(drawn);
            out.low = out.undefined ? not_a_number : quantile(drawn, (1 - task_.mass) / 2, discrete);
            out.high = out.undefined ? not_a_number : quantile(drawn, (1 + task_.mass) / 2, discrete);
            if (!task_.splits_variance && !out.undefined) {
                out.quartiles = {quantile(drawn, 0.25, discrete), quantile(drawn, 0.75, discrete)};
            }
        }
        if ((!uncertain_ || task_.follows_process) && !task_.response.noisy && task_.mixed == nullptr &&
            std::ranges::is_sorted(task_.response.level_numbers) && rows_.parts().distribution() != nullptr &&
            rows_.parts().distribution()->as<Cumulative>() != nullptr) {
            refine_quantiles((1 - task_.mass) / 2, &Prediction::low);
            refine_quantiles((1 + task_.mass) / 2, &Prediction::high);
        }
    }

private:
    /// For one element, where noise is averaged out. A change is its mean less that at the first draw's
    /// parameters, under the same noise. That leaves the parameters' part as it is, and cancels most of the
    /// noise.
    struct Changes {
        /// Over one draw's repeats.
        Spread mean;
        Spread change;
        /// Over the draws: the mean changes, and the repeats' sums of squares for the changes and for the
        /// means.
        Spread between;
        double within = 0;
        double noise = 0;
    };

    void find_moments(std::span<const double> values, const Random& groups, Random& noise) {
        Random same_groups = groups;
        rows_.parts().set(values, same_groups, noise);
        // An unseen group is uncertain even where the parameters are not.
        uncertain_ = uncertain_ || same_groups() != Random(groups)();
        rows_.moments(noise, mean_, variance_);
    }

    void add_repeats(std::size_t draw, std::span<const double> values, const Random& groups) {
        if (draw == 0) {
            first_values_.assign(values.begin(), values.end());
            first_groups_ = groups;
        }
        const bool compared = draw > 0 && uncertain_;
        for (std::size_t repeat = 0; repeat < repeats_; ++repeat) {
            Random noise(noise_());
            if (Random same_noise = noise; compared) {
                find_moments(first_values_, first_groups_, same_noise);
                first_mean_ = mean_;
            }
            find_moments(values, groups, noise);
            for (std::size_t element = 0; element < out_.size(); ++element) {
                changes_[element].mean.add(mean_[element], repeat);
                changes_[element].change.add(compared ? mean_[element] - first_mean_[element] : 0, repeat);
                out_[element].aleatoric += variance_[element];
            }
        }
        for (std::size_t element = 0; element < out_.size(); ++element) {
            Changes& own = changes_[element];
            means_[element].add(own.mean.mean, draw);
            own.between.add(own.change.mean, draw);
            own.noise += std::exchange(own.mean, {}).squares;
            own.within += std::exchange(own.change, {}).squares;
        }
    }

    void add_probabilities() {
        const std::size_t levels = task_.response.levels->labels.size();
        for (std::size_t level = 0; level < levels; ++level) {
            rows_.probabilities(level, variance_);
            for (std::size_t row = 0; row < out_.size(); ++row) {
                out_[row].probabilities.resize(levels);
                out_[row].probabilities[level] += variance_[row] / static_cast<double>(task_.draws.size());
            }
        }
    }

    /// With nothing uncertain, the draws' quantile is only the start of a search for the exact one.
    void refine_quantiles(double share, double Prediction::*end) {
        std::transform(out_.begin(), out_.end(), mean_.begin(),
                       [&](const Prediction& out) { return out.*end; });
        std::fill(variance_.begin(), variance_.end(), std::log(share));
        solve_quantiles(*rows_.parts().distribution(), rows_.parts().operands(), variance_, mean_, scratch_);
        for (std::size_t row = 0; row < out_.size(); ++row) {
            if (!uncertain_ ||
                (std::isfinite(out_[row].aleatoric) && out_[row].epistemic <= 1e-8 * out_[row].aleatoric)) {
                out_[row].*end = task_.response.reported(mean_[row]);
            }
        }
    }

    const PredictionTask& task_;
    bool uncertain_ = task_.uncertain;
    std::span<Prediction> out_;
    MixedRows rows_;
    Random noise_;
    std::size_t repeats_;
    std::vector<Spread> means_;
    std::vector<Changes> changes_;
    std::vector<double> first_values_;
    Random first_groups_{0};
    std::vector<double> first_mean_;
    std::vector<double> mean_;
    std::vector<double> variance_;
    /// As [element][draw].
    std::vector<double> drawn_;
    Scratch scratch_;
};

} // namespace

std::vector<Prediction> predict(const PredictionTask& task, StepContext& context) {
    const std::size_t rows = task.response.term.rows;
    const std::size_t width = width_of(task.response);
    const std::size_t numbers =
        task.follows_process || (task.response.divisible && overhead_of(task.response) > rows)
            ? tied_block_numbers
            : block_numbers;
    const std::size_t block_rows =
        task.response.divisible ? std::max<std::size_t>(numbers / (task.draws.size() * width), 16) : rows;
    const std::size_t blocks = (rows + block_rows - 1) / block_rows;
    const auto groups =
        mapped(indices(task.draws.size()), [&](std::size_t draw) { return context.random(draw); });
    std::vector<Prediction> predictions(rows * width);
    Progress progress(context, blocks * task.draws.size());
    parallel_for(blocks, [&](std::size_t index) {
        const std::size_t first = index * block_rows;
        Block block(task, first,
                    std::span(predictions).subspan(first * width, std::min(block_rows, rows - first) * width),
                    context.random(((task.number + 1) << 40U) + index), progress);
        task.draws.for_each(0, task.draws.size(), [&](std::size_t draw, std::span<const double> values) {
            block.add(draw, values, groups[draw]);
            progress.advance();
        });
        block.finish();
    });
    return predictions;
}

} // namespace credence::diagnostics
