// Fills the output ports for a frame, and owns the memory that they point into.
#pragma once

#include <flip/outputs/preview.hpp>
#include <flip/simulator/liquid.hpp>

namespace weft::flip {

class Outputs {
 public:
  Outputs(Arguments& arguments, Context& context, const Scene& scene, const Partition& planes)
      : arguments_(arguments), context_(context), scene_(scene), planes_(planes) {}

  /// Marks the outputs as out of date, because the liquid has moved.
  void invalidate() { filled_.reset(); }

  /// Fills the ports that are wanted, unless they are up to date. The others are left empty.
  void update(Liquid& liquid, double time);

 private:
  /// The memory of one frame's ports. The caller can keep it without a copy.
  struct Arrays {
    Mesh mesh;
    Grids grids;
    DeviceTensor particles, diffuse, pressure;
  };

  void fill_preview(const Channels& diffuse, double time);
  void fill_mesh();
  void fill_particles(const Liquid& liquid);
  void fill_diffuse(const Channels& diffuse);
  void fill_pressure(const Liquid& liquid);
  void fill_grids(Liquid& liquid);

  /// Marks this rank's planes as a part of the whole grid.
  [[nodiscard]] Tensor as_part_of_grid(const DeviceTensor& planes) const;
  [[nodiscard]] Communicator& ranks() const { return context_.communicator(); }

  Arguments& arguments_;
  Context& context_;
  const Scene& scene_;
  const Partition& planes_;

  std::optional<std::array<bool, 6>> filled_;  // Whether each port was wanted at the last update.
  Arrays arrays_;
  std::optional<Preview> preview_;
};

}  // namespace weft::flip
