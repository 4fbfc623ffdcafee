#include "model/compile/kept.hpp"

#include <fmt/core.h>

namespace credence {
namespace {

/// One quantity: a whole value, or numbers with a label each.
struct Pieces {
    std::string name;
    std::vector<Compiled> values{};
    std::vector<std::string> labels{};
};

/// The place of the bracket that a name's last one closes, or 0.
std::size_t label_start(const std::string& name) {
    int depth = 0;
    for (std::size_t place = name.ends_with(']') ? name.size() : 0; place-- > 0;) {
        depth += name[place] == ']' ? 1 : name[place] == '[' ? -1 : 0;
        if (depth == 0) {
            return place;
        }
    }
    return 0;
}

Compiled kept_let(Definitions& definitions, const Config& item) {
    const std::string name = plain_name(item);
    if (!definitions.is_let(name)) {
        throw InputError(
            item.position(), fmt::format("`keep` takes names under `let`, and '{}' is not one", name),
            definitions.knows(name) ? "parameters are always kept" : suggest(name, definitions.let_names()));
    }
    return definitions.look_up(name, item.position());
}

class Collector {
public:
    explicit Collector(Scope& scope) : scope_(scope) {}

    void add(const Compiled& value, const Position& position, std::size_t bracket = 0) {
        require_numbers(value);
        scope_.note_gaps(value);
        const std::string name = bracket > 0 ? value.name.substr(0, bracket) : value.name;
        const auto [place, is_new] = places_.try_emplace(name, all_.size());
        Pieces& pieces = is_new ? all_.emplace_back(Pieces{name}) : all_[place->second];
        if (!is_new && (bracket == 0 || pieces.labels.empty())) {
            throw InputError(position, fmt::format("'{}' is repeated", name));
        }
        pieces.values.push_back(value);
        if (bracket > 0) {
            pieces.labels.push_back(value.name.substr(bracket + 1, value.name.size() - bracket - 2));
        }
    }

    [[nodiscard]] std::vector<Compiled> finish() const {
        std::vector<Compiled> kept;
        for (const auto& [name, values, labels] : all_) {
            Compiled& value = kept.emplace_back(values.front());
            if (!labels.empty()) {
                const Axis axis{labels.size(),
                                std::make_shared<const Levels>(Levels{name + "_level", labels})};
                value = {scope_.graph().collect(nodes_of(values)), {{axis}}, value.position, name};
            }
        }
        return kept;
    }

private:
    Scope& scope_;
    std::vector<Pieces> all_;
    std::map<std::string, std::size_t> places_;
};

} // namespace

std::string name_in_draws(const ModelText& text, const std::string& parameter) {
    const auto takes_it = [&](const Config& key) {
        const std::string name = plain_name(key);
        return name == parameter || name.starts_with(parameter + "[");
    };
    const bool is_taken = text.keep.kind() == Config::Kind::map
                              ? std::ranges::any_of(text.keep.entries(), takes_it, &Config::Entry::key)
                              : std::ranges::any_of(text.keep.items(), takes_it);
    return find_by(text.priors, &Line::name, parameter) == nullptr && is_taken ? parameter + "_missing"
                                                                               : parameter;
}

std::vector<Compiled> compile_kept(Definitions& definitions) {
    const Config& keep = definitions.text().keep;
    Collector collector(definitions);
    if (keep.kind() != Config::Kind::map) {
        for (const Config& item : keep.items()) {
            collector.add(kept_let(definitions, item), item.position());
        }
        return collector.finish();
    }
    for (const auto& [key, expression] : keep.entries()) {
        if (names_an_index(key)) {
            throw InputError(key.position(), "a line of `keep` takes no indices",
                             "write it under `let`, and keep its name");
        }
        Compiled value = definitions.expressions().compile(definitions.text().expression(expression));
        value.name = plain_name(key);
        const std::size_t bracket = value.shape.rank() == 0 ? label_start(value.name) : 0;
        const std::string name = bracket > 0 ? value.name.substr(0, bracket) : value.name;
        const bool is_itself = definitions.is_let(name) && expression.kind() == Config::Kind::scalar &&
                               plain_name(expression) == value.name;
        // A `let` of data is like a column, whose name a coefficient may have.
        const bool is_data =
            definitions.is_let(name) && definitions.kernel_named(name) == nullptr &&
            definitions.graph()[definitions.look_up(name, key.position()).as_observed().node].fixed() &&
            !definitions.graph()[value.node].fixed();
        if ((definitions.find(name) != nullptr && !is_itself && !is_data) || name.ends_with("__")) {
            throw InputError(key.position(), fmt::format("the name '{}' is taken", name),
                             "keep the value under another");
        }
        collector.add(value, key.position(), bracket);
    }
    return collector.finish();
}

} // namespace credence
