// Erased pixels, whose alpha is 0, are no part of their picture. An erased pixel of the source or
// the target is not blended, and the boundary beside an erased pixel of the target is free.
//
// This runs on the host, where every rank has the whole of each picture.
#pragma once

#include <poisson/problem/mask.hpp>

#include <cstdint>
#include <vector>

namespace weft::poisson {

/// What each pixel of the box is to the equation, in row order.
struct PixelRoles {
  enum Role : std::uint8_t { known, unknown, outside };

  /// Passes the unknowns, when the roles are read as a grey picture.
  static constexpr PixelFilter unknowns{PixelFilter::Level::brightest_colour, {unknown, unknown}};

  Index width = 0, height = 0;
  std::vector<std::uint8_t> roles;

  /// Makes the erased pixels of a picture known, or outside. Returns how many were unknown.
  Index leave_out_erased(const Picture& picture, Role role);
};

/// A connected set of unknowns that touches no known pixel. The equation leaves a constant open on
/// each, which is chosen to keep the target's mean there.
struct Islands {
  /// Neighbouring pixels of one island.
  struct Run {
    Interval x;
    Index y, island;
    bool is_first;  ///< Of its island.
  };

  std::vector<Run> runs;  ///< In row order.
  std::vector<Index> areas;

  static Islands whole_box(Index width, Index height);
  static Islands among(const PixelRoles& pixels);

  [[nodiscard]] bool empty() const { return runs.empty(); }

  /// The runs that lie in these rows, by their numbers.
  [[nodiscard]] Interval runs_in(Interval rows) const;
};

bool has_erased_pixels(const Picture& picture, const Rectangle& part);

/// The pixels of `window` that pass the selection are unknown, and the rest of the box is known.
PixelRoles roles_from(const Picture& mask, const PixelFilter& selection, const Rectangle& window,
                      Index width, Index height);

}  // namespace weft::poisson
