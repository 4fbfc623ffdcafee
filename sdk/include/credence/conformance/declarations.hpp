#pragma once

#include <credence/sampler.hpp>
#include <credence/solver.hpp>

#include <filesystem>

namespace credence::conformance {

/// Loads a plugin library, for good, and gives the sampler that it declares under this name.
/// Throws std::runtime_error.
SamplerDeclaration load_sampler(const std::filesystem::path& library, std::string_view name);
/// The same for a solver.
SolverDeclaration load_solver(const std::filesystem::path& library, std::string_view name);

} // namespace credence::conformance
