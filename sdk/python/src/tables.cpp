#include "tables.hpp"

#include "buffers.hpp"

#include <credence/detail/lists.hpp>

#include <pybind11/stl.h>

namespace credence::python {
namespace {

namespace py = pybind11;

Variable variable_of(py::handle column) {
    Variable variable{column.attr("name").cast<std::string>()};
    for (const py::handle size : column.attr("shape")) {
        variable.shape.axes.push_back({size.cast<std::size_t>()});
    }
    if (const auto fault = column.attr("fault").cast<std::string>(); !fault.empty()) {
        variable.fault.emplace(fault);
        return variable;
    }
    if (const py::object array = column.attr("numbers"); !array.is_none()) {
        const auto numbers = numbers_in<double>(array);
        variable.numbers.assign(numbers.begin(), numbers.end());
    }
    if (const py::object array = column.attr("codes"); !array.is_none()) {
        const auto labels = column.attr("labels").cast<std::vector<std::string>>();
        variable.labels = mapped(numbers_in<std::int64_t>(array), [&](std::int64_t code) {
            return code < 0 ? std::string() : labels.at(code);
        });
    }
    variable.levels = column.attr("levels").cast<std::vector<std::string>>();
    return variable;
}

} // namespace

std::vector<MemoryTable> tables_of(const py::list& tables) {
    std::vector<MemoryTable> copies;
    for (const py::handle table : tables) {
        const auto data = std::make_shared<DataSet>();
        for (const py::handle column : table.attr("columns")) {
            data->variables.push_back(variable_of(column));
        }
        copies.push_back({table.attr("name").cast<std::string>(), data,
                          table.attr("options").cast<std::string>(), table.attr("is_data").cast<bool>()});
    }
    return copies;
}

} // namespace credence::python
