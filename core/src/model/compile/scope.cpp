#include "model/compile/scope.hpp"
#include "model/compile/definitions.hpp"
#include "model/compile/imputation.hpp"
#include "model/series/series_compiler.hpp"

#include <fmt/core.h>

#include <numbers>

namespace credence {

Scope::Scope(Definitions& fitted, Graph& graph, const ModelSource& source, Survey* survey)
    : fitted_(fitted), graph_(graph), survey_(survey),
      expressions_(graph, *this, *source.registry, source.folder) {}

Scope::~Scope() = default;

SeriesCompiler& Scope::series() {
    return *(series_ ? series_ : series_ = std::make_unique<SeriesCompiler>(*this));
}

Compiled Scope::series_call(const Syntax& call) {
    return series().compile(call);
}

Timeline Scope::make_timeline(const Position& use) {
    return fitted_.series().timeline(use);
}

const Syntax* Scope::body_of(const std::string& name) {
    return fitted_.is_let(name) ? &fitted_.find(name)->body : nullptr;
}

Compiled Scope::compile_body(const std::string& name, Expressions& expressions) {
    return expressions.compile(fitted_.find(name)->body);
}

Compiled Scope::look_up(const std::string& name, const Position& position) {
    Compiled value = resolve(name, position);
    value.name = name;
    value.position = position;
    return value;
}

const std::unordered_map<std::string, std::uint32_t>&
Scope::places_of(const std::shared_ptr<const Levels>& levels, bool as_numbers) {
    const auto [entry, is_new] = places_.try_emplace({levels, as_numbers});
    for (std::uint32_t place = 0; is_new && place < levels->labels.size(); ++place) {
        entry->second.emplace(levels->labels[place], place);
    }
    for (std::uint32_t place = 0; is_new && as_numbers && place < levels->labels.size(); ++place) {
        if (const auto number = parse_number(levels->labels[place])) {
            entry->second.emplace(number_text(*number), place);
        }
    }
    return entry->second;
}

void Scope::note_gaps(const Compiled& value) {
    for (const Gap& gap : value.open_gaps()) {
        if (survey_ != nullptr && survey_->drops(gap)) {
            continue;
        }
        InputError refusal = gap.refusal(value.position);
        const Line* line = &base() == &fitted_ ? equation_for(fitted_, gap) : nullptr;
        if (line != nullptr && survey_ != nullptr && is_predictor(fitted_, *line)) {
            // The pass ends here, and the next has the parameter.
            survey_->impute(line->name);
        }
        throw line == nullptr || line->name == gap.column->name
            ? refusal
            : InputError(
                  value.position, refusal.what(),
                  fmt::format("the gaps of '{0}' can be estimated, since it has an equation: write this "
                              "with '{0}' in place of '{1}'",
                              line->name, gap.column->name));
    }
}

void Scope::require_complete(const Compiled& value) {
    note_gaps(value);
    if (const std::vector<Gap> gaps = value.open_gaps(); !gaps.empty() && graph_[value.node].fixed()) {
        throw gaps[0].refusal(value.position);
    }
}

std::optional<double> constant_named(const std::string& name) {
    return name == "pi" ? std::numbers::pi : name == "inf" ? infinity : truth_of(name);
}

InputError unknown_name(const std::string& name, const Position& position,
                        std::span<const std::string> known) {
    return {position, fmt::format("'{}' is not a parameter, a `let` or data", name), suggest(name, known)};
}

} // namespace credence
