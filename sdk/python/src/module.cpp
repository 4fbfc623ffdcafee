#include "functions.hpp"
#include "reports.hpp"
#include "tables.hpp"

#include <credence/catalogue.hpp>

#include <pybind11/stl.h>

#include <future>
#include <map>

namespace credence::python {
namespace {

namespace py = pybind11;

/// Does the work on another thread, so that this one can take signals and call `tick`. Rethrows what either
/// throws.
template <class Work> auto awaited(Calls& calls, const Work& work, const std::function<void()>& tick) {
    calls.interrupt = false;
    auto result = std::async(std::launch::async, work);
    const auto is_done = [&] {
        const py::gil_scoped_release others;
        return result.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    while (!is_done()) {
        try {
            if (PyErr_CheckSignals() != 0) {
                throw py::error_already_set();
            }
            tick();
        } catch (const py::error_already_set&) {
            calls.failure = calls.failure ? calls.failure : std::current_exception();
            calls.stop();
        }
    }
    if (calls.failure) {
        std::rethrow_exception(std::exchange(calls.failure, nullptr));
    }
    return result.get();
}

/// A pipeline, with the Python functions that it may call. It does one thing at a time.
class Bound {
public:
    static Bound read(const std::string& source, bool is_file, const py::list& tables,
                      const py::list& likelihoods, const py::dict& options) {
        const auto calls = std::make_shared<Calls>();
        const auto folders = options["plugins"].cast<std::vector<std::string>>();
        const Settings settings{.seed = options["seed"].cast<std::optional<std::uint64_t>>(),
                                .overrides = options["overrides"].cast<std::vector<std::string>>(),
                                .plugin_folders = {folders.begin(), folders.end()},
                                .plugins = declare_likelihoods(likelihoods, calls),
                                .tables = tables_of(tables),
                                .plugins_version = options["version"].cast<std::string>(),
                                .threads = options["threads"].cast<std::size_t>()};
        const auto folder = std::filesystem::current_path();
        return {awaited(
                    *calls,
                    [&] {
                        return is_file ? Pipeline::from_file(source, settings)
                                       : Pipeline::from_text(source, settings, folder);
                    },
                    [] {}),
                calls};
    }

    [[nodiscard]] Bound then(const std::string& steps, const py::list& tables) const {
        const std::vector<MemoryTable> copies = tables_of(tables);
        return {awaited(
                    *calls_, [&] { return pipeline_.then(steps, copies); }, [] {}),
                calls_};
    }

    [[nodiscard]] std::string describe() const {
        return awaited(
            *calls_, [&] { return pipeline_.describe(); }, [] {});
    }

    /// `show` gets how far each running step is.
    [[nodiscard]] RunReport run(const std::string& out, std::size_t threads, bool fresh,
                                const py::object& show) const {
        std::mutex mutex;
        std::map<std::string, double> running;
        RunSettings settings{.out = out, .threads = threads, .fresh = fresh, .interrupt = &calls_->interrupt};
        if (!show.is_none()) {
            settings.on_progress = [&](const std::string& id, double fraction) {
                const std::scoped_lock lock(mutex);
                running[id] = std::max(running[id], fraction);
            };
            settings.on_step = [&](const StepReport& step) {
                const std::scoped_lock lock(mutex);
                running.erase(step.id);
            };
        }
        const auto snapshot = [&] {
            const std::scoped_lock lock(mutex);
            return running;
        };
        return awaited(
            *calls_, [&] { return pipeline_.run(settings); },
            [&] {
                if (!show.is_none()) {
                    show(snapshot());
                }
            });
    }

private:
    Bound(Pipeline pipeline, std::shared_ptr<Calls> calls)
        : pipeline_(std::move(pipeline)), calls_(std::move(calls)) {}

    Pipeline pipeline_;
    std::shared_ptr<Calls> calls_;
};

void translate(
    std::exception_ptr thrown) { // NOLINT(performance-unnecessary-value-param): pybind11's signature
    try {
        std::rethrow_exception(std::move(thrown));
    } catch (const InputError& error) {
        const py::object text = py::bytes(error.report()).attr("decode")("utf-8", "replace");
        PyErr_SetObject(py::module_::import("credence._errors").attr("InputError").ptr(), text.ptr());
    }
}

} // namespace
} // namespace credence::python

PYBIND11_MODULE(_core, module) {
    using credence::python::Bound;
    pybind11::register_local_exception_translator(credence::python::translate);
    credence::python::bind_reports(module);
    module.attr("version") = CREDENCE_VERSION;
    module.def("is_distribution",
               [](const std::string& name) { return credence::Catalogue().has("distribution", name); });
    pybind11::class_<Bound>(module, "Pipeline")
        .def_static("read", &Bound::read)
        .def("then", &Bound::then)
        .def("describe", &Bound::describe)
        .def("run", &Bound::run);
}
