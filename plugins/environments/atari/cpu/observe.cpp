// Most rows of a picture equal the row above, the same row of the other picture, or their own last
// value. Such a row is not drawn, shaded or resized again.
#include <environments/atari/cpu/observe.hpp>

#include <algorithm>
#include <bitset>

namespace weft::atari::cpu {
namespace {

using RowSet = std::bitset<screen_rows>;

template <int Bytes>
bool are_equal(const void* a, const void* b) {
  using Words = std::uint64_t __attribute__((vector_size(16), aligned(1), may_alias));
  Words difference{};
  for (int i = 0; i < Bytes / 16; ++i)
    difference |= static_cast<const Words*>(a)[i] ^ static_cast<const Words*>(b)[i];
  return (difference[0] | difference[1]) == 0;
}

bool have_equal_spans(const SpanLog& a, int a_row, const SpanLog& b, int b_row) {
  const Interval first = a.spans_of(a_row), second = b.spans_of(b_row);
  if (first.size() != second.size()) return false;
  for (Index i = 0; i < first.size(); ++i) {
    if (!are_equal<sizeof(Span)>(&a.spans[first.begin + i], &b.spans[second.begin + i]))
      return false;
  }
  return true;
}

bool is_whole(const SpanLog* log) {
  return log != nullptr && log->begin == 0 && log->end == screen_pixels;
}

void draw_pictures(const Screen& screen) {
  if (!is_whole(screen.pending(0)) || !is_whole(screen.pending(1))) {
    for (int row = 0; row < screen_rows; ++row) screen.draw_pending(row);
    return;
  }
  RowPainter painter{};
  const SpanLog* painted_log = nullptr;  // With `painted_row`, what the painter holds.
  int painted_row = 0;
  for (int row = 0; row < screen_rows; ++row) {
    WEFT_ROLLED
    for (int which = 0; which < Screen::picture_count; ++which) {
      const SpanLog& log = *screen.pending(which);
      if (painted_log == nullptr || !have_equal_spans(log, row, *painted_log, painted_row))
        painter.draw(log, row);
      painted_log = &log;
      painted_row = row;
      std::memcpy(screen.picture(which) + row * screen_columns, painter.pixels.data(),
                  screen_columns);
    }
  }
}

/// Returns the rows that have changed.
RowSet pool(const Update& update, int shown, const Shades& shades, Byte* pooled,
            const RowFunctions& functions) {
  RowSet changed;
  if (update.pooling == Pooling::keep) return changed;
  const bool adds = update.pooling == Pooling::add_previous;
  const Byte* first = update.screen.picture(adds ? 1 - shown : shown);
  const Byte* second = update.screen.picture(update.pooling == Pooling::last ? shown : 1 - shown);
  std::array<Byte, screen_columns> shaded{};
  for (int row = 0; row < screen_rows;
       ++row, first += screen_columns, second += screen_columns, pooled += screen_columns) {
    const bool repeats = row > 0 && !adds &&
                         are_equal<screen_columns>(first, first - screen_columns) &&
                         are_equal<screen_columns>(second, second - screen_columns);
    if (!repeats) functions.shade(shades, first, second, shaded.data());
    for (int x = 0; x < screen_columns && adds; ++x) shaded[x] = greater(shaded[x], pooled[x]);
    if (are_equal<screen_columns>(shaded.data(), pooled)) continue;
    std::memcpy(pooled, shaded.data(), screen_columns);
    changed.set(row);
  }
  return changed;
}

/// Renews those rows of `frame` that depend on a row which has changed.
void resize(const Resizing& resizing, const Byte* pooled, const RowSet& changed, Byte* frame,
            const RowFunctions& functions) {
  const bool is_usual = resizing.rows == usual_side && resizing.columns == usual_side;
  for (int row = 0; row < resizing.rows; ++row, frame += resizing.columns) {
    const std::span taps(resizing.down + row * resizing.taps_down, resizing.taps_down);
    if (std::ranges::none_of(taps, [&](Tap tap) { return changed[tap.source]; })) continue;
    if (resizing.is_identity()) {
      std::memcpy(frame, pooled + row * screen_columns, screen_columns);
    } else if (is_usual) {
      functions.resize_to_usual(resizing, pooled, row, frame);
    } else {
      for (int column = 0; column < resizing.columns; ++column)
        frame[column] = resizing.pixel(pooled, row, column);
    }
  }
}

}  // namespace

void observe(const Consoles& all, Index i, const RowFunctions& functions) {
  const Update& update = all.updates[i];
  if (!update.is_due) return;
  if (update.start_pictures != nullptr) {
    std::memcpy(update.screen.pictures, update.start_pictures, Screen::bytes);
  } else {
    draw_pictures(update.screen);
  }
  if (!all.protocol.shows_pixels()) return;

  Byte* stack = static_cast<Byte*>(all.batch.observations) + i * all.stack_bytes();
  const Index older_bytes = all.stack_bytes() - all.frame_bytes();
  if (update.is_first) {
    std::memset(stack, 0, older_bytes);
  } else {
    std::memmove(stack, stack + all.frame_bytes(), older_bytes);
  }
  for (int channel = 0; channel < all.protocol.channels(); ++channel) {
    Byte* pooled = all.pooled_of(i, channel);
    const RowSet changed =
        pool(update, all.states[i].shown, all.shades[channel], pooled, functions);
    resize(all.resizing, pooled, update.is_first ? ~RowSet() : changed,
           stack + older_bytes + channel * all.resizing.pixels(), functions);
  }
  if (update.is_final)
    std::memcpy(static_cast<Byte*>(all.batch.final_observations) + i * all.stack_bytes(), stack,
                all.stack_bytes());
}

}  // namespace weft::atari::cpu
