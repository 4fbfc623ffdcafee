#pragma once

#include <credence/state.hpp>

namespace credence {

/// What a State saves of it.
std::string bytes_of(auto&& part) {
    State state;
    state(part);
    return state.saved();
}

} // namespace credence
