// gp and hsgp as priors.

#include "textbook.hpp"

using namespace credence;
using namespace credence::testing;

namespace {

std::string latent(const Textbook& data, const std::string& prior, const std::string& others = "") {
    return model_of(data.data(), "f: '" + prior + "'" + others, "y: 'normal(f, 0.25)'");
}

/// A last step that makes the others draw their figures.
Settings with_viewer() {
    struct Idle final : Step {
        void run(StepContext& /*context*/) override {}
    };
    return {.plugins = [](Plugin& plugin) {
        plugin.add(StepDeclaration{.name = "viewer",
                                   .scope = StepDeclaration::Scope::run,
                                   .make = [](const StepSetup&) { return std::make_unique<Idle>(); }});
    }};
}

} // namespace

TEST_CASE("a latent function under normal noise is the textbook's regression, at new rows too") {
    const std::string prior =
        GENERATE("gp(x, rbf(1.5, 1.2))", "hsgp(x, rbf(1.5, 1.2), basis=25, boundary=3)");
    Textbook data = Textbook::wave(14, 0.25);
    data.x[3] = data.x[0];
    const Numbers points{-0.5, data.x[0], 2.2, 6.5};
    const RunReport report =
        run(latent(data, prior) +
            "\nsteps: [nuts, summary, predict: {of: [y, f], at: {x: " + list_of(points) + "}}]");
    const Results& results = report.steps.back().results;
    double effective = draw_count;
    const Table& summary = report.step("summary").results.table("summary");
    for (std::size_t row = 0; row < summary.rows.size(); ++row) {
        effective =
            std::min({effective, summary.at(row, "ess_bulk").number(), summary.at(row, "ess_tail").number()});
    }
    REQUIRE(effective > 400);
    for (std::size_t row = 0; row < points.size(); ++row) {
        const Gaussian expected = data.function_at(points[row]);
        CHECK_THAT(cell(results, row, "mean"),
                   WithinAbs(expected.mean, 5 * std::sqrt(expected.variance / effective)));
        CHECK_THAT(cell(results, row, "epistemic"),
                   WithinRel(expected.variance, 5 * std::sqrt(4 / effective)));
        CHECK_THAT(cell(results, row, "mean", "f"), WithinAbs(cell(results, row, "mean"), 1e-9));
    }
    CHECK(warnings_of(results).empty());
}

TEST_CASE("a latent process has the density of its values") {
    Textbook data = Textbook::wave(5, 0);
    const auto model = compile(latent(data, "gp(x, rbf(1.5, 1.2))"));
    CHECK_THAT(model->evaluator()->evaluate_values(data.y, {}).prior, WithinRel(data.log_marginal(), 1e-8));
}

TEST_CASE("gradients pass through a latent process") {
    const std::string prior =
        GENERATE("gp(x, matern(p[1], p[2], 0.5), mean=p[3])", "gp(x, rbf(p[1], p[2]) + white(p[4]), p[3])",
                 "hsgp(x, p[4] * matern(p[1], p[2], 1.5), basis=6, mean=p[3] * x)",
                 "hsgp(columns(x, y), rbf(p[1], p[2:3]) + matern(1, 1, p[4]), basis=[2, 3])");
    Textbook data = Textbook::wave(11, 0.25);
    data.x[3] = data.x[0];
    CAPTURE(prior);
    check_gradients(latent(data, prior, ", 'p[4]': 'lognormal(0, 1)'"));
}

TEST_CASE("a latent process has its density and gradient at sizes around those of the small routines") {
    const std::size_t rows = GENERATE(2, 7, 8, 9, 17, 32, 33, 47, 64, 65);
    CAPTURE(rows);
    const Textbook data = Textbook::wave(rows, 0.25);
    const auto model = compile(latent(data, "gp(x, rbf(1.5, 1.2) + white(0.0625))"));
    CHECK_THAT(model->evaluator()->evaluate_values(data.y, {}).prior, WithinRel(data.log_marginal(), 1e-6));
    check_gradients(latent(data, "gp(x, matern(p[1], p[2], 0.5))", ", 'p[2]': 'lognormal(0, 1)'"));
}

TEST_CASE("a latent process maps its values back to the free scale") {
    const std::string prior =
        GENERATE("gp(x, matern(1, 1, 1.5), mean=3)", "hsgp(x, matern(1, 1, 1.5), basis=5, mean=3)");
    const auto model = compile(latent(Textbook::wave(12, 0.25), prior));
    const auto evaluator = model->evaluator();
    Numbers position(evaluator->dimension());
    Numbers back(position.size());
    Numbers values(12);
    Random(1).fill_normal(position);
    evaluator->constrain(position, values);
    evaluator->unconstrain(values, back);
    for (std::size_t index = 0; index < back.size(); ++index) {
        CHECK_THAT(back[index], WithinAbs(position[index], 1e-4));
    }
}

TEST_CASE("hsgp says when its basis or boundary falls short of the fitted length") {
    const auto warnings = [](const std::string& length, const std::string& settings) {
        const std::string model =
            latent(Textbook::wave(30, 0.25), "hsgp(x, rbf(1, length), " + settings + ")",
                   ", length: 'lognormal(log(" + length + "), 0.01)'");
        return warnings_of(
            run(model + "\nsteps: [nuts: {chains: 1, draws: 30, warmup: 60}]").steps[0].results);
    };
    CHECK_THAT(warnings("0.3", "basis=6"), ContainsSubstring("the basis of 'f' is too small"));
    CHECK_THAT(warnings("4", "boundary=1.2"), ContainsSubstring("the boundary of 'f' is too small"));
    CHECK_THAT(warnings("1", "basis=20"), !ContainsSubstring("too small"));
}

TEST_CASE("hsgp refuses what it can't represent") {
    const Textbook data = Textbook::wave(10, 0.25);
    CHECK_THAT(refusal(latent(data, "hsgp(x, linear(1))")), ContainsSubstring("spectral density"));
    CHECK_THAT(refusal(latent(data, "hsgp(0 * x, rbf(1, 1))")), ContainsSubstring("does not vary"));
    CHECK_THAT(refusal(latent(data, "hsgp(columns(x, x, x), rbf(1, 1))")),
               ContainsSubstring("the limit is 5000"));
    CHECK_THAT(refusal(latent(data, "hsgp(x, rbf(1, 1))") + "\nsteps: [nuts, predict: {at: {x: [20]}}]"),
               ContainsSubstring("outside the boundary"));
    CHECK_THAT(refusal(latent(data, "sparse_gp(x, rbf(1, 1), 1)")), ContainsSubstring("is a likelihood"));
}

TEST_CASE("the figure of a prediction shows sampled functions near the fit") {
    const Textbook data = Textbook::wave(20, 0.25);
    const std::string pipeline = GENERATE_REF(
        latent(data, "gp(x, rbf(1.5, 1.2))") + "\nsteps: [nuts: {draws: 50}, predict, viewer]",
        model_of(data.data(), "", "y: 'gp(x, rbf(1.5, 1.2), 0.25)'") + "\nsteps: [predict, viewer]");
    const Table table = run(pipeline, with_viewer()).step("predict").results.figures.at(0).table;
    std::size_t sampled = 0;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        if (table.at(row, "sample").number() > 0) {
            ++sampled;
            const Gaussian expected = data.function_at(table.at(row, "x").number());
            CHECK_THAT(table.at(row, "y").number(),
                       WithinAbs(expected.mean, 5 * std::sqrt(expected.variance)));
        }
    }
    CHECK(sampled == 5 * 20);
}
