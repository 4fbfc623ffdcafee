#include "findings.hpp"
#include "network/inference.hpp"
#include "network/sample.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

class SampleNetwork final : public Step {
public:
    explicit SampleNetwork(const StepSetup& setup) : options_(setup.options()) {}

    [[nodiscard]] std::vector<Need> needs() const override { return {network_need()}; }

    void run(StepContext& context) override {
        const Network& network = *find_network(context);
        Results& results = context.results();
        const std::size_t rows = options_.count("rows");
        if (const std::size_t most = limit::sample_bytes / Sample::row_bytes(network); rows > most) {
            throw InputError(options_.config("rows").position(),
                             fmt::format("the limit for this network is {} rows, which take 1 GiB", most));
        }
        const Inference inference(network, read_evidence(network, options_),
                                  read_interventions(network, options_, results), options_.number("memory"),
                                  context);
        const auto sample = std::make_shared<const Sample>(inference.conditioned(), rows, context);
        results.set("rows", rows);
        if (options_.flag("write")) {
            const std::filesystem::path file = context.folder() / "rows.csv";
            sample->write_csv(file, context);
            results.set("file", file.filename().string());
        }
        context.yield(Sample::product, sample);
    }

private:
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
