#include "graph/graph_figure.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace credence::causal {
namespace {

constexpr std::size_t most_nodes = 120;
constexpr std::size_t most_edges = 400;
/// In pixels.
constexpr double layer_height = 64;
constexpr double half_box = 11;
constexpr double gap = 14;

/// A node, or a bend that carries a long arrow through a layer.
struct Spot {
    std::size_t layer = 0;
    double width = 0;
    double x = 0;
    Nodes above{};
    Nodes below{};

    [[nodiscard]] double y() const { return layer_height * static_cast<double>(layer) + 2 * half_box; }
};

std::string label_of(const std::string& name) {
    constexpr std::size_t longest = 28;
    std::size_t end = std::min(name.size(), longest);
    while (end < name.size() && (static_cast<unsigned char>(name[end]) & 0xC0U) == 0x80U) {
        ++end;
    }
    return end < name.size() ? name.substr(0, end) + "…" : name;
}

/// Sugiyama's scheme: layers, then sweeps that move each spot to the mean of its neighbours.
class Layout {
public:
    explicit Layout(const Dag& dag) : spots(dag.size()) {
        assign_layers(dag);
        for (Node node = 0; node < dag.size(); ++node) {
            spots[node].width = 16 + 7.2 * static_cast<double>(label_of(dag.name(node)).size());
            for (const Node parent : dag.parents(node)) {
                add_route(parent, node);
            }
        }
        for (Node spot = 0; spot < spots.size(); ++spot) {
            layers_.resize(std::max(layers_.size(), spots[spot].layer + 1));
            layers_[spots[spot].layer].push_back(spot);
        }
        for (int sweep = 0; sweep < 24; ++sweep) {
            for (std::size_t step = 0; step < layers_.size(); ++step) {
                const bool downwards = sweep % 2 == 0;
                const bool both = sweep >= 16;
                place(layers_[downwards ? step : layers_.size() - 1 - step], downwards || both,
                      !downwards || both);
            }
        }
    }

    std::vector<Spot> spots;
    /// The spots of each arrow.
    std::vector<Nodes> routes;

private:
    void assign_layers(const Dag& dag) {
        for (const Node node : dag.order()) {
            for (const Node parent : dag.parents(node)) {
                spots[node].layer = std::max(spots[node].layer, spots[parent].layer + 1);
            }
        }
        for (auto node = dag.order().rbegin(); node != dag.order().rend(); ++node) {
            if (dag.children(*node).size() > dag.parents(*node).size()) {
                spots[*node].layer = SIZE_MAX;
                for (const Node child : dag.children(*node)) {
                    spots[*node].layer = std::min(spots[*node].layer, spots[child].layer - 1);
                }
            }
        }
    }

    void add_route(Node from, Node to) {
        Nodes route{from};
        for (std::size_t layer = spots[from].layer + 1; layer < spots[to].layer; ++layer) {
            route.push_back(spots.size());
            spots.push_back({layer, gap});
        }
        route.push_back(to);
        for (std::size_t place = 1; place < route.size(); ++place) {
            spots[route[place - 1]].below.push_back(route[place]);
            spots[route[place]].above.push_back(route[place - 1]);
        }
        routes.push_back(std::move(route));
    }

    void place(Nodes& layer, bool by_above, bool by_below) {
        for (const Node index : layer) {
            Spot& spot = spots[index];
            const Nodes linked = joined(by_above ? spot.above : Nodes(), by_below ? spot.below : Nodes());
            spot.x = linked.empty() ? spot.x : 0;
            for (const Node other : linked) {
                spot.x += spots[other].x / static_cast<double>(linked.size());
            }
        }
        std::ranges::stable_sort(layer, {}, [&](Node spot) { return spots[spot].x; });
        // The nearest places that don't overlap, by pooling adjacent violators.
        struct Pool {
            double sum;
            double count;
        };
        std::vector<Pool> pools;
        std::vector<double> offsets;
        double edge = 0;
        for (const Node index : layer) {
            offsets.push_back(edge + spots[index].width / 2);
            edge += spots[index].width + gap;
            Pool pool{spots[index].x - offsets.back(), 1};
            for (; !pools.empty() && pools.back().sum / pools.back().count > pool.sum / pool.count;
                 pools.pop_back()) {
                pool = {pool.sum + pools.back().sum, pool.count + pools.back().count};
            }
            pools.push_back(pool);
        }
        std::size_t next = 0;
        for (const Pool& pool : pools) {
            for (const std::size_t end = next + static_cast<std::size_t>(pool.count); next < end; ++next) {
                spots[layer[next]].x = pool.sum / pool.count + offsets[next];
            }
        }
    }

    std::vector<Nodes> layers_;
};

bool runs_along(const std::vector<Path>& paths, Node from, Node to) {
    return std::any_of(paths.begin(), paths.end(), [&](const Path& path) {
        return std::adjacent_find(path.begin(), path.end(), [&](Node left, Node right) {
                   return std::minmax(left, right) == std::minmax(from, to);
               }) != path.end();
    });
}

/// The roles that occur, as a colour scale and its legend.
class Legend {
public:
    std::string use(const std::string& role, const char* colour) {
        if (domain_.find(json_text(role)) == std::string::npos) {
            domain_ += (domain_.empty() ? "" : ",") + json_text(role);
            range_ += (range_.empty() ? "" : ",") + json_text(colour);
        }
        return role;
    }

    [[nodiscard]] std::string channel(bool shown) const {
        return fmt::format(
            R"({{"field": "role", "type": "nominal", "scale": {{"domain": [{}], "range": [{}]}}, "legend": {}}})",
            domain_, range_,
            shown && domain_.find("\",\"") != std::string::npos ? R"({"title": null, "orient": "bottom"})"
                                                                : "null");
    }

private:
    std::string domain_;
    std::string range_;
};

constexpr const char* specification = R"({{
  "width": {0}, "height": {1}, "view": {{"stroke": null}},
  "encoding": {{
    "x": {{"field": "x", "type": "quantitative", "axis": null, "scale": {{"domain": [0, {0}], "nice": false}}}},
    "y": {{"field": "y", "type": "quantitative", "axis": null, "scale": {{"domain": [{1}, 0], "nice": false}}}}}},
  "resolve": {{"scale": {{"fill": "independent", "stroke": "independent"}}}},
  "layer": [
    {{"transform": [{{"filter": "datum.part == 'line'"}}], "mark": {{"type": "rule", "strokeWidth": 1.6}},
     "encoding": {{"x2": {{"field": "x2"}}, "y2": {{"field": "y2"}}, "stroke": {2}{5}}}}},
    {{"transform": [{{"filter": "datum.part == 'head'"}}],
     "mark": {{"type": "point", "shape": "M0 -1L0.7 1L-0.7 1Z", "size": 90, "opacity": 1, "strokeWidth": 0}},
     "encoding": {{"angle": {{"field": "angle", "type": "quantitative", "scale": null}}, "fill": {3}}}}},
    {{"transform": [{{"filter": "datum.part == 'box'"}}],
     "mark": {{"type": "rect", "cornerRadius": 6, "stroke": "#777777", "strokeWidth": 1,
              "strokeDash": {{"expr": "datum.role == 'latent' ? [3, 3] : [1, 0]"}}}},
     "encoding": {{"x2": {{"field": "x2"}}, "y2": {{"field": "y2"}}, "fill": {4}}}}},
    {{"transform": [{{"filter": "datum.part == 'name'"}}], "mark": {{"type": "text", "fontSize": 12, "color": "#111111"}},
     "encoding": {{"text": {{"field": "name"}}}}}}]}})";

/// The legend of a size would show dots, so the caption explains it.
constexpr const char* by_strength = R"(,
    "size": {"field": "strength", "type": "quantitative", "scale": {"domain": [0, 1], "range": [0.2, 3]},
      "legend": null},
    "tooltip": {"field": "strength", "type": "quantitative", "format": ".0%"})";

void draw_arrow(Table& table, const std::vector<Spot>& spots, const Nodes& route, const std::string& role,
                double strength) {
    // An arrow meets a box on the side that it comes from, so that several heads stay apart.
    const auto meeting = [](const Spot& spot, const Spot& other) {
        return spot.x + (spot.width / 2 - 6) * std::tanh((other.x - spot.x) / 120);
    };
    for (std::size_t place = 1; place < route.size(); ++place) {
        const Spot& from = spots[route[place - 1]];
        const Spot& to = spots[route[place]];
        const bool last = place + 1 == route.size();
        const double from_x = place == 1 ? meeting(from, to) : from.x;
        const double from_y = from.y() + half_box;
        double to_x = last ? meeting(to, from) : to.x;
        double to_y = to.y() - half_box;
        if (last) {
            const double angle = std::atan2(to_x - from_x, from_y - to_y);
            to_x -= 5 * std::sin(angle);
            to_y += 5 * std::cos(angle);
            table.rows.push_back(
                {"head", role, "", to_x, to_y, 0, 0, angle * 180 / std::numbers::pi, strength});
        } else {
            table.rows.push_back({"line", role, "", to_x, to_y, to_x, to.y() + half_box, 0, strength});
        }
        table.rows.push_back({"line", role, "", from_x, from_y, to_x, to_y, 0, strength});
    }
}

} // namespace

void add_graph_figure(Results& results, const Dag& dag, const Marks& marks, std::string title,
                      std::string caption) {
    if (!results.wants_figures || dag.size() > most_nodes || dag.edge_count() > most_edges) {
        return;
    }
    caption += marks.strengths.empty() ? "" : " The wider an arrow, the more of the resamples have it.";
    Layout layout(dag);
    double left = infinity;
    for (const Spot& spot : layout.spots) {
        left = std::min(left, spot.x - spot.width / 2 - gap);
    }
    double width = 0;
    double height = 0;
    for (Spot& spot : layout.spots) {
        spot.x -= left;
        width = std::max(width, spot.x + spot.width / 2 + gap);
        height = std::max(height, spot.y() + 2 * half_box);
    }
    Table table{"graph", {"part", "role", "name", "x", "y", "x2", "y2", "angle", "strength"}};
    Legend arrows;
    for (const Nodes& route : layout.routes) {
        const auto on = [&](const std::vector<Path>& paths) {
            return runs_along(paths, route[0], route.back());
        };
        draw_arrow(table, layout.spots, route,
                   on(marks.open)         ? arrows.use("open path", "#d55e00")
                   : on(marks.causal)     ? arrows.use("causal path", "#009e73")
                   : on(marks.unoriented) ? arrows.use("either direction", "#e69f00")
                                          : arrows.use("arrow", "#888888"),
                   marks.strengths.empty() ? 1 : marks.strengths.at({route[0], route.back()}));
    }
    Legend boxes;
    for (Node node = 0; node < dag.size(); ++node) {
        const std::string role = contains(marks.first.nodes, node) ? boxes.use(marks.first.role, "#a6dcc5")
                                 : contains(marks.second.nodes, node)
                                     ? boxes.use(marks.second.role, "#a9d3f0")
                                 : contains(marks.given.nodes, node) ? boxes.use(marks.given.role, "#f6dd8c")
                                 : dag.latent(node)                  ? boxes.use("latent", "#ffffff")
                                                                     : boxes.use("observed", "#e8e8e8");
        const Spot& spot = layout.spots[node];
        table.rows.push_back({"box", role, "", spot.x - spot.width / 2, spot.y() - half_box,
                              spot.x + spot.width / 2, spot.y() + half_box, 0, 1.0});
        table.rows.push_back({"name", role, label_of(dag.name(node)), spot.x, spot.y(), 0, 0, 0, 1.0});
    }
    results.figures.push_back(
        {std::move(title), std::move(caption),
         fmt::format(fmt::runtime(specification), std::ceil(width), height, arrows.channel(true),
                     arrows.channel(false), boxes.channel(true), marks.strengths.empty() ? "" : by_strength),
         std::move(table)});
}

} // namespace credence::causal
