// The simulator as a host sees it: frames, the sub-steps between them, and what each frame gives.
#include <algorithms/flip/checkpoint.hpp>
#include <algorithms/flip/operation.hpp>
#include <algorithms/flip/preview.hpp>

#include <numeric>

namespace weft::flip {
namespace {

/// More in one frame is a simulation that has blown up, or a scene with a wrong unit in it.
constexpr double most_substeps = 2000;

/// A rank's place among things that the ranks have so many of each.
struct Share {
  Share(Communicator& ranks, Index count) {
    const std::vector<Index> counts = all_gather(ranks, count);
    own = Interval{0, count}.shifted(
        std::accumulate(counts.begin(), counts.begin() + ranks.rank(), Index{0}));
    total = std::accumulate(counts.begin(), counts.end(), Index{0});
  }

  template <class T>
  [[nodiscard]] Tensor rows(const void* data, Index columns) const {
    return Tensor(data, dtype_of<T>(), {own.size(), columns}).as_part(0, own.begin, total);
  }

  Interval own;
  Index total;
};

class Flip final : public Simulator {
 public:
  using Arguments = flip::Arguments;

  Flip(Arguments& arguments, Context& context, LiquidMaker& maker)
      : arguments_(arguments),
        context_(context),
        ranks_(context.communicator()),
        maker_(maker),
        scene_(arguments),
        planes_(Partition(ranks_,
                          std::vector<Index>(ceil_div(arguments.resolution[2], block_planes), 1), 1)
                    .refined(block_planes)) {}

  void start() override {
    liquid_.reset();
    reserve(0);  // Before anything takes a time that grows with the grid.
    const Data& saved = arguments_.resume_from;
    clock_ = saved ? clock_in(saved, scene_) : Clock{};
    is_resuming_ = static_cast<bool>(saved);
    has_projected_ = false;
    warn_of_thin_obstacles();
    if (saved) {
      const auto particles = particles_in(saved, scene_, planes_.rows());
      reserve(std::ssize(particles[0]));
      liquid_ = maker_.make(scene_, planes_, particles);
    } else {
      reserve(count_seeds());
      const auto seeds = scene_.seed(planes_.rows());
      liquid_ = maker_.make(scene_, planes_,
                            std::vector<std::span<const float>>(seeds.begin(), seeds.end()));
    }
  }

  Progress step() override {
    are_outputs_fresh_ = false;
    if (std::exchange(has_projected_, true)) advect();
    project();
    Progress progress{.done = clock_.frame >= arguments_.frames, .metrics = {}};
    progress.fraction = progress.done ? 1 : time() * scene_.options.fps / arguments_.frames;
    if (std::exchange(is_resuming_, false)) {
      liquid_->tally = {};  // This was done before, and counted then.
    } else if (clock_.elapsed == 0) {
      make_outputs();
      progress.frame = clock_.frame;
      progress.metrics = end_frame();
    }
    return progress;
  }

  [[nodiscard]] double time() const override {
    return static_cast<double>(clock_.frame) / scene_.options.fps + clock_.elapsed;
  }

  void publish() override {
    if (!has_projected_) throw InputError("flip has its first outputs after its first step");
    make_outputs();
    if (!arguments_.checkpoint.is_wanted) return;
    channels_ = liquid_->channels();
    const Share share(ranks_, liquid_->own_particles());
    arguments_.checkpoint = to_checkpoint(scene_, clock_, channels_, share.own, share.total);
  }

 private:
  /// About 112 bytes for a stored cell and 8 more while meshing; for a particle, its channels
  /// and then the larger of the sort's 16 and the output's 24.
  void reserve(Index particles) {
    const auto [nx, ny, nz] = scene_.options.resolution;
    const Index planes = planes_.rows().grown(planes_.is_shared() ? block_planes : 3).size();
    const Index cells = Grid<float>::pitch_for(nx) * round_up(ny, 2) * planes;
    try {
      maker_.arena().reserve(124 * cells + (4 * scene_.channels() + 32) * particles + (1 << 20));
    } catch (const InputError& failure) {
      throw InputError(concat("the key 'resolution' is too large: ", failure.what()));
    }
    if (greater(cells, particles) >= Index{1} << 31) {
      throw InputError(
          "the key 'resolution' is too large: a rank takes 2^31 cells or particles; use more "
          "ranks");
    }
  }

  void warn_of_thin_obstacles() const {
    for (Index i = 0; const Shape& shape : scene_.obstacles) {
      const Vec3 size = shape.most - shape.least + Vec3::all(2 * shape.radius);
      if (std::min({size.x, size.y, size.z}) < 0.999F) {
        context_.warn(
            concat("obstacle[", i,
                   "] is thinner than a cell, and may leak; thicken it, or raise the resolution"));
      }
      ++i;
    }
  }

  /// This rank's. Throws if a shape gives none on any.
  Index count_seeds() {
    const std::vector<Index> cells = scene_.count_cells(planes_.rows());
    for (std::size_t shape = 0; shape + 1 < cells.size(); ++shape) {
      if (Share(ranks_, cells[shape]).total > 0) continue;
      throw InputError(concat("the key 'liquid[", shape,
                              "]' holds the centre of no cell that is free of walls and obstacles; "
                              "move it, or make it larger than a cell"));
    }
    return Scene::particles_per_cell * cells.back();
  }

  void advect() {
    liquid_->advect();
    clock_ = ends_frame_ ? Clock{clock_.frame + 1, 0, step_}
                         : Clock{clock_.frame, clock_.elapsed + step_, step_};
  }

  /// Equal sub-steps fill the rest of the frame. In each, (speed + g dt) dt is at most the CFL
  /// number, and g dt^2 at most a cell, beyond which the shortest waves would grow.
  void project() {
    const double speed = liquid_->top_speed();
    if (!std::isfinite(speed)) blow_up("a particle's speed is no longer finite");
    const double gravity = length(scene_.gravity);
    const double cfl = scene_.options.cfl;
    const double rate = greater((speed + std::sqrt(speed * speed + 4 * gravity * cfl)) / (2 * cfl),
                                std::sqrt(gravity));
    if (rate / scene_.options.fps > most_substeps) {
      blow_up(concat("at a speed of ", speed * scene_.options.cell_size,
                     " and this gravity, a frame needs over ", most_substeps, " sub-steps"));
    }
    const double left = 1 / scene_.options.fps - clock_.elapsed;
    const double steps = greater(std::ceil(left * rate), 1.0);
    step_ = left / steps;
    ends_frame_ = steps == 1;
    try {
      liquid_->project({clock_.last_step, step_}, speed);
    } catch (const linear::Breakdown& failure) {
      blow_up(failure.what());
    }
  }

  [[noreturn]] void blow_up(const std::string& cause) const {
    throw Error(concat("the simulation blew up ", clock_.elapsed > 0 ? "after" : "at", " frame ",
                       clock_.frame, ": ", cause,
                       "; check the units of gravity, cell-size, fps and the velocities"));
  }

  void make_outputs() {
    if (std::exchange(are_outputs_fresh_, true)) return;
    if (arguments_.mesh.is_wanted || arguments_.preview.is_wanted)
      mesh_ = liquid_->mesh(static_cast<float>(arguments_.surface_level));
    if (arguments_.preview.is_wanted) {
      const Stopwatch stopwatch;
      if (!preview_) preview_.emplace(scene_, arguments_.preview_width);
      arguments_.preview.tensor = preview_->draw(mesh_, ranks_);
      arguments_.preview.attributes = {{"fps", scene_.options.fps}};
      liquid_->tally.seconds[static_cast<std::size_t>(Stage::preview)] += stopwatch.seconds();
    }
    if (arguments_.mesh.is_wanted) {
      const Share vertices(ranks_, mesh_.own_vertices);
      const Share triangles(ranks_, std::ssize(mesh_.corners) / 3);
      for (std::uint32_t& corner : mesh_.corners) corner += vertices.own.begin;
      arguments_.mesh.arrays = {
          {"vertices", vertices.rows<float>(mesh_.vertices.data(), 9)},
          {"triangles", triangles.rows<std::uint32_t>(mesh_.corners.data(), 3)}};
      arguments_.mesh.attributes = {
          {"columns", Value::List{"x", "y", "z", "nx", "ny", "nz", "vx", "vy", "vz"}}};
    }
    if (arguments_.particles.is_wanted) {
      particles_ = liquid_->particles();
      arguments_.particles.tensor =
          Share(ranks_, std::ssize(particles_)).rows<float>(particles_.data(), 6);
      arguments_.particles.attributes = {{"columns", Value::List{"x", "y", "z", "vx", "vy", "vz"}}};
    }
    if (arguments_.pressure.is_wanted) {
      pressure_ = liquid_->pressure();
      for (float& value : pressure_) value *= static_cast<float>(arguments_.density);
      const auto [nx, ny, nz] = scene_.options.resolution;
      const Interval own = planes_.rows() & Interval{0, nz};
      arguments_.pressure.tensor = Tensor(pressure_.data(), {own.size(), ny, nx})
                                       .as_part(0, lesser<Index>(own.begin, nz), nz);
    }
  }

  std::vector<Metric> end_frame() {
    const Tally tally = std::exchange(liquid_->tally, {});
    if (!tally.has_converged) {
      context_.warn(concat("the pressure did not converge in frame ", clock_.frame,
                           ", so some volume may be lost; raise --tolerance"));
    }
    const double cell = scene_.options.cell_size;
    const Totals totals = liquid_->totals();
    const double particle_mass = arguments_.density * std::pow(cell, 3) / Scene::particles_per_cell;
    std::vector<Metric> metrics{
        {"time", time()},
        {"substeps", static_cast<double>(tally.substeps), true},
        {"iterations", static_cast<double>(tally.iterations), true},
        {"divergence", tally.divergence},
        {"volume", totals.volume * std::pow(cell, 3)},
        {"energy", totals.energy * particle_mass * cell * cell},
        {"particles", static_cast<double>(Share(ranks_, liquid_->own_particles()).total)},
        {"memory", static_cast<double>(maker_.arena().peak())}};
    for (std::size_t i = 0; i < stage_names.size(); ++i)
      metrics.push_back({concat(stage_names[i], "_seconds"), tally.seconds[i], true});
    return metrics;
  }

  Arguments& arguments_;
  Context& context_;
  Communicator& ranks_;
  LiquidMaker& maker_;
  Scene scene_;
  Partition planes_;
  std::unique_ptr<Liquid> liquid_;

  Clock clock_;
  double step_ = 0;  // The next sub-step's seconds.
  bool ends_frame_ = false, has_projected_ = false, is_resuming_ = false,
       are_outputs_fresh_ = false;

  // What the output ports point into.
  Mesh mesh_;
  std::optional<Preview> preview_;
  std::vector<Particle> particles_;
  std::vector<float> pressure_, channels_;
};

}  // namespace

void add_operation(Plugin& plugin, const ExecutorFactory<LiquidMaker>& make_maker) {
  plugin.add<Flip>("flip", "Simulates a liquid, and bakes its frames", make_maker);
}

}  // namespace weft::flip
