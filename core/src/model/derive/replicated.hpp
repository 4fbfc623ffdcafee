#pragma once

#include "model/derive/simulating.hpp"

namespace credence {

/// A model's names at the fitted rows, with some outcomes or parameters drawn anew from the start of each
/// series.
class Replicated final : public Simulating {
public:
    /// With `only_gaps`, an outcome keeps all that was observed.
    Replicated(Definitions& fitted, std::set<std::string> names, NodeId seed, bool only_gaps)
        : Simulating(fitted, nullptr), names_(std::move(names)), seed_(seed), only_gaps_(only_gaps) {}

    /// Draws only these rows of each outcome, from 0, and keeps the others as they were fitted.
    void hide_only(std::map<std::string, std::vector<std::size_t>> rows) { hidden_ = std::move(rows); }

    /// The new subject of one of the names.
    Compiled path(const std::string& name) { return draw(*drawn_line(name), expressions_); }
    Equation likelihood(const Definition& outcome) override { return outcome.equation; }
    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override {
        return fitted_.row_labels(levels, by_row);
    }

private:
    Compiled resolve(const std::string& name, const Position& position) override;
    Compiled parameter(const Definition& definition) override {
        return fitted_.look_up(definition.name, definition.position);
    }
    bool is_drawn(const Definition& definition) override { return names_.contains(definition.name); }
    Compiled known(const Definition& definition) override;
    NodeId seed() override { return seed_; }

    std::set<std::string> names_;
    NodeId seed_;
    bool only_gaps_;
    std::map<std::string, std::vector<std::size_t>> hidden_;
    std::map<std::string, Compiled> known_;
    std::vector<std::string> in_progress_;
};

/// Gives each prior that reads its own earlier rows its `path`, if it can be drawn. The seed is the parameter
/// after the next.
void add_paths(Definitions& fitted, std::span<Equation> priors);

} // namespace credence
