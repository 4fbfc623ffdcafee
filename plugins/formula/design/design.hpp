#pragma once

#include "design/lets.hpp"
#include "design/outcome.hpp"
#include "design/regressor.hpp"

namespace credence::formula {

/// The right side of a formula, with its data. Every method throws InputError.
class Design {
public:
    static void want(const Formula& formula, Data& data);
    /// The formula, the outcome and the lets outlive it.
    Design(const Formula& formula, const Outcome& outcome, Data& data, Lets& lets);

    /// Once for each sum of the formula. The intercept comes first. A factor of many levels becomes Cells, if
    /// `may_index` says so of its name.
    [[nodiscard]] std::vector<Regressor>
    regressors(const Sum& sum, const std::function<bool(const std::string&)>& may_index = {});

    struct Grouping {
        std::string name;
        /// A column or a `let`.
        std::string index;
        std::size_t levels;
    };
    [[nodiscard]] Grouping grouping(const Term& by, const Position& position);

    // Of a predictor, by its number.
    [[nodiscard]] const Predictor& predictor(std::size_t number) const { return formula_.predictors[number]; }
    [[nodiscard]] const Values& values(std::size_t predictor) const { return *values_[predictor]; }
    [[nodiscard]] std::vector<Regressor> columns_of(std::size_t predictor, bool every_level);
    /// Truth values are a factor too, if both occur.
    [[nodiscard]] bool is_factor(std::size_t predictor) const;
    /// The codes of a factor's levels that some row has, with the baseline first.
    [[nodiscard]] std::vector<std::size_t> levels_of(std::size_t predictor) const;
    [[nodiscard]] const std::string& label_of(std::size_t predictor, std::size_t code) const;
    /// A `let` of its labels, which refuses new ones.
    std::string labels_of(std::size_t predictor);
    /// Whether it is made from an outcome.
    [[nodiscard]] bool is_modelled(std::size_t predictor) const;

    /// At the rows that have an outcome.
    std::vector<double> offset;

private:
    /// Predictors whose columns are multiplied, each with whether it keeps its first level.
    using Block = std::vector<std::pair<std::size_t, bool>>;

    /// Frees the numbers that no later term needs.
    void release(const Term& term);
    [[nodiscard]] std::string empty_cell(const Term& term) const;
    [[nodiscard]] std::size_t column_count(std::size_t predictor, bool every_level) const;
    /// The products that code each term.
    [[nodiscard]] std::vector<std::vector<Block>> blocks_of(const Sum& sum) const;
    /// Those of a block's factors that are to be an index, if any.
    [[nodiscard]] Block indexed_part(const Block& block,
                                     const std::function<bool(const std::string&)>& may_index) const;
    /// Before any column is made.
    void require_room(std::span<const std::vector<Block>> blocks, const Sum& sum,
                      const std::function<bool(const std::string&)>& may_index) const;
    [[nodiscard]] std::vector<Regressor> products_of(const Block& block, const Block& indexed,
                                                     const Regressor& ones);
    [[nodiscard]] std::vector<Regressor> levels_as_columns(std::size_t predictor, bool every_level);
    /// `name` has {#0}, {#1} and so on in place of the factors' labels.
    [[nodiscard]] Cells cells_of(const Block& factors, const std::string& name);

    const Formula& formula_;
    const Outcome& outcome_;
    Lets& lets_;
    std::vector<std::shared_ptr<const Values>> values_;
    std::vector<bool> has_both_truths_;
    std::map<std::size_t, std::size_t> uses_left_;
};

} // namespace credence::formula
