#pragma once

#include "model/derive/derived.hpp"

namespace credence {

/// A derived scope that draws some outcomes and parameters row by row, so that their lags read what was
/// drawn. Each is then like a `let`, which may be part of a recurrence. Every method throws InputError.
class Simulating : public Derived {
public:
    const Syntax* body_of(const std::string& name) override;
    Compiled compile_body(const std::string& name, Expressions& expressions) override;
    bool is_frozen(const Syntax& syntax) override;
    std::optional<Compiled> intercept(const Syntax& call) override;

protected:
    using Derived::Derived;

    virtual bool is_drawn(const Definition& definition) = 0;
    /// Its subject as its distribution counts it, with NaN in the rows to draw.
    virtual Compiled known(const Definition& definition) = 0;
    /// A node with one number, from which all the draws follow.
    virtual NodeId seed() = 0;

    /// The line of a name that is drawn; otherwise null.
    const Definition* drawn_line(const std::string& name);
    /// Its subject, complete.
    Compiled draw(const Definition& definition, Expressions& expressions);
    /// The subject as it was fitted: in the rows that are conditioned on too, and with its gaps filled.
    [[nodiscard]] NodeId fitted_subject(const Definition& definition) const;
    /// That of the drawn outcome which a column follows, or null.
    const Inversion* carrier_of(const std::string& name);

private:
    std::map<std::string, bool> frozen_;
    /// By the name of an outcome: that name, as syntax.
    std::map<std::string, Syntax> names_;
};

} // namespace credence
