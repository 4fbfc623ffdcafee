#pragma once

#include <credence/error.hpp>

#include <filesystem>
#include <functional>
#include <map>

namespace credence {
class Registry;
} // namespace credence

namespace credence::fuzz {

/// Reads some bytes and uses what it has read. It may throw InputError; any other exception is a fault.
using Feed = std::function<void(std::string_view input)>;

/// By the names of the folders in seeds/.
const std::map<std::string, Feed>& targets();

void expressions(std::string_view input);
void formulas(std::string_view input);
void table(const std::string& reader, std::string_view input);
/// Each line that begins with @ names the next part of the archive.
void workbook(std::string_view input);
/// The first byte chooses the package.
void statistics_file(std::string_view input);
void stan_csv(std::string_view input);
void network(const std::string& format, std::string_view input);
void graph(std::string_view input);
void sampler_state(std::string_view input);
void checkpoint(std::string_view input);
void stored_draws(std::string_view input);

void read_through(const std::string& reader, const std::filesystem::path& path);

/// One for all inputs, since reading the manifests takes far longer than any parser.
const std::shared_ptr<const Registry>& registry();
/// The same file each time, but for its extension.
std::filesystem::path as_file(std::string_view input, const std::string& extension = "");
/// Throws std::logic_error.
void require(bool holds, const char* rule);

} // namespace credence::fuzz
