// The part of NewRows that continues series.

#include "model/compile/indexing.hpp"
#include "model/derive/new_rows.hpp"
#include "model/series/series_compiler.hpp"

#include <credence/series.hpp>

#include <fmt/format.h>

namespace credence {
namespace {

class Seed final : public Distribution, public Draw {
public:
    double log_density(const Rows& /*rows*/, Scratch& /*scratch*/) const override { return 0; }
    void draw(Operands /*operands*/, Random& random, std::span<double> out,
              Scratch& /*scratch*/) const override {
        out[0] = random.uniform();
    }
};

} // namespace

Drawn drawn_seed() {
    Drawn drawn;
    drawn.equation.call.given.distribution = std::make_shared<Seed>();
    return drawn;
}

NodeId NewRows::seed() {
    return seed_ ? *seed_ : seed_.emplace(add_drawn(drawn_seed()).node);
}

/// A fitted series begins when it did in the fit, whatever rows of it are asked for.
Timeline NewRows::make_timeline(const Position& use) {
    Timeline line = read_timeline(
        *this, [&] { return columns_.rows(); }, use);
    const Timeline& fitted = fitted_.series().timeline(use);
    line.calendar = fitted.calendar;
    for (std::size_t series = 0; !fitted_.text().series.from && series < line.series_count(); ++series) {
        const std::optional<std::size_t> old = fitted.series_labelled(line.labels[series]);
        line.origins[series] = old ? fitted.origins[*old] : line.origins[series];
    }
    return line;
}

/// A chain that moved once for each even step must go on so, unless its equation reads the time.
void NewRows::check_moves(const Syntax& call) {
    const std::string& name = call.children[0].text;
    const Line* line = fitted_.is_parameter(name) ? fitted_.find(name)
                                                  : find_by(fitted_.text().likelihoods, &Line::name, name);
    const std::optional<Syntax>& time = fitted_.text().series.time;
    if (line == nullptr || !time || fitted_.names_used(line->body).contains(time->text)) {
        return;
    }
    try {
        static_cast<void>(fitted_.series().timeline({}).step("", {}));
    } catch (const InputError&) {
        return;
    }
    static_cast<void>(series().timeline({}).step("'" + name + "'", call.position));
}

/// Of an integral that is solved over the new rows alone.
void NewRows::check_inputs(const Syntax& call, bool begins_later) {
    const SeriesArguments arguments(call);
    const Timeline& fitted = fitted_.series().timeline({});
    const auto varies = [&](const std::string& name, bool in_new_rows) {
        const Timeline& line = in_new_rows ? series().timeline({}) : fitted;
        const Column* column = !fitted_.is_data(name) ? nullptr
                               : in_new_rows          ? columns_.given(name)
                                                      : fitted_.columns()->found(name);
        return column != nullptr && column->shape.rank() > 0 && column->shape.axes[0].size == line.size() &&
               !is_by_label(*column) && line.size() > line.series_count() &&
               name != line.time.value_or(Compiled()).name && !line.is_constant(*column);
    };
    if (begins_later && (arguments.other != nullptr ||
                         std::ranges::any_of(fitted_.names_used(*arguments.value),
                                             [&](const std::string& name) { return varies(name, false); }))) {
        warnings_.insert(
            "the new rows begin after the fitted ones, and only their own doses and inputs count; give "
            "the earlier ones too, or only rows that follow the fitted ones");
    }
    for (const std::string& name :
         arguments.start != nullptr ? fitted_.names_used(*arguments.start) : std::set<std::string>()) {
        if (varies(name, true) && !varies(name, false)) {
            throw InputError(
                call.position,
                fmt::format("'{}' differs within a series of the new rows, and a series has one start", name),
                "ask for each value in a step of its own");
        }
    }
}

void NewRows::begins_series(const Syntax& call) {
    const SeriesArguments arguments(call);
    if (arguments.kind == SeriesCall::previous) {
        check_moves(call);
    }
    const Timeline& line = series().timeline({});
    const Timeline& fitted = fitted_.series().timeline({});
    if (history_ > 0 || (arguments.kind == SeriesCall::lag && arguments.start == nullptr)) {
        return;
    }
    if (!line.time) {
        warnings_.insert("the new rows are taken as a series of their own, from its start; `forecast` "
                         "continues the fitted one");
        return;
    }
    bool begins_later = false;
    for (std::size_t series = 0; series < line.series_count(); ++series) {
        const std::optional<std::size_t> old = fitted.series_labelled(line.labels[series]);
        if (!old || line.times[line.bounds[series]] == fitted.times[fitted.bounds[*old]]) {
            continue;
        }
        if (arguments.kind != SeriesCall::integral) {
            throw InputError(call.position,
                             fmt::format("the new rows{} begin at {} and the fitted ones at {}, so what "
                                         "comes before them is in doubt",
                                         line.of_series(series), line.time_text(line.bounds[series]),
                                         fitted.time_text(fitted.bounds[*old])),
                             "give the series from its start; `forecast` takes rows that follow its end");
        }
        begins_later = begins_later || line.times[line.bounds[series]] > fitted.times[fitted.bounds[*old]];
    }
    if (arguments.kind == SeriesCall::integral) {
        check_inputs(call, begins_later);
    }
}

bool NewRows::is_drawn(const Definition& definition) {
    const std::string& name = definition.name;
    if (const auto [entry, is_new] = drawn_in_turn_.try_emplace(name); !is_new) {
        return entry->second;
    }
    const bool in_turn = fitted_.turns().contains(name);
    const Compiled& subject = definition.equation.subject;
    bool drawn = false;
    if (definition.parameter) {
        // The new labels come to light where the parameter is first used.
        if (in_turn && is_by_label(subject) &&
            columns_.given(subject.shape.axes[0].levels->column) != nullptr) {
            find_places(*this, subject, columns_.extended(subject.shape).axes[0],
                        look_up(subject.shape.axes[0].levels->column, subject.position));
        }
        drawn = in_turn && (!is_by_label(subject) || columns_.is_extended(subject.shape.axes[0]));
    } else if (in_turn || (history_ > 0 &&
                           is_predictor(fitted_, *find_by(fitted_.text().likelihoods, &Line::name, name)))) {
        const std::optional<Compiled> given = given_outcome(name, subject.position);
        drawn = !given || given->gaps;
    }
    return drawn_in_turn_[name] = drawn;
}

NodeId NewRows::spread_out(NodeId fitted, const Shape& old, const Shape& shape) {
    Indices elements(shape.size(), old.size());
    for (std::uint32_t element = 0; const std::uint32_t place : places_within(old, shape)) {
        elements[place] = element++;
    }
    return graph_.gather(graph_.collect({fitted, graph_.constant(not_a_number)}), std::move(elements));
}

Compiled NewRows::known(const Definition& definition) {
    const Compiled& old = definition.equation.subject;
    Compiled subject{.shape = columns_.extended(old.shape), .position = old.position, .name = old.name};
    if (!is_by_label(old)) {
        subject.shape.axes[0].size = columns_.row_count();
        subject.along = columns_.rows();
    }
    const std::size_t size = subject.shape.size();
    subject.node = history_ > 0 || (is_by_label(old) && definition.parameter)
                       ? spread_out(fitted_subject(definition), old.shape, subject.shape)
                       : graph_.constant(share(std::vector(size, not_a_number)));
    if (definition.parameter) {
        if (history_ == 0 && !is_by_label(old)) {
            warnings_.insert(fmt::format(
                "'{}' has one value for each row, so it is drawn anew for the new rows", old.name));
        }
    } else if (const std::optional<Compiled> given = given_outcome(definition.name, old.position);
               given && given->shape.size() == size) {
        Indices elements = all_indices(size);
        std::for_each(elements.begin() + static_cast<std::ptrdiff_t>(history_ > 0 ? old.shape.size() : 0),
                      elements.end(), [&](std::uint32_t& element) { element += size; });
        subject.node = graph_.gather(
            graph_.collect({subject.node, outcome_as_numbers(*this, definition.equation.call, *given).node}),
            std::move(elements));
    }
    return subject;
}

/// A value at a later time is as uncertain as any parameter, so it is not noise.
Compiled NewRows::continue_prior(const Definition& definition, const Shape& shape) {
    const Equation& fitted = definition.equation;
    DistributionCall call = compile_arguments(expressions_, definition.body, shape, true);
    call.given.distribution = in_plugin(call.given.callee, call.given.position, [&] {
        return fitted.call.given.distribution->as<Continuable>()->continued(call.recipe.call);
    });
    call.recipe = {};
    call.operands.push_back({spread_out(fitted.subject.node, fitted.subject.shape, shape), shape});
    call.ranks.resize(call.operands.size(), Argument::any_rank);
    if (const std::shared_ptr<const Levels>& levels = shape.axes.back().levels;
        levels && fitted.call.recipe.declaration->reads_times) {
        continued_.insert(levels->column);
    }
    const Compiled subject{.shape = shape,
                           .position = fitted.subject.position,
                           .name = definition.name,
                           .along = shape.axes[0].levels ? nullptr : columns_.rows()};
    return add_drawn({{Term::Role::prior, subject, true, std::move(call)}, false});
}

} // namespace credence
