// Sets up a run, keeps its statistics, and saves it.
#include <ppo/trainer/trainer.hpp>

#include <weft/sdk/random.hpp>
#include <weft/sdk/ranks/collectives.hpp>

#include <ppo/trainer/moment_kernels.hpp>

#include <map>

namespace weft::ppo {
namespace {

/// The most samples that a rank's network sees at once, in a step or in a minibatch. A rank with
/// one more environment than the others has larger minibatches.
Index largest_batch(const Hyperparameters& hyperparameters, Index ranks) {
  const Index all = hyperparameters.environments;
  const Index own = ceil_div(all, ranks);
  return greater(own, ceil_div(hyperparameters.batch_size * own, all));
}

}  // namespace

void Trainer::reserve(Context& context, Kernels& kernels, const TrainerConfig& config) {
  // Two things take the same memory outside the arena: the environments' own batch, and on the
  // host, the copies that policy() and checkpoint() return.
  Index other_bytes = 0;
  const auto allocate = [&](Arena& arena) {
    const Trainer trainer(arena, context, kernels, config);
    if (config.environment_info.shares_memory) {
      other_bytes += arena.measure([&](Arena& its_arena) {
        BufferSet buffers(its_arena);
        Batch::allocate(buffers, config.environment_info.own_spaces,
                        trainer.own_environments_.size());
      });
    }
    trainer.agent_.measure_scratch(arena);
    if (kernels.is_host()) {
      other_bytes += trainer.agent_.parameters().bytes() +
                     checkpoint_bytes(trainer.agent_, trainer.learner_.optimizer());
    } else {
      // A norm has a partial sum for each row of the parameters.
      const Buffer<double> rows(arena, trainer.agent_.parameters().size() / Squares::row_length);
    }
  };
  prefixing_errors("--environments, --rollout-steps or --hidden is too large: ", [&] {
    const Index bytes = kernels.arena().measure(allocate);
    kernels.arena().reserve(bytes, other_bytes);
  });
}

Trainer::Trainer(Arena& arena, Context& context, Kernels& kernels, const TrainerConfig& config)
    : context_(context),
      ranks_(context.communicator()),
      config_(config),
      history_(spaces()),
      own_environments_(
          Interval{0, hyperparameters_.environments}.part(ranks_.rank(), ranks_.ranks())),
      environment_buffers_(arena, config.environment_info, own_environments_.size()),
      agent_(arena, kernels, config.architecture, largest_batch(hyperparameters_, ranks_.ranks())),
      rollout_(arena, kernels, spaces(), own_environments_.size(), hyperparameters_.rollout_steps),
      learner_(arena, agent_, hyperparameters_, ranks_,
               own_environments_.size() * hyperparameters_.rollout_steps) {}

void Trainer::start(const Data& checkpoint) {
  if (checkpoint) history_ = history_in(checkpoint, identity(), spaces());
  history_.planned_steps = config_.planned_steps;
  environments_ = std::make_unique<VectorEnvironment>(
      context_, agent_.kernels(), config_.environment, own_environments_,
      seed_for(RandomStream::environments, hyperparameters_.seed, history_.updates));
  if (!environments_->info().matches(config_.environment_info)) {
    throw Error(
        concat("the environment '", config_.environment.name, "' has other spaces at each start"));
  }
  environments_->connect(environment_buffers_);

  agent_.initialize();
  rollout_.initialize();
  learner_.initialize();
  if (checkpoint) {
    restore(checkpoint, agent_, learner_.optimizer());
  } else {
    // Rank 0 draws the weights for all, since the ranks' maths libraries may round differently.
    std::vector<float> drawn;
    if (ranks_.rank() == 0) {
      drawn = agent_.architecture().initial_parameters(
          seed_for(RandomStream::weights, hyperparameters_.seed), hyperparameters_.action_std);
    }
    agent_.set_parameters(concatenate(ranks_, drawn));
  }
  agent_.set_scaling(scaling());
}

// It counts the steps that all ranks have really taken, so that they agree on the learning rate and
// on when to stop.
bool Trainer::update_statistics() {
  Normalizer& normalizer = history_.normalizer;
  const bool measures_pixels = config_.normalizes && normalizer.has_dim_channels();
  auto [added, episodes, brightest] =
      rollout_.summarize(agent_, measures_pixels, learner_.check_download());
  learner_.require_finite_parameters();
  all_reduce(ranks_, std::span(added));
  for (const Moments& moments : added) {
    if (!std::isfinite(moments.squares))
      throw Diverged("an observation or a reward is NaN or infinite, and so would the loss be");
  }
  history_.steps += static_cast<Index>(added.back().count);
  const bool is_in_range = !config_.normalizes || normalizer.add(added);
  if (measures_pixels) {
    std::vector<double>& known = normalizer.brightest_pixels;
    for (std::size_t i = 0; const double found : concatenate(ranks_, brightest)) {
      double& channel = known[i++ % known.size()];
      channel = greater(channel, found);
    }
  }

  std::multimap<Index, double> by_step;
  for (const FinishedEpisode& episode : concatenate(ranks_, episodes))
    by_step.emplace(episode.step, episode.total_reward);
  for (const auto& [step, total_reward] : by_step) {
    if (!std::isfinite(total_reward)) throw Diverged("an episode's return is infinite");
    history_.add_episode(total_reward);
  }
  return is_in_range;
}

void Trainer::check_ranks_agree() const {
  if (ranks_.ranks() == 1) return;
  std::uint64_t digest = 0;
  for (const float value : agent_.kernels().get(agent_.parameters()))
    digest = random_bits(digest, __builtin_bit_cast(std::uint32_t, value));
  for (const std::uint64_t other : all_gather(ranks_, digest)) {
    if (other != digest) throw Error("the ranks' weights have come to differ");
  }
}

Options Trainer::identity() const {
  return identity_of(config_.environment, spaces(), hyperparameters_, config_.normalizes);
}

OwnedData Trainer::policy() {
  learner_.require_finite_parameters();
  const Architecture& architecture = agent_.architecture();
  OwnedData file = to_tensors(architecture, agent_.kernels().get(agent_.parameters()), scaling());
  file.data.attributes = policy_metadata(architecture, config_.environment, history_.steps);
  return file;
}

OwnedData Trainer::checkpoint() {
  learner_.require_finite_parameters();
  return to_checkpoint(identity(), config_.environment, history_, agent_, learner_.optimizer(),
                       ranks_.rank());
}

}  // namespace weft::ppo
