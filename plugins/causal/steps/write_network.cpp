#include "files/dot.hpp"
#include "files/written_network.hpp"

#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

class WriteNetwork final : public Step {
public:
    explicit WriteNetwork(const StepSetup& setup)
        : format_(setup.options().has("format") ? setup.options().text("format") : "") {}

    [[nodiscard]] std::vector<Need> needs() const override {
        return {format_ == "dot" ? graph_need() : network_need()};
    }

    void run(StepContext& context) override {
        if (format_ != "dot" && format_ != "net") {
            const Network& network = *find_network(context);
            const Nodes measured = network.by_kind(network.order()).second;
            if (!measured.empty() && !format_.empty()) {
                throw InputError(
                    fmt::format("{} can't hold the continuous '{}'", format_, network.name(measured[0])),
                    "use `format: net`");
            }
            format_ = !measured.empty() ? "net" : format_.empty() ? "bif" : format_;
        }
        const std::string text = format_ == "dot"   ? dot_text(*find_graph(context))
                                 : format_ == "bif" ? bif_text(*find_network(context))
                                 : format_ == "net" ? net_text(*find_network(context))
                                                    : xmlbif_text(*find_network(context));
        context.results().set("file", context.write_file("." + format_, text).filename().string());
    }

private:
    std::string format_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "write_network",
        .help = "Writes a network, or for `dot` any graph, to `<id>.<format>` in the run folder.",
        .options = {{.name = "format",

                     .help = "BIF, XMLBIF, Hugin NET, or Graphviz's DOT, which holds no tables. By default "
                             "BIF, or NET if a variable is continuous.",
                     .choices = {"bif", "xmlbif", "net", "dot"}}},
        .make = [](const StepSetup& setup) { return std::make_unique<causal::WriteNetwork>(setup); }});
}
