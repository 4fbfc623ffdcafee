#pragma once

#include <credence/response.hpp>
#include <credence/results.hpp>

#include <set>

namespace credence {

/// What stands for the effects of groups.
enum class Groups {
    fitted,     ///< each row's own
    typical,    ///< the centre of their distribution
    population, ///< a draw from it, which counts as noise
};

struct Pooling {
    Groups groups = Groups::fitted;
    /// The columns whose groups keep their own effects in any case.
    std::set<std::string> known{};
};

/// Responses whose group effects may have been replaced.
struct PooledResponses : Responses {
    /// The columns whose groups' effects were replaced, and those whose groups kept their own.
    std::set<std::string> pooled{};
    std::set<std::string> own{};
    /// Whether the last of them holds a summary that was computed over these rows.
    bool summarises = false;
};

/// A column as its distinct values, and which of them each row has.
struct CREDENCE_API CodedColumn {
    enum class Use {
        number,
        label,
        count, ///< a number that must be whole, such as the trials of a binomial
        group, ///< a label that picks group effects
    };

    /// One element, or one row of a matrix, for each code. Those of the fitted rows come first, in order.
    Variable values;
    std::size_t fitted_count = 0;
    /// Empty if the rows lack the column.
    std::vector<std::uint32_t> codes{};
    Use use = Use::number;
    /// Of groups: whether they all have one distribution and the column serves nothing else, so that one
    /// label is as good as another once their effects are replaced; and whether that distribution is normal.
    bool interchangeable = false;
    bool normal = false;
    /// The code of the first fitted row, which may serve for any.
    std::uint32_t usual = 0;

    [[nodiscard]] const std::string& name() const { return values.name; }
    [[nodiscard]] std::size_t size() const { return values.shape.axes[0].size; }
    /// A number, unless its spelling matters.
    [[nodiscard]] Value shown(std::uint32_t code) const;
    /// The code of a value as a pipeline spells it, which is added if need be. Throws InputError.
    std::uint32_t code_of(const Config& value);
    /// Adds an element, or a row of a matrix.
    std::uint32_t add(std::span<const double> numbers);
    /// The column with these codes as its rows.
    [[nodiscard]] Variable at(std::span<const std::uint32_t> chosen) const;
};

/// The columns that some responses read, at the fitted rows or at others. One thread uses it at a time.
class CREDENCE_API RowTable {
public:
    virtual ~RowTable();

    /// Any column, or an expression of the data, along the same rows. Throws InputError.
    [[nodiscard]] virtual CodedColumn column(const Config& text) = 0;
    /// The responses at rows that give each of `columns`. With `link`, each is its linear predictor.
    /// Throws InputError.
    [[nodiscard]] virtual PooledResponses at(std::vector<Variable> rows, const Pooling& pooling,
                                             bool link) const = 0;

    std::vector<CodedColumn> columns;
    /// Each row's number in its data source, from 1.
    std::vector<std::size_t> row_numbers;
    /// The responses at the fitted rows.
    Responses fitted;
    std::vector<std::string> notes;
    std::vector<std::string> warnings;
};

/// For the outcomes and `let`s named, or all outcomes, at the rows of the data sources `at` or at the fitted
/// ones. The model outlives it. Throws InputError.
CREDENCE_API std::unique_ptr<RowTable> row_table(const Model& model, std::span<const Config> names,
                                                 const Config* at);

/// An outcome at the fitted rows under an intervention, as `intervene` gives it, but with the mediators drawn
/// as its noise. The mediators named in `held` follow the settings `otherwise`. Throws InputError.
CREDENCE_API PooledResponses outcome_under(const Model& model, std::span<const Config::Entry> settings,
                                           const Config& outcome, const Pooling& pooling,
                                           std::span<const Config> held = {},
                                           std::span<const Config::Entry> otherwise = {});

} // namespace credence
