#include "neighbourhood.hpp"

#include <credence/config.hpp>
#include <credence/detail/lists.hpp>

#include <map>
#include <unordered_map>

namespace credence::families {
namespace {

/// Each row's place along the axis.
Indices areas_in(const Given& column, const Axis& axis) {
    const auto plain = [](const std::string& label) {
        const std::optional<double> number = parse_number(label);
        return number ? number_text(*number) : label;
    };
    std::unordered_map<std::string, std::uint32_t> places;
    for (std::uint32_t place = 0; place < axis.size; ++place) {
        places.emplace(axis.label(place), place);
    }
    for (std::uint32_t place = 0; place < axis.size; ++place) {
        places.emplace(plain(axis.label(place)), place);
    }
    return mapped(column.values.value_or(std::span<const double>()), [&](double level) {
        const std::string& label = column.levels->labels[static_cast<std::size_t>(level)];
        const auto found = places.find(places.contains(label) ? label : plain(label));
        if (found == places.end()) {
            throw InputError(column.position,
                             "the neighbour '" + label + "' is not among the parameter's areas",
                             "for an area without data, add a row with an empty outcome, or list it under "
                             "the data's `levels`");
        }
        return found->second;
    });
}

/// A pair may be listed either way round, or both ways.
std::vector<Indices> neighbours_of(const Axis& axis, const Given& from, const Given& to) {
    if (from.shape.size() != to.shape.size()) {
        throw InputError(to.position, "the two columns of neighbours differ in length",
                         "each row is one pair");
    }
    const Indices firsts = areas_in(from, axis);
    const Indices seconds = areas_in(to, axis);
    std::vector<Indices> neighbours(axis.size);
    for (std::size_t pair = 0; pair < firsts.size(); ++pair) {
        if (firsts[pair] == seconds[pair]) {
            throw InputError(to.position,
                             "pair " + std::to_string(pair + 1) + " makes '" + axis.label(firsts[pair]) +
                                 "' its own neighbour",
                             "leave it out; an island needs no pair");
        }
        neighbours[firsts[pair]].push_back(seconds[pair]);
        neighbours[seconds[pair]].push_back(firsts[pair]);
    }
    return mapped(neighbours, distinct<std::uint32_t>);
}

double total_over(const Indices& areas, std::span<const double> field) {
    double total = 0;
    for (const std::uint32_t area : areas) {
        total += field[area];
    }
    return total;
}

} // namespace

Neighbourhood::Neighbourhood(const Axis& axis, const Given& from, const Given& to, bool scaled)
    : parents_(axis.size, none), children_(axis.size), scales_(axis.size, 1) {
    const std::vector<Indices> neighbours = neighbours_of(axis, from, to);
    find_parts(neighbours);
    std::vector<Entry> pinned;
    for (std::uint32_t area = 0, next = 0; area < size(); ++area) {
        const bool is_root = parents_[area] == none && !neighbours[area].empty();
        coordinates_.push_back(is_root ? none : next++);
        precision_.push_back({area, area, std::max(static_cast<double>(neighbours[area].size()), 1.0)});
        for (const std::uint32_t other : neighbours[area]) {
            if (other < area) {
                precision_.push_back({area, other, -1});
            }
        }
        pinned.push_back({area, area, is_root ? 1.0 : 0.0});
    }
    std::ranges::copy(precision_, std::back_inserter(pinned));
    pinned_ = std::make_unique<algebra::SparseCholesky>(size(), pinned);
    // By the matrix-tree theorem, that determinant counts the spanning trees.
    half_log_determinant_ = pinned_->log_determinant() / 2 + log_jacobian();
    const std::vector<double> scales = scaled ? scales_of_parts() : std::vector<double>();
    for (std::size_t part = 0; part < scales.size(); ++part) {
        half_log_determinant_ += static_cast<double>(parts_[part].size() - 1) * std::log(scales[part]) / 2;
        for (const std::uint32_t area : parts_[part]) {
            scales_[area] = scales[part];
        }
    }
    for (Entry& entry : precision_) {
        entry.value *= scales_[entry.row];
    }
}

void Neighbourhood::find_parts(const std::vector<Indices>& neighbours) {
    for (std::uint32_t root = 0; root < size(); ++root) {
        if (parents_[root] != none || neighbours[root].empty()) {
            continue;
        }
        Indices& part = parts_.emplace_back(1, root);
        for (std::size_t next = 0; next < part.size(); ++next) {
            for (const std::uint32_t other : neighbours[part[next]]) {
                if (other != root && parents_[other] == none) {
                    children_[parents_[other] = part[next]].push_back(other);
                    part.push_back(other);
                }
            }
        }
    }
}

// The field is the pinned one less its mean, which gives its variances (Riebler and others 2016,
// section 3.2).
std::vector<double> Neighbourhood::scales_of_parts() const {
    const std::vector<double> variances = pinned_->inverse_diagonal();
    std::vector<double> with_sum(size(), 1);
    pinned_->solve(with_sum);
    return mapped(parts_, [&](const Indices& part) {
        const auto count = static_cast<double>(part.size());
        const double of_mean = total_over(part, with_sum) / (count * count);
        double total = 0;
        for (const std::uint32_t area : part) {
            total += std::log(variances[area] - 2 * with_sum[area] / count + of_mean);
        }
        return std::exp(total / count);
    });
}

double Neighbourhood::log_jacobian() const {
    return total_of(mapped(parts_, [](const Indices& part) { return std::log(part.size()) / 2; }));
}

void Neighbourhood::multiply(std::span<const double> field, std::span<double> out) const {
    // Each area's own entry comes before all others that name it.
    for (const auto [row, column, value] : precision_) {
        if (row == column) {
            out[row] = value * field[row];
        } else {
            out[row] += value * field[column];
            out[column] += value * field[row];
        }
    }
}

void Neighbourhood::centre(std::span<double> field) const {
    for (const Indices& part : parts_) {
        const double mean = total_over(part, field) / static_cast<double>(part.size());
        for (const std::uint32_t area : part) {
            field[area] -= mean;
        }
    }
}

void Neighbourhood::draw(Random& random, std::span<double> field) const {
    random.fill_normal(field);
    pinned_->correlate(field);
    centre(field);
    std::ranges::transform(field, scales_, field.begin(),
                           [](double value, double scale) { return value / std::sqrt(scale); });
}

void Neighbourhood::reflect(std::span<double> field) const {
    for (const Indices& part : parts_) {
        const double root = std::sqrt(static_cast<double>(part.size()));
        const double amount = (field[part[0]] - total_over(part, field) / root) / (root - 1);
        for (const std::uint32_t area : part) {
            field[area] += amount;
        }
        field[part[0]] -= amount * root;
    }
}

void Neighbourhood::expand(std::span<const double> coordinates, std::span<double> field) const {
    std::ranges::transform(coordinates_, field.begin(),
                           [&](std::uint32_t place) { return place != none ? coordinates[place] : 0; });
    reflect(field);
}

void Neighbourhood::project(std::span<double> field, std::span<double> coordinates) const {
    reflect(field);
    for (std::size_t area = 0; area < size(); ++area) {
        if (coordinates_[area] != none) {
            coordinates[coordinates_[area]] = field[area];
        }
    }
}

std::vector<Gaussian::Loading> Neighbourhood::flows_of(std::uint32_t area) const {
    auto loadings = mapped(children_[area], [&](std::uint32_t child) {
        return Gaussian::Loading{coordinates_[child], Gaussian::unit, -1};
    });
    if (coordinates_[area] != none) {
        loadings.push_back({coordinates_[area]});
    }
    return loadings;
}

std::vector<Gaussian::Entry> Neighbourhood::precision_of_flows() const {
    std::map<std::pair<std::uint32_t, std::uint32_t>, double> sums;
    for (const auto [row, column, value] : precision_) {
        for (const Gaussian::Loading& one : flows_of(row)) {
            for (const Gaussian::Loading& other : flows_of(column)) {
                // An entry off Q's diagonal stands for its mirror image too.
                const double times =
                    one.latent == other.latent ? (row == column ? 1 : 2) : (row == column ? 0.5 : 1);
                sums[std::minmax(one.latent, other.latent)] += times * value * one.factor * other.factor;
            }
        }
    }
    return mapped(sums, [](const auto& sum) {
        return Gaussian::Entry{sum.first.second, sum.first.first, Gaussian::unit, sum.second};
    });
}

void Neighbourhood::to_flows(std::span<double> numbers) const {
    std::vector<double> field(size());
    expand(numbers, field);
    for (const Indices& part : parts_) {
        for (std::size_t place = part.size(); place-- > 1;) {
            field[parents_[part[place]]] += field[part[place]];
            numbers[coordinates_[part[place]]] = field[part[place]];
        }
    }
}

} // namespace credence::families
