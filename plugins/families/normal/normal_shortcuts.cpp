#include "normal_shortcuts.hpp"

#include "least_squares.hpp"

#include <credence/sdk/detail/row_loop.hpp>
#include <credence/sdk/special.hpp>

#include <algorithm>

namespace credence::families {
namespace {

/// Numbers of this size can be squared, multiplied together and summed.
bool safe(double x) {
    return x == 0 || (abs(x) > 1e-50 && abs(x) < 1e50);
}

/// The weighted outcomes of each cell. Their mean is `anchors + shifts`, so no digit of it is lost.
struct Cells {
    [[nodiscard]] std::size_t size() const { return anchors.size(); }
    [[nodiscard]] std::size_t first_row(std::size_t cell) const {
        return first_rows.empty() ? cell : first_rows[cell];
    }
    void fill_out() {
        shifts.resize(size());
        squares.resize(size());
    }

    /// If each row is a cell, these are empty, and so are `shifts` and `squares` until `fill_out`.
    std::vector<std::size_t> first_rows;
    std::vector<double> weights;
    std::vector<double> anchors;
    std::vector<double> shifts;
    /// The weighted sum of squares about the mean.
    std::vector<double> squares;
    double weight = 0;
    /// The part of the log likelihood that depends on neither the mean nor the sd.
    double constant = 0;
};

std::optional<Cells> summarize(const Observations& observations, bool logged) {
    const Rows& rows = observations.rows;
    const bool grouped = observations.cell_count < rows.count;
    Cells cells{{},
                std::vector<double>(observations.cell_count),
                std::vector<double>(observations.cell_count),
                {},
                {}};
    if (grouped) {
        cells.fill_out();
    }
    for (std::size_t row = 0; row < rows.count; ++row) {
        const std::size_t cell = observations.cells[row];
        if (grouped && cell == cells.first_rows.size()) {
            cells.first_rows.push_back(row);
        }
        const double weight = rows.weight(row);
        if (weight == 0) {
            continue;
        }
        const double outcome = logged ? log(rows.value.at(row)) : rows.value.at(row);
        if (weight < 0 || !safe(outcome)) {
            return {};
        }
        // West's (1979) update of a weighted mean and sum of squares.
        const double before = cells.weights[cell];
        cells.anchors[cell] = before == 0 ? outcome : cells.anchors[cell];
        cells.weights[cell] += weight;
        if (grouped) {
            const double gap = outcome - cells.anchors[cell] - cells.shifts[cell];
            cells.shifts[cell] += gap * weight / cells.weights[cell];
            cells.squares[cell] += gap * gap * before * weight / cells.weights[cell];
        }
        cells.weight += weight;
        cells.constant -= logged ? weight * outcome : 0;
    }
    cells.constant -= cells.weight * log_sqrt_two_pi;
    return cells;
}

/// An sd that is a known unit for each cell times one number, which is 1 if the sd is data.
struct Spread {
    std::size_t operand = 0;
    bool known = false;
    Shortcut::Form form = Shortcut::Form::by_row;
    /// One may serve all.
    std::vector<double> units{};

    [[nodiscard]] double unit(std::size_t cell) const { return Operand{units}.at(cell); }
};

std::optional<Spread> factor_spread(const Observations& observations, const Cells& cells, std::size_t sd) {
    const Operand& given = observations.rows.operands[sd];
    Spread spread{sd, !given.values.empty()};
    Affine::Term units{{0}, {1}};
    if (spread.known) {
        units.factors.assign(given.values.begin(), given.values.end());
    } else if (observations.sizes[sd] > 1) {
        const Affine affine = observations.affine(sd);
        if (affine.coefficient_count != 1 || affine.terms.size() != 1 ||
            std::any_of(affine.offsets.begin(), affine.offsets.end(),
                        [](double offset) { return offset != 0; })) {
            return {};
        }
        units = affine.terms[0];
        spread.form = Shortcut::Form::coefficients;
    }
    for (std::size_t cell = 0; cell < (units.factors.size() == 1 ? 1 : cells.size()); ++cell) {
        const std::size_t row = cells.first_row(cell);
        if (!(units.factor(row) > 0 && safe(units.factor(row)))) {
            return {};
        }
        spread.units.push_back(units.factor(row));
    }
    return spread;
}

/// constant - weight log(scale) - (squares within cells + squares of the cells' means) / (2 scale^2)
class OneScale : public Shortcut {
public:
    OneScale(const Cells& cells, const Spread& spread, std::size_t mean, Form mean_form)
        : mean_(mean), sd_(spread.operand), mean_form_(mean_form), sd_form_(spread.form),
          known_(spread.known), weight_(cells.weight), constant_(cells.constant) {
        for (std::size_t cell = 0; cell < spread.units.size(); ++cell) {
            constant_ -=
                (spread.units.size() == 1 ? cells.weight : cells.weights[cell]) * log(spread.units[cell]);
        }
        for (std::size_t cell = 0; cell < cells.squares.size(); ++cell) {
            within_ += cells.squares[cell] / square(spread.unit(cell));
        }
    }

    [[nodiscard]] Form form(std::size_t operand) const final {
        return operand == mean_ ? mean_form_ : sd_form_;
    }

    double log_likelihood(Operands operands, bool with_gradient, Scratch& scratch) const final {
        const double scale = known_ ? 1 : operands[sd_].values[0];
        if (!range::positive.holds(scale)) {
            return -infinity;
        }
        const double inverse = 1 / scale;
        const Operand mean{operands[mean_].values,
                           with_gradient ? operands[mean_].gradient : std::span<double>()};
        const double squares =
            (within_ + between(mean, -0.5 * inverse * inverse, scratch)) * inverse * inverse;
        if (with_gradient && !known_) {
            operands[sd_].add_gradient(0, (squares - weight_) * inverse);
        }
        return squares < infinity ? constant_ - (known_ ? 0 : weight_ * log(scale)) - 0.5 * squares
                                  : -infinity;
    }

private:
    /// The weighted squares of the cells' means. Adds `slope` times their derivatives to the gradient.
    virtual double between(const Operand& mean, double slope, Scratch& scratch) const = 0;

    std::size_t mean_;
    std::size_t sd_;
    Form mean_form_;
    Form sd_form_;
    bool known_;
    double weight_;
    double constant_;
    double within_ = 0;
};

class CellMeans final : public OneScale {
public:
    CellMeans(const Cells& cells, const Spread& spread, std::size_t mean)
        : OneScale(cells, spread, mean, Form::by_cell), anchors_(cells.anchors), shifts_(cells.shifts) {
        for (std::size_t cell = 0; cell < anchors_.size(); ++cell) {
            precisions_.push_back(cells.weights[cell] / square(spread.unit(cell)));
        }
    }

private:
    double between(const Operand& mean, double slope, Scratch& /*scratch*/) const override {
        detail::InputStream means(mean, true);
        Lanes squares = 0;
        for (std::size_t start = 0; start < anchors_.size(); start += Lanes::width) {
            const std::size_t count = Lanes::filled(start, anchors_.size());
            const auto read = [&](const std::vector<double>& all) {
                return Lanes::load(&all[start], count, 0);
            };
            const Lanes precision = read(precisions_);
            const Lanes gap =
                select(precision != 0, read(anchors_) - means.read(start, count) + read(shifts_), 0);
            squares += precision * gap * gap;
            means.add(start, count, -2 * slope * precision * gap);
        }
        means.finish();
        return sum(squares);
    }

    std::vector<double> anchors_;
    std::vector<double> shifts_;
    std::vector<double> precisions_;
};

class Regression final : public OneScale {
public:
    Regression(const Cells& cells, const Spread& spread, std::size_t mean, const Affine& affine)
        : OneScale(cells, spread, mean, Form::coefficients),
          squares_(affine, cells.size(), [&](std::size_t cell) {
              return LeastSquares::Row{cells.first_row(cell), sqrt(cells.weights[cell]) / spread.unit(cell),
                                       cells.anchors[cell], cells.shifts.empty() ? 0 : cells.shifts[cell]};
          }) {}

private:
    double between(const Operand& mean, double slope, Scratch& scratch) const override {
        return squares_.sum_of_squares(mean.values, slope, mean.gradient, scratch);
    }

    LeastSquares squares_;
};

/// For an sd of any form.
class CellScales final : public Shortcut {
public:
    CellScales(Cells cells, std::size_t mean, std::size_t sd)
        : cells_(std::move(cells)), mean_(mean), sd_(sd) {
        for (std::size_t cell = 0; cell < cells_.weights.size(); ++cell) {
            variances_.push_back(cells_.weights[cell] == 0 ? 0 : cells_.squares[cell] / cells_.weights[cell]);
        }
    }

    [[nodiscard]] Form form(std::size_t /*operand*/) const override { return Form::by_cell; }

    double log_likelihood(Operands operands, bool with_gradient, Scratch& /*scratch*/) const override {
        const Operand inputs[] = {
            {cells_.anchors}, {cells_.shifts}, {variances_}, operands[mean_], operands[sd_]};
        const double total = detail::RowLoop<Formula, 0b111, std::make_index_sequence<5>>::many(
            {inputs, variances_.size(), cells_.weights, {}, with_gradient});
        return total < infinity ? total + cells_.constant : -infinity;
    }

private:
    struct Formula {
        template <class T> static T value(T anchor, T shift, T variance, T mean, T sd) {
            const T inverse = 1 / sd;
            return -0.5 * (square(anchor - mean + shift) + variance) * inverse * inverse - log(sd);
        }
    };

    Cells cells_;
    std::vector<double> variances_;
    std::size_t mean_;
    std::size_t sd_;
};

/// Compares the multiplications of a gradient, and keeps the decomposition itself to a second or two.
bool worth_factoring(const Affine& affine, std::size_t cell_count) {
    const auto size = static_cast<double>(affine.coefficient_count);
    const auto cells = static_cast<double>(cell_count);
    const auto all_safe = [](const std::vector<double>& all) {
        return std::all_of(all.begin(), all.end(), safe);
    };
    return size > 0 && size * size / 2 < cells * static_cast<double>(affine.terms.size() + 2) &&
           size * size * cells < 2e10 && all_safe(affine.offsets) &&
           std::all_of(affine.terms.begin(), affine.terms.end(),
                       [&](const Affine::Term& term) { return all_safe(term.factors); });
}

} // namespace

std::unique_ptr<Shortcut> bind_normal(const Observations& observations, std::size_t mean, std::size_t sd,
                                      bool logged) {
    std::optional<Cells> cells =
        observations.rows.count == 0 ? std::nullopt : summarize(observations, logged);
    if (!cells) {
        return nullptr;
    }
    const std::optional<Spread> spread = factor_spread(observations, *cells, sd);
    if (!spread) {
        cells->fill_out();
        return std::make_unique<CellScales>(std::move(*cells), mean, sd);
    }
    if (observations.rows.operands[mean].values.empty() && observations.cell_count > 1) {
        const Affine affine = observations.affine(mean);
        if (worth_factoring(affine, observations.cell_count)) {
            return std::make_unique<Regression>(*cells, *spread, mean, affine);
        }
    }
    cells->fill_out();
    return std::make_unique<CellMeans>(*cells, *spread, mean);
}

} // namespace credence::families
