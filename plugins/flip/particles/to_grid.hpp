// Particles to grid, with no atomics and in a fixed order. With w the trilinear weight:
//
//   density  = sum w / 8
//   velocity = sum w (v + C (face - x)) / sum w        C is APIC's gradient
#pragma once

#include <flip/grid/fields.hpp>
#include <flip/grid/interpolation.hpp>
#include <flip/particles/particle_view.hpp>

namespace weft::flip::kernels {

/// Merges consecutive runs, some of which may be empty.
WEFT_KERNEL inline Run merge_runs(const Run* runs, Index count) {
  Run all{};
  for (Index i = 0; i < count; ++i) {
    if (runs[i].end > 0) all = {all.end > 0 ? all.begin : runs[i].begin, runs[i].end};
  }
  return all;
}

/// For GPUs: each cell gathers from the particles of the 27 cells round it. It computes the
/// velocity components from `first` up to `end`.
template <bool affine, int first, int end>
struct Gather {
  Lattice lattice;
  ParticleView particles;
  const Run* runs;
  Faces faces;
  float* density;

  WEFT_KERNEL static float tent(float offset) { return greater(1 - magnitude(offset), 0.0F); }

  WEFT_KERNEL void operator()(Index x, Index line, Index /*plane*/) const {
    const Index i = lattice.index(x, line);
    const Vec3 centre = lattice.centre(x, line);
    float mass = 0;
    Vec3 weights;
    Vec3 momentum;
    WEFT_ROLLED
    for (int near = 0; near < 9; ++near) {
      const Run run = merge_runs(
          runs + i + (near % 3 - 1) * lattice.stride(1) + (near / 3 - 1) * lattice.stride(2) - 1,
          3);
      WEFT_ROLLED
      for (std::uint32_t p = run.begin; p < run.end; ++p) {
        const Vec3 point = particles.position(p);
        const Vec3 to_centre = centre - lattice.mirrored(point);
        mass += tent(to_centre.x) * tent(to_centre.y) * tent(to_centre.z);
        WEFT_UNROLL
        for (int a = first; a < end; ++a) {
          Vec3 to_face = to_centre;
          to_face[a] = centre[a] - 0.5F - point[a];
          const float weight = tent(to_face.x) * tent(to_face.y) * tent(to_face.z);
          weights[a] += weight;
          momentum[a] += weight * (particles.channels[3 + a][p] +
                                   (affine ? dot(particles.get(2 + a, p), to_face) : 0));
        }
      }
    }
    if (first == 0) density[i] = mass / particles_per_cell;
    WEFT_UNROLL
    for (int a = first; a < end; ++a)
      faces[a][i] = weights[a] > 0 ? Face{momentum[a] / weights[a], 0, 0, 1} : Face{};
  }
};

/// For CPUs, where visiting each particle 27 times takes twice as long: a thread adds the particles
/// of a band of lines into the grid. Bands of one colour are too far apart to share a face.
template <bool affine>
struct Scatter {
  static constexpr bool vectorises_itself = true;
  static constexpr int lanes = 8;
  static constexpr Index band_lines = 8;

  Lattice lattice;
  ParticleView particles;
  const Run* line_runs;
  Faces faces;  // Until Normalise, `velocity` sums the momentum and `known` the weight.
  float* density;
  Index first_z, first_band, bands;  // A colour is every third plane, and every second band in it.

  void operator()(Index /*x*/, Index number, Index /*plane*/) const {
    const Index y = (first_band + number % bands * 2) * band_lines;
    const Run run =
        merge_runs(line_runs + lattice.index(0, y, first_z + number / bands * 3) / lattice.pitch,
                   lesser(band_lines, lattice.lines - y));
    for (Index p = run.begin; p < run.end; p += lanes) {
      const auto count = static_cast<int>(lesser<Index>(run.end - p, lanes));
      const Pack<lanes> points = particles.pack<lanes>(0, p, count);
      const Corners<lanes> centres(lattice, points, at_centres);
      for (int lane = 0; lane < count; ++lane) {
        WEFT_UNROLL
        for (int c = 0; c < 8; ++c)
          density[centres.first[lane] + centres.step(c)] +=
              centres.weights[c][lane] / particles_per_cell;
      }
      WEFT_UNROLL
      for (int a = 0; a < 3; ++a) add(Corners<lanes>(lattice, points, a), a, p, count);
    }
  }

  void add(const Corners<lanes>& corners, int axis, Index first, int count) const {
    for (int lane = 0; lane < count; ++lane) {
      Face* corner = faces[axis] + corners.first[lane];
      const Vec3 gradient = affine ? particles.get(2 + axis, first + lane) : Vec3{};
      const float velocity = particles.channels[3 + axis][first + lane] -
                             (affine ? dot(gradient, corners.offsets[lane]) : 0);
      WEFT_UNROLL
      for (int c = 0; c < 8; ++c) {
        const float rise = (c % 2 != 0 ? gradient.x : 0) + (c / 2 % 2 != 0 ? gradient.y : 0) +
                           (c / 4 != 0 ? gradient.z : 0);
        Face& face = corner[corners.step(c)];
        face = face + Face{affine ? velocity + rise : velocity, 0, 0, 1} * corners.weights[c][lane];
      }
    }
  }
};

struct Normalise {
  static constexpr bool vectorises_itself = true;

  Lattice lattice;
  Faces faces;

  void operator()(Index x, Index line, Index /*plane*/) const {
    for (Face* component : faces) {
      Face& face = component[lattice.index(x, line)];
      face = face.known() > 0 ? Face{face.velocity() / face.known(), 0, 0, 1} : Face{};
    }
  }
};

}  // namespace weft::flip::kernels
