#pragma once

#include "model/compile/equations.hpp"

namespace credence {

/// A line of a model, and what it has been compiled to.
struct Definition : Line {
    /// Which parameter it is, if it is one.
    std::optional<std::size_t> parameter{};
    /// Of a parameter or a `let`, once it has been looked up.
    std::optional<Compiled> value{};
    /// Its prior or its likelihood.
    Equation equation{};
    /// A kernel is no value: it is compiled anew wherever it is used.
    bool is_kernel = false;
};

/// By each parameter or outcome whose equation reads its own earlier rows: all those on its cycle, itself
/// too.
using Turns = std::map<std::string, std::set<std::string>>;

/// The names of one model: parameters, `let`s and data. Each is compiled when it is first used, so their
/// order does not matter. Every method throws InputError.
class Definitions : public Scope {
public:
    /// The source and the survey outlive it.
    explicit Definitions(const ModelSource& source, Survey* survey = nullptr, bool share_repeats = true);

    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override;
    std::optional<Compiled> held(const Syntax& argument) override;
    Timeline make_timeline(const Position& use) override;
    /// The same as `held`, for any outcome's likelihood.
    std::optional<Compiled> held_for(const std::string& outcome, const Syntax& argument);
    /// Whether an expression reads that name, other than in a lag or in an argument that is held.
    [[nodiscard]] bool reads_unheld(const Syntax& syntax, const std::string& name) const;

    [[nodiscard]] const ModelSource& source() const { return source_; }
    [[nodiscard]] const ModelText& text() const { return source_.text; }
    /// Its values point into these two.
    [[nodiscard]] const std::shared_ptr<Graph>& shared_graph() const { return shared_graph_; }
    [[nodiscard]] const std::shared_ptr<Columns>& columns() const { return columns_; }

    [[nodiscard]] bool knows(const std::string& name) const { return find(name) != nullptr || is_data(name); }
    /// Null unless it is a parameter or a `let`.
    [[nodiscard]] const Definition* find(const std::string& name) const;
    /// Null unless `likelihood` has compiled a line of that name.
    [[nodiscard]] const Definition* outcome(const std::string& name) const;
    [[nodiscard]] bool is_parameter(const std::string& name) const {
        return find(name) != nullptr && !is_let(name);
    }
    [[nodiscard]] bool is_let(const std::string& name) const {
        return find(name) != nullptr && !find(name)->parameter;
    }
    [[nodiscard]] bool is_data(const std::string& name) const {
        return find(name) == nullptr && columns_->has(name);
    }
    /// The outcomes whose gaps are parameters. Those follow the written ones.
    [[nodiscard]] const std::set<std::string>& imputed() const { return imputed_; }
    [[nodiscard]] std::size_t parameter_count() const { return text().priors.size() + imputed_.size(); }
    /// The prior of one of those outcomes' gaps, once it is compiled.
    [[nodiscard]] const Equation& gaps_of(const std::string& outcome) const {
        return filled_.at(outcome).first;
    }
    [[nodiscard]] const Turns& turns() const { return turns_; }
    /// The outcome of a line, with its gaps open.
    Compiled as_outcome(const Line& line);
    /// The nodes that fill gaps, in any scope.
    std::set<NodeId>& fillers() { return fillers_; }
    /// The names at which some range over all of a column ends, as N does in x[i] for i in 1:N.
    std::map<std::string, const Column*>& lengths() { return lengths_; }
    /// Among the parameters that have been compiled.
    [[nodiscard]] bool has_discrete() const;
    /// The expression of a `let` that holds a kernel; null for any other name.
    [[nodiscard]] const Syntax* kernel_named(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> let_names() const;

    /// Shows `visit` each part of an expression, and of the `let`s that it names, each of those once. Where
    /// `visit` gives false, the walk leaves out what is inside the part.
    void walk(const Syntax& syntax, const std::function<bool(const Syntax&)>& visit) const;
    /// The names in an expression, or that one name, and those in any `let` among them.
    [[nodiscard]] std::set<std::string> names_used(const Syntax& syntax) const;
    [[nodiscard]] std::set<std::string> names_used(const std::string& name) const;
    /// The expression that gives each row's label, if a value by these levels has met rows that have one.
    [[nodiscard]] std::optional<Syntax> paired_by(const Levels& levels) const;

    /// With one element for each level of a column, or of any vector of data.
    Axis axis_by(const Syntax& column);

    /// Compiles every parameter and `let`. Gives the priors, in the order written.
    std::vector<Equation> priors();
    Equation likelihood(const Line& line);
    /// The `let`s that hold values, in the order written.
    std::vector<Compiled> lets();
    /// The data that has been used so far.
    [[nodiscard]] const std::map<std::string, Compiled>& data() const { return data_; }
    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }
    void begins_series(const Syntax& call) override;

private:
    Definitions(const ModelSource& source, Survey* survey, std::shared_ptr<Graph> graph,
                std::shared_ptr<Columns> columns);

    Compiled resolve(const std::string& name, const Position& position) override;
    void declare(const Line& line, std::optional<std::size_t> parameter);
    Compiled define(Definition& definition, const Position& use);
    std::optional<Shape> declared_shape(const Definition& definition);
    Compiled from_data(const std::string& name, const Position& position);
    [[nodiscard]] bool needs_unfinished(const Syntax& syntax) const;
    Compiled filled(const Compiled& observed, const Line& line);
    void replace_outcome(Compiled& value, const std::string& name);

    /// Whether an expression has a call that reads earlier rows.
    [[nodiscard]] bool reads_history(const Syntax& syntax) const;
    Compiled shape_in_turn(const std::string& name);
    std::unique_ptr<Scope> stand_ins();
    /// Its operands are void until `settle_turns`.
    Equation provisional_prior(const Definition& definition, std::size_t number);
    void settle_turns(std::span<Equation> priors);
    /// If it is on a cycle, notes that, and makes it use what the cycle does.
    void join_turn(Equation& equation) const;

    const ModelSource& source_;
    Turns turns_;
    std::shared_ptr<Graph> shared_graph_;
    std::shared_ptr<Columns> columns_;
    std::deque<Definition> definitions_;
    std::map<std::string, Definition*> by_name_;
    std::map<std::string, Definition> outcomes_;
    std::map<std::string, Compiled> data_;
    std::set<std::string> imputed_;
    /// For each of those: the prior of its gaps, and its value with them filled.
    std::map<std::string, std::pair<Equation, Compiled>> filled_;
    std::set<NodeId> fillers_;
    std::map<std::string, const Column*> lengths_;
    /// By the name of their levels: the dimensions that are no plain column, and all that have met rows.
    std::map<std::string, Syntax> computed_labels_;
    std::map<std::string, Syntax> paired_;
    std::vector<std::string> in_progress_;
    std::vector<std::string> warnings_;
    std::size_t parameter_elements_ = 0;
    /// The outcome whose likelihood is being compiled.
    std::string explained_;
    /// The arguments that are held, as written.
    std::set<std::string> held_;
};

/// A variable of the data, as a node of the graph.
Compiled compile_column(Graph& graph, const Column& column);

/// Throws InputError if `name` is among those that are being compiled.
void require_no_cycle(const std::vector<std::string>& in_progress, const std::string& name,
                      const Position& use, bool hides_data = false);

} // namespace credence
