// The part of Design that chooses which levels of which factors each term has.

#include "design/design.hpp"

#include <fmt/core.h>

#include <bit>

namespace credence::formula {

namespace {

constexpr std::size_t most_factors_in_a_term = 10;

/// Some of a term's factors, as bits: those present, and those of them that keep their first level.
struct Coding {
    unsigned present;
    unsigned full;
};

/// A term spans the contrasts of every subset of its factors. Those that no earlier term spans are its own.
/// Two that differ by one factor join into one, in which that factor has all its levels. So the matrix has
/// full rank, and the codings are R's wherever R's have.
std::vector<Coding> joined(std::vector<Coding> codings) {
    for (auto smaller = codings.begin(); smaller != codings.end(); ++smaller) {
        for (Coding& larger : codings) {
            const unsigned extra = larger.present ^ smaller->present;
            if (std::has_single_bit(extra) && (larger.present & extra) != 0 && larger.full == smaller->full) {
                larger.full |= extra;
                codings.erase(smaller);
                return joined(std::move(codings));
            }
        }
    }
    return codings;
}

} // namespace

std::vector<std::vector<Design::Block>> Design::blocks_of(const Sum& sum) const {
    std::vector<std::vector<Block>> by_term;
    std::set<std::set<std::size_t>> spanned;
    if (sum.intercept) {
        spanned.emplace();
    }
    for (const Term& term : sum.terms) {
        const Position& position = formula_.predictors[term[0]].position;
        std::map<std::size_t, unsigned> bits;
        for (const std::size_t predictor : term) {
            if (is_factor(predictor) && bits.size() == most_factors_in_a_term) {
                throw InputError(position,
                                 fmt::format("a term has more than the limit of {} factors", bits.size()));
            }
            if (is_factor(predictor)) {
                bits.emplace(predictor, 1U << bits.size());
            }
        }
        const auto holds = [&](unsigned present, std::size_t predictor) {
            return !bits.contains(predictor) || (present & bits.at(predictor)) != 0;
        };
        std::vector<Coding> own;
        for (unsigned present = 0; present < 1U << bits.size(); ++present) {
            std::set<std::size_t> subset(term.begin(), term.end());
            std::erase_if(subset, [&](std::size_t predictor) { return !holds(present, predictor); });
            if (spanned.insert(subset).second) {
                own.push_back({present, 0});
            }
        }
        std::vector<Block>& blocks = by_term.emplace_back();
        for (const Coding& coding : joined(std::move(own))) {
            Block& block = blocks.emplace_back();
            for (const std::size_t predictor : term) {
                if (holds(coding.present, predictor)) {
                    block.emplace_back(predictor, holds(coding.full, predictor));
                }
            }
        }
    }
    return by_term;
}

} // namespace credence::formula
