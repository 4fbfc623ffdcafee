#include "model/series/series_compiler.hpp"

#include "model/compile/definitions.hpp"
#include "model/compile/indexing.hpp"
#include "model/rewrite/rows.hpp"
#include "model/series/lacking.hpp"

#include <fmt/format.h>

namespace credence {

InputError mixed_cycle(const Position& position) {
    return {position, "a cycle may pass through lags or through rates, but not through both, nor through a "
                      "`start`, `add` or `weights`"};
}

const Timeline& SeriesCompiler::timeline(const Position& use) {
    return timeline_ ? *timeline_ : timeline_.emplace(scope_.make_timeline(use));
}

Compiled SeriesCompiler::compile(const Syntax& call) {
    const SeriesArguments arguments(call);
    timeline(call.position);
    scope_.begins_series(call);
    const std::string key = key_of(call);
    if (const auto known = known_.find(key); known != known_.end()) {
        scope_.reuses(*known->second.inputs);
    } else if (arguments.kind == SeriesCall::position) {
        return positions();
    } else if (arguments.kind == SeriesCall::integral) {
        compile_integrals(system_of(call), call);
    } else if (const Reach::Calls cycle = cycle_of(call); !cycle.empty()) {
        compile_recurrence(cycle);
    } else {
        return plain_lag(call);
    }
    Compiled value = known_.at(key).value;
    value.position = call.position;
    return value;
}

Compiled SeriesCompiler::let(const std::string& name, const Syntax& body) {
    if (!scope_.fitted().text().reads_history || scope_.body_of(name) != &body) {
        return scope_.expressions().compile(body);
    }
    const std::string own = key_of({.kind = Syntax::Kind::name, .text = name});
    for (const auto& [key, call] : Reach(scope_, body).calls) {
        const SeriesArguments arguments(*call);
        if (is_lag(arguments.kind) && key_of(*arguments.value) == own) {
            scope_.expressions().compile(*call);
            break;
        }
    }
    const auto state = known_.find(own);
    return state != known_.end() ? state->second.value : scope_.expressions().compile(body);
}

void SeriesCompiler::remember(const Reach::Calls& system, std::map<std::string, Compiled> values) {
    const auto inputs = std::make_shared<std::set<std::string>>();
    for (const auto& [key, call] : system) {
        inputs->merge(Reach(scope_, *call).names);
    }
    std::erase_if(*inputs, [&](const std::string& name) {
        return Reach(scope_, {.kind = Syntax::Kind::name, .text = name}).meets(system);
    });
    for (auto& [key, value] : values) {
        known_.try_emplace(key, Known{std::move(value), inputs});
    }
}

Compiled SeriesCompiler::positions() {
    const Timeline& line = timeline({});
    std::vector<double> numbers(line.size());
    for (std::size_t series = 0; series < line.series_count(); ++series) {
        for (std::size_t place = line.bounds[series]; place < line.bounds[series + 1]; ++place) {
            numbers[line.order[place]] = static_cast<double>(place - line.bounds[series] + 1);
        }
    }
    Compiled value = line.rows;
    value.node = graph_.constant(share(std::move(numbers)));
    return value;
}

Compiled SeriesCompiler::lined_up(Compiled value) {
    const Timeline& line = timeline({});
    if (is_by_label(value) && line.by && value.shape.axes[0].levels->column == line.by->levels->column) {
        value = take_rows(graph_, value, find_places(scope_, value, value.shape.axes[0], *line.by));
        value.shape.axes[0] = line.rows.shape.axes[0];
        return value;
    }
    const std::string described = value.describe();
    if (scope_.expressions().pairing().line_up(value, line.rows) && !line.time && !scope_.is_new(line.rows)) {
        throw InputError(
            value.position,
            fmt::format("the rows are not in the order of {}, so it is in doubt which comes first",
                        described),
            "name their column of times, as in `series: {time: year}`");
    }
    return value;
}

Compiled SeriesCompiler::by_row(Compiled value, const Syntax& call) {
    const Timeline& line = timeline({});
    value = value.shape.rank() == 0 ? gathered(graph_, value, Indices(line.size()), line.rows.shape)
                                    : lined_up(std::move(value));
    if (value.shape.axes[0].size != line.size()) {
        throw InputError(
            value.position,
            fmt::format("{} takes a value for each of the {} rows, and this is {}", call.text, line.size(),
                        value.describe()),
            "index it by its column, as in a[week]; a walk over labels of their own is `random_walk`");
    }
    value.shape.axes[0] = line.rows.shape.axes[0];
    value.along = line.rows.along;
    return value;
}

Shape SeriesCompiler::state_shape(const Compiled& start) {
    const Timeline& line = timeline({});
    const Compiled value = lined_up(start);
    Shape shape = line.rows.shape;
    const bool has_rows = value.shape.rank() > 0 && value.shape.axes[0].size == line.size();
    shape.axes.insert(shape.axes.end(), value.shape.axes.begin() + (has_rows ? 1 : 0),
                      value.shape.axes.end());
    require_within_limits(shape, start.position);
    return shape;
}

Compiled SeriesCompiler::start_for(const Compiled& start, const Shape& shape, const Syntax& call) {
    if (start.shape.rank() == 0) {
        return start;
    }
    Compiled value = lined_up(start);
    if (combine(value.shape, {{shape.axes.begin() + 1, shape.axes.end()}}) && shape.rank() > 1) {
        Indices elements = all_indices(shape.size());
        std::ranges::for_each(elements, [&](std::uint32_t& element) { element %= value.shape.size(); });
        return gathered(graph_, value, std::move(elements), shape);
    }
    if (!std::ranges::equal(value.shape.axes, shape.axes, {}, &Axis::size, &Axis::size)) {
        throw InputError(start.position,
                         fmt::format("{} does not match the {} of {}", start.describe(),
                                     shape.describe().substr(2), call.text),
                         "give one number, or a value for each row or series");
    }
    return value;
}

NodeId SeriesCompiler::by_place(const Compiled& value, std::size_t column) {
    const Timeline& line = timeline({});
    const std::size_t width = value.shape.size() / line.size();
    return value.shape.rank() == 0
               ? value.node
               : RowSelector(graph_, mapped(line.order,
                                            [&](std::uint32_t row) {
                                                return static_cast<std::uint32_t>(row * width + column);
                                            }))
                     .select({value.node});
}

Compiled SeriesCompiler::from_places(NodeId node, std::size_t first_stretch, Compiled like) {
    const Timeline& line = timeline({});
    const std::size_t width = like.shape.size() / line.size();
    Indices elements(like.shape.size());
    for (std::size_t element = 0; element < elements.size(); ++element) {
        elements[element] = (first_stretch + element % width) * line.size() + line.places[element / width];
    }
    return {.node = graph_.gather(node, std::move(elements)),
            .shape = std::move(like.shape),
            .position = like.position,
            .levels = like.levels,
            .along = line.rows.along};
}

void SeriesCompiler::require_whole(const Compiled& value, const Syntax& call) {
    scope_.require_complete(value);
    if (&scope_.base() == &scope_.fitted() && !lacking_elements(scope_, value.node).empty()) {
        throw InputError(
            call.position,
            fmt::format("this {} carries each row on to the next, so every lag that it reads needs a `start`",
                        call.text),
            "write lag(x, start=0), or whatever stands for the time before the first row");
    }
}

} // namespace credence
