#include "family/link.hpp"

#include <credence/detail/lists.hpp>

#include <cmath>

namespace credence::formula {

const Link& link_named(const std::string& name, const Position& position) {
    static const std::vector<Link> links{
        {"identity", "{linear}", [](double mean) { return mean; }},
        {"log", "exp({linear})", [](double mean) { return std::log(mean); }},
        {"logit", "inv_logit({linear})", [](double mean) { return std::log(mean / (1 - mean)); }},
        // A prior's centre needs no more digits than this has.
        {"probit", "normal_cdf({linear})", [](double mean) { return std::log(mean / (1 - mean)) / 1.8; },
         0.6},
        {"cloglog", "(-expm1(-exp({linear})))", [](double mean) { return std::log(-std::log1p(-mean)); },
         0.6}};
    if (const Link* found = find_by(links, &Link::name, name)) {
        return *found;
    }
    throw InputError(position, "'" + name + "' is not a link",
                     "the links are " + join(links, ", ", &Link::name) +
                         "; for any other, write the distribution as the family, as in poisson(linear^2)");
}

const Link& link_for(const Range& range) {
    return link_named(range.lower >= 0 && range.upper <= 1 ? "logit" : range.lower >= 0 ? "log" : "identity");
}

} // namespace credence::formula
