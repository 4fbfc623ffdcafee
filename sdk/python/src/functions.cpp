#include "functions.hpp"

#include "buffers.hpp"

#include <credence/detail/lists.hpp>
#include <credence/likelihood.hpp>

#include <pybind11/stl.h>

namespace credence::python {
namespace {

namespace py = pybind11;

/// Any thread may drop it.
std::shared_ptr<py::object> held(py::object object) {
    return {new py::object(std::move(object)), [](py::object* own) {
                const py::gil_scoped_acquire gil;
                delete own;
            }};
}

class PythonLikelihood final : public Likelihood {
public:
    PythonLikelihood(const py::object& use, const Call& call, std::shared_ptr<Calls> calls)
        : calls_(std::move(calls)), independent_(use.attr("likelihood").attr("independent").cast<bool>()),
          parallel_(use.attr("likelihood").attr("parallel").cast<bool>()),
          operands_(mapped(call.arguments, &Given::operand)) {
        py::dict shapes;
        for (const Given& given : call.arguments) {
            shapes[py::str(given.name)] = mapped(given.shape.axes, &Axis::size);
        }
        evaluate_ = held(use.attr("bind")(mapped(call.subject.value_or(Shape()).axes, &Axis::size), shapes));
    }

    [[nodiscard]] bool independent_rows() const override { return independent_; }

    double log_density(const Rows& rows, Scratch& /*scratch*/) const override {
        const auto turn =
            parallel_ ? std::unique_lock<std::mutex>() : std::unique_lock(calls_->one_at_a_time);
        const py::gil_scoped_acquire gil;
        double total = 0;
        calls_->enter([&] {
            py::list values;
            py::list gradients;
            const auto add = [&](const Operand& operand) {
                values.append(bytes_of(operand.values));
                gradients.append(rows.with_gradient && !operand.gradient.empty());
            };
            add(rows.value);
            for (const std::size_t operand : operands_) {
                add(rows.operands[operand]);
            }
            const py::tuple answer = (*evaluate_)(rows.count, values, gradients, bytes_of(rows.weights));
            total = answer[0].cast<double>();
            if (!rows.each.empty()) {
                std::ranges::copy(numbers_in<double>(answer[1]).first(independent_ ? rows.each.size() : 0),
                                  rows.each.begin());
            }
            for (const auto& [place, slopes] : answer[2].cast<py::dict>()) {
                const auto number = place.cast<std::size_t>();
                const std::span<double> sums =
                    (number == 0 ? rows.value : rows.operands[operands_[number - 1]]).gradient;
                std::ranges::transform(sums, numbers_in<double>(slopes), sums.begin(), std::plus());
            }
        });
        return total;
    }

private:
    std::shared_ptr<Calls> calls_;
    bool independent_;
    bool parallel_;
    std::vector<std::size_t> operands_;
    std::shared_ptr<py::object> evaluate_;
};

} // namespace

void Calls::stop() {
    interrupt = true;
    for (const unsigned long thread : threads_) {
        PyThreadState_SetAsyncExc(thread, PyExc_KeyboardInterrupt);
    }
}

void Calls::enter(const std::function<void()>& action) {
    const unsigned long thread = PyThread_get_thread_ident();
    threads_.insert(thread);
    try {
        if (!interrupt) {
            action();
        }
    } catch (const py::error_already_set&) {
        failure = interrupt ? failure : std::current_exception();
        interrupt = true;
    } catch (...) {
        threads_.erase(thread);
        throw;
    }
    threads_.erase(thread);
    if (interrupt) {
        // Takes a KeyboardInterrupt that came too late. Withdrawing it would leave Python 3.11 spinning.
        const py::dict names;
        Py_XDECREF(PyRun_String("None", Py_eval_input, names.ptr(), names.ptr()));
        PyErr_Clear();
        throw std::runtime_error("a Python function was stopped, or raised an exception");
    }
}

std::function<void(Plugin&)> declare_likelihoods(const py::list& likelihoods,
                                                 const std::shared_ptr<Calls>& calls) {
    std::vector<DistributionDeclaration> declarations;
    for (const py::handle use : likelihoods) {
        const py::object declared = use.attr("likelihood");
        DistributionDeclaration& own = declarations.emplace_back();
        own.name = declared.attr("name").cast<std::string>();
        own.has_gradient = !declared.attr("gradient").is_none();
        const int rank = declared.attr("independent").cast<bool>() ? 0 : Argument::any_rank;
        for (const auto& [name, is_optional] : declared.attr("arguments").cast<py::dict>()) {
            own.arguments.push_back(
                {.name = name.cast<std::string>(), .rank = rank, .optional = is_optional.cast<bool>()});
        }
        own.make = [object = held(py::reinterpret_borrow<py::object>(use)), calls](const Call& call) {
            const py::gil_scoped_acquire gil;
            return std::make_unique<PythonLikelihood>(*object, call, calls);
        };
    }
    return [declarations](Plugin& plugin) {
        std::ranges::for_each(declarations,
                              [&](const DistributionDeclaration& declaration) { plugin.add(declaration); });
    };
}

} // namespace credence::python
