// The state of a simulation on some executor, and the two halves of a sub-step.
//
// Time goes by leapfrog: particles have their positions now, and their velocities from half a
// sub-step ago. That makes free fall exact, and gives waves no energy.
#pragma once

#include <weft/sdk/memory/arena.hpp>
#include <weft/sdk/random.hpp>
#include <weft/sdk/ranks/partition.hpp>

#include <flip/scene/scene.hpp>
#include <numerics/linear/conjugate_gradient.hpp>

#include <bit>
#include <memory>
#include <span>

namespace weft::flip {

/// More in one frame is a simulation that has blown up, or a scene with a wrong unit in it.
inline constexpr double most_substeps = 2000;

/// These two are in the user's units.
struct Vertex {
  Vec3 position, normal, velocity;
};
struct Particle {
  Vec3 position, velocity;
};

/// A rank's part. After its own vertices come those of the next rank that its triangles use.
struct Mesh {
  std::vector<Vertex> vertices;
  std::vector<std::uint32_t> corners;
  Index own_vertices = 0;
};

/// A rank's planes, by z, y and x, and in the user's units.
struct Grids {
  static constexpr float band = 3;  ///< Cells. No distance is larger.

  std::vector<float> distances;  ///< From the surface; negative inside.
  std::vector<Vec3> velocities;
};

/// The kinds of whitewater, as they are numbered in files.
enum class Diffuse : std::uint8_t { spray, foam, bubble };

/// Of a rank: the liquid's particles, and those of whitewater if it is on.
template <class Lists>
struct State {
  Lists liquid, diffuse;
};

struct Times {
  Index frame = 0;               ///< The last that was reached.
  double now = 0;                ///< Seconds.
  double before = 0, after = 0;  ///< The sub-steps on either side.

  [[nodiscard]] double kick() const { return (before + after) / 2; }

  /// For this sub-step's random numbers, from the scene's.
  [[nodiscard]] std::uint64_t seed(std::int64_t scene_seed) const {
    return random_bits(random_bits(scene_seed, std::bit_cast<std::uint64_t>(now)), 0);
  }
};

enum class Stage : std::uint8_t {
  sort,
  solids,
  to_grid,
  surface,
  correction,
  pressure,
  viscosity,
  extrapolation,
  advection,
  whitewater,
  mesh,
  preview
};
inline constexpr std::array stage_names{"sort",       "solids",     "to_grid",   "surface",
                                        "correction", "pressure",   "viscosity", "extrapolation",
                                        "advection",  "whitewater", "mesh",      "preview"};

/// What work has been done since it was last reset.
struct Tally {
  std::array<double, stage_names.size()> seconds{};
  int substeps = 0, iterations = 0;
  double divergence = 0;  ///< The most that a solve has left, in 1/s.
};

/// A solve has run out of iterations. Every rank throws it.
struct Unconverged : Error {
  using Error::Error;
};

inline void require_converged(const linear::Outcome& outcome, const char* solve,
                              const char* remedy) {
  if (outcome.has_converged) return;
  throw Unconverged(
      concat(solve, " did not converge in ", outcome.iterations, " iterations; ", remedy));
}

/// Over all ranks, in cells and seconds, and for particles of unit mass.
struct Totals {
  double volume, energy;
};

/// All ranks make the same calls.
class Liquid {
 public:
  Liquid() = default;
  Liquid(const Liquid&) = delete;
  Liquid& operator=(const Liquid&) = delete;
  virtual ~Liquid() = default;

  /// Of any particle; infinite if one is a NaN.
  [[nodiscard]] virtual double top_speed() const = 0;

  /// Finds the grid's velocity for the next sub-step, and returns its largest component. It may be
  /// called again, for a shorter sub-step.
  virtual double project(Times times, double top_speed) = 0;

  /// Moves the particles through that, and adds those that have come in meanwhile, to this rank's
  /// planes and one more on either side.
  virtual void advect(const Channels& poured) = 0;

  // The state now, between those two.

  [[nodiscard]] virtual Totals totals() const = 0;
  /// Over all ranks: the volume that is lost where particles are too dense, and the open faces
  /// between the liquid and the air.
  [[nodiscard]] virtual double squeezed_volume() const = 0;
  [[nodiscard]] virtual double surface_area() const = 0;
  [[nodiscard]] virtual Index own_particles() const = 0;
  [[nodiscard]] virtual std::vector<Particle> particles() const = 0;
  [[nodiscard]] virtual Channels channels() const = 0;
  [[nodiscard]] virtual Index own_diffuse() const = 0;
  [[nodiscard]] virtual Channels diffuse() const = 0;
  virtual Mesh mesh(float level) = 0;
  virtual Grids grids(float level) = 0;

  /// Over the density, in this rank's planes of the grid.
  [[nodiscard]] virtual std::vector<float> pressure() const = 0;

  Tally tally;
};

/// An executor with its type forgotten.
class LiquidMaker {
 public:
  LiquidMaker() = default;
  LiquidMaker(const LiquidMaker&) = delete;
  LiquidMaker& operator=(const LiquidMaker&) = delete;
  virtual ~LiquidMaker() = default;

  virtual Arena& arena() = 0;

  /// From this rank's particles. `planes` shares out z. The scene must outlive it.
  virtual std::unique_ptr<Liquid> make(const Scene& scene, const Partition& planes,
                                       const State<ChannelViews>& particles) = 0;
};

}  // namespace weft::flip
