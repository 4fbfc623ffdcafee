#pragma once

#include <credence/data.hpp>
#include <credence/draws_reader.hpp>
#include <credence/record.hpp>

#include <filesystem>

namespace credence {

/// A distribution whose arguments are all numbers, with its operands.
struct FixedDistribution {
    std::shared_ptr<const Distribution> distribution;
    std::vector<std::vector<double>> operands;
};

/// An expression in the quantities of some draws and, if there is a model, in its `let`s and data.
class CREDENCE_API Expression {
public:
    struct Values {
        Shape shape;
        /// As [element][chain][draw].
        std::vector<double> numbers;
    };

    virtual ~Expression();
    /// Throws InputError if the draws lack what it needs.
    [[nodiscard]] virtual Values over(const Draws& draws) const = 0;
    /// Known before any step runs, unless the draws come from elsewhere than the model.
    [[nodiscard]] virtual std::optional<Shape> shape() const = 0;
};

/// The columns of some data, each read as labels or as numbers. One thread uses it at a time.
class CREDENCE_API LabelledData {
public:
    struct Labels {
        /// Sorted, unless the source gives them.
        std::shared_ptr<const Levels> levels;
        /// Each row's level, from 0, or NaN where it is missing.
        std::vector<double> codes;
        /// Whether its source says `missing: drop`. No row has been dropped.
        bool drops_missing = false;
    };

    struct Numbers {
        /// NaN where a cell is missing.
        std::vector<double> values;
        /// Whether its source gives it levels.
        bool has_levels = false;
        bool drops_missing = false;
    };

    virtual ~LabelledData();
    /// In the order of the sources.
    [[nodiscard]] virtual std::vector<std::string> names() const = 0;
    /// Throws InputError if there is no such column, or it can't be used.
    [[nodiscard]] virtual Labels read(const std::string& name) = 0;
    /// Nothing if the column holds text. Throws as `read` does.
    [[nodiscard]] virtual std::optional<Numbers> numbers(const std::string& name) = 0;
};

/// What a step may look at when it is made, before any step runs. Valid while `make` runs.
/// The methods that take an option's value throw InputError.
class CREDENCE_API StepSetup {
public:
    virtual ~StepSetup();

    [[nodiscard]] virtual const Options& options() const = 0;
    /// Null if the pipeline has no model, or the step runs once for all. Outlives the step.
    [[nodiscard]] virtual const Model* model() const = 0;
    /// Whether an earlier step of its model yields that product.
    [[nodiscard]] virtual bool follows(std::string_view product) const = 0;
    /// Compiles an option such as `binomial(10, 0.3)`.
    [[nodiscard]] virtual FixedDistribution distribution(const Config& call) const = 0;
    /// Compiles an option such as `b[2] > 0`.
    [[nodiscard]] virtual std::unique_ptr<Expression> expression(const Config& text) const = 0;
    /// Evaluates an option such as `log(price)`, of numbers and data alone. Missing values stay in.
    [[nodiscard]] virtual Variable data(const Config& text) const = 0;
    /// The pipeline's data, or the `sources` of an option of type `data`. May be kept until the step has run.
    [[nodiscard]] virtual std::unique_ptr<LabelledData> labelled(const Config* sources) const = 0;
    /// An existing file, whose path is relative to the pipeline.
    /// A step reads no other file, or a rerun would not notice that the file has changed.
    [[nodiscard]] virtual std::filesystem::path file(const Config& path) const = 0;
    /// The same for a file of draws, which the reader of its format opens.
    [[nodiscard]] virtual std::unique_ptr<DrawsFile> draws_file(const Config& path) const = 0;
    /// Checks an option such as `nuts` or `{nuts: {draws: 200}}`, for StepContext::fit.
    virtual void check_fit(const Config& entry) const = 0;
};

/// A product that a step reads.
struct Need {
    std::string product;
    /// Products that serve if no earlier step yields that one, or if the step named yields only them.
    std::vector<std::string> stand_ins{};
    /// The id of the step to take it from. By default that of `from`, or the nearest that serves.
    std::optional<Config> source{};
    bool optional = false;
    /// The hint when no step yields it.
    std::string remedy{};

    static Need draws() { return {Draws::posterior, {Draws::prior}}; }
};

/// A product that a step yields. Draws, outcomes and estimates are saved by their name alone. A step that
/// yields anything unsaved runs again in every rerun.
struct Yield {
    std::string product;
    /// Makes an empty one, which Product::exchange then fills.
    std::function<std::shared_ptr<Product>()> blank{};

    Yield(const char* name) : product(name) {}

    template <std::derived_from<Product> Kind> static Yield saved(const char* name = Kind::product) {
        Yield yield(name);
        yield.blank = [] { return std::make_shared<Kind>(); };
        return yield;
    }
};

/// A product as a step receives it.
struct Input {
    /// The id of the step that yielded it, the name under which it did, and the name of that step's model.
    std::string step;
    std::string product;
    std::string model;
    std::shared_ptr<const Product> content;
    /// All that that step reported.
    const StepReport* report = nullptr;
};

/// What a running step reads and writes.
class CREDENCE_API StepContext {
public:
    virtual ~StepContext();

    virtual Results& results() = 0;
    /// The step's own folder, made on first use. A step writes only there, and to its `file`.
    virtual std::filesystem::path folder() = 0;
    /// Writes `DIR/<id><extension>`, whole or not at all, and gives its path.
    virtual std::filesystem::path write_file(std::string_view extension, std::string_view content) = 0;
    /// A stream that depends on the seed, the step's id and `number` alone.
    [[nodiscard]] virtual Random random(std::uint64_t number) const = 0;
    /// Reports how far the step is, from 0 to 1, and throws if the user has interrupted the run.
    /// Any thread may call it, and a long step should, many times a second.
    virtual void progress(double fraction) = 0;

    /// What meets the need for that product: one, or one for each model, or none if the need is optional.
    [[nodiscard]] virtual std::span<const Input> inputs(std::string_view product) const = 0;
    /// Only for a step whose scope is the run.
    [[nodiscard]] virtual RunRecord record() const = 0;
    /// Hands over a product that the step declared in `yields`.
    virtual void yield(std::string_view name, std::shared_ptr<const Product> product) = 0;
    /// The quantities' columns follow each other from 0.
    virtual std::unique_ptr<DrawsWriter> write_draws(std::vector<Quantity> quantities, std::size_t chains,
                                                     std::optional<Draws::Kind> kind) = 0;
    std::unique_ptr<DrawsWriter> write_draws(std::vector<Quantity> quantities, std::size_t chains) {
        return write_draws(std::move(quantities), chains, std::nullopt);
    }

    /// Has Step::job run for each number below `count`, on the run's threads or in other processes, and
    /// gives the answers, ready for restoring. A killed run keeps those that it has. Call it once.
    /// Rethrows a job's exception.
    virtual std::vector<State> run_jobs(std::size_t count) = 0;
    /// In a job or in `run`, one at a time: runs a step that fits a model, written as an entry of `steps`, on
    /// `model`, which is made from the step's own. Each call has its own random streams. The report's draws
    /// last until the job ends. Throws what the step throws.
    virtual StepReport fit(const Config& entry, const std::shared_ptr<const Model>& model) = 0;

    [[nodiscard]] const Draws& draws() const;
};

/// One entry of a pipeline's `steps`. It may run beside other steps.
class CREDENCE_API Step {
public:
    virtual ~Step();
    [[nodiscard]] virtual std::vector<Need> needs() const { return {}; }
    virtual void run(StepContext& context) = 0;
    /// One of the jobs of StepContext::run_jobs. It may run in a process where `run` never has, so it
    /// relies on what `make` set and on the context's inputs alone, and gives all it finds to `answer`.
    virtual void job(std::size_t number, StepContext& context, State& answer) const;
};

struct StepDeclaration {
    enum class Scope {
        model,      ///< runs for each model
        all_models, ///< runs once, and gets what it needs from each model
        run,        ///< runs once, when all earlier steps have ended in any way, and gets their record
    };

    std::string name;
    std::string help{};
    /// Beside those that every step takes: id, model, from.
    std::vector<Option> options{};
    bool needs_model = false;
    std::vector<Yield> yields{};
    Scope scope = Scope::model;
    /// Throws InputError for all that can be known to be wrong before running.
    std::function<std::unique_ptr<Step>(const StepSetup&)> make{};
};

/// Calls `job` for each number below `count`, on the run's threads, and waits. Rethrows a job's exception.
CREDENCE_API void parallel_for(std::size_t count, const std::function<void(std::size_t)>& job);

} // namespace credence
