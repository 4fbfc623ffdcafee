#include "area_prior.hpp"

#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/special.hpp>

namespace credence::families {
namespace {

Axis areas_of(const Call& call) {
    if (!call.subject || call.subject->rank() == 0 || !call.is_prior) {
        throw InputError("this is the prior of a parameter with one element for each area",
                         "declare it as u[area]");
    }
    for (const Given& given : call.arguments) {
        if (!given.levels && given.shape.rank() > 0) {
            throw InputError(given.position, "the " + given.name + " is one number");
        }
    }
    return call.subject->axes.back();
}

/// An area that was not fitted has no neighbour, and so is an island.
class NewIslands final : public Distribution, public Draw {
public:
    explicit NewIslands(std::size_t sd) : sd_(sd) {}
    double log_density(const Rows& /*rows*/, Scratch& /*scratch*/) const override { return not_a_number; }
    void draw(Operands operands, Random& random, std::span<double> out, Scratch& /*scratch*/) const override {
        std::ranges::transform(operands.back().values, out.begin(), [&](double known) {
            return std::isnan(known) ? operands[sd_].at(0) * random.normal() : known;
        });
    }

private:
    std::size_t sd_;
};

} // namespace

/// The two factors, and half the log determinant of the flows' precision.
class AreaPrior::Factors final : public Function {
public:
    explicit Factors(const AreaPrior& prior)
        : prior_(prior),
          half_log_determinant_(prior.map_.half_log_determinant() + prior.map_.log_jacobian()) {}
    void forward(Operands operands, std::span<double> result, Scratch& /*scratch*/) const override {
        std::ranges::copy(prior_.factors(operands), result.begin());
        result[2] = half_log_determinant_;
    }
    void reverse(Operands operands, std::span<const double> /*result*/,
                 std::span<const double> result_gradient, Scratch& /*scratch*/) const override {
        prior_.pull_back_factors(operands, {result_gradient[0], result_gradient[1]});
    }

private:
    const AreaPrior& prior_;
    double half_log_determinant_;
};

AreaPrior::AreaPrior(const Call& call)
    : axis_(areas_of(call)), sd_(call["sd"].operand),
      share_(call.find("share") != nullptr ? std::optional(call["share"].operand) : std::nullopt),
      map_(axis_, call["a"], call["b"], share_.has_value()),
      rows_(call.subject.value_or(Shape()).size() / axis_.size) {}

std::array<double, 2> AreaPrior::factors(Operands operands) const {
    const double share = share_ ? operands[*share_].at(0) : 1;
    const bool valid =
        range::positive.holds(operands[sd_].at(0)) && (!share_ || range::fraction.holds(share));
    const double sd = valid ? operands[sd_].at(0) : not_a_number;
    return {sd * std::sqrt(share), sd * std::sqrt(1 - share)};
}

void AreaPrior::pull_back_factors(Operands operands, std::array<double, 2> slopes) const {
    const auto [of_field, of_noise] = factors(operands);
    operands[sd_].add_gradient(0, (slopes[0] * of_field + slopes[1] * of_noise) / operands[sd_].at(0));
    if (share_) {
        const double share = operands[*share_].at(0);
        operands[*share_].add_gradient(
            0, (slopes[0] * of_field / share - slopes[1] * of_noise / (1 - share)) / 2);
    }
}

double AreaPrior::constrain(std::span<const double> free, Operands operands, std::span<double> value,
                            Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const auto [of_field, of_noise] = factors(operands);
    const std::span<double> product = frame.take(map_.size());
    double total = -log_sqrt_two_pi * static_cast<double>(free.size());
    for (std::size_t row = 0; row < value.size() / map_.size(); ++row) {
        const std::span<const double> own = row_of(free, row, free_size());
        const std::span<const double> noise = own.subspan(map_.rank());
        const std::span<double> field = row_of(value, row, map_.size());
        map_.expand(own, field);
        map_.multiply(field, product);
        total +=
            map_.half_log_determinant() - (algebra::dot(field, product) + algebra::dot(noise, noise)) / 2;
        algebra::scale(of_field, field);
        algebra::add_multiple(of_noise, noise, field.first(noise.size()));
    }
    return std::isnan(of_field) ? -infinity : total;
}

void AreaPrior::pull_back(const Operand& free, Operands operands, std::span<const double> value,
                          std::span<const double> value_gradient, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const auto [of_field, of_noise] = factors(operands);
    const std::span<double> field = frame.take(map_.size());
    const std::span<double> pull = frame.take(map_.size());
    const std::span<double> slopes = frame.take(free_size());
    for (std::size_t row = 0; row < value.size() / map_.size(); ++row) {
        const Operand own = row_of(free, row, free_size());
        const std::span<const double> noise = own.values.subspan(map_.rank());
        const std::span<const double> given = row_of(value_gradient, row, map_.size());
        map_.expand(own.values, field);
        pull_back_factors(operands,
                          {algebra::dot(field, given), algebra::dot(noise, given.first(noise.size()))});
        map_.multiply(field, pull);
        std::ranges::transform(given, pull, pull.begin(),
                               [of_field = of_field](double from_value, double penalty) {
                                   return of_field * from_value - penalty;
                               });
        map_.project(pull, slopes);
        for (std::size_t area = 0; area < noise.size(); ++area) {
            slopes[map_.rank() + area] = of_noise * given[area] - noise[area];
        }
        algebra::add_multiple(1, slopes.first(own.gradient.size()), own.gradient);
    }
}

void AreaPrior::draw(Operands operands, Random& random, std::span<double> out, Scratch& /*scratch*/) const {
    const auto [of_field, of_noise] = factors(operands);
    for (std::size_t row = 0; row < out.size() / map_.size(); ++row) {
        map_.draw(random, row_of(out, row, map_.size()));
    }
    for (double& value : out) {
        value = of_field * value + of_noise * random.normal();
    }
}

Gaussian::Form AreaPrior::gaussian_form(bool /*nearly_singular*/) const {
    const auto flows = static_cast<std::uint32_t>(map_.rank());
    Form form{.size = free_size(),
              .precision = map_.precision_of_flows(),
              .coefficients = std::make_shared<Factors>(*this),
              .coefficient_count = 3,
              .half_log_determinant = 2,
              .loadings =
                  [this, flows](std::uint32_t area) {
                      std::vector<Loading> loadings = map_.flows_of(area);
                      for (Loading& loading : loadings) {
                          loading.coefficient = 0;
                      }
                      if (share_) {
                          loadings.push_back({flows + area, 1});
                      }
                      return loadings;
                  },
              .from_free = [this](std::span<double> numbers) { map_.to_flows(numbers); }};
    for (std::uint32_t noise = flows; noise < form.size; ++noise) {
        form.precision.push_back({noise, noise});
    }
    return form;
}

std::unique_ptr<Distribution> AreaPrior::continued(const Call& call) const {
    if (call.subject.value_or(Shape()).size() != rows_ * areas_of(call).size) {
        throw InputError("it goes on to new areas, but not to new labels of its other dimensions");
    }
    return std::make_unique<NewIslands>(sd_);
}

} // namespace credence::families
