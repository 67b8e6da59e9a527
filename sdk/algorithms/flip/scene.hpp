// A scene that has been checked, with its lengths in cells, and its particles at the start.
#pragma once

#include <algorithms/flip/arguments.hpp>
#include <algorithms/flip/shape.hpp>

namespace weft::flip {

/// A particle's numbers: position, velocity, and for APIC the gradient of each velocity component.
inline constexpr int plain_channels = 6, affine_channels = 15;

class Scene {
 public:
  static constexpr int particles_per_cell = 8;

  /// Throws InputError, which names the key.
  explicit Scene(const SceneOptions& given);

  [[nodiscard]] int channels() const {
    return options.transfer == Transfer::apic ? affine_channels : plain_channels;
  }
  [[nodiscard]] Vec3 cells() const;
  [[nodiscard]] int vertical() const;  ///< The axis that gravity is nearest to.
  [[nodiscard]] Room room() const { return {cells(), {obstacles.data(), std::ssize(obstacles)}}; }

  /// The cells in these planes of z that each shape fills, and last, that all do together.
  [[nodiscard]] std::vector<Index> count_cells(Interval planes) const;

  /// Those that start in these planes, by channel.
  [[nodiscard]] std::vector<std::vector<float>> seed(Interval planes) const;

  SceneOptions options;
  Vec3 gravity;
  std::vector<Shape> obstacles;

 private:
  struct Source {
    Shape shape;
    Vec3 velocity;
  };

  [[nodiscard]] Vec3 in_cells(const Triple& lengths) const;
  [[nodiscard]] Shape shape_of(const ShapeOptions& given, const std::string& key) const;

  /// Calls visit(centre, shape, whether no later shape has it too) on the full cells, in order.
  template <class Visitor>
  void for_each_full_cell(Interval planes, const Visitor& visit) const;

  std::vector<Source> liquids_;
};

}  // namespace weft::flip
