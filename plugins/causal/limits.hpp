#pragma once

#include <cstddef>

namespace credence::causal::limit {

constexpr std::size_t file_bytes = std::size_t{1} << 30U;
constexpr std::size_t nesting = 100;
constexpr std::size_t variables = 100'000;
constexpr std::size_t edges = 1'000'000;
constexpr std::size_t states = 10'000;
/// Of all the tables of a network together.
constexpr std::size_t table_cells = 100'000'000;
/// Of a joint table in the results.
constexpr std::size_t result_rows = 1'000'000;
constexpr std::size_t estimand_terms = 10'000;
constexpr std::size_t estimand_cells = 4'000'000;
constexpr std::size_t learnt_variables = 200;
constexpr std::size_t learnt_states = 100;
/// Of the sampled rows that a later step reads.
constexpr std::size_t sampled_cells = 200'000'000;
/// Of a graph that is tested against data, or searched for instruments.
constexpr std::size_t paired_variables = 1000;
/// Floating-point operations on the continuous variables of one query.
constexpr double gaussian_work = 2e11;
/// Of exact inference, in GiB, where no option sets it.
constexpr double memory = 4;

} // namespace credence::causal::limit
