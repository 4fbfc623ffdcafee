#pragma once

#include <credence/error.hpp>
#include <credence/range.hpp>
#include <credence/shape.hpp>

#include <optional>

namespace credence {

class Distribution;
class Kernel;

/// A declared argument of a distribution, function or kernel.
struct Argument {
    enum class Kind {
        numbers,      ///< an expression
        groups,       ///< a column of labels; the operand holds each row's level, from 0
        distribution, ///< a call of another distribution
        text,         ///< "quoted"
        file,         ///< file("x.dat"), beside the pipeline
        kernel,       ///< a call of a kernel, an operation on kernels, or a `let` of either
    };
    /// A rank for an argument that is taken whole, whatever its shape.
    static constexpr int any_rank = -1;

    std::string name;
    /// The host checks values that depend on data alone. Others may leave the range at any evaluation.
    Range range{};
    std::string help{};
    Kind kind = Kind::numbers;
    /// For a distribution: what one row takes, a number (0), vector (1) or matrix (2). Dimensions before
    /// those run over the rows. An inner distribution's operands keep their own ranks, unless this is
    /// any_rank.
    int rank = 0;
    bool optional = false;
    bool by_name = false;
    /// Takes all the remaining positional arguments, at least one.
    bool repeats = false;
    /// May not depend on parameters.
    bool fixed = false;
    /// Functions of one argument that the plugin applies itself: given `inv_logit(e)`, it receives `e`.
    std::vector<std::string> links{};
    /// With a rank above 0: one number may stand for all the elements.
    bool or_number = false;
    /// Tells how each outcome was observed, as a censoring flag does. At new rows it is 0.
    bool of_observation = false;
    /// The host supplies it: the subject's own value one row earlier in its series, and 0 in a first row. A
    /// parameter then has one element for each row. Declare it `optional` and `by_name`.
    bool previous = false;
};

/// An argument as a call gives it.
struct Given {
    std::string name;
    Shape shape{};
    /// Its place among the operands of every evaluation. Nested distributions share one list of operands.
    std::size_t operand = 0;
    /// Set if it depends on data alone. Valid while the plugin's `make` runs.
    std::optional<std::span<const double>> values{};
    /// Which of the declared links was taken off, if any.
    std::string link{};
    /// The text, or the file's path.
    std::string text{};
    std::shared_ptr<const Levels> levels{};
    std::shared_ptr<const Distribution> distribution{};
    /// For a distribution or kernel: its name, and the arguments that it was given.
    std::string callee{};
    std::vector<Given> inner{};
    Position position{};
    /// As declared.
    int rank = 0;
    std::shared_ptr<const Kernel> kernel{};
};

/// A call in a model, matched with its declaration.
struct CREDENCE_API Call {
    /// In declared order, without the optional ones that were left out.
    std::vector<Given> arguments{};
    /// For a distribution: the shape of the outcome, or of a parameter that was declared with brackets.
    std::optional<Shape> subject{};
    /// For a distribution: whether it is the prior of a parameter.
    bool is_prior = false;
    /// For a prior that `reads_times`: the time of each label along the subject's last axis. Dates count in
    /// months if all have one day of the month, and else in days. Labels of text count from 1.
    std::vector<double> times{};

    [[nodiscard]] const Given* find(std::string_view name) const;
    /// An argument that is not optional.
    [[nodiscard]] const Given& operator[](std::string_view name) const;
};

/// The numbers of one argument during an evaluation.
struct Operand {
    std::span<const double> values{};
    /// Derivatives are added here. Empty if none are wanted. Two operands may share one gradient.
    std::span<double> gradient{};

    /// The element for a row, where a single number serves every row.
    [[nodiscard]] double at(std::size_t row) const { return values[values.size() == 1 ? 0 : row]; }
    void add_gradient(std::size_t row, double amount) const {
        if (!gradient.empty()) {
            gradient[gradient.size() == 1 ? 0 : row] += amount;
        }
    }
};
using Operands = std::span<const Operand>;

} // namespace credence
