#pragma once

#include <credence/export.hpp>

#include <cstdint>

namespace credence {

struct DiagnosticDeclaration;
struct DistributionDeclaration;
struct DrawsReaderDeclaration;
struct ExecutorDeclaration;
struct FrontEndDeclaration;
struct FunctionDeclaration;
struct InspectorDeclaration;
struct KernelDeclaration;
struct ReaderDeclaration;
struct RegressionDeclaration;
struct SamplerDeclaration;
struct SolverDeclaration;
struct StepDeclaration;
struct TransformDeclaration;

/// Receives a library's declarations.
class CREDENCE_API Plugin {
public:
    virtual ~Plugin();

    virtual void add(DistributionDeclaration declaration) = 0;
    virtual void add(FunctionDeclaration declaration) = 0;
    virtual void add(KernelDeclaration declaration) = 0;
    virtual void add(ReaderDeclaration declaration) = 0;
    virtual void add(SamplerDeclaration declaration) = 0;
    virtual void add(DiagnosticDeclaration declaration) = 0;
    virtual void add(StepDeclaration declaration) = 0;
    virtual void add(FrontEndDeclaration declaration) = 0;
    virtual void add(ExecutorDeclaration declaration) = 0;
    virtual void add(InspectorDeclaration declaration) = 0;
    virtual void add(DrawsReaderDeclaration declaration) = 0;
    virtual void add(TransformDeclaration declaration) = 0;
    virtual void add(SolverDeclaration declaration) = 0;
    virtual void add(RegressionDeclaration declaration) = 0;
};

/// Changes whenever a plugin must be rebuilt.
inline constexpr std::uint32_t abi_version = 2;

/// Tells apart the standard libraries and modes whose strings and vectors differ in layout.
#if defined(_LIBCPP_VERSION)
inline constexpr std::uint32_t standard_library = 1;
#elif defined(_GLIBCXX_DEBUG) || !_GLIBCXX_USE_CXX11_ABI
inline constexpr std::uint32_t standard_library = 2;
#else
inline constexpr std::uint32_t standard_library = 3;
#endif

} // namespace credence

/// The one symbol that a plugin exports: plain C, checked before any call into the library.
extern "C" struct CredenceDescriptor {
    std::uint32_t abi_version;
    std::uint32_t standard_library;
    void (*declare)(credence::Plugin&);
};

/// Opens the function in which a library declares what it holds:
///     CREDENCE_PLUGIN(plugin) { plugin.add(...); }
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a parameter
#define CREDENCE_PLUGIN(plugin)                                                                              \
    static void credence_declare(credence::Plugin&);                                                         \
    extern "C" CREDENCE_API const CredenceDescriptor credence_descriptor{                                    \
        credence::abi_version, credence::standard_library, credence_declare};                                \
    static void credence_declare(credence::Plugin& plugin)
// NOLINTEND(bugprone-macro-parentheses)
