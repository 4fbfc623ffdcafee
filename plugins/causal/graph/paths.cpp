#include "graph/paths.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <queue>

namespace credence::causal {
namespace {

constexpr std::size_t unreached = SIZE_MAX;

Nodes neighbours(const Dag& dag, Node node) {
    Nodes all = dag.parents(node);
    all.insert(all.end(), dag.children(node).begin(), dag.children(node).end());
    return all;
}

/// Steps from each node to the nearest of `to`, in either direction and never through `barred`.
std::vector<std::size_t> distances(const Dag& dag, const Nodes& to, const Flags& barred) {
    std::vector<std::size_t> distance(dag.size(), unreached);
    Nodes queue = to;
    for (const Node node : to) {
        distance[node] = 0;
    }
    for (std::size_t head = 0; head < queue.size(); ++head) {
        for (const Node next : barred[queue[head]] ? Nodes() : neighbours(dag, queue[head])) {
            if (distance[next] == unreached) {
                distance[next] = distance[queue[head]] + 1;
                queue.push_back(next);
            }
        }
    }
    return distance;
}

} // namespace

// A breadth-first search over nodes and the ways of entering them. The shortest open walk repeats no node.
std::optional<Path> open_path(const Dag& dag, const Nodes& from, const Nodes& to, const Nodes& given) {
    struct Visit {
        Node node;
        bool from_parent;
        std::size_t previous;
    };
    const Flags is_given = dag.flags(given);
    const Flags is_end = dag.flags(to);
    const Flags opens = dag.ancestors(given);
    Flags seen(2 * dag.size());
    std::vector<Visit> visits;
    const auto enter = [&](const Nodes& nodes, bool from_parent, std::size_t previous) {
        for (const Node node : nodes) {
            if (const std::size_t state = 2 * node + (from_parent ? 1 : 0); !seen[state]) {
                seen[state] = true;
                visits.push_back({node, from_parent, previous});
            }
        }
    };
    enter(from, false, unreached);
    for (std::size_t head = 0; head < visits.size(); ++head) {
        const Visit visit = visits[head];
        if (is_end[visit.node]) {
            Path path;
            for (std::size_t place = head; place != unreached; place = visits[place].previous) {
                path.push_back(visits[place].node);
            }
            std::reverse(path.begin(), path.end());
            return path;
        }
        if (visit.from_parent ? opens[visit.node] : !is_given[visit.node]) {
            enter(dag.parents(visit.node), false, head);
        }
        if (!is_given[visit.node]) {
            enter(dag.children(visit.node), true, head);
        }
    }
    return std::nullopt;
}

// Separation among the ancestors of both is separation in their moral graph, where each family is joined up.
std::optional<Nodes> nearest_separator(const Dag& dag, Node from, Node to, const Flags& usable) {
    const Flags among = dag.ancestors({from, to});
    const auto reach = [&](Node start, const Flags& walls) {
        Flags reached = dag.flags({start});
        Flags entered(dag.size());
        for (Nodes pending{start}; !pending.empty();) {
            Nodes heads = dag.children(pending.back());
            heads.push_back(pending.back());
            pending.pop_back();
            for (const Node head : heads) {
                for (const Node member :
                     among[head] && !entered[head] ? joined(dag.parents(head), {head}) : Nodes()) {
                    if (!reached[member] && !walls[member]) {
                        pending.push_back(member);
                    }
                    reached[member] = true;
                }
                entered[head] = true;
            }
        }
        return reached;
    };
    Flags walls = reach(from, usable);
    if (walls[to]) {
        return std::nullopt;
    }
    for (Node node = 0; node < dag.size(); ++node) {
        walls[node] = walls[node] && usable[node] && node != from;
    }
    Nodes separator = members(reach(to, walls));
    std::erase_if(separator, [&](Node node) { return !walls[node]; });
    return separator;
}

PathList list_paths(const Dag& dag, const Nodes& from, const Nodes& to, std::size_t most) {
    constexpr std::size_t most_work = 2'000'000;
    const Flags is_start = dag.flags(from);
    const std::vector<std::size_t> distance = distances(dag, to, is_start);
    // Beginnings of paths, by the least length that they can reach, and then by what is left to go.
    std::multimap<std::pair<std::size_t, std::size_t>, Path> begun;
    std::size_t work = 0;
    const auto extend = [&](Path path, Node next) {
        if (distance[next] != unreached) {
            path.push_back(next);
            work += path.size() + 10;
            const std::pair key{path.size() + distance[next], distance[next]};
            begun.emplace(key, std::move(path));
        }
    };
    for (const Node start : from) {
        extend({}, start);
    }
    PathList list;
    while (!begun.empty() && list.paths.size() <= most && work < most_work) {
        const Path path = std::move(begun.extract(begun.begin()).mapped());
        if (distance[path.back()] == 0) {
            list.paths.push_back(path);
            continue;
        }
        for (const Node next : neighbours(dag, path.back())) {
            if (!is_start[next] && !contains(path, next)) {
                extend(path, next);
            }
        }
    }
    list.complete = begun.empty() && list.paths.size() <= most;
    list.paths.resize(std::min(list.paths.size(), most));
    return list;
}

Path directed_path(const Dag& dag, const Nodes& from, const Nodes& to) {
    Nodes previous(dag.size(), unreached);
    Flags seen = dag.flags(from);
    Nodes queue = from;
    for (std::size_t head = 0; head < queue.size(); ++head) {
        if (contains(to, queue[head])) {
            Path path;
            for (Node node = queue[head]; node != unreached; node = previous[node]) {
                path.push_back(node);
            }
            std::reverse(path.begin(), path.end());
            return path;
        }
        for (const Node child : dag.children(queue[head])) {
            if (!seen[child]) {
                seen[child] = true;
                previous[child] = queue[head];
                queue.push_back(child);
            }
        }
    }
    return {};
}

std::string path_text(const Dag& dag, const Path& path) {
    std::string text = dag.name(path[0]);
    for (std::size_t place = 1; place < path.size(); ++place) {
        text += (dag.has_edge(path[place - 1], path[place]) ? " -> " : " <- ") + dag.name(path[place]);
    }
    return text;
}

PathReading read_path(const Dag& dag, const Path& path, const Nodes& given) {
    PathReading reading;
    const auto note = [&](const std::string& clause) {
        reading.reason += (reading.reason.empty() ? "" : "; ") + clause;
    };
    Nodes forks;
    Nodes chains;
    for (std::size_t place = 1; place + 1 < path.size(); ++place) {
        const Node node = path[place];
        const std::string& name = dag.name(node);
        const bool into_from_left = dag.has_edge(path[place - 1], node);
        const bool into_from_right = dag.has_edge(path[place + 1], node);
        if (into_from_left && into_from_right) {
            const Path down = directed_path(dag, {node}, given);
            if (down.empty()) {
                return {false,
                        fmt::format("the collider {} blocks it, as {}", name,
                                    dag.children(node).empty() ? "it is not given"
                                                               : "neither it nor any effect of it is given")};
            }
            reading.openers = joined(reading.openers, {down.back()});
            note(down.size() == 1 ? fmt::format("the collider {} is given, which opens it", name)
                                  : fmt::format("the collider {} is opened by its effect {}, which is given",
                                                name, dag.name(down.back())));
        } else if (const bool fork = !into_from_left && !into_from_right; contains(given, node)) {
            return {false,
                    fmt::format("the {} at {} is given, which blocks it", fork ? "fork" : "chain", name)};
        } else {
            (fork ? forks : chains).push_back(node);
        }
    }
    if (!forks.empty()) {
        note(fmt::format("the {} at {} {} not given", forks.size() > 1 ? "forks" : "fork",
                         dag.in_words(forks), forks.size() > 1 ? "are" : "is"));
    }
    if (!chains.empty()) {
        note(fmt::format("the chain through {} is not given", dag.in_words(chains)));
    }
    if (path.size() == 2) {
        note("nothing can block a single arrow");
    }
    return reading;
}

} // namespace credence::causal
