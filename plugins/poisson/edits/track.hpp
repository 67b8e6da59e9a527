// The patch's position in each frame of a clip.
#pragma once

#include <weft/data.hpp>
#include <weft/sdk/context.hpp>

#include <vector>

namespace weft::poisson {

/// What a track adds to --at and --rotate, and multiplies --scale by.
struct Position {
  double x = 0, y = 0, scale = 1, rotate = 0;
};

class Track {
 public:
  /// A track that does not move.
  Track() = default;

  /// Throws InputError if the columns are not those of a track.
  Track(const Data& columns, const Context& context);

  /// Interpolates between the rows, and holds the first and the last beyond them.
  [[nodiscard]] Position at(Index frame) const;

  [[nodiscard]] bool ends_at(Index frame) const;

 private:
  std::vector<double> frames_;
  std::vector<Position> positions_;
};

}  // namespace weft::poisson
