// A running simulation. ../flip.cpp has its sub-step, and liquid.cpp the rest.
#pragma once

#include <flip/kernels.hpp>
#include <flip/simulator/state.hpp>

#include <functional>

namespace weft::flip {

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

/// The work that was done since the last frame.
struct Statistics {
  std::array<double, stage_names.size()> seconds{};
  int substeps = 0, iterations = 0;
  double divergence = 0;  ///< The largest that a pressure solve has left, in 1/s.
};

/// A solve has run out of iterations. Every rank throws it.
struct NotConverged : Error {
  using Error::Error;
};

inline void require_converged(const linear::CgState& outcome, const char* solve,
                              const char* remedy) {
  if (outcome.has_converged()) return;
  throw NotConverged(
      concat(solve, " did not converge in ", outcome.iterations, " iterations; ", remedy));
}

/// All ranks make the same calls.
class Liquid {
 public:
  /// Starts from this rank's particles. `planes` divides z among the ranks. The scene must outlive
  /// the liquid.
  Liquid(Kernels& kernels, const Scene& scene, const Partition& planes, const ParticleSets& start);

  /// Computes the grid's velocity for the next sub-step, and returns its largest component. It may
  /// be called again, for a shorter sub-step.
  double project(const StepTimes& times, double max_speed);

  /// Moves the particles through that velocity, and adds the particles from the inflows. Those lie
  /// in this rank's planes, or one plane beyond.
  void advect(const Channels& inflow);

  /// The speed of the fastest particle; infinite if one is a NaN.
  [[nodiscard]] double max_speed() const { return max_speed_; }

  // The rest describes the present moment, and is valid between project() and advect().

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] Totals totals() const;
  [[nodiscard]] Compression compression() const;
  [[nodiscard]] DeviceTensor particles() const;
  [[nodiscard]] DeviceTensor pressure(float density) const;
  Mesh mesh(float level);
  Grids grids(float level);

  /// Adds the time that the executor takes for `work` to the statistics.
  void timed(Stage stage, const std::function<void()>& work);

  /// Returns the statistics, and begins new ones.
  Statistics take_statistics();

 private:
  /// A stage that has been queued. Its time can be read once the executor has done it.
  struct TimedStage {
    Stage stage;
    Event begin, end;
  };

  /// As timed(), for a stage of many kernels, which a GPU then gets in one launch.
  template <class Work>
  void timed_as_graph(Stage stage, const Work& work) {
    timed(stage, [&] { kernels_.as_graph(work); });
  }

  void separate_from_overhangs();
  void correct_volume();
  void solve_pressure(Vec3 gravity);
  void apply_viscosity(ViscosityFields& viscosity);
  void extrapolate_velocity();
  void sort_particles(const Channels& added);

  /// The velocity that gravity adds in this sub-step.
  [[nodiscard]] Vec3 gravity_kick() const;
  /// viscosity x kick / cell-size^2
  [[nodiscard]] float diffusion() const;
  /// The divergence that rounding in single precision leaves, and that no solve can remove.
  [[nodiscard]] double rounding_error() const { return 2e-6 * speed_scale_; }
  [[nodiscard]] bool slips() const { return !options_.no_slip; }
  [[nodiscard]] float cell_size() const { return static_cast<float>(options_.cell_size); }
  [[nodiscard]] Isosurface isosurface(float level) const;

  Kernels& kernels_;
  const Scene& scene_;
  const SceneOptions& options_ = scene_.options;
  FieldAllocator allocator_{kernels_.arena()};
  State state_;
  Fields& fields_ = state_.fields;
  Multigrid& multigrid_ = state_.multigrid;
  Boundaries& boundaries_ = state_.boundaries;
  Particles& particles_ = state_.particles;

  Statistics statistics_;
  std::vector<TimedStage> timed_stages_;

  StepTimes times_;
  double max_speed_ = 0;        // The speed of the fastest particle.
  double max_flux_ = 0;         // The largest flux after the last pressure solve.
  bool has_projected_ = false;  // Since the particles last moved.
  double speed_scale_ = 0;      // The speed that the solves' absolute tolerances are relative to.
};

}  // namespace weft::flip
