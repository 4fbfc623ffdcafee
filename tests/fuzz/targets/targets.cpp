#include "targets.hpp"

#include "base/registry/registry.hpp"
#include "support/pipelines.hpp"

namespace credence::fuzz {

const std::map<std::string, Feed>& targets() {
    static const std::map<std::string, Feed> all{{"bif", std::bind_front(network, "bif")},
                                                 {"checkpoints", checkpoint},
                                                 {"csv", std::bind_front(table, "csv")},
                                                 {"dagitty", graph},
                                                 {"dot", graph},
                                                 {"expressions", expressions},
                                                 {"formulas", formulas},
                                                 {"json", std::bind_front(table, "json")},
                                                 {"net", std::bind_front(network, "net")},
                                                 {"sampler_states", sampler_state},
                                                 {"stan_csv", stan_csv},
                                                 {"statistics_files", statistics_file},
                                                 {"stored_draws", stored_draws},
                                                 {"uai", std::bind_front(network, "uai")},
                                                 {"workbooks", workbook},
                                                 {"xdsl", std::bind_front(network, "xdsl")},
                                                 {"xmlbif", std::bind_front(network, "xmlbif")}};
    return all;
}

const std::shared_ptr<const Registry>& registry() {
    static const auto shared =
        std::make_shared<const Registry>(std::vector<std::filesystem::path>(), nullptr);
    return shared;
}

std::filesystem::path as_file(std::string_view input, const std::string& extension) {
    static const std::filesystem::path folder = testing::fresh_folder();
    const std::filesystem::path file = folder / ("input" + extension);
    remove(file);
    return testing::write_file(file, input);
}

void require(bool holds, const char* rule) {
    if (!holds) {
        throw std::logic_error(std::string("this rule is broken: ") + rule);
    }
}

} // namespace credence::fuzz
