#include <ppo/trainer/arguments.hpp>

#include <weft/sdk/random.hpp>

namespace weft::ppo {
namespace {

/// For what the user leaves open. The environments and the batch are those of one of four ranks.
struct Usual {
  Index environments, steps, epochs, batch_size;
  double learning_rate, entropy_weight;
};

Usual usual_for(const Spaces& spaces) {
  const bool is_discrete = spaces.choices > 0;
  if (spaces.has_pixels) return {16, 32, 2, 128, 1.5e-3, is_discrete ? 0.01 : 0};
  // Control tasks mostly end by a time limit, all at once. A rollout that is much shorter than that
  // sees one phase of them, and the value forgets the others.
  if (!is_discrete) return {8, 128, 8, 128, 1e-3, 0};
  return {32, 32, 2, 256, 5e-3, 0.02};
}

}  // namespace

std::vector<std::string> EnvironmentChoice::passed_on() const {
  std::vector<std::string> all = environment_options;
  if (observation) all.push_back("observation=" + *observation);
  if (screen_size) all.push_back(concat("screen-size=", *screen_size));
  return all;
}

Recipe::Recipe(const LearningOptions& given, const Spaces& spaces, Index ranks)
    : options(given),
      network(given.network.value_or(spaces.has_pixels ? Network::small_cnn : Network::mlp)),
      hidden(given.hidden.value_or(usual_hidden(network))),
      gamma(given.gamma.value_or(spaces.discount)) {
  const Usual usual = usual_for(spaces);
  // Up to four ranks share out the usual amount of work, and more bring more.
  const auto shares = greater<Index>(ranks, 4);
  environments = given.environments.value_or(usual.environments * shares);
  steps = given.steps.value_or(usual.steps);
  epochs = given.epochs.value_or(usual.epochs);
  batch_size = given.batch_size.value_or(lesser(usual.batch_size * shares, environments * steps));
  learning_rate = given.learning_rate.value_or(usual.learning_rate);
  entropy_weight = given.entropy_weight.value_or(usual.entropy_weight);
  if (environments < ranks)
    throw InputError(
        concat("--environments ", environments, " leaves some of the ", ranks, " ranks none"));
  if (batch_size < ranks)
    throw InputError(
        concat("--batch-size ", batch_size, " leaves some of the ", ranks, " ranks nothing"));
  if (batch_size > environments * steps) {
    throw InputError(concat("--batch-size ", batch_size, " is more than the ", environments * steps,
                            " steps between updates (", environments, " environments x ", steps,
                            " steps); lower it, or raise those"));
  }
  if (ceil_div(environments, ranks) * (steps + 1) >= Index{1} << 31)
    throw InputError(
        "a rank can keep 2^31 steps between updates; lower --environments or --rollout-steps");
}

std::uint64_t seed_for(Stream use, Index seed, Index counter) {
  return random_bits(random_bits(random_bits(0, seed), static_cast<std::uint64_t>(use)), counter);
}

}  // namespace weft::ppo
