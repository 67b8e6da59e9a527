#include <algorithms/rl/arguments.hpp>

#include <weft/sdk/random.hpp>

namespace weft::rl {

std::vector<std::string> EnvironmentChoice::passed_on() const {
  std::vector<std::string> all = environment_options;
  if (observation) all.push_back("observation=" + *observation);
  if (screen_size) all.push_back(concat("screen-size=", *screen_size));
  return all;
}

// Up to four ranks share out the usual amount of work, and more bring more.
Recipe::Recipe(const LearningOptions& given, const Spaces& spaces, Index ranks)
    : options(given),
      network(given.network.value_or(spaces.has_pixels ? Network::small_cnn : Network::mlp)),
      hidden(given.hidden.value_or(usual_hidden(network))),
      environments(
          given.environments.value_or((spaces.has_pixels ? 8 : 32) * greater<Index>(ranks, 4))),
      steps(given.steps.value_or(32)),
      epochs(given.epochs.value_or(2)),
      batch_size(given.batch_size.value_or(
          lesser((spaces.has_pixels ? 64 : 256) * greater<Index>(ranks, 4), environments * steps))),
      learning_rate(given.learning_rate.value_or(spaces.has_pixels ? 1e-3 : 5e-3)),
      gamma(given.gamma.value_or(spaces.discount)),
      entropy_weight(given.entropy_weight.value_or(spaces.choices > 0 ? 0.02 : 0)) {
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
    throw InputError("a rank can keep 2^31 steps between updates; lower --environments or --steps");
}

std::uint64_t seed_for(Stream use, Index seed, Index counter) {
  return random_bits(random_bits(random_bits(0, seed), static_cast<std::uint64_t>(use)), counter);
}

}  // namespace weft::rl
