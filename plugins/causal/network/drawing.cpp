#include "network/drawing.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/special.hpp>

#include <numbers>
#include <numeric>

namespace credence::causal {
namespace {

/// By Box and Muller's method, which on lanes takes a third of the time of Random::fill_normal.
void fill_normal(std::span<double> values, Random& random) {
    for (std::size_t start = 0; start < values.size(); start += 2 * Lanes::width) {
        std::array<double, 2 * Lanes::width> pairs{};
        std::ranges::generate(pairs, [&] { return random.uniform(); });
        const Lanes radius = sqrt(-2 * log(Lanes::load(pairs.data())));
        const Lanes angle = 2 * std::numbers::pi * Lanes::load(&pairs[Lanes::width]);
        (radius * cos(angle)).store(pairs.data());
        (radius * sin(angle)).store(&pairs[Lanes::width]);
        std::copy_n(pairs.begin(), std::min(pairs.size(), values.size() - start), &values[start]);
    }
}

} // namespace

void DrawnRows::tally(Tables& sums) const {
    constexpr std::size_t few_states = 16;
    for (Node node = 0; node < sums.size(); ++node) {
        const std::uint16_t* const own = codes[node].data();
        if (codes[node].empty()) {
            sums[node][0] += std::reduce(numbers[node].begin(), numbers[node].end());
        } else if (sums[node].size() > few_states) {
            std::ranges::for_each(codes[node], [&](std::uint16_t code) { ++sums[node][code]; });
        } else {
            for (std::size_t state = 0; state < sums[node].size(); ++state) {
                std::uint32_t found = 0;
#pragma omp simd reduction(+ : found)
                for (std::size_t row = 0; row < count; ++row) {
                    found += own[row] == static_cast<std::uint16_t>(state) ? 1 : 0;
                }
                sums[node][state] += found;
            }
        }
    }
}

Drawing::Drawing(const Network& network) : network_(network) {
    guides_ = mapped(indices(network.size()),
                     [&](Node node) { return network.continuous(node) ? Guide() : guide_for(node); });
}

Drawing::Guide Drawing::guide_for(Node node) const {
    constexpr std::size_t most_entries = std::size_t{1} << 14U;
    const std::size_t rows = network_.row_count(node);
    const std::size_t width = network_.width(node);
    Guide guide{network_.tables[node], 8};
    while (guide.bits > 0 && rows << guide.bits > most_entries) {
        --guide.bits;
    }
    const double step = std::exp2(-static_cast<double>(guide.bits));
    for (std::size_t row = 0; row < rows; ++row) {
        const std::span sums(&guide.bounds[row * width], width);
        std::partial_sum(sums.begin(), sums.end(), sums.begin());
        std::ranges::transform(sums, sums.begin(),
                               [total = sums.back()](double sum) { return total > 0 ? sum / total : 1; });
        for (std::size_t part = 0, state = 0; part >> guide.bits == 0; ++part) {
            while (sums[state] <= static_cast<double>(part) * step) {
                ++state;
            }
            guide.states.push_back(sums[state] >= static_cast<double>(part + 1) * step
                                       ? static_cast<std::uint16_t>(state)
                                       : undecided);
        }
    }
    return guide;
}

void Drawing::draw_states(Node node, std::span<std::uint32_t> table_rows, Random& random,
                          std::span<std::uint16_t> codes) const {
    const Guide& guide = guides_[node];
    const unsigned bits = guide.bits;
    const std::size_t count = codes.size();
    std::vector<std::uint64_t> words(count / 8 + 1);
    std::ranges::generate(words, std::ref(random));
    const std::span bytes = std::as_bytes(std::span(words));
    for (std::size_t row = 0; row < count; ++row) {
        table_rows[row] = table_rows[row] << bits | std::to_integer<std::uint32_t>(bytes[row]) >> (8 - bits);
    }
    const std::uint16_t* const states = guide.states.data();
    for (std::size_t row = 0; row < count; ++row) {
        codes[row] = states[table_rows[row]];
        if (codes[row] == undecided) [[unlikely]] {
            const std::uint32_t parts = 1U << bits;
            const double share = std::min((table_rows[row] % parts + random.uniform()) / parts, 1 - 0x1p-53);
            const std::span sums(&guide.bounds[(table_rows[row] >> bits) * network_.width(node)],
                                 network_.width(node));
            codes[row] = static_cast<std::uint16_t>(std::ranges::upper_bound(sums, share) - sums.begin());
        }
    }
}

void Drawing::draw_numbers(Node node, std::span<const std::uint32_t> table_rows, Random& random,
                           DrawnRows& rows) const {
    const std::span<double> values = rows.numbers[node];
    const double* const table = network_.tables[node].data();
    const std::size_t width = network_.width(node);
    const Nodes inputs = network_.inputs(node);
    const auto add_terms = [&](const auto& coefficient) {
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] = coefficient(row, 0) + coefficient(row, width - 1) * values[row];
        }
        for (std::size_t place = 0; place < inputs.size(); ++place) {
            const double* const input = rows.numbers[inputs[place]].data();
            for (std::size_t row = 0; row < values.size(); ++row) {
                values[row] += coefficient(row, 1 + place) * input[row];
            }
        }
    };
    fill_normal(values, random);
    if (network_.switches(node).empty()) {
        add_terms([&](std::size_t /*row*/, std::size_t place) { return table[place]; });
    } else {
        add_terms([&](std::size_t row, std::size_t place) { return table[table_rows[row] * width + place]; });
    }
}

void Drawing::draw(std::size_t count, Random random, DrawnRows& rows) const {
    rows.count = count;
    rows.codes.resize(network_.size());
    rows.numbers.resize(network_.size());
    std::vector<std::uint32_t> table_rows;
    for (const Node node : network_.order()) {
        table_rows.assign(count, 0);
        for (const Node parent : network_.switches(node)) {
            std::transform(table_rows.begin(), table_rows.end(), rows.codes[parent].begin(),
                           table_rows.begin(),
                           [width = static_cast<std::uint32_t>(network_.width(parent))](
                               std::uint32_t row, std::uint32_t code) { return row * width + code; });
        }
        if (network_.continuous(node)) {
            rows.numbers[node].resize(count);
            draw_numbers(node, table_rows, random, rows);
        } else {
            rows.codes[node].resize(count);
            draw_states(node, table_rows, random, rows.codes[node]);
        }
    }
}

} // namespace credence::causal
