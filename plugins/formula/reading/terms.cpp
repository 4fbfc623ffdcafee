#include "reading/terms.hpp"

#include <credence/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace credence::formula {
namespace {

Term sorted(Term term) {
    std::sort(term.begin(), term.end());
    return term;
}

/// Terms in the order of their coming, each once.
class TermSet {
public:
    explicit TermSet(const Terms& first = {}) {
        for (const Term& term : first) {
            add(term);
        }
    }

    [[nodiscard]] bool holds(const Term& term) const { return seen_.contains(sorted(term)); }

    void add(const Term& term) {
        if (seen_.insert(sorted(term)).second) {
            terms.push_back(term);
        }
        if (terms.size() > most_coefficients) {
            throw InputError(
                fmt::format("the formula has more than the limit of {} terms", most_coefficients));
        }
    }

    Terms terms;

private:
    std::set<Term> seen_;
};

} // namespace

Terms united(const Terms& terms, const Terms& more) {
    TermSet all(terms);
    for (const Term& term : more) {
        all.add(term);
    }
    return std::move(all.terms);
}

Terms without(Terms terms, const Terms& unwanted) {
    const TermSet set(unwanted);
    std::erase_if(terms, [&](const Term& term) { return set.holds(term); });
    return terms;
}

Term product(Term term, const Term& more) {
    for (const std::size_t predictor : more) {
        if (std::count(term.begin(), term.end(), predictor) == 0) {
            term.push_back(predictor);
        }
    }
    return term;
}

Terms interactions(const Terms& left, const Terms& right) {
    TermSet all;
    for (const Term& first : left) {
        for (const Term& second : right) {
            all.add(product(first, second));
        }
    }
    return std::move(all.terms);
}

} // namespace credence::formula
