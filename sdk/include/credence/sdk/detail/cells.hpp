#pragma once

// Values as text, for pages and files.

#include <credence/results.hpp>

#include <filesystem>

namespace credence {

/// "[[a, b], [0.5]]" for a list.
std::string text_of(const Value& value);

/// For CSV. An apostrophe keeps a spreadsheet from reading it as a formula.
std::string quoted_cell(std::string_view text);
/// The same, but in quotes only if it needs them. A number that is undefined is empty.
std::string csv_cell(const Value& value);

/// Throws std::system_error.
void write_whole(const std::filesystem::path& file, std::string_view content);

} // namespace credence
