#pragma once

#include "model/derive/continuation.hpp"
#include "model/derive/new_columns.hpp"
#include "model/derive/simulating.hpp"

namespace credence {

/// For each element of `inner`, its place in `outer`, whose axes are as long or longer.
Indices places_within(const Shape& inner, const Shape& outer);

/// A model's names at new rows. Its unknowns are the `drawn` values.
class NewRows : public Simulating {
public:
    /// The rows stand at `position`, and outlive this.
    NewRows(Definitions& fitted, const Continuation& rows, const Position& position, Survey& survey)
        : Simulating(fitted, &survey), columns_(rows.sources, survey.known(), fitted, position),
          continuation_(rows), history_(rows.history) {}

    /// Its subject is all NaN if the new rows lack the outcome.
    Equation likelihood(const Definition& outcome) override;
    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override;
    [[nodiscard]] bool is_new(const Compiled& value) const override { return columns_.is_new(value.along); }
    [[nodiscard]] std::size_t unseen_labels(const Axis& axis) const override {
        return columns_.unseen_labels(axis);
    }
    Shape extended(const Shape& fitted) override { return columns_.extended(fitted); }
    void reads_other_rows(const Compiled& value) override;
    bool admits(const Levels& levels, const std::set<std::string>& labels) override {
        return survey_->admits(levels, labels);
    }
    void pair_up(const Compiled& left, const Compiled& right) override;
    std::optional<Compiled> intercept(const Syntax& call) override;
    std::optional<Compiled> held(const Syntax& argument) override;
    void ask(const std::string& name) override;

    Timeline make_timeline(const Position& use) override;
    void begins_series(const Syntax& call) override;
    const Column* new_column(const std::string& name) override { return columns_.given(name); }

    NewColumns& columns() { return columns_; }
    [[nodiscard]] std::size_t history() const { return history_; }
    /// The columns whose new labels a prior has gone on to.
    [[nodiscard]] const std::set<std::string>& continued() const { return continued_; }
    [[nodiscard]] const std::set<std::string>& warnings() const { return warnings_; }

private:
    Compiled resolve(const std::string& name, const Position& position) override;
    Compiled parameter(const Definition& definition) override;
    Compiled data(const Compiled& fitted) override;
    Compiled reduction(const FrozenCall& frozen) override;
    std::optional<Compiled> instead_of(const FrozenCall& frozen, const FunctionCall& fresh) override;

    Compiled define(const std::string& name, const Position& position);
    std::optional<Compiled> given_outcome(const std::string& outcome, const Position& position);
    Compiled given_or_written(const std::string& name, const Position& position);
    Compiled new_total(const Inversion& inversion);
    Compiled process(const Definition& definition);
    bool counts_rows(const std::string& name);
    bool is_per_row(const Definition& definition);
    Equation unobserved(const Definition& outcome);
    std::optional<Compiled> over_tied_rows(const FrozenCall& frozen, const FunctionCall& fresh);

    // new_rows_series.cpp
    bool is_drawn(const Definition& definition) override;
    Compiled known(const Definition& definition) override;
    NodeId seed() override;
    void check_moves(const Syntax& call);
    void check_inputs(const Syntax& call, bool begins_later);
    /// The fitted value in a larger shape, with NaN for what is new.
    NodeId spread_out(NodeId fitted, const Shape& old, const Shape& shape);
    Compiled continue_prior(const Definition& definition, const Shape& shape);

    NewColumns columns_;
    const Continuation& continuation_;
    std::size_t history_;
    std::map<std::string, bool> drawn_in_turn_;
    std::optional<NodeId> seed_;
    std::set<std::string> continued_;
    std::map<std::string, Compiled> known_;
    /// The outcomes that are being sought among the new rows, and those that are being drawn.
    std::set<std::string> being_read_;
    std::set<std::string> being_drawn_;
    std::set<std::string> drawn_outcomes_;
    /// How many totals of trials are being compiled.
    std::size_t totals_open_ = 0;
    std::set<std::string> warnings_;
};

} // namespace credence
