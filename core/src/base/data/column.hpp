#pragma once

#include "base/data/source.hpp"

namespace credence {

using Numbers = std::shared_ptr<const std::vector<double>>;

inline Numbers share(std::vector<double> values) {
    return std::make_shared<const std::vector<double>>(std::move(values));
}

/// Labels as numbers: each element's level, from 0, or NaN where it is missing.
struct Coding {
    std::shared_ptr<const Levels> levels;
    std::vector<double> codes;
};

/// What there is to say of some data, gathered as it is used.
struct Remarks {
    std::set<std::string> notes;
    std::set<std::string> warnings;
    /// The columns that have served as labels.
    std::map<std::string, std::shared_ptr<const Levels>> groups;
};

/// Whether the first axis has labels. For a Column or anything else with a shape.
bool is_by_label(const auto& value) {
    return value.shape.rank() > 0 && value.shape.axes[0].levels;
}

/// A variable as a model sees it: without dropped rows, and in the order of its table's key.
struct Column {
    std::string name{};
    Shape shape{};
    /// Null for text.
    Numbers numbers{};
    std::vector<std::string> labels{};
    /// Set if a key or the option `levels` gives them.
    std::shared_ptr<const Levels> levels{};
    bool order_is_given = false;
    /// Null for a computed value.
    const DataSource* source = nullptr;
    Position position{};
    /// Each row's place in the source, from 0. Empty if they are the same.
    std::vector<std::size_t> rows{};
    /// These two as in Variable.
    std::vector<std::uint8_t> zeros{};
    std::function<std::string(std::size_t)> place{};
    std::shared_ptr<Remarks> remarks{};

    [[nodiscard]] bool missing(std::size_t element) const;
    [[nodiscard]] std::string label(std::size_t element) const;
    [[nodiscard]] bool holds_dates() const;
    [[nodiscard]] std::size_t source_row(std::size_t element) const;
    /// "'y' in row 3 of trial.csv".
    [[nodiscard]] std::string describe(std::size_t element) const;
    /// Throws InputError for a label that is not among given levels.
    [[nodiscard]] Coding coding() const;
    /// Takes the labels that `model` has for the same values: its `True` for true, or its 1.10 for 1.1.
    void spell_like(const Column& model);
    /// Those rows, in that order, take the place of all.
    void keep_rows(const std::vector<std::size_t>& kept);

private:
    /// The label of a number, with the zeros that it was typed with.
    [[nodiscard]] std::string typed(std::size_t element) const;
    /// Whether one number is typed with more zeros here than there, and so stands for two groups.
    [[nodiscard]] bool has_twins() const;
    /// Whether the label is digits that stand for themselves, such as 007.
    [[nodiscard]] bool is_code(std::size_t element) const;
    void warn_of_near_labels(const std::vector<std::size_t>& distinct, const Levels& sorted) const;
};

/// Labels that are written in a pipeline, with their values if all have one.
Column column_of_labels(const std::vector<std::string>& labels);

} // namespace credence
