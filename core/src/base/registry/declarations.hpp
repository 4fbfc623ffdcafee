#pragma once

#include <credence/data.hpp>
#include <credence/diagnostic.hpp>
#include <credence/executor.hpp>
#include <credence/front_end.hpp>
#include <credence/function.hpp>
#include <credence/inspector.hpp>
#include <credence/kernel.hpp>
#include <credence/plugin.hpp>
#include <credence/regression.hpp>
#include <credence/solver.hpp>
#include <credence/transform.hpp>

#include <array>

namespace credence {

using Declaration =
    std::variant<DistributionDeclaration, FunctionDeclaration, KernelDeclaration, ReaderDeclaration,
                 SamplerDeclaration, DiagnosticDeclaration, StepDeclaration, FrontEndDeclaration,
                 ExecutorDeclaration, InspectorDeclaration, DrawsReaderDeclaration, TransformDeclaration,
                 SolverDeclaration, RegressionDeclaration>;

/// In the order of Declaration's alternatives.
inline constexpr std::array<std::string_view, 14> kind_names{
    "distribution", "function", "kernel",    "reader",       "sampler",   "diagnostic", "step",
    "front end",    "executor", "inspector", "draws reader", "transform", "solver",     "regression"};

/// What a manifest says of one declaration: enough to find it without loading its library.
struct Listing {
    std::string kind;
    std::string name;
    /// A reader's extensions, a kernel's operator, an executor's variables, a regression's synonyms, or one
    /// of the words below for a function, sampler or diagnostic.
    std::vector<std::string> abilities{};

    static constexpr const char* of_distribution = "of_distribution";
    static constexpr const char* gradient_free = "gradient_free";
    static constexpr const char* judges_mixing = "judges_mixing";

    /// Names are unique within a scope. Samplers and diagnostics are steps.
    [[nodiscard]] std::string_view scope() const {
        return kind == "sampler" || kind == "diagnostic" ? "step" : std::string_view(kind);
    }
};

Listing listing_of(const Declaration& declaration);

/// What `declare` adds to a Plugin.
std::vector<Declaration> collect(const std::function<void(Plugin&)>& declare);

} // namespace credence
