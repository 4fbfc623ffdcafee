#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace credence {

/// Whether `write_decimal` takes it.
inline bool is_ordinary_fraction(double value) {
    return std::abs(value) >= 1e-4 && std::abs(value) < 1e9 && value != static_cast<int>(value);
}

/// The shortest text that reads back exactly, as from std::to_chars and in half its time: at these sizes
/// the products of Giulietti's Schubfach method fit in 128 bits. It may write on 32 bytes.
/// With fmt in its place, printing takes a fifth of the whole run of a small multilevel model.
inline char* write_decimal(char* out, double value) {
    constexpr std::size_t most_places = 20;
    static constexpr auto powers_of_five = [] {
        std::array<std::uint64_t, most_places + 1> powers{1};
        for (std::size_t power = 1; power < powers.size(); ++power) {
            powers[power] = 5 * powers[power - 1];
        }
        return powers;
    }();
    static constexpr auto fours = [] {
        std::array<std::array<char, 4>, 10'000> texts{};
        for (int number = 0; number < 10'000; ++number) {
            for (int place = 3, rest = number; place >= 0; --place, rest /= 10) {
                texts[number][place] = static_cast<char>('0' + rest % 10);
            }
        }
        return texts;
    }();

    // |value| = mantissa / 2^halvings. At this many places, neighbouring doubles lie 1 to 10 units apart.
    constexpr std::uint64_t leading_bit = std::uint64_t{1} << 52U;
    const auto bits = std::bit_cast<std::uint64_t>(std::abs(value));
    const std::uint64_t mantissa = bits % leading_bit + leading_bit;
    const std::uint64_t halvings = 1075 - bits / leading_bit;
    const std::uint64_t places = halvings * 30'103 / 100'000 + 1;
    const std::uint64_t five = powers_of_five[places];
    const std::uint64_t shift = halvings - places + 1;
    const __uint128_t scaled = static_cast<__uint128_t>(2 * mantissa) * five;
    const auto in_units = [&](__uint128_t number) { return static_cast<std::uint64_t>(number >> shift); };

    // At most one multiple of ten reads back as the value. Otherwise the nearest unit does; a tie goes to
    // even.
    const std::uint64_t tens = in_units(scaled + five) / 10 * 10;
    const std::uint64_t nearest =
        in_units(scaled + (std::uint64_t{1} << (shift - 1)) - 1 + in_units(scaled) % 2);
    const auto whole = static_cast<std::uint32_t>(std::abs(value));
    std::uint64_t fraction = (tens > in_units(scaled - five) ? tens : nearest) - (whole * five << places);

    *out = '-';
    out += value < 0 ? 1 : 0;
    out = std::to_chars(out, out + 9, whole).ptr;
    *out++ = '.';
    std::array<char, 2 * most_places> digits{};
    for (std::size_t end = most_places; end > 0; end -= 4, fraction /= 10'000) {
        std::memcpy(&digits[end - 4], fours[fraction % 10'000].data(), 4);
    }
    std::memcpy(out, &digits[most_places - places], most_places);
    out += places;
    while (out[-1] == '0') {
        --out;
    }
    return out;
}

} // namespace credence
