#pragma once

#include "reading/reader.hpp"

namespace credence::formula {

/// Up to and with the ~. Throws InputError.
Observation read_left_side(Reader& reader);

} // namespace credence::formula
