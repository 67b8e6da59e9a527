// A shaded picture of a liquid in its scene. Meshes are drawn as glass, so that a cup shows what is
// in it.
#pragma once

#include <weft/communicator.hpp>

#include <flip/liquid.hpp>
#include <flip/outputs/camera.hpp>

namespace weft::flip {

class Preview {
 public:
  Preview(const Scene& scene, int width);

  /// Each rank draws its own part. Rank 0 gets the picture, and the others no rows of it.
  Tensor draw(const Mesh& mesh, const Channels& diffuse, double time, Communicator& ranks);

 private:
  /// Depth above colour, so that the lesser of two is the nearer.
  using Sample = std::uint64_t;

  /// The nearest and the farthest pane at a sample.
  struct Glass {
    Sample near = ~Sample{0}, far = 0;
  };

  [[nodiscard]] Sample wall_at(Index x, Index y) const;
  [[nodiscard]] Vec3 shade(const Vertex& vertex) const;
  void add_obstacle(const Body& body, const Pose& pose);
  void add_solid(const Shape& shape, const Pose& pose);
  void add_glass(std::span<const Triangle> triangles, const Pose& pose);
  void add_liquid(const Mesh& mesh);
  void add_whitewater(const Channels& diffuse);
  void tint_behind_glass();
  void average_samples();

  const Scene& scene_;
  Camera camera_;
  Box tank_;
  float cell_size_;
  float brisk_speed_;  // In the user's units. Liquid that is this fast looks white.
  std::vector<Sample> samples_, still_samples_;
  std::vector<Glass> glass_, still_glass_;  // Empty if there is no mesh.
  std::vector<std::uint8_t> pixels_;
};

}  // namespace weft::flip
