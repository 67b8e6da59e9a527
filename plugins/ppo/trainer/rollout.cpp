#include <ppo/trainer/rollout.hpp>

namespace weft::ppo {

Rollout::Rollout(Arena& arena, Kernels& kernels, const Spaces& spaces, Index environments,
                 Index max_length)
    : kernels_(kernels),
      spaces_(spaces),
      environments_(environments),
      buffers_(arena),
      observations_(buffers_.add<std::byte>(max_length * environments, spaces.observation_bytes())),
      returns_(arena, environments),
      discounted_returns_(arena, environments),
      truncated_(arena, environments) {
  const Index steps = max_length * environments;
  transitions_ = {.actions = buffers_.add<float>(steps, spaces.action_size()),
                  .log_probabilities = buffers_.add<float>(steps),
                  .values = buffers_.add<float>(steps + environments),
                  .rewards = buffers_.add<float>(steps),
                  .ends = buffers_.add<EpisodeEnd>(steps),
                  .final_values = buffers_.add<float>(steps),
                  .episode_returns = buffers_.add<float>(steps),
                  .advantages = buffers_.add<float>(steps),
                  .targets = buffers_.add<float>(steps)};
}

void Rollout::initialize() {
  kernels_.zero(returns_.data(), returns_.bytes());
  kernels_.zero(discounted_returns_.data(), discounted_returns_.bytes());
}

void Rollout::take_step(Agent& agent, VectorEnvironment& environments, std::uint64_t seed,
                        float gamma) {
  const Batch& batch = environments.batch();
  const Index row_start = size();
  const Index bytes = spaces_.observation_bytes();
  kernels_.copy(observations_ + row_start * bytes, batch.observations, environments_ * bytes);
  agent.act(batch, {.seed = seed,
                    .global_offset = environments.first(),
                    .transitions = transitions_,
                    .row_start = row_start});
  environments.step();
  kernels_.record_step({batch, transitions_, row_start, spaces_.learns_from_sign, gamma,
                        returns_.data(), discounted_returns_.data()});
  bootstrap_truncated(agent, batch);
  ++length_;
}

// Truncations are rare, so it pays to download the flags and to run the network on those alone.
void Rollout::bootstrap_truncated(Agent& agent, const Batch& batch) {
  const std::vector<EpisodeEnd> ends = kernels_.get(transitions_.ends + size(), environments_);
  std::vector<std::int32_t> indices;
  for (std::int32_t i = 0; i < environments_; ++i) {
    if (ends[i] == EpisodeEnd::truncated) indices.push_back(i);
  }
  if (indices.empty()) return;
  kernels_.upload(truncated_.data(), indices.data(), 4 * std::ssize(indices));
  agent.estimate_values({batch.final_observations, truncated_.data(), {0, std::ssize(indices)}},
                        transitions_.final_values + size());
}

void Rollout::bootstrap(Agent& agent, const VectorEnvironment& environments) {
  agent.estimate_values({environments.batch().observations, nullptr, {0, environments_}},
                        transitions_.values + size());
}

std::vector<FinishedEpisode> Rollout::finished_episodes() const {
  const std::vector<float> totals = kernels_.get(transitions_.episode_returns, size());
  std::vector<FinishedEpisode> episodes;
  for (Index at = 0; at < size(); ++at) {
    if (!is_nan(totals[at])) episodes.push_back({at / environments_, totals[at]});
  }
  return episodes;
}

// Each step is a part of its own, which gives threads and GPUs enough rows to share out.
std::vector<Moments> Rollout::moments() const {
  const Index features = spaces_.has_pixels ? 0 : spaces_.observation_size();
  std::vector<Moments> all(features + 1);
  if (features > 0) {
    const auto parts = kernels_.moments(
        {reinterpret_cast<const float*>(observations_), size(), features, length_});
    for (Index i = 0; i < std::ssize(parts); ++i) all[i % features] += parts[i];
  }
  for (const Moments& part : kernels_.moments({transitions_.targets, size(), 1, length_}))
    all.back() += part;
  return all;
}

void Rollout::estimate_advantages(float gamma, float lambda, float reward_scale) {
  kernels_.estimate_advantages({transitions_, environments_, length_, gamma, lambda, reward_scale});
}

}  // namespace weft::ppo
