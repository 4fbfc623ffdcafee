#pragma once

#include <pybind11/pybind11.h>

namespace credence::python {

/// Defines `Report` and `StepReport`.
void bind_reports(pybind11::module_& module);

} // namespace credence::python
