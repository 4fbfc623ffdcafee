#pragma once

#include <credence/shape.hpp>
#include <credence/state.hpp>

#include <filesystem>
#include <span>

namespace credence {

/// Something that one step yields and later steps read, from any thread.
class CREDENCE_API Product {
public:
    virtual ~Product();
    /// Passes all that it holds through `state`, if its step declares it with Yield::saved.
    virtual void exchange(State& /*state*/) {}
};

/// A named run of columns in a set of draws.
struct Quantity {
    enum class Role {
        parameter,
        kept,      ///< a `let` that the model keeps
        statistic, ///< of the sampler, one column, named as in Stan: lp__, divergent__
    };

    std::string name;
    Shape shape{};
    Role role = Role::parameter;
    std::size_t first_column = 0;

    /// Whether tables list it unasked.
    [[nodiscard]] bool shown() const { return role != Role::statistic && !name.starts_with('_'); }
};

/// Chains of equal length. They may exceed memory, so read them a block at a time.
class CREDENCE_API Draws : public Product {
public:
    /// The names under which steps need and yield draws.
    static constexpr const char* posterior = "draws";
    static constexpr const char* prior = "prior draws";
    /// Of what a step has computed from either. They serve only a step that names it in `from`.
    static constexpr const char* derived = "derived draws";

    /// How the draws stand to each other, and to their distribution.
    enum class Kind {
        chains,      ///< Markov chains: their order means something, and R-hat and ESS judge them
        independent, ///< exact, and dealt out into chains at will
        resampled,   ///< weighted particles, drawn again by weight: exact in the limit, but related
        approximate, ///< from another distribution, which was fitted to the posterior
    };

    struct Block {
        std::size_t first_draw = 0;
        std::size_t draw_count = 0;
        std::size_t first_column = 0;
        std::size_t column_count = 0;
    };

    /// A model's parameters come first, as in Model::quantities.
    [[nodiscard]] virtual std::span<const Quantity> quantities() const = 0;
    [[nodiscard]] virtual std::size_t chains() const = 0;
    /// Draws per chain.
    [[nodiscard]] virtual std::size_t length() const = 0;
    /// Fills `out` column by column: out[column * draw_count + draw].
    virtual void read(std::size_t chain, const Block& block, std::span<double> out) const = 0;
    /// Unless their maker says, several chains or a sampler's `accept_stat__` mark Markov chains.
    [[nodiscard]] virtual Kind kind() const;

    [[nodiscard]] std::size_t columns() const;
    [[nodiscard]] const Quantity* find(std::string_view name) const;
    /// Whole columns, as [column][chain][draw].
    [[nodiscard]] std::vector<double> read_columns(std::size_t first, std::size_t count) const;
    /// A sampler's statistic, such as divergent__, chain after chain. Empty if the draws lack it.
    [[nodiscard]] std::vector<double> read_statistic(std::string_view name) const;
};

/// Stores draws in the run folder as they come. Different chains may be written by different threads.
class CREDENCE_API DrawsWriter {
public:
    virtual ~DrawsWriter();
    virtual void append(std::size_t chain, std::span<const double> row) = 0;
    /// Once, when all chains have the same length.
    virtual std::shared_ptr<const Draws> finish() = 0;
};

/// Opens the draws that a step stored in its folder. Throws InputError.
CREDENCE_API std::shared_ptr<const Draws> open_draws(const std::filesystem::path& step_folder);

} // namespace credence
