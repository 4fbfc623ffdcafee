#include "normal_forms.hpp"
#include "normal_rows.hpp"
#include "normal_summary.hpp"
#include "vector_arguments.hpp"

#include <credence/plugin.hpp>
#include <credence/sdk/cholesky.hpp>
#include <credence/sdk/conditional.hpp>
#include <credence/sdk/conjugacy.hpp>
#include <credence/sdk/special.hpp>
#include <credence/sdk/vector_supports.hpp>

#include <algorithm>

namespace credence::families {
namespace {

/// In the order of NormalArguments::Kind.
constexpr std::array matrix_names{"cov", "chol", "precision"};

/// value = mean + L free, where the free numbers are standard normal.
class StandardSupport final : public Support {
public:
    explicit StandardSupport(const NormalArguments& arguments)
        : arguments_(arguments), size_(arguments.size()) {}

    [[nodiscard]] std::size_t free_size() const override { return size_; }
    [[nodiscard]] bool includes_density() const override { return true; }

    /// `free` and `value` may be the same numbers.
    double constrain(std::span<const double> free, Operands operands, std::span<double> value,
                     Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto factor = arguments_.factor(operands, frame);
        double total = 0;
        for (std::size_t index = 0; index < value.size(); ++index) {
            total -= square(free[index]) / 2 + log_sqrt_two_pi;
            value[index] = factor.empty() ? not_a_number : free[index];
        }
        for (std::size_t row = 0; row < value.size() / size_ && !factor.empty(); ++row) {
            const auto own = row_of(value, row, size_);
            const Operand mean = arguments_.mean(operands, row);
            multiply_lower(factor, size_, own);
            for (std::size_t index = 0; index < size_; ++index) {
                own[index] += mean.at(index);
                total += std::isfinite(own[index]) ? 0 : -infinity;
            }
        }
        return factor.empty() ? -infinity : total;
    }

    void pull_back(const Operand& free, Operands operands, std::span<const double> value,
                   std::span<const double> value_gradient, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto factor = arguments_.factor(operands, frame);
        if (factor.empty()) {
            return;
        }
        const auto moment = frame.take(operands[arguments_.matrix_operand()].gradient.size());
        std::fill(moment.begin(), moment.end(), 0.0);
        for (std::size_t row = 0; row < value.size() / size_; ++row) {
            const Operand own = row_of(free, row, size_);
            const Operand mean = arguments_.mean(operands, row);
            const auto gradient = row_of(value_gradient, row, size_);
            for (std::size_t index = 0; index < size_; ++index) {
                double by_free = 0;
                for (std::size_t later = index; later < size_; ++later) {
                    by_free += factor[later * size_ + index] * gradient[later];
                }
                own.add_gradient(index, by_free - own.values[index]);
                mean.add_gradient(index, gradient[index]);
                // The lower triangle of L' gradient free', mirrored (Murray 2016).
                for (std::size_t column = 0; column <= index && !moment.empty(); ++column) {
                    moment[column * size_ + index] = moment[index * size_ + column] +=
                        by_free * own.values[column];
                }
            }
        }
        if (!moment.empty()) {
            arguments_.add_matrix_gradient(operands, factor, moment);
        }
    }

    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto factor = arguments_.factor(operands, frame);
        for (std::size_t index = 0; index < value.size(); ++index) {
            free[index] = factor.empty()
                              ? not_a_number
                              : value[index] - arguments_.mean(operands, index / size_).at(index % size_);
        }
        for (std::size_t row = 0; row < value.size() / size_ && !factor.empty(); ++row) {
            solve_lower(factor, size_, row_of(free, row, size_));
        }
    }

private:
    const NormalArguments& arguments_;
    std::size_t size_;
};

class MvNormal final : public Likelihood,
                       public Prior,
                       public Standardized,
                       public Draw,
                       public Moments,
                       public Mode,
                       public Conditional,
                       public Gaussian,
                       public Conjugate {
public:
    MvNormal(NormalArguments arguments, Axis axis)
        : arguments_(std::move(arguments)), axis_(std::move(axis)), size_(axis_.size), support_(size_),
          standard_(arguments_) {}

    [[nodiscard]] Shape event() const override { return {{axis_}}; }
    [[nodiscard]] const Support& support() const override { return support_; }
    [[nodiscard]] Variate variate() const override { return Variate::normal; }
    [[nodiscard]] const Support& standard_support() const override { return standard_; }
    [[nodiscard]] Form gaussian_form(bool nearly_singular) const override {
        return nearly_singular ? factor_form(arguments_) : precision_form(arguments_);
    }
    [[nodiscard]] bool takes_partial_rows() const override { return true; }

    double log_density(const Rows& rows, Scratch& scratch) const override {
        return normal_log_density(arguments_, rows, scratch);
    }
    [[nodiscard]] std::unique_ptr<Shortcut> bind(const Observations& observations) const override {
        return summarise_normal_rows(arguments_, observations);
    }

    void draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const override {
        random.fill_normal(out);
        standard_.constrain(out, operands, out, scratch);
    }

    void moments(Operands operands, std::span<double> mean, std::span<double> variance,
                 Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto factor = arguments_.factor(operands, frame);
        for (std::size_t index = 0; index < mean.size(); ++index) {
            mean[index] =
                factor.empty() ? not_a_number : arguments_.mean(operands, index / size_).at(index % size_);
            variance[index] = factor.empty() ? not_a_number : 0;
            for (const double element : row_of(factor, index % size_, size_)) {
                variance[index] += element * element;
            }
        }
    }

    void mode(Operands operands, std::span<double> out, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        moments(operands, out, frame.take(out.size()), scratch);
    }

    /// A free draw, moved by its regression on how far it lies from what was observed (Matheron's rule).
    void draw_given(Operands operands, Random& random, std::span<double> rows,
                    Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto fresh = frame.take(rows.size());
        draw(operands, random, fresh, scratch);
        condition(operands, rows, fresh, {}, scratch);
    }

    void moments_given(Operands operands, std::span<double> rows, std::span<double> variance,
                       Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const auto mean = frame.take(rows.size());
        moments(operands, mean, variance, scratch);
        condition(operands, rows, mean, variance, scratch);
    }

    [[nodiscard]] std::optional<BadValue> check(const Rows& rows) const override {
        const std::size_t operand = arguments_.matrix_operand();
        const auto matrix = rows.operands[operand].values;
        for (std::size_t place = 0; place < matrix.size() && arguments_.is_factor(); ++place) {
            if (place % size_ > place / size_ && matrix[place] != 0) {
                return BadValue{operand, place, "0, as chol is lower triangular; transpose an upper factor"};
            }
            if (place % size_ == place / size_ && matrix[place] <= 0) {
                return BadValue{operand, place, "above 0, for the covariance to be positive definite"};
            }
        }
        const auto fault = arguments_.is_factor() ? std::nullopt : check_covariances(matrix, size_, operand);
        return fault ? fault : check_outcomes(rows.value.values, range::real);
    }

    [[nodiscard]] Conjugacy conjugacy() const override {
        const auto scale = [this](const KnownRow& row, std::span<double> out) {
            Scratch scratch;
            Scratch::Frame frame(scratch);
            const auto matrix = row.argument(matrix_names[static_cast<std::size_t>(arguments_.kind())]);
            std::ranges::copy(arguments_.factor(matrix, frame), out.begin());
        };
        return {.gaussian = {{"mean", scale}}};
    }

private:
    /// A row that is complete is predicted afresh: it becomes its row of `free`. In any other, the missing
    /// elements become that, plus their regression on the observed ones' distance from it.
    void condition(Operands operands, std::span<double> rows, std::span<const double> free,
                   std::span<double> variance, Scratch& scratch) const {
        Scratch::Frame frame(scratch);
        const auto factor = arguments_.factor(operands, frame);
        const auto covariance = frame.take(factor.size());
        const auto observed = frame.take(factor.size());
        const auto distance = frame.take(size_);
        if (!factor.empty()) {
            multiply_by_transpose(factor, size_, covariance);
        }
        const auto loadings = frame.take(factor.size());
        for (std::size_t row = 0; row < rows.size() / size_; ++row) {
            const auto own = row_of(rows, row, size_);
            const auto base = row_of(free, row, size_);
            if (factor.empty() ||
                std::none_of(own.begin(), own.end(), [](double value) { return std::isnan(value); })) {
                std::copy(base.begin(), base.end(), own.begin());
                continue;
            }
            const double sound = observed_factor(factor, own, observed) ? 0 : not_a_number;
            for (std::size_t place = 0; place < loadings.size(); ++place) {
                const std::size_t index = place / size_;
                loadings[place] = std::isnan(own[index]) ? sound : covariance[place];
                distance[index] = std::isnan(own[index]) ? 0 : own[index] - base[index];
            }
            solve_lower(observed, size_, loadings);
            solve_lower(observed, size_, distance);
            for (std::size_t index = 0; index < size_; ++index) {
                double shift = 0;
                double explained = 0;
                for (std::size_t other = 0; other < size_; ++other) {
                    shift += loadings[other * size_ + index] * distance[other];
                    explained += square(loadings[other * size_ + index]);
                }
                if (!variance.empty()) {
                    double& spread = variance[row * size_ + index];
                    spread = std::isnan(own[index]) ? std::max(spread - explained, 0.0) : 0;
                }
                own[index] = std::isnan(own[index]) ? base[index] + shift : own[index];
            }
        }
    }

    NormalArguments arguments_;
    Axis axis_;
    std::size_t size_;
    VectorSupport support_;
    StandardSupport standard_;
};

std::unique_ptr<Distribution> make_mv_normal(const Call& call) {
    const auto is_given = [&](const char* name) { return call.find(name) != nullptr; };
    if (std::ranges::count_if(matrix_names, is_given) != 1) {
        throw InputError(
            "'mv_normal' needs just one of cov, chol and precision",
            "write mv_normal(mean, cov), mv_normal(mean, chol=L) or mv_normal(mean, precision=P)");
    }
    const auto* const name = std::ranges::find_if(matrix_names, is_given);
    const auto kind = static_cast<NormalArguments::Kind>(name - matrix_names.begin());
    const Given& matrix = call[*name];
    const Given& mean = call["mean"];
    const Axis axis = event_axis(mean.shape.rank() > 0 ? mean : matrix, call.subject);
    if (matrix.shape.rank() != 2 || matrix.shape.axes[0].size != axis.size ||
        matrix.shape.axes[1].size != axis.size) {
        throw InputError(matrix.position,
                         "'" + matrix.name + "' is " + matrix.shape.describe() + ", but must be " +
                             Shape::matrix(axis.size, axis.size).describe(),
                         "it needs a row and a column per element; covariance(sd, correlation) builds one");
    }
    return std::make_unique<MvNormal>(NormalArguments(mean, matrix, kind), axis);
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    plugin.add(credence::DistributionDeclaration{
        .name = "mv_normal",
        .help = "A vector of correlated normal values per row. Missing elements of an outcome are integrated "
                "out.",
        .arguments = {{.name = "mean",
                       .help = "A vector, a matrix with a row per outcome, or one number for all elements.",
                       .rank = 1,
                       .or_number = true},
                      {.name = "cov",
                       .help = "The covariance matrix: symmetric and positive definite.",
                       .rank = 2,
                       .optional = true},
                      {.name = "chol",
                       .help =
                           "In place of cov, its lower triangular factor L, where cov = L @ transpose(L).",
                       .rank = 2,
                       .optional = true,
                       .by_name = true},
                      {.name = "precision",
                       .help = "In place of cov, its inverse.",
                       .rank = 2,
                       .optional = true,
                       .by_name = true}},
        .make = credence::families::make_mv_normal});
}
