#include "fit/sites.hpp"

#include <credence/sdk/algebra/dense.hpp>

#include <algorithm>
#include <map>
#include <numbers>

namespace credence::blocks {
namespace {

std::vector<Group> groups_of(const Structure& structure, const Use& use) {
    // A row of more numbers than this is no set of categories, but a series or a whole table.
    constexpr std::size_t widest = 16;
    const std::size_t rows = structure.model().terms()[use.term].rows;
    std::map<std::size_t, Group> by_length;
    std::size_t first = 0;
    for (const NodeId cut : use.cuts) {
        const std::size_t size = structure.node(cut).size;
        const std::size_t width = use.series == 1                             ? size
                                  : size % rows == 0 && size / rows <= widest ? size / rows
                                                                              : 1;
        for (std::size_t column = 0; column < width; ++column) {
            Indices& list = by_length[size / width].emplace_back();
            for (std::size_t element = column; element < size; element += width) {
                list.push_back(first + element);
            }
        }
        first += size;
    }
    std::vector<Group> groups;
    groups.reserve(by_length.size());
    for (auto& entry : by_length) {
        groups.push_back(std::move(entry.second));
    }
    return groups;
}

/// For each element: its row's curvature with each list of its group.
class Curvatures {
public:
    explicit Curvatures(std::span<const Group> groups) : groups_(groups) {
        for (const Group& group : groups) {
            width_ = std::max(width_, group.size());
            size_ += group.size() * group[0].size();
        }
        numbers_.resize(size_ * width_);
    }

    double& operator()(std::size_t element, std::size_t list) { return numbers_[element * width_ + list]; }

    /// Where the log density bends upwards, a slight bend the other way takes its place.
    void make_positive() {
        const auto positive = [&](double bend) {
            (bend > 0 ? down_ : up_) += std::abs(bend);
            return bend > 0 ? bend : -0.01 * bend;
        };
        if (width_ == 1) {
            std::ranges::transform(numbers_, numbers_.begin(), positive);
            return;
        }
        for (const Group& group : groups_) {
            algebra::Square matrix(group.size());
            for (std::size_t row = 0; row < group[0].size(); ++row) {
                each_pair(group, [&](std::size_t first, std::size_t second) {
                    matrix(first, second) =
                        ((*this)(group[first][row], second) + (*this)(group[second][row], first)) / 2;
                });
                const std::vector<double> bends =
                    algebra::diagonalize(matrix).value_or(std::vector<double>());
                each_pair(group, [&](std::size_t first, std::size_t second) {
                    double& total = (*this)(group[first][row], second) = 0;
                    for (std::size_t axis = 0; axis < bends.size(); ++axis) {
                        total += matrix(first, axis) * positive(bends[axis]) * matrix(second, axis);
                    }
                });
            }
        }
    }

    /// Follows `make_positive`. Less than this share is the error of the differences.
    [[nodiscard]] bool bent_upwards() const { return up_ > 1e-3 * down_; }

    /// As normals whose log densities have these slopes at these centres.
    void add_to(Weights& weights, std::span<const double> centres, std::span<const double> slopes) {
        std::vector<std::pair<const Group*, std::size_t>> homes(size_);
        for (const Group& group : groups_) {
            for (const Indices& list : group) {
                for (std::size_t row = 0; row < list.size(); ++row) {
                    homes[list[row]] = {&group, row};
                }
            }
        }
        const std::size_t first = weights.pulls.size();
        for (std::size_t element = 0; element < size_; ++element) {
            const auto [group, row] = homes[element];
            double pull = slopes[element];
            for (std::size_t list = 0; list < group->size(); ++list) {
                const std::uint32_t other = (*group)[list][row];
                weights.elements.push_back(
                    {static_cast<std::uint32_t>(first + other), (*this)(element, list)});
                pull += (*this)(element, list) * centres[other];
            }
            weights.end_row(pull);
        }
    }

    [[nodiscard]] std::size_t size() const { return size_; }

private:
    template <class Visit> static void each_pair(const Group& group, Visit visit) {
        for (std::size_t first = 0; first < group.size(); ++first) {
            for (std::size_t second = 0; second < group.size(); ++second) {
                visit(first, second);
            }
        }
    }

    std::span<const Group> groups_;
    std::size_t width_ = 1;
    std::size_t size_ = 0;
    double down_ = 0;
    double up_ = 0;
    std::vector<double> numbers_;
};

} // namespace

void add_unit_sites(const Structure& structure, const Selection& selection, Weights& weights) {
    for (const Use& use : selection.uses()) {
        const std::vector<Group> groups = use.normal ? std::vector<Group>() : groups_of(structure, use);
        Curvatures curvatures(groups);
        for (const Group& group : groups) {
            for (std::size_t list = 0; list < group.size(); ++list) {
                for (const std::uint32_t element : group[list]) {
                    curvatures(element, list) = 1;
                }
            }
        }
        const std::vector<double> zeros(curvatures.size());
        curvatures.add_to(weights, zeros, zeros);
    }
}

Sites::Sites(const Structure& structure, const Selection& selection, const Use& use)
    : groups_(groups_of(structure, use)) {
    for (const NodeId cut : use.cuts) {
        const Node& node = structure.node(cut);
        if (node.operation == Operation::parameter && selection.block_of(node.parameter)->of_log) {
            std::generate_n(std::back_inserter(logged_), node.size,
                            [next = numbers_.size()]() mutable { return next++; });
        }
        numbers_.resize(numbers_.size() + node.size);
    }
    gradient_.resize(numbers_.size());
    std::vector<Operand> cuts;
    std::size_t first = 0;
    for (const NodeId cut : use.cuts) {
        const std::size_t size = structure.node(cut).size;
        cuts.push_back({std::span(numbers_).subspan(first, size), std::span(gradient_).subspan(first, size)});
        first += size;
    }
    piece_ = structure.piece(use.term, use.cuts, cuts);
}

bool Sites::find_gradient(std::span<const double> values, std::span<const double> centres,
                          std::span<const double> steps) {
    std::ranges::transform(centres, steps, numbers_.begin(), std::plus());
    std::ranges::fill(gradient_, 0);
    for (const std::uint32_t element : logged_) {
        numbers_[element] = std::exp(numbers_[element]);
    }
    const double density = piece_->evaluate(values);
    for (const std::uint32_t element : logged_) {
        gradient_[element] *= numbers_[element];
    }
    return std::isfinite(density) &&
           std::ranges::all_of(gradient_, [](double slope) { return std::isfinite(slope); });
}

// By Stein's lemma and the Gauss-Hermite rule of three points, which lie sqrt(3) sd apart. Rows don't act on
// each other, so all take their steps at once.
bool Sites::add_to(Weights& weights, std::span<const double> values, std::span<const double> centres,
                   std::span<const double> sds) {
    std::vector<double> steps(size());
    if (!find_gradient(values, centres, steps)) {
        return false;
    }
    const std::vector<double> at_centre = gradient_;
    std::vector<double> slopes = at_centre;
    Curvatures curvatures(groups_);
    for (const Group& group : groups_) {
        for (std::size_t list = 0; list < group.size(); ++list) {
            const auto step_by = [&](double reach) {
                std::ranges::fill(steps, 0);
                for (const std::uint32_t element : group[list]) {
                    steps[element] = reach * std::max(sds[element], 1e-6 * std::abs(centres[element]));
                }
                return find_gradient(values, centres, steps);
            };
            std::vector<double> below;
            // A step may leave the range of an argument.
            bool within = false;
            for (int tries = 0; tries < 8 && !within; ++tries) {
                const double reach = std::ldexp(std::numbers::sqrt3, -2 * tries);
                within = step_by(-reach);
                below = gradient_;
                within = within && step_by(reach);
            }
            if (!within) {
                return false;
            }
            for (const Indices& others : group) {
                for (std::size_t row = 0; row < others.size(); ++row) {
                    const std::uint32_t other = others[row];
                    const double step = steps[group[list][row]];
                    curvatures(other, list) = step > 0 ? (below[other] - gradient_[other]) / (2 * step) : 0;
                    slopes[other] += (below[other] + gradient_[other] - 2 * at_centre[other]) / 6;
                }
            }
        }
    }
    curvatures.make_positive();
    concave_ = concave_ && !curvatures.bent_upwards();
    curvatures.add_to(weights, centres, slopes);
    return true;
}

} // namespace credence::blocks
