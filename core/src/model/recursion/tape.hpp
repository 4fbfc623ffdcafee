#pragma once

#include <credence/detail/pack.hpp>
#include <credence/node.hpp>

namespace credence {

using Register = std::uint32_t;

/// The `variant` of a node that runs along the series, or draws rows in turn.
inline constexpr const char* recursion_mark = "recursion";

/// One row's share of a cycle, as steps on single numbers. Its first registers are the `holes`: the lags, or
/// the states and the time.
struct Tape {
    struct Step {
        enum class Kind : std::uint8_t { add, subtract, multiply, divide, negate, copy, call };

        Kind kind;
        Register result;
        /// Of a call: its place among `calls`.
        Register left;
        Register right = 0;
    };
    struct Stretch {
        Register first;
        std::uint32_t size;
    };
    /// One that takes or gives more than single numbers is only run forwards.
    struct Call {
        NodeId node;
        std::shared_ptr<const Function> function;
        std::vector<Stretch> operands;
        std::uint32_t width = 1;
        /// Set if it compares the time with something that is free of the states.
        bool switches = false;
    };

    /// The registers that a step reads.
    [[nodiscard]] std::vector<Register> operands_of(const Step& step) const;
    /// For each register: 0 if it is constant, 1 if it is affine in the holes from `first` to `count`, and 2
    /// if it is not, or reads any other hole up to `end`.
    [[nodiscard]] std::vector<int> degrees(std::size_t first, std::size_t count, std::size_t end) const;
    /// Whether the outputs are affine in the first `count` holes, and don't read the others up to `end`.
    [[nodiscard]] bool is_linear(std::size_t count, std::size_t end) const;
    /// For each output: the places among `seeds` of the registers that it reads, in rising order.
    [[nodiscard]] std::vector<Indices> seeds_read(std::span<const Register> seeds) const;
    /// For each input: whether it reaches a comparison, so that the outputs jump with it.
    [[nodiscard]] std::vector<bool> jumping_inputs() const;

    std::size_t holes = 0;
    std::size_t registers = 0;
    std::vector<Register> inputs;
    std::vector<Register> outputs;
    /// For each call that `switches`, the difference of its two sides.
    std::vector<Register> switches;
    std::vector<Step> steps;
    std::vector<Call> calls;
};

/// Runs a tape, with each register's derivatives in some directions side by side in the lanes. One thread
/// uses it at a time.
class TapeRunner {
public:
    /// Only the `varying` registers, and those computed from them, have derivatives. The tape outlives it.
    TapeRunner(const Tape& tape, std::size_t directions, std::span<const Register> varying);
    TapeRunner(const TapeRunner&) = delete;
    TapeRunner& operator=(const TapeRunner&) = delete;

    double& value(Register which) { return values_[which]; }
    /// As many as OdeSystem::padded gives. They start as 0.
    double* derivatives(Register which) { return reinterpret_cast<double*>(packs_.data() + which * width_); }
    void run();

private:
    struct Lanes {
        detail::Pack pack;
    };
    struct BoundCall {
        std::vector<Operand> operands;
        bool varies;
    };

    template <std::size_t Width> void run_with();
    void call(const Tape::Step& step);

    const Tape& tape_;
    /// Packs for each register.
    std::size_t width_;
    std::vector<double> values_;
    std::vector<Lanes> packs_;
    std::vector<double> partials_;
    std::vector<BoundCall> calls_;
    Scratch scratch_;
};

} // namespace credence
