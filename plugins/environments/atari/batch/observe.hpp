// The kernels that turn a console's Update into its observation. cpu/ does the same with vectors.
#pragma once

#include <environments/atari/batch/consoles.hpp>

namespace weft::atari {

/// Runs over (row, console), and brings that row of the two pictures up to date.
struct DrawRows {
  static constexpr bool baseline_only = true, vectorises_itself = true;

  Consoles all;

  WEFT_KERNEL void operator()(Index row, Index i, Index /*plane*/) const {
    const Update& update = all.updates[i];
    if (!update.is_due) return;
    if (update.start_pictures == nullptr) return update.screen.draw_pending(static_cast<int>(row));
    for (Index at = row * screen_columns; at < Screen::bytes; at += screen_pixels)
      memcpy(update.screen.pictures + at, update.start_pictures + at, screen_columns);
  }
};

/// Runs over (pixel of the screen, console, channel).
struct PoolFrames {
  static constexpr bool baseline_only = true, vectorises_itself = true;

  Consoles all;

  WEFT_KERNEL void operator()(Index pixel, Index i, Index channel) const {
    const Update& update = all.updates[i];
    if (!update.is_due || update.pooling == Pooling::keep) return;
    const int shown = all.states[i].shown;
    const Byte last = all.shades[channel][update.screen.picture(shown)[pixel]];
    const Byte previous = all.shades[channel][update.screen.picture(1 - shown)[pixel]];
    Byte& pooled = all.pooled_of(i, static_cast<int>(channel))[pixel];
    const Byte newest = update.pooling == Pooling::add_previous ? pooled : last;
    pooled = update.pooling == Pooling::last ? last : greater(newest, previous);
  }
};

/// Runs over (pixel of the observation, console, channel). The newest frame of a stack is its last.
struct StackFrames {
  static constexpr bool baseline_only = true, vectorises_itself = true;

  Consoles all;

  WEFT_KERNEL void operator()(Index pixel, Index i, Index channel) const {
    const Update& update = all.updates[i];
    if (!update.is_due) return;
    const Resizing& resizing = all.resizing;
    const int place = static_cast<int>(pixel);
    const Byte newest = resizing.pixel(all.pooled_of(i, static_cast<int>(channel)),
                                       place / resizing.columns, place % resizing.columns);
    auto* stack = static_cast<Byte*>(all.batch.observations);
    Index at = i * all.stack_bytes() + channel * resizing.pixels() + pixel;
    for (int age = all.protocol.frame_stack - 1; age >= 0; --age, at += all.frame_bytes()) {
      stack[at] = age == 0 ? newest : update.is_first ? 0 : stack[at + all.frame_bytes()];
      if (update.is_final) static_cast<Byte*>(all.batch.final_observations)[at] = stack[at];
    }
  }
};

}  // namespace weft::atari
