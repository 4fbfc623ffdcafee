#include "model/syntax/series_text.hpp"

#include "base/data/source.hpp"
#include "model/syntax/matching.hpp"
#include "model/syntax/model_text.hpp"

namespace credence {
namespace {

/// No user can write it.
constexpr std::string_view previous_name = "previous state";

const std::vector<Argument>& arguments_of(SeriesCall kind) {
    static const std::map<SeriesCall, std::vector<Argument>> all{
        {SeriesCall::lag,
         {{.name = "x"}, {.name = "k", .optional = true}, {.name = "start", .optional = true}}},
        {SeriesCall::lag_sum, {{.name = "x"}, {.name = "weights"}, {.name = "start", .optional = true}}},
        {SeriesCall::previous, {{.name = "x"}}},
        {SeriesCall::position, {}},
        {SeriesCall::integral, {{.name = "rate"}, {.name = "start"}, {.name = "add", .optional = true}}}};
    return all.at(kind);
}

} // namespace

SeriesText parse_series(const Config& section) {
    using Type = Option::Type;
    static const std::vector<Option> declared{{"time"},
                                              {"by"},
                                              {"from", Type::any},
                                              {"solver", Type::text, "auto"},
                                              {"tolerance", Type::number, "1e-6", "", {1e-13, 0.1}},
                                              {"max_steps", Type::number, "10000", "", range::whole(1, 1e9)}};
    const Options options(declared, section, "series");
    const auto name = [&](const char* key) {
        return options.has(key) ? std::optional(Syntax{.kind = Syntax::Kind::name,
                                                       .text = plain_name(options.config(key)),
                                                       .position = options.config(key).position()})
                                : std::nullopt;
    };
    SeriesText text{section.kind() != Config::Kind::nothing,
                    name("time"),
                    name("by"),
                    {},
                    options.config("solver"),
                    {.tolerance = options.number("tolerance"), .steps = options.count("max_steps")}};
    if (options.has("from")) {
        const Config& from = options.config("from");
        text.from =
            date_of(from.text())
                ? Syntax{.kind = Syntax::Kind::label, .text = from.text(), .position = from.position()}
                : parse_expression(from);
    }
    return text;
}

SeriesCall series_call_named(const std::string& name) {
    return name == "lag"           ? SeriesCall::lag
           : name == "lag_sum"     ? SeriesCall::lag_sum
           : name == previous_name ? SeriesCall::previous
           : name == "position"    ? SeriesCall::position
           : name == "integral"    ? SeriesCall::integral
                                   : SeriesCall::none;
}

Syntax previous_of(const std::string& subject, const std::string& argument, const Position& position) {
    Syntax call{.kind = Syntax::Kind::call,
                .text = std::string(previous_name),
                .position = position,
                .argument_name = argument,
                .written = "lag(" + subject + ")"};
    call.adopt({.kind = Syntax::Kind::name, .text = subject, .position = position});
    return call;
}

SeriesArguments::SeriesArguments(const Syntax& call) : kind(series_call_named(call.text)) {
    for (const auto& [declared, written] : match_arguments(call, arguments_of(kind))) {
        (declared == arguments_of(kind).data() ? value : declared->name == "start" ? start : other) = written;
    }
}

} // namespace credence
