// A scene as its user writes it, and what a run of it gives.
#pragma once

#include <weft/sdk/schema.hpp>

namespace weft::flip {

using Triple = std::array<double, 3>;

struct SphereOptions {
  Triple center{};
  double radius = 0;

  static void describe(Schema<SphereOptions>& schema);
};

struct BoxOptions {
  Triple min{}, max{};

  static void describe(Schema<BoxOptions>& schema);
};

struct ShapeOptions {
  std::optional<SphereOptions> sphere;
  std::optional<BoxOptions> box;

  static void describe(Schema<ShapeOptions>& schema);
};

struct LiquidOptions : ShapeOptions {
  Triple velocity{};

  static void describe(Schema<LiquidOptions>& schema);
};

enum class Transfer : std::uint8_t { flip, apic };
enum class Sampling : std::uint8_t { trilinear, tricubic };

/// All that decides the motion. A checkpoint serves only these.
struct SceneOptions {
  std::array<int, 3> resolution{};
  double cell_size = 0.125;
  Triple gravity{0, -9.81, 0};
  double fps = 30;
  std::vector<LiquidOptions> liquid;
  std::vector<ShapeOptions> obstacle;
  std::int64_t seed = 0;
  Transfer transfer = Transfer::flip;
  double blend = 0.95;
  Sampling sampling = Sampling::trilinear;
  double cfl = 5;
  double volume_correction = 0.7;
  double tolerance = 1e-4;

  static void describe(Schema<SceneOptions>& schema);
};

struct Arguments : SceneOptions {
  int frames = 60;
  double density = 1000;
  double surface_level = 0.4;
  int preview_width = 640;
  Data mesh, particles, preview, pressure, checkpoint, resume_from;

  static void describe(Schema<Arguments>& schema);
};

}  // namespace weft::flip
