#pragma once

#include "model/series/calendar.hpp"

#include <credence/response.hpp>

namespace credence {

/// A scope's rows, as series. A row's "place" is its number in the order of the series and their times.
struct Timeline {
    [[nodiscard]] std::size_t size() const { return order.size(); }
    [[nodiscard]] std::size_t series_count() const { return labels.size(); }
    [[nodiscard]] std::optional<std::size_t> series_labelled(const std::string& label) const;
    /// " of the shop 'east'", or nothing if there is one series.
    [[nodiscard]] std::string of_series(std::size_t series) const;
    [[nodiscard]] std::string time_text(std::size_t place) const;
    /// From one row to the next, on the calendar's scale. Throws InputError, which says that `needer` needs
    /// it, unless that is the same throughout.
    [[nodiscard]] double step(const std::string& needer, const Position& position) const;
    /// Whether a column along the rows has one value within each series.
    [[nodiscard]] bool is_constant(const Column& column) const;
    /// `skipped` rows at the start of the data are left out.
    [[nodiscard]] SeriesRows describe(std::size_t skipped) const;

    /// Their axis, and a column that runs along them. It has no node.
    Compiled rows{};
    std::optional<Compiled> time{};
    /// As labels.
    std::optional<Compiled> by{};
    Calendar calendar{};
    /// By `missing: drop`.
    bool has_lost_rows = false;
    /// The row at each place, and the reverse.
    Indices order{};
    Indices places{};
    /// The place at which each series begins, and then the end.
    Indices bounds{};
    /// By place. Without a column they count from 1 in each series; labels of text count by
    /// `times_of_labels`.
    std::vector<double> times{};
    /// By series.
    std::vector<std::string> labels{};
    std::vector<double> origins{};
    std::unordered_map<std::string, std::size_t> by_label{};
};

/// `along` serves if the model's `series` names no column. Throws InputError.
Timeline read_timeline(Scope& scope, const std::function<const Column*()>& along, const Position& use);

} // namespace credence
