#pragma once

#include "model/compile/definitions.hpp"
#include "model/series/overlay.hpp"

namespace credence {

Turns find_turns(const ModelText& text, const Registry& registry);

/// The fitted scope, with unknowns in place of all that is drawn in turn. A prior that reads its own
/// parameter is compiled here first, to learn what that parameter is.
class StandIns final : public Overlay {
public:
    /// `like` gives the shape and the labels of one of the `names`.
    StandIns(Definitions& fitted, std::set<std::string> names,
             std::function<Compiled(const std::string&)> like)
        : Overlay(fitted), names_(std::move(names)), like_(std::move(like)) {}

    const Syntax* body_of(const std::string& name) override {
        return names_.contains(name) ? nullptr : Overlay::body_of(name);
    }

private:
    Compiled resolve(const std::string& name, const Position& position) override;
    bool affects(const Syntax& syntax) override;

    std::set<std::string> names_;
    std::function<Compiled(const std::string&)> like_;
};

} // namespace credence
