// A transparent pixel, whose alpha is 0, is no part of its picture. A pixel that is transparent in
// the source or the target is not blended. Beside a transparent pixel of the target the boundary
// condition is Neumann's.
//
// This runs on the host, where every rank has the whole of each picture.
#pragma once

#include <weft/communicator.hpp>

#include <poisson/problem/mask.hpp>

#include <cstdint>
#include <vector>

namespace weft::poisson {

/// The role of each pixel of the box in the equation, in row order.
struct PixelRoles {
  enum Role : std::uint8_t { known, unknown, outside };

  /// Selects the unknowns when `roles` is read as a grey mask.
  static constexpr PixelFilter unknowns{PixelFilter::Level::brightest_colour, {unknown, unknown}};

  Index width = 0, height = 0;
  std::vector<std::uint8_t> roles;

  /// Gives `role` to the picture's transparent pixels. Returns how many of them were unknown.
  Index exclude_transparent(const Picture& picture, Role role);
};

/// An island is a connected set of unknowns that touches no known pixel. The equation fixes its
/// values only up to a constant, which is chosen so that the island keeps the target's mean.
struct Islands {
  /// Consecutive pixels of one island in one row.
  struct Run {
    Interval x;
    Index y, island;
    bool is_first;  ///< Whether it is the first run of its island.
  };

  std::vector<Run> runs;  ///< In row order.
  std::vector<Index> areas;

  static Islands whole_box(Index width, Index height);
  static Islands find(const PixelRoles& pixels);

  [[nodiscard]] bool empty() const { return runs.empty(); }

  /// The indices of the runs that lie in these rows.
  [[nodiscard]] Interval runs_in(Interval rows) const;

  /// The mean of each island in each channel, given the sums over this rank's runs. All ranks call
  /// it.
  [[nodiscard]] std::vector<double> means(Communicator& ranks, const std::vector<double>& own_sums,
                                          Index channels) const;
};

bool has_transparent_pixels(const Picture& picture, const Rectangle& part);

/// The pixels of `window` that pass the selection are unknown, and the rest of the box is known.
PixelRoles roles_from(const Picture& mask, const PixelFilter& selection, const Rectangle& window,
                      Index width, Index height);

}  // namespace weft::poisson
