#include "files/joint.hpp"
#include "files/scanner.hpp"
#include "files/written_network.hpp"
#include "graph/graph_figure.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>

#include <fmt/core.h>

namespace credence::causal {
namespace {

std::vector<Config> listed(const Config& list) {
    return {list.items().begin(), list.items().end()};
}

WrittenNetwork::Numbers read_row(const Config& list) {
    return {list.position(), mapped(list.items(), &Config::number)};
}

WrittenNetwork::Equation read_equation(const Config& map) {
    WrittenNetwork::Equation equation{map.position()};
    for (const auto& [name, value] : map.entries()) {
        (name.text() == "Intercept" ? equation.intercept
         : name.text() == "sd"      ? equation.sd
                                    : equation.terms.emplace_back(name, 0).second) = value.number();
    }
    return equation;
}

WrittenNetwork read_nodes(const Config& nodes) {
    using Type = Option::Type;
    const Option parents{.name = "parents", .type = Type::texts, .preset = "[]"};
    const std::vector<Option> discrete{
        {.name = "states",
         .type = Type::texts,
         .help = "a list, such as [no, yes]; a continuous node has `equations` alone",
         .required = true},
        parents,
        {.name = "table",
         .type = Type::any,
         .help = "a row of probabilities for each combination of the parents' states",
         .required = true}};
    const std::vector<Option> continuous{parents, {.name = "equations", .type = Type::any}};
    WrittenNetwork written;
    for (const auto& [name, given] : nodes.entries()) {
        const bool measured = given.kind() == Config::Kind::map && given.find("equations") != nullptr;
        const Options node(measured ? continuous : discrete, given,
                           fmt::format("the node '{}'", name.text()));
        written.variables.push_back(
            {name, measured ? std::vector<Config>() : listed(node.config("states")), measured});
        written.tables.push_back({name, listed(node.config("parents"))});
        if (measured) {
            written.tables.back().equations = mapped(node.config("equations").items(), read_equation);
            continue;
        }
        const Config& table = node.config("table");
        const bool flat = table.items().empty() || table.items()[0].kind() != Config::Kind::list;
        written.tables.back().in_order = mapped(flat ? std::span(&table, 1) : table.items(), read_row);
    }
    return written;
}

/// The content tells the format, as extensions vary.
WrittenNetwork read_file(const std::filesystem::path& file) {
    const std::shared_ptr<const Source> source = read_source(file);
    if (trimmed(source->text).starts_with('<')) {
        return read_xml(source);
    }
    const Scanner start(source, {{"{"}, {"%", "//", "#"}});
    if (start.at("bayes") || start.at("markov")) {
        return read_uai(source);
    }
    return start.at("net") || start.at("node") || start.at("discrete") || start.at("continuous") ||
                   start.at("class")
               ? read_net(source)
               : read_bif(source);
}

class NetworkStep final : public Step {
public:
    explicit NetworkStep(const StepSetup& setup) : network_(std::make_shared<const Network>(read(setup))) {}

    void run(StepContext& context) override {
        Results& results = context.results();
        results.warnings.insert(results.warnings.end(), warnings_.begin(), warnings_.end());
        results.notes.insert(results.notes.end(), notes_.begin(), notes_.end());
        results.set("variables", network_->size());
        results.set("arrows", network_->edge_count());
        results.set("parameters", network_->parameter_count());
        add_graph_figure(results, *network_, {}, "The network",
                         "Each variable has a distribution, given those with arrows into it.");
        yield_network(context, network_);
    }

private:
    Network read(const StepSetup& setup) {
        const Options& options = setup.options();
        if (int{options.has("file")} + int{options.has("nodes")} + int{options.has("joint")} != 1) {
            throw InputError("network takes `file`, `nodes` or `joint`, one of the three");
        }
        if (options.has("joint")) {
            try {
                return network_of_joint(*setup.labelled(&options.config("joint")), warnings_);
            } catch (const InputError& error) {
                throw error.placed(options.config("joint").position());
            }
        }
        WrittenNetwork written =
            options.has("file") ? read_file(one_file(setup)) : read_nodes(options.config("nodes"));
        Network network = written.assemble(warnings_);
        notes_ = std::move(written.notes);
        return network;
    }

    std::vector<std::string> warnings_;
    std::vector<std::string> notes_;
    std::shared_ptr<const Network> network_;
};

} // namespace
} // namespace credence::causal

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    using Type = Option::Type;
    plugin.add(StepDeclaration{
        .name = "network",
        .help = "States a Bayesian network, for later steps to read. It also serves as a graph.",
        .options = {{.name = "file",
                     .type = Type::files,
                     .help = "A BIF, XMLBIF, XDSL, UAI or Hugin NET file, which gzip may have compressed."},
                    {.name = "nodes",
                     .type = Type::map,
                     .help = "{name: {states, parents, table}}. A table has a row for each combination of "
                             "the parents' states, the last parent changing fastest. A continuous node has "
                             "{parents, equations}."},
                    {.name = "joint",
                     .type = Type::data,
                     .help = "A table with a column for each variable, and `probability`."}},
        .yields = causal::network_products(),
        .make = [](const StepSetup& setup) { return std::make_unique<causal::NetworkStep>(setup); }});
}
