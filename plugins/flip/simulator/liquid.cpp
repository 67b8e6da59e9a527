#include <flip/simulator/liquid.hpp>

namespace weft::flip {

Liquid::Liquid(Kernels& kernels, const Scene& scene, const Partition& planes,
               const ParticleSets& start)
    : kernels_(kernels),
      scene_(scene),
      state_(allocator_, kernels, scene, planes, std::ssize(start.liquid[0]),
             start.diffuse.empty() ? 0 : std::ssize(start.diffuse[0])) {
  allocator_.clear_all(kernels_);
  boundaries_.initialise(kernels_, fields_);
  particles_.upload(start.liquid);
  if (state_.diffuse) state_.diffuse->upload(start.diffuse);
  sort_particles({});
}

Totals Liquid::totals() const {
  return kernels_.totals(fields_, particles_, times_.elapsed_fraction(), scene_.gravity);
}

Compression Liquid::compression() const {
  return kernels_.compression(fields_, multigrid_.finest().region);
}

DeviceTensor Liquid::particles() const {
  return kernels_.export_particles(fields_, particles_, times_.elapsed_fraction(), cell_size());
}

DeviceTensor Liquid::pressure(float density) const {
  const float* first = state_.viscosity ? state_.viscosity->first_pressure.data : nullptr;
  const auto scale = static_cast<float>(cell_size() * cell_size() / times_.kick());
  return kernels_.export_pressure(fields_, multigrid_.solution.data, first, scale, density);
}

Mesh Liquid::mesh(float level) {
  Mesh mesh;
  timed(Stage::mesh, [&] {
    FieldAllocator allocator(kernels_.arena());
    const MeshScratch scratch(allocator, fields_.slab);
    allocator.clear_all(kernels_);
    mesh = kernels_.march_cubes(fields_, isosurface(level), scratch);
  });
  return mesh;
}

Grids Liquid::grids(float level) {
  Grids grids;
  timed(Stage::mesh, [&] {
    FieldAllocator allocator(kernels_.arena());
    GridsScratch scratch(allocator, fields_.slab);
    allocator.clear_all(kernels_);
    grids = kernels_.sample_grids(fields_, isosurface(level), scratch);
  });
  return grids;
}

void Liquid::timed(Stage stage, const std::function<void()>& work) {
  Event begin = kernels_.record_event();
  work();
  timed_stages_.push_back({stage, std::move(begin), kernels_.record_event()});
}

Statistics Liquid::take_statistics() {
  for (const auto& [stage, begin, end] : std::exchange(timed_stages_, {}))
    statistics_.seconds[static_cast<std::size_t>(stage)] += kernels_.seconds_between(begin, end);
  return std::exchange(statistics_, {});
}

Vec3 Liquid::gravity_kick() const { return scene_.gravity * static_cast<float>(times_.kick()); }

float Liquid::diffusion() const {
  return static_cast<float>(options_.viscosity * times_.kick() / std::pow(options_.cell_size, 2));
}

Isosurface Liquid::isosurface(float level) const {
  return {.level = level,
          .obstacles = boundaries_.obstacles(),
          .vertical = scene_.vertical(),
          .cell_size = cell_size(),
          .remaining = 1 - times_.elapsed_fraction()};
}

}  // namespace weft::flip
