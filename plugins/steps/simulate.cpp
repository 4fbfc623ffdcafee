#include <credence/plugin.hpp>
#include <credence/response.hpp>
#include <credence/sdk/detail/outcomes/forward.hpp>
#include <credence/sdk/detail/steps.hpp>
#include <credence/step.hpp>

#include <credence/discrete.hpp>
#include <credence/sdk/detail/cells.hpp>
#include <credence/sdk/statistics/columns.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace credence::steps {
namespace {

/// A column for each outcome, or for each element of its rows.
void write_outcomes(const Model& model, Outcomes outcomes, const std::filesystem::path& file) {
    for (const auto& response : model.responses({}, nullptr).each) {
        for (double& value : outcomes.values.at(response->term.name)) {
            value = response->nominal ? value : response->reported(value);
        }
    }
    struct Column {
        std::span<const double> values;
        std::size_t offset;
        std::size_t stride;
    };
    std::vector<Column> columns;
    std::string line;
    std::size_t rows = 0;
    for (const Term& term : model.terms()) {
        if (term.role == Term::Role::likelihood) {
            const Shape event = term.call.distribution->event();
            for (std::size_t element = 0; element < event.size(); ++element) {
                line += (columns.empty() ? "" : ",") + quoted_cell(event.element_name(term.name, element));
                columns.push_back({outcomes.values.at(term.name), element, event.size()});
                rows = std::max(rows, columns.back().values.size() / event.size());
            }
        }
    }
    std::ofstream stream(file, std::ios::binary);
    stream << line << '\n';
    for (std::size_t row = 0; row < rows; ++row) {
        line.clear();
        for (const Column& column : columns) {
            const std::size_t index = row * column.stride + column.offset;
            const bool missing = index >= column.values.size() || std::isnan(column.values[index]);
            line += missing ? "NA," : fmt::format("{},", column.values[index]);
        }
        line.back() = '\n';
        stream << line;
    }
    stream.close();
    if (!stream) {
        throw std::system_error(errno, std::generic_category(), "can't write '" + file.string() + "'");
    }
}

class Simulate final : public Step {
public:
    explicit Simulate(const StepSetup& setup)
        : model_(*setup.model()), values_(model_.read_values(given_or_nothing(setup.options(), "at"), false)),
          priors_(in_order_of_dependence(model_, Term::Role::prior)),
          likelihoods_(in_order_of_dependence(model_, Term::Role::likelihood)) {
        if (likelihoods_.empty()) {
            throw InputError("the model has no outcome to simulate",
                             "add a `likelihood`, or use the step `prior`");
        }
        std::erase_if(priors_, [&](std::size_t term) {
            return values_of(term).empty() || !std::isnan(values_of(term)[0]);
        });
        for (const std::size_t term : priors_) {
            require_drawable(model_.terms()[term], "give its value under `at`");
        }
        for (const Term& term : model_.terms()) {
            if (term.role == Term::Role::likelihood) {
                require_simulable(term);
            } else if (term.role == Term::Role::potential && !priors_.empty()) {
                require_drawable(term, "give every parameter's value under `at`");
            }
        }
    }

    void run(StepContext& context) override {
        Random random = context.random(0);
        draw_parameters(model_, priors_, values_, random);
        if (model_.evaluator()->evaluate_values(values_, {}).prior == -infinity) {
            context.results().warnings.emplace_back("the priors rule out these values, so no fit can recover "
                                                    "them: change `at`, or widen the priors");
        }

        const auto outcomes =
            std::make_shared<Outcomes>(draw_outcomes(model_, likelihoods_, values_, random));
        write_outcomes(model_, *outcomes, context.folder() / "outcomes.csv");
        add_parameters(context.results());
        context.yield(Outcomes::product, outcomes);
    }

private:
    /// If a front end has hidden them, by the quantities that show them.
    void add_parameters(Results& results) const {
        const bool are_hidden = std::ranges::any_of(model_.quantities(), [&](const Quantity& one) {
            return model_.with_shown_names(one.name) != one.name;
        });
        std::vector<double> row = values_;
        row.resize(model_.row_size());
        model_.evaluator()->complete(row);
        Table& table = results.add_table("parameters", {"name", "value"});
        for (const Column& column : columns_where(model_.quantities(), [&](const Quantity& one) {
                 return are_hidden ? one.shown() : one.role == Quantity::Role::parameter;
             })) {
            table.rows.push_back({column.name, row[column.index]});
        }
    }

    /// The priors are in the order of the parameters.
    std::span<double> values_of(std::size_t prior) {
        const Quantity& quantity = model_.quantities()[prior];
        return std::span(values_).subspan(quantity.first_column, quantity.shape.size());
    }

    const Model& model_;
    std::vector<double> values_;
    /// Of the parameters that `at` leaves out.
    std::vector<std::size_t> priors_;
    std::vector<std::size_t> likelihoods_;
};

} // namespace
} // namespace credence::steps

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(StepDeclaration{
        .name = "simulate",
        .help = "Draws fresh outcomes at known parameters, for the later steps to fit. Missing outcomes stay "
                "missing. Writes them to outcomes.csv, text labels as their numbers from 1, and lists the "
                "parameters.",
        .options = {{.name = "at",
                     .type = Option::Type::map,
                     .help = "Values of parameters: {mu: 0.5, b: [1, 2]}. The others are drawn from their "
                             "priors, given these."}},
        .needs_model = true,
        .yields = {Outcomes::product},
        .make = [](const StepSetup& setup) { return std::make_unique<steps::Simulate>(setup); }});
}
