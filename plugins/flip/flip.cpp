// The simulator as a host sees it: frames, the sub-steps between them, and what each frame gives.
#include <weft/sdk/ranks/collectives.hpp>

#include <flip/grid/volume.hpp>
#include <flip/operations.hpp>
#include <flip/outputs/checkpoint.hpp>
#include <flip/outputs/outputs.hpp>

namespace weft::flip {
namespace {

/// Of viscosity x sub-step / cell-size^2. Beyond it, the rounding errors of the stresses in single
/// precision are no longer small beside the liquid's momentum.
constexpr double most_diffusion = 1e5;

/// The share of its volume that liquid with no way out may lose by being squeezed.
constexpr double most_squeezed = 0.1;

class Flip final : public Simulator {
 public:
  using Arguments = flip::Arguments;

  Flip(Arguments& arguments, Context& context, LiquidMaker& maker)
      : arguments_(arguments),
        context_(context),
        ranks_(context.communicator()),
        maker_(maker),
        planes_(Partition(ranks_,
                          std::vector<Index>(ceil_div(arguments.resolution[2], block_planes), 1), 1)
                    .refined(block_planes)) {}

  void start() override {
    liquid_.reset();
    reserve(0);  // Before anything takes a time that grows with the grid.
    scene_ = std::make_unique<Scene>(arguments_, arguments_.meshes, context_);
    check_viscosity();
    tank_volume_ =
        scene_->inflows.empty() ? 0 : count_all(scene_->count_free_cells(planes_.rows()));
    outputs_ = std::make_unique<Outputs>(arguments_, *scene_, planes_);
    const Data& saved = arguments_.resume_from;
    clock_ = saved ? clock_in(saved, *scene_) : Clock{};
    is_resuming_ = static_cast<bool>(saved);
    has_projected_ = is_tank_full_ = false;
    if (saved) {
      const State<ChannelViews> particles = particles_in(saved, *scene_, planes_.rows());
      reserve(std::ssize(particles.liquid[0]) + count_to_pour());
      liquid_ = maker_.make(*scene_, planes_, particles);
    } else {
      reserve(count_seeds() + count_to_pour());
      const Channels seeds = scene_->seed(planes_.rows());
      liquid_ = maker_.make(*scene_, planes_,
                            {{seeds.begin(), seeds.end()}, ChannelViews(diffuse_channels)});
    }
  }

  Progress step() override {
    outputs_->expire();
    take_substep();
    Progress progress{.done = clock_.frame >= arguments_.frames, .metrics = {}};
    progress.fraction = progress.done ? 1 : time() * arguments_.fps / arguments_.frames;
    if (std::exchange(is_resuming_, false)) {
      liquid_->tally = {};  // This was done before, and counted then.
    } else if (clock_.elapsed == 0) {
      outputs_->make(*liquid_, time());
      progress.frame = clock_.frame;
      progress.metrics = end_frame();
    }
    return progress;
  }

  [[nodiscard]] double time() const override { return time_at(clock_); }

  void publish() override {
    if (!has_projected_) throw InputError("flip has its first outputs after its first step");
    outputs_->make(*liquid_, time());
    if (!arguments_.checkpoint.is_wanted) {
      arguments_.checkpoint = {.is_wanted = false};
      return;
    }
    state_ = {liquid_->channels(), liquid_->diffuse()};
    arguments_.checkpoint = to_checkpoint(*scene_, clock_, state_, ranks_);
  }

 private:
  /// A stored cell has about 112 bytes, and 12 more while meshing. A particle has its channels, and
  /// 32 bytes more cover the sort's 20 or the output's 24, and the ghosts.
  void reserve(Index particles) {
    const auto [nx, ny, nz] = arguments_.resolution;
    const Index planes = planes_.rows().grown(planes_.is_shared() ? block_planes : 3).size();
    const Index cells = Grid<float>::pitch_for(nx) * round_up(ny, 2) * planes;
    const bool has_movers = std::ranges::any_of(
        arguments_.obstacle, [](const ObstacleOptions& one) { return !one.keyframes.empty(); });
    const Index cell_bytes = 124 + (arguments_.viscosity > 0 ? 92 : 0) + (has_movers ? 12 : 0) +
                             (arguments_.grids.is_wanted ? 24 : 0);
    const Index diffuse =
        arguments_.whitewater ? lesser<Index>(arguments_.whitewater->max_particles, cells) : 0;
    try {
      maker_.arena().reserve(cell_bytes * cells + (4 * channels_of(arguments_) + 32) * particles +
                             (4 * diffuse_channels + 16) * diffuse + (1 << 20));
    } catch (const InputError& failure) {
      refuse_key("resolution", "is too large: ", failure.what());
    }
    if (greater(cells, particles) >= Index{1} << 31)
      refuse_key("resolution",
                 "is too large: a rank takes 2^31 cells or particles; use more ranks");
  }

  /// The longest sub-step is that of liquid at rest.
  void check_viscosity() const {
    const double cell_area = arguments_.cell_size * arguments_.cell_size;
    const double most = most_diffusion * cell_area * greater(substep_rate(0), arguments_.fps);
    if (arguments_.viscosity <= most) return;
    refuse_key(
        "viscosity", "is ", arguments_.viscosity, ", and at most ", most,
        " can be solved for in this scene; lower it, or raise --cell-size, or raise --fps to ",
        std::ceil(arguments_.viscosity / (most_diffusion * cell_area)));
  }

  /// This rank's even share of what will come in. Where some may drain away, that cannot be told.
  [[nodiscard]] Index count_to_pour() const {
    if (!scene_->drain_shapes.empty()) return 0;
    const double volume =
        scene_->inflow_volume(arguments_.frames) - scene_->inflow_volume(clock_.frame);
    return static_cast<Index>(particles_per_cell * std::clamp(volume, 0.0, tank_volume_) /
                              ranks_.ranks());
  }

  /// This rank's. Throws if a shape gives none on any.
  Index count_seeds() {
    const std::vector<Index> cells = scene_->count_cells(planes_.rows());
    for (std::size_t shape = 0; shape + 1 < cells.size(); ++shape) {
      if (sum_over(ranks_, cells[shape]) > 0) continue;
      refuse_key(concat("liquid[", shape, ']'),
                 "holds the centre of no cell that is free of walls and obstacles; move it, or "
                 "make it larger than a cell",
                 scene_->advice_on_vessels());
    }
    return particles_per_cell * cells.back();
  }

  [[nodiscard]] double count_all(Index own) const {
    return static_cast<double>(sum_over(ranks_, own));
  }

  /// What comes in during the next sub-step. Liquid does not compress, so a full tank takes none.
  Channels pour() {
    if (!scene_->has_inflow_after(clock_.frame)) return {};
    if (count_all(liquid_->own_particles()) >= particles_per_cell * tank_volume_) {
      if (!std::exchange(is_tank_full_, true)) {
        context_.note(concat("the tank is full after frame ", clock_.frame,
                             ", so the inflows wait until there is room"));
      }
      return {};
    }
    const Interval planes = planes_.rows().empty() ? Interval{} : planes_.rows().grown(1);
    return scene_->pour(clock_.frame, time(), time_at(next_clock()), planes);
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
        liquid_->advect(pour());
        clock_ = next_clock();
      }
      project();
    } catch (const linear::Breakdown& failure) {
      blow_up(failure.what());
    } catch (const Unconverged& failure) {
      throw stop(failure);
    } catch (const InputError& failure) {  // The liquid has outgrown the memory.
      throw stop(failure);
    }
  }

  /// If the pressure makes the liquid too fast for the sub-step, as in a jet that has just begun, a
  /// shorter one is taken instead.
  void project() {
    double speed = greater(liquid_->top_speed(), scene_->speed_after(clock_.frame));
    do {
      choose_substep(speed);
      speed = liquid_->project({clock_.frame, time(), clock_.last_step, step_}, speed);
    } while (speed * step_ > longest_move);
  }

  /// Sub-steps in a second. In each, (speed + g dt) dt is at most the CFL number, and g dt^2 at
  /// most a cell, beyond which the shortest waves would grow.
  [[nodiscard]] double substep_rate(double speed) const {
    const double gravity = length(scene_->gravity);
    const double cfl = arguments_.cfl;
    return greater((speed + std::sqrt(speed * speed + 4 * gravity * cfl)) / (2 * cfl),
                   std::sqrt(gravity));
  }

  /// Equal sub-steps fill the rest of the frame.
  void choose_substep(double speed) {
    if (!std::isfinite(speed)) blow_up("a particle's speed is no longer finite");
    const double rate = substep_rate(speed);
    if (rate / arguments_.fps > most_substeps) {
      blow_up(concat("at a speed of ", speed * arguments_.cell_size,
                     " and this gravity, a frame needs over ", most_substeps, " sub-steps"));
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

  /// An inflow or an obstacle can force liquid into a space that has no way out. No motion is right
  /// then, and the particles heap up. A heap that is near the air soon spreads, and does not count.
  void check_density(double volume) const {
    if (!scene_->can_squeeze()) return;
    const double squeezed = liquid_->squeezed_volume();
    if (squeezed <= most_squeezed * volume || squeezed <= 10 * liquid_->surface_area()) return;
    throw Error(concat("the bake stopped ", moment(), ": the liquid is squeezed into ",
                       std::round(100 * (1 - squeezed / volume)),
                       "% of its volume; give it a way out, such as an [[outflow]], or end the "
                       "inflow's frames or the obstacle's keyframes sooner"));
  }

  std::vector<Metric> end_frame() {
    const Tally tally = std::exchange(liquid_->tally, {});
    const double cell = arguments_.cell_size;
    const Totals totals = liquid_->totals();
    const double particles = count_all(liquid_->own_particles());
    check_density(particles / particles_per_cell);
    const double particle_mass = arguments_.density * std::pow(cell, 3) / particles_per_cell;
    std::vector<Metric> metrics{{"time", time()},
                                {"substeps", static_cast<double>(tally.substeps), true},
                                {"iterations", static_cast<double>(tally.iterations), true},
                                {"divergence", tally.divergence},
                                {"volume", totals.volume * std::pow(cell, 3)},
                                {"energy", totals.energy * particle_mass * cell * cell},
                                {"particles", particles},
                                {"diffuse", count_all(liquid_->own_diffuse())},
                                {"memory", static_cast<double>(maker_.arena().peak())}};
    for (std::size_t i = 0; i < stage_names.size(); ++i)
      metrics.push_back({concat(stage_names[i], "_seconds"), tally.seconds[i], true});
    return metrics;
  }

  Arguments& arguments_;
  Context& context_;
  Communicator& ranks_;
  LiquidMaker& maker_;
  Partition planes_;
  std::unique_ptr<Scene> scene_;
  std::unique_ptr<Outputs> outputs_;
  std::unique_ptr<Liquid> liquid_;

  double tank_volume_ = 0;  // The cells that inflows can fill.
  Clock clock_;
  double step_ = 0;  // The next sub-step's seconds.
  bool ends_frame_ = false, has_projected_ = false, is_resuming_ = false, is_tank_full_ = false;
  State<Channels> state_;  // What the checkpoint points into.
};

}  // namespace

void add_operations(Operations<LiquidMaker> operations) {
  operations.add<Flip>("flip", "Simulates a liquid, and bakes its frames");
}

}  // namespace weft::flip
