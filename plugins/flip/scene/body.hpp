// A sphere, a box or a mesh as the user gave it, checked, and in cells.
#pragma once

#include <flip/geometry/distances.hpp>
#include <flip/geometry/tree.hpp>
#include <flip/scene/arguments.hpp>

namespace weft::flip {

/// The grid, between the user's units and its own.
struct Domain {
  explicit Domain(const SceneOptions& options);

  [[nodiscard]] Vec3 in_cells(const Triple& lengths) const;

  /// "from 0, 0, 0 to 1, 2, 3", in the user's units.
  [[nodiscard]] std::string describe(const Box& some) const;

  Box box;
  double cell_size;
};

/// Throws InputError, which names the key.
template <class... Words>
[[noreturn]] void refuse_key(const std::string& key, const Words&... cause) {
  throw InputError(concat("the key '", key, "' ", cause...));
}

/// Turns about x, then y, then z.
Pose turned_by(const Triple& degrees);

/// What a body is in its scene.
enum class Role : std::uint8_t { liquid, obstacle, flow };

class Body {
 public:
  /// A mesh's triangles are the array of `meshes` that has its file's name.
  Body(const ShapeOptions& given, std::string name, const Domain& domain, const Data& meshes);
  Body(const Body&) = delete;  // Its shape and its tree point into it.
  Body& operator=(const Body&) = delete;
  ~Body() = default;

  [[nodiscard]] bool is_mesh() const { return !triangles.empty(); }

  /// Refuses it if it is never in the domain. `reach` holds it wherever it goes.
  void require_in(const Domain& domain, const Box& reach) const;
  void require_in(const Domain& domain) const;

  /// Makes `shape` ready within `region`. Returns the holes of a mesh that were closed.
  Index measure(const Box& region, Thickening thickening, Role role, Index memory);

  /// The t at which the ray last leaves it. Its `way` is of length 1.
  [[nodiscard]] std::optional<float> exit_of(const Ray& ray) const;

  std::string key;
  Box bounds;
  Shape shape;
  std::vector<Triangle> triangles;

 private:
  void take_mesh(const MeshOptions& given, const Domain& domain, const Data& meshes);
  [[noreturn]] void refuse_outside(const Domain& domain) const;

  std::string file_;
  std::optional<bool> is_solid_;
  std::vector<float> distances_;
  mutable std::optional<TriangleTree> tree_;  // Made for the first ray.
};

}  // namespace weft::flip
