#include <ppo/trainer/trainer.hpp>

#include <weft/sdk/ranks/collectives.hpp>

#include <map>

namespace weft::ppo {
namespace {

/// That a rank's network sees at once. Ranks with one more environment have larger minibatches.
Index largest_batch(const Recipe& recipe, Index ranks) {
  const Index environments = ceil_div(recipe.environments, ranks);
  return greater(environments, ceil_div(recipe.batch_size * environments, recipe.environments));
}

}  // namespace

void Trainer::reserve(Engine& engine, const Architecture& architecture, const Recipe& recipe,
                      Index ranks) {
  // On the host, a policy and a checkpoint that are being saved are six more sets of parameters.
  const double saved =
      engine.is_host() ? 24.0 * static_cast<double>(architecture.parameter_count) : 0;
  const double bytes =
      saved +
      OwnedBatch::row_bytes(architecture.spaces) *
          static_cast<double>(ceil_div(recipe.environments, ranks)) +
      Agent::bytes(engine, architecture, largest_batch(recipe, ranks)) +
      Learner::bytes(architecture, ceil_div(recipe.environments, ranks) * recipe.steps) +
      Rollout::bytes(architecture.spaces, ceil_div(recipe.environments, ranks), recipe.steps);
  try {
    engine.arena().reserve(static_cast<Index>(lesser(bytes, 0x1p62)) + (1 << 20));
  } catch (const InputError& failure) {
    throw InputError(
        concat("--environments, --rollout-steps or --hidden is too large: ", failure.what()));
  }
}

Trainer::Trainer(Context& context, Engine& engine, const EnvironmentSpec& environment,
                 const Architecture& architecture, const Recipe& recipe, const Schedule& schedule,
                 const Data& checkpoint)
    : ranks_(context.communicator()),
      spec_(environment),
      recipe_(recipe),
      schedule_(schedule),
      identity_(identity_of(environment, architecture.spaces, recipe, schedule.normalizes)),
      history_(checkpoint ? history_in(checkpoint, identity_, architecture.spaces)
                          : History(architecture.spaces)),
      own_(Interval{0, recipe.environments}.part(ranks_.rank(), ranks_.ranks())),
      environments_(context, engine, environment, own_,
                    seed_for(Stream::environments, recipe.options.seed, history_.updates)),
      agent_(engine, architecture, largest_batch(recipe, ranks_.ranks())),
      rollout_(engine, architecture.spaces, own_.size(), recipe.steps),
      learner_(agent_, recipe_, ranks_, own_.size() * recipe.steps) {
  if (environments_.spaces().observation != architecture.spaces.observation ||
      environments_.spaces().attributes() != architecture.spaces.attributes())
    throw Error(concat("the environment '", environment.name, "' has other spaces at each start"));
  if (checkpoint) {
    restore(checkpoint, agent_, learner_.optimizer());
  } else {
    // Rank 0's, since the ranks' maths libraries may round differently.
    agent_.set_parameters(concatenate(ranks_, ranks_.rank() == 0
                                                  ? architecture.initial_parameters(seed_for(
                                                        Stream::weights, recipe.options.seed))
                                                  : std::vector<float>()));
  }
  agent_.set_scaling(scaling());
}

void Trainer::iterate() {
  const Index left = schedule_.total_steps - history_.steps;
  const Index length = lesser(recipe_.steps, ceil_div(left, recipe_.environments));

  collect(length);
  take_stock();
  rollout_.estimate_advantages(static_cast<float>(recipe_.gamma),
                               static_cast<float>(recipe_.options.lambda),
                               history_.normalizer.reward_scale());
  learner_.update(rollout_, ceil_div(length * recipe_.environments, recipe_.batch_size),
                  static_cast<double>(left) / static_cast<double>(schedule_.total_steps));
  agent_.set_scaling(scaling());  // Only now, so that the update saw what the rollout did.
  ++history_.updates;
}

/// A straggler stops once it has a quarter of its steps and that share of the ranks has finished.
void Trainer::collect(Index length) {
  const bool may_preempt = ranks_.ranks() - 1 >= schedule_.preempt * ranks_.ranks();
  const auto is_preempted = [&] {
    return may_preempt && 4 * rollout_.length() >= length &&
           ranks_.ranks_ahead() >= schedule_.preempt * ranks_.ranks();
  };
  const std::uint64_t seed = seed_for(Stream::actions, recipe_.options.seed, history_.updates);
  for (rollout_.clear(); rollout_.length() < length && !is_preempted();)
    rollout_.take_step(agent_, environments_, random_bits(seed, rollout_.length()),
                       static_cast<float>(recipe_.gamma));
  if (may_preempt) ranks_.arrive();
  rollout_.finish(agent_, environments_);
}

/// Counts what all ranks have really done, so that they agree on the rate and on when to stop.
void Trainer::take_stock() {
  std::vector<Moments> seen = rollout_.moments();
  all_reduce(ranks_, std::span(seen));
  for (const Moments& moments : seen) {
    if (!std::isfinite(moments.squares))
      throw Diverged("an observation or a reward is NaN or infinite, and so would the loss be");
  }
  history_.steps += static_cast<Index>(seen.back().count);
  for (std::size_t i = 0; i < seen.size() && schedule_.normalizes; ++i)
    history_.normalizer.seen[i] += seen[i];

  std::multimap<Index, double> by_step;
  for (const Episode& episode : concatenate(ranks_, rollout_.episodes()))
    by_step.emplace(episode.step, episode.score);
  for (const auto& [step, score] : by_step) {
    if (!std::isfinite(score)) throw Diverged("an episode's return is infinite");
    history_.add_episode(score);
  }
}

void Trainer::check_agreement() const {
  if (ranks_.ranks() == 1) return;
  std::uint64_t digest = 0;
  for (const float value : agent_.engine().get(agent_.parameters()))
    digest = random_bits(digest, __builtin_bit_cast(std::uint32_t, value));
  if (std::ranges::count(all_gather(ranks_, digest), digest) != ranks_.ranks())
    throw Error("the ranks' weights have come to differ");
}

Weights Trainer::policy() const {
  Weights weights =
      to_weights(agent_.architecture(), agent_.engine().get(agent_.parameters()), scaling());
  weights.data.attributes = describe_policy(agent_.architecture(), spec_, history_.steps);
  return weights;
}

Weights Trainer::checkpoint() {
  return to_checkpoint(identity_, history_, agent_, learner_.optimizer(), ranks_.rank());
}

}  // namespace weft::ppo
