#pragma once

#include <cstddef>

/// Input past one of these is refused before anything is allocated for it. docs/limits.md lists them.
namespace credence::limit {

inline constexpr std::size_t pipeline_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t data_file_bytes = std::size_t{4} << 30U;
/// Of YAML collections, and of brackets in an expression.
inline constexpr std::size_t nesting = 100;
/// Values that aliases add to a pipeline.
inline constexpr std::size_t alias_expansion = 1'000'000;
/// Operations and definitions that wait on each other.
inline constexpr std::size_t depth = 1000;
/// Calls, operators and names in one kernel.
inline constexpr std::size_t kernel_parts = 500;
/// Calls, operators and names that a model's functions add to one expression.
inline constexpr std::size_t inlined_parts = 200'000;
inline constexpr std::size_t dimensions = 6;
/// Combinations of the indices of a line and of the sums in it.
inline constexpr std::size_t index_cases = 50'000'000;
/// Of one computed value.
inline constexpr std::size_t elements = 200'000'000;
inline constexpr std::size_t parameter_elements = 10'000'000;
/// Terms and table cells in the sum over a model's discrete parameters.
inline constexpr std::size_t summed_terms = 20'000'000;
/// Numbers that one row of a recurrence, or the rates of a system, compute.
inline constexpr std::size_t cycle_steps = 1'000'000;
/// Of a typical outcome on the whole line, and of its inverse. Their squares must be numbers too.
inline constexpr double outcome_size = 1e150;
inline constexpr std::size_t chains = 1000;
/// Per chain.
inline constexpr std::size_t iterations = 100'000'000;
inline constexpr std::size_t sweep_runs = 100'000;
inline constexpr std::size_t threads = 1024;

} // namespace credence::limit
