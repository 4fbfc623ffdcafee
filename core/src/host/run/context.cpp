#include "host/run/context.hpp"

#include "base/values/files.hpp"
#include "host/run/inspection.hpp"
#include "host/run/review.hpp"

#include <credence/tree_depth.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace credence {

Context::Context(Placement placement, Ended& ended)
    : at_(std::move(placement)), ended_(ended),
      draws_folder_(std::make_shared<std::filesystem::path>(at_.work / at_.step->id)) {}

std::filesystem::path Context::folder() {
    create_directories(*draws_folder_);
    return *draws_folder_;
}

std::filesystem::path Context::write_file(std::string_view extension, std::string_view content) {
    if (!extension.starts_with('.') || extension.find('/') != std::string_view::npos) {
        throw std::logic_error(fmt::format("'{}' is not a file's extension", extension));
    }
    const std::string name = at_.step->id + std::string(extension);
    create_directories(at_.work);
    write_text(at_.work / name, content);
    return at_.home / name;
}

Random Context::random(std::uint64_t number) const {
    return Random(at_.seed, at_.stream, number);
}

std::span<const Input> Context::inputs(std::string_view product) const {
    const auto found = at_.inputs.find(product);
    if (found == at_.inputs.end()) {
        throw std::logic_error(fmt::format("it reads '{}', which it does not say that it needs", product));
    }
    return found->second;
}

RunRecord Context::record() const {
    if (!at_.step->surveys_run()) {
        throw std::logic_error("it reads the run's record, but its scope is not the run");
    }
    return at_.record();
}

void Context::yield(std::string_view name, std::shared_ptr<const Product> product) {
    if (auto draws = std::dynamic_pointer_cast<const Draws>(product)) {
        if (is_stored_in(*draws, draws_folder_)) {
            annotate_draws(draws_folder_, name == Draws::prior, max_depth_of(results(), at_.step->entry));
        }
        ended_.report.draws = std::move(draws);
    }
    ended_.products[std::string(name)] = std::move(product);
}

std::unique_ptr<DrawsWriter> Context::write_draws(std::vector<Quantity> quantities, std::size_t chains,
                                                  std::optional<Draws::Kind> kind) {
    folder();
    return make_draws_writer(DrawsLayout::of(draws_folder_, std::move(quantities), chains, kind,
                                             at_.step->declaration->needs_model ? at_.model.get() : nullptr));
}

void Context::make_step() {
    if (const auto found = at_.inputs.find(Outcomes::product); at_.model && found != at_.inputs.end()) {
        for (const Input& input : found->second) {
            at_.model = at_.model->compile_for(dynamic_cast<const Outcomes&>(*input.content));
        }
    }
    Reads known_already{.remarks = remarks_};
    step_ = at_.step->make(at_.model.get(), *at_.data, known_already);
    for (const Need& need : step_->needs()) {
        if (!need.optional && !at_.inputs.contains(need.product)) {
            throw InputError(fmt::format("{} needs {} from another step, so it can't serve here",
                                         at_.step->id, need.product));
        }
        at_.inputs[need.product];
    }
}

void Context::perform() {
    progress(0);
    make_step();
    // Those of the model as written are given once for the run; other outcomes may bring more.
    if (at_.model && at_.step->model != nullptr) {
        std::ranges::copy_if(at_.model->warnings(), std::back_inserter(results().warnings),
                             [&](const std::string& text) {
                                 return std::ranges::count(at_.step->model->model->warnings(), text) == 0;
                             });
    }
    const bool fits = at_.step->fits();
    const auto inspectors =
        fits ? at_.data->registry->inspectors() : std::vector<std::unique_ptr<Inspector>>();
    for (const auto& inspector : inspectors) {
        if (at_.model && at_.step->declaration->needs_model) {
            inspector->before(*at_.model, *this);
        }
    }
    step_->run(*this);
    step_.reset();
    results().notes.insert(results().notes.begin(), remarks_->notes.begin(), remarks_->notes.end());
    results().warnings.insert(results().warnings.begin(), remarks_->warnings.begin(),
                              remarks_->warnings.end());
    const auto yielded = [&](const std::string& name) {
        const auto found = ended_.products.find(name);
        return found != ended_.products.end() ? found->second.get() : nullptr;
    };
    for (const Yield& declared : at_.step->declaration->yields) {
        if (yielded(declared.product) == nullptr) {
            throw std::logic_error(fmt::format("it did not yield the {} that it declares", declared.product));
        }
    }
    if (at_.model && at_.step->declaration->needs_model) {
        review_products(*at_.model, yielded(Draws::posterior), yielded(Estimate::product), results());
    }
    for (const auto& inspector : inspectors) {
        if (const auto* draws = dynamic_cast<const Draws*>(yielded(Draws::posterior))) {
            inspector->after({*draws, at_.model.get(), at_.step->options.resolved(), at_.nested}, *this);
        }
    }
    // A fit only starts from what it reads, and a step that casts its own doubt has said why.
    if (!fits && !at_.step->surveys_run() && results().doubt.empty()) {
        for (const auto& [product, inputs] : at_.inputs) {
            for (const Input& input : inputs) {
                inherit_doubt(input, results());
            }
        }
    }
    if (at_.model) {
        show_names(*at_.model, results());
    }
    for (const Table& table : results().tables) {
        if (std::any_of(table.rows.begin(), table.rows.end(),
                        [&](const auto& row) { return row.size() != table.columns.size(); })) {
            throw std::logic_error(
                fmt::format("a row of its table '{}' does not match the columns", table.name));
        }
    }
}

std::string Context::perform_part(std::size_t number, std::size_t argument) {
    make_step();
    auto* divided = dynamic_cast<Divided*>(step_.get());
    return divided != nullptr ? divided->part(number, argument, *this) : do_job(number, [&] { progress(0); });
}

void Context::spread_parts(std::size_t count, std::size_t argument, const Part& here,
                           const Done& done) const {
    spread(at_.cluster, count, [&](std::size_t number, const Cluster::Send& send) {
        Order order = at_.order;
        order.number = number;
        order.argument = argument;
        done(number, send ? send(order) : here(number));
    });
}

} // namespace credence
