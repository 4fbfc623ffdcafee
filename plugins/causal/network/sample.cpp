#include "network/sample.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/detail/cells.hpp>

#include <fmt/compile.h>

#include <fstream>
#include <numeric>

namespace credence::causal {
namespace {

/// The rows of one random stream. A block of a few columns stays in the first cache.
constexpr std::size_t block_rows = 1024;

/// The running sums of each row of a table, which end at exactly 1, so a state with no chance is never drawn.
std::vector<double> running_shares(const Network& network, Node node) {
    std::vector<double> sums = network.continuous(node) ? std::vector<double>() : network.tables[node];
    for (std::size_t start = 0; start < sums.size(); start += network.width(node)) {
        const std::span row(&sums[start], network.width(node));
        std::partial_sum(row.begin(), row.end(), row.begin());
        const double total = row.back();
        for (double& sum : row) {
            sum = total > 0 ? sum / total : 1;
        }
    }
    return sums;
}

void draw_states(std::span<const std::uint32_t> places, const double* bounds, std::size_t width,
                 std::uint16_t* codes, Random& random) {
    constexpr std::size_t widest_scan = 16;
    for (const std::uint32_t place : places) {
        const double share = random.uniform();
        const double* row = bounds + place;
        *codes++ = static_cast<std::uint16_t>(
            width == 2   ? int{row[0] <= share}
            : width == 3 ? int{row[0] <= share} + int{row[1] <= share}
            : width <= widest_scan
                ? std::count_if(row, row + width - 1, [&](double bound) { return bound <= share; })
                : std::upper_bound(row, row + width - 1, share) - row);
    }
}

} // namespace

class Sample::Reader final : public LabelledData {
public:
    explicit Reader(const Sample& sample) : sample_(sample) {}

    [[nodiscard]] Names names() const override { return sample_.names_; }

    [[nodiscard]] Labels read(const std::string& name) override {
        const Column& column = find(name);
        if (column.states.empty()) {
            throw InputError(
                fmt::format("'{}' is continuous in the sampled rows, and states are needed here", name));
        }
        return {std::make_shared<const Levels>(Levels{name, column.states}),
                {column.codes.begin(), column.codes.end()}};
    }

    [[nodiscard]] std::optional<Numbers> numbers(const std::string& name) override {
        const Column& column = find(name);
        return column.states.empty() ? std::optional(Numbers{column.numbers}) : std::nullopt;
    }

private:
    [[nodiscard]] const Column& find(const std::string& name) const {
        const auto found = std::ranges::find(sample_.names_, name);
        if (found == sample_.names_.end()) {
            throw InputError(fmt::format("the sampled rows have no column '{}'", name),
                             suggest(name, sample_.names_));
        }
        return sample_.columns_[found - sample_.names_.begin()];
    }

    const Sample& sample_;
};

Sample::Sample(const Network& network, std::size_t rows, StepContext& context)
    : names_(network.names()), columns_(network.size()), rows_(rows) {
    Tables bounds(network.size());
    parallel_for(network.size(), [&](Node node) {
        bounds[node] = running_shares(network, node);
        columns_[node].states = network.states(node);
        columns_[node].codes.resize(network.continuous(node) ? 0 : rows);
        columns_[node].numbers.resize(network.continuous(node) ? rows : 0);
    });
    parallel_for((rows + block_rows - 1) / block_rows, [&](std::size_t block) {
        context.progress(0);
        const std::size_t start = block * block_rows;
        draw(network, bounds, start, std::min(block_rows, rows - start), context.random(block));
    });
}

void Sample::draw(const Network& network, const Tables& bounds, std::size_t start, std::size_t count,
                  Random random) {
    std::vector<std::uint32_t> places;
    for (const Node node : network.order()) {
        places.assign(count, 0);
        auto stride = static_cast<std::uint32_t>(network.tables[node].size());
        for (const Node parent : network.switches(node)) {
            stride /= static_cast<std::uint32_t>(network.state_count(parent));
            std::transform(
                places.begin(), places.end(), &columns_[parent].codes[start], places.begin(),
                [stride](std::uint32_t place, std::uint32_t code) { return place + stride * code; });
        }
        const std::size_t width = network.width(node);
        if (!network.continuous(node)) {
            draw_states(places, bounds[node].data(), width, &columns_[node].codes[start], random);
            continue;
        }
        const std::span values(&columns_[node].numbers[start], count);
        const double* table = network.tables[node].data();
        random.fill_normal(values);
        for (std::size_t row = 0; row < count; ++row) {
            values[row] = table[places[row]] + table[places[row] + width - 1] * values[row];
        }
        for (const Node input : network.inputs(node)) {
            ++table;
            for (std::size_t row = 0; row < count; ++row) {
                values[row] += table[places[row]] * columns_[input].numbers[start + row];
            }
        }
    }
}

std::size_t Sample::row_bytes(const Network& network) {
    const std::size_t numbers = network.by_kind(network.order()).second.size();
    return numbers * sizeof(double) + (network.size() - numbers) * sizeof(std::uint16_t);
}

std::unique_ptr<LabelledData> Sample::labelled() const {
    return std::make_unique<Reader>(*this);
}

std::string Sample::csv_rows(const std::vector<Names>& cells, std::size_t start, std::size_t count) const {
    constexpr std::size_t longest_number = 24;
    std::size_t longest_row = 0;
    for (const Names& texts : cells) {
        longest_row += 1 + (texts.empty() ? longest_number
                                          : std::ranges::max_element(texts, {}, &std::string::size)->size());
    }
    std::string text(count * longest_row, ',');
    char* end = text.data();
    for (std::size_t row = start; row < start + count; ++row) {
        for (Node node = 0; node < columns_.size(); ++node) {
            if (cells[node].empty()) {
                end = fmt::format_to(end, FMT_COMPILE("{}"), columns_[node].numbers[row]);
            } else {
                end = std::ranges::copy(cells[node][columns_[node].codes[row]], end).out;
            }
            *end++ = ',';
        }
        end[-1] = '\n';
    }
    text.resize(end - text.data());
    return text;
}

void Sample::write_csv(const std::filesystem::path& file, StepContext& context) const {
    constexpr std::size_t blocks_at_once = 16;
    const auto cell = [](const std::string& text) { return csv_cell(text); };
    const auto cells = mapped(columns_, [&](const Column& column) { return mapped(column.states, cell); });
    std::ofstream stream(file, std::ios::binary);
    stream << join(names_, ",", cell) << '\n';
    for (std::size_t done = 0; done < rows_ && stream; done += blocks_at_once * block_rows) {
        context.progress(static_cast<double>(done) / static_cast<double>(rows_));
        std::array<std::string, blocks_at_once> texts;
        parallel_for(texts.size(), [&](std::size_t block) {
            const std::size_t start = std::min(done + block * block_rows, rows_);
            texts[block] = csv_rows(cells, start, std::min(block_rows, rows_ - start));
        });
        for (const std::string& text : texts) {
            stream << text;
        }
    }
    stream.close();
    if (!stream) {
        throw std::system_error(errno, std::generic_category(), "can't write '" + file.string() + "'");
    }
}

void Sample::Column::exchange(State& state) {
    state(states);
    state(numbers);
    std::string bytes(codes.size() * sizeof(std::uint16_t), 0);
    std::ranges::copy(std::as_bytes(std::span(codes)), std::as_writable_bytes(std::span(bytes)).begin());
    state(bytes);
    if (state.restoring()) {
        codes.resize(bytes.size() / sizeof(std::uint16_t));
        std::copy_n(std::as_bytes(std::span(bytes)).begin(), codes.size() * sizeof(std::uint16_t),
                    std::as_writable_bytes(std::span(codes)).begin());
    }
}

void Sample::exchange(State& state) {
    state(names_);
    state(columns_);
    state(rows_);
}

} // namespace credence::causal
