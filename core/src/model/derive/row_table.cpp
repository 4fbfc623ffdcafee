#include "model/compiled_model.hpp"
#include "model/derive/coded_column.hpp"
#include "model/derive/group_effects.hpp"
#include "model/derive/responses.hpp"

#include <fmt/core.h>

namespace credence {

namespace {

/// The columns that are arguments which must be whole and may not depend on parameters.
void add_counts(const Definitions& fitted, const Syntax& call, std::set<std::string>& counts) {
    if (call.kind != Syntax::Kind::call || !fitted.source().registry->has("distribution", call.text)) {
        return;
    }
    const auto& declared = std::get<DistributionDeclaration>(
                               fitted.source().registry->find("distribution", call.text, call.position))
                               .arguments;
    for (std::size_t place = 0; place < call.children.size(); ++place) {
        const Syntax& given = call.children[place];
        const Argument* argument = !given.argument_name.empty()
                                       ? find_by(declared, &Argument::name, given.argument_name)
                                   : place < declared.size() ? &declared[place]
                                                             : nullptr;
        if (argument != nullptr && argument->range.whole) {
            counts.merge(fitted.names_used(given));
        }
        add_counts(fitted, given, counts);
    }
}

class ModelRows final : public RowTable {
public:
    ModelRows(const Model& model, std::span<const Config> names, const Config* at)
        : model_(model), source_(compiled_model_of(model).source()), names_(names.begin(), names.end()),
          fitted_(source_), position_(at != nullptr ? at->position() : Position()) {
        fitted = model.responses(names, nullptr);
        fitted_.priors();
        std::ranges::for_each(source_.text.likelihoods, [&](const Line& line) { fitted_.likelihood(line); });
        if (fitted.each.empty()) {
            throw InputError("the model has no outcome", "name a `let` under `of`");
        }
        const Response& first = *fitted.each[0];
        for (const auto& response : fitted.each) {
            if (response->term.rows != first.term.rows) {
                throw InputError(
                    response->term.position,
                    fmt::format("'{}' and '{}' have different rows", first.term.name, response->term.name),
                    "choose one with `of`");
            }
            const auto alias = source_.outcome_names.find(response->term.name);
            own_names_.push_back(alias != source_.outcome_names.end() ? alias->second : response->term.name);
            if (const Definition* let = fitted_.find(own_names_.back())) {
                fitted_.look_up(let->name, let->position);
            }
        }
        row_numbers = first.row_numbers;
        try {
            if (source_.text.reads_history) {
                throw InputError(
                    first.term.position,
                    fmt::format(
                        "the rows of '{}' follow from earlier ones, so they can't be changed one at a time",
                        first.term.name),
                    "use `effect`, or `predict` or `forecast` with `at`");
            }
            read_fitted();
        } catch (const InputError& error) {
            // Its other columns may still serve.
            columns.clear();
            refusal_ = error;
            return;
        }
        if (at != nullptr) {
            read_given(*at);
        }
    }

    CodedColumn column(const Config& text) override {
        Definitions& scope = given_ ? *given_ : fitted_;
        const bool named = text.kind() == Config::Kind::scalar && scope.knows(text.text());
        const Compiled value = (named ? scope.look_up(text.text(), text.position())
                                      : scope.expressions().compile(source_.text.expression(text)))
                                   .as_observed();
        const Graph& graph = scope.graph();
        const std::size_t all = given_ ? given_rows_ : row_numbers.size();
        if (!graph[value.node].fixed() || value.shape.rank() > 1 || is_by_label(value) ||
            (value.shape.rank() == 1 && value.shape.size() != all)) {
            throw InputError(
                text.position(),
                fmt::format("data with a value for each of the {} rows is needed here, and this is {}", all,
                            graph[value.node].fixed() ? value.shape.describe() : "made from a parameter"));
        }
        Column own =
            value.column != nullptr ? *value.column : Column{.shape = value.shape, .levels = value.levels};
        if (value.column == nullptr && value.levels) {
            own.labels = mapped(*graph[value.node].values, [&](double level) {
                return std::isnan(level) ? "" : value.levels->labels[static_cast<std::size_t>(level)];
            });
        } else if (value.column == nullptr) {
            own.numbers = graph[value.node].values;
        }
        own.name = plain_name(text);
        own.shape = Shape::vector(value.shape.size());
        CodedColumn result = coded(own, own.order_is_given || is_label(own.name));
        const Indices rows = given_ ? kept_ : all_indices(all);
        result.codes = items_at(result.codes, rows);
        if (const auto gap = std::ranges::find(result.codes, result.fitted_count);
            gap != result.codes.end()) {
            throw InputError(
                text.position(),
                fmt::format("'{}' is missing in row {}", own.name, row_numbers[gap - result.codes.begin()]),
                "leave out such rows with `where`");
        }
        return result;
    }

    [[nodiscard]] PooledResponses at(std::vector<Variable> rows, const Pooling& pooling,
                                     bool link) const override {
        if (refusal_) {
            throw InputError(*refusal_);
        }
        std::ranges::copy(constants_, std::back_inserter(rows));
        DataSources sources{source_in_memory({std::move(rows)})};
        std::ranges::copy(keyed_, std::back_inserter(sources));
        return responses_at(model_, names_, sources, position_, pooling, link);
    }

private:
    [[nodiscard]] bool is_label(const std::string& name) const { return labels_.contains(name); }

    /// Only compiling them at new rows tells which columns the responses need there.
    void read_fitted() {
        std::set<std::string> counts;
        std::set<std::string> hidden;
        for (const std::string& name : own_names_) {
            const Definition* outcome = fitted_.outcome(name);
            if (outcome != nullptr) {
                add_counts(fitted_, outcome->body, counts);
                const std::set<std::string> read = fitted_.names_used(outcome->body);
                std::ranges::set_difference(fitted_.names_used(name), read,
                                            std::inserter(hidden, hidden.end()));
            }
        }
        for (const auto& [name, value] : fitted_.data()) {
            const Column* column = fitted_.columns()->found(name);
            if (column != nullptr && column->remarks &&
                (column->order_is_given || column->remarks->groups.contains(name))) {
                labels_.insert(name);
            }
        }
        std::vector<Variable> rows;
        for (const std::string& name : distinct(fitted_.columns()->names())) {
            const Column* column = fitted_.is_data(name) ? fitted_.columns()->found(name) : nullptr;
            if (column != nullptr && !hidden.contains(name) && column->shape.rank() > 0 &&
                column->shape.rank() <= 2 && !is_by_label(*column) &&
                column->shape.axes[0].size == row_numbers.size()) {
                const CodedColumn& added = columns.emplace_back(coded(*column, is_label(name)));
                rows.push_back(added.at(added.codes));
            }
        }
        std::set<std::string> read;
        responses_at(model_, names_, {source_in_memory({std::move(rows)})}, position_, {}, false, &read);
        std::erase_if(columns, [&](const CodedColumn& column) { return !read.contains(column.name()); });
        const std::vector<GroupEffect> effects = group_effects(fitted_, own_names_);
        for (CodedColumn& column : columns) {
            const auto picks = [&](const GroupEffect& effect) {
                return effect.labels.contains(column.name()) || effect.pickers.contains(column.name());
            };
            if (std::ranges::any_of(effects, picks) && column.values.shape.rank() == 1) {
                column = coded(*fitted_.columns()->found(column.name()), true);
                column.use = CodedColumn::Use::group;
                column.usual = column.codes[0];
                column.interchangeable = is_interchangeable(fitted_, own_names_, column.name(), effects);
                column.normal = std::ranges::all_of(
                    effects, [&](const GroupEffect& effect) { return effect.normal || !picks(effect); });
            } else if (counts.contains(column.name()) && column.use == CodedColumn::Use::number) {
                column.use = CodedColumn::Use::count;
            }
        }
    }

    void read_given(const Config& at) {
        given_source_ = ModelSource{
            .data = new_sources(source_, at), .registry = source_.registry, .folder = source_.folder};
        Columns& given = *given_.emplace(given_source_).columns();
        std::ranges::copy_if(given_source_.data, std::back_inserter(keyed_), [](const auto& source) {
            return !source->key.empty() && !source->file.empty();
        });
        const Column* counter = nullptr;
        for (const bool needed : {true, false}) {
            for (const std::string& name : given.names()) {
                const CodedColumn* fitted_column = find_by(columns, &CodedColumn::name, name);
                const Column* column =
                    counter != nullptr || needed != (fitted_column != nullptr) || given.faulty(name)
                        ? nullptr
                        : given.find(name);
                if (column != nullptr && !is_by_label(*column) &&
                    column->shape.rank() == (needed ? fitted_column->values.shape.rank() : 1)) {
                    counter = column;
                }
            }
        }
        given_rows_ = counter != nullptr ? counter->shape.axes[0].size : 1;
        kept_ = all_indices(given_rows_);
        std::ranges::for_each(columns, [](CodedColumn& column) { column.codes.clear(); });
        for (const std::string& name : distinct(given.names())) {
            if (const Column* old = fitted_.is_data(name) ? fitted_.columns()->found(name) : nullptr) {
                take(*old, given);
            }
        }
        if (kept_.empty()) {
            throw InputError(position_, "each of these rows lacks a value that the model needs");
        }
        for (CodedColumn& column : columns) {
            column.codes = column.codes.empty() ? column.codes : items_at(column.codes, kept_);
        }
        row_numbers = mapped(kept_, [&](std::uint32_t row) -> std::size_t {
            return (counter != nullptr && !counter->rows.empty() ? counter->rows[row] : row) + 1;
        });
        notes = given.notes();
        warnings = given.warnings();
        if (kept_.size() < given_rows_) {
            notes.push_back(fmt::format("{} of the {} rows of `at` lack a predictor, and were dropped",
                                        given_rows_ - kept_.size(), given_rows_));
        }
    }

    /// Takes the new rows' variable of the same name, if the responses may read it.
    void take(const Column& old, Columns& given) {
        auto column = std::ranges::find(columns, old.name, &CodedColumn::name);
        const bool of_rows =
            old.shape.rank() > 0 && (is_by_label(old) || old.shape.axes[0].size == fitted.each[0]->term.rows);
        if (column == columns.end() && of_rows && !is_by_label(old)) {
            return;
        }
        const Column& own = *given.find(old.name);
        if (!of_rows) {
            constants_.push_back(
                {own.name, own.shape, own.numbers ? *own.numbers : std::vector<double>(), own.labels});
        }
        if (!of_rows || is_by_label(own)) {
            return;
        }
        column = column != columns.end() ? column : columns.insert(column, coded(old, is_label(old.name)));
        recode(*column, old, own, given_rows_);
        const std::size_t width =
            own.shape.size() / (own.shape.rank() == old.shape.rank() ? own.shape.axes[0].size : 1);
        for (std::size_t element = 0; element < own.shape.size() && !fitted_.imputed().contains(old.name);
             ++element) {
            if (own.missing(element) && !own.source->drops_missing) {
                throw Gap{&own, element}.refusal(own.position);
            }
            if (const auto lost = std::ranges::lower_bound(kept_, element / width);
                own.missing(element) && lost != kept_.end() && *lost == element / width) {
                kept_.erase(lost);
            }
        }
    }

    const Model& model_;
    const ModelSource& source_;
    std::vector<Config> names_;
    std::vector<std::string> own_names_;
    Definitions fitted_;
    Position position_;
    std::optional<InputError> refusal_;
    /// The columns that the model takes as labels.
    std::set<std::string> labels_;
    // Of the new rows, if there are any.
    ModelSource given_source_;
    std::optional<Definitions> given_;
    std::size_t given_rows_ = 0;
    Indices kept_;
    DataSources keyed_;
    std::vector<Variable> constants_;
};

} // namespace

RowTable::~RowTable() = default;

std::unique_ptr<RowTable> row_table(const Model& model, std::span<const Config> names, const Config* at) {
    return std::make_unique<ModelRows>(model, names, at);
}

} // namespace credence
