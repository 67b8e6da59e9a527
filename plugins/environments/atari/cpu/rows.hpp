// The work on a row of pixels that needs a shuffle of bytes, for each instruction set.
#pragma once

#include <executors/cpu/simd.hpp>

#include <environments/atari/screen/palette.hpp>
#include <environments/atari/screen/resize.hpp>

namespace weft::atari::cpu {

inline constexpr int usual_side = 84;

struct RowFunctions {
  /// Writes the greater of the shades of two rows of the screen.
  void (*shade)(const Shades& shades, const Byte* first, const Byte* second, Byte* to);

  /// Writes one row of a picture of `usual_side` x `usual_side`, as Resizing::pixel() gives it.
  void (*resize_to_usual)(const Resizing& resizing, const Byte* screen, int row, Byte* to);

  static RowFunctions with(Simd simd);
};

}  // namespace weft::atari::cpu
