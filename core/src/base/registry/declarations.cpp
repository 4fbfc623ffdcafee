#include "base/registry/declarations.hpp"

namespace credence {
namespace {

struct Collector : Plugin {
    void add(DistributionDeclaration declaration) override { keep(std::move(declaration)); }
    void add(FunctionDeclaration declaration) override { keep(std::move(declaration)); }
    void add(KernelDeclaration declaration) override { keep(std::move(declaration)); }
    void add(ReaderDeclaration declaration) override { keep(std::move(declaration)); }
    void add(SamplerDeclaration declaration) override { keep(std::move(declaration)); }
    void add(DiagnosticDeclaration declaration) override { keep(std::move(declaration)); }
    void add(StepDeclaration declaration) override { keep(std::move(declaration)); }
    void add(FrontEndDeclaration declaration) override { keep(std::move(declaration)); }
    void add(ExecutorDeclaration declaration) override { keep(std::move(declaration)); }
    void add(InspectorDeclaration declaration) override { keep(std::move(declaration)); }
    void add(DrawsReaderDeclaration declaration) override { keep(std::move(declaration)); }
    void add(TransformDeclaration declaration) override { keep(std::move(declaration)); }
    void add(SolverDeclaration declaration) override { keep(std::move(declaration)); }

    void add(RegressionDeclaration declaration) override {
        if (declaration.name.empty() || declaration.call.empty()) {
            throw std::logic_error("the declaration '" + declaration.name + "' lacks a name or `call`");
        }
        declarations.emplace_back(std::move(declaration));
    }

    template <class Kind> void keep(Kind declaration) {
        if (declaration.name.empty() || !declaration.make) {
            throw std::logic_error("the declaration '" + declaration.name + "' lacks a name or `make`");
        }
        if constexpr (requires { declaration.arguments.front().name; }) {
            for (const auto& argument : declaration.arguments) {
                if (argument.name.empty()) {
                    throw std::logic_error("an argument of '" + declaration.name +
                                           "' lacks a name; if a template copies it from a global, which may "
                                           "be initialised later, make that a function");
                }
            }
        }
        declarations.emplace_back(std::move(declaration));
    }

    std::vector<Declaration> declarations;
};

} // namespace

Listing listing_of(const Declaration& declaration) {
    Listing listing{std::string(kind_names.at(declaration.index())),
                    std::visit([](const auto& any) { return any.name; }, declaration)};
    if (const auto* reader = std::get_if<ReaderDeclaration>(&declaration)) {
        listing.abilities = reader->extensions;
    }
    if (const auto* reader = std::get_if<DrawsReaderDeclaration>(&declaration)) {
        listing.abilities = reader->extensions;
    }
    if (const auto* regression = std::get_if<RegressionDeclaration>(&declaration)) {
        listing.abilities = regression->synonyms;
    }
    if (const auto* executor = std::get_if<ExecutorDeclaration>(&declaration)) {
        listing.abilities = executor->variables;
    }
    if (const auto* kernel = std::get_if<KernelDeclaration>(&declaration);
        kernel && !kernel->symbol.empty()) {
        listing.abilities = {kernel->symbol};
    }
    if (const auto* function = std::get_if<FunctionDeclaration>(&declaration);
        function && !function->arguments.empty() &&
        function->arguments[0].kind == Argument::Kind::distribution) {
        listing.abilities = {Listing::of_distribution};
    }
    if (const auto* sampler = std::get_if<SamplerDeclaration>(&declaration);
        sampler && !sampler->needs_gradient) {
        listing.abilities = {Listing::gradient_free};
    }
    if (const auto* diagnostic = std::get_if<DiagnosticDeclaration>(&declaration);
        diagnostic && diagnostic->mixing) {
        listing.abilities = {Listing::judges_mixing};
    }
    return listing;
}

std::vector<Declaration> collect(const std::function<void(Plugin&)>& declare) {
    Collector collector;
    declare(collector);
    return std::move(collector.declarations);
}

} // namespace credence
