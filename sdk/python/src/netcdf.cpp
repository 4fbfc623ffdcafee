// Reads the file of `write_netcdf` whole, as ArviZ's packages bring no reader of NetCDF.

#include <dlfcn.h>
#include <netcdf.h>
#include <pybind11/pybind11.h>

#include <array>
#include <string>
#include <vector>

namespace {

namespace py = pybind11;
using Name = std::array<char, NC_MAX_NAME + 1>;

void check(int status) {
    if (status != NC_NOERR) {
        throw std::runtime_error(std::string("can't read the draws for ArviZ: ") + nc_strerror(status));
    }
}

/// A list of texts, or NumPy's code for the type and the bytes of the numbers.
template <class Get> py::object values_of(nc_type type, std::size_t count, const Get& get) {
    if (type == NC_STRING) {
        std::vector<char*> texts(count);
        check(get(static_cast<void*>(texts.data())));
        py::list list;
        for (const char* text : texts) {
            list.append(text != nullptr ? text : "");
        }
        nc_free_string(count, texts.data());
        return list;
    }
    constexpr std::array codes{"", "i1", "S1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"};
    const char* code = codes.at(type);
    const py::bytearray bytes(nullptr, count * (code[1] - '0'));
    check(get(PyByteArray_AsString(bytes.ptr())));
    return type == NC_CHAR ? bytes.attr("decode")() : py::make_tuple(code, bytes);
}

py::dict attributes_of(int group, int variable) {
    py::dict attributes;
    int count = 0;
    check(nc_inq_varnatts(group, variable, &count));
    for (int number = 0; number < count; ++number) {
        Name name{};
        nc_type type = NC_NAT;
        std::size_t length = 0;
        check(nc_inq_attname(group, variable, number, name.data()));
        check(nc_inq_att(group, variable, name.data(), &type, &length));
        attributes[name.data()] =
            values_of(type, length, [&](void* out) { return nc_get_att(group, variable, name.data(), out); });
    }
    return attributes;
}

/// Each with the sizes of its dimensions, its values and its attributes.
py::dict variables_of(int group) {
    py::dict variables;
    int count = 0;
    check(nc_inq_nvars(group, &count));
    for (int variable = 0; variable < count; ++variable) {
        Name name{};
        nc_type type = NC_NAT;
        int rank = 0;
        std::array<int, NC_MAX_VAR_DIMS> dimensions{};
        check(nc_inq_var(group, variable, name.data(), &type, &rank, dimensions.data(), nullptr));
        py::list sizes;
        std::size_t cells = 1;
        for (int axis = 0; axis < rank; ++axis) {
            Name dimension{};
            std::size_t size = 0;
            check(nc_inq_dim(group, dimensions[axis], dimension.data(), &size));
            sizes.append(py::make_tuple(dimension.data(), size));
            cells *= size;
        }
        variables[name.data()] = py::make_tuple(
            sizes, values_of(type, cells, [&](void* out) { return nc_get_var(group, variable, out); }),
            attributes_of(group, variable));
    }
    return variables;
}

/// Each group's variables and attributes.
py::dict read_groups(const std::string& path) {
    // HDF5 prints the failures that netCDF expects, on every thread but the first that called it.
    using SetErrorHandler = int (*)(std::int64_t stack, void* handler, void* data);
    if (const auto set_handler = reinterpret_cast<SetErrorHandler>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"))) {
        set_handler(0, nullptr, nullptr);
    }
    int file = 0;
    check(nc_open(path.c_str(), NC_NOWRITE, &file));
    const std::shared_ptr<int> closer(&file, [](const int* open) { nc_close(*open); });
    int count = 0;
    check(nc_inq_grps(file, &count, nullptr));
    std::vector<int> ids(count);
    check(nc_inq_grps(file, nullptr, ids.data()));
    py::dict groups;
    for (const int group : ids) {
        Name name{};
        check(nc_inq_grpname(group, name.data()));
        groups[name.data()] = py::make_tuple(variables_of(group), attributes_of(group, NC_GLOBAL));
    }
    return groups;
}

} // namespace

PYBIND11_MODULE(_netcdf, module) {
    module.def("read", read_groups);
}
