#pragma once

// Arrays cross as plain buffers, so that one build serves every version of NumPy.

#include <pybind11/pybind11.h>

#include <span>

namespace credence::python {

/// A copy.
inline pybind11::bytearray bytes_of(std::span<const double> numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()};
}

/// Of a contiguous array of that type. Valid while the array lives.
template <class Number> std::span<const Number> numbers_in(pybind11::handle array) {
    const pybind11::buffer_info view = array.cast<pybind11::buffer>().request();
    if (view.itemsize != sizeof(Number) || PyBuffer_IsContiguous(view.view(), 'C') == 0) {
        throw std::logic_error("an array is not contiguous, or of another type");
    }
    return {static_cast<const Number*>(view.ptr), static_cast<std::size_t>(view.size)};
}

} // namespace credence::python
