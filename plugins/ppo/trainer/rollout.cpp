#include <ppo/trainer/rollout.hpp>

namespace weft::ppo {

Rollout::Rollout(Arena& arena, Kernels& kernels, const Spaces& spaces, Index environments,
                 Index max_length)
    : kernels_(kernels),
      spaces_(spaces),
      layout_(layout_of(spaces)),
      environments_(environments),
      buffers_(arena),
      observations_(buffers_.add<std::byte>(max_length * environments, layout_.bytes())),
      returns_(arena, environments),
      discounted_returns_(arena, environments),
      moments_(arena, max_length * (layout_.features + 1)),
      noise_(arena, spaces.is_discrete() ? 0 : environments * spaces.action_size()),
      brightest_pixels_(arena, spaces.has_pixels ? spaces.observation[0] * Pictures::parts : 0),
      truncated_(arena, environments * (kernels.is_host() ? 1 : max_length)) {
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
  if (spaces.has_action_masks)
    transitions_.masks = buffers_.add<std::uint8_t>(steps, spaces.mask_size());
  if (kernels.is_host()) return;
  final_observations_ = buffers_.add<std::byte>(steps, layout_.bytes());
  terminated_flags_ = buffers_.add<std::uint8_t>(steps);
  truncated_flags_ = buffers_.add<std::uint8_t>(steps);
}

void Rollout::initialize() {
  kernels_.zero(noise_.data(), noise_.bytes());
  kernels_.zero(returns_.data(), returns_.bytes());
  kernels_.zero(discounted_returns_.data(), discounted_returns_.bytes());
}

void Rollout::take_step(Agent& agent, VectorEnvironment& environments, std::uint64_t seed,
                        float gamma) {
  const Batch& batch = environments.batch();
  const Index row_start = size();
  const Index bytes = layout_.bytes();
  kernels_.copy(observations_ + row_start * bytes, batch.observations, environments_ * bytes);
  if (const Index flags = spaces_.mask_size(); flags > 0)
    kernels_.copy(transitions_.masks + row_start * flags, batch.action_masks,
                  environments_ * flags);
  agent.act(batch, {.sampler = {.drawn = transitions_.actions + row_start * spaces_.action_size(),
                                .seed = seed,
                                .global_offset = environments.first(),
                                .noise = noise(),
                                .noise_correlation = noise_correlation_},
                    .log_probabilities = transitions_.log_probabilities + row_start,
                    .values = transitions_.values + row_start});
  environments.step();
  record(batch, 1, gamma, environments.idle_flags());
  if (final_observations_ != nullptr) {
    kernels_.keep_truncated(batch, bytes, final_observations_ + row_start * bytes);
  } else {
    bootstrap_truncated(agent, std::span(transitions_.ends + row_start, environments_),
                        batch.final_observations, transitions_.final_values + row_start);
  }
}

void Rollout::try_all_steps(Agent& agent, VectorEnvironment& environments, Index length,
                            std::uint64_t seed, float gamma) {
  const std::optional<weft_mlp> policy = agent.small_policy();
  if (!policy) return;
  const weft_rollout rollout{.policy = *policy,
                             .log_std = agent.action_space().log_std,
                             .ranges = agent.action_space().ranges,
                             .noise = noise(),
                             .noise_correlation = noise_correlation_,
                             .seed = seed,
                             .first = environments.first(),
                             .steps = length,
                             .observations = reinterpret_cast<float*>(observations_),
                             .final_observations = reinterpret_cast<float*>(final_observations_),
                             .actions = transitions_.actions,
                             .log_probabilities = transitions_.log_probabilities,
                             .rewards = transitions_.rewards,
                             .terminated = terminated_flags_,
                             .truncated = truncated_flags_};
  if (!environments.try_roll_out(rollout)) return;
  record({.count = environments_,
          .rewards = rollout.rewards,
          .terminated = rollout.terminated,
          .truncated = rollout.truncated},
         length, gamma);
  agent.estimate_values({observations_, nullptr, {0, size()}}, transitions_.values);
}

void Rollout::record(const Batch& batch, Index steps, float gamma, const std::uint8_t* is_idle) {
  kernels_.record_steps({batch, steps, transitions_, size(), spaces_.learns_from_sign, gamma,
                         returns_.data(), discounted_returns_.data(), is_idle});
  length_ += steps;
}

// Truncations are rare, so it pays to run the network on those alone. `ends` is on the host.
void Rollout::bootstrap_truncated(Agent& agent, std::span<const EpisodeEnd> ends,
                                  const void* observations, float* values) {
  std::vector<std::int32_t> indices;
  for (std::int32_t i = 0; i < std::ssize(ends); ++i) {
    if (ends[i] == EpisodeEnd::truncated) indices.push_back(i);
  }
  if (indices.empty()) return;
  kernels_.upload(truncated_.data(), indices.data(), 4 * std::ssize(indices));
  agent.estimate_values({observations, truncated_.data(), {0, std::ssize(indices)}}, values);
}

void Rollout::bootstrap(Agent& agent, const VectorEnvironment& environments) {
  agent.estimate_values({environments.batch().observations, nullptr, {0, environments_}},
                        transitions_.values + size());
}

RolloutSummary Rollout::summarize(Agent& agent, bool measures_pixels, Transfer other) {
  // Each step is a part of its own, which gives threads and GPUs enough rows to share out. Until
  // the advantages are estimated, `targets` holds the discounted returns.
  const Index feature_parts = length_ * layout_.features;
  if (feature_parts > 0) {
    const auto* features = reinterpret_cast<const float*>(observations_ + layout_.features_start());
    kernels_.moments({features, size(), layout_.features, length_, nullptr, layout_.bytes() / 4},
                     moments_.data());
  }
  kernels_.moments({transitions_.targets, size(), 1, length_}, moments_.data() + feature_parts);
  const Index channels = measures_pixels ? spaces_.observation[0] : 0;
  if (channels > 0) {
    kernels_.brightest_pixels(
        {observations_, size(), layout_.bytes(), channels, layout_.pixel_bytes / channels},
        brightest_pixels_.data());
  }

  std::vector<double> brightest(channels * Pictures::parts);
  std::vector<Moments> parts(feature_parts + length_);
  std::vector<float> totals(size());
  std::vector<EpisodeEnd> ends(final_observations_ != nullptr ? size() : 0);
  kernels_.download_all(std::array{download_into(parts, moments_.data()),
                                   download_into(totals, transitions_.episode_returns),
                                   download_into(ends, transitions_.ends),
                                   download_into(brightest, brightest_pixels_.data()), other});
  bootstrap_truncated(agent, ends, final_observations_, transitions_.final_values);

  RolloutSummary summary{std::vector<Moments>(layout_.features + 1), {}};
  for (Index c = 0; c < channels; ++c)
    summary.brightest_pixels.push_back(
        std::ranges::max(std::span(&brightest[c * Pictures::parts], Pictures::parts)));
  for (Index i = 0; i < std::ssize(parts); ++i)
    summary.moments[i < feature_parts ? i % layout_.features : layout_.features] += parts[i];
  for (Index at = 0; at < size(); ++at) {
    if (!is_nan(totals[at])) summary.episodes.push_back({at / environments_, totals[at]});
  }
  return summary;
}

void Rollout::estimate_advantages(float gamma, float lambda, float reward_scale) {
  kernels_.estimate_advantages({transitions_, environments_, length_, gamma, lambda, reward_scale});
}

}  // namespace weft::ppo
