#include <credence/conformance/declarations.hpp>

#include <credence/data.hpp>
#include <credence/diagnostic.hpp>
#include <credence/executor.hpp>
#include <credence/front_end.hpp>
#include <credence/function.hpp>
#include <credence/inspector.hpp>
#include <credence/kernel.hpp>
#include <credence/plugin.hpp>
#include <credence/regression.hpp>
#include <credence/transform.hpp>

#include <dlfcn.h>

namespace credence::conformance {
namespace {

struct Declared final : Plugin {
    void add(SamplerDeclaration declaration) override { samplers.push_back(std::move(declaration)); }
    void add(SolverDeclaration declaration) override { solvers.push_back(std::move(declaration)); }
    void add(DistributionDeclaration /*declaration*/) override {}
    void add(FunctionDeclaration /*declaration*/) override {}
    void add(KernelDeclaration /*declaration*/) override {}
    void add(ReaderDeclaration /*declaration*/) override {}
    void add(DiagnosticDeclaration /*declaration*/) override {}
    void add(StepDeclaration /*declaration*/) override {}
    void add(FrontEndDeclaration /*declaration*/) override {}
    void add(ExecutorDeclaration /*declaration*/) override {}
    void add(InspectorDeclaration /*declaration*/) override {}
    void add(DrawsReaderDeclaration /*declaration*/) override {}
    void add(TransformDeclaration /*declaration*/) override {}
    void add(RegressionDeclaration /*declaration*/) override {}

    std::vector<SamplerDeclaration> samplers;
    std::vector<SolverDeclaration> solvers;
};

template <class Kind>
Kind load_declared(const std::filesystem::path& library, std::vector<Kind> Declared::*list,
                   const std::string& kind, std::string_view name) {
    void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr) {
        throw std::runtime_error(dlerror());
    }
    const auto* descriptor = static_cast<const CredenceDescriptor*>(dlsym(handle, "credence_descriptor"));
    if (descriptor == nullptr || descriptor->abi_version != abi_version ||
        descriptor->standard_library != standard_library) {
        throw std::runtime_error(library.string() + " is not a plugin for this build of Credence");
    }
    Declared declared;
    descriptor->declare(declared);
    for (Kind& declaration : declared.*list) {
        if (declaration.name == name) {
            return std::move(declaration);
        }
    }
    throw std::runtime_error(library.string() + " declares no " + kind + " '" + std::string(name) + "'");
}

} // namespace

SamplerDeclaration load_sampler(const std::filesystem::path& library, std::string_view name) {
    return load_declared(library, &Declared::samplers, "sampler", name);
}

SolverDeclaration load_solver(const std::filesystem::path& library, std::string_view name) {
    return load_declared(library, &Declared::solvers, "solver", name);
}

} // namespace credence::conformance
