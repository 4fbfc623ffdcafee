#pragma once

#include <credence/range.hpp>

#include <credence/sdk/detail/decimal.hpp>
#include <fmt/compile.h>

#include <cmath>

namespace credence {

/// The room that writing a number and a comma may take.
inline constexpr std::size_t widest_number = 32;

/// The shortest text that reads back exactly.
inline char* write_number(char* out, double value) {
    if (is_ordinary_fraction(value)) {
        return write_decimal(out, value);
    }
    if (std::abs(value) < 1e9 && value == static_cast<int>(value)) {
        return fmt::format_to(out, FMT_COMPILE("{}"), static_cast<int>(value));
    }
    return fmt::format_to(out, FMT_COMPILE("{}"), std::isnan(value) ? not_a_number : value);
}

} // namespace credence
