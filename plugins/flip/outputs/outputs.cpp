#include <flip/outputs/outputs.hpp>

#include <weft/stopwatch.hpp>

#include <flip/particles/share.hpp>

namespace weft::flip {

void Outputs::make(Liquid& liquid, double time) {
  const std::array ports{&arguments_.mesh,    &arguments_.particles, &arguments_.diffuse,
                         &arguments_.preview, &arguments_.pressure,  &arguments_.grids};
  std::vector<bool> wanted(ports.size());
  for (std::size_t i = 0; i < ports.size(); ++i) wanted[i] = ports[i]->is_wanted;
  if (std::exchange(made_, wanted) == wanted) return;
  for (Data* port : ports) *port = {.is_wanted = port->is_wanted};

  const bool is_drawn = arguments_.preview.is_wanted;
  const Channels diffuse = is_drawn || arguments_.diffuse.is_wanted ? liquid.diffuse() : Channels();
  if (is_drawn || arguments_.mesh.is_wanted)
    mesh_ = liquid.mesh(static_cast<float>(arguments_.surface_level));
  if (is_drawn) {
    const Stopwatch stopwatch;
    give_preview(diffuse, time);
    liquid.tally.seconds[static_cast<std::size_t>(Stage::preview)] += stopwatch.seconds();
  }
  if (arguments_.mesh.is_wanted) give_mesh();
  if (arguments_.particles.is_wanted) give_particles(liquid);
  if (arguments_.diffuse.is_wanted && !diffuse.empty()) give_diffuse(diffuse);
  if (arguments_.pressure.is_wanted) give_pressure(liquid);
  if (arguments_.grids.is_wanted) give_grids(liquid);
}

void Outputs::give_preview(const Channels& diffuse, double time) {
  if (!preview_) preview_.emplace(scene_, arguments_.preview_width);
  arguments_.preview.tensor = preview_->draw(mesh_, diffuse, time, ranks_);
  arguments_.preview.attributes = {{"fps", scene_.options.fps}};
}

void Outputs::give_mesh() {
  const Share vertices(ranks_, mesh_.own_vertices);
  const Share triangles(ranks_, std::ssize(mesh_.corners) / 3);
  for (std::uint32_t& corner : mesh_.corners) corner += vertices.own.begin;
  arguments_.mesh.arrays = {{"vertices", vertices.rows<float>(mesh_.vertices.data(), 9)},
                            {"triangles", triangles.rows<std::uint32_t>(mesh_.corners.data(), 3)}};
  arguments_.mesh.attributes = {
      {"columns", Value::List{"x", "y", "z", "nx", "ny", "nz", "vx", "vy", "vz"}}};
}

void Outputs::give_particles(const Liquid& liquid) {
  particles_ = liquid.particles();
  arguments_.particles.tensor =
      Share(ranks_, std::ssize(particles_)).rows<float>(particles_.data(), 6);
  arguments_.particles.attributes = {{"columns", Value::List{"x", "y", "z", "vx", "vy", "vz"}}};
}

void Outputs::give_diffuse(const Channels& diffuse) {
  const auto cell_size = static_cast<float>(scene_.options.cell_size);
  diffuse_.clear();
  for (std::size_t p = 0; p < diffuse[0].size(); ++p) {
    for (int c = 0; c < diffuse_channels; ++c)
      diffuse_.push_back(diffuse[c][p] * (c < life_channel ? cell_size : 1));
  }
  arguments_.diffuse.tensor =
      Share(ranks_, std::ssize(diffuse[0])).rows<float>(diffuse_.data(), diffuse_channels);
  arguments_.diffuse.attributes = {
      {"columns", Value::List{"x", "y", "z", "vx", "vy", "vz", "lifetime", "kind"}}};
}

void Outputs::give_pressure(const Liquid& liquid) {
  pressure_ = liquid.pressure();
  for (float& value : pressure_) value *= static_cast<float>(arguments_.density);
  arguments_.pressure.tensor = over_cells(pressure_.data());
}

void Outputs::give_grids(Liquid& liquid) {
  grids_ = liquid.grids(static_cast<float>(arguments_.surface_level));
  arguments_.grids.arrays = {{"surface", over_cells(grids_.distances.data())},
                             {"velocity", over_cells(grids_.velocities.data(), {3})}};
  const double cell = scene_.options.cell_size;
  arguments_.grids.attributes = {{"voxel-size", cell},
                                 {"level-set", "surface"},
                                 {"band", double{Grids::band * static_cast<float>(cell)}}};
}

Tensor Outputs::over_cells(const void* floats, const std::vector<Index>& more) const {
  const auto [nx, ny, nz] = scene_.options.resolution;
  const Interval own = planes_.rows() & Interval{0, nz};
  std::vector<Index> shape{own.size(), ny, nx};
  for (const Index size : more) shape.push_back(size);
  return Tensor(floats, dtype_of<float>(), shape).as_part(0, lesser<Index>(own.begin, nz), nz);
}

}  // namespace weft::flip
