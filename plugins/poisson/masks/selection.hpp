// Turns a mask into the pixels that it selects.
#pragma once

#include <poisson/arguments.hpp>
#include <poisson/edits/host.hpp>

namespace weft::poisson {

struct Selection {
  PixelSet pixels;
  Picture opacity;  ///< If it is soft: floats from 0 to 1, over at least the pixels' box.

  /// 0 where no pixel is selected. The place is the pixels' box, grown by `margin`.
  [[nodiscard]] Picture coverage(const Host& host, Index margin) const;
};

struct MaskUse {
  Select select = Select::automatic;
  bool is_matte = false;
  bool is_source = false;  ///< Whether only its alpha selects.
  bool is_frame = false;
  bool is_video = false;    ///< Whether it has a codec's noise, even where it is empty.
  const Picture* source{};  ///< In host memory if it has alpha. Null if there is none.
};

/// The part of the selection that lies in `window`. Throws InputError as read_mask() does.
Selection select_pixels(const Host& host, Picture mask, const MaskUse& use,
                        const Rectangle& window);

/// Lets the opacity rise from 0 outside the selection to its own value `width` pixels inside.
void feather(const Host& host, Selection& selection, double width, const Rectangle& target);

}  // namespace weft::poisson
