// Particles to grid, with no atomics and in a certain order. With w the product of three tents:
//
//   density  = sum w / 8
//   velocity = sum w (v + C (face - x)) / sum w        C is APIC's gradient
#pragma once

#include <flip/grid/faces.hpp>
#include <flip/particles/particles.hpp>

namespace weft::flip::kernels {

/// For GPUs: each cell gathers from the 27 round it, for the components from `first` up to `end`.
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
      const Run run = joined(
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

/// For CPUs, where visiting each particle 27 times takes twice as long: a thread adds the
/// particles of a band of lines into the grid. Bands of one colour are too far apart to meet.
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
  Index first_z, first_band, bands;  // Every third plane, and every second band in it.

  void operator()(Index /*x*/, Index number, Index /*plane*/) const {
    const Index y = (first_band + number % bands * 2) * band_lines;
    const Run run =
        joined(line_runs + lattice.index(0, y, first_z + number / bands * 3) / lattice.pitch,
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

namespace weft::flip {

/// Into fields that are zero. `near` is within a cell of any particle's.
template <bool affine, Executor Ex>
void to_grid(const Volume<Ex>& volume, const Particles<Ex>& particles, const Region& near,
             Faces faces, float* density) {
  const Lattice& lattice = volume.lattice();
  if constexpr (Ex::shares_host_memory) {
    using Scatter = kernels::Scatter<affine>;
    const Interval planes = volume.planes().grown(1) & Interval{1, lattice.cells[2] - 1};
    for (int colour = 0; colour < 6; ++colour) {
      const Index first_z = planes.begin + modulo(colour / 2 - planes.begin, 3);
      const Index bands = (ceil_div(lattice.lines, Scatter::band_lines) + 1 - colour % 2) / 2;
      volume.executor().for_each(Range{.x = {0, 1},
                                       .y = {0, ceil_div(planes.end - first_z, 3) * bands},
                                       .cost = 64 * lattice.pitch},
                                 Scatter{lattice, particles.view(), particles.line_runs(), faces,
                                         density, first_z, colour % 2, bands});
    }
    volume.for_each(near, kernels::Normalise{lattice, faces}, 4);
  } else {
    const auto gather = [&]<class Gather>(Gather kernel) {
      kernel = {lattice, particles.view(), particles.cell_runs(), faces, density};
      for_each_in_tiles(volume.executor(), volume.range(near, volume.planes()), lattice.lines,
                        kernel);
    };
    // All of APIC's fifteen channels at once would spill registers.
    gather(kernels::Gather<affine, 0, affine ? 2 : 3>{});
    if constexpr (affine) gather(kernels::Gather<true, 2, 3>{});
  }
}

}  // namespace weft::flip
