#include "model/derive/options.hpp"

#include "base/limits.hpp"
#include "model/compile/kept.hpp"
#include "model/evaluate/program.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace credence {
namespace {

/// The quantities of some draws, and behind them a model's `let`s and data.
class DrawsScope : public Scope {
public:
    DrawsScope(Definitions& fitted, std::span<const Quantity> quantities)
        : Scope(fitted, fitted.graph(), fitted.source(), nullptr), quantities_(quantities),
          priors_(fitted.priors()) {
        for (const Quantity& quantity : quantities) {
            const NodeId node = graph_.parameter(priors_.size() + results_.size(), quantity.shape.size());
            results_.push_back({node, quantity.shape, Position(), quantity.name});
        }
        for (const Compiled& kept : compile_kept(fitted)) {
            results_.push_back({kept.node, kept.shape, kept.position, kept.name});
        }
    }

    Compiled resolve(const std::string& name, const Position& position) override {
        if (const std::optional<Compiled> value = from_results(name, position)) {
            return *value;
        }
        if (fitted_.knows(name)) {
            return fitted_.look_up(name, position);
        }
        std::vector<std::string> names = fitted_.let_names();
        std::vector<std::string> others = fitted_.columns()->names();
        for (const Compiled& quantity : results_) {
            names.push_back(quantity.name);
            for (const Axis& axis : quantity.shape.axes) {
                if (axis.levels) {
                    const std::vector<std::string>& labels = axis.levels->labels;
                    // Results write a label without quotes, as in a[AITKIN].
                    if (std::count(labels.begin(), labels.end(), name) > 0) {
                        return expressions_.labels({name}, {}, position);
                    }
                    others.insert(others.end(), labels.begin(), labels.end());
                }
            }
        }
        if (constant_named(name)) {
            return fitted_.look_up(name, position);
        }
        names.insert(names.end(), others.begin(), others.end());
        throw unknown_name(name, position, names);
    }

    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override {
        return fitted_.row_labels(levels, by_row);
    }

    /// A name from the results needs no backticks when it stands alone.
    Compiled compile(const Config& text) {
        if (text.kind() == Config::Kind::scalar) {
            if (const std::optional<Compiled> value = from_results(text.text(), text.position())) {
                return *value;
            }
        }
        Compiled value = expressions_.numbers(fitted_.text().expression(text));
        require_complete(value);
        return value;
    }

    /// The quantity that a parameter node stands for.
    [[nodiscard]] const Quantity& quantity_of(std::size_t parameter, const Position& position) const {
        if (parameter >= priors_.size()) {
            return quantities_[parameter - priors_.size()];
        }
        const Compiled& wanted = priors_[parameter].subject;
        const Quantity* found =
            find_by(quantities_, &Quantity::name, name_in_draws(fitted_.text(), wanted.name));
        if (found == nullptr || !combine(found->shape, wanted.shape) ||
            found->shape.size() != wanted.shape.size()) {
            throw InputError(position, fmt::format("the draws lack the model's {}", wanted.describe()));
        }
        return *found;
    }

private:
    /// A quantity or one of its elements, by the name that results give it. A kept value that the draws lack
    /// is computed.
    std::optional<Compiled> from_results(const std::string& name, const Position& position) {
        if (const Compiled* whole = find_by(results_, &Compiled::name, name)) {
            return Compiled{whole->node, whole->shape, position, name};
        }
        for (const Compiled& whole : results_) {
            const bool is_element = name.ends_with(']') && name.starts_with(whole.name + "[");
            for (std::uint32_t element = 0; is_element && element < whole.shape.size(); ++element) {
                if (name == whole.shape.element_name(whole.name, element)) {
                    return Compiled{graph_.gather(whole.node, {element}), {}, position, name};
                }
            }
        }
        return std::nullopt;
    }

    std::span<const Quantity> quantities_;
    std::vector<Equation> priors_;
    /// The quantities, and then the kept values.
    std::vector<Compiled> results_;
};

/// Which statistics there are, such as lp__, depends on the sampler, so any that the text names may exist.
void add_statistics(const std::string& text, std::vector<Quantity>& quantities) {
    std::string word;
    for (const char character : text + ' ') {
        if (std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_') {
            word += character;
            continue;
        }
        if (word.ends_with("__")) {
            quantities.push_back({word, {}, Quantity::Role::statistic});
        }
        word.clear();
    }
}

class OverDraws : public Expression {
public:
    OverDraws(ModelSource source, Config text, const Model* model)
        : source_(std::move(source)), text_(std::move(text)) {
        if (model == nullptr) {
            return;
        }
        std::vector<Quantity> quantities(model->quantities().begin(), model->quantities().end());
        if (text_.kind() == Config::Kind::scalar) {
            // A scope compiles the model's priors again, which a number doesn't need.
            if (parse_number(text_.text())) {
                shape_ = Shape();
                return;
            }
            add_statistics(text_.text(), quantities);
        }
        Definitions fitted(source_);
        shape_ = DrawsScope(fitted, quantities).compile(text_).shape;
    }

    [[nodiscard]] std::optional<Shape> shape() const override { return shape_; }

    [[nodiscard]] Values over(const Draws& draws) const override {
        Definitions fitted(source_);
        DrawsScope scope(fitted, draws.quantities());
        const Compiled value = scope.compile(text_);
        Program program(scope.graph(), {&value.node, 1});
        const std::span<const double> result = program.operand(value.node).values;
        const std::size_t total = draws.chains() * draws.length();
        if (result.size() * total > limit::elements) {
            throw InputError(text_.position(),
                             fmt::format("{} draws of {} are more than the limit of {} numbers", total,
                                         value.describe(), limit::elements),
                             "choose some of its elements, or reduce it, as with mean(...)");
        }
        Values values{value.shape, std::vector<double>(result.size() * total)};
        const std::size_t block = std::max<std::size_t>(1, (std::size_t{1} << 20U) / (draws.columns() + 1));
        Scratch scratch;
        for (std::size_t done = 0; done < total;) {
            const std::size_t first = done % draws.length();
            const std::size_t count = std::min(block, draws.length() - first);
            std::map<std::size_t, std::vector<double>> read;
            for (std::size_t draw = 0; draw < count; ++draw) {
                program.forward(scratch, [&](const Program::Instruction& step) {
                    std::vector<double>& columns = read[step.parameter];
                    if (columns.empty()) {
                        const Quantity& quantity = scope.quantity_of(step.parameter, text_.position());
                        columns.resize(count * step.values.size());
                        draws.read(done / draws.length(),
                                   {first, count, quantity.first_column, step.values.size()}, columns);
                    }
                    for (std::size_t element = 0; element < step.values.size(); ++element) {
                        step.values[element] = columns[element * count + draw];
                    }
                });
                for (std::size_t element = 0; element < result.size(); ++element) {
                    values.numbers[element * total + done + draw] = result[element];
                }
            }
            done += count;
        }
        return values;
    }

private:
    ModelSource source_;
    Config text_;
    std::optional<Shape> shape_;
};

} // namespace

std::unique_ptr<Expression> compile_over_draws(const ModelSource& source, const Config& text,
                                               const Model* model) {
    return std::make_unique<OverDraws>(source, text, model);
}

Variable evaluate_data(const ModelSource& source, const Config& text) {
    Definitions definitions(source);
    const Graph& graph = definitions.graph();
    const bool named = text.kind() == Config::Kind::scalar && definitions.knows(text.text());
    const Compiled value = named ? definitions.look_up(text.text(), text.position())
                                 : definitions.expressions().compile(source.text.expression(text));
    require_numbers(value);
    if (!graph[value.node].fixed()) {
        throw InputError(text.position(), "data is needed here, and this depends on a parameter");
    }
    return {text.kind() == Config::Kind::scalar ? plain_name(text) : "", value.shape,
            *graph[value.node].values};
}

FixedDistribution compile_fixed_distribution(ModelSource source, const Config& call) {
    source.text = {.functions = source.text.functions};
    source.dropped = {};
    Definitions definitions(source);
    const DistributionCall compiled =
        compile_distribution(definitions.expressions(), source.text.expression(call), std::nullopt);
    if (const std::size_t rows = match_rows(compiled, nullptr).size(); rows != 1) {
        throw InputError(call.position(), fmt::format("these arguments make {} distributions, not one", rows),
                         "give each argument one value");
    }
    check_data(definitions.graph(), compiled, nullptr, 1);
    FixedDistribution result{compiled.given.distribution, {}};
    for (const Compiled& operand : compiled.operands) {
        result.operands.push_back(*definitions.graph()[operand.node].values);
    }
    return result;
}

} // namespace credence
