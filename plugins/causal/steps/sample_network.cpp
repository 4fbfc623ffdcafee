#include "findings.hpp"
#include "network/inference.hpp"
#include "network/sample.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/sdk/detail/cells.hpp>
#include <credence/sdk/detail/number_writing.hpp>

#include <cstring>
#include <fstream>

namespace credence::causal {
namespace {

/// Rows as the lines of a CSV file.
class Lines {
public:
    explicit Lines(const Network& network) : cells_(network.size()) {
        for (Node node = 0; node < network.size(); ++node) {
            for (const std::string& state : network.states(node)) {
                std::string text = csv_cell(state) + ",";
                const std::size_t length = text.size();
                text.resize(length + piece);
                cells_[node].push_back({std::move(text), length});
            }
            longest_ += network.continuous(node) ? widest_number
                                                 : std::ranges::max(mapped(cells_[node], &Cell::length));
        }
    }

    std::string_view write(const DrawnRows& rows, std::string& buffer) const {
        buffer.resize(std::max(buffer.size(), rows.count * longest_ + piece));
        char* end = buffer.data();
        for (std::size_t row = 0; row < rows.count; ++row) {
            for (Node node = 0; node < cells_.size(); ++node) {
                if (cells_[node].empty()) {
                    end = write_number(end, rows.numbers[node][row]);
                    *end++ = ',';
                    continue;
                }
                const Cell& cell = cells_[node][rows.codes[node][row]];
                for (std::size_t done = 0; done < cell.length; done += piece) {
                    std::memcpy(end + done, &cell.text[done], piece);
                }
                end += cell.length;
            }
            end[-1] = '\n';
        }
        return {buffer.data(), end};
    }

private:
    /// A copy of a fixed size is one instruction.
    static constexpr std::size_t piece = 16;

    struct Cell {
        std::string text;
        std::size_t length;
    };

    std::vector<std::vector<Cell>> cells_;
    std::size_t longest_ = 0;
};

void report_means(const Sample& sample, std::span<const Tables> sums, Results& results) {
    const Network& network = sample.network();
    Table& table = results.add_table("means", {"variable", "state", "mean"});
    for (Node node = 0; node < network.size(); ++node) {
        for (std::size_t place = 0; place < sums[0][node].size(); ++place) {
            const double sum = total_of(mapped(sums, [&](const Tables& lane) { return lane[node][place]; }));
            table.rows.push_back({network.name(node),
                                  network.continuous(node) ? "" : network.states(node)[place],
                                  sum / static_cast<double>(sample.rows())});
        }
    }
}

class SampleNetwork final : public Step {
public:
    explicit SampleNetwork(const StepSetup& setup) : options_(setup.options()) {}

    [[nodiscard]] std::vector<Need> needs() const override { return {network_need()}; }

    void run(StepContext& context) override {
        const Network& network = *find_network(context);
        Results& results = context.results();
        const Findings given = read_evidence(network, options_);
        const Findings set = read_interventions(network, options_, results);
        const auto sample = std::make_shared<Sample>(
            Inference(network, given, set, options_.number("memory"), context).conditioned(),
            options_.count("rows"), context.random(0)());
        sample->findings = findings_clause(network, given, set);
        results.set("rows", sample->rows());
        report_means(*sample, draw(*sample, context), results);
        context.yield(Sample::product, sample);
    }

private:
    /// Writes the rows if that is wanted, and gives each lane's tallies.
    std::vector<Tables> draw(const Sample& sample, StepContext& context) const {
        const Network& network = sample.network();
        const bool writes = options_.flag("write");
        std::ofstream file;
        if (writes) {
            file.open(context.folder() / "rows.csv", std::ios::binary);
            file << join(network.names(), ",", [](const std::string& name) { return csv_cell(name); })
                 << '\n';
        }
        const Lines lines(network);
        std::vector<Tables> sums(Sample::lanes, mapped(indices(network.size()), [&](Node node) {
                                     return std::vector<double>(
                                         std::max<std::size_t>(network.state_count(node), 1));
                                 }));
        std::array<std::string, Sample::lanes> buffers;
        std::array<std::string_view, Sample::lanes> texts;
        std::size_t done = 0;
        sample.each_block(
            [&](std::size_t lane, const DrawnRows& rows) {
                rows.tally(sums[lane]);
                texts[lane] = writes ? lines.write(rows, buffers[lane]) : "";
            },
            [&](std::size_t lane, const DrawnRows& rows) {
                context.progress(static_cast<double>(done += rows.count) /
                                 static_cast<double>(sample.rows()));
                if (writes && !(file << texts[lane] << std::flush)) {
                    throw std::system_error(errno, std::generic_category(), "can't write rows.csv");
                }
            });
        return sums;
    }

    Options options_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "sample_network",
        .help = "Draws independent cases from a network, exactly under any evidence. Later steps that learn "
                "or test a graph take them as their data.",
        .options = {{.name = "rows",
                     .type = Type::number,
                     .preset = "1000",
                     .help = "How many cases.",
                     .range = range::whole(1, 1'000'000'000)},
                    causal::given_option(),
                    causal::likelihood_option(),
                    causal::do_option(),
                    {.name = "write",
                     .type = Type::flag,
                     .preset = "true",
                     .help = "Writes them to `<id>/rows.csv` in the run folder."},
                    causal::memory_option()},
        .yields = {Yield::saved<causal::Sample>()},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::SampleNetwork>(setup); }});
}
