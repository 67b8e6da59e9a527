// The rows of `atari`. They play Pong where its ROM is found, and else Weft's own cartridge.
#include "bench/trial/bench.hpp"
#include "check/support/random.hpp"
#include "environments/atari/checks/cartridge.hpp"

namespace weft::trial {
namespace {

class Arcade {
 public:
  explicit Arcade(const Bench& bench) {
    if (bench.is_small()) return;
    try {
      Bench::on_omp("atari", {{"id", "pong"}, {"start-states", 1}})->start();
      game_ = {{"id", "pong"}};
      name_ = "Pong";
    } catch (const InputError& absent) {
      note_ = absent.what();
    }
  }

  /// With 84x84 pixels. No-ops and random actions soon put the consoles out of step with each
  /// other.
  [[nodiscard]] Options options(Index count, Index per_warp = 0) const {
    Options all = game_;
    all.insert(
        all.end(),
        {{"environments", count}, {"steps", 0}, {"noop-max", 30}, {"consoles-per-warp", per_warp}});
    return all;
  }

  [[nodiscard]] Row row(const std::string& work, Index count, const Timing& gpu,
                        const Timing& omp = {}) const {
    // A step writes two pictures and the pooled frame, reads each again, and moves four frames of
    // 84x84.
    Row row =
        make_row(work, gpu, omp, static_cast<double>(count * 2 * (3 * 210 * 160 + 4 * 84 * 84)));
    row.figures.push_back({"frames_per_second", 4 * static_cast<double>(count) / gpu.seconds});
    row.notes.push_back(note_.empty() ? name_ : concat(name_, ", since ", note_));
    return row;
  }

 private:
  test::CheckCartridge cartridge_;
  Options game_ = cartridge_.options();
  std::string name_ = "Weft's own cartridge", note_;
};

/// Takes that many steps of random actions, and then times as many. The outputs go to the host.
Timing play(Operation& games, Index count, int steps) {
  std::vector<std::int32_t> actions(count);
  test::Random random(1);
  int taken = 0;
  const auto is_last = [&](const Progress& /*progress*/) {
    for (std::int32_t& action : actions) action = random.between(0, 5);
    return ++taken % steps == 0;
  };
  games.port("actions") = Tensor(actions.data(), {count});
  games.data("picture").is_wanted = games.data("state").is_wanted = false;
  games.start();
  while (!is_last(games.step())) {
  }
  Timing timing = Bench::time_steps(games, is_last);
  games.publish();  // The actions must still exist.
  return timing;
}

void compare_consoles(Bench& bench) {
  const Arcade arcade(bench);
  const Index count = bench.size(64, 2);
  const int steps = bench.is_small() ? 1 : 8;
  const auto gpu = bench.on_gpu("atari", arcade.options(count, 4));
  const auto omp = Bench::on_omp("atari", arcade.options(count));
  Row row =
      arcade.row("steps of Atari games", count, play(*gpu, count, steps), play(*omp, count, steps));
  for (const char* port : {"observations", "ram", "rewards"})
    row.tolerance(concat("difference of ", port),
                  largest_difference(gpu->data(port), omp->data(port)), 0);
  bench.report(row);
}

constexpr const char* usual_step = "a step of 4096 Atari games";

/// A trainer leaves the observations on the device, so the aim goes by the device's clock.
Row timed_row(const Bench& bench, const Arcade& arcade, Index per_warp) {
  const Index count = bench.size(4096, 2);
  const int steps = bench.is_small() ? 1 : 10;
  const Options options = arcade.options(count, per_warp);
  const Timing gpu = play(*bench.on_gpu("atari", options), count, steps);
  Row row = per_warp > 0 ? arcade.row(concat(usual_step, ", ", per_warp, " in a warp"), count, gpu)
                         : arcade.row(usual_step, count, gpu,
                                      play(*Bench::on_omp("atari", options), count, steps));
  const double frames = 4 * static_cast<double>(count);
  return row.aim_at_least("million frames a second", frames / gpu.device_seconds / 1e6, 1);
}

void time_usual_step(Bench& bench) {
  Row row = timed_row(bench, Arcade(bench), 0);
  bench.report(row.budget("kernels", 8).budget("launches", 1).budget("waits", 1));
}

void time_by_warp(Bench& bench) {
  const Arcade arcade(bench);
  for (Index per_warp = 1; per_warp <= bench.size(32, 1); per_warp *= 2) {
    Row row = timed_row(bench, arcade, per_warp);
    row.compared_with = usual_step;
    bench.report(row);
  }
}

const Registration atari_rows({{"agreement", "atari", compare_consoles},
                               {"budgets", "atari", time_usual_step},
                               {"tuning", "atari by warp", time_by_warp}});

}  // namespace
}  // namespace weft::trial
