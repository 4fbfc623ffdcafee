#include "algebra/pattern.hpp"

#include "algebra/ordering.hpp"

#include <algorithm>
#include <numeric>

#include <boost/iterator/counting_iterator.hpp>
#include <credence/detail/lists.hpp>
#include <credence/sdk/lanes.hpp>

namespace credence::blocks {
namespace {

using Columns = std::vector<Indices>;

/// Nanoseconds for one multiplication of a dense factorisation and its derivative, at best.
constexpr double vector_cost = 0.08;

std::size_t padded(std::size_t count) {
    constexpr std::size_t widest = 8;
    return (count + widest - 1) / widest * widest;
}

Indices inverse_of(const Indices& order) {
    Indices ranks(order.size());
    for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
        ranks[order[rank]] = rank;
    }
    return ranks;
}

/// A coefficient meets a good share of all columns. It costs far less as a dense column than as links.
/// Gives how many are left before those.
std::size_t put_crowded_last(Indices& order, std::span<const Pattern::Pair> pairs, std::size_t size) {
    Indices degrees(size);
    for (const auto& [first, second] : pairs) {
        ++degrees[first];
        ++degrees[second];
    }
    Indices sorted = degrees;
    std::ranges::sort(sorted);
    const std::size_t crowded = std::max<std::size_t>(size / 8, std::size_t{3} * sorted[size / 2]);
    const auto is_sparse = [&](std::uint32_t column) { return degrees[column] <= crowded; };
    return std::stable_partition(order.begin(), order.end(), is_sparse) - order.begin();
}

/// The rows of each column of the factor, rising: its own, and those of its children in the elimination tree.
std::optional<Columns> filled_in(std::span<const Pattern::Pair> pairs, const Indices& ranks, double budget) {
    Columns columns(ranks.size());
    for (const auto& [first, second] : pairs) {
        const auto [column, row] = std::minmax(ranks[first], ranks[second]);
        columns[column].push_back(row);
    }
    for (Indices& rows : columns) {
        rows = distinct(std::move(rows));
        budget -= vector_cost * static_cast<double>(rows.size() * rows.size()) / 2;
        if (budget < 0) {
            return std::nullopt;
        }
        if (!rows.empty()) {
            Indices& parent = columns[rows[0]];
            parent.insert(parent.end(), rows.begin() + 1, rows.end());
        }
    }
    return columns;
}

std::span<const std::uint32_t> links_of(const Indices& rows, std::size_t sparse) {
    return {rows.begin(), std::ranges::lower_bound(rows, sparse)};
}

/// Sorts the first `count` columns by their height in the elimination tree, which keeps the fill. Like
/// columns then lie side by side, and those that fill in come last. Among those of one link, each parent's
/// first child comes before any second child, so that neighbours have neighbouring parents.
void sort_by_height(Indices& order, Columns& columns, std::size_t count) {
    struct Key {
        std::uint32_t height = 0;
        std::uint32_t sibling = 0;
        std::int64_t parent = 0;
        std::int64_t children = 0;
        std::uint32_t column = 0;

        auto operator<=>(const Key&) const = default;
    };
    std::vector<Key> keys(order.size());
    for (std::size_t rank = 0; rank < count; ++rank) {
        keys[rank].column = order[rank];
        if (const auto links = links_of(columns[rank], count); !links.empty()) {
            Key& parent = keys[links[0]];
            parent.height = std::max(parent.height, keys[rank].height + 1);
            keys[rank].sibling = links.size() == 1 ? -(--parent.children) : 0;
        }
    }
    Indices sorted_ranks(count);
    std::iota(sorted_ranks.begin(), sorted_ranks.end(), 0);
    std::ranges::sort(sorted_ranks, {}, [&](std::uint32_t rank) { return keys[rank].height; });
    const Indices before = order;
    Indices places(count);
    // From the top down, since children follow their parents' order.
    for (std::size_t end = count, first = count; end > 0; end = first) {
        while (first > 0 && keys[sorted_ranks[first - 1]].height == keys[sorted_ranks[end - 1]].height) {
            const std::uint32_t rank = sorted_ranks[--first];
            keys[rank].parent = keys[rank].sibling > 0 ? places[columns[rank][0]] : 0;
        }
        std::ranges::sort(std::span(sorted_ranks).subspan(first, end - first), {},
                          [&](std::uint32_t rank) { return keys[rank]; });
        for (std::size_t place = first; place < end; ++place) {
            places[sorted_ranks[place]] = place;
            order[place] = before[sorted_ranks[place]];
        }
    }
    const Indices ranks = inverse_of(order);
    Columns sorted(columns.size());
    for (std::size_t rank = 0; rank < columns.size(); ++rank) {
        Indices& rows = sorted[ranks[before[rank]]] = std::move(columns[rank]);
        std::ranges::transform(rows, rows.begin(), [&](std::uint32_t row) { return ranks[before[row]]; });
        std::ranges::sort(rows);
    }
    columns = std::move(sorted);
}

/// With `cut`, the columns of two links are those of chains, which are wide.
double cost_of(const Columns& columns, std::size_t sparse, bool cut) {
    // Beyond this the dense columns leave the cache.
    constexpr double cached = 300;
    const auto dense = static_cast<double>(columns.size() - sparse + 1);
    double cost = static_cast<double>(padded(sparse)) * (2 + dense * (0.5 + vector_cost * dense / 2)) +
                  dense * (15 + dense * (1 + vector_cost * dense * (dense < cached ? 0.5 : 1.5)));
    for (std::size_t column = 0; column < sparse; ++column) {
        const auto links = static_cast<double>(links_of(columns[column], sparse).size());
        cost += links * (4 + links + 1.5 * dense) / (links == 1 ? 2 : links == 2 && cut ? 5 : 1);
    }
    return cost;
}

/// Whether the columns from this one on fill Lanes with the same links, to consecutive rows beyond them all.
bool may_be_wide(const Columns& columns, std::size_t sparse, std::uint32_t column) {
    const auto links = links_of(columns[column], sparse);
    bool wide = !links.empty() && column + Lanes::width <= links[0];
    for (std::uint32_t lane = 1; wide && lane < Lanes::width; ++lane) {
        wide =
            std::ranges::equal(links_of(columns[column + lane], sparse), links,
                               [&](std::uint32_t own, std::uint32_t first) { return own == first + lane; });
    }
    return wide && std::ranges::adjacent_find(links, [](std::uint32_t row, std::uint32_t next) {
                       return next < row + Lanes::width;
                   }) == links.end();
}

/// Lays out the links of `count` columns that go together, and those that they fill in.
void lay_out_links(Pattern& pattern, const Columns& columns, std::uint32_t column, std::uint32_t count,
                   std::uint32_t first) {
    const std::size_t links = links_of(columns[column], pattern.sparse).size();
    for (std::uint32_t lane = 0; lane < count; ++lane) {
        pattern.runs[column + lane] = {first + lane, count, static_cast<std::uint32_t>(links)};
        for (std::size_t link = 0; link < links; ++link) {
            pattern.rows[first + link * count + lane] = columns[column + lane][link];
        }
    }
}

/// For each pair of a column's links, the link that joins their rows, `lane` columns on.
Indices targets_of(const Pattern& pattern, std::span<const std::uint32_t> links, std::uint32_t lane) {
    Indices targets;
    for (std::size_t first = 0; first < links.size(); ++first) {
        for (const std::uint32_t second : links.subspan(first + 1)) {
            targets.push_back(pattern.slot(links[first] + lane, second + lane) - pattern.first_link() - lane);
        }
    }
    return targets;
}

// From the last column back, as a column is wide only if what it fills in lies side by side.
void link(Pattern& pattern, const Columns& columns) {
    std::vector<std::pair<std::uint32_t, bool>> groups;
    std::uint32_t end = 0;
    for (std::uint32_t column = 0; column < pattern.sparse;
         column += groups.back().second ? Lanes::width : 1) {
        groups.emplace_back(column, may_be_wide(columns, pattern.sparse, column));
        end += links_of(columns[column], pattern.sparse).size() * (groups.back().second ? Lanes::width : 1);
    }
    pattern.rows.resize(end);
    pattern.runs.resize(pattern.sparse);
    while (!groups.empty()) {
        const auto [column, wide] = groups.back();
        groups.pop_back();
        const auto links = links_of(columns[column], pattern.sparse);
        const Indices targets = targets_of(pattern, links, 0);
        if (wide && !std::ranges::all_of(indices(Lanes::width), [&](std::size_t lane) {
                return targets_of(pattern, links, lane) == targets;
            })) {
            for (std::uint32_t lane = 0; lane < Lanes::width; ++lane) {
                groups.emplace_back(column + lane, false);
            }
            continue;
        }
        const std::uint32_t count = wide ? Lanes::width : 1;
        end -= links.size() * count;
        lay_out_links(pattern, columns, column, count, end);
        if (!links.empty()) {
            pattern.linked.push_back(
                {column, end, static_cast<std::uint32_t>(end + links.size() * count), wide});
            pattern.targets.insert(pattern.targets.end(), targets.rbegin(), targets.rend());
        }
    }
    std::ranges::reverse(pattern.linked);
    std::ranges::reverse(pattern.targets);
}

} // namespace

std::optional<Pattern> Pattern::of(std::size_t size, std::vector<Pair> pairs, const Indices& trailing,
                                   double budget) {
    std::erase_if(pairs, [](const Pair& pair) { return pair.first == pair.second; });
    pairs = distinct(std::move(pairs));
    Indices order = fill_reducing_order(size, pairs);
    std::erase_if(order, [&](std::uint32_t column) { return contains(trailing, column); });
    const std::size_t quiet = put_crowded_last(order, pairs, size);
    const std::size_t joints = cut_chains(std::span(order).first(quiet), pairs, size, Lanes::width);
    const std::size_t most_sparse = order.size();
    order.insert(order.end(), trailing.begin(), trailing.end());
    std::optional<Columns> columns = filled_in(pairs, inverse_of(order), budget);
    if (!columns) {
        return std::nullopt;
    }
    sort_by_height(order, *columns, quiet - joints);

    Pattern pattern{.place = inverse_of(order), .cost = cost_of(*columns, 0, false)};
    for (std::size_t fewer = 0; fewer < most_sparse; fewer += 1 + fewer / 32) {
        const std::size_t dense = size - most_sparse + fewer;
        if (vector_cost * std::pow(dense, 3) / 2 > pattern.cost) {
            break;
        }
        if (const double cost = cost_of(*columns, most_sparse - fewer, joints > 0); cost < pattern.cost) {
            pattern.cost = cost;
            pattern.sparse = most_sparse - fewer;
        }
    }
    if (pattern.cost > budget) {
        return std::nullopt;
    }
    pattern.dense = size - pattern.sparse + 1;
    pattern.stride = padded(pattern.sparse);
    pattern.dense_stride = padded(pattern.dense);
    for (std::uint32_t& place : pattern.place) {
        place += place < pattern.sparse ? 0 : pattern.stride - pattern.sparse;
    }
    link(pattern, *columns);
    return pattern;
}

std::uint32_t Pattern::slot(std::uint32_t first, std::uint32_t second) const {
    const auto [column, row] = std::minmax(first, second);
    if (column >= stride) {
        return first_dense() + (column - stride) * dense_stride + row - stride;
    }
    if (row >= stride) {
        return stride * (1 + row - stride) + column;
    }
    if (row == column) {
        return column;
    }
    const Run run = runs[column];
    const auto is_before = [&, row = row](std::uint32_t one) {
        return rows[run.first + one * run.step] < row;
    };
    const std::uint32_t link =
        *std::partition_point(boost::counting_iterator<std::uint32_t>(0),
                              boost::counting_iterator<std::uint32_t>(run.count), is_before);
    return first_link() + run.first + std::size_t{link} * run.step;
}

} // namespace credence::blocks
