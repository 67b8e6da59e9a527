// A console's two pictures, which frames are drawn into in turn, as in ALE.
//
// A frame is only logged at first. If the frame after next covers it, it is never drawn. A short
// frame leaves part of the frame before last to be seen, and only then is that drawn early.
#pragma once

#include <environments/atari/console/console.hpp>
#include <environments/atari/screen/draw.hpp>

namespace weft::atari {

struct Screen {
  static constexpr int picture_count = 2, log_count = 3;
  static constexpr Index bytes = Index{picture_count} * screen_pixels;

  Byte* pictures = nullptr;  ///< Null if nobody looks at the screen.
  SpanLog* logs = nullptr;
  /// For each picture, the log that has yet to be drawn into it, or null.
  const SpanLog *first_pending = nullptr, *second_pending = nullptr;

  [[nodiscard]] WEFT_KERNEL Byte* picture(int which) const {
    return pictures + which * screen_pixels;
  }
  [[nodiscard]] WEFT_KERNEL const SpanLog* pending(int which) const {
    return which == 0 ? first_pending : second_pending;
  }

  WEFT_KERNEL void clear() {
    first_pending = second_pending = nullptr;
    if (pictures != nullptr) memset(pictures, 0, bytes);
  }

  WEFT_KERNEL void begin_log(Tia& tia) const {
    if (pictures == nullptr) return;
    SpanLog* log = logs;
    while (log == first_pending || log == second_pending) ++log;
    log->begin = tia.pixels_passed();
    log->count = 0;
    tia.log = log;
  }

  WEFT_KERNEL void end_log(Tia& tia, int which) {
    SpanLog* log = tia.log;
    tia.log = nullptr;
    if (log == nullptr || log->count == 0) return;
    log->end = tia.pixels_passed();
    const SpanLog* older = pending(which);
    if (older != nullptr && (older->begin < log->begin || older->end > log->end))
      draw_uncovered(*older, *log, picture(which));
    (which == 0 ? first_pending : second_pending) = log;
  }

  /// Brings a row of both pictures up to date.
  WEFT_KERNEL void draw_pending(int row) const {
    WEFT_ROLLED
    for (int which = 0; which < picture_count; ++which) {
      if (pending(which) != nullptr) draw_row(*pending(which), row, picture(which));
    }
  }

 private:
  [[gnu::noinline]] WEFT_KERNEL static void draw_uncovered(const SpanLog& older,
                                                           const SpanLog& newer, Byte* picture) {
    const Interval covered{ceil_div(newer.begin, screen_columns), newer.end / screen_columns};
    for (int row = 0; row < screen_rows; ++row) {
      if (!covered.contains(row)) draw_row(older, row, picture);
    }
  }
};

}  // namespace weft::atari
