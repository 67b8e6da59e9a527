#include <algorithms/flip/arguments.hpp>

namespace weft::flip {
namespace {

template <class Struct>
void declare_shape(Schema<Struct>& schema) {
  schema.option("sphere", &ShapeOptions::sphere, "a sphere");
  schema.option("box", &ShapeOptions::box, "or a box along the axes");
}

template <class Struct>
void declare_scene(Schema<Struct>& schema) {
  using Scene = SceneOptions;
  schema
      .option("resolution", &Scene::resolution,
              "cells along x, y (up) and z; the outermost are solid")
      .required()
      .range(3, 8192);
  schema.option("cell-size", &Scene::cell_size, "a cell's side; the grid starts at the origin")
      .range(1e-9, 1e9);
  schema.option("gravity", &Scene::gravity, "an acceleration");
  schema.option("fps", &Scene::fps, "frames in a second").range(1e-3, 1e9);
  schema.option("liquid", &Scene::liquid, "the shapes that are full at the start").required();
  schema.option("obstacle", &Scene::obstacle, "solid shapes");
  schema.option("seed", &Scene::seed, "of the particles' jitter");
  schema.option("transfer", &Scene::transfer, "how particles take their velocity from the grid")
      .choices({"flip", "apic"});
  schema
      .option("blend", &Scene::blend,
              "for flip: 1 is lively and noisy, and 0 is PIC, smooth and viscous")
      .range(0, 1);
  schema.option("sampling", &Scene::sampling, "of the grid's velocity")
      .choices({"trilinear", "tricubic"});
  schema.option("cfl", &Scene::cfl, "cells that the fastest particle may cross in a sub-step")
      .range(0.1, 5);
  schema
      .option("volume-correction", &Scene::volume_correction,
              "the share of a density error that a sub-step removes")
      .range(0, 1);
  schema
      .option("tolerance", &Scene::tolerance,
              "the share of the divergence that the pressure may leave")
      .range(1e-6, 0.1);
}

}  // namespace

void SphereOptions::describe(Schema<SphereOptions>& schema) {
  schema.option("center", &SphereOptions::center, "its centre").required();
  schema.option("radius", &SphereOptions::radius, "more than 0").required();
}

void BoxOptions::describe(Schema<BoxOptions>& schema) {
  schema.option("min", &BoxOptions::min, "its lowest corner").required();
  schema.option("max", &BoxOptions::max, "its highest").required();
}

void ShapeOptions::describe(Schema<ShapeOptions>& schema) { declare_shape(schema); }

void LiquidOptions::describe(Schema<LiquidOptions>& schema) {
  declare_shape(schema);
  schema.option("velocity", &LiquidOptions::velocity, "at the start");
}

void SceneOptions::describe(Schema<SceneOptions>& schema) { declare_scene(schema); }

void Arguments::describe(Schema<Arguments>& schema) {
  schema
      .output("mesh", &Arguments::mesh, PortKind::mesh, "the surface, with normals and velocities")
      .series(Series::usual);
  schema.output("particles", &Arguments::particles, PortKind::particles, "positions and velocities")
      .series(Series::on_request);
  schema.output("preview", &Arguments::preview, PortKind::image, "a shaded picture")
      .series(Series::usual);
  schema
      .output("pressure", &Arguments::pressure, PortKind::array,
              "at the cells' centres, by z, y and x")
      .series(Series::on_request);
  schema.output("checkpoint", &Arguments::checkpoint, PortKind::checkpoint, "the state");
  schema
      .input("resume-from", &Arguments::resume_from, PortKind::checkpoint, "a state to go on from")
      .optional();
  schema.option("frames", &Arguments::frames, "the last frame; frame k is the state at k / fps")
      .range(0);
  declare_scene(schema);
  schema
      .option("density", &Arguments::density,
              "scales the pressure and the energy, and not the motion")
      .range(1e-9, 1e9);
  schema
      .option("surface-level", &Arguments::surface_level,
              "the fullness at which the mesh lies; lower shows thinner splashes")
      .range(0.1, 0.8);
  schema.option("preview-width", &Arguments::preview_width, "in pixels").range(16, 4096);
}

}  // namespace weft::flip
