// The operation `flip`: it chooses the sub-steps that fill each frame, and publishes the frames.
#include <weft/sdk/operations.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <flip/outputs/checkpoint.hpp>
#include <flip/outputs/outputs.hpp>

namespace weft::flip {
namespace {

/// The limit on viscosity x sub-step / cell-size^2. Beyond it, the rounding errors of the stresses
/// in single precision are no longer small compared with the liquid's momentum.
constexpr double max_diffusion = 1e5;

/// The fraction of its volume that trapped liquid may lose by compression.
constexpr double max_compression = 0.1;

class Flip final : public Simulator {
 public:
  using Arguments = flip::Arguments;

  Flip(Arguments& arguments, Context& context, Kernels& kernels)
      : arguments_(arguments),
        context_(context),
        ranks_(context.communicator()),
        kernels_(kernels),
        planes_(Partition(ranks_, ceil_div(arguments.resolution[2], block_planes))
                    .refined(block_planes)) {}

  void start() override {
    outputs_.reset();
    liquid_.reset();
    // A grid that cannot fit is refused before any work that grows with its size.
    reserve({.arena = estimate_grid_memory(kernels_, arguments_, planes_)}, 0);
    scene_ = std::make_unique<Scene>(arguments_, arguments_.meshes, context_);
    check_viscosity();
    tank_volume_ =
        scene_->inflows.empty() ? 0 : total_over_ranks(scene_->count_free_cells(planes_.rows()));
    outputs_ = std::make_unique<Outputs>(arguments_, context_, *scene_, planes_);
    const Data& saved = arguments_.resume_from;
    clock_ = saved ? clock_in(saved, *scene_) : Clock{};
    is_resuming_ = static_cast<bool>(saved);
    has_projected_ = is_tank_full_ = false;
    if (saved) {
      const ParticleSets particles = particles_in(saved, *scene_, planes_.rows());
      reserve_for(std::ssize(particles.liquid[0]) + count_inflow_particles());
      liquid_ = std::make_unique<Liquid>(kernels_, *scene_, planes_, particles);
    } else {
      reserve_for(count_seeds() + count_inflow_particles());
      const Channels seeds = scene_->seed(planes_.rows());
      liquid_ = std::make_unique<Liquid>(
          kernels_, *scene_, planes_,
          ParticleSets{{seeds.begin(), seeds.end()}, ChannelViews(diffuse_channels)});
    }
  }

  Progress step() override {
    outputs_->invalidate();
    take_substep();
    Progress progress{.done = clock_.frame >= arguments_.frames, .metrics = {}};
    progress.fraction = progress.done ? 1 : time() * arguments_.fps / arguments_.frames;
    if (std::exchange(is_resuming_, false)) {
      liquid_->take_statistics();  // This sub-step was counted before the checkpoint.
    } else if (clock_.elapsed == 0) {
      outputs_->update(*liquid_, time());
      progress.frame = clock_.frame;
      progress.metrics = end_frame();
    }
    return progress;
  }

  [[nodiscard]] double time() const override { return time_at(clock_); }

  void publish() override {
    if (!has_projected_) throw InputError("flip has its first outputs after its first step");
    outputs_->update(*liquid_, time());
    if (!arguments_.checkpoint.is_wanted) {
      arguments_.checkpoint = {.is_wanted = false};
      return;
    }
    arguments_.checkpoint = {};
    checkpoint_ = {};  // Lets the host reuse the last checkpoint's memory.
    checkpoint_ = save_checkpoint(context_, *scene_, clock_, liquid_->state());
    arguments_.checkpoint = checkpoint_.data;
  }

 private:
  void reserve_for(Index particles) {
    reserve(estimate_memory(kernels_, *scene_, arguments_, planes_, particles), particles);
  }

  void reserve(const MemoryEstimate& estimate, Index particles) {
    try {
      kernels_.arena().reserve(estimate.arena, estimate.outputs);
    } catch (const InputError& failure) {
      refuse_key("resolution", "is too large: ", failure.what());
    }
    const Index cells = GridSlab::finest(kernels_, arguments_.resolution, planes_).stored_cells();
    if (greater(cells, particles) >= Index{1} << 31)
      refuse_key("resolution",
                 "is too large: a rank takes 2^31 cells or particles; use more ranks");
  }

  /// Refuses a viscosity that is too high for the longest sub-step, which is that of liquid at
  /// rest.
  void check_viscosity() const {
    const double cell_area = arguments_.cell_size * arguments_.cell_size;
    const double limit = max_diffusion * cell_area * greater(substep_rate(0), arguments_.fps);
    if (arguments_.viscosity <= limit) return;
    refuse_key(
        "viscosity", "is ", arguments_.viscosity, ", and at most ", limit,
        " can be solved for in this scene; lower it, or raise --cell-size, or raise --fps to ",
        std::ceil(arguments_.viscosity / (max_diffusion * cell_area)));
  }

  /// The number of particles that the inflows will add, divided evenly among the ranks. It is 0 if
  /// there are drains, since the net number is then unknown.
  [[nodiscard]] Index count_inflow_particles() const {
    if (!scene_->drain_shapes.empty()) return 0;
    const double volume =
        scene_->inflow_volume(arguments_.frames) - scene_->inflow_volume(clock_.frame);
    return static_cast<Index>(particles_per_cell * std::clamp(volume, 0.0, tank_volume_) /
                              ranks_.ranks());
  }

  /// The number of initial particles on this rank. Throws if a [[liquid]] has none on any rank.
  Index count_seeds() {
    const std::vector<Index> cells = scene_->count_cells(planes_.rows());
    for (std::size_t shape = 0; shape + 1 < cells.size(); ++shape) {
      if (sum_over(ranks_, cells[shape]) > 0) continue;
      refuse_key(concat("liquid[", shape, ']'),
                 "holds the centre of no cell that is free of walls and obstacles; move it, or "
                 "make it larger than a cell",
                 scene_->closed_vessel_hint());
    }
    return particles_per_cell * cells.back();
  }

  [[nodiscard]] double total_over_ranks(Index own) const {
    return static_cast<double>(sum_over(ranks_, own));
  }

  [[nodiscard]] double count_particles(const Particles& particles) const {
    return total_over_ranks(particles.own().size());
  }

  /// The particles that the inflows add during the next sub-step. The liquid is incompressible, so
  /// a full tank takes none.
  Channels emit_inflows() {
    if (!scene_->has_inflow_after(clock_.frame)) return {};
    if (count_particles(liquid_->state().particles) >= particles_per_cell * tank_volume_) {
      if (!std::exchange(is_tank_full_, true)) {
        context_.note(concat("the tank is full after frame ", clock_.frame,
                             ", so the inflows wait until there is room"));
      }
      return {};
    }
    const Interval planes = planes_.rows().empty() ? Interval{} : planes_.rows().grown(1);
    return scene_->emit_inflows(clock_.frame, time(), time_at(next_clock()), planes);
  }

  [[nodiscard]] double time_at(const Clock& clock) const {
    return static_cast<double>(clock.frame) / arguments_.fps + clock.elapsed;
  }

  [[nodiscard]] Clock next_clock() const {
    return ends_frame_ ? Clock{clock_.frame + 1, 0, step_}
                       : Clock{clock_.frame, clock_.elapsed + step_, step_};
  }

  void take_substep() {
    const auto stop = [&](const Error& failure) {
      return Error(concat("the bake stopped ", moment(), ": ", failure.what()));
    };
    try {
      if (std::exchange(has_projected_, true)) {
        liquid_->advect(emit_inflows());
        clock_ = next_clock();
      }
      project();
    } catch (const linear::Breakdown& failure) {
      blow_up(failure.what());
    } catch (const NotConverged& failure) {
      throw stop(failure);
    } catch (const InputError& failure) {  // The liquid has outgrown the memory.
      throw stop(failure);
    }
  }

  /// Projects for the next sub-step. If the pressure makes the liquid too fast for that sub-step,
  /// as in a jet that has just started, it projects again for a shorter one.
  void project() {
    double speed = greater(liquid_->max_speed(), scene_->speed_after(clock_.frame));
    do {
      choose_substep(speed);
      speed = liquid_->project({clock_.frame, time(), clock_.last_step, step_}, speed);
    } while (speed * step_ > max_displacement);
  }

  /// The sub-steps needed in a second. In each, (speed + g dt) dt is at most the CFL number, and g
  /// dt^2 is at most a cell, beyond which the shortest waves would grow.
  [[nodiscard]] double substep_rate(double speed) const {
    const double gravity = length(scene_->gravity);
    const double cfl = arguments_.cfl;
    return greater((speed + std::sqrt(speed * speed + 4 * gravity * cfl)) / (2 * cfl),
                   std::sqrt(gravity));
  }

  /// Divides the rest of the frame into equal sub-steps.
  void choose_substep(double speed) {
    if (!std::isfinite(speed)) blow_up("a particle's speed is no longer finite");
    const double rate = substep_rate(speed);
    if (rate / arguments_.fps > max_substeps) {
      blow_up(concat("at a speed of ", speed * arguments_.cell_size,
                     " and this gravity, a frame needs over ", max_substeps, " sub-steps"));
    }
    const double left = 1 / arguments_.fps - clock_.elapsed;
    const double steps = greater(std::ceil(left * rate), 1.0);
    step_ = left / steps;
    ends_frame_ = steps == 1;
  }

  [[nodiscard]] std::string moment() const {
    return concat(clock_.elapsed > 0 ? "after" : "at", " frame ", clock_.frame);
  }

  [[noreturn]] void blow_up(const std::string& cause) const {
    throw Error(concat("the simulation blew up ", moment(), ": ", cause,
                       "; check the units of gravity, cell-size, fps and the velocities"));
  }

  /// Stops the bake if an inflow or an obstacle has forced liquid into a space with no way out. No
  /// motion is right then, and the particles heap up. A heap near the air soon spreads, and does
  /// not count.
  void check_compression(double volume) const {
    if (!scene_->can_compress()) return;
    const auto [compressed, area] = liquid_->compression();
    if (compressed <= max_compression * volume || compressed <= 10 * area) return;
    throw Error(concat("the bake stopped ", moment(), ": the liquid is squeezed into ",
                       std::round(100 * (1 - compressed / volume)),
                       "% of its volume; give it a way out, such as an [[outflow]], or end the "
                       "inflow's frames or the obstacle's keyframes sooner"));
  }

  std::vector<Metric> end_frame() {
    const double cell = arguments_.cell_size;
    const Totals totals = liquid_->totals();
    const Statistics statistics = liquid_->take_statistics();
    const double particles = count_particles(liquid_->state().particles);
    const std::optional<Particles>& diffuse = liquid_->state().diffuse;
    check_compression(particles / particles_per_cell);
    const double particle_mass = arguments_.density * std::pow(cell, 3) / particles_per_cell;
    std::vector<Metric> metrics{{"time", time()},
                                {"substeps", static_cast<double>(statistics.substeps), true},
                                {"iterations", static_cast<double>(statistics.iterations), true},
                                {"divergence", statistics.divergence},
                                {"volume", totals.volume * std::pow(cell, 3)},
                                {"energy", totals.energy * particle_mass * cell * cell},
                                {.name = "particles", .value = particles, .is_live = true},
                                {"diffuse", diffuse ? count_particles(*diffuse) : 0},
                                {"memory", static_cast<double>(kernels_.arena().peak())}};
    for (std::size_t i = 0; i < stage_names.size(); ++i)
      metrics.push_back({concat(stage_names[i], "_seconds"), statistics.seconds[i], true});
    return metrics;
  }

  Arguments& arguments_;
  Context& context_;
  Communicator& ranks_;
  Kernels& kernels_;
  Partition planes_;
  std::unique_ptr<Scene> scene_;
  std::unique_ptr<Outputs> outputs_;
  std::unique_ptr<Liquid> liquid_;

  double tank_volume_ = 0;  // The number of cells that inflows can fill.
  Clock clock_;
  double step_ = 0;  // The length of the next sub-step, in seconds.
  bool ends_frame_ = false, has_projected_ = false, is_resuming_ = false, is_tank_full_ = false;
  Checkpoint checkpoint_;
};

}  // namespace

// operations.hpp declares this. It is not included, so that an edit to a kernel rebuilds no host
// code.
Plugin::Entry& add_operations(const Operations<Kernels>& operations) {
  return operations.add<Flip>("flip", "Simulates a liquid, and bakes its frames");
}

}  // namespace weft::flip
