// What makes the grid's velocity that of an incompressible liquid. Both solves have one matrix,
// with Batty, Bertails and Bridson's open shares of faces and Gibou's ghost fluid at the surface:
//
//   A p = -div (u + kick g + solid)  u += kick g - grad p
//   A q = rate (density - 1)         particles also move by -grad q  (Kugelstadt and others, 2021)
//
// The second changes no velocity. As a term of the divergence it would make the liquid swell.
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/pressure/multigrid.hpp>
#include <flip/surface/surface.hpp>

namespace weft::flip {

struct Geometry {
  Lattice lattice;
  const Solid* solids;
  LevelSet level_set;
  const Vec3* flux;  ///< Of the obstacles that move; null if none does.

  [[nodiscard]] WEFT_KERNEL float solid_flux(int axis, Index i) const {
    return flux != nullptr ? flux[i][axis] : 0;
  }

  /// Of the face between cell i and the one before it.
  [[nodiscard]] WEFT_KERNEL float open(int axis, Index i) const { return solids[i].open(axis); }

  /// Whether the pressure acts on that face.
  [[nodiscard]] WEFT_KERNEL bool is_wet(int axis, Index i) const {
    return solids[i].faces[axis] > 0 &&
           (level_set.is_liquid(i) || level_set.is_liquid(i - lattice.stride(axis)));
  }

  /// The share of the way from a liquid centre to an air centre at which the pressure is zero.
  [[nodiscard]] WEFT_KERNEL float theta(Index liquid, Index air) const {
    return greater(level_set.phi(liquid) / (level_set.phi(liquid) - level_set.phi(air)), 0.02F);
  }

  /// On a wet face.
  [[nodiscard]] WEFT_KERNEL float gradient(const float* p, int axis, Index i) const {
    const Index before = i - lattice.stride(axis);
    if (!level_set.is_liquid(before)) return p[i] / theta(i, before);
    return level_set.is_liquid(i) ? p[i] - p[before] : -p[before] / theta(before, i);
  }

  /// Calls visit(axis, sign, face, neighbour) for the six sides of a cell.
  template <class Visitor>
  WEFT_KERNEL void for_each_side(Index i, const Visitor& visit) const {
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      visit(a, -1.0F, i, i - lattice.stride(a));
      visit(a, 1.0F, i + lattice.stride(a), i + lattice.stride(a));
    }
  }
};

namespace kernels {

struct PoseMatrix {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Matrix matrix;
  float least_anchor;  // Liquid that no air touches would leave the matrix singular.

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = matrix.lattice.index(x, line);
    if (!geometry.level_set.is_liquid(i)) return;
    float anchor = least_anchor;
    geometry.for_each_side(i, [&](int axis, float sign, Index face, Index neighbour) {
      const float open = geometry.open(axis, face);
      if (!geometry.level_set.is_liquid(neighbour)) {
        anchor += open > 0 ? open / geometry.theta(i, neighbour) : 0;
      } else if (sign < 0) {
        matrix.weights[axis][i] = open;
      }
    });
    matrix.anchors[i] = anchor;
  }
};

struct IsOverhung {
  Geometry geometry;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    return geometry.level_set.is_liquid(i) && geometry.solids[i].is_overhung ? 1 : 0;
  }
};

/// A solid can push liquid, and cannot pull it. Where it would, the pressure is held at zero as if
/// air had got in, and the liquid falls away. That is one round of an active-set method.
struct Release {
  static constexpr bool vectorises_itself = true;
  static constexpr float anchor = 50;

  Geometry geometry;
  Matrix matrix;
  const float* p;
  float least_pull;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    if (geometry.level_set.is_liquid(i) && geometry.solids[i].is_overhung && p[i] < -least_pull)
      matrix.anchors[i] += anchor;
  }
};

/// The flow into each cell.
struct Convergence {
  Geometry geometry;
  Faces faces;
  Vec3 fall;  // kick g
  float* b;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    float inflow = 0;
    if (geometry.level_set.is_liquid(i)) {
      geometry.for_each_side(i, [&](int axis, float sign, Index face, Index /*neighbour*/) {
        inflow -= sign * (geometry.open(axis, face) * (faces[axis][face].velocity() + fall[axis]) +
                          geometry.solid_flux(axis, face));
      });
    }
    b[i] = inflow;
    return magnitude(inflow);
  }
};

struct Crowding {
  Geometry geometry;
  const float* density;
  float rate;
  float* b;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    float excess = 0;
    if (geometry.level_set.is_liquid(i)) {
      bool has_exit = false;
      bool touches_air = false;
      geometry.for_each_side(i, [&](int axis, float /*sign*/, Index face, Index neighbour) {
        has_exit |= geometry.open(axis, face) > 0;
        touches_air |= geometry.open(axis, face) > 0 && !geometry.level_set.is_liquid(neighbour);
      });
      // Beside the air a cell is thin by nature, and pulling particles in would shrink the liquid.
      const float room = geometry.solids[i].room();
      if (has_exit) excess = rate * clamped(density[i] - room, touches_air ? 0 : -room / 2, 0.5F);
    }
    b[i] = excess;
    return magnitude(excess);
  }
};

/// Through a face of a liquid cell. A sliver of a face moves no particle much, however fast it is.
struct LargestFlux {
  Geometry geometry;
  Faces faces;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    if (!geometry.level_set.is_liquid(i)) return 0;
    float largest = 0;
    geometry.for_each_side(i, [&](int axis, float /*sign*/, Index face, Index /*neighbour*/) {
      largest =
          greater(largest, geometry.open(axis, face) * magnitude(faces[axis][face].velocity()));
    });
    return largest;
  }
};

/// Of a liquid cell's open faces.
struct AreaToAir {
  Geometry geometry;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    if (!geometry.level_set.is_liquid(i)) return 0;
    float area = 0;
    geometry.for_each_side(i, [&](int axis, float /*sign*/, Index face, Index neighbour) {
      area += geometry.level_set.is_liquid(neighbour) ? 0 : geometry.open(axis, face);
    });
    return area;
  }
};

/// Subtracts the gradient of q from the parts of each face, so many times each.
struct ApplyGradient {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Faces faces;
  const float* q;
  Face times;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (geometry.is_wet(a, i)) faces[a][i] = faces[a][i] + times * -geometry.gradient(q, a, i);
    }
  }
};

struct ApplyPressure {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Faces faces;
  const float* p;
  Vec3 fall;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (!geometry.is_wet(a, i)) continue;
      Face& face = faces[a][i];
      const float change = fall[a] - geometry.gradient(p, a, i);
      face = {face.velocity() + change, change, face.velocity() + change + face.transport(), 1};
    }
  }
};

/// Gives the faces that the pressure missed the mean of their neighbours. The first pass goes from
/// the wet faces into the air, and the second from all open ones into the solids. Spray that is far
/// from both just falls.
template <bool into_solids>
struct Extrapolate {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Faces faces;
  Vec3 fall;
  bool slips;  // Along solids.

  [[nodiscard]] WEFT_KERNEL bool is_source(int axis, Index i) const {
    return into_solids ? geometry.solids[i].faces[axis] > 0 : geometry.is_wet(axis, i);
  }

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) {
      if (is_source(a, i) || (!into_solids && geometry.solids[i].faces[a] <= 0)) continue;
      Face sum{};
      geometry.for_each_side(i, [&](int /*axis*/, float /*sign*/, Index /*face*/, Index neighbour) {
        if (is_source(a, neighbour)) sum = sum + faces[a][neighbour];
      });
      const Face old = faces[a][i];
      if (sum.known() == 0 && old.known() == 0) continue;
      const float fallen = old.velocity() + fall[a];
      Face next = sum.known() > 0 ? sum * (1 / sum.known()) : Face{fallen, fall[a], fallen, 1};
      if (into_solids) {
        const float solid = geometry.solid_flux(a, i);
        const float slip = !slips                                 ? 0
                           : drips(a, i, next.velocity() - solid) ? 1
                                                                  : geometry.solids[i].slip(a);
        next = next * slip + Face{solid, solid - old.velocity(), solid, 0} * (1 - slip);
      }
      faces[a][i] = {next.velocity(), next.change(), next.transport(), 1};
    }
  }

  /// Whether spray is leaving an overhang at this closed face, which then must not hold it back.
  [[nodiscard]] WEFT_KERNEL bool drips(int axis, Index i, float velocity) const {
    const Index before = i - geometry.lattice.stride(axis);
    const Index to = velocity > 0 ? i : before;
    return geometry.solids[to].is_overhung && !geometry.level_set.is_liquid(to) &&
           geometry.solids[to].free > geometry.solids[i + before - to].free &&
           has_open_face(geometry.lattice, geometry.solids, to);
  }
};

}  // namespace kernels
}  // namespace weft::flip
