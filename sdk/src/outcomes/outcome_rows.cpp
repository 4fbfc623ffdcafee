#include <credence/sdk/detail/outcomes/outcome_rows.hpp>

#include <credence/abilities.hpp>
#include <credence/process.hpp>
#include <credence/sdk/centred.hpp>
#include <credence/sdk/conditional.hpp>
#include <credence/sdk/incomplete.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/smoother.hpp>
#include <credence/sdk/weighted.hpp>

#include <algorithm>
#include <cmath>

namespace credence {

OutcomeRows::OutcomeRows(const Response& response, std::size_t first_row, std::size_t row_count,
                         bool conditional, Progress* progress)
    : response_(response), progress_(progress), slices_(response),
      evaluator_(response.evaluator(first_row, row_count)), size_(row_count * width_of(response)) {
    if (distribution() == nullptr || distribution()->as<Conditional>() == nullptr) {
        return;
    }
    const std::size_t width = width_of(response);
    const auto observed = response.term.outcome.subspan(first_row * width, size_);
    // One that can't draw by itself takes something from every row, such as its total.
    const bool needs_all = distribution()->as<Draw>() == nullptr;
    for (std::size_t row = 0; row < row_count; ++row) {
        if (needs_all || (conditional && is_partial(response, first_row + row))) {
            given_.resize(size_, not_a_number);
            std::copy_n(&observed[row * width], width, &given_[row * width]);
        }
    }
}

void OutcomeRows::follow(std::span<const double> observed) {
    if (distribution() != nullptr && distribution()->as<Smoother>() != nullptr) {
        followed_ = observed;
    }
}

void OutcomeRows::set(std::span<const double> values, Random& groups, Random& noise) {
    use(evaluator_->operands(values, groups, noise));
}

template <class Work> void OutcomeRows::in_slices(Work work) {
    const std::size_t width = width_of(response_);
    slices_.for_each(size_ / width, progress_, [&](std::size_t first, std::size_t count) {
        work(slices_.cut(operands_, first, count), first * width, count * width);
    });
}

void OutcomeRows::complete(Random& random, std::span<double> observed) {
    in_slices([&, incomplete = distribution()->as<Incomplete>()](Operands operands, std::size_t first,
                                                                 std::size_t count) {
        incomplete->complete(operands, random, observed.subspan(first, count), scratch_);
    });
}

void OutcomeRows::probabilities(std::size_t level, std::span<double> out) {
    if (chances_.empty()) {
        chances_.resize(response_.levels->labels.size() * size_);
        Scratch::Frame frame(scratch_);
        const std::span<double> labels = frame.take(size_);
        const auto* weighted = distribution()->as<Weighted>();
        const Distribution& of_one_row = weighted != nullptr ? weighted->unweighted() : *distribution();
        for (std::size_t label = 0; label * size_ < chances_.size(); ++label) {
            std::ranges::fill(labels, static_cast<double>(label + 1));
            of_one_row.log_density(
                {size_, {labels}, operands_, {}, std::span(chances_).subspan(label * size_, size_)},
                scratch_);
        }
        for (std::size_t start = 0; start < chances_.size(); start += Lanes::width) {
            const std::size_t count = Lanes::filled(start, chances_.size());
            exp(Lanes::load(&chances_[start], count, 0)).store(&chances_[start], count);
        }
    }
    std::copy_n(&chances_[level * size_], size_, out.begin());
}

void OutcomeRows::moments_of_labels(std::span<double> mean, std::span<double> variance) {
    Scratch::Frame frame(scratch_);
    const std::span<double> chances = frame.take(size_);
    const std::span<double> totals = frame.take(size_);
    for (const std::span<double> sums : {mean, variance, totals}) {
        std::ranges::fill(sums, 0);
    }
    // West's weighted update keeps its digits where the labels are large, as years are.
    for (std::size_t level = 0; level < response_.level_numbers.size(); ++level) {
        probabilities(level, chances);
        for (std::size_t row = 0; row < size_; ++row) {
            const double step = response_.level_numbers[level] - mean[row];
            totals[row] += chances[row];
            mean[row] += chances[row] > 0 ? step * chances[row] / totals[row] : 0;
            variance[row] += chances[row] * step * (response_.level_numbers[level] - mean[row]);
        }
    }
    for (std::size_t row = 0; row < size_; ++row) {
        if (totals[row] < 1 - 1e-6) {
            mean[row] = variance[row] = not_a_number;
        }
    }
}

void OutcomeRows::draw(Random& random, std::span<double> out) {
    if (distribution() == nullptr) {
        std::copy(operands_[0].values.begin(), operands_[0].values.end(), out.begin());
    } else if (!followed_.empty()) {
        distribution()->as<Smoother>()->draw_smoothed(operands_, followed_, {}, random, out, scratch_);
    } else if (given_.empty()) {
        in_slices([&, source = distribution()->as<Draw>()](Operands operands, std::size_t first,
                                                           std::size_t count) {
            source->draw(operands, random, out.subspan(first, count), scratch_);
        });
    } else {
        std::copy(given_.begin(), given_.end(), out.begin());
        distribution()->as<Conditional>()->draw_given(operands_, random, out, scratch_);
    }
}

bool OutcomeRows::has_moments() const {
    return distribution() == nullptr || !given_.empty() || !response_.level_numbers.empty() ||
           distribution()->as<Moments>() != nullptr;
}

void OutcomeRows::moments(Random& random, std::span<double> mean, std::span<double> variance) {
    if (!response_.level_numbers.empty()) {
        moments_of_labels(mean, variance);
    } else if (!followed_.empty()) {
        distribution()->as<Smoother>()->total_moments(operands_, followed_, mean, variance, scratch_);
    } else if (!given_.empty()) {
        std::copy(given_.begin(), given_.end(), mean.begin());
        distribution()->as<Conditional>()->moments_given(operands_, mean, variance, scratch_);
    } else if (const auto* exact = distribution() != nullptr ? distribution()->as<Moments>() : nullptr) {
        const auto fill = [&](Operands operands, std::size_t first, std::size_t count) {
            const std::span<double> means = mean.subspan(first, count);
            const std::span<double> variances = variance.subspan(first, count);
            exact->moments(operands, means, variances, scratch_);
            centred_ = centre_for_mean(*distribution(), operands, means, variances, scratch_) || centred_;
        };
        if (slices_.all_alike()) {
            fill(operands_, 0, size_);
        } else {
            in_slices(fill);
        }
    } else {
        draw(random, mean);
        std::fill(variance.begin(), variance.end(), 0);
    }
}

std::size_t width_of(const Response& response) {
    return response.term.shape.size() / response.term.rows;
}

bool is_partial(const Response& response, std::size_t row) {
    const std::size_t width = width_of(response);
    if (width == 1) {
        return false;
    }
    const auto values = response.term.outcome.subspan(row * width, width);
    const std::size_t missing =
        std::count_if(values.begin(), values.end(), [](double one) { return std::isnan(one); });
    return missing > 0 && missing < width;
}

bool is_discrete(const Response& response) {
    const auto* scalar = response.is_let ? nullptr : response.term.call.distribution->as<Scalar>();
    return scalar != nullptr && scalar->bounds().range.whole;
}

void require_predictable(const Response& response, std::string_view step) {
    const Term& term = response.term;
    const Distribution* distribution = term.call.distribution.get();
    if (!response.is_let &&
        (distribution == nullptr || term.outcome.empty() ||
         (distribution->as<Draw>() == nullptr && distribution->as<Conditional>() == nullptr))) {
        throw InputError(term.call.position,
                         std::string(step) + " needs draws of '" + term.name + "', and " + term.call.callee +
                             " gives only a density",
                         "give the outcome a distribution that can draw, or choose others with `of`");
    }
}

std::vector<Series> series_of(const Response& response) {
    const Term& term = response.term;
    const std::size_t width = width_of(response);
    const Shape event{
        {term.shape.axes.end() - static_cast<std::ptrdiff_t>(term.call.distribution->event().rank()),
         term.shape.axes.end()}};
    std::vector<Series> all;
    for (std::size_t column = 0; column < width; ++column) {
        Series series{event.element_name(term.name, column)};
        for (std::size_t element = column; element < term.outcome.size(); element += width) {
            if (!std::isnan(term.outcome[element])) {
                series.elements.push_back(element);
                series.observed.push_back(term.outcome[element]);
            }
        }
        if (!series.observed.empty()) {
            all.push_back(std::move(series));
        }
    }
    return all;
}

Option outcomes_option() {
    return {.name = "of", .type = Option::Type::texts, .help = "The outcomes to look at. By default, all."};
}

std::vector<std::shared_ptr<const Response>> observed_outcomes(const StepSetup& setup,
                                                               std::string_view step) {
    const Config names = setup.options().has("of") ? setup.options().config("of") : Config();
    auto responses = setup.model()->responses(names.items(), nullptr).each;
    for (const auto& response : responses) {
        if (response->is_let) {
            throw InputError(response->term.position, "'" + response->term.name + "' is not an outcome");
        }
        require_predictable(*response, step);
        if (const Given& call = response->term.call;
            response->incomplete && call.distribution->as<Incomplete>() == nullptr) {
            throw InputError(call.position,
                             "some rows of '" + response->term.name + "' were observed only in part, and " +
                                 call.callee + " can't draw their true values for " + std::string(step) +
                                 " to compare with",
                             "use `loo`, or choose other outcomes with `of`");
        }
    }
    std::erase_if(responses, [](const auto& response) { return series_of(*response).empty(); });
    if (responses.empty()) {
        throw InputError(std::string(step) + " compares with observed outcomes, and the model has none");
    }
    return responses;
}

std::span<const double> seen_by_draws(const Response& response, const StepContext& context) {
    return context.inputs(Draws::posterior)[0].product == Draws::prior ? std::span<const double>()
                                                                       : response.term.outcome;
}

bool has_process(const Model& model) {
    return std::ranges::any_of(model.terms(), [](const Term& term) {
        return term.call.distribution && term.call.distribution->as<Extensible>() != nullptr;
    });
}

bool is_process(const Response& response) {
    return !response.is_let && response.term.call.distribution &&
           response.term.call.distribution->as<Extensible>() != nullptr;
}

bool has_text_labels(const Response& response) {
    return response.nominal || (response.levels && response.level_numbers.empty());
}

std::string rank_note(const Response& response) {
    const std::vector<std::string>& labels = response.levels->labels;
    return "the labels of '" + response.term.name + "' count by their ranks, from 1 for '" + labels.front() +
           "' to " + std::to_string(labels.size()) + " for '" + labels.back() + "'";
}

std::string centre_note(const std::string& outcome) {
    return "for some draws the tails of '" + outcome + "' are too heavy for a mean, so its centre serves";
}

void for_runs_of_draws(std::size_t count,
                       const std::function<void(std::size_t, std::size_t, std::size_t)>& job) {
    parallel_for(draw_runs, [&](std::size_t run) {
        const std::size_t first = count * run / draw_runs;
        job(run, first, count * (run + 1) / draw_runs - first);
    });
}

} // namespace credence
