#pragma once

#include "pipeline/steps.hpp"
#include "run/cluster.hpp"
#include "store/draws_file.hpp"

namespace credence {

using Products = std::map<std::string, std::shared_ptr<const Product>, std::less<>>;
using Inputs = std::map<std::string, std::vector<Input>, std::less<>>;

/// A step that has ended.
struct Ended {
    StepReport report{};
    Products products{};
    /// Whether another process can restore it from the run folder.
    bool stored = false;
};

/// Where a step runs, and with what.
struct Placement {
    const PlannedStep* step = nullptr;
    const ModelSource* data = nullptr;
    std::shared_ptr<const CompiledModel> model{};
    Inputs inputs{};
    std::uint64_t seed = 1;
    /// Names its random streams.
    std::string stream{};
    /// The run folder, and where its files are until it finishes. Hidden ones there are for resuming.
    std::filesystem::path home{};
    std::filesystem::path work{};
    /// Whether a later run may resume from them.
    bool resumable = false;
    /// Whether it runs within a job, whose answer is all that stays.
    bool nested = false;
    /// Throws Interrupted.
    std::function<void(double)> progress{};
    std::function<RunRecord()> record{};
    /// If set, its parts may run in other processes, which `order` tells what step it is.
    Cluster* cluster = nullptr;
    Order order{};
};

/// What a step sees of its run. The host's own steps use the rest.
class Context final : public StepContext {
public:
    /// Does a numbered part of a step, and gives its answer.
    using Part = std::function<std::string(std::size_t number)>;

    Context(Placement placement, Ended& ended);

    Results& results() override { return ended_.report.results; }
    std::filesystem::path folder() override;
    std::filesystem::path write_file(std::string_view extension, std::string_view content) override;
    [[nodiscard]] Random random(std::uint64_t number) const override;
    void progress(double fraction) override { at_.progress(fraction); }
    [[nodiscard]] std::span<const Input> inputs(std::string_view product) const override;
    [[nodiscard]] RunRecord record() const override;
    void yield(std::string_view name, std::shared_ptr<const Product> product) override;
    std::unique_ptr<DrawsWriter> write_draws(std::vector<Quantity> quantities, std::size_t chains) override;
    std::vector<State> run_jobs(std::size_t count) override;
    StepReport fit(const Config& entry, const std::shared_ptr<const Model>& model) override;

    /// Makes and runs the step, and checks what it gave.
    void perform();
    /// For an order: makes the step, and does one part.
    std::string perform_part(std::size_t number, std::size_t argument);
    /// Says that the step's files have moved to their places.
    void publish() { *draws_folder_ = at_.home / at_.step->id; }

    /// Does each part `here`, or has another process do it with that argument. Calls `done` with each answer,
    /// from any thread.
    void spread_parts(std::size_t count, std::size_t argument, const Part& here,
                      const std::function<void(std::size_t number, std::string answer)>& done) const;
    [[nodiscard]] const Placement& placement() const { return at_; }
    [[nodiscard]] DrawsFolder draws_folder() const { return draws_folder_; }
    [[nodiscard]] StepReport& report() { return ended_.report; }

private:
    void make_step();
    /// Gives the answer that the job stored, or runs it.
    std::string do_job(std::size_t number, const std::function<void()>& look_up) const;

    Placement at_;
    Ended& ended_;
    std::shared_ptr<std::filesystem::path> draws_folder_;
    std::unique_ptr<Step> step_;
    std::atomic<std::size_t> fits_ = 0;
    bool ran_jobs_ = false;
};

/// A step of the host whose parts are not jobs.
class Divided {
public:
    virtual ~Divided() = default;
    virtual std::string part(std::size_t number, std::size_t argument, Context& context) = 0;
};

} // namespace credence
