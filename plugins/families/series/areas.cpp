#include "area_prior.hpp"

#include <credence/detail/lists.hpp>
#include <credence/plugin.hpp>
#include <credence/process.hpp>
#include <credence/sdk/algebra/vectors.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/special.hpp>

namespace credence::families {
namespace {

/// A density of all the areas but one in each part.
class Icar final : public AreaPrior {
public:
    using AreaPrior::AreaPrior;

    double log_density(const Rows& rows, Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> product = frame.take(map_.size());
        const double sd = factors(rows.operands)[0];
        const auto rank = static_cast<double>(map_.rank());
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand value = row_of(rows.value, row, map_.size());
            map_.multiply(value.values, product);
            const double squares = algebra::dot(value.values, product) / square(sd);
            const bool valid = std::isfinite(squares) && sums_to_zero(value.values);
            if (valid && rows.with_gradient) {
                algebra::add_multiple(-rows.weight(row) / square(sd), product.first(value.gradient.size()),
                                      value.gradient);
                rows.operands[sd_].add_gradient(0, rows.weight(row) * (squares - rank) / sd);
            }
            const double density = map_.half_log_determinant() + map_.log_jacobian() -
                                   rank * (std::log(sd) + log_sqrt_two_pi) - squares / 2;
            total += record(rows, row, valid ? density : -infinity);
        }
        return total;
    }

private:
    /// As far as numbers that are written with six digits can.
    [[nodiscard]] bool sums_to_zero(std::span<const double> field) const {
        return std::ranges::all_of(map_.parts(), [&](const Indices& part) {
            double total = 0;
            double sizes = 0;
            for (const std::uint32_t area : part) {
                total += field[area];
                sizes += std::abs(field[area]);
            }
            return std::abs(total) <= 5e-6 * sizes;
        });
    }

    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& scratch) const override {
        Scratch::Frame frame(scratch);
        const std::span<double> field = frame.take(map_.size());
        for (std::size_t row = 0; row < value.size() / map_.size(); ++row) {
            std::ranges::copy(row_of(value, row, map_.size()), field.begin());
            algebra::scale(sums_to_zero(field) ? 1 / factors(operands)[0] : not_a_number, field);
            map_.project(field, row_of(free, row, map_.rank()));
        }
    }
};

/// With v = value / sd, the density and the field given v both follow from M = (1 - share) Q + share I.
class Bym2 final : public AreaPrior, public BasisExpansion {
public:
    explicit Bym2(const Call& call) : AreaPrior(call), share_operand_(call["share"].operand) {}

    double log_density(const Rows& rows, Scratch& /*scratch*/) const override {
        const double sd = rows.operands[sd_].at(0);
        const double share = rows.operands[share_operand_].at(0);
        const bool valid = !std::isnan(factors(rows.operands)[0]);
        const algebra::SparseCholesky mixed = mixed_precision(valid ? share : 0.5);
        const auto size = static_cast<double>(map_.size());
        const auto parts = static_cast<double>(map_.parts().size());
        const double log_determinant =
            mixed.log_determinant() - 2 * map_.half_log_determinant() + parts * std::log((1 - share) / share);
        const double trace = rows.with_gradient ? total_of(mixed.inverse_diagonal()) : 0;
        const double by_share = trace - (size - share * trace) / (1 - share) - parts / (share * (1 - share));
        double total = 0;
        for (std::size_t row = 0; row < rows.count; ++row) {
            const Operand value = row_of(rows.value, row, map_.size());
            const std::vector<double> scores = mapped(value.values, [&](double one) { return one / sd; });
            std::vector<double> solved = scores;
            map_.centre(solved);
            const auto means = mapped(indices(map_.size()), [&](std::size_t area) {
                return (scores[area] - solved[area]) / (1 - share);
            });
            mixed.solve(solved);
            std::vector<double> pull(map_.size());
            map_.multiply(solved, pull);
            const double of_squares =
                algebra::dot(pull, pull) - algebra::dot(pull, solved) + algebra::dot(means, means);
            algebra::add_multiple(1, means, pull);
            const double squares = algebra::dot(scores, pull);
            const double density = -(squares + log_determinant) / 2 - size * (std::log(sd) + log_sqrt_two_pi);
            if (const double weight = rows.weight(row); valid && rows.with_gradient) {
                algebra::add_multiple(-weight / sd, std::span(pull).first(value.gradient.size()),
                                      value.gradient);
                rows.operands[sd_].add_gradient(0, weight * (squares - size) / sd);
                rows.operands[share_operand_].add_gradient(0, -weight * (of_squares + by_share) / 2);
            }
            total += record(rows, row, valid && !std::isnan(density) ? density : -infinity);
        }
        return total;
    }

private:
    [[nodiscard]] algebra::SparseCholesky mixed_precision(double share) const {
        const auto entries = mapped(map_.precision(), [&](Neighbourhood::Entry entry) {
            entry.value = (1 - share) * entry.value + (entry.row == entry.column ? share : 0);
            return entry;
        });
        return {map_.size(), entries};
    }

    /// Many splits into field and noise give one value. This draws one from their conditional distribution,
    /// with a stream that the value decides, so that the free numbers of posterior draws are posterior draws
    /// too.
    void unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                     Scratch& /*scratch*/) const override {
        const auto [of_field, of_noise] = factors(operands);
        if (std::isnan(of_field)) {
            std::ranges::fill(free, not_a_number);
            return;
        }
        const double share = operands[share_operand_].at(0);
        const algebra::SparseCholesky mixed = mixed_precision(share);
        Random random(std::bit_cast<std::uint64_t>(total_of(value)));
        std::vector<double> spread(map_.size());
        for (std::size_t row = 0; row < value.size() / map_.size(); ++row) {
            const std::span<const double> own = row_of(value, row, map_.size());
            const std::span<double> numbers = row_of(free, row, map_.rank() + map_.size());
            std::vector<double> field =
                mapped(own, [&, of_field = of_field](double one) { return one * share / of_field; });
            map_.centre(field);
            mixed.solve(field);
            random.fill_normal(spread);
            mixed.correlate(spread);
            algebra::add_multiple(std::sqrt(1 - share), spread, field);
            map_.centre(field);
            for (std::size_t area = 0; area < map_.size(); ++area) {
                numbers[map_.rank() + area] = (own[area] - of_field * field[area]) / of_noise;
            }
            map_.project(field, numbers);
        }
    }

    std::size_t share_operand_;
};

std::vector<Argument> area_arguments(const char* of_sd) {
    const auto column = [](const char* name, const char* help) {
        return Argument{
            .name = name, .help = help, .kind = Argument::Kind::groups, .rank = Argument::any_rank};
    };
    return {column("a", "A column with one area of each pair of neighbours."),
            column("b", "A column with the other. A pair may be listed once, or both ways."),
            {.name = "sd", .range = range::positive, .help = of_sd}};
}

} // namespace
} // namespace credence::families

CREDENCE_PLUGIN(plugin) {
    using namespace credence;
    plugin.add(DistributionDeclaration{
        .name = "icar",
        .help = "Effects of areas that resemble their neighbours. Each connected part sums to 0, and an "
                "island is normal(0, sd).",
        .arguments = families::area_arguments("Each pair's difference has the penalty of normal(0, sd)."),
        .make = [](const Call& call) { return std::make_unique<families::Icar>(call); }});
    std::vector<Argument> arguments = families::area_arguments("About the sd of an area's whole effect.");
    arguments.push_back({.name = "share",
                         .range = range::fraction,
                         .help = "The share of the variance that follows the map."});
    plugin.add(DistributionDeclaration{
        .name = "bym2",
        .help = "Effects of areas that are partly `icar` and partly independent (Riebler and others 2016). "
                "Each connected part is scaled alone, so that the geometric mean of its variances is 1.",
        .arguments = std::move(arguments),
        .make = [](const Call& call) { return std::make_unique<families::Bym2>(call); }});
}
