// Takes the bands of a transform out of a user's file, in which they may have been changed.
#pragma once

#include <weft/data.hpp>

#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// The arrays with those names and shapes. Throws InputError if one is missing or has another
/// shape, or if there are others. `suspects` is what the user should then check.
Bands find_named_bands(const Data& input,
                       const std::vector<std::pair<std::string, Shape>>& expected,
                       const char* suspects);

/// Gives complex bands a last axis for their two parts, and returns whether they were complex.
/// Throws InputError if only some were.
bool to_real_numbers(Bands& bands);

}  // namespace weft::wavelets
