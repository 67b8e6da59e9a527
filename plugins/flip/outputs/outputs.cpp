#include <flip/outputs/outputs.hpp>

#include <flip/particles/global_range.hpp>

namespace weft::flip {

void Outputs::update(Liquid& liquid, double time) {
  const std::array ports{&arguments_.mesh,    &arguments_.particles, &arguments_.diffuse,
                         &arguments_.preview, &arguments_.pressure,  &arguments_.grids};
  std::array<bool, ports.size()> wanted{};
  for (std::size_t i = 0; i < ports.size(); ++i) wanted[i] = ports[i]->is_wanted;
  if (std::exchange(filled_, wanted) == wanted) return;
  for (Data* port : ports) *port = {.is_wanted = port->is_wanted};
  arrays_ = {};  // Lets the host reuse the last frame's memory.

  const bool is_drawn = arguments_.preview.is_wanted;
  const std::optional<Particles>& whitewater = liquid.state().diffuse;
  const Channels diffuse = whitewater && (is_drawn || arguments_.diffuse.is_wanted)
                               ? whitewater->download(whitewater->own())
                               : Channels();
  if (is_drawn || arguments_.mesh.is_wanted)
    arrays_.mesh = liquid.mesh(static_cast<float>(arguments_.surface_level));
  if (is_drawn) liquid.timed(Stage::preview, [&] { fill_preview(diffuse, time); });
  if (arguments_.mesh.is_wanted) fill_mesh();
  if (arguments_.particles.is_wanted) fill_particles(liquid);
  if (arguments_.diffuse.is_wanted && !diffuse.empty()) fill_diffuse(diffuse);
  if (arguments_.pressure.is_wanted) fill_pressure(liquid);
  if (arguments_.grids.is_wanted) fill_grids(liquid);
}

void Outputs::fill_preview(const Channels& diffuse, double time) {
  if (!preview_) preview_.emplace(scene_, arguments_.preview_width);
  arguments_.preview.tensor = preview_->draw(arrays_.mesh, diffuse, time, ranks());
  arguments_.preview.attributes = {{"fps", scene_.options.fps}};
}

void Outputs::fill_mesh() {
  const Mesh& mesh = arrays_.mesh;
  auto* const corners = rows_of<std::uint32_t>(mesh.triangles);
  const Index corner_count = mesh.triangles.view.size();
  const GlobalRange vertices(ranks(), mesh.own_vertices);
  const GlobalRange triangles(ranks(), corner_count / 3);
  if (vertices.own.begin > 0) {
    for (Index i = 0; i < corner_count; ++i) corners[i] += vertices.own.begin;
  }
  arguments_.mesh.arrays = {{"vertices", vertices.rows<float>(mesh.vertices.view.bytes(), 9)},
                            {"triangles", triangles.rows<std::uint32_t>(corners, 3)}};
  arguments_.mesh.attributes = {
      {"columns", Value::List{"x", "y", "z", "nx", "ny", "nz", "vx", "vy", "vz"}}};
}

void Outputs::fill_particles(const Liquid& liquid) {
  arrays_.particles = liquid.particles();
  const Tensor& rows = arrays_.particles.view;
  const GlobalRange range(ranks(), rows.shape(0));
  arguments_.particles.tensor = rows.as_part(0, range.own.begin, range.total);
  arguments_.particles.attributes = {{"columns", Value::List{"x", "y", "z", "vx", "vy", "vz"}}};
}

void Outputs::fill_diffuse(const Channels& diffuse) {
  const Index count = std::ssize(diffuse[0]);
  arrays_.diffuse = allocate_output(context_, dtype_of<float>(), {count, diffuse_channels});
  auto* const rows = rows_of<float>(arrays_.diffuse);
  const auto cell_size = static_cast<float>(scene_.options.cell_size);
  for (Index p = 0; p < count; ++p) {
    for (int c = 0; c < diffuse_channels; ++c)
      rows[p * diffuse_channels + c] = diffuse[c][p] * (c < life_channel ? cell_size : 1);
  }
  arguments_.diffuse.tensor = GlobalRange(ranks(), count).rows<float>(rows, diffuse_channels);
  arguments_.diffuse.attributes = {
      {"columns", Value::List{"x", "y", "z", "vx", "vy", "vz", "lifetime", "kind"}}};
}

void Outputs::fill_pressure(const Liquid& liquid) {
  arrays_.pressure = liquid.pressure(static_cast<float>(arguments_.density));
  arguments_.pressure.tensor = as_part_of_grid(arrays_.pressure);
}

void Outputs::fill_grids(Liquid& liquid) {
  arrays_.grids = liquid.grids(static_cast<float>(arguments_.surface_level));
  arguments_.grids.arrays = {{"surface", as_part_of_grid(arrays_.grids.distances)},
                             {"velocity", as_part_of_grid(arrays_.grids.velocities)}};
  const double cell = scene_.options.cell_size;
  arguments_.grids.attributes = {{"voxel-size", cell},
                                 {"level-set", "surface"},
                                 {"band", double{Grids::band * static_cast<float>(cell)}}};
}

Tensor Outputs::as_part_of_grid(const DeviceTensor& planes) const {
  const Index nz = scene_.options.resolution[2];
  return planes.view.as_part(0, lesser(planes_.rows().begin, nz), nz);
}

}  // namespace weft::flip
