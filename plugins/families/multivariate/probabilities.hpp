#pragma once

#include <credence/distribution.hpp>
#include <credence/random.hpp>

#include <algorithm>

namespace credence::families {

/// An argument that gives the probabilities of several alternatives, as they stand or through a link.
class Probabilities {
public:
    /// The probabilities during one evaluation, of every row or of one that serves all. They are stored
    /// alternative by alternative, and are NaN in a row whose argument is no set of probabilities.
    struct Table {
        std::span<double> plain;
        std::span<double> logs;
        std::size_t rows;
        std::size_t size;

        [[nodiscard]] std::size_t place(std::size_t row, std::size_t alternative) const {
            return rows == 1 ? alternative : alternative * rows + row;
        }
        /// Draws an alternative, from 0, or NaN.
        double pick(std::size_t row, Random& random) const;
    };

    /// A vector per row, or the scores of a softmax.
    static Probabilities of_vector(const Given& given);
    /// The probability of the first of two, or its log odds.
    static Probabilities of_chance(const Given& given);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::size_t operand() const { return operand_; }
    /// How many of the operand's numbers one row takes.
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] bool wants_gradient(const Rows& rows) const;

    Table evaluate(Operands operands, Scratch::Frame& frame) const;
    /// Adds to the operand's gradient, given derivatives by the table's logs. Probabilities of 0 are skipped.
    void pull_back(Operands operands, const Table& table, std::span<const double> by_log) const;
    /// Adds a derivative by one probability of 0.
    void add_plain_gradient(Operands operands, std::size_t row, std::size_t alternative, double amount) const;

    /// `of_row` gives a row's weighted result, and adds its derivatives by the log probabilities, if wanted.
    template <class OfRow> double sum_rows(const Rows& rows, Scratch& scratch, OfRow of_row) const {
        Scratch::Frame frame(scratch);
        const Probabilities::Table table = evaluate(rows.operands, frame);
        const auto by_log = frame.take(wants_gradient(rows) ? table.logs.size() : 0);
        std::fill(by_log.begin(), by_log.end(), 0.0);
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            total += of_row(table, row, by_log);
        }
        if (!by_log.empty()) {
            pull_back(rows.operands, table, by_log);
        }
        return total;
    }

    /// The sum of the counts times the log probabilities at those places of the operand, which are in order.
    double sum_logs(Operands operands, std::span<const std::size_t> places, std::span<const double> counts,
                    bool with_gradient, Scratch& scratch) const;

    [[nodiscard]] std::optional<BadValue> check(Operands operands) const;

private:
    Probabilities(const Given& given, std::size_t size, std::size_t width)
        : operand_(given.operand), size_(size), width_(width), linked_(!given.link.empty()) {}

    void apply_softmax(const Table& table, Scratch::Frame& frame) const;

    std::size_t operand_;
    std::size_t size_;
    std::size_t width_;
    bool linked_;
};

/// Declares such a vector. `alternative` is what each element is the probability of.
Argument probabilities_argument(std::string name, const std::string& alternative);

} // namespace credence::families
