#include "host/sampling/chains.hpp"

#include "base/limits.hpp"
#include "base/values/bytes.hpp"
#include "host/sampling/direct.hpp"
#include "host/sampling/host.hpp"
#include "host/sampling/kept_chain.hpp"
#include "host/sampling/until.hpp"
#include "host/store/sealed.hpp"

#include <credence/init.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

namespace credence {
namespace {

void report_failed_solves(std::span<const Chain* const> chains, Results& results) {
    std::size_t in_warmup = 0;
    std::size_t later = 0;
    for (const Chain* chain : chains) {
        in_warmup += chain->failed_solves()[0];
        later += chain->failed_solves()[1];
    }
    if (in_warmup + later > 0) {
        results.set("failed_solves", later);
        results.set("failed_solves_in_warmup", in_warmup);
    }
    if (later > 0) {
        results.warnings.push_back(fmt::format("the differential equations could not be solved at {} points "
                                               "after the warm-up, which were rejected, so the "
                                               "draws may miss a part of the posterior; use priors that rule "
                                               "out explosive rates, or raise `max_steps` under `series`",
                                               later));
    }
}

/// How a chain stands after it has been lengthened, here or in another process.
struct Standing {
    /// The draws in its file. An earlier run may have made more than are asked for.
    std::size_t length = 0;
    /// The transitions that it has made, and those that its checkpoint had.
    std::size_t transitions = 0;
    std::size_t resumed = 0;
    bool was_damaged = false;
    /// Whether it started again, as the stored one was longer.
    bool was_longer = false;
    /// The chain, if it is in another process.
    std::string chain{};

    void exchange(State& state) {
        state(length);
        state(transitions);
        state(resumed);
        state(was_damaged);
        state(was_longer);
        state(chain);
    }
};

class SamplingStep : public Step, public Divided {
public:
    SamplingStep(const SamplerDeclaration& sampler, const StepSetup& setup, const Registry& registry)
        : registry_(registry), model_(*setup.model()),
          options_(setup.options()), plan_{sampler, nullptr, options_, options_.count("warmup"),
                                           options_.count("thin")},
          init_(options_, model_), count_(options_.count("chains")), length_(options_.count("draws")),
          chains_(count_), standings_(count_), transitions_(count_) {
        if (length_ * plan_.thin > limit::iterations) {
            throw InputError(fmt::format("draws times thin is more than the limit of {}", limit::iterations));
        }
        if (options_.has("until")) {
            until_.emplace(options_, model_, registry);
        }
        if (sampler.check) {
            sampler.check(options_, model_);
        }
    }

    [[nodiscard]] std::vector<Need> needs() const override { return init_.needs(); }

    void run(StepContext& step_context) override {
        auto& context = dynamic_cast<ChainHost&>(step_context);
        prepare(context);
        extend_all(context);
        const std::vector<Standing> first = standings_;
        // `until` judges the first draws alone, so a resumed run decides as an unbroken one does.
        while (until_ &&
               (length_ = until_->next_length(*draws_so_far(), context.results())) > layout_.length) {
            extend_all(context);
        }
        note_checkpoints(first, context.report().notes);
        restart_longer(context);
        const auto draws = finish_draws(layout_);
        report(*draws, context.report());
        context.yield(Draws::posterior, draws);
    }

    std::string part(std::size_t number, std::size_t length, ChainHost& context) override {
        length_ = length;
        prepare(context);
        Standing standing = extend(number, context);
        standing.chain = bytes_of(chains_[number]->chain);
        return bytes_of(standing);
    }

private:
    /// Another chain's error is the one to report.
    struct Abandoned {};

    [[nodiscard]] std::vector<Quantity> quantities() const {
        std::vector<Quantity> quantities(model_.quantities().begin(), model_.quantities().end());
        std::vector<std::string> statistics{"lp__", "accept_stat__"};
        statistics.insert(statistics.end(), plan_.sampler.statistics.begin(), plan_.sampler.statistics.end());
        for (const std::string& name : statistics) {
            quantities.push_back(
                {name, {}, Quantity::Role::statistic, model_.row_size() + (&name - statistics.data())});
        }
        return quantities;
    }

    void seek_guide(ChainHost& context) {
        for (const auto& inspector : registry_.inspectors()) {
            // A sweep's target is only a slice of the posterior.
            if (!plan_.guide && options_.flag("search") && !plan_.sweeps()) {
                plan_.guide = inspector->guide(
                    {*plan_.model, plan_.sampler.modes,
                     init_.step().empty() ? std::span<const double>(starts_[0]) : std::span<const double>()},
                    context);
            }
        }
    }

    void prepare(ChainHost& context) {
        starts_ = init_.values(count_, context);
        plan_.model = easiest(model_, options_, plan_.sampler.aim, context.results());
        seek_guide(context);
        context.folder();
        layout_ = DrawsLayout::of(context.draws_folder(), quantities(), count_, Draws::Kind::chains, &model_);
    }

    static std::filesystem::path checkpoint_of(std::size_t number, const ChainHost& context) {
        const std::filesystem::path folder = context.checkpoint_folder();
        return folder.empty() ? folder : folder / fmt::format(".chain-{}", number + 1);
    }

    Standing take_up(std::size_t number, const ChainHost& context) {
        const auto make = [&] {
            chains_[number] = std::make_unique<KeptChain>(
                plan_, context.random(number), layout_.chain_file(number), checkpoint_of(number, context));
        };
        Standing standing;
        make();
        // At first `until` can use a chain of any length.
        const bool any_length = until_ && !exists(layout_.file(number));
        const KeptChain::Loan loan =
            chains_[number]->borrow(any_length ? SIZE_MAX : transitions_for(length_));
        try {
            chains_[number]->resume();
        } catch (const Damaged&) {
            remove(checkpoint_of(number, context));
            make();
            standing.was_damaged = true;
        }
        Chain& chain = chains_[number]->chain;
        standing.resumed = chain.transitions();
        standing.was_damaged = standing.was_damaged || (loan.passed_damaged && standing.resumed == 0);
        standing.was_longer = loan.passed_longer && standing.resumed == 0;
        if (!chain.started()) {
            // A mode may lie on the edge of the support, where no chain can start.
            chain.start(number, starts_[number], !init_.step().empty());
        }
        return standing;
    }

    void show_progress(std::size_t number, std::size_t transitions, ChainHost& context) {
        const std::size_t all = all_transitions_ += transitions - transitions_[number];
        transitions_[number] = transitions;
        context.progress(static_cast<double>(all) / static_cast<double>(transitions_for(length_) * count_));
    }

    [[nodiscard]] std::size_t transitions_for(std::size_t length) const {
        return plan_.warmup + length * plan_.thin;
    }

    Standing extend(std::size_t number, ChainHost& context) {
        show_progress(number, transitions_[number], context);
        Standing standing = chains_[number] ? Standing() : take_up(number, context);
        KeptChain& kept = *chains_[number];
        kept.extend(length_, [&](std::size_t transitions) {
            show_progress(number, transitions, context);
            if (failed_) {
                throw Abandoned();
            }
        });
        // A fit within a job is never lengthened.
        if (!context.nested()) {
            kept.save();
        }
        kept.file.flush();
        if (!until_) {
            kept.chain.rest();
        }
        standing.length = kept.file.length();
        standing.transitions = kept.chain.transitions();
        return standing;
    }

    void extend_all(ChainHost& context) {
        const auto here = [&](std::size_t number) {
            try {
                return bytes_of(extend(number, context));
            } catch (const Abandoned&) {
                return bytes_of(Standing());
            } catch (...) {
                failed_ = true;
                throw;
            }
        };
        context.spread_parts(count_, length_, here, [&](std::size_t number, std::string answer) {
            State(std::move(answer))(standings_[number]);
            if (!standings_[number].chain.empty()) {
                chains_[number].reset();
                show_progress(number, transitions_for(length_), context);
            }
        });
        layout_.length = length_;
    }

    [[nodiscard]] std::shared_ptr<const Draws> draws_so_far() const {
        return first_draws(layout_, mapped(standings_, &Standing::length));
    }

    /// A chain's counts, and its sampler's report, are known only as they stand at its end.
    void restart_longer(ChainHost& context) {
        std::size_t longer = 0;
        for (std::size_t number = 0; number < count_; ++number) {
            if (standings_[number].transitions > transitions_for(length_)) {
                remove(checkpoint_of(number, context));
                chains_[number].reset();
                ++longer;
            }
        }
        note_longer(longer, context.report().notes);
        if (longer > 0) {
            extend_all(context);
        }
    }

    void note_longer(std::size_t longer, std::vector<std::string>& notes) const {
        if (longer > 0) {
            notes.push_back(fmt::format(
                "{} of {} stored chains are longer than is asked for, so those ran again; they stay stored",
                longer, count_));
        }
    }

    [[nodiscard]] std::unique_ptr<Chain> restored(std::size_t number) const {
        auto chain = std::make_unique<Chain>(plan_, Random(0));
        State(standings_[number].chain)(*chain);
        chain->rest();
        return chain;
    }

    void note_checkpoints(std::span<const Standing> first, std::vector<std::string>& notes) const {
        std::size_t resumed = 0;
        std::size_t transitions = 0;
        for (std::size_t number = 0; number < count_; ++number) {
            if (first[number].resumed > 0 && first[number].resumed <= transitions_for(length_)) {
                ++resumed;
                transitions += first[number].resumed;
            }
            if (first[number].was_damaged) {
                notes.push_back(fmt::format(
                    "the checkpoint or the draws of chain {} were damaged, so it started again", number + 1));
            }
        }
        note_longer(std::ranges::count(first, true, &Standing::was_longer), notes);
        if (resumed > 0) {
            notes.push_back(fmt::format("resumed {} of {} chains from checkpoints, with {} transitions done",
                                        resumed, count_, transitions));
        }
    }

    void report(const Draws& draws, StepReport& report) const {
        std::vector<std::unique_ptr<Chain>> from_elsewhere;
        std::vector<const Chain*> chains;
        std::size_t evaluations = 0;
        std::size_t unfit_starts = 0;
        double acceptance = 0;
        for (std::size_t number = 0; number < count_; ++number) {
            const Chain& chain =
                chains_[number] ? chains_[number]->chain : *from_elsewhere.emplace_back(restored(number));
            chains.push_back(&chain);
            evaluations += chain.evaluations();
            acceptance += chain.acceptance();
            unfit_starts += chain.start_was_unfit() ? 1 : 0;
            report.work_seconds += chain.seconds;
        }
        Results& results = report.results;
        results.set("evaluations", evaluations);
        results.set("acceptance_rate", acceptance / static_cast<double>(count_));
        report_failed_solves(chains, results);
        if (unfit_starts > 0) {
            results.warnings.push_back(
                fmt::format("{} of {} chains started at random, as the density or its gradient is not finite "
                            "at the values of '{}', which may lie on a bound: leave out `init`, or name "
                            "another step",
                            unfit_starts, count_, init_.step()));
        }
        for (std::size_t number = 0; number < count_; ++number) {
            chains[number]->report(number, results);
        }
        if (plan_.guide) {
            plan_.guide->review(draws, results);
        }
        if (plan_.sampler.review) {
            plan_.sampler.review(draws, options_, results);
        }
    }

    const Registry& registry_;
    const Model& model_;
    Options options_;
    Chain::Plan plan_;
    Init init_;
    std::optional<Until> until_;
    std::size_t count_;
    /// The draws per chain now aimed for.
    std::size_t length_;
    DrawsLayout layout_;
    std::vector<std::vector<double>> starts_;
    /// Null for one that another process ran last.
    std::vector<std::unique_ptr<KeptChain>> chains_;
    std::vector<Standing> standings_;
    std::vector<std::size_t> transitions_;
    std::atomic<std::size_t> all_transitions_ = 0;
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
        {"search", Type::flag, "true",
         "Whether to search for the posterior's modes before the chains start."},
    };
    if (sampler.aim) {
        options.push_back(transform_option());
    }
    options.insert(options.end(), sampler.options.begin(), sampler.options.end());
    const auto make = [&](const StepSetup& setup) -> std::unique_ptr<Step> {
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
        if (std::ranges::all_of(setup.model()->terms(),
                                [](const Term& term) { return term.coordinates == 0; })) {
            return direct_step(setup);
        }
        return std::make_unique<SamplingStep>(sampler, setup, registry);
    };
    return {sampler.name, sampler.help,       std::move(options),
            true,         {Draws::posterior}, StepDeclaration::Scope::model,
            make};
}

} // namespace credence
