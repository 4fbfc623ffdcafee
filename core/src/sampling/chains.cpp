#include "sampling/chains.hpp"

#include "limits.hpp"
#include "sampling/chain.hpp"
#include "sampling/init.hpp"
#include "sampling/until.hpp"

#include <fmt/format.h>

#include <atomic>

namespace credence {
namespace {

class SamplingStep : public Step {
public:
    SamplingStep(const SamplerDeclaration& sampler, const StepSetup& setup, const Registry& registry)
        : options_(setup.options()), plan_{sampler, *setup.model(), options_, options_.count("warmup"),
                                           options_.count("thin")},
          init_(options_, plan_.model), length_(options_.count("draws")) {
        if (length_ * plan_.thin > limit::iterations) {
            throw InputError(fmt::format("draws times thin is more than the limit of {}", limit::iterations));
        }
        if (options_.has("until")) {
            until_.emplace(options_, plan_.model, registry);
        }
        if (sampler.check) {
            sampler.check(options_, plan_.model);
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return init_.needs(); }

    void run(StepContext& context) override {
        const std::size_t count = options_.count("chains");
        plan_.look_up = [&](std::size_t transitions) {
            context.progress(static_cast<double>(transitions_ += transitions) /
                             static_cast<double>((plan_.warmup + length_ * plan_.thin) * count));
            if (failed_) {
                throw Abandoned();
            }
        };
        for (std::size_t number = 0; number < count; ++number) {
            chains_.emplace_back(plan_, number, context.random(number));
        }
        starts_ = init_.values(count, context);
        const auto writer = context.write_draws(quantities(), count);
        std::shared_ptr<const Draws> draws;
        do {
            parallel_for(count, [&](std::size_t number) { extend(number, *writer, draws == nullptr); });
            draws = writer->finish();
            length_ = until_ ? until_->next_length(*draws, context.results()) : length_;
        } while (length_ > draws->length());
        report(*draws, context.results());
        context.yield(Draws::posterior, draws);
    }

private:
    struct Abandoned {};

    [[nodiscard]] std::vector<Quantity> quantities() const {
        std::vector<Quantity> quantities(plan_.model.quantities().begin(), plan_.model.quantities().end());
        std::vector<std::string> statistics{"lp__", "accept_stat__"};
        statistics.insert(statistics.end(), plan_.sampler.statistics.begin(), plan_.sampler.statistics.end());
        for (const std::string& name : statistics) {
            quantities.push_back(
                {name, {}, Quantity::Role::statistic, plan_.model.row_size() + (&name - statistics.data())});
        }
        return quantities;
    }

    /// A mode may lie on the edge of the support, where no chain can start.
    void start(Chain& chain, std::span<const double> given) {
        try {
            chain.start(given);
        } catch (const InputError&) {
            if (init_.step().empty()) {
                throw;
            }
            chain.start({});
            ++unfit_starts_;
        }
    }

    void extend(std::size_t number, DrawsWriter& writer, bool first) {
        Chain& chain = chains_[number];
        try {
            if (first) {
                start(chain, starts_[number]);
            }
            chain.extend(length_, writer);
            if (!until_) {
                chain.rest();
            }
        } catch (const Abandoned&) {
            // Another chain's error is the one to report.
        } catch (...) {
            failed_ = true;
            throw;
        }
    }

    void report(const Draws& draws, Results& results) const {
        std::size_t evaluations = 0;
        double acceptance = 0;
        for (const Chain& chain : chains_) {
            evaluations += chain.evaluations();
            acceptance += chain.acceptance();
        }
        results.set("evaluations", evaluations);
        results.set("acceptance_rate", acceptance / static_cast<double>(chains_.size()));
        if (unfit_starts_ > 0) {
            results.warnings.push_back(
                fmt::format("{} of {} chains started at random, as the density or its gradient is not finite "
                            "at the values of '{}', which may lie on a bound: leave out `init`, or name "
                            "another step",
                            unfit_starts_.load(), chains_.size(), init_.step()));
        }
        for (const Chain& chain : chains_) {
            chain.report(results);
        }
        if (plan_.sampler.review) {
            plan_.sampler.review(draws, options_, results);
        }
    }

    Options options_;
    Chain::Plan plan_;
    Init init_;
    std::optional<Until> until_;
    /// The draws per chain now aimed for.
    std::size_t length_;
    std::vector<std::vector<double>> starts_;
    std::deque<Chain> chains_;
    std::atomic<std::size_t> transitions_ = 0;
    std::atomic<std::size_t> unfit_starts_ = 0;
    std::atomic<bool> failed_ = false;
};

} // namespace

StepDeclaration sampling_step(const SamplerDeclaration& sampler, const Registry& registry) {
    using Type = Option::Type;
    std::vector<Option> options{
        {"chains", Type::number, "4", "How many chains to run.", range::whole(1, limit::chains)},
        {"draws", Type::number, "1000", "Draws to store from each chain.",
         range::whole(1, limit::iterations)},
        {"warmup", Type::number, std::to_string(sampler.warmup),
         "Transitions for tuning, before the first draw.", range::whole(0, limit::iterations)},
        {"thin", Type::number, "1", "Transitions for each stored draw.", range::whole(1, limit::iterations)},
        Init::option(),
        Until::option(),
    };
    options.insert(options.end(), sampler.options.begin(), sampler.options.end());
    const auto make = [&](const StepSetup& setup) {
        if (const Term* term = setup.model()->term_without_gradient();
            term != nullptr && sampler.needs_gradient) {
            throw InputError(
                fmt::format("{} needs a gradient, and {}, the distribution of '{}', has none", sampler.name,
                            term->call.callee, term->name),
                fmt::format("these samplers need none: {}",
                            fmt::join(registry.names_with("sampler", Listing::gradient_free), ", ")));
        }
        if (setup.model()->value_count() == 0) {
            throw InputError(
                fmt::format("{} has nothing to sample: the model has no parameters", sampler.name));
        }
        return std::make_unique<SamplingStep>(sampler, setup, registry);
    };
    return {sampler.name, sampler.help,       std::move(options),
            true,         {Draws::posterior}, StepDeclaration::Scope::model,
            make};
}

} // namespace credence
