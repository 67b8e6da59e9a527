// A sub-step of FLIP (Zhu and Bridson, 2005) or APIC (Jiang and others, 2015), on any executor.
#pragma once

#include <weft/sdk/memory/device_tensor.hpp>

#include <flip/grid/surroundings.hpp>
#include <flip/outputs/readings.hpp>
#include <flip/particles/advection.hpp>
#include <flip/particles/to_grid.hpp>
#include <flip/pressure/projection.hpp>
#include <flip/surface/grids.hpp>
#include <flip/surface/marching_cubes.hpp>
#include <flip/viscosity/viscosity.hpp>
#include <flip/whitewater/whitewater.hpp>

namespace weft::flip {

template <Executor Ex>
class LiquidOn final : public Liquid {
 public:
  LiquidOn(Ex& ex, const Scene& scene, const Partition& planes, const State<ChannelViews>& start)
      : ex_(ex),
        scene_(scene),
        volume_(ex, scene.options.resolution, planes, planes.is_shared() ? block_planes : 3),
        surroundings_(volume_, scene),
        solver_(volume_),
        particles_(volume_, start.liquid) {
    if (scene.options.viscosity > 0) {
      viscosity_.emplace(volume_);
      first_pressure_ = zeros<float>();
    }
    if (scene.options.whitewater)
      whitewater_.emplace(volume_, scene, *scene.options.whitewater, start.diffuse);
    regroup({});
  }

  double project(Times times, double top_speed) override {
    if (std::exchange(has_projected_, true)) clear_fields();
    times_ = times;
    speed_scale_ = top_speed + length(fall());
    timed(Stage::solids, [&] { surroundings_.begin(times); });
    timed(Stage::to_grid, [&] { transfer_to_grid(); });
    timed(Stage::surface, [&] { find_surface(); });
    timed(Stage::pressure, [&] { release_from_overhangs(); });
    timed(Stage::correction, [&] { correct_volume(); });
    timed(Stage::pressure, [&] { apply_pressure(); });
    if (viscosity_) timed(Stage::viscosity, [&] { apply_viscosity(*viscosity_); });
    timed(Stage::extrapolation, [&] { extrapolate(); });
    return volume_.reduce(solver_.region(), Max{}, kernels::LargestFlux{geometry(), faces()});
  }

  void advect(const Channels& poured) override {
    if (whitewater_) {
      timed(Stage::whitewater,
            [&] { whitewater_->advance(geometry(), faces(), near_, surroundings_, times_); });
    }
    timed(Stage::advection,
          [&] { surroundings_.let_move(particles_, true, [&] { move_particles(); }); });
    regroup(poured);
    has_projected_ = false;
    ++tally.substeps;
  }

  [[nodiscard]] double top_speed() const override {
    return std::sqrt(particles_.reduce_packs(Max{}, kernels::SquaredSpeed{particles_.view()}));
  }

  [[nodiscard]] Totals totals() const override {
    return {volume_.reduce(near_, Sum{},
                           kernels::EnclosedVolume{lattice(), level_set(), surroundings_.solids()}),
            particles_.reduce_packs(Sum{}, kernels::Energy<lanes>{present(), scene_.gravity})};
  }

  [[nodiscard]] double squeezed_volume() const override {
    return volume_.reduce(near_, Sum{}, kernels::Overfill{lattice(), density_.data});
  }

  [[nodiscard]] double surface_area() const override {
    return volume_.reduce(solver_.region(), Sum{}, kernels::AreaToAir{geometry()});
  }

  [[nodiscard]] Index own_particles() const override { return particles_.own().size(); }
  [[nodiscard]] Channels channels() const override { return particles_.download(particles_.own()); }

  [[nodiscard]] Index own_diffuse() const override {
    return whitewater_ ? whitewater_->particles().own().size() : 0;
  }
  [[nodiscard]] Channels diffuse() const override {
    return whitewater_ ? whitewater_->particles().download(whitewater_->particles().own())
                       : Channels();
  }

  [[nodiscard]] std::vector<Particle> particles() const override {
    const Buffer<Particle> all(ex_.arena(), own_particles());
    particles_.for_each_pack(
        kernels::EmitParticles<lanes>{present(), cell_size(), particles_.own().begin, all.data()});
    return download(ex_, all);
  }

  Mesh mesh(float level) override {
    Mesh mesh;
    timed(Stage::mesh, [&] {
      mesh = march_cubes(volume_, around_, surface_values(level), level,
                         {{}, velocity_now(), cell_size(), nullptr});
    });
    return mesh;
  }

  Grids grids(float level) override {
    Grids grids;
    timed(Stage::mesh, [&] {
      grids =
          sample_grids(volume_, around_, surface_values(level), level, velocity_now(), cell_size());
    });
    return grids;
  }

  [[nodiscard]] std::vector<float> pressure() const override {
    const auto [nx, ny, nz] = lattice().cells;
    const Interval planes = volume_.planes() & Interval{0, nz};
    const Buffer<float> all(ex_.arena(), planes.size() * ny * nx);
    const auto scale = static_cast<float>(cell_size() * cell_size() / times_.kick());
    ex_.for_each({{0, nx}, planes, ny},
                 kernels::EmitPressure{lattice(), level_set(), solver_.solution().data,
                                       first_pressure_.data, scale, planes.begin, all.data()});
    return download(ex_, all);
  }

 private:
  static constexpr int lanes = Particles<Ex>::lanes;

  /// Of a solve by multigrid, which mostly takes fewer than ten.
  static constexpr int most_iterations = 1000;

  void clear_fields() {
    volume_.clear(around_, faces_[0], faces_[1], faces_[2]);
    volume_.clear(near_, density_, levels_);
  }

  void regroup(const Channels& added) {
    timed(Stage::sort, [&] { follow(particles_.find_runs(particles_.regroup(added))); });
  }

  /// Moves the fields' regions to where the particles are.
  void follow(const Spans& occupied) {
    clear_fields();
    near_ = {};
    around_ = {};
    near_ = volume_.region(dilated(occupied, lattice()));
    around_ = volume_.region(dilated(near_.spans, lattice()));
  }

  void transfer_to_grid() {
    choose(is_affine(), [&](auto affine) {
      to_grid<decltype(affine)::value>(volume_, particles_, near_, faces(), density_.data);
    });
    volume_.exchange(density_);
    volume_.exchange(faces_[2]);
  }

  void find_surface() {
    liquid_ = volume_.hulls(near_, kernels::FindSurface{fullness(), level_set()});
    volume_.exchange(levels_, 2);
    const auto longest = static_cast<float>(std::ranges::max(lattice().cells));
    solver_.pose(liquid_,
                 kernels::PoseMatrix{geometry(), solver_.matrix(), 1e-3F / (longest * longest)});
  }

  /// A rough pressure shows where liquid would hang.
  void release_from_overhangs() {
    if (volume_.reduce(solver_.region(), Max{}, kernels::IsOverhung{geometry()}) == 0) return;
    require_converged(solver_.solve(convergence(fall()), 0.01, rounding(), most_iterations),
                      "the pressure under an overhang", "change --resolution and --cell-size");
    solver_.amend(kernels::Release{geometry(), solver_.matrix(), solver_.solution().data,
                                   length(fall()) / 4});
  }

  /// A rough solve will do, as the next sub-step sees what this one leaves.
  void correct_volume() {
    const auto rate = static_cast<float>(scene_.options.volume_correction);
    const kernels::Crowding crowding{geometry(), density_.data, rate, solver_.right_hand_side()};
    require_converged(solver_.solve(crowding, 0.02, 1e-4, most_iterations), "the volume correction",
                      "set --volume-correction 0");
    volume_.for_each(around_,
                     kernels::ApplyGradient{geometry(), faces(), solver_.solution().data,
                                            Face{0, 0, static_cast<float>(1 / times_.after), 0}},
                     4);
  }

  void apply_pressure() {
    solve_pressure(fall());
    volume_.for_each(
        around_, kernels::ApplyPressure{geometry(), faces(), solver_.solution().data, fall()}, 4);
  }

  /// Between two projections. Without the first, a liquid that sticks to walls would never rest.
  void apply_viscosity(Viscosity<Ex>& viscosity) {
    ex_.copy(first_pressure_.data, solver_.solution().data,
             volume_.stored_cells() * Index{sizeof(float)});
    const linear::Outcome outcome =
        viscosity.apply(geometry(), faces(), liquid_, surroundings_.nozzles(), diffusion(), slips(),
                        1e-3 * speed_scale_);
    require_converged(outcome, "the viscosity", "lower --viscosity, or raise --fps");
    volume_.exchange(faces_[2]);
    solve_pressure({});
    volume_.for_each(
        around_,
        kernels::ApplyGradient{geometry(), faces(), solver_.solution().data, Face{1, 1, 1, 0}}, 4);
  }

  void solve_pressure(Vec3 pending_fall) {
    const linear::Outcome outcome = solver_.solve(
        convergence(pending_fall), scene_.options.tolerance, rounding(), most_iterations);
    require_converged(outcome, "the pressure", "raise --tolerance");
    tally.iterations += outcome.iterations;
    tally.divergence = greater(tally.divergence, outcome.residual);
  }

  void extrapolate() {
    exchange_faces(1);
    volume_.for_each(around_, kernels::Extrapolate<false>{geometry(), faces(), fall(), slips()}, 4);
    if (!slips())
      volume_.for_each(around_, kernels::DragFilms{geometry(), faces(), diffusion()}, 4);
    exchange_faces(1);
    volume_.for_each(around_, kernels::Extrapolate<true>{geometry(), faces(), fall(), slips()}, 4);
    exchange_faces(block_planes);
  }

  void move_particles() {
    choose(is_affine(), [&](auto affine) {
      choose(scene_.options.sampling == Sampling::tricubic, [&](auto cubic) {
        particles_.for_each_pack(
            kernels::Advect<decltype(affine)::value, decltype(cubic)::value, lanes>{
                {lattice(), faces()},
                particles_.view(),
                static_cast<float>(times_.after),
                static_cast<float>(scene_.options.blend)});
      });
    });
  }

  void exchange_faces(Index depth) const {
    for (const Cells<Face>& component : faces_) volume_.exchange(component, depth);
  }

  template <class Work>
  void timed(Stage stage, const Work& work) {
    const Stopwatch stopwatch;
    work();
    if (!Ex::shares_host_memory) wait_for(ex_, marker_.data());
    tally.seconds[static_cast<std::size_t>(stage)] += stopwatch.seconds();
  }

  /// Makes a flag a constant, so that kernels need not test it.
  template <class Body>
  static void choose(bool flag, const Body& body) {
    flag ? body(std::true_type()) : body(std::false_type());
  }

  [[nodiscard]] bool is_affine() const { return scene_.options.transfer == Transfer::apic; }
  [[nodiscard]] float cell_size() const { return static_cast<float>(scene_.options.cell_size); }
  [[nodiscard]] Vec3 fall() const { return scene_.gravity * static_cast<float>(times_.kick()); }
  [[nodiscard]] const Lattice& lattice() const { return volume_.lattice(); }
  [[nodiscard]] bool slips() const { return !scene_.options.no_slip; }
  [[nodiscard]] double rounding() const { return 2e-6 * speed_scale_; }
  [[nodiscard]] float diffusion() const {
    return static_cast<float>(scene_.options.viscosity * times_.kick() /
                              std::pow(scene_.options.cell_size, 2));
  }
  [[nodiscard]] Faces faces() const { return {faces_[0].data, faces_[1].data, faces_[2].data}; }
  [[nodiscard]] LevelSet level_set() const { return {levels_.data}; }
  [[nodiscard]] Fullness fullness() const {
    return {lattice(), density_.data, surroundings_.solids(), scene_.vertical()};
  }
  [[nodiscard]] Geometry geometry() const {
    return {lattice(), surroundings_.solids(), level_set(), surroundings_.flux()};
  }
  [[nodiscard]] kernels::Convergence convergence(Vec3 pending_fall) const {
    return {geometry(), faces(), pending_fall, solver_.right_hand_side()};
  }
  [[nodiscard]] Cells<float> surface_values(float level) const {
    return mesh_field(volume_, near_, {fullness(), surroundings_.obstacles(), level, nullptr});
  }
  [[nodiscard]] VelocityNow velocity_now() const {
    return {{lattice(), faces()}, 1 - present().behind};
  }
  [[nodiscard]] kernels::Present<lanes> present() const {
    return {{lattice(), faces()},
            particles_.view(),
            static_cast<float>(times_.before / (times_.before + times_.after))};
  }

  template <class T>
  [[nodiscard]] Cells<T> zeros() const {
    return volume_.template field<T>();
  }

  Ex& ex_;
  const Scene& scene_;
  Volume<Ex> volume_;
  Surroundings<Ex> surroundings_;
  Buffer<std::byte> marker_{ex_.arena(), 1};
  std::array<Cells<Face>, 3> faces_{zeros<Face>(), zeros<Face>(), zeros<Face>()};
  Cells<float> density_ = zeros<float>(), levels_ = zeros<float>();
  Multigrid<Ex> solver_;
  Particles<Ex> particles_;
  std::optional<Viscosity<Ex>> viscosity_;
  Cells<float> first_pressure_;  // With viscosity, that of the first projection.
  std::optional<Whitewater<Ex>> whitewater_;
  Spans liquid_;
  Region near_, around_;  // Within one cell of a particle's, and within two.
  Times times_;
  bool has_projected_ = false;  // Since the particles last moved.
  double speed_scale_ = 0;      // That errors are small beside.
};

}  // namespace weft::flip
