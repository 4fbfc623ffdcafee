#pragma once

#include "reading/formula.hpp"

#include <credence/front_end.hpp>

namespace credence::formula {

using Values = FrontEndSetup::Values;

/// Evaluates all that a model's formulas read at once, so that each sees the same rows.
class Data {
public:
    /// Each is wanted as often as it will be taken.
    void want(const Predictor& predictor, bool is_outcome = false);
    /// Throws InputError.
    void evaluate(const FrontEndSetup& setup);
    std::shared_ptr<const Values> take(const Predictor& predictor);

private:
    struct Wanted {
        Config text;
        bool is_outcome = false;
        bool is_predictor = false;
        std::size_t uses = 0;
        std::shared_ptr<const Values> values{};
    };

    std::vector<Wanted> wanted_;
    std::map<std::string, std::size_t> places_;
};

/// Throws InputError if the squares of those numbers would overflow or vanish.
void require_squarable(std::span<const double> numbers, const std::string& name, const Position& position);

} // namespace credence::formula
