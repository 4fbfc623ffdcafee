#include "netcdf_library.hpp"

#include <credence/error.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <utility>

namespace credence::exchange {

std::unique_lock<std::recursive_mutex> lock_netcdf() {
    static std::recursive_mutex mutex;
    std::unique_lock lock(mutex);
    // HDF5's clean-up at exit crashes on a file that it could not close, as on a full disk.
    [[maybe_unused]] static const bool cleans_up = [] {
        const auto decline = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "H5dont_atexit"));
        return decline == nullptr || decline() < 0;
    }();
    // HDF5 prints the failures that netCDF expects, on every thread but the first that called it.
    using SetErrorHandler = int (*)(std::int64_t stack, void* handler, void* data);
    static const auto set_handler = reinterpret_cast<SetErrorHandler>(dlsym(RTLD_DEFAULT, "H5Eset_auto2"));
    if (set_handler != nullptr) {
        set_handler(0, nullptr, nullptr);
    }
    return lock;
}

NetcdfFile::NetcdfFile(const std::filesystem::path& path, Mode mode) : name_(path.filename()), mode_(mode) {
    // netCDF-C would fetch a path that looks like a URL, and an absolute one never does.
    const std::filesystem::path local = weakly_canonical(absolute(path));
    const auto lock = lock_netcdf();
    check(mode == Mode::read ? nc_open(local.c_str(), NC_NOWRITE, &id_)
                             : nc_create(local.c_str(), NC_NETCDF4 | NC_CLOBBER, &id_));
}

NetcdfFile::~NetcdfFile() {
    if (id_ >= 0) {
        const auto lock = lock_netcdf();
        nc_close(id_);
    }
}

void NetcdfFile::check(int status) const {
    if (status == NC_NOERR) {
        return;
    }
    if (mode_ == Mode::read) {
        throw InputError(fmt::format("'{}' is truncated or damaged ({})", name_, nc_strerror(status)),
                         "copy or save it again, and close it in any program that is writing it");
    }
    throw InputError(fmt::format("can't write '{}' ({})", name_, nc_strerror(status)),
                     "check that the disk has room");
}

void NetcdfFile::close() {
    const auto lock = lock_netcdf();
    check(nc_close(std::exchange(id_, -1)));
}

} // namespace credence::exchange
