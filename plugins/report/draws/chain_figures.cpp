#include "draws/figures.hpp"
#include "draws/panels.hpp"

#include <credence/detail/lists.hpp>
#include <credence/sdk/figure.hpp>
#include <credence/sdk/statistics/autocovariance.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace credence::report {
namespace {

using Elements = std::span<const Element* const>;

constexpr std::size_t most_chains = 8;
constexpr std::size_t trace_bins = 200;

constexpr const char* trace_panel = R"({"title": $2, "height": 96,
  "transform": [{"filter": "datum.panel == $0"}],
  "encoding": {"x": {"field": "draw", "type": "quantitative", "title": "draw", "scale": {"nice": false, "zero": false}}},
  "layer": [
    {"transform": [{"filter": "datum.kind == 'trace'"}], "mark": {"type": "line", "strokeWidth": 1, "opacity": 0.8},
     "encoding": {"y": {"field": "value", "type": "quantitative", "title": $1, "scale": {"zero": false}},
                  "color": {"field": "chain", "type": "nominal"}}},
    {"transform": [{"filter": "datum.kind == 'stuck'"}],
     "mark": {"type": "rule", "color": "black", "strokeWidth": 3, "strokeCap": "round"},
     "encoding": {"x2": {"field": "end"}, "y": {"field": "value", "type": "quantitative"}}},
    {"transform": [{"filter": "datum.kind == 'divergent'"}], "mark": {"type": "rule", "style": "fault"},
     "encoding": {"y": {"value": 96}, "y2": {"value": 88}}}]})";

constexpr const char* chain_density_panel = R"({"height": 84, "transform": [{"filter": "datum.panel == $0"}],
  "mark": {"type": "line", "strokeWidth": 1.3},
  "encoding": {"x": {"field": "value", "type": "quantitative", "title": $1, "scale": {"zero": false, "nice": false}},
               "y": {"field": "density", "type": "quantitative", "axis": {"labels": false, "ticks": false, "grid": false}},
               "color": {"field": "chain", "type": "nominal"}}})";

constexpr const char* rank_panel =
    R"({"title": $1, "height": $2, "transform": [{"filter": "datum.panel == $0"}],
  "encoding": {"y": {"field": "top", "type": "quantitative", "title": "share, by chain", "scale": {"domain": [0, $3], "nice": false},
                     "axis": {"labels": false, "ticks": false, "grid": false, "domain": false}}},
  "layer": [
    {"mark": "rect",
     "encoding": {"x": {"field": "from", "type": "quantitative", "title": "rank", "axis": {"format": "%", "values": [0, 0.5, 1]}},
                  "x2": {"field": "to"}, "y2": {"field": "base"}, "color": {"field": "chain", "type": "nominal"}}},
    {"transform": [{"filter": "datum.from == 0"}], "mark": {"type": "rule", "color": "black", "strokeDash": [2, 2]},
     "encoding": {"y": {"field": "even", "type": "quantitative"}}}]})";

constexpr const char* lag_panel =
    R"({"title": $1, "height": 84, "transform": [{"filter": "datum.panel == $0"}],
  "mark": {"type": "line", "strokeWidth": 1.3},
  "encoding": {"x": {"field": "lag", "type": "quantitative", "scale": {"nice": false}},
               "y": {"field": "correlation", "type": "quantitative", "scale": {"domain": [$2, 1], "nice": false}},
               "color": {"field": "chain", "type": "nominal"}}})";

constexpr const char* energy_panel =
    R"({"title": $1, "height": 84, "transform": [{"filter": "datum.panel == $0"}],
  "mark": {"type": "area", "opacity": 0.5},
  "encoding": {"x": {"field": "value", "type": "quantitative", "title": "energy", "scale": {"nice": false}},
               "y": {"field": "density", "type": "quantitative", "stack": null,
                     "axis": {"labels": false, "ticks": false, "grid": false}},
               "color": {"field": "kind", "type": "nominal", "title": null, "scale": {"range": ["#8a929b", "#1f5f8b"]}}}})";

/// All the chains, or else those whose means of the worst element lie farthest from its median.
std::vector<std::size_t> shown_chains(const Fit& fit, const Element& worst) {
    const std::vector<double> values = fit.values(worst);
    const Chains chains{values, fit.draws.chains()};
    const auto distances = mapped(indices(chains.count), [&](std::size_t chain) {
        return is_constant(chains.chain(chain)) ? infinity
                                                : std::abs(mean(chains.chain(chain)) - worst.median);
    });
    std::vector<std::size_t> shown = highest_first(distances);
    shown.resize(std::min(most_chains, shown.size()));
    std::sort(shown.begin(), shown.end());
    return shown;
}

/// The draws of the elements in one figure, and the chains that it shows.
struct Selection {
    Selection(const Fit& of, Elements chosen)
        : fit(of), elements(chosen), shown(shown_chains(of, *chosen[0])) {}

    /// `add` puts the rows of one panel in the table, and gives its specification.
    using Panel = std::function<std::string(std::size_t panel, const Chains&, Table&)>;
    [[nodiscard]] Figure figure(std::string title, std::string caption, Table table, std::size_t columns,
                                const Panel& add) const {
        std::vector<std::string> panels;
        for (std::size_t panel = 0; panel < elements.size(); ++panel) {
            const std::vector<double> values = fit.values(*elements[panel]);
            panels.push_back(add(panel, {values, fit.draws.chains()}, table));
        }
        if (shown.size() < fit.draws.chains()) {
            caption +=
                fmt::format(" These are the {} most unusual of {} chains.", shown.size(), fit.draws.chains());
        }
        return {std::move(title), std::move(caption), grid(panels, columns), std::move(table)};
    }
    [[nodiscard]] std::string name(std::size_t panel) const { return json_text(elements[panel]->name); }

    const Fit& fit;
    Elements elements;
    std::vector<std::size_t> shown;
};

/// The lowest and highest draw of each bin, in order: the picture that all the draws would give.
std::vector<std::size_t> extremes(std::span<const double> chain) {
    const std::size_t bins = std::min(trace_bins, chain.size());
    std::vector<std::size_t> places{0};
    for (std::size_t bin = 0; bin < bins; ++bin) {
        const auto [least, greatest] = std::minmax_element(chain.data() + bin * chain.size() / bins,
                                                           chain.data() + (bin + 1) * chain.size() / bins);
        places.push_back(std::min(least, greatest) - chain.data());
        places.push_back(std::max(least, greatest) - chain.data());
    }
    places.push_back(chain.size() - 1);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
}

/// The first and last places of the stays at one value that are far longer than the chain's usual stay.
std::vector<std::pair<std::size_t, std::size_t>> stuck_stretches(std::span<const double> chain) {
    std::vector<std::pair<std::size_t, std::size_t>> stays;
    for (std::size_t place = 0; place < chain.size(); ++place) {
        if (place == 0 || chain[place] != chain[place - 1]) {
            stays.emplace_back(place, place);
        }
        stays.back().second = place;
    }
    const std::size_t shortest =
        std::max<std::size_t>(20, std::min(15 * chain.size() / stays.size(), chain.size() / 4));
    std::erase_if(stays, [&](const auto& stay) { return stay.second - stay.first + 1 < shortest; });
    std::ranges::stable_sort(stays, std::greater(),
                             [](const auto& stay) { return stay.second - stay.first; });
    stays.resize(std::min(stays.size(), trace_bins));
    return stays;
}

/// The draws at which any chain diverged, but for those that a neighbour's mark would cover.
std::vector<std::size_t> divergent_draws(const Fit& fit) {
    const std::size_t length = fit.draws.length();
    auto draws = mapped(fit.divergent, [&](std::size_t place) { return place % length; });
    std::sort(draws.begin(), draws.end());
    const auto covered = [&](std::size_t left, std::size_t right) {
        return left * 2 * trace_bins / length == right * 2 * trace_bins / length;
    };
    draws.erase(std::unique(draws.begin(), draws.end(), covered), draws.end());
    return draws;
}

/// The first place of the stretch in which some chain moves least.
std::size_t stillest(const Chains& chains, std::size_t stretch) {
    std::pair least{infinity, std::size_t{0}};
    for (std::size_t chain = 0; chain < chains.count; ++chain) {
        for (std::size_t first = 0; first + stretch <= chains.length(); first += stretch / 2) {
            least = std::min(least, std::pair(variance(chains.chain(chain).subspan(first, stretch)), first));
        }
    }
    return least.second;
}

Figure close_up(const Selection& selection) {
    constexpr std::size_t window = 400;
    constexpr std::size_t stretch = 50;
    return selection.figure(
        "Traces, close up",
        "Every draw of the stretch in which some chain moved least. A long trace would hide one that sticks "
        "there.",
        {"traces", {"panel", "kind", "chain", "draw", "end", "value"}}, 2,
        [&](std::size_t panel, const Chains& chains, Table& table) {
            const std::size_t middle = stillest(chains, stretch) + stretch / 2;
            const std::size_t first =
                std::clamp(middle, window / 2, chains.length() - window / 2) - window / 2;
            for (const std::size_t chain : selection.shown) {
                for (std::size_t draw = first; draw < first + window; ++draw) {
                    table.rows.push_back({panel, "trace", chain + 1, draw + 1, 0,
                                          coarse(chains.chain(chain)[draw], selection.elements[panel]->sd)});
                }
            }
            return fill(trace_panel, {std::to_string(panel), selection.name(panel),
                                      mixing_title(*selection.elements[panel])});
        });
}

Figure chain_densities(const Selection& selection) {
    return selection.figure(
        "Densities by chain",
        "Each chain's own estimate of the posterior. The curves should nearly coincide.",
        {"densities", {"panel", "chain", "value", "density"}}, 4,
        [&](std::size_t panel, const Chains& chains, Table& table) {
            std::vector<std::vector<Point>> curves;
            double peak = 0;
            for (const std::size_t chain : selection.shown) {
                peak = std::max(peak, peak_of(curves.emplace_back(density_of(chains.chain(chain)))));
            }
            for (std::size_t place = 0; place < curves.size(); ++place) {
                if (curves[place].size() == 1) {
                    curves[place].push_back({curves[place][0].x, peak > 0 ? peak : 1});
                }
                for (const Point& point : curves[place]) {
                    table.rows.push_back({panel, selection.shown[place] + 1, point.x, point.y});
                }
            }
            return fill(chain_density_panel, {std::to_string(panel), selection.name(panel)});
        });
}

/// The share of a chain's draws in each bin of the ranks among all draws. Ties spread over their ranks.
std::vector<double> rank_shares(std::span<const double> chain, std::span<const double> sorted,
                                std::size_t bins) {
    std::vector<double> shares(bins);
    const double per_bin = static_cast<double>(sorted.size()) / static_cast<double>(bins);
    for (const double value : chain) {
        const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
        const double from = static_cast<double>(first - sorted.begin()) / per_bin;
        const double to = static_cast<double>(last - sorted.begin()) / per_bin;
        for (auto bin = static_cast<std::size_t>(from); bin < bins && static_cast<double>(bin) < to; ++bin) {
            const auto edge = static_cast<double>(bin);
            shares[bin] += (std::min(to, edge + 1) - std::max(from, edge)) / (to - from) /
                           static_cast<double>(chain.size());
        }
    }
    return shares;
}

Figure ranks(const Selection& selection) {
    constexpr std::size_t bins = 20;
    const std::size_t count = selection.shown.size();
    return selection.figure(
        "Ranks by chain",
        "Where each chain's draws rank among all the draws. The bars should be level with the dashed lines; "
        "a slope or a hump is a chain that keeps to a part of the posterior.",
        {"ranks", {"panel", "chain", "from", "to", "base", "top", "even"}}, 4,
        [&](std::size_t panel, const Chains& chains, Table& table) {
            std::vector<double> sorted(chains.values.begin(), chains.values.end());
            std::sort(sorted.begin(), sorted.end());
            std::vector<std::vector<double>> shares;
            double tallest = 1.5 / bins;
            for (const std::size_t chain : selection.shown) {
                shares.push_back(rank_shares(chains.chain(chain), sorted, bins));
                tallest = std::max(tallest, *std::max_element(shares.back().begin(), shares.back().end()));
            }
            const double scale = 0.92 / tallest;
            for (std::size_t row = 0; row < count; ++row) {
                const auto base = static_cast<double>(count - 1 - row);
                for (std::size_t bin = 0; bin < bins; ++bin) {
                    const auto edge = static_cast<double>(bin);
                    table.rows.push_back(
                        {panel, selection.shown[row] + 1, edge / bins, coarse((edge + 0.9) / bins, 1), base,
                         coarse(base + scale * shares[row][bin], 1), coarse(base + scale / bins, 1)});
                }
            }
            return fill(rank_panel,
                        {std::to_string(panel), selection.name(panel),
                         std::to_string(std::max<std::size_t>(88, 20 * count)), std::to_string(count)});
        });
}

Figure autocorrelations(const Selection& selection) {
    const std::size_t lags = std::min<std::size_t>(40, selection.fit.draws.length() / 2);
    return selection.figure(
        "Autocorrelation",
        "How much a draw resembles the one so many steps before. It should fall to zero within a few lags; "
        "the slower it falls, the less each draw is worth.",
        {"autocorrelations", {"panel", "chain", "lag", "correlation"}}, 4,
        [&](std::size_t panel, const Chains& chains, Table& table) {
            double lowest = -0.25;
            for (const std::size_t chain : selection.shown) {
                Autocovariance covariance({chains.chain(chain)});
                const bool still = is_constant(chains.chain(chain));
                for (std::size_t lag = 0; lag <= lags; ++lag) {
                    const double correlation = still ? 1 : coarse(covariance.at(lag) / covariance.at(0), 1);
                    lowest = std::min(lowest, correlation);
                    table.rows.push_back({panel, chain + 1, lag, correlation});
                }
            }
            return fill(lag_panel, {std::to_string(panel), selection.name(panel), number_text(lowest)});
        });
}

/// After Betancourt, arXiv 1604.00695.
std::optional<Figure> energy(const Selection& selection) {
    const Draws& draws = selection.fit.draws;
    const std::vector<double> values = draws.read_statistic("energy__");
    if (values.empty() || !std::isfinite(mean(values))) {
        return std::nullopt;
    }
    Table table{"energy", {"panel", "kind", "value", "density"}};
    std::vector<std::string> panels;
    for (const std::size_t chain : selection.shown) {
        const auto energies = Chains{values, draws.chains()}.chain(chain);
        const double centre = mean(energies);
        std::vector<double> levels;
        std::vector<double> changes;
        for (std::size_t draw = 0; draw < energies.size(); ++draw) {
            levels.push_back(energies[draw] - centre);
            if (draw > 0) {
                changes.push_back(energies[draw] - energies[draw - 1]);
            }
        }
        for (const auto& [kind, series] :
             {std::pair{"about its mean", &levels}, {"change in one draw", &changes}}) {
            for (const Point& point : density_of(*series)) {
                table.rows.push_back({chain, kind, point.x, point.y});
            }
        }
        const double fraction = fraction_of_missing_information(energies);
        const std::string title = fill(R"({"text": "$0", "style": "$1"})",
                                       {fmt::format("chain {}, E-BFMI {:.2f}", chain + 1, fraction),
                                        fraction < least_fraction ? "fault" : "note"});
        panels.push_back(fill(energy_panel, {std::to_string(chain), title}));
    }
    return Figure{
        "Energy",
        "The two shapes should be about as wide. If the changes are much narrower (E-BFMI below 0.3), "
        "the sampler reaches the tails slowly.",
        grid(panels, 4), std::move(table)};
}

} // namespace

Figure trace_figure(const Fit& fit, Elements elements) {
    const Selection selection(fit, elements);
    const std::vector<std::size_t> divergent = divergent_draws(fit);
    bool any_stuck = false;
    Figure figure = selection.figure(
        "Traces, the worst-behaved first",
        "The chains should overlap in one level band of noise, with no drift and no flat stretch.",
        {"traces", {"panel", "kind", "chain", "draw", "end", "value"}}, 2,
        [&](std::size_t panel, const Chains& chains, Table& table) {
            for (const std::size_t chain : selection.shown) {
                const auto values = chains.chain(chain);
                const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
                const double extent = *greatest - *least;
                for (const std::size_t draw : extremes(values)) {
                    table.rows.push_back(
                        {panel, "trace", chain + 1, draw + 1, 0, coarse(values[draw], extent)});
                }
                for (const auto& [first, last] :
                     stuck_stretches(values.first(elements[panel]->is_parameter() ? values.size() : 1))) {
                    table.rows.push_back(
                        {panel, "stuck", chain + 1, first + 1, last + 1, coarse(values[first], extent)});
                    any_stuck = true;
                }
            }
            for (const std::size_t draw : divergent) {
                table.rows.push_back({panel, "divergent", selection.shown[0] + 1, draw + 1, 0, 0});
            }
            return fill(trace_panel,
                        {std::to_string(panel), selection.name(panel), mixing_title(*elements[panel])});
        });
    figure.caption += any_stuck ? " Black bars mark where a chain was stuck." : "";
    figure.caption += divergent.empty() ? "" : " Red ticks mark divergences.";
    return figure;
}

std::vector<Figure> chain_figures(const Fit& fit, bool with_autocorrelation) {
    const std::vector<const Element*> elements = fit.worst(fit.settings.panels);
    if (!fit.markov || elements.empty() || fit.draws.length() < 2) {
        return {};
    }
    const Selection selection(fit, elements);
    std::vector<Figure> figures;
    figures.push_back(trace_figure(fit, elements));
    if (fit.draws.length() < shortest_chain) {
        return figures;
    }
    if (fit.draws.length() > 10 * trace_bins) {
        figures.push_back(
            close_up({fit, std::span(elements).first(std::min<std::size_t>(elements.size(), 2))}));
    }
    if (fit.draws.chains() > 1) {
        figures.push_back(chain_densities(selection));
        figures.push_back(ranks(selection));
    }
    if (with_autocorrelation) {
        figures.push_back(autocorrelations(selection));
    }
    if (auto pairs = pairs_figure(fit, 6)) {
        figures.push_back(std::move(*pairs));
    }
    if (auto energies = energy(selection)) {
        figures.push_back(std::move(*energies));
    }
    return figures;
}

} // namespace credence::report
