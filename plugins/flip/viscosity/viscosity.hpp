// Viscosity, implicit and with the whole rate of strain (after Batty and Bridson, 2008). So it
// leaves a rigid spin alone, and the free surface carries no stress. The change d to the velocity u
// minimises
//
//   sum over faces of m d^2 / 2  +  k sum of |E(u + d)|^2        k = viscosity kick / cell^2
//
// where m is a face's open share and E the symmetric gradient. That is (M + K) d = -K u.
#pragma once

#include <flip/pressure/projection.hpp>

namespace weft::flip {

/// A number for each of a cell's three lower faces, by axis.
using OnFaces = std::array<float*, 3>;

struct Stress {
  Lattice lattice;
  OnFaces masses;    ///< Zero at a face that is no unknown.
  float* stretches;  ///< The weight of each cell's three normal strains.
  OnFaces shears;    ///< That of the shear on its lowest edge along each axis.

  /// (K u) at a face
  [[nodiscard]] WEFT_KERNEL float force(const OnFaces& u, int a, Index i) const {
    const Index along = lattice.stride(a);
    float sum = stretches[i] * (u[a][i] - u[a][i + along]) +
                stretches[i - along] * (u[a][i] - u[a][i - along]);
    WEFT_UNROLL
    for (int turn = 1; turn < 3; ++turn) {
      const int b = (a + turn) % 3;
      const Index across = lattice.stride(b);
      const auto shear = [&](Index j) {
        return shears[3 - a - b][j] * (u[a][j] - u[a][j - across] + u[b][j] - u[b][j - along]);
      };
      sum += shear(i) - shear(i + across);
    }
    return sum;
  }

  [[nodiscard]] WEFT_KERNEL float diagonal(int a, Index i) const {
    float sum = masses[a][i] + stretches[i] + stretches[i - lattice.stride(a)];
    WEFT_UNROLL
    for (int turn = 1; turn < 3; ++turn) {
      const int b = (a + turn) % 3;
      sum += shears[3 - a - b][i] + shears[3 - a - b][i + lattice.stride(b)];
    }
    return sum;
  }
};

namespace kernels {

/// Also copies the velocity, which at a closed face is the solid's.
struct PoseStress {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Faces faces;
  Stress stress;
  OnFaces u;
  float k;
  bool slips;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    stress.stretches[i] = geometry.level_set.is_liquid(i) ? 2 * k * geometry.solids[i].room() : 0;
    WEFT_ROLLED
    for (int a = 0; a < 3; ++a) {
      const bool is_wet = geometry.is_wet(a, i);
      stress.masses[a][i] = is_wet ? geometry.open(a, i) : 0;
      u[a][i] = is_wet ? faces[a][i].velocity() : geometry.solid_flux(a, i);
      stress.shears[a][i] = k * lesser(shear_weight(a, i), 16.0F);
    }
  }

  /// Nothing pulls at an edge that touches the air, or a solid that the liquid slips along. Where
  /// it sticks, the wall is nearer than the face that lies in it, and the shear so much steeper.
  [[nodiscard]] WEFT_KERNEL float shear_weight(int axis, Index i) const {
    float weight = 0;
    WEFT_ROLLED
    for (int turn = 1; turn < 3; ++turn) {
      const int a = (axis + turn) % 3;
      const Index other = i - geometry.lattice.stride(3 - axis - a);
      const auto holds = [&](Index j) {
        return geometry.is_wet(a, j) || (!slips && geometry.open(a, j) == 0);
      };
      if (!holds(i) || !holds(other)) return 0;
      const float open = geometry.open(a, i) + geometry.open(a, other);
      if (open > 0) weight = greater(weight, slips ? 1 : 2 / open);
    }
    return weight;
  }
};

/// A thread of honey hangs from its tap. So faces at an inflow have its velocity, and are no
/// unknowns.
struct HoldAtNozzle {
  static constexpr bool vectorises_itself = true;

  Nozzle nozzle;
  Faces faces;
  Stress stress;
  OnFaces u;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = stress.lattice.index(x, line);
    const Vec3 centre = stress.lattice.centre(x, line);
    WEFT_ROLLED
    for (int a = 0; a < 3; ++a) {
      if (stress.masses[a][i] == 0 || nozzle.shape.distance(centre - Vec3::unit(a) * 0.5F) > 1.25F)
        continue;
      faces[a][i] = faces[a][i] + Face{1, 1, 1, 0} * (nozzle.velocity[a] - u[a][i]);
      u[a][i] = nozzle.velocity[a];
      stress.masses[a][i] = 0;
    }
  }
};

/// What the kernels of conjugate gradients share. Each works on a cell's three faces.
struct StressSystem {
  Stress stress;
  OnFaces d, r, p, q, over_diagonal;

  /// The sum, or the largest, of what `visit` gives for them.
  template <class Reduction, class Visitor>
  [[nodiscard]] WEFT_KERNEL double on_faces(Index x, Index line, const Visitor& visit) const {
    const Index i = stress.lattice.index(x, line);
    const Reduction reduce;
    return reduce(reduce(visit(0, i), visit(1, i)), visit(2, i));
  }
};

/// With the velocity in p:  d = 0,  r = -K u;  returns |r|
struct StartStress : StressSystem {
  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return on_faces<Max>(x, line, [&](int a, Index i) {
      const bool is_unknown = stress.masses[a][i] > 0;
      d[a][i] = 0;
      over_diagonal[a][i] = is_unknown ? 1 / stress.diagonal(a, i) : 0;
      r[a][i] = is_unknown ? -stress.force(p, a, i) : 0;
      return magnitude(r[a][i]);
    });
  }
};

/// returns r z, where z = r / diagonal
struct WeighResidual : StressSystem {
  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return on_faces<Sum>(x, line,
                         [&](int a, Index i) { return r[a][i] * (r[a][i] * over_diagonal[a][i]); });
  }
};

/// p = z + beta p
struct RedirectStress : StressSystem {
  float beta;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = stress.lattice.index(x, line);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) p[a][i] = r[a][i] * over_diagonal[a][i] + beta * p[a][i];
  }
};

/// q = (M + K) p;  returns p q.  It moves 52 bytes.
struct StressCurvature : StressSystem {
  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return on_faces<Sum>(x, line, [&](int a, Index i) {
      const float mass = stress.masses[a][i];
      const float product = (mass > 0 ? 1.0F : 0) * (mass * p[a][i] + stress.force(p, a, i));
      q[a][i] = product;
      return p[a][i] * product;
    });
  }
};

/// d += alpha p,  r -= alpha q;  returns |r|
struct AdvanceStress : StressSystem {
  float alpha;

  WEFT_KERNEL double operator()(Index x, Index line, Index /*plane*/) const {
    return on_faces<Max>(x, line, [&](int a, Index i) {
      d[a][i] += alpha * p[a][i];
      const float residual = r[a][i] - alpha * q[a][i];
      r[a][i] = residual;
      return magnitude(residual);
    });
  }
};

struct AddToFaces {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  OnFaces d;
  Faces faces;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    WEFT_UNROLL
    for (int a = 0; a < 3; ++a) faces[a][i] = faces[a][i] + Face{1, 1, 1, 0} * d[a][i];
  }
};

/// A film that is too thin to fill a cell has no part in the solve. Where the liquid sticks, it is
/// slowed as a lone face beside a wall would be.
struct DragFilms {
  static constexpr bool vectorises_itself = true;

  Geometry geometry;
  Faces faces;
  float k;

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = geometry.lattice.index(x, line);
    WEFT_ROLLED
    for (int a = 0; a < 3; ++a) {
      const Face face = faces[a][i];
      if (face.known() == 0 || geometry.open(a, i) == 0 || geometry.is_wet(a, i)) continue;
      float drag = 0;
      float pull = 0;
      geometry.for_each_side(i, [&](int axis, float /*sign*/, Index /*face*/, Index neighbour) {
        if (axis == a || geometry.open(a, neighbour) > 0) return;
        drag += 2 * k;
        pull += 2 * k * (geometry.solid_flux(a, neighbour) - face.velocity());
      });
      faces[a][i] = face + Face{1, 1, 1, 0} * (pull / (1 + drag));
    }
  }
};

}  // namespace kernels

template <Executor Ex>
class Viscosity {
 public:
  /// A long, thin body at the largest k that a scene may have takes some thousands.
  static constexpr int most_iterations = 20'000;

  explicit Viscosity(const Volume<Ex>& volume) : volume_(volume) {
    for (Cells<float>& field : fields_) field = volume.template field<float>();
    system_ = {{volume.lattice(), three(masses), fields_.back().data, three(shears)},
               three(changes),
               three(residuals),
               three(directions),
               three(products),
               three(inverses)};
  }

  /// On the wet faces, whose cells lie within `liquid`. It ends when the velocity is right to
  /// `negligible`, or to a hundredth of a smaller change.
  linear::Outcome apply(const Geometry& geometry, Faces faces, const Spans& liquid,
                        std::span<const Nozzle> nozzles, float k, bool slips, double negligible) {
    region_ = {};
    region_ = volume_.region(aligned(dilated(liquid, geometry.lattice)));
    volume_.for_each(region_,
                     kernels::PoseStress{geometry, faces, system_.stress, system_.p, k, slips}, 10);
    for (const Nozzle& nozzle : nozzles)
      volume_.for_each(region_, kernels::HoldAtNozzle{nozzle, faces, system_.stress, system_.p}, 4);
    volume_.exchange(fields_.back());
    exchange(shears);
    exchange(directions);
    const double residual = volume_.reduce(region_, Max{}, kernels::StartStress{system_});
    const double wanted = greater(lesser(negligible, residual / 100), 1e-4 * negligible);
    const linear::Outcome outcome = linear::solve(*this, residual, wanted, most_iterations);
    volume_.for_each(region_, kernels::AddToFaces{geometry.lattice, system_.d, faces}, 2);
    return outcome;
  }

  // For ConjugateGradient.

  double precondition() { return volume_.reduce(region_, Sum{}, kernels::WeighResidual{system_}); }

  double update_direction(double beta) {
    volume_.for_each(region_, kernels::RedirectStress{system_, static_cast<float>(beta)}, 3);
    exchange(directions);
    return volume_.reduce(region_, Sum{}, kernels::StressCurvature{system_});
  }

  double advance(double alpha) {
    return volume_.reduce(region_, Max{},
                          kernels::AdvanceStress{system_, static_cast<float>(alpha)});
  }

 private:
  // Each has three fields, and the stretches come last.
  enum Group : std::uint8_t {
    masses,
    shears,
    changes,
    residuals,
    directions,
    products,
    inverses,
    groups
  };

  [[nodiscard]] OnFaces three(Group group) const {
    return {fields_[3 * group].data, fields_[3 * group + 1].data, fields_[3 * group + 2].data};
  }
  void exchange(Group group) const {
    for (int a = 0; a < 3; ++a) volume_.exchange(fields_[3 * group + a]);
  }

  const Volume<Ex>& volume_;
  std::array<Cells<float>, 3 * groups + 1> fields_;
  kernels::StressSystem system_{};
  Region region_;
};

}  // namespace weft::flip
