// Seeded masks of the shapes that trouble solvers. None is empty.
#pragma once

#include <array>
#include <string_view>

#include "poisson/checks/blend.hpp"

namespace weft::test {

inline constexpr auto mask_shapes = std::to_array<std::string_view>({
    "blob",
    "holes",
    "lines",
    "slits",
    "islands",
    "noise",
    "chequers",
    "ring",
    "specks",
    "left edge",
    "right edge",
    "top edge",
    "bottom edge",
    "all but one pixel",
    "everything",
});

Raster random_mask(Random& random, std::string_view shape, Index width, Index height);

/// Two random pictures and a mask, all of one size.
Blend random_blend(Random& random, std::string_view shape, Index width, Index height,
                   Index channels = 3, int bits = 8);

/// Makes a picture with alpha transparent wherever `visible` is 0.
void erase(Raster& picture, const Raster& visible);

}  // namespace weft::test
