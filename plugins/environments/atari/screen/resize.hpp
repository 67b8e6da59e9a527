// Shrinks a picture as OpenCV's INTER_AREA does, to the last bit: each pixel is the mean of the
// area that it covers.
#pragma once

#include <environments/atari/console/basics.hpp>

#include <vector>

namespace weft::atari {

/// The weight of one row or column of the screen in one of the smaller picture.
struct Tap {
  int source;
  float weight;
};

/// The most rows or columns of the screen that one of the `size` smaller ones overlaps.
inline int taps_for(int screen_size, int size) {
  int most = 0;
  for (int i = 0; i < size; ++i)
    most = greater(most, ((i + 1) * screen_size - 1) / size - i * screen_size / size + 1);
  return most;
}

/// taps_for() taps for each row or column. Those that it does not need have no weight.
inline std::vector<Tap> area_taps(int screen_size, int size) {
  std::vector<Tap> taps;
  const int count = taps_for(screen_size, size);
  for (int i = 0; i < size; ++i) {
    const Interval area = Interval{0, screen_size}.shifted(i * screen_size);
    for (int k = 0; k < count; ++k) {
      const int source = static_cast<int>(area.begin / size) + k;
      const Index overlap = (area & Interval{0, size}.shifted(source * size)).size();
      taps.push_back({lesser(source, screen_size - 1),
                      static_cast<float>(overlap) / static_cast<float>(screen_size)});
    }
  }
  return taps;
}

struct Resizing {
  int rows = 0, columns = 0;
  int taps_down = 0, taps_across = 0;
  const Tap *down = nullptr, *across = nullptr;

  [[nodiscard]] WEFT_KERNEL int pixels() const { return rows * columns; }
  [[nodiscard]] WEFT_KERNEL bool is_identity() const { return pixels() == screen_pixels; }

  /// The order of the sums is OpenCV's, which decides how an exact half is rounded. Where the areas
  /// are whole pixels, it adds integers, and for 2x2 it rounds a half up.
  [[nodiscard]] WEFT_KERNEL Byte pixel(const Byte* screen, int row, int column) const {
    const bool is_whole =
        taps_down * rows == screen_rows && taps_across * columns == screen_columns;
    float mean = 0;
    for (int y = 0; y < taps_down; ++y) {
      const Tap vertical = down[row * taps_down + y];
      float along_row = 0;
      for (int x = 0; x < taps_across; ++x) {
        const Tap tap = across[column * taps_across + x];
        along_row +=
            screen[vertical.source * screen_columns + tap.source] * (is_whole ? 1 : tap.weight);
      }
      mean += along_row * (is_whole ? 1 : vertical.weight);
    }
    if (is_whole) mean *= 1 / static_cast<float>(taps_down * taps_across);
    if (is_whole && taps_down == 2 && taps_across == 2) mean += 0.125F;
    constexpr float no_fraction = 0x1p23F;  // Adding it rounds to the nearest even integer.
    return static_cast<Byte>(mean + no_fraction - no_fraction);
  }
};

}  // namespace weft::atari
