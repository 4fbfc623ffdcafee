#include "model/rewrite/rows.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>
#include <unordered_set>

namespace credence {
namespace {

/// The data that one row of a computation depends on: `bytes` bytes per row.
struct Fingerprint {
    const void* start;
    std::size_t bytes;

    [[nodiscard]] std::string_view of(std::size_t row) const {
        return {static_cast<const char*>(start) + row * bytes, bytes};
    }

    /// Stirs the row into a hash, whose high bits are the best mixed. Its bytes are a multiple of four.
    [[nodiscard]] std::uint64_t hash(std::size_t row, std::uint64_t hash) const {
        for (std::size_t byte = 0; byte < bytes; byte += sizeof(std::uint32_t)) {
            std::uint32_t word = 0;
            std::memcpy(&word, of(row).data() + byte, sizeof word);
            hash = (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15U;
        }
        return hash;
    }
};

/// Gives nothing if some source may differ in every row.
std::optional<std::vector<Fingerprint>> fingerprints(const Graph& graph, std::vector<RowSource> pending) {
    std::vector<Fingerprint> found;
    std::set<NodeId> seen;
    while (!pending.empty()) {
        const auto [id, width] = pending.back();
        pending.pop_back();
        const Node& node = graph[id];
        if (node.size == 1 || !seen.insert(id).second) {
            continue;
        }
        if (node.fixed()) {
            found.push_back({node.numbers().data(), width * sizeof(double)});
        } else if (node.operation == Operation::gather) {
            found.push_back({node.indices.data(), width * sizeof(std::uint32_t)});
        } else if (node.elementwise) {
            for (const NodeId input : node.inputs) {
                pending.push_back({input, width});
            }
        } else if (is_design_product(graph, node)) {
            pending.push_back({node.inputs[0], width * node.indices[1]});
        } else {
            return std::nullopt;
        }
    }
    return found;
}

} // namespace

bool is_design_product(const Graph& graph, const Node& node) {
    return node.operation == Operation::product && graph[node.inputs[0]].fixed() && node.indices[2] == 1;
}

// Rows that are alike have one hash, so those whose hashes begin with zeros are a fair sample of the groups.
std::size_t estimate_groups(const Graph& graph, std::span<const RowSource> sources, std::size_t rows) {
    constexpr std::size_t least_sample = 16384;
    const auto parts = fingerprints(graph, {sources.begin(), sources.end()});
    if (!parts) {
        return rows;
    }
    const std::size_t stride = std::max<std::size_t>(rows / least_sample, 1);
    std::unordered_set<std::uint64_t> sample;
    for (std::size_t row = 0; row < rows; ++row) {
        std::uint64_t hash = 0;
        for (const Fingerprint& part : *parts) {
            hash = part.hash(row, hash);
        }
        if (hash <= UINT64_MAX / stride) {
            sample.insert(hash);
        }
    }
    return sample.size() * stride;
}

Grouping group_rows(const Graph& graph, std::span<const RowSource> sources, std::size_t rows) {
    const auto parts = fingerprints(graph, {sources.begin(), sources.end()});
    if (!parts || rows == 1) {
        return {all_indices(rows), all_indices(rows)};
    }
    std::vector<std::uint64_t> hashes(rows);
    for (const Fingerprint& part : *parts) {
        for (std::size_t row = 0; row < rows; ++row) {
            hashes[row] = part.hash(row, hashes[row]);
        }
    }
    const auto same = [&](std::uint32_t left, std::uint32_t right) {
        return hashes[left] == hashes[right] &&
               std::all_of(parts->begin(), parts->end(),
                           [&](const Fingerprint& part) { return part.of(left) == part.of(right); });
    };
    // Open addressing, at most half full.
    constexpr std::uint32_t vacant = UINT32_MAX;
    const int bits = std::bit_width(rows) + 1;
    Indices groups(std::size_t{1} << bits, vacant);
    Grouping grouping;
    grouping.group_of_row.reserve(rows);
    for (std::uint32_t row = 0; row < rows; ++row) {
        std::size_t slot = hashes[row] >> (64 - bits);
        while (groups[slot] != vacant && !same(grouping.first_rows[groups[slot]], row)) {
            slot = (slot + 1) & (groups.size() - 1);
        }
        if (groups[slot] == vacant) {
            groups[slot] = grouping.first_rows.size();
            grouping.first_rows.push_back(row);
        }
        grouping.group_of_row.push_back(groups[slot]);
    }
    return grouping;
}

NodeId RowSelector::select(const RowSource& source) {
    if (rows_.size() * source.width == graph_[source.node].size && consecutive(rows_)) {
        return source.node;
    }
    if (source.width == 1) {
        return select_elements(source.node);
    }
    return RowSelector(graph_, elements_of_rows(rows_, source.width)).select_elements(source.node);
}

NodeId RowSelector::select_elements(NodeId id) {
    const Node& node = graph_[id];
    if (node.size == 1) {
        return id;
    }
    if (const auto known = selected_.find(id); known != selected_.end()) {
        return known->second;
    }
    NodeId result = 0;
    if (node.fixed()) {
        result = consecutive(rows_) && !rows_.empty()
                     ? graph_.slice(id, rows_[0], rows_.size())
                     : graph_.constant(share(items_at(node.numbers(), rows_)));
    } else if (node.elementwise) {
        auto inputs = mapped(node.inputs, [&](NodeId input) { return select_elements(input); });
        result = graph_.repeat(id, std::move(inputs));
    } else if (is_design_product(graph_, node)) {
        result = graph_.product(select({node.inputs[0], node.indices[1]}), node.inputs[1], node.indices[1]);
    } else {
        result = graph_.gather(id, rows_);
    }
    return selected_[id] = result;
}

} // namespace credence
