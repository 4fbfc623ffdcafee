#pragma once

#include <credence/sdk/lanes.hpp>
#include <credence/solver.hpp>

#include <array>
#include <vector>

namespace credence::solvers {

/// A number with its derivatives in some directions.
struct Sloped {
    double value;
    Lanes slopes;
};

/// total += left * right
CREDENCE_INLINE void add_product(Sloped& total, const Sloped& left, const Sloped& right) {
    total.value += left.value * right.value;
    total.slopes += left.value * right.slopes + right.value * left.slopes;
}

CREDENCE_INLINE void add_scaled(Sloped& total, double factor, const Sloped& number) {
    total.value += factor * number.value;
    total.slopes += factor * number.slopes;
}

/// y' = A y + b, with the derivatives of A and b in as many directions as fill Lanes. `States` is 0 if their
/// number is not known in advance.
template <std::size_t States> class LinearRates {
public:
    /// One number for each state. It stays in registers if their number is known, and else uses `spare`.
    class Vector {
    public:
        explicit Vector(Sloped* spare = nullptr) : spare_(spare) {}
        Sloped& operator[](std::size_t state) { return States > 0 ? own_[state] : spare_[state]; }

    private:
        std::array<Sloped, std::max<std::size_t>(States, 1)> own_;
        Sloped* spare_;
    };

    explicit LinearRates(const OdeSystem& system)
        : system_(system), probe_(system.point_size()), slopes_((system.states + 1) * probe_.size()),
          map_(map_size()) {}

    [[nodiscard]] std::size_t states() const { return States > 0 ? States : system_.states; }
    /// A map is a matrix by columns, with its constant as the last.
    [[nodiscard]] std::size_t map_size() const { return states() * (states() + 1); }
    [[nodiscard]] const Sloped* map() const { return map_.data(); }
    [[nodiscard]] const Sloped& operator()(std::size_t row, std::size_t column) const {
        return map_[column * states() + row];
    }

    /// Gives the norm of A.
    double read(Rates& rates) {
        double norm = 0;
        for (std::size_t column = 0; column <= states(); ++column) {
            const std::span<double> slope = std::span(slopes_).subspan(column * probe_.size(), probe_.size());
            for (std::size_t state = 0; state < states(); ++state) {
                probe_[state] = state == column ? huge : 0;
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

    /// Follows `read`. All below is then for the directions from `first` on.
    void choose_directions(std::size_t first) {
        first_ = first;
        for (std::size_t column = 0; column <= states(); ++column) {
            for (std::size_t row = 0; row < states(); ++row) {
                Sloped number = load(&slopes_[column * probe_.size()], row);
                if (column < states()) {
                    add_scaled(number, -1, load(&slopes_[states() * probe_.size()], row));
                    number = {number.value / huge, number.slopes * (1 / huge)};
                }
                map_[column * states() + row] = number;
            }
        }
    }

    [[nodiscard]] Sloped load(const double* point, std::size_t state) const {
        return {point[state], system_.directions > 0
                                  ? Lanes::load(point + system_.first_derivative(state) + first_)
                                  : Lanes(0)};
    }

    /// Gives the sum of the states.
    CREDENCE_INLINE double store(Vector& vector, double* point) const {
        double total = 0;
        std::fill_n(point + system_.first_derivative(0) - OdeSystem::alignment, OdeSystem::alignment, 0);
        for (std::size_t row = 0; row < states(); ++row) {
            total += point[row] = vector[row].value;
            if (system_.directions > 0) {
                vector[row].slopes.store(point + system_.first_derivative(row) + first_);
            }
        }
        return total;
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

    template <class From, class To> CREDENCE_INLINE void copy(From&& from, To&& to) const {
        for (std::size_t row = 0; row < states(); ++row) {
            to[row] = from[row];
        }
    }

private:
    /// A state this large leaves A y all its digits beside b.
    static constexpr double huge = 0x1p300;

    OdeSystem system_;
    std::size_t first_ = 0;
    std::vector<double> probe_;
    std::vector<double> slopes_;
    std::vector<Sloped> map_;
};

} // namespace credence::solvers
