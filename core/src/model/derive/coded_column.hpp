#pragma once

#include "base/data/column.hpp"

#include <credence/row_table.hpp>

namespace credence {

/// With a code for each row. A missing value has one too, after all others.
CodedColumn coded(const Column& column, bool as_labels);

/// Gives a fitted column the codes of other rows, in which `given` has one value for all or one for each.
void recode(CodedColumn& column, const Column& fitted, Column given, std::size_t rows);

} // namespace credence
