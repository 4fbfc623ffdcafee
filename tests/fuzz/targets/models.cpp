// Each line of an input is one entry of a model, which is compiled and then evaluated.

#include "model/expand.hpp"
#include "targets.hpp"

#include <algorithm>

namespace credence::fuzz {
namespace {

class Lines {
public:
    explicit Lines(std::string_view input)
        : source_(std::make_shared<const Source>(Source{"input", std::string(input)})) {}

    Config next(const char* otherwise) {
        const std::size_t start = std::min(offset_, source_->text.size());
        const std::string line = source_->text.substr(start, source_->text.find('\n', start) - start);
        offset_ = start + line.size() + 1;
        return Config::of_text(line.empty() ? otherwise : line, {source_, start, line.size()});
    }

private:
    std::shared_ptr<const Source> source_;
    std::size_t offset_ = 0;
};

Config::Entry entry(const char* key, Config value) {
    return {Config::of_text(key), std::move(value)};
}

Config::Entry entry(const char* key, std::vector<Config::Entry> entries) {
    return entry(key, Config::of_entries(std::move(entries)));
}

DataSources data() {
    const Shape rows = Shape::vector(6);
    return {std::make_shared<const DataSource>(
        DataSource{.variables = {{"y", rows, {1, 2, not_a_number, 3, 1, 2}},
                                 {"x", rows, {0.5, -1, 2, 0, 0.5, 7}},
                                 {"k", rows, {0, 1, 1, 0, 0, 1}},
                                 {"n", rows, {3, 4, 3, 5, 9, 3}},
                                 {"t", rows, {1, 2, 3, 4, 5, 6}},
                                 {"gap", rows, {1, 2, 3, not_a_number, 5, 6}},
                                 {"g", rows, {}, {"p", "q", "r", "p", "q", "r"}},
                                 {"h", rows, {}, {"u", "u", "v", "v", "u", "it's"}},
                                 {"M", Shape::matrix(6, 2), {1, 2, 3, 5, 8, 1, 0, 2, 4, 4, 7, 1}},
                                 {"S", Shape::matrix(2, 2), {2, 1, 1, 3}},
                                 {"T", {}, {3}}},
                   .drops_missing = true})};
}

void compile_and_evaluate(const std::vector<Config::Entry>& entries) {
    constexpr std::size_t most_values = 10'000;
    static const DataSources sources = data();
    const std::shared_ptr<const Model> model =
        expand_and_compile({.config = Config::of_entries(entries), .data = sources, .registry = registry()});
    if (model->row_size() > most_values) {
        return;
    }
    const std::unique_ptr<Evaluator> evaluator = model->evaluator();
    const std::vector<double> position(evaluator->dimension(), 0.3);
    std::vector<double> gradient(model->term_without_gradient() == nullptr ? position.size() : 0);
    require(!std::isnan(evaluator->evaluate(position, gradient).total()), "a density is never NaN");
    std::vector<double> row(model->row_size());
    evaluator->constrain(position, row);
}

} // namespace

void expressions(std::string_view input) {
    Lines lines(input);
    const Config let = lines.next("a");
    const Config likelihood = lines.next("normal(a, s)");
    const Config prior = lines.next("normal(0, 1)");
    const Config key = lines.next("c");
    const Config let_key = lines.next("v");
    const Config outcome = lines.next("y");
    const Config head = lines.next("f(x)");
    const Config body = lines.next("x");
    const Config time = lines.next("");
    const Config by = lines.next("");
    const Config normal = Config::of_text("normal(0, 1)");
    std::vector model{entry("priors", {entry("a", normal),
                                       entry("b[g]", normal),
                                       entry("s", Config::of_text("exponential(1)")),
                                       {key, prior}}),
                      entry("let", std::vector<Config::Entry>{{let_key, let}}),
                      entry("likelihood", std::vector<Config::Entry>{{outcome, likelihood}}),
                      entry("functions", std::vector<Config::Entry>{{head, body}})};
    std::vector series{entry("time", time), entry("by", by)};
    std::erase_if(series, [](const Config::Entry& one) { return one.value.text().empty(); });
    if (!series.empty()) {
        model.push_back(entry("series", std::move(series)));
    }
    compile_and_evaluate(model);
}

void formulas(std::string_view input) {
    Lines lines(input);
    std::vector model{entry("formula", lines.next("")), entry("family", lines.next("normal"))};
    if (const Config name = lines.next(""); !name.text().empty()) {
        model.push_back(entry("priors", {{name, lines.next("normal(0, 1)")}}));
    }
    if (const Config more = lines.next(""); !more.text().empty()) {
        model[0].value = Config::of_items({model[0].value, more}, more.position());
    }
    compile_and_evaluate(model);
}

} // namespace credence::fuzz
