#pragma once

#include "model/series/series_compiler.hpp"

namespace credence {

/// Another scope, with a few of its values replaced. The lines that read those are compiled anew, and all
/// else is left to it.
class Overlay : public Scope {
public:
    std::optional<Compiled> intercept(const Syntax& call) override;
    Compiled series_call(const Syntax& call) override;

    [[nodiscard]] const Scope& base() const override { return outer_.base(); }
    const Syntax* body_of(const std::string& name) override {
        return replaced_.contains(name) ? nullptr : outer_.body_of(name);
    }
    Compiled compile_body(const std::string& name, Expressions& expressions) override {
        return outer_.compile_body(name, expressions);
    }
    bool is_frozen(const Syntax& syntax) override { return outer_.is_frozen(syntax); }
    Timeline make_timeline(const Position& use) override { return outer_.series().timeline(use); }
    const Column* new_column(const std::string& name) override { return outer_.new_column(name); }
    std::optional<Compiled> row_labels(const Levels& levels, const Compiled& by_row) override {
        return outer_.row_labels(levels, by_row);
    }
    [[nodiscard]] bool is_new(const Compiled& value) const override { return outer_.is_new(value); }
    [[nodiscard]] std::size_t unseen_labels(const Axis& axis) const override {
        return outer_.unseen_labels(axis);
    }
    Shape extended(const Shape& fitted) override { return outer_.extended(fitted); }
    bool admits(const Levels& levels, const std::set<std::string>& labels) override {
        return outer_.admits(levels, labels);
    }
    [[nodiscard]] bool observed() const override { return outer_.observed(); }

protected:
    /// It outlives this.
    explicit Overlay(Scope& outer);

    /// Whether an expression reads what is replaced.
    virtual bool affects(const Syntax& syntax) = 0;
    /// Compiles one that does not.
    virtual Compiled leave_to_outer(const Syntax& syntax) { return outer_.expressions().compile(syntax); }
    Compiled resolve(const std::string& name, const Position& position) override;

    Scope& outer_;
    std::map<std::string, Compiled> replaced_;
    /// The series' calls that are replaced, by `key_of`.
    std::map<std::string, Compiled> holes_;

private:
    std::map<std::string, Compiled> known_;
    std::vector<std::string> in_progress_;
};

} // namespace credence
