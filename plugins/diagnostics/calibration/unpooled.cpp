#include "unpooled.hpp"

#include "faults.hpp"

#include <algorithm>
#include <set>

namespace credence::diagnostics {
namespace {

/// For each of a model's values, the folds whose rows it sets apart from the rest.
class Informants {
public:
    Informants(const Model& model, std::size_t fold_count)
        : model_(model), fold_count_(fold_count), only_fold_(model.value_count(), none) {}

    /// `call` is that of the term, or one within it.
    void add(std::size_t term, const Given& call, std::span<const std::size_t> fold_of_row) {
        for (const Given& argument : call.inner) {
            if (argument.distribution) {
                add(term, argument, fold_of_row);
            } else if (argument.shape.rank() == 1 && argument.shape.size() == fold_of_row.size()) {
                const Affine affine = model_.affine(term, argument.operand).value_or(Affine());
                for (const Affine::Term& part : affine.terms) {
                    add(part, fold_of_row);
                }
            }
        }
    }

    [[nodiscard]] bool has_one_fold(std::size_t value) const { return only_fold_[value] < fold_count_; }

private:
    static constexpr std::size_t none = SIZE_MAX;
    static constexpr std::size_t several = SIZE_MAX - 1;

    void add(const Affine::Term& part, std::span<const std::size_t> fold_of_row) {
        const double usual = part.columns.size() == 1 ? usual_factor(part, fold_of_row) : 0;
        for (std::size_t row = 0; row < fold_of_row.size(); ++row) {
            if (const std::size_t fold = fold_of_row[row]; fold < fold_count_ && part.factor(row) != usual) {
                std::size_t& only = only_fold_[part.column(row)];
                only = only == none || only == fold ? fold : several;
            }
        }
    }

    /// Outside its level a centred indicator is constant, though not 0. Of three rows from different folds,
    /// two lie outside.
    [[nodiscard]] double usual_factor(const Affine::Term& part,
                                      std::span<const std::size_t> fold_of_row) const {
        std::map<std::size_t, double> by_fold;
        for (std::size_t row = 0; row < fold_of_row.size() && by_fold.size() < 3; ++row) {
            if (fold_of_row[row] < fold_count_) {
                by_fold.emplace(fold_of_row[row], part.factor(row));
            }
        }
        const double first = by_fold.begin()->second;
        const double last = by_fold.rbegin()->second;
        return by_fold.size() == 3 && std::next(by_fold.begin())->second == last ? last : first;
    }

    const Model& model_;
    std::size_t fold_count_;
    std::vector<std::size_t> only_fold_;
};

} // namespace

void warn_of_unpooled(const Model& model, std::span<const std::shared_ptr<const Response>> outcomes,
                      const Folds& folds, Results& results) {
    Informants informants(model, folds.count);
    std::set<std::string> informed_otherwise;
    for (std::size_t place = 0; place < model.terms().size(); ++place) {
        const Term& term = model.terms()[place];
        const auto scored =
            std::ranges::find(outcomes, term.name, [](const auto& one) { return one->term.name; });
        if (term.role == Term::Role::likelihood && scored != outcomes.end()) {
            informants.add(place, term.call, folds.of_row[scored - outcomes.begin()]);
        } else {
            informed_otherwise.insert(term.parents.begin(), term.parents.end());
        }
    }
    Offenders unpooled;
    for (std::size_t place = 0; model.terms()[place].role == Term::Role::prior; ++place) {
        const Term& prior = model.terms()[place];
        const bool joint = prior.call.distribution->event().rank() > 0;
        if (joint || prior.in_turn || !prior.parents.empty() || informed_otherwise.contains(prior.name)) {
            continue;
        }
        for (std::size_t element = 0; element < prior.shape.size(); ++element) {
            if (informants.has_one_fold(model.quantities()[place].first_column + element)) {
                unpooled.add(prior.shape.element_name(prior.name, element));
            }
        }
    }
    unpooled.warn("only the rows of one fold inform each of",
                  ", so where those are held out the score measures the width of its prior: pool the groups, "
                  "as in (1 | group) or a[group]: normal(mu, tau), or leave out `by`",
                  results);
}

} // namespace credence::diagnostics
