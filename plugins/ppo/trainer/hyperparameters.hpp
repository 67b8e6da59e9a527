// PPO's hyperparameters, their options and their defaults.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/schema.hpp>

#include <ppo/network/architecture.hpp>

#include <optional>

namespace weft::ppo {

enum class Optimizer : std::uint8_t { adam, sgd };
enum class Precision : std::uint8_t { automatic, float32 };

/// How the learning rate goes from its first value to the end of a run.
enum class Schedule : std::uint8_t { linear, cosine, constant };

/// The hyperparameters whose defaults do not depend on the environment.
struct CommonHyperparameters {
  Optimizer optimizer = Optimizer::adam;
  Schedule schedule = Schedule::linear;
  double lambda = 0.95, clip = 0.2, value_weight = 0.5, max_gradient_norm = 0.5, action_std = 1;
  Index seed = 0;
  bool allows_tf32 = false;
  Precision precision = Precision::automatic;
};

/// The hyperparameters as the user gives them. One that is not set is chosen for the environment.
struct LearningOptions : CommonHyperparameters {
  std::optional<Network> network;
  std::optional<std::vector<Index>> hidden;
  std::optional<Index> environments, rollout_steps, epochs, batch_size, correlated_steps;
  std::optional<double> learning_rate, gamma, entropy_weight, max_kl, noise_correlation;

  template <class Derived>
  static void declare(Schema<Derived>& schema) {
    using Own = LearningOptions;
    schema.option("seed", &Own::seed, "the seed of all random numbers");
    schema
        .option("network", &Own::network, "if not given, mlp for numbers and small-cnn for pixels")
        .choices({network_names.begin(), network_names.end()});
    schema
        .option("hidden", &Own::hidden,
                "the dense layers' widths; if not given, 64,64 for mlp, 128 for small-cnn and 512 "
                "for nature-cnn")
        .range(1, 4096);
    schema
        .option("environments", &Own::environments,
                "over all ranks; if not given, it suits the environment")
        .range(1, 1 << 30);
    schema
        .option(
            "rollout-steps", &Own::rollout_steps,
            "the steps of each environment between updates; if not given, it suits the environment")
        .range(1, 1 << 30);
    schema
        .option("epochs", &Own::epochs,
                "times that an update uses each step; if not given, it suits the environment")
        .range(1, 1 << 20);
    schema
        .option("batch-size", &Own::batch_size,
                "steps in a minibatch, over all ranks; if not given, it suits the environment")
        .range(1);
    schema.option("optimizer", &Own::optimizer, "how the weights follow the gradient")
        .choices({"adam", "sgd"});
    schema
        .option("learning-rate", &Own::learning_rate,
                "the learning rate at the start; if not given, it suits the environment")
        .range(0, 1e38);
    schema
        .option("schedule", &Own::schedule,
                "how the learning rate and the entropy's weight fall to 0 at the total steps, if "
                "they do")
        .choices({"linear", "cosine", "constant"});
    schema
        .option("max-kl", &Own::max_kl,
                "an update ends after an epoch whose mean KL divergence is more, and 0 is no "
                "limit; if not given, it suits the environment")
        .range(0, 1e6);
    schema
        .option("action-std", &Own::action_std,
                "a continuous action's deviation at the start, as a share of half its range")
        .range(1e-6, 1e6);
    schema
        .option("noise-correlation", &Own::noise_correlation,
                "that of a continuous action's noise from one step to the next; if not given, it "
                "suits the environment")
        .range(0, 0.999);
    schema
        .option("correlated-steps", &Own::correlated_steps,
                "the run's first steps, in which that noise is correlated; if not given, all of "
                "them with --noise-correlation")
        .range(0);
    schema
        .option("gamma", &Own::gamma,
                "the discount; if not given, the environment's, which is 0.9 for pong and else "
                "mostly 0.99")
        .range(0, 1);
    schema.option("lambda", &Own::lambda, "how far an advantage looks ahead").range(0, 1);
    schema.option("clip", &Own::clip, "how far from 1 a probability's ratio may go and be rewarded")
        .range(0, 1e6);
    schema.option("value-weight", &Own::value_weight, "the weight of the value's error in the loss")
        .range(0, 1e6);
    schema
        .option(
            "entropy-weight", &Own::entropy_weight,
            "the entropy's weight in the loss at the start; if not given, it suits the environment")
        .range(0, 1e6);
    schema
        .option("max-gradient-norm", &Own::max_gradient_norm,
                "a longer gradient is shortened to it; 0 for no limit")
        .range(0, 1e38);
    schema.option("tf32", &Own::allows_tf32,
                  "let cuBLAS and cuDNN round their factors to TF32, which is faster on NVIDIA's "
                  "tensor cores");
    schema
        .option("precision", &Own::precision,
                "auto lets a small mlp round the factors between its hidden layers to bfloat16, on "
                "processors where that is faster")
        .choices({"auto", "float32"});
  }
};

/// The LearningOptions with every default filled in. Counts are over all ranks.
struct Hyperparameters : CommonHyperparameters {
  /// Throws InputError if the options contradict each other.
  Hyperparameters(const LearningOptions& given, const Spaces& spaces, Index total_steps,
                  Index ranks);

  /// Tells the host those that it chooses if they are not given.
  void report_to(const Context& context) const;

  /// The share of the first learning rate when that fraction of the run is still to come.
  [[nodiscard]] double scheduled(double remaining) const;

  Network network;
  std::vector<Index> hidden;
  Index environments, rollout_steps, epochs, batch_size, correlated_steps;
  double gamma, learning_rate, entropy_weight, max_kl, noise_correlation;
};

/// Each use of a run's seed has a stream of random numbers of its own.
enum class RandomStream : std::uint8_t {
  weights,
  environments,
  actions,
  minibatches,
  play_environments,
  play_actions,
  evaluation
};

/// `counter` tells apart the seeds in one stream, such as those of different updates.
std::uint64_t seed_for(RandomStream stream, Index seed, Index counter = 0);

}  // namespace weft::ppo
