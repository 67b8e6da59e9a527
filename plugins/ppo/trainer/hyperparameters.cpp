#include <ppo/trainer/hyperparameters.hpp>

#include <weft/sdk/random.hpp>

#include <numbers>

namespace weft::ppo {
namespace {

/// `environments` and `batch_size` are a quarter of the totals, or the share of one of many ranks.
struct Defaults {
  Index environments, rollout_steps, epochs, batch_size;
  double learning_rate, entropy_weight;
  double max_kl = 0, noise_correlation = 0;
  Index correlated_steps = 0;
};

Defaults defaults_for_cheap_steps(const Spaces& spaces) {
  const bool is_discrete = spaces.is_discrete();
  if (spaces.has_pixels) return {16, 32, 2, 128, 1.5e-3, is_discrete ? 0.01 : 0};
  // Episodes of control tasks mostly end together, at a time limit. A much shorter rollout sees
  // only one phase of an episode, and the critic forgets the other phases.
  if (!is_discrete) return {8, 128, 8, 128, 1e-3, 0};
  return {64, 32, 2, 512, 3e-3, 0.01};
}

/// Each step is used many times. A short run gets short rollouts, and so still many updates.
Defaults defaults_for_costly_steps(const Spaces& spaces, Index total_steps) {
  const bool is_short = total_steps < 500'000;
  Defaults defaults =
      is_short ? Defaults{4, 64, 10, 32, 1e-3, 0.01} : Defaults{8, 128, 8, 64, 1e-3, 0.01};
  defaults.max_kl = 0.03;
  if (spaces.is_discrete()) return defaults;
  // Independent noise averages out over a long episode, and never finds a distant reward.
  // Correlated noise does, but it biases the gradient. So it lasts only for the first few episodes.
  const Index length = spaces.time_limit > 0 ? lesser<Index>(spaces.time_limit, 2000) : 500;
  defaults.entropy_weight = 0;
  defaults.noise_correlation = greater(1 - 200 / static_cast<double>(length), 0.0);
  defaults.correlated_steps = 32 * length;
  return defaults;
}

}  // namespace

Hyperparameters::Hyperparameters(const LearningOptions& given, const Spaces& spaces,
                                 Index total_steps, Index ranks)
    : CommonHyperparameters(given),
      network(given.network.value_or(default_network(spaces))),
      hidden(given.hidden.value_or(default_hidden(network))),
      gamma(given.gamma.value_or(spaces.discount)) {
  const Defaults defaults = spaces.has_costly_steps && !spaces.has_pixels
                                ? defaults_for_costly_steps(spaces, total_steps)
                                : defaults_for_cheap_steps(spaces);
  // Up to four ranks divide the same amount of work. Each further rank adds its own.
  const auto shares = greater<Index>(ranks, 4);
  environments = given.environments.value_or(defaults.environments * shares);
  rollout_steps = given.rollout_steps.value_or(defaults.rollout_steps);
  epochs = given.epochs.value_or(defaults.epochs);
  batch_size =
      given.batch_size.value_or(lesser(defaults.batch_size * shares, environments * rollout_steps));
  learning_rate = given.learning_rate.value_or(defaults.learning_rate);
  entropy_weight = given.entropy_weight.value_or(defaults.entropy_weight);
  max_kl = given.max_kl.value_or(defaults.max_kl);
  noise_correlation = given.noise_correlation.value_or(defaults.noise_correlation);
  correlated_steps = given.correlated_steps.value_or(
      given.noise_correlation ? Index{1} << 52 : defaults.correlated_steps);
  if (environments < ranks)
    throw InputError(
        concat("--environments ", environments, " leaves some of the ", ranks, " ranks none"));
  if (batch_size < ranks)
    throw InputError(
        concat("--batch-size ", batch_size, " leaves some of the ", ranks, " ranks nothing"));
  if (batch_size > environments * rollout_steps) {
    throw InputError(concat("--batch-size ", batch_size, " is more than the ",
                            environments * rollout_steps, " steps between updates (", environments,
                            " environments x ", rollout_steps,
                            " steps); lower it, or raise those"));
  }
  if (ceil_div(environments, ranks) * (rollout_steps + 1) >= Index{1} << 31)
    throw InputError(
        "a rank can keep 2^31 steps between updates; lower --environments or --rollout-steps");
}

double Hyperparameters::scheduled(double remaining) const {
  if (schedule == Schedule::cosine) return (1 - std::cos(std::numbers::pi * remaining)) / 2;
  return schedule == Schedule::linear ? remaining : 1;
}

void Hyperparameters::report_to(const Context& context) const {
  const Options choices{{"network", network_names.at(static_cast<std::size_t>(network))},
                        {"hidden", Value::List(hidden.begin(), hidden.end())},
                        {"environments", environments},
                        {"rollout-steps", rollout_steps},
                        {"epochs", epochs},
                        {"batch-size", batch_size},
                        {"learning-rate", learning_rate},
                        {"gamma", gamma},
                        {"entropy-weight", entropy_weight},
                        {"max-kl", max_kl},
                        {"noise-correlation", noise_correlation},
                        {"correlated-steps", correlated_steps}};
  for (const auto& [option, value] : choices) context.report_choice(option, value);
}

std::uint64_t seed_for(RandomStream stream, Index seed, Index counter) {
  return random_bits(random_bits(random_bits(0, seed), static_cast<std::uint64_t>(stream)),
                     counter);
}

}  // namespace weft::ppo
