#pragma once

#include "model/compile/definitions.hpp"

namespace credence {

/// The data of new rows, made to agree with the fitted data: the same shapes, and the fitted levels
/// followed by any unseen ones. Every method throws InputError.
class NewColumns {
public:
    /// `fitted` has compiled its likelihoods. All but the position outlive this.
    NewColumns(const DataSources& sources, const Findings& findings, const Definitions& fitted,
               Position position);

    /// Null if the fitted variable serves as it is.
    const Column* find(const Column& fitted);
    /// The new rows' column of that name as it was given, or null.
    const Column* given(const std::string& name) { return given_.find(name); }

    /// Whether a fitted variable has one value for each row.
    [[nodiscard]] bool along_rows(const Column& fitted) const;
    [[nodiscard]] bool is_new(const Column* column) const;
    /// A column that runs along the new rows. If each value is given once for all, it is a stand-in.
    [[nodiscard]] const Column* rows() const { return rows_; }
    [[nodiscard]] std::size_t row_count() const { return rows_->shape.axes[0].size; }

    /// With the unseen labels at the end of each axis that has any.
    Shape extended(const Shape& fitted);
    [[nodiscard]] bool is_extended(const Axis& axis) const { return unseen_labels(axis) > 0; }
    [[nodiscard]] std::size_t unseen_labels(const Axis& axis) const;
    /// Of the fitted variables that `find` has replaced.
    [[nodiscard]] std::set<std::string> names_read() const {
        std::set<std::string> names;
        for (const auto& [name, column] : found_) {
            names.insert(name);
        }
        return names;
    }
    [[nodiscard]] std::vector<std::string> warnings() const;
    [[nodiscard]] std::vector<std::string> notes() const { return given_.notes(); }

private:
    Column by_row(const Column& fitted, const Column& given);
    Column by_level(const Column& fitted, const Column* given);

    const DataSources& sources_;
    Columns given_;
    const Definitions& model_;
    Columns& fitted_;
    /// The lengths of the outcomes that have rows, and of the columns that they are made from.
    std::set<std::size_t> row_counts_;
    const UnseenLabels& unseen_;
    Position position_;
    const Column* rows_ = nullptr;
    Column one_row_;
    std::map<std::string, std::shared_ptr<const Levels>> extended_;
    std::map<std::string, Column> found_;
    std::vector<std::string> warnings_;
};

/// The new rows lack a column that the model needs.
class LackingColumn : public InputError {
public:
    using InputError::InputError;
};

/// "'a', 'b' and 3 more".
std::string some_of(const std::set<std::string>& labels);

} // namespace credence
