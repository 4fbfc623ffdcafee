#include "algebra/ordering.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>

namespace credence::blocks {

Indices fill_reducing_order(std::size_t size, std::span<const Pattern::Pair> pairs) {
    std::vector<Eigen::Triplet<float>> triplets;
    triplets.reserve(pairs.size() + size);
    for (const auto& [first, second] : pairs) {
        triplets.emplace_back(first, second, 1);
    }
    for (std::size_t column = 0; column < size; ++column) {
        triplets.emplace_back(column, column, 1);
    }
    Eigen::SparseMatrix<float> matrix(static_cast<Eigen::Index>(size), static_cast<Eigen::Index>(size));
    matrix.setFromTriplets(triplets.begin(), triplets.end());
    Eigen::AMDOrdering<int>::PermutationType order;
    Eigen::AMDOrdering<int>()(matrix, order);
    return {order.indices().begin(), order.indices().end()};
}

std::size_t cut_chains(std::span<std::uint32_t> order, std::span<const Pattern::Pair> pairs, std::size_t size,
                       std::size_t pieces) {
    constexpr std::size_t shortest_piece = 4;
    // The link to a piece's joint fades along it. In longer pieces it can stick at a subnormal number, which
    // is slow.
    constexpr std::size_t longest_piece = 256;
    std::vector<bool> inside(size);
    for (const std::uint32_t column : order) {
        inside[column] = true;
    }
    std::vector<Indices> neighbours(size);
    for (const auto& [first, second] : pairs) {
        if (inside[first] && inside[second]) {
            neighbours[first].push_back(second);
            neighbours[second].push_back(first);
        }
    }
    std::vector<Indices> chains;
    for (std::uint32_t end = 0; end < size; ++end) {
        Indices chain = neighbours[end].size() == 1 ? Indices{end, neighbours[end][0]} : Indices();
        while (!chain.empty() && neighbours[chain.back()].size() == 2) {
            const Indices& both = neighbours[chain.back()];
            chain.push_back(both[both[0] == chain[chain.size() - 2] ? 1 : 0]);
        }
        if (chain.size() > shortest_piece * pieces && neighbours[chain.back()].size() == 1 &&
            end < chain.back()) {
            chains.push_back(std::move(chain));
        }
    }
    // So many chains fill the lanes by themselves.
    if (chains.size() >= pieces) {
        return 0;
    }
    Indices interior;
    Indices joints;
    for (const Indices& chain : chains) {
        const std::size_t count = pieces * (1 + chain.size() / (pieces * longest_piece));
        const std::size_t length = chain.size() / count;
        for (std::size_t place = 0; place < chain.size(); ++place) {
            (place % length == 0 || place >= length * count ? joints : interior).push_back(chain[place]);
            inside[chain[place]] = false;
        }
    }
    const auto others = std::stable_partition(order.begin(), order.end(),
                                              [&](std::uint32_t column) -> bool { return inside[column]; });
    std::ranges::copy(joints, std::ranges::copy(interior, others).out);
    return joints.size();
}

} // namespace credence::blocks
