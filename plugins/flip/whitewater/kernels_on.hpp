// Launches whitewater's kernels on an executor.
#pragma once

#include <flip/particles/launch.hpp>
#include <flip/whitewater/diffuse.hpp>

namespace weft::flip {

template <Executor Ex>
class WhitewaterKernelsOn : public virtual WhitewaterKernels {
 public:
  explicit WhitewaterKernelsOn(Ex& ex) : ex_(ex) {}

  void advect_diffuse(const Fields& fields, const Particles& diffuse, Vec3 gravity, float retained,
                      float dt) override {
    const Sampler<false> grid{fields.lattice(), fields.faces()};
    for_each_particle(ex_, diffuse,
                      kernels::AdvectDiffuse{grid, fields.level_set(), diffuse.view(), gravity * dt,
                                             retained, dt});
  }

  Index age_diffuse(const Particles& diffuse, float dt) override {
    return count_particles(ex_, diffuse, kernels::AgeDiffuse{diffuse.view(), dt});
  }

  std::vector<double> count_emissions(const Fields& fields, const Emission& emission) override {
    return reduce_rows(ex_, cells_of(fields), Sum{}, count_kernel(fields, emission));
  }

  void emit_diffuse(const Fields& fields, const Emission& emission,
                    const std::vector<Index>& firsts, EmissionLimit limit,
                    const Particles& emitted) override {
    const Range cells = cells_of(fields);
    const kernels::EmissionCount count = count_kernel(fields, emission);
    const Buffer<Index> line_firsts = upload(ex_, firsts);
    const Buffer<std::array<int, 3>> list(ex_.arena(), emitted.own().size());
    ex_.for_each(Range{.x = {0, 1}, .y = cells.y, .cost = 256},
                 kernels::ListEmissions{count, cells.spans, cells.y.begin, line_firsts.data(),
                                        limit, list.data()});
    for_each_particle(
        ex_, emitted,
        kernels::InitialiseDiffuse{count, list.data(), emitted.view(), emission.lifetime});
  }

 private:
  static Range cells_of(const Fields& fields) {
    return fields.slab.range(fields.near, fields.slab.planes(), 8);
  }

  static kernels::EmissionCount count_kernel(const Fields& fields, const Emission& emission) {
    return {fields.geometry(), fields.faces(), emission.count, emission.full_speed, emission.seed};
  }

  Ex& ex_;
};

}  // namespace weft::flip
