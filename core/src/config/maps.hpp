#pragma once

#include <credence/config.hpp>

namespace credence {

/// Throws InputError, with a near match, at the first key of `map` that is not known.
/// `kind` completes "'x' is not ...".
void require_known_keys(const Config& map, std::span<const std::string> known, std::string_view kind);

/// `map` with the key's value replaced, or added at the end.
Config with_entry(const Config& map, const Config& key, Config value);

} // namespace credence
