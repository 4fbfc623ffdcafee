#pragma once

// What an embedding program adds to a pipeline.

#include <credence/config.hpp>
#include <credence/data.hpp>

namespace credence {

/// The pipeline with the tables that are data among its sources. Throws InputError.
Config with_tables(const Config& pipeline, std::span<const MemoryTable> tables);
/// The pipeline with more steps, as for Pipeline::then.
Config with_steps(const Config& pipeline, const Config& steps);

} // namespace credence
