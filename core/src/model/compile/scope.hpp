#pragma once

#include "model/compile/expressions.hpp"
#include "model/compile/model_source.hpp"
#include "model/compile/survey.hpp"

#include <unordered_map>

namespace credence {

class Definitions;
class SeriesCompiler;
struct Timeline;

/// What the names in an expression stand for. Expressions compiles all syntax, alike for every scope, and a
/// scope overrides only what is particular to it. Every method throws InputError.
class Scope {
public:
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    virtual ~Scope();

    Compiled look_up(const std::string& name, const Position& position);
    Expressions& expressions() { return expressions_; }
    /// The model as it is fitted. All the scopes of a model add to its graph.
    [[nodiscard]] Definitions& fitted() const { return fitted_; }
    [[nodiscard]] Graph& graph() const { return graph_; }
    [[nodiscard]] Survey* survey() const { return survey_; }
    /// Itself, unless it only replaces a few values of another.
    [[nodiscard]] virtual const Scope& base() const { return *this; }

    /// Refuses each gap whose row the survey does not drop.
    void note_gaps(const Compiled& value);
    /// The same, where plugins compute with the value. They do so at once if it is data, so then no gap
    /// passes.
    void require_complete(const Compiled& value);

    /// The place of each label. If `as_numbers`, also under the usual spelling of the number that it is.
    const std::unordered_map<std::string, std::uint32_t>&
    places_of(const std::shared_ptr<const Levels>& levels, bool as_numbers);

    /// The label of each row of `by_row`, by the column that `levels` are from, if its rows have such labels.
    virtual std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) = 0;
    /// Whether a value runs along rows that were not fitted.
    [[nodiscard]] virtual bool is_new(const Compiled& /*value*/) const { return false; }
    /// How many labels at the end of an axis were not fitted.
    [[nodiscard]] virtual std::size_t unseen_labels(const Axis& /*axis*/) const { return 0; }
    /// With those labels.
    virtual Shape extended(const Shape& fitted) { return fitted; }
    /// Told of a value along new rows that each row reads at other rows too.
    virtual void reads_other_rows(const Compiled& /*value*/) {}
    /// Whether the survey takes labels that an index has, and these levels lack, for new groups.
    virtual bool admits(const Levels& /*levels*/, const std::set<std::string>& /*labels*/) { return false; }
    /// Told of two vectors that are combined by position.
    virtual void pair_up(const Compiled& /*left*/, const Compiled& /*right*/) {}
    /// The result of a call of a function, a matrix product or an index, if the scope has its own way to it.
    virtual std::optional<Compiled> intercept(const Syntax& /*call*/) { return std::nullopt; }
    /// Whether outcomes have been observed, so that there is something to say on how they were.
    [[nodiscard]] virtual bool observed() const { return true; }
    /// An argument that must be data, if it is made from the very outcome that it explains, as are the trials
    /// `lived + died`. It then has its observed value, whatever becomes of that outcome.
    virtual std::optional<Compiled> held(const Syntax& /*argument*/) { return std::nullopt; }

    // For series.
    SeriesCompiler& series();
    virtual Compiled series_call(const Syntax& call);
    /// By default, that of the fitted rows.
    virtual Timeline make_timeline(const Position& use);
    /// What a name follows from, if it is computed: a `let`'s expression, or the equation that it is drawn
    /// from.
    virtual const Syntax* body_of(const std::string& name);
    /// Compiles such a name, perhaps for a scope that lies over this one.
    virtual Compiled compile_body(const std::string& name, Expressions& expressions);
    /// Whether a part of an expression keeps its fitted value, whatever it reads.
    virtual bool is_frozen(const Syntax& /*syntax*/) { return false; }
    /// Told of each call that runs along the series.
    virtual void begins_series(const Syntax& /*call*/) {}
    /// Told of the names that went into a result which serves again.
    virtual void reuses(const std::set<std::string>& /*names*/) {}
    /// Of the rows that were not fitted, or null.
    virtual const Column* new_column(const std::string& /*name*/) { return nullptr; }

protected:
    /// Without a survey, no row is dropped but those that `source` names.
    Scope(Definitions& fitted, Graph& graph, const ModelSource& source, Survey* survey);

    virtual Compiled resolve(const std::string& name, const Position& position) = 0;

    Definitions& fitted_;
    Graph& graph_;
    Survey* survey_;
    Expressions expressions_;

private:
    std::unique_ptr<SeriesCompiler> series_;
    std::map<std::pair<std::shared_ptr<const Levels>, bool>, std::unordered_map<std::string, std::uint32_t>>
        places_;
};

/// The value of `pi`, `inf`, `true` or `false`, which hold unless the model or its data has that name.
std::optional<double> constant_named(const std::string& name);

/// The error for a name that is none of these.
InputError unknown_name(const std::string& name, const Position& position,
                        std::span<const std::string> known);

} // namespace credence
