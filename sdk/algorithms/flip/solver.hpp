// A sub-step of FLIP (Zhu and Bridson, 2005) or APIC (Jiang and others, 2015), on any executor.
#pragma once

#include <weft/sdk/device_tensor.hpp>

#include <algorithms/flip/advection.hpp>
#include <algorithms/flip/marching_cubes.hpp>
#include <algorithms/flip/projection.hpp>
#include <algorithms/flip/readings.hpp>
#include <algorithms/flip/to_grid.hpp>

namespace weft::flip {

template <Executor Ex>
class LiquidOn final : public Liquid {
 public:
  LiquidOn(Ex& ex, const Scene& scene, const Partition& planes,
           std::span<const std::span<const float>> start)
      : ex_(ex),
        scene_(scene),
        volume_(ex, scene.options.resolution, planes, planes.is_shared() ? block_planes : 3),
        shapes_(upload(ex, scene.obstacles)),
        solver_(volume_),
        particles_(volume_, start) {
    measure_solids();
  }

  void project(Times times, double top_speed) override {
    times_ = times;
    timed(Stage::sort, [&] { follow(particles_.regroup()); });
    timed(Stage::to_grid, [&] { transfer_to_grid(); });
    timed(Stage::surface, [&] { find_surface(); });
    timed(Stage::correction, [&] { correct_volume(); });
    timed(Stage::pressure, [&] { apply_pressure(top_speed); });
    timed(Stage::extrapolation, [&] { extrapolate(); });
  }

  void advect() override {
    timed(Stage::advection, [&] {
      choose(is_affine(), [&](auto affine) {
        choose(scene_.options.sampling == Sampling::tricubic, [&](auto cubic) {
          particles_.for_each_pack(
              kernels::Advect<decltype(affine)::value, decltype(cubic)::value, lanes>{
                  {lattice(), faces()},
                  particles_.view(),
                  {scene_.cells(), obstacles()},
                  solids_.data,
                  static_cast<float>(times_.after),
                  static_cast<float>(scene_.options.blend)});
        });
      });
    });
    ++tally.substeps;
  }

  [[nodiscard]] double top_speed() const override {
    return std::sqrt(particles_.reduce_packs(Max{}, kernels::SquaredSpeed{particles_.view()}));
  }

  [[nodiscard]] Totals totals() const override {
    return {
        volume_.reduce(near_, Sum{}, kernels::EnclosedVolume{lattice(), level_set(), solids_.data}),
        particles_.reduce_packs(Sum{}, kernels::Energy<lanes>{present(), scene_.gravity})};
  }

  [[nodiscard]] Index own_particles() const override { return particles_.own().size(); }
  [[nodiscard]] std::vector<float> channels() const override {
    return particles_.download(particles_.own());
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
      mesh = march_cubes(volume_, near_, around_, {fullness(), obstacles(), level, nullptr},
                         {{}, {lattice(), faces()}, 1 - present().behind, cell_size(), nullptr});
    });
    return mesh;
  }

  [[nodiscard]] std::vector<float> pressure() const override {
    const auto [nx, ny, nz] = lattice().cells;
    const Interval planes = volume_.planes() & Interval{0, nz};
    const Buffer<float> all(ex_.arena(), planes.size() * ny * nx);
    const auto scale = static_cast<float>(cell_size() * cell_size() / times_.kick());
    ex_.for_each({{0, nx}, planes, ny},
                 kernels::EmitPressure{lattice(), level_set(), solver_.solution().data, scale,
                                       planes.begin, all.data()});
    return download(ex_, all);
  }

 private:
  static constexpr int lanes = Particles<Ex>::lanes;

  /// As far as a particle can move from this rank's planes.
  void measure_solids() {
    const auto within = [&](Index depth) {
      const Interval planes = volume_.planes().grown(depth) & Interval{0, lattice().cells[2]};
      return Range{.x = {0, lattice().cells[0]}, .y = volume_.lines_of(planes)};
    };
    ex_.for_each(within(block_planes),
                 MeasureSolids<at_centres>{lattice(), obstacles(), solids_.data});
    ex_.for_each(within(block_planes - 2), SealGaps{lattice(), solids_.data});
    ex_.for_each(within(3), MeasureSolids<0>{lattice(), obstacles(), solids_.data});
    ex_.for_each(within(3), MeasureSolids<1>{lattice(), obstacles(), solids_.data});
    ex_.for_each(within(3), MeasureSolids<2>{lattice(), obstacles(), solids_.data});
  }

  /// Moves the fields' regions to where the particles are.
  void follow(const Spans& occupied) {
    volume_.clear(around_, faces_[0], faces_[1], faces_[2]);
    volume_.clear(near_, density_, levels_);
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
    const Spans liquid = volume_.hulls(near_, kernels::FindSurface{fullness(), level_set()});
    volume_.exchange(levels_, 2);
    const auto longest = static_cast<float>(std::ranges::max(lattice().cells));
    solver_.pose(liquid,
                 kernels::PoseMatrix{geometry(), solver_.matrix(), 1e-3F / (longest * longest)});
  }

  /// A rough solve will do, as the next sub-step sees what this one leaves.
  void correct_volume() {
    const auto rate = static_cast<float>(scene_.options.volume_correction);
    solver_.solve(kernels::Crowding{geometry(), density_.data, rate, solver_.right_hand_side()},
                  0.02, 1e-4, 8);
    volume_.for_each(around_,
                     kernels::ApplyCorrection{geometry(), faces(), solver_.solution().data,
                                              static_cast<float>(times_.after)},
                     4);
  }

  void apply_pressure(double top_speed) {
    constexpr int most_iterations = 200;
    const double rounding = 2e-6 * (top_speed + length(fall()));
    const auto [iterations, residual] =
        solver_.solve(kernels::Inflow{geometry(), faces(), fall(), solver_.right_hand_side()},
                      scene_.options.tolerance, rounding, most_iterations);
    volume_.for_each(
        around_, kernels::ApplyPressure{geometry(), faces(), solver_.solution().data, fall()}, 4);
    tally.iterations += iterations;
    tally.divergence = greater(tally.divergence, residual);
    tally.has_converged &= iterations < most_iterations;
  }

  void extrapolate() {
    exchange_faces(1);
    volume_.for_each(around_, kernels::Extrapolate<false>{geometry(), faces(), fall()}, 4);
    exchange_faces(1);
    volume_.for_each(around_, kernels::Extrapolate<true>{geometry(), faces(), fall()}, 4);
    exchange_faces(block_planes);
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
  [[nodiscard]] Obstacles obstacles() const { return {shapes_.data(), shapes_.size()}; }
  [[nodiscard]] Faces faces() const { return {faces_[0].data, faces_[1].data, faces_[2].data}; }
  [[nodiscard]] LevelSet level_set() const { return {levels_.data}; }
  [[nodiscard]] Fullness fullness() const {
    return {lattice(), density_.data, solids_.data, scene_.vertical()};
  }
  [[nodiscard]] Geometry geometry() const { return {lattice(), solids_.data, level_set()}; }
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
  Buffer<Shape> shapes_;
  Buffer<std::byte> marker_{ex_.arena(), 1};
  Cells<Solid> solids_ = zeros<Solid>();
  std::array<Cells<Face>, 3> faces_{zeros<Face>(), zeros<Face>(), zeros<Face>()};
  Cells<float> density_ = zeros<float>(), levels_ = zeros<float>();
  Multigrid<Ex> solver_;
  Particles<Ex> particles_;
  Region near_, around_;  // Within one cell of a particle's, and within two.
  Times times_;
};

}  // namespace weft::flip
