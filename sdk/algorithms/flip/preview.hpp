// A shaded picture of a mesh in its scene, seen from the front, the right and above.
#pragma once

#include <weft/communicator.hpp>

#include <algorithms/flip/liquid.hpp>

namespace weft::flip {

class Preview {
 public:
  Preview(const Scene& scene, int width);

  /// Each rank draws its own part. Rank 0 gets the picture, and the others no rows of it.
  Tensor draw(const Mesh& mesh, Communicator& ranks);

 private:
  /// Depth above colour, so that the lesser of two is the nearer.
  using Sample = std::uint64_t;

  /// To the right and down in samples, and away in cells.
  [[nodiscard]] Vec3 project(Vec3 point) const;
  [[nodiscard]] Sample background_at(Index x, Index y, const Obstacles& obstacles) const;
  [[nodiscard]] Vec3 shade(const Vertex& vertex) const;
  void fill(const std::array<Vec3, 3>& points, const std::array<Vec3, 3>& colours);

  Vec3 cells_;
  float cell_size_;
  float brisk_speed_;  // In the user's units. Liquid that is this fast looks white.
  Index width_, height_;
  float scale_ = 1;  // Samples for each cell.
  std::vector<Sample> background_, samples_;
  std::vector<std::uint8_t> pixels_;
};

}  // namespace weft::flip
