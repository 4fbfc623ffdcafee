#include "writing/sheet.hpp"

#include "reading/reader.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <utility>

namespace credence::formula {

namespace {

std::vector<std::string> taken_names(const FrontEndSetup& setup) {
    std::vector<std::string> names = setup.names();
    std::ranges::copy(mapped(section_of(setup, "let").entries(), name_of), std::back_inserter(names));
    return names;
}

} // namespace

Sheet::Sheet(const FrontEndSetup& given)
    : setup(given), lets{Namer(taken_names(given))}, overrides(section_of(given, "priors"), given) {}

std::string Sheet::declare(const std::string& name, const Config* prior, const std::string& preset,
                           const std::string& brackets) {
    std::string hidden = lets.namer.hidden(name);
    priors_.push_back(
        {Config::of_text(hidden + brackets), prior != nullptr ? *prior : Config::of_text(preset)});
    if (prior == nullptr) {
        model_.default_priors.push_back(hidden);
    }
    call(hidden, name);
    return hidden;
}

std::string Sheet::declare_latent(const std::string& name, const std::string& prior,
                                  const std::string& brackets) {
    const Config text = Config::of_text(prior);
    return declare(name, &text, "", brackets);
}

std::string Sheet::add_shown(const std::string& name, const std::vector<std::string>& keys,
                             const std::string& preset) {
    std::string hidden = declare(name, overrides.find(keys), preset);
    keep(name, hidden);
    return hidden;
}

std::string Sheet::add_positive(const std::string& name, const std::vector<std::string>& keys,
                                const std::string& preset) {
    const Config* prior = overrides.find(keys);
    const Config cut = prior != nullptr ? overrides.positive_part(*prior) : Config();
    std::string hidden = declare(name, prior != nullptr ? &cut : nullptr, preset);
    keep(name, hidden);
    return hidden;
}

std::size_t Sheet::keep(std::string name, const std::string& expression) {
    if (name.starts_with('_')) {
        const std::string typed =
            std::exchange(name, name.substr(std::min(name.find_first_not_of('_'), name.size())));
        warn(fmt::format("results hide a name that starts with _, so they call '{}' '{}'", typed, name));
    }
    if (!kept_names_.insert(name).second) {
        throw InputError(fmt::format("two of the formula's parameters would be named '{}'", name),
                         name.find('|') != std::string::npos
                             ? "give each group effect once; (0 + x | group) has no intercept"
                         : name.starts_with("sd(") ? "give each term once"
                                                   : fmt::format("rename the column, or write I({})", name));
    }
    kept_.emplace_back(name, expression);
    return kept_.size() - 1;
}

void Sheet::add_likelihood(const std::string& outcome, const std::string& call, const Position& position) {
    likelihoods_.push_back({Config::of_text(outcome, position), Config::of_text(call)});
}

void Sheet::suggest_series(const std::string& time, const std::string& by) {
    Entries keys{{Config::of_text("time"), Config::of_text(time)}};
    if (!by.empty()) {
        keys.push_back({Config::of_text("by"), Config::of_text(by)});
    }
    series_ = series_.kind() == Config::Kind::nothing ? Config::of_entries(keys) : series_;
}

void Sheet::warn(const std::string& warning) {
    if (!contains(model_.warnings, warning)) {
        model_.warnings.push_back(warning);
    }
}

ExpandedModel Sheet::finish() && {
    for (const auto& [name, expression] : last_) {
        keep(name, expression);
    }
    add_own_parameters();
    overrides.require_all_known();
    Entries sections;
    const auto add = [&](const char* name, const Config& section) {
        if (section.kind() != Config::Kind::nothing) {
            sections.push_back({Config::of_text(name), section});
        }
    };
    add("functions", section_of(setup, "functions"));
    add("series", setup.options().has("series") ? section_of(setup, "series") : series_);
    add("priors", Config::of_entries(priors_));
    add("let", Config::of_entries(all_lets()));
    add("likelihood", Config::of_entries(likelihoods_));
    add("keep", Config::of_entries(all_kept()));
    model_.model = Config::of_entries(std::move(sections));
    return std::move(model_);
}

} // namespace credence::formula
