#include "design/regressor.hpp"

#include "reading/names.hpp"

#include <credence/config.hpp>
#include <credence/detail/lists.hpp>

#include <cmath>

namespace credence::formula {

Regressor times(Regressor left, const Regressor& right) {
    const auto join = [](std::string& text, const char* sign, const std::string& more) {
        text += (text.empty() || more.empty() ? "" : sign) + more;
    };
    left.position = left.name.empty() ? right.position : left.position;
    join(left.name, ":", right.name);
    join(left.term, ":", right.term);
    join(left.expression, " * ", right.expression);
    left.centre = left.centre ? left.centre : right.centre;
    std::ranges::transform(left.values, right.values, left.values.begin(), std::multiplies());
    return left;
}

void settle_centre(Regressor& regressor) {
    if (!regressor.centre && !any_nan(regressor.values)) {
        return;
    }
    std::vector<double> known = regressor.values;
    std::erase_if(known, is_nan);
    const double count = std::max(static_cast<double>(known.size()), 1.0);
    const double mean = total_of(known) / count;
    std::ranges::replace_if(regressor.values, is_nan, mean);
    const double sd = std::sqrt(
        total_of(mapped(known, [&](double value) { return (value - mean) * (value - mean); })) / count);
    regressor.centre = sd > 0 ? rounded(mean, sd) : number_text(mean);
}

} // namespace credence::formula
