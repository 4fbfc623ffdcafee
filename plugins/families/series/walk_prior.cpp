#include "walk_prior.hpp"

#include <credence/sdk/algebra/dense.hpp>
#include <credence/sdk/by_row.hpp>
#include <credence/sdk/special.hpp>

#include <map>

namespace credence::families {

WalkPrior::WalkPrior(Walk walk) : walk_(std::move(walk)) {
    constexpr double most_links = 2e8;
    if (static_cast<double>(walk_.shape.size()) * static_cast<double>(walk_.order) > most_links) {
        throw InputError("its elements times its period are more than the limit of 200000000",
                         "write a long season as a few sines and cosines");
    }
    if (walk_.kind == Walk::Kind::seasonal) {
        walk_.require_even_steps();
    }
    std::map<std::tuple<std::size_t, std::size_t, std::size_t, double>, std::size_t> known;
    for (std::size_t first = 0; first < walk_.shape.size(); first += walk_.length()) {
        for (std::size_t time = 0; time < walk_.length(); ++time) {
            const std::size_t element = first + walk_.places[time];
            if (time < walk_.started()) {
                started_.push_back(element);
                continue;
            }
            const double gap = time == 0 ? infinity
                               : walk_.kind == Walk::Kind::seasonal
                                   ? 1
                                   : walk_.times[time] - walk_.times[time - 1];
            const auto [kind, is_new] =
                known.try_emplace({walk_.sd.place(element), walk_.rho.value_or(Spread()).place(element),
                                   walk_.drift.value_or(Spread()).place(element), gap},
                                  kinds_.size());
            if (is_new) {
                kinds_.push_back({element, gap});
            }
            ++kinds_[kind->second].count;
            for (std::size_t back = time;
                 const double weight : walk_.weights(std::span(walk_.times).first(time + 1))) {
                links_.push_back({first + walk_.places[--back], weight});
            }
            steps_.push_back({element, kind->second, links_.size()});
        }
    }
}

bool WalkPrior::lacks(std::type_index ability) const {
    // The entries of a long season's precision would fill the memory.
    constexpr std::size_t most_entries = 50'000'000;
    return (ability == typeid(Draw) && walk_.start && walk_.start->as<Draw>() == nullptr) ||
           (ability == typeid(Gaussian) && links_.size() * walk_.order > most_entries);
}

std::span<Law> WalkPrior::laws(Operands operands, Scratch::Frame& frame) const {
    // One more, so that a walk with no steps has some.
    const std::size_t count = 2 * kinds_.size() + 1;
    const std::span<Law> all(reinterpret_cast<Law*>(frame.take(count * sizeof(Law) / sizeof(double)).data()),
                             count);
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
        all[2 * kind] = walk_.law(operands, kinds_[kind].element, kinds_[kind].gap);
        all[2 * kind + 1] = {};
        if (std::isnan(all[2 * kind].sd)) {
            return {};
        }
    }
    return all;
}

void WalkPrior::pull_back_laws(Operands operands, std::span<const Law> laws) const {
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
        walk_.pull_back(operands, kinds_[kind].element, kinds_[kind].gap, laws[2 * kind + 1]);
    }
}

double WalkPrior::earlier(Operands operands, std::span<const double> value, std::size_t step) const {
    double total = 0;
    for (const auto [element, weight] : links_of(step)) {
        total += weight * deviation(operands, value, element);
    }
    return total;
}

void WalkPrior::add_to_deviation(Operands operands, const Operand& value, std::size_t element,
                                 double amount) const {
    value.add_gradient(element, amount);
    if (walk_.mean) {
        walk_.mean->add_gradient(operands, element, -amount);
    }
}

double WalkPrior::start_density(const Operand& value, Operands operands, double weight,
                                Scratch& scratch) const {
    if (started_.empty()) {
        return 0;
    }
    Scratch::Frame frame(scratch);
    const std::span<double> firsts = frame.take(started_.size());
    const std::span<double> slopes = algebra::zeros(frame, started_.size());
    const std::span<double> weights = frame.take(started_.size());
    std::ranges::transform(started_, firsts.begin(),
                           [&](std::size_t element) { return value.values[element]; });
    std::ranges::fill(weights, weight != 0 ? weight : 1);
    const double total = walk_.start->log_density(
        {firsts.size(), {firsts, slopes}, operands, weights, {}, weight != 0}, scratch);
    for (std::size_t place = 0; weight != 0 && place < started_.size(); ++place) {
        value.add_gradient(started_[place], slopes[place]);
    }
    return total / weights[0];
}

double WalkPrior::log_density(const Rows& rows, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const std::span<Law> all = laws(rows.operands, frame);
    if (all.empty()) {
        return record(rows, 0, -infinity);
    }
    const double weight = rows.with_gradient ? rows.weight(0) : 0;
    double total = start_density(rows.value, rows.operands, weight, scratch);
    for (std::size_t kind = 0; kind < kinds_.size(); ++kind) {
        total -= kinds_[kind].count * (std::log(all[2 * kind].sd) + log_sqrt_two_pi);
    }
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        const Law& law = all[2 * steps_[step].kind];
        const double before = earlier(rows.operands, rows.value.values, step);
        const double score = (deviation(rows.operands, rows.value.values, steps_[step].element) -
                              law.carry * before - law.shift) /
                             law.sd;
        total -= square(score) / 2;
        if (weight == 0) {
            continue;
        }
        const double pull = weight * score / law.sd;
        Law& slopes = all[2 * steps_[step].kind + 1];
        slopes = {slopes.carry + pull * before, slopes.shift + pull,
                  slopes.sd + weight * (square(score) - 1) / law.sd};
        add_to_deviation(rows.operands, rows.value, steps_[step].element, -pull);
        for (const Link& link : links_of(step)) {
            add_to_deviation(rows.operands, rows.value, link.element, pull * law.carry * link.weight);
        }
    }
    if (weight != 0) {
        pull_back_laws(rows.operands, all);
    }
    return record(rows, 0, std::isnan(total) ? -infinity : total);
}

/// `free` and `value` may be the same numbers.
double WalkPrior::constrain(std::span<const double> free, Operands operands, std::span<double> value,
                            Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const std::span<const Law> all = laws(operands, frame);
    if (all.empty()) {
        std::ranges::fill(value, not_a_number);
        return -infinity;
    }
    for (const std::size_t element : started_) {
        value[element] = free[element];
    }
    double total =
        start_density({value}, operands, 0, scratch) - log_sqrt_two_pi * static_cast<double>(steps_.size());
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        const Law& law = all[2 * steps_[step].kind];
        const std::size_t element = steps_[step].element;
        total -= square(free[element]) / 2;
        value[element] = law.sd * free[element] + law.shift +
                         (walk_.mean ? walk_.mean->at(operands, element) : 0) +
                         law.carry * earlier(operands, value, step);
    }
    return total;
}

void WalkPrior::pull_back(const Operand& free, Operands operands, std::span<const double> value,
                          std::span<const double> value_gradient, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const std::span<Law> all = laws(operands, frame);
    const Operand own{value, frame.take(value.size())};
    std::ranges::copy(value_gradient, own.gradient.begin());
    for (std::size_t step = steps_.size(); step-- > 0;) {
        const Law& law = all[2 * steps_[step].kind];
        Law& slopes = all[2 * steps_[step].kind + 1];
        const std::size_t element = steps_[step].element;
        const double pull = own.gradient[element];
        slopes = {slopes.carry + pull * earlier(operands, value, step), slopes.shift + pull,
                  slopes.sd + pull * free.values[element]};
        free.add_gradient(element, pull * law.sd - free.values[element]);
        add_to_deviation(operands, {}, element, -pull);
        for (const Link& link : links_of(step)) {
            add_to_deviation(operands, own, link.element, pull * law.carry * link.weight);
        }
    }
    start_density(own, operands, 1, scratch);
    for (const std::size_t element : started_) {
        free.add_gradient(element, own.gradient[element]);
    }
    pull_back_laws(operands, all);
}

void WalkPrior::unconstrain(std::span<const double> value, Operands operands, std::span<double> free,
                            Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    const std::span<const Law> all = laws(operands, frame);
    std::ranges::copy(value, free.begin());
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        const Law law = all.empty() ? Law{0, 0, not_a_number} : all[2 * steps_[step].kind];
        free[steps_[step].element] = (deviation(operands, value, steps_[step].element) -
                                      law.carry * earlier(operands, value, step) - law.shift) /
                                     law.sd;
    }
}

void WalkPrior::draw(Operands operands, Random& random, std::span<double> out, Scratch& scratch) const {
    Scratch::Frame frame(scratch);
    random.fill_normal(out);
    if (walk_.start) {
        const std::span<double> firsts = frame.take(started_.size());
        walk_.start->as<Draw>()->draw(operands, random, firsts, scratch);
        for (std::size_t place = 0; place < firsts.size(); ++place) {
            out[started_[place]] = firsts[place];
        }
    }
    constrain(out, operands, out, scratch);
}

} // namespace credence::families
