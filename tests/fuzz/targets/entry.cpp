// What libFuzzer calls. It passes over arguments that start with two dashes, so --NAME chooses the target.

#include "targets.hpp"

#include <cstdint>
#include <iostream>

namespace {

const credence::fuzz::Feed* chosen = nullptr;

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    for (const std::string_view argument : std::span(*arguments, *count)) {
        for (const auto& [name, feed] : credence::fuzz::targets()) {
            chosen = argument == "--" + name ? &feed : chosen;
        }
    }
    if (chosen == nullptr) {
        std::cerr << "name a target, as in --csv\n";
        std::exit(2);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    try {
        (*chosen)({reinterpret_cast<const char*>(bytes), size});
    } catch (const credence::InputError& error) {
        credence::fuzz::require(!error.report().empty(), "a refusal says why");
    }
    return 0;
}
