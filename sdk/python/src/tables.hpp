#pragma once

#include <credence/data.hpp>

#include <pybind11/pybind11.h>

namespace credence::python {

/// Copies the package's `Table`s.
std::vector<MemoryTable> tables_of(const pybind11::list& tables);

} // namespace credence::python
