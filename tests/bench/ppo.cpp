// PPO and Pong beside Stable-Baselines3 and ALE, and DD-PPO beside one rank. Prints Markdown
// tables.
//
//   weft-bench-ppo [THREADS [PYTHON]]
#include <weft/stopwatch.hpp>

#include <nlohmann/json.hpp>

#include <cmath>

#include "bench/limits.hpp"
#include "bench/table.hpp"
#include "check/support/process.hpp"
#include "environments/checks/games.hpp"
#include "support/paths.hpp"

namespace weft::bench {
namespace {

using namespace test;

/// What `weft ppo` reports. Its time includes setting up, and loading oneDNN for a CNN.
struct Training {
  double seconds, steps, mean_return;

  [[nodiscard]] double speed() const { return std::round(steps / seconds); }
};

struct Trainers {
  int threads;
  std::string python;
  Scratch folder{};

  [[nodiscard]] Training train(const std::string& line, int ranks = 0) const {
    Words command =
        words(concat(paths::build + "/bin/weft ppo -o out --report report.json -b ",
                     ranks > 0 ? "mpi+omp -c 1" : concat("omp -c ", threads), ' ', line));
    if (ranks > 0) command = words(concat(paths::mpiexec + " -np ", ranks)) + command;
    const Outcome outcome = Process(command, folder.path()).wait();
    if (outcome.status != 0) throw Error(outcome.err);
    const auto report = nlohmann::json::parse(read_text(folder / "report.json"));
    const auto& mean = report["metrics"]["mean_return"];
    return {report["seconds"], report["metrics"]["steps"],
            mean.is_null() ? std::nan("") : mean.get<double>()};
  }

  /// What sb3.py prints; NaNs if it cannot run.
  [[nodiscard]] std::array<double, 2> peer(const std::string& line) const {
    std::array figures{std::nan(""), std::nan("")};
    if (python.empty()) return figures;
    const Outcome outcome =
        Process(Words{python, paths::source + "/tests/bench/python/sb3.py", concat(threads)} +
                    words(line),
                folder.path())
            .wait();
    if (outcome.status != 0) throw Error(outcome.err);
    std::istringstream(outcome.out) >> figures[0] >> figures[1];
    return figures;
  }
};

std::string whole(double value) {
  return std::isnan(value) ? "skipped" : concat(std::llround(value));
}

void print_ratio(const std::string& work, double own, double peer, double target) {
  if (std::isnan(peer)) return print_row(work, whole(own), "skipped", "", "");
  print_row(work, whole(own), whole(peer),
            own < 100 * peer ? concat(std::setprecision(3), own / peer) : whole(own / peer),
            target > 0 ? verdict(own >= target * peer, concat("at least ", target)) : "");
}

/// Returns the peer's steps in a second.
double bench_cartpole(const Trainers& trainers) {
  print_header("CartPole to 475 over 100 episodes", "Seed", "Weft, s", "Stable-Baselines3, s",
               "Speed-up", "Target", "The policy in Gymnasium", "Target");
  std::vector<double> speeds;
  for (const int seed : {1, 2, 3}) {
    const Training own = trainers.train(concat("-e cartpole --target-return 475 --seed ", seed));
    const auto [seconds, speed] = trainers.peer(concat("cartpole ", seed));
    const double score = trainers.peer("score out/policy.safetensors")[0];
    speeds.push_back(speed);
    if (std::isnan(seconds)) {
      print_row(seed, own.seconds, "skipped", "", "", "skipped", "");
    } else {
      print_row(seed, own.seconds, seconds, seconds / own.seconds,
                verdict(seconds >= 10 * own.seconds, "at least 10"), score,
                verdict(score >= 475, "475"));
    }
  }
  return trainers.python.empty() ? speeds[0] : median(speeds);
}

/// Returns the steps in a second.
double bench_pong(const Trainers& trainers) {
  print_header("Pong from its state to +18 over 100 games", "Seed", "Million steps", "Seconds",
               "Target");
  std::vector<double> speeds;
  for (const int seed : {1, 2, 3}) {
    const Training own =
        trainers.train(concat("-e pong --target-return 18 --total-steps 15e6 --seed ", seed));
    print_row(seed, own.steps / 1e6, own.seconds,
              verdict(own.mean_return >= 18 && own.seconds < 60, "15M steps and 60 s"));
    speeds.push_back(own.speed());
  }
  return median(speeds);
}

/// On one core, with random actions.
double environment_speed(const Options& options, Index count) {
  Games games({{.backend = "omp", .threads = 1}}, "pong", count, options);
  Random random(1);
  std::vector<std::int32_t> actions(count + 1000);
  for (std::int32_t& action : actions) action = random.between(0, 2);
  const Stopwatch stopwatch;
  Index steps = 0;
  for (; stopwatch.seconds() < 2; ++steps) {
    std::copy_n(&actions[steps % 1000], count, games.actions.data());
    games.step();
  }
  return static_cast<double>(steps * count) / stopwatch.seconds();
}

void bench_speeds(const Trainers& trainers, double pong, double peer_on_cartpole) {
  print_header("Steps in a second", "Work", "Weft", "Peer", "Ratio", "Target");
  print_ratio("The 64x64 MLP; Stable-Baselines3 as on CartPole above", pong, peer_on_cartpole, 30);
  print_ratio("The same; Stable-Baselines3 with Weft's settings and a free environment", pong,
              trainers.peer("mlp 256 32 2 2048")[0], 0);
  const Training nature = trainers.train(
      "-e pong --observation pixels --network nature-cnn --environments 64 --rollout-steps 20 "
      "--epochs 3 "
      "--batch-size 256 --total-steps 19200");
  print_ratio("The Nature CNN; Stable-Baselines3 with a free environment", nature.speed(),
              trainers.peer("nature 64 20 3 256")[0], 1.7);
  const double ale = trainers.peer("ale")[0];
  print_ratio("Pong alone on one core, 84x84; ALE",
              environment_speed({{"observation", "pixels"}}, 64), ale, 500);
  print_ratio("The same, 42x42",
              environment_speed({{"observation", "pixels"}, {"screen-size", 42}}, 64), ale, 0);
  print_ratio("The same, its state", environment_speed({}, 1024), ale, 0);

  // A step passes the network once to act, and in each epoch forwards and twice backwards, less the
  // first layer's gradient for its input. Each time, its observation is read. A CNN has no such
  // count, since its work depends on how many windows of the pictures repeat.
  constexpr double epochs = 2, bytes = 8 * 4;
  constexpr double first_layer = 2 * 8 * 64, other_layers = (2 * 64 + 4) * 64;
  constexpr double products = (1 + 2 * epochs) * first_layer + (1 + 3 * epochs) * other_layers;
  print_against_limits(
      {{"1000 steps, the MLP", 1e3 / pong, 1e3 * (2 + epochs) * bytes, 2e3 * products}},
      trainers.threads);
}

void bench_ranks(const Trainers& trainers) {
  if (registry().find("mpi") == nullptr) {
    std::cout << "\nThe rows of DD-PPO are skipped: there is no mpi backend\n";
    return;
  }
  print_header("DD-PPO on Pong to +18, with one thread for each rank", "Seed",
               "One rank: million steps", "seconds", "Two ranks: million steps", "seconds",
               "Ratio of steps in a second", "Target");
  for (const int seed : {1, 2, 3}) {
    const std::string line = concat("-e pong --target-return 18 --total-steps 15e6 --seed ", seed);
    const Training one = trainers.train(line, 1);
    const Training two = trainers.train(line, 2);
    print_row(
        seed, one.steps / 1e6, one.seconds, two.steps / 1e6, two.seconds, two.speed() / one.speed(),
        verdict(two.mean_return >= 18 && two.speed() >= 1.7 * one.speed(), "15M steps, and 1.7"));
  }
  const std::string slowed = "-e rooms --plugin " + paths::test_plugins +
                             "/libbackend_environments.so --environment-options "
                             "delay=2,straggling=4 --total-steps 1e5 --preempt ";
  print_header("Four ranks whose steps take 2 ms, but for one's 8 ms: steps in a second", "Work",
               "With pre-emption", "Without", "Ratio", "Target");
  print_ratio("`--preempt 0.6`", trainers.train(slowed + "0.6", 4).speed(),
              trainers.train(slowed + "1", 4).speed(), 2);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) try {
  const weft::bench::Trainers trainers{argc > 1 ? std::stoi(argv[1]) : 2, argc > 2 ? argv[2] : ""};
  const double peer = weft::bench::bench_cartpole(trainers);
  weft::bench::bench_speeds(trainers, weft::bench::bench_pong(trainers), peer);
  weft::bench::bench_ranks(trainers);
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
