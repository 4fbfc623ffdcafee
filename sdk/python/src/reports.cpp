#include "reports.hpp"

#include "buffers.hpp"

#include <credence/detail/lists.hpp>
#include <credence/pipeline.hpp>

#include <pybind11/stl.h>

namespace credence::python {
namespace {

namespace py = pybind11;

py::object object_of(const Value& value) {
    return std::visit(
        []<class Content>(const Content& content) {
            if constexpr (std::is_same_v<Content, Value::List>) {
                return py::cast(mapped(content.items, object_of));
            } else {
                return py::cast(content);
            }
        },
        value.content());
}

/// Each column's name, with the bytes of its numbers or a list.
py::list columns_of(const Table& table) {
    py::list columns;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        using Row = std::vector<Value>;
        const bool is_real = std::ranges::all_of(table.rows, [&](const Row& row) {
            return std::holds_alternative<double>(row[column].content());
        });
        columns.append(py::make_tuple(
            table.columns[column],
            is_real ? py::object(
                          bytes_of(mapped(table.rows, [&](const Row& row) { return row[column].number(); })))
                    : py::cast(mapped(table.rows, [&](const Row& row) { return object_of(row[column]); }))));
    }
    return columns;
}

template <class Items, class Entry> py::dict dictionary_of(const Items& items, const Entry& entry) {
    py::dict all;
    for (const auto& item : items) {
        const auto [name, value] = entry(item);
        all[py::str(name)] = value;
    }
    return all;
}

/// Each quantity's own dimensions, and then its chains and draws.
py::dict shapes_of(const StepReport& step) {
    return dictionary_of(step.draws ? step.draws->quantities() : std::span<const Quantity>(),
                         [&](const Quantity& quantity) {
                             std::vector<std::size_t> shape = mapped(quantity.shape.axes, &Axis::size);
                             shape.insert(shape.end(), {step.draws->chains(), step.draws->length()});
                             return std::pair(quantity.name, shape);
                         });
}

py::bytearray read_draws(const StepReport& step, const std::string& name) {
    const Quantity* quantity = step.draws ? step.draws->find(name) : nullptr;
    if (quantity == nullptr) {
        throw py::key_error(name);
    }
    return bytes_of(step.draws->read_columns(quantity->first_column, quantity->shape.size()));
}

} // namespace

void bind_reports(py::module_& module) {
    py::class_<StepReport>(module, "StepReport")
        .def_readonly("id", &StepReport::id)
        .def_readonly("plugin", &StepReport::plugin)
        .def_readonly("error", &StepReport::error)
        .def_readonly("seconds", &StepReport::seconds)
        .def_readonly("reused", &StepReport::reused)
        .def_readonly("storage_notes", &StepReport::notes)
        .def_property_readonly(
            "failed", [](const StepReport& step) { return step.status == StepReport::Status::failed; })
        .def_property_readonly("done",
                               [](const StepReport& step) { return step.status == StepReport::Status::done; })
        .def_property_readonly("warnings", [](const StepReport& step) { return step.results.warnings; })
        .def_property_readonly("notes", [](const StepReport& step) { return step.results.notes; })
        .def("values",
             [](const StepReport& step) {
                 return dictionary_of(step.results.values, [](const auto& entry) {
                     return std::pair(entry.first, object_of(entry.second));
                 });
             })
        .def("tables",
             [](const StepReport& step) {
                 return dictionary_of(step.results.tables, [](const Table& table) {
                     return std::pair(table.name, columns_of(table));
                 });
             })
        .def("shapes", shapes_of)
        .def("draws", read_draws);
    py::class_<RunReport>(module, "Report")
        .def_readonly("steps", &RunReport::steps)
        .def_readonly("notes", &RunReport::notes)
        .def("runs", [](const RunReport& report) { return columns_of(report.runs); })
        .def("complete", &RunReport::complete);
}

} // namespace credence::python
