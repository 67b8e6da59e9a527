// The rows of `ppo`, on Pong.
#include <weft/stopwatch.hpp>

#include <cmath>

#include "bench/trial/bench.hpp"

namespace weft::trial {
namespace {

/// An iteration has two epochs of four minibatches, as by default.
struct Training {
  Index environments;
  Index rollout_steps;
  Index screen_size = 0;  ///< 0 for the game's state.
  Options more{};

  [[nodiscard]] Index steps() const { return environments * rollout_steps; }

  [[nodiscard]] Options options() const {
    Options all{{"environment", "pong"},
                {"environments", environments},
                {"rollout-steps", rollout_steps},
                {"batch-size", steps() / 4},
                {"total-steps", Index{1} << 40}};
    if (screen_size > 0)
      all.insert(all.end(), {{"observation", "pixels"}, {"screen-size", screen_size}});
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  /// An observation is written once, read to act, and read in each epoch. It is eight floats, or
  /// four frames of bytes.
  [[nodiscard]] double bytes() const {
    return static_cast<double>(4 * steps() *
                               (screen_size > 0 ? 4 * screen_size * screen_size : 32));
  }

  [[nodiscard]] Row row(const std::string& name, const Timing& gpu, const Timing& omp = {}) const {
    Row row = make_row(name, gpu, omp, bytes());
    row.figures.push_back({"steps_per_second", static_cast<double>(steps()) / gpu.seconds});
    return row;
  }
};

Training from_state(const Bench& bench, Index environments) {
  return {bench.size(environments, 4), bench.size(32, 2)};
}

/// A rehearsal takes the smaller network.
Training from_pixels(const Bench& bench, Options more) {
  const bool is_full = !bench.is_small();
  more.emplace_back("network", is_full ? "nature-cnn" : "small-cnn");
  if (!is_full) more.insert(more.end(), {{"hidden", 2}, {"epochs", 1}});
  return {bench.size(64, 2), bench.size(32, 2), bench.size(84, 42), more};
}

/// The mean of the iterations in half a second, after one that warms up.
Timing time_iterations(const Bench& bench, const std::unique_ptr<Operation>& ppo) {
  ppo->start();
  ppo->step();  // The first step only reports.
  ppo->step();
  const Stopwatch stopwatch;
  return Bench::time_steps(*ppo, [&](const Progress& /*progress*/) {
    return bench.is_small() || stopwatch.seconds() > 0.5;
  });
}

std::vector<double> weights_of(Operation& ppo) {
  ppo.data("policy").is_wanted = true;
  ppo.publish();
  std::vector<double> weights;
  for (const auto& [name, array] : ppo.data("policy").arrays) {
    if (!name.starts_with("policy.")) continue;
    const std::vector<double> values = test::Array(array).values;
    weights.insert(weights.end(), values.begin(), values.end());
  }
  return weights;
}

/// The first iteration's timing, and the change that it makes to the policy's weights.
std::pair<Timing, std::vector<double>> first_update(const std::unique_ptr<Operation>& ppo) {
  ppo->start();
  ppo->step();
  const std::vector<double> before = weights_of(*ppo);
  const Timing timing = Bench::time_steps(*ppo, [](const Progress& /*progress*/) { return true; });
  std::vector<double> change = weights_of(*ppo);
  for (std::size_t i = 0; i < change.size(); ++i) change[i] -= before[i];
  return {timing, change};
}

/// Plain gradient descent, since Adam would magnify the rounding of gradients near 0. The tolerance
/// allows for the few actions that rounding changes.
void compare_updates(Bench& bench) {
  const Options descent{{"optimizer", "sgd"}, {"learning-rate", 0.01}, {"precision", "float32"}};
  Training state = from_state(bench, 4096);
  state.more = descent;
  for (const auto& [name, training] :
       {std::pair{"the first update of an MLP", state},
        {"the first update of a CNN", from_pixels(bench, descent)}}) {
    const auto [gpu, change] = first_update(bench.on_gpu("ppo", training.options()));
    const auto [omp, expected] = first_update(Bench::on_omp("ppo", training.options()));
    double error = 0;
    double length = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      error += std::pow(change.at(i) - expected[i], 2);
      length += std::pow(expected[i], 2);
    }
    Row row = training.row(name, gpu, omp);
    bench.report(row.tolerance("relative difference", std::sqrt(error / length), 0.05));
  }
}

Row training_row(const Bench& bench, const std::string& name, const Training& training) {
  return training.row(name, time_iterations(bench, bench.on_gpu("ppo", training.options())),
                      time_iterations(bench, Bench::on_omp("ppo", training.options())));
}

/// The same work as an earlier row, which has its time on `omp`.
void report_beside(Bench& bench, const std::string& earlier, const std::string& difference,
                   const Training& training) {
  Row row = training.row(concat(earlier, ", ", difference),
                         time_iterations(bench, bench.on_gpu("ppo", training.options())));
  row.compared_with = earlier;
  bench.report(row);
}

constexpr const char* state_iteration = "a PPO iteration on Pong's state";
constexpr const char* pixel_iteration = "a PPO iteration of the Nature CNN";

Row& with_aim(Row& row) {
  return row.aim_at_least("million steps a second", value_of(row.figures, "steps_per_second") / 1e6,
                          10);
}

void time_usual_iteration(Bench& bench) {
  Row row = training_row(bench, state_iteration, from_state(bench, 256));
  bench.report(with_aim(row.budget("kernels", 60).budget("launches", 10).budget("waits", 1)));
}

void time_iteration_without_graphs(Bench& bench) {
  report_beside(bench, state_iteration, "without graphs", from_state(bench, 256));
}

void time_by_environments(Bench& bench) {
  for (Index count = 512; count <= bench.size(32768, 512); count *= 4) {
    Row row = training_row(bench, concat(state_iteration, ", ", count, " environments"),
                           from_state(bench, count));
    bench.report(with_aim(row));
  }
}

void time_cnn(Bench& bench) {
  bench.report(training_row(bench, pixel_iteration, from_pixels(bench, {})));
  report_beside(bench, pixel_iteration, "in TF32", from_pixels(bench, {{"tf32", true}}));
}

void time_cnn_without_cudnn(Bench& bench) {
  report_beside(bench, pixel_iteration, "without cuDNN", from_pixels(bench, {}));
}

void time_cnn_without_libraries(Bench& bench) {
  report_beside(bench, pixel_iteration, "without cuDNN or cuBLAS", from_pixels(bench, {}));
}

const Registration ppo_rows(
    {{"agreement", "ppo", compare_updates},
     {"budgets", "ppo", time_usual_iteration},
     {"budgets", "cnn", time_cnn},

     {"tuning", "ppo without graphs", time_iteration_without_graphs, {"WEFT_NO_GRAPHS=1"}},
     {"tuning", "ppo by environments", time_by_environments},

     {"tuning", "cnn without cudnn", time_cnn_without_cudnn, {"WEFT_NO_CUDNN=1"}},
     {"tuning",
      "cnn without libraries",
      time_cnn_without_libraries,
      {"WEFT_NO_CUDNN=1", "WEFT_NO_CUBLAS=1"}}});

}  // namespace
}  // namespace weft::trial
