#include "probabilities.hpp"

#include "vector_arguments.hpp"

#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/sdk/vector_supports.hpp>

namespace credence::families {
namespace {

template <class Function>
void map_lanes(std::span<const double> in, std::span<double> out, Function function) {
    for (std::size_t start = 0; start < in.size(); start += Lanes::width) {
        const std::size_t filled = Lanes::filled(start, in.size());
        function(Lanes::load(&in[start], filled, 1)).store(&out[start], filled);
    }
}

} // namespace

double Probabilities::Table::pick(std::size_t row, Random& random) const {
    double rest = random.uniform();
    double chosen = not_a_number;
    for (std::size_t alternative = 0; alternative < size && rest > 0; ++alternative) {
        if (const double probability = plain[place(row, alternative)]; probability > 0) {
            chosen = static_cast<double>(alternative);
            rest -= probability;
        }
    }
    return chosen;
}

Probabilities Probabilities::of_vector(const Given& given) {
    return {given, last_axis(given).size, last_axis(given).size};
}

Probabilities Probabilities::of_chance(const Given& given) {
    return {given, 2, 1};
}

bool Probabilities::wants_gradient(const Rows& rows) const {
    return credence::wants_gradient(rows, rows.operands[operand_]);
}

Probabilities::Table Probabilities::evaluate(Operands operands, Scratch::Frame& frame) const {
    const auto values = operands[operand_].values;
    const std::size_t rows = values.size() / width_;
    const Table table{frame.take(rows * size_), frame.take(rows * size_), rows, size_};
    const auto target = linked_ ? table.logs : table.plain;
    for (std::size_t alternative = 0; alternative < size_; ++alternative) {
        for (std::size_t row = 0; row < rows; ++row) {
            target[alternative * rows + row] = alternative < width_ ? values[row * width_ + alternative]
                                               : linked_            ? 0
                                                                    : 1 - values[row];
        }
    }
    for (std::size_t row = 0; !linked_ && row < rows; ++row) {
        const bool valid = width_ < size_ ? values[row] >= 0 && values[row] <= 1
                                          : is_simplex(values.subspan(row * width_, width_));
        for (std::size_t alternative = 0; !valid && alternative < size_; ++alternative) {
            target[alternative * rows + row] = not_a_number;
        }
    }
    if (linked_) {
        apply_softmax(table, frame);
    } else {
        map_lanes(table.plain, table.logs, [](Lanes probability) { return log(probability); });
    }
    return table;
}

void Probabilities::apply_softmax(const Table& table, Scratch::Frame& frame) const {
    const auto tops = frame.take(table.rows);
    const auto totals = frame.take(table.rows);
    const auto each_place = [&](auto visit) {
        for (std::size_t alternative = 0; alternative < size_; ++alternative) {
            for (std::size_t row = 0; row < table.rows; ++row) {
                visit(row, alternative * table.rows + row);
            }
        }
    };
    std::fill(tops.begin(), tops.end(), -infinity);
    std::fill(totals.begin(), totals.end(), 0.0);
    each_place(
        [&](std::size_t row, std::size_t place) { tops[row] = std::max(tops[row], table.logs[place]); });
    each_place([&](std::size_t row, std::size_t place) { table.logs[place] -= tops[row]; });
    map_lanes(table.logs, table.plain, [](Lanes score) { return exp(score); });
    each_place([&](std::size_t row, std::size_t place) { totals[row] += table.plain[place]; });
    map_lanes(totals, tops, [](Lanes total) { return log(total); });
    map_lanes(totals, totals, [](Lanes total) { return 1 / total; });
    each_place([&](std::size_t row, std::size_t place) {
        table.logs[place] -= tops[row];
        table.plain[place] *= totals[row];
    });
}

void Probabilities::pull_back(Operands operands, const Table& table, std::span<const double> by_log) const {
    for (std::size_t row = 0; row < table.rows; ++row) {
        double total = 0;
        for (std::size_t alternative = 0; alternative < size_; ++alternative) {
            const std::size_t place = alternative * table.rows + row;
            total += by_log[place];
            if (!linked_ && by_log[place] != 0 && table.plain[place] > 0) {
                add_plain_gradient(operands, row, alternative, by_log[place] / table.plain[place]);
            }
        }
        for (std::size_t alternative = 0; alternative < width_ && linked_; ++alternative) {
            const std::size_t place = alternative * table.rows + row;
            operands[operand_].gradient[row * width_ + alternative] +=
                by_log[place] - (total == 0 ? 0 : total * table.plain[place]);
        }
    }
}

void Probabilities::add_plain_gradient(Operands operands, std::size_t row, std::size_t alternative,
                                       double amount) const {
    if (!linked_) {
        const auto gradient = row_of(operands[operand_].gradient, row, width_);
        gradient[alternative < width_ ? alternative : 0] += alternative < width_ ? amount : -amount;
    }
}

double Probabilities::sum_logs(Operands operands, std::span<const std::size_t> places,
                               std::span<const double> counts, bool with_gradient, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const auto [values, all_gradient] = operands[operand_];
    const auto gradient = all_gradient.first(with_gradient ? all_gradient.size() : 0);
    const auto logs = frame.take(places.size());
    const Table table = linked_ ? evaluate(operands, frame) : Table{};
    for (std::size_t row = 0, next = 0; next < places.size(); ++row) {
        const std::size_t first = row * size_;
        if (!linked_ && places[next] < first + size_ && !is_simplex(values.subspan(first, size_))) {
            return -infinity;
        }
        double total = 0;
        for (; next < places.size() && places[next] < first + size_; ++next) {
            const std::size_t place = places[next];
            logs[next] = linked_ ? table.logs[table.place(row, place - first)] : values[place];
            total += counts[next];
            if (!gradient.empty()) {
                gradient[place] += linked_ ? counts[next] : counts[next] / values[place];
            }
        }
        for (std::size_t index = 0; linked_ && total != 0 && !gradient.empty() && index < size_; ++index) {
            gradient[first + index] -= total * table.plain[table.place(row, index)];
        }
    }
    if (!linked_) {
        map_lanes(logs, logs, [](Lanes probability) { return log(probability); });
    }
    const double sum = algebra::dot(logs, counts);
    return std::isnan(sum) ? -infinity : sum;
}

std::optional<BadValue> Probabilities::check(Operands operands) const {
    return linked_ || width_ < size_ ? std::nullopt
                                     : check_simplexes(operands[operand_].values, size_, operand_);
}

Argument probabilities_argument(std::string name, const std::string& alternative) {
    return {.name = std::move(name),
            .range = range::probability,
            .help = "The probability of each " + alternative +
                    ": a vector that sums to 1, or a matrix with such a row per outcome. softmax(scores) "
                    "stays exact at any scores.",
            .rank = 1,
            .links = {"softmax"}};
}

} // namespace credence::families
