#pragma once

#include "model/derive/derived.hpp"

namespace credence {

/// A model's names at the fitted rows, with some set from outside. An outcome that the settings move becomes
/// an unknown.
class Intervened : public Derived {
public:
    /// What some compiled expression depends on.
    struct Causes {
        bool moved = false;
        std::set<std::string> held{};
    };
    /// An outcome's or a parameter's equation, before and after.
    struct Mediator {
        Equation fitted;
        Equation changed;
    };

    /// If it `draws`, the mediators are among the drawn unknowns.
    explicit Intervened(Definitions& fitted, bool draws = false) : Derived(fitted, nullptr), draws_(draws) {}

    /// All settings come before any other call.
    void set(const Config::Entry& setting);
    /// Gives a mediator the value that it has in another world.
    void hold(const Config& mediator, Intervened& other);

    Equation likelihood(const Definition& outcome) override { return changed(outcome); }
    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override;
    std::optional<Compiled> held(const Syntax& argument) override;
    const Syntax* body_of(const std::string& name) override {
        return set_.contains(name) ? nullptr : Derived::body_of(name);
    }
    void begins_series(const Syntax& call) override;
    void reuses(const std::set<std::string>& names) override;

    /// Of all that has been looked up from outside.
    [[nodiscard]] const Causes& causes() const { return causes_; }
    /// Causes first.
    [[nodiscard]] const std::vector<Mediator>& mediators() const { return mediators_; }
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// Whether the settings leave that name nothing to follow.
    [[nodiscard]] bool is_set(const std::string& name) const;

private:
    Compiled resolve(const std::string& name, const Position& position) override;
    Compiled parameter(const Definition& definition) override;
    Compiled define(const std::string& name, const Position& position);
    std::optional<Compiled> carried(const std::string& name, const Compiled& old);
    Compiled mediate(const Definition& definition, Compiled value);
    Equation changed(const Definition& definition);
    Compiled label_setting(const Compiled& old, const Config& label);
    Compiled number_setting(const Compiled& old, const Config& expression);
    [[nodiscard]] std::set<std::string> columns_of(const std::string& name) const;

    std::map<std::string, std::pair<Compiled, Causes>> known_;
    bool draws_;
    std::set<std::string> set_;
    std::set<std::string> in_progress_;
    std::set<std::string> circular_;
    Causes causes_;
    std::vector<Mediator> mediators_;
    std::vector<std::string> warnings_;
    /// Settings that are spelled as their column spells them: TRUE, 007.
    std::deque<Column> spelled_;
};

} // namespace credence
