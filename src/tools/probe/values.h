#pragma once

#include <array>
#include <initializer_list>

namespace gpucompat::probe {

/// What every kernel works on, in place, with one thread a value.
inline constexpr unsigned value_count = 256;
using Values = std::array<unsigned, value_count>;

/// The input of every kernel: scattered numbers up to 250, which each floating-point format under test can hold.
Values seeds();

/// The seeds after one run of the affine kernel for each factor, in order.
Values after_affine(std::initializer_list<unsigned> factors);

/// `value` rounded to nearest, ties to even, in a format with that many significant bits.
unsigned rounded(unsigned value, int bits);

/// Throws `Stop` with a failure that shows the first difference, if there is one.
void expect_values(const Values& actual, const Values& expected);

} // namespace gpucompat::probe
