#include <credence/plugin.hpp>
#include <credence/range.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/solver.hpp>

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sundials/sundials_dense.h>

#include <numeric>

namespace credence::solvers {
namespace {

template <auto Free> struct Freeing {
    template <class Object> void operator()(Object* object) const { Free(&object); }
};

std::span<double> numbers_of(N_Vector vector) {
    return {NV_DATA_S(vector), static_cast<std::size_t>(NV_LENGTH_S(vector))};
}

/// Fills `out`, a multiple of the lanes long, with what `formula` makes of the inputs.
template <class Formula, class... Vectors> void fill_lanes(N_Vector out, Formula formula, Vectors... inputs) {
    const std::span<double> numbers = numbers_of(out);
    for (std::size_t first = 0; first < numbers.size(); first += Lanes::width) {
        formula(Lanes::load(NV_DATA_S(inputs) + first)...).store(&numbers[first]);
    }
}

/// Debian builds SUNDIALS without optimisation, and its own loops then take two thirds of a solve. Copies of
/// a vector inherit these.
void use_lanes(N_Vector vector) {
    _generic_N_Vector_Ops& operations = *vector->ops;
    operations.nvconst = [](double value, N_Vector out) { fill_lanes(out, [=] { return Lanes(value); }); };
    operations.nvscale = [](double factor, N_Vector in, N_Vector out) {
        fill_lanes(
            out, [=](Lanes x) { return factor * x; }, in);
    };
    operations.nvlinearsum = [](double left, N_Vector first, double right, N_Vector second, N_Vector out) {
        fill_lanes(
            out, [=](Lanes x, Lanes y) { return left * x + right * y; }, first, second);
    };
    operations.nvscaleaddmulti = [](int count, double* factors, N_Vector in, N_Vector* bases,
                                    N_Vector* outs) {
        for (int which = 0; which < count; ++which) {
            fill_lanes(
                outs[which], [factor = factors[which]](Lanes x, Lanes y) { return factor * x + y; }, in,
                bases[which]);
        }
        return 0;
    };
    operations.nvwrmsnorm = [](N_Vector in, N_Vector weights) {
        const std::span<const double> numbers = numbers_of(in);
        Lanes total = 0;
        for (std::size_t first = 0; first < numbers.size(); first += Lanes::width) {
            const Lanes weighted = Lanes::load(&numbers[first]) * Lanes::load(NV_DATA_S(weights) + first);
            total += weighted * weighted;
        }
        return std::sqrt(sum(total) / static_cast<double>(numbers.size()));
    };
}

/// CVODE integrates a whole point as one vector. Its Newton iterations take the states' Jacobian for the
/// derivatives too, as the simultaneous corrector of CVODES does, so one small matrix is inverted for all.
/// That spares it a vector of its own for each direction.
class Bdf final : public Solver {
public:
    explicit Bdf(const OdeSystem& system)
        : system_(system), size_(system.point_size()), matrix_(system.states * system.states),
          inverse_(matrix_), pivots_(system.states) {
        SUNContext context = nullptr;
#if SUNDIALS_VERSION_MAJOR >= 7
        SUNContext_Create(SUN_COMM_NULL, &context);
        SUNContext_ClearErrHandlers(context);
#else
        SUNContext_Create(nullptr, &context);
#endif
        context_.reset(context);
        vector_.reset(N_VNew_Serial(static_cast<sunindextype>(size_), context));
        newton_.reset(SUNLinSolNewEmpty(context));
        memory_.reset(CVodeCreate(CV_BDF, context));
        if (!vector_ || !newton_ || !memory_) {
            throw std::bad_alloc();
        }
        use_lanes(vector_.get());
        N_VConst(0, vector_.get());
        newton_->content = this;
        newton_->ops->gettype = [](SUNLinearSolver /*solver*/) { return SUNLINEARSOLVER_MATRIX_EMBEDDED; };
        newton_->ops->solve = [](SUNLinearSolver solver, SUNMatrix /*matrix*/, N_Vector out, N_Vector right,
                                 double /*tolerance*/) {
            return static_cast<Bdf*>(solver->content)->correct(numbers_of(right), numbers_of(out));
        };
        CVodeInit(memory_.get(), right_side, 0, vector_.get());
        CVodeSetUserData(memory_.get(), this);
        CVodeWFtolerances(memory_.get(), weigh);
        CVodeSetLinearSolver(memory_.get(), newton_.get(), nullptr);
        CVodeSetMaxHnilWarns(memory_.get(), -1);
        CVodeSetMaxErrTestFails(memory_.get(), 30);
#if SUNDIALS_VERSION_MAJOR < 7
        CVodeSetErrFile(memory_.get(), nullptr);
#endif
        for (std::size_t column = 0; column < system.states; ++column) {
            columns_.push_back(&matrix_[column * system.states]);
        }
    }

    Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                  std::span<double> points, bool /*last_resort*/) override {
        rates_ = &rates;
        inverted_at_ = {not_a_number, 0};
        const std::span<double> point = numbers_of(vector_.get());
        std::ranges::copy(start, point.begin());
        CVodeReInit(memory_.get(), 0, vector_.get());
        CVodeSetStopTime(memory_.get(), times.back());
        const auto most_steps = static_cast<long>(system_.steps + OdeSystem::steps_per_time * times.size());
        double reached = 0;
        for (std::size_t stop = 0; stop < times.size(); ++stop) {
            long steps = 0;
            CVodeGetNumSteps(memory_.get(), &steps);
            CVodeSetMaxNumSteps(memory_.get(), std::max(most_steps - steps, 1L));
            if (times[stop] > reached &&
                CVode(memory_.get(), times[stop], vector_.get(), &reached, CV_NORMAL) < 0) {
                return Outcome::failed;
            }
            std::ranges::copy(point, &points[stop * size_]);
        }
        return Outcome::solved;
    }

private:
    /// To CVODE, 1 is a failure that a shorter step may mend.
    static int right_side(double time, N_Vector point, N_Vector slope, void* self) {
        const std::span<double> numbers = numbers_of(slope);
        static_cast<Bdf*>(self)->rates_->evaluate(time, numbers_of(point), numbers);
        return std::isfinite(std::reduce(numbers.begin(), numbers.end())) ? 0 : 1;
    }

    /// CVODE bounds a mean over all numbers, the zeros among them, and its errors add up more than those of a
    /// Runge-Kutta method do.
    static int weigh(N_Vector point, N_Vector weights, void* self) {
        const auto& solver = *static_cast<Bdf*>(self);
        const double stricter =
            2 * std::sqrt(static_cast<double>(solver.size_) / static_cast<double>(solver.system_.states));
        solver.rates_->allowances(numbers_of(point), numbers_of(weights));
        fill_lanes(
            weights, [=](Lanes allowed) { return stricter / allowed; }, weights);
        return 0;
    }

    /// Finds the inverse of I - gamma J, by rows.
    bool invert(double time, std::span<const double> point, double gamma) {
        const std::size_t states = system_.states;
        const auto order = static_cast<sunindextype>(states);
        // Read by columns this is its transpose, so each solve gives a row of the inverse.
        rates_->jacobian(time, point, matrix_);
        for (std::size_t place = 0; place < matrix_.size(); ++place) {
            inverse_[place] = place % (states + 1) == 0 ? 1 : 0;
            matrix_[place] = inverse_[place] - gamma * matrix_[place];
        }
        if (SUNDlsMat_denseGETRF(columns_.data(), order, order, pivots_.data()) != 0) {
            return false;
        }
        for (std::size_t row = 0; row < states; ++row) {
            SUNDlsMat_denseGETRS(columns_.data(), order, pivots_.data(), &inverse_[row * states]);
        }
        inverted_at_ = {time, gamma};
        return true;
    }

    int correct(std::span<const double> right, std::span<double> out) {
        double time = 0;
        double gamma = 0;
        double unused = 0;
        std::array<N_Vector, 4> vectors{};
        void* self = nullptr;
        CVodeGetNonlinearSystemData(memory_.get(), &time, vectors.data(), &vectors[1], &vectors[2], &gamma,
                                    &unused, &vectors[3], &self);
        if (inverted_at_ != std::pair(time, gamma) && !invert(time, numbers_of(vectors[0]), gamma)) {
            return SUNLS_PACKAGE_FAIL_REC;
        }
        const std::size_t states = system_.states;
        std::ranges::fill(out.first(system_.first_derivative(0)), 0);
        for (std::size_t row = 0; row < states; ++row) {
            const double* factors = &inverse_[row * states];
            out[row] = std::inner_product(factors, factors + states, right.begin(), 0.0);
            for (std::size_t first = 0; first < OdeSystem::padded(system_.directions);
                 first += Lanes::width) {
                Lanes total = 0;
                for (std::size_t column = 0; column < states; ++column) {
                    total += factors[column] * Lanes::load(&right[system_.first_derivative(column) + first]);
                }
                total.store(&out[system_.first_derivative(row) + first]);
            }
        }
        return 0;
    }

    OdeSystem system_;
    std::size_t size_;
    Rates* rates_ = nullptr;
    std::vector<double> matrix_;
    std::vector<double> inverse_;
    std::vector<double*> columns_;
    std::vector<sunindextype> pivots_;
    /// The time and gamma.
    std::pair<double, double> inverted_at_;
    std::unique_ptr<std::remove_pointer_t<SUNContext>, Freeing<SUNContext_Free>> context_;
    std::unique_ptr<std::remove_pointer_t<N_Vector>, decltype(&N_VDestroy)> vector_{nullptr, N_VDestroy};
    std::unique_ptr<std::remove_pointer_t<SUNLinearSolver>, decltype(&SUNLinSolFreeEmpty)> newton_{
        nullptr, SUNLinSolFreeEmpty};
    std::unique_ptr<void, Freeing<CVodeFree>> memory_;
};

} // namespace
} // namespace credence::solvers

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(SolverDeclaration{
        .name = "bdf",
        .help = "Backward differentiation formulas, by the CVODE of SUNDIALS. For stiff systems, whose rates "
                "lie orders apart.",
        .rank = 30,
        .make = [](const OdeSystem& system) { return std::make_unique<solvers::Bdf>(system); }});
}
