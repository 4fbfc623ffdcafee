#pragma once

#include <credence/results.hpp>

#include <filesystem>

namespace credence::exchange {

std::string as_csv(const Table& table);
/// These two round to so many significant digits.
std::string as_markdown(const Table& table, int digits);
std::string as_latex(const Table& table, int digits);
/// Throws InputError if the table is too large for a sheet.
void write_workbook(const Table& table, const std::filesystem::path& file);

} // namespace credence::exchange
