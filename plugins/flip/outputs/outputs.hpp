// Fills the ports that a frame gives, and keeps what they point into.
#pragma once

#include <flip/outputs/preview.hpp>

namespace weft::flip {

class Outputs {
 public:
  Outputs(Arguments& arguments, const Scene& scene, const Partition& planes)
      : arguments_(arguments), scene_(scene), planes_(planes), ranks_(planes.communicator()) {}

  /// The liquid has moved on, so what was made is out of date.
  void expire() { made_.reset(); }

  /// Those that are wanted, unless they are up to date. The others are left empty.
  void make(Liquid& liquid, double time);

 private:
  void give_preview(const Channels& diffuse, double time);
  void give_mesh();
  void give_particles(const Liquid& liquid);
  void give_diffuse(const Channels& diffuse);
  void give_pressure(const Liquid& liquid);
  void give_grids(Liquid& liquid);

  /// This rank's planes of an array by z, y, x, and any more axes.
  [[nodiscard]] Tensor over_cells(const void* floats, const std::vector<Index>& more = {}) const;

  Arguments& arguments_;
  const Scene& scene_;
  const Partition& planes_;
  Communicator& ranks_;

  std::optional<std::vector<bool>> made_;  // Whether each port was wanted.
  Mesh mesh_;
  Grids grids_;
  std::optional<Preview> preview_;
  std::vector<Particle> particles_;
  std::vector<float> diffuse_, pressure_;
};

}  // namespace weft::flip
