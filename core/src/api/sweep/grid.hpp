#pragma once

#include "base/config/paths.hpp"

#include <credence/results.hpp>

namespace credence {

/// The combinations of a pipeline's `sweep`, numbered from 0. The first path changes slowest.
class Grid {
public:
    /// Throws InputError.
    explicit Grid(const Config& pipeline);

    /// Without a sweep there are no paths, and one combination.
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::vector<std::string> paths() const;
    /// Whether a path is that one, or leads into it.
    [[nodiscard]] bool touches(const std::string& path) const;

    /// The pipeline of a run, without its `sweep`. Throws InputError.
    [[nodiscard]] Config apply(const Config& pipeline, std::size_t run, const StepTest& is_step) const;
    /// The run's number, from 1, and its value for each path, as tables show them.
    [[nodiscard]] std::vector<Value> cells(std::size_t run) const;
    /// A digest of its paths, and then one as long of its values.
    [[nodiscard]] std::string identity(std::size_t run) const;
    /// The run that has the first value of that path, and is otherwise the same.
    [[nodiscard]] std::size_t with_first_value(std::size_t run, std::size_t path) const;
    /// "seed = 2, model.priors.tau = half_normal(1)"
    [[nodiscard]] std::string describe(std::size_t run) const;

private:
    [[nodiscard]] std::vector<Config::Entry> settings(std::size_t run) const;

    Config sweep_;
    /// For each path, whether its values stay text.
    std::vector<bool> labelled_;
    std::size_t size_ = 1;
};

} // namespace credence
