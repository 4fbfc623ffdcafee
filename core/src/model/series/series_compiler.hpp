#pragma once

#include "model/recursion/recurrence.hpp"
#include "model/series/reach.hpp"
#include "model/series/timeline.hpp"

namespace credence {

/// Compiles lag, lag_sum, position and integral for one scope. Every method throws InputError.
///
/// Calls that feed each other form a system. Its lines are compiled once with holes in place of those calls,
/// and what depends on the holes is traced to a tape. One node then runs the tape along the rows. The lines
/// themselves are ordinary vector operations on its result.
class SeriesCompiler {
public:
    explicit SeriesCompiler(Scope& scope) : scope_(scope), graph_(scope.graph()) {}

    /// `use` is where an error is shown.
    const Timeline& timeline(const Position& use);
    Compiled compile(const Syntax& call);
    /// The value of a `let`. One that a recurrence has computed is not computed again.
    Compiled let(const std::string& name, const Syntax& body);

private:
    struct Known {
        Compiled value;
        /// The names that its system read from the scope.
        std::shared_ptr<const std::set<std::string>> inputs{};
    };
    /// The earlier values of a state: how far back they reach, and what stands before the first row.
    struct Lag {
        std::size_t rows = 1;
        /// One number, or the state's shape. Nothing if the first rows lack a lag.
        std::optional<Compiled> start{};
        /// As for Feedback::Slot: for all the numbers in a row, or for each.
        std::vector<NodeId> weights{};
    };

    // series_compiler.cpp
    Compiled positions();
    /// Gives a value by label the order of the rows, if it has one.
    [[nodiscard]] Compiled lined_up(Compiled value);
    /// With the rows as its first axis.
    Compiled by_row(Compiled value, const Syntax& call);
    /// The shape of a state that begins at `start`.
    Shape state_shape(const Compiled& start);
    /// One number, or a value of that shape.
    Compiled start_for(const Compiled& start, const Shape& shape, const Syntax& call);
    /// One of the numbers that each row has of a value, by place. A single number stays one.
    NodeId by_place(const Compiled& value, std::size_t column);
    /// The reverse, from consecutive stretches of a node that has each column by place.
    Compiled from_places(NodeId node, std::size_t first_stretch, Compiled like);
    /// Refuses what a recursion can't pass over.
    void require_whole(const Compiled& value, const Syntax& call);
    void remember(const Reach::Calls& system, std::map<std::string, Compiled> values);

    // lags.cpp
    Compiled lagged_value(const Syntax& call, Expressions& expressions);
    Lag read_lag(const Syntax& call, const Compiled& like);
    void read_weights(const Syntax& weights, std::size_t width, Lag& lag);
    Compiled shifted(const Compiled& value, const Lag& lag);
    void add_slots(const Lag& lag, std::size_t first_state, std::size_t width, Feedback& feedback,
                   std::vector<NodeId>& operands);
    Compiled plain_lag(const Syntax& call);

    // recurrences.cpp
    /// Empty unless the call reads its own result.
    Reach::Calls cycle_of(const Syntax& call);
    Compiled hole_like(const Syntax& call);
    void compile_recurrence(const Reach::Calls& system);

    // integrals.cpp
    Reach::Calls system_of(const Syntax& call);
    void compile_integrals(const Reach::Calls& system, const Syntax& asked);

    Scope& scope_;
    Graph& graph_;
    std::optional<Timeline> timeline_;
    bool evenly_spaced_ = false;
    /// The systems' calls, and the states of the recurrences, by `key_of`.
    std::map<std::string, Known> known_;
};

/// The error for a cycle that the host can't run.
InputError mixed_cycle(const Position& position);

} // namespace credence
