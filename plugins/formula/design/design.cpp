#include "design/design.hpp"

#include <credence/detail/lists.hpp>

#include <fmt/core.h>

#include <utility>

namespace credence::formula {

namespace {

/// A predictor that was added and then removed is not used.
std::map<std::size_t, std::size_t> uses_in(const Formula& formula) {
    Terms terms = formula.fixed.terms;
    for (const Grouped& grouped : formula.groups) {
        terms.insert(terms.end(), grouped.effects.terms.begin(), grouped.effects.terms.end());
        terms.push_back(grouped.by);
    }
    for (const Curve& curve : formula.curves) {
        terms.insert(terms.end(), {curve.inputs, curve.by ? Term{*curve.by} : Term()});
    }
    std::map<std::size_t, std::size_t> uses;
    for (const Term& term : terms) {
        for (const std::size_t predictor : term) {
            ++uses[predictor];
        }
    }
    return uses;
}

} // namespace

void Design::want(const Formula& formula, Data& data) {
    for (const Predictor& offset : formula.offsets) {
        data.want(offset);
    }
    for (const auto& [predictor, uses] : uses_in(formula)) {
        const Predictor& one = formula.predictors[predictor];
        if (one.expression == formula.outcome.value.expression) {
            throw InputError(one.position,
                             fmt::format("'{}' is the outcome, so it can't be a predictor", one.name));
        }
        data.want(one);
    }
}

Design::Design(const Formula& formula, const Outcome& outcome, Data& data, Lets& lets)
    : offset(outcome.rows.size()), formula_(formula), outcome_(outcome), lets_(lets),
      values_(formula.predictors.size()), has_both_truths_(values_.size()), uses_left_(uses_in(formula)) {
    for (const Predictor& term : formula.offsets) {
        Regressor known;
        known.values = outcome.observed(*data.take(term), term);
        settle_centre(known);
        std::ranges::transform(offset, known.values, offset.begin(), std::plus());
        require_squarable(offset, term.name, term.position);
    }
    for (const auto& [predictor, uses] : uses_left_) {
        const Values& values = *(values_[predictor] = data.take(formula.predictors[predictor]));
        has_both_truths_[predictor] = !values.truths.empty() && values.shape.rank() == 1 &&
                                      contains(values.numbers, 0.0) && contains(values.numbers, 1.0);
    }
}

void Design::release(const Term& term) {
    for (const std::size_t predictor : term) {
        if (--uses_left_.at(predictor) == 0) {
            values_[predictor] = nullptr;
        }
    }
}

bool Design::is_modelled(std::size_t number) const {
    return std::ranges::any_of(predictor(number).reads,
                               [&](const std::string& name) { return lets_.modelled.contains(name); });
}

std::vector<Regressor> Design::columns_of(std::size_t number, bool every_level) {
    const Predictor& own = predictor(number);
    const Values& numbers = values(number);
    const std::string expression = as_operand(lets_.or_outcome(own.expression));
    std::vector<Regressor> columns;
    const auto add = [&](const std::string& label, const std::string& text, std::vector<double> column) {
        columns.push_back({own.name + label, own.name, text, own.position, std::move(column)});
    };
    if (numbers.levels) {
        columns = levels_as_columns(number, every_level);
    } else if (is_factor(number)) {
        std::vector<double> trues = outcome_.observed(numbers, own);
        if (every_level) {
            add("[" + numbers.truths[0] + "]", "(1 - " + expression + ")",
                mapped(trues, [](double truth) { return 1 - truth; }));
        }
        add(every_level ? "[" + numbers.truths[1] + "]" : "", expression, std::move(trues));
    } else if (numbers.shape.rank() == 2) {
        const std::string matrix = expression.ends_with(')') ? lets_.add(own.name, expression) : expression;
        for (std::size_t column = 0; column < numbers.shape.axes[1].size; ++column) {
            add(fmt::format("[{}]", column + 1), fmt::format("{}[:, {}]", matrix, column + 1),
                outcome_.observed(numbers, own, column));
        }
    } else {
        add("", expression, outcome_.observed(numbers, own));
    }
    for (Regressor& column : columns) {
        column.centre = is_modelled(number) ? std::optional<std::string>("") : std::nullopt;
    }
    return columns;
}

std::size_t Design::column_count(std::size_t number, bool every_level) const {
    const Shape& shape = values(number).shape;
    return is_factor(number)   ? levels_of(number).size() - (every_level ? 0 : 1)
           : shape.rank() == 2 ? shape.axes[1].size
                               : 1;
}

Design::Block Design::indexed_part(const Block& block,
                                   const std::function<bool(const std::string&)>& may_index) const {
    // Up to so many columns are as quick as an index, and each can have a prior of its own width.
    constexpr double most_as_columns = 8;
    Block factors;
    double count = 1;
    for (const auto& [number, every_level] : block) {
        if (may_index && values(number).levels && !is_modelled(number) && may_index(predictor(number).name)) {
            factors.emplace_back(number, every_level);
            count *= static_cast<double>(column_count(number, every_level));
        }
    }
    return count > most_as_columns ? factors : Block();
}

void Design::require_room(std::span<const std::vector<Block>> blocks, const Sum& sum,
                          const std::function<bool(const std::string&)>& may_index) const {
    constexpr double most_cells = 200'000'000;
    constexpr double most_indexed = 1'000'000;
    double columns = sum.intercept ? 1 : 0;
    double coefficients = 0;
    for (const std::vector<Block>& term : blocks) {
        for (const Block& block : term) {
            const Block indexed = indexed_part(block, may_index);
            double width = 1;
            double whole = 1;
            for (const auto& part : block) {
                const auto count =
                    static_cast<double>(std::max<std::size_t>(column_count(part.first, part.second), 1));
                width *= contains(indexed, part) ? 1 : count;
                whole *= count;
            }
            columns += width;
            coefficients += whole;
            const Position& position = predictor(sum.terms[&term - blocks.data()][0]).position;
            if (columns > most_coefficients ||
                columns * static_cast<double>(outcome_.rows.size()) > most_cells) {
                throw InputError(position,
                                 fmt::format("the formula has more than the limit of {} columns, or of {} "
                                             "cells in its design matrix",
                                             most_coefficients, most_cells),
                                 "a factor counts as one column, unless it varies by groups or single levels "
                                 "of it have priors");
            }
            if (coefficients > most_indexed) {
                throw InputError(
                    position,
                    fmt::format("the formula has more than the limit of {} coefficients", most_indexed),
                    "fit a factor of many levels as groups, as in (1 | county)");
            }
        }
    }
}

std::vector<Regressor> Design::products_of(const Block& block, const Block& indexed, const Regressor& ones) {
    std::vector<Regressor> products{ones};
    for (const auto& part : block) {
        const Predictor& own = predictor(part.first);
        const std::size_t slot = std::ranges::find(indexed, part) - indexed.begin();
        const std::vector<Regressor> columns =
            slot < indexed.size() ? std::vector{Regressor{fmt::format("{}[{{#{}}}]", own.name, slot),
                                                          own.name, "", own.position, ones.values}}
                                  : columns_of(part.first, part.second);
        std::vector<Regressor> wider;
        for (const Regressor& column : columns) {
            for (const Regressor& so_far : products) {
                wider.push_back(times(so_far, column));
            }
        }
        products = std::move(wider);
    }
    for (Regressor& product : products) {
        if (!indexed.empty()) {
            product.cells = cells_of(indexed, std::exchange(product.name, product.term));
        }
        settle_centre(product);
        require_squarable(product.values, product.name, product.position);
    }
    return products;
}

std::vector<Regressor> Design::regressors(const Sum& sum,
                                          const std::function<bool(const std::string&)>& may_index) {
    Regressor ones;
    ones.values.assign(outcome_.rows.size(), 1);
    std::vector<Regressor> all;
    if (sum.intercept) {
        all.push_back(ones);
        all[0].name = all[0].term = "Intercept";
    }
    const std::vector<std::vector<Block>> blocks = blocks_of(sum);
    require_room(blocks, sum, may_index);
    for (std::size_t term = 0; term < blocks.size(); ++term) {
        ones.empty_cell = empty_cell(sum.terms[term]);
        for (const Block& block : blocks[term]) {
            std::ranges::move(products_of(block, indexed_part(block, may_index), ones),
                              std::back_inserter(all));
        }
        release(sum.terms[term]);
    }
    return all;
}

Design::Grouping Design::grouping(const Term& by, const Position& position) {
    Grouping result{};
    std::string columns;
    std::vector<std::vector<double>> rows(outcome_.rows.size());
    for (const std::size_t number : by) {
        const Predictor& own = predictor(number);
        result.name += (result.name.empty() ? "" : ":") + own.name;
        columns += (columns.empty() ? "" : ", ") + own.expression;
        const std::vector<double> codes = outcome_.observed(values(number), own);
        if (any_nan(codes)) {
            throw InputError(own.position,
                             fmt::format("'{}' tells groups apart, so it may have no gaps", own.name));
        }
        for (std::size_t row = 0; row < rows.size(); ++row) {
            rows[row].push_back(codes[row]);
        }
    }
    result.levels = distinct(std::move(rows)).size();
    if (result.levels < 2) {
        throw InputError(
            position,
            fmt::format("the grouping factor '{}' has only one level, so nothing varies by it", result.name),
            "take the term out of the formula");
    }
    result.index = by.size() > 1                     ? lets_.add(result.name, "cross(" + columns + ")")
                   : columns != spelled(result.name) ? lets_.add(columns + "_group", columns)
                                                     : columns;
    return result;
}

} // namespace credence::formula
