#include "files/edges.hpp"

#include "files/scanner.hpp"

#include <fmt/core.h>

namespace credence::causal {
namespace {

constexpr const char* edge_hint =
    "write `a -> b`, with a comma between edges; put a name that holds signs in backticks";

/// A name within an edge, with its own position if the file spells the edge as it reads.
Config name_in(const Config& edge, std::string_view part) {
    std::string_view name = trimmed(part);
    Position position = edge.position();
    if (position.source) {
        const std::size_t start = std::string_view(position.source->text)
                                      .substr(position.offset, edge.text().size() + 1)
                                      .find(edge.text());
        if (start != std::string_view::npos) {
            position = {position.source, position.offset + start + (name.data() - edge.text().data()),
                        name.size()};
        }
    }
    if (name.size() > 2 && (name[0] == '`' || name[0] == '"') && name.back() == name[0]) {
        name = name.substr(1, name.size() - 2);
    } else if (name.empty() || name.find_first_of(",;{}<>=`\"\n") != std::string_view::npos ||
               name.front() == '-' || name.back() == '-' || name.find("--") != std::string_view::npos ||
               name.find(" + ") != std::string_view::npos || name.find(" - ") != std::string_view::npos) {
        throw InputError(position,
                         name.empty() ? fmt::format("an arrow of '{}' lacks a variable", edge.text())
                                      : fmt::format("'{}' is not one variable's name", name),
                         edge_hint);
    }
    return Config::of_text(std::string(name), position);
}

} // namespace

std::vector<WrittenEdge> read_edges(const Config& list) {
    std::vector<WrittenEdge> edges;
    for (const Config& item : list.items()) {
        const std::string_view text = item.text();
        std::vector<std::string_view> parts;
        std::vector<std::string_view> arrows;
        std::size_t start = 0;
        bool in_name = false;
        for (std::size_t place = 0; place < text.size(); ++place) {
            in_name = in_name != (text[place] == '`' || text[place] == '"');
            for (const std::string_view arrow : {"<->", "->", "<-"}) {
                if (!in_name && place >= start && text.substr(place).starts_with(arrow)) {
                    parts.push_back(text.substr(start, place - start));
                    arrows.push_back(arrow);
                    start = place + arrow.size();
                }
            }
        }
        parts.push_back(text.substr(start));
        if (arrows.empty()) {
            throw InputError(item.position(), fmt::format("'{}' has no arrow", text), edge_hint);
        }
        for (std::size_t place = 0; place < arrows.size(); ++place) {
            const bool backwards = arrows[place] == "<-";
            edges.push_back({name_in(item, parts[place + (backwards ? 1 : 0)]),
                             name_in(item, parts[place + (backwards ? 0 : 1)]), arrows[place] == "<->"});
        }
    }
    return edges;
}

} // namespace credence::causal
