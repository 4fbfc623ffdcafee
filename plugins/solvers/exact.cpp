#include <credence/plugin.hpp>
#include <credence/sdk/lanes.hpp>
#include <credence/solver.hpp>

#include <bit>

namespace credence::solvers {
namespace {

/// A number with its derivatives in some directions.
struct Sloped {
    double value;
    Lanes slopes;
};

/// total += left * right
CREDENCE_INLINE void add_product(Sloped& total, const Sloped& left, const Sloped& right) {
    total.value += left.value * right.value;
    total.slopes = total.slopes + left.value * right.slopes + right.value * left.slopes;
}

CREDENCE_INLINE void add_scaled(Sloped& total, double factor, const Sloped& number) {
    total.value += factor * number.value;
    total.slopes += factor * number.slopes;
}

/// y' = A y + b, by scaling and squaring. The map over one short step is squared again and again; a time is
/// then reached by some of those maps, and by a Taylor series for what is left. Only vectors are multiplied
/// for each time. `States` is 0 if it is not known in advance.
template <std::size_t States> class Exact final : public Solver {
public:
    explicit Exact(const OdeSystem& system)
        : system_(system), probe_(system.point_size()), slopes_((system.states + 1) * probe_.size()),
          rates_(map_size()), maps_((most_squarings + 1) * map_size()), spare_(3 * system.states) {}

    Outcome solve(Rates& rates, std::span<const double> start, std::span<const double> times,
                  std::span<double> points, bool last_resort) override {
        const double reach = read_rates(rates) * times.back() / short_reach;
        if (!std::isfinite(reach)) {
            return Outcome::failed;
        }
        // Each squaring doubles the rounding error.
        const int squarings = reach > 1 ? std::ilogb(reach) + 1 : 0;
        if (squarings > most_squarings || std::ldexp(1e-15, squarings) > system_.tolerance) {
            return last_resort ? Outcome::failed : Outcome::declined;
        }
        const double step = std::ldexp(times.back(), -squarings);
        double total = 0;
        for (std::size_t first = 0; first < std::max<std::size_t>(OdeSystem::padded(system_.directions), 1);
             first += Lanes::width) {
            prepare(first, step, squarings);
            for (std::size_t stop = 0; stop < times.size(); ++stop) {
                total += reach_time(start, first, times[stop], step,
                                    points.subspan(stop * start.size(), start.size()));
            }
        }
        return std::isfinite(total) ? Outcome::solved : Outcome::failed;
    }

private:
    /// Over a step of this norm, so many terms leave an error of 2e-14.
    static constexpr double short_reach = 0.125;
    static constexpr int terms = 8;
    static constexpr int most_squarings = 40;
    /// A state this large makes b vanish beside A y.
    static constexpr double huge = 0x1p300;

    /// It stays in registers if its size is known.
    class Vector {
    public:
        explicit Vector(Sloped* spare) : spare_(spare) {}
        Sloped& operator[](std::size_t state) { return States > 0 ? own_[state] : spare_[state]; }

    private:
        std::array<Sloped, std::max<std::size_t>(States, 1)> own_;
        Sloped* spare_;
    };

    [[nodiscard]] std::size_t states() const { return States > 0 ? States : system_.states; }
    /// A map is a matrix by columns, with its constant as the last.
    [[nodiscard]] std::size_t map_size() const { return states() * (states() + 1); }

    /// Finds the columns of A, times `huge`, and then b. Gives the norm of A.
    double read_rates(Rates& rates) {
        double norm = 0;
        for (std::size_t column = 0; column <= states(); ++column) {
            const std::span<double> slope = std::span(slopes_).subspan(column * probe_.size(), probe_.size());
            std::fill_n(probe_.begin(), states(), 0);
            if (column < states()) {
                probe_[column] = huge;
            }
            rates.evaluate(0, probe_, slope);
            double total = 0;
            for (std::size_t row = 0; row < states() && column < states(); ++row) {
                total += std::abs(slope[row]) / huge;
            }
            norm = total < norm ? norm : total;
        }
        return norm;
    }

    [[nodiscard]] Sloped element(const double* point, std::size_t state, std::size_t first) const {
        return {point[state], system_.directions > 0
                                  ? Lanes::load(point + system_.first_derivative(state) + first)
                                  : Lanes(0)};
    }

    /// out = map * in, with the map's constant if `affine`.
    CREDENCE_INLINE void apply(const Sloped* map, bool affine, Vector& in, Vector& out) const {
        for (std::size_t row = 0; row < states(); ++row) {
            Sloped total = affine ? map[states() * states() + row] : Sloped{0, 0};
            for (std::size_t column = 0; column < states(); ++column) {
                add_product(total, map[column * states() + row], in[column]);
            }
            out[row] = total;
        }
    }

    /// Moves a vector on by a short time, by Horner's rule.
    CREDENCE_INLINE void advance(Vector& vector, double time, bool affine) {
        static constexpr std::array<double, terms + 1> inverses{0,       1,       1.0 / 2, 1.0 / 3, 1.0 / 4,
                                                                1.0 / 5, 1.0 / 6, 1.0 / 7, 1.0 / 8};
        Vector sum(&spare_[states()]);
        Vector slope(&spare_[2 * states()]);
        copy(vector, sum);
        for (int term = terms; term > 0; --term) {
            apply(rates_.data(), affine, sum, slope);
            for (std::size_t row = 0; row < states(); ++row) {
                add_scaled(sum[row] = vector[row], time * inverses[term], slope[row]);
            }
        }
        copy(sum, vector);
    }

    template <class From, class To> CREDENCE_INLINE void copy(From&& from, To&& to) const {
        for (std::size_t row = 0; row < states(); ++row) {
            to[row] = from[row];
        }
    }

    /// The maps over 1, 2, 4, ... steps, for the directions from `first` on.
    void prepare(std::size_t first, double step, int squarings) {
        Vector vector(spare_.data());
        Vector image(&spare_[states()]);
        for (std::size_t column = 0; column <= states(); ++column) {
            for (std::size_t row = 0; row < states(); ++row) {
                add_scaled(rates_[column * states() + row] = {0, 0}, column < states() ? 1 / huge : 1,
                           element(&slopes_[column * probe_.size()], row, first));
            }
        }
        for (std::size_t column = 0; column <= states(); ++column) {
            for (std::size_t row = 0; row < states(); ++row) {
                vector[row] = {row == column ? 1.0 : 0.0, 0};
            }
            advance(vector, step, column == states());
            copy(vector, &maps_[column * states()]);
        }
        for (Sloped* map = maps_.data(); squarings-- > 0; map += map_size()) {
            for (std::size_t column = 0; column <= states(); ++column) {
                copy(map + column * states(), vector);
                apply(map, column == states(), vector, image);
                copy(image, map + map_size() + column * states());
            }
        }
    }

    /// Gives the sum of the states.
    double reach_time(std::span<const double> start, std::size_t first, double time, double step,
                      std::span<double> point) {
        Vector vector(spare_.data());
        Vector image(&spare_[states()]);
        for (std::size_t row = 0; row < states(); ++row) {
            vector[row] = element(start.data(), row, first);
        }
        const auto steps = static_cast<std::uint64_t>(time / step);
        advance(vector, time - static_cast<double>(steps) * step, true);
        for (std::uint64_t left = steps; left > 0; left &= left - 1) {
            apply(&maps_[std::countr_zero(left) * map_size()], true, vector, image);
            copy(image, vector);
        }
        double total = 0;
        std::fill_n(&point[system_.first_derivative(0) - OdeSystem::alignment], OdeSystem::alignment, 0);
        for (std::size_t row = 0; row < states(); ++row) {
            total += point[row] = vector[row].value;
            if (system_.directions > 0) {
                vector[row].slopes.store(&point[system_.first_derivative(row) + first]);
            }
        }
        return total;
    }

    OdeSystem system_;
    std::vector<double> probe_;
    std::vector<double> slopes_;
    std::vector<Sloped> rates_;
    std::vector<Sloped> maps_;
    std::vector<Sloped> spare_;
};

std::unique_ptr<Solver> make_exact(const OdeSystem& system) {
    switch (system.states) {
    case 1:
        return std::make_unique<Exact<1>>(system);
    case 2:
        return std::make_unique<Exact<2>>(system);
    case 3:
        return std::make_unique<Exact<3>>(system);
    default:
        return std::make_unique<Exact<0>>(system);
    }
}

} // namespace
} // namespace credence::solvers

CREDENCE_PLUGIN(plugin) {
    plugin.add(
        credence::SolverDeclaration{.name = "exact",
                                    .help = "The matrix exponential, for rates that are linear in the states "
                                            "and don't change with time, as a drug's compartments are.",
                                    .rank = 10,
                                    .linear_only = true,
                                    .make = credence::solvers::make_exact});
}
