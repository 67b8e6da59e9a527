#include <ppo/trainer/rollout.hpp>

namespace weft::ppo {
namespace {

void keep_values(Agent& agent, const Samples& samples, float* values) {
  agent.evaluate(samples, [&](const Pass& pass, const Samples& part, const Heads& heads) {
    pass.lane().for_each_flat(part.chosen.size(), KeepValues{heads, part, values});
  });
}

}  // namespace

Rollout::Rollout(Engine& engine, const Spaces& spaces, Index environments, Index longest)
    : engine_(engine),
      spaces_(spaces),
      environments_(environments),
      observations_(engine.arena(), longest * environments * spaces.observation_bytes()),
      endings_(engine.arena(), longest * environments),
      returns_(engine.zeros<double>(environments)),
      discounted_(engine.zeros<float>(environments)),
      truncated_(engine.arena(), environments) {
  const auto rows = [&](Index count) {
    return columns_.emplace_back(engine.arena(), count * environments).data();
  };
  kept_ = {.actions = rows(longest * spaces.action_size()),
           .log_probabilities = rows(longest),
           .values = rows(longest + 1),
           .rewards = rows(longest),
           .endings = endings_.data(),
           .final_values = rows(longest),
           .scores = rows(longest),
           .advantages = rows(longest),
           .targets = rows(longest)};
}

// Beside its observation and its action, a step has seven floats and its ending.
double Rollout::bytes(const Spaces& spaces, Index environments, Index longest) {
  return static_cast<double>(environments * (longest + 1)) *
         static_cast<double>(spaces.observation_bytes() + 4 * spaces.action_size() + 29);
}

void Rollout::take_step(Agent& agent, Environments& environments, std::uint64_t seed, float gamma) {
  const Batch& batch = environments.batch();
  const Index row_start = size();
  const Index bytes = spaces_.observation_bytes();
  engine_.copy(observations() + row_start * bytes, batch.observations, environments_ * bytes);
  agent.act(
      batch,
      {.seed = seed, .global_offset = environments.first(), .kept = kept_, .row_start = row_start});
  environments.step();
  engine_.for_each_flat(environments_, Record{batch, kept_, row_start, spaces_.learns_from_sign,
                                              gamma, returns_.data(), discounted_.data()});
  value_truncated(agent, batch);
  ++length_;
}

// Truncations are rare, so it pays to fetch the flags and to run the network on those alone.
void Rollout::value_truncated(Agent& agent, const Batch& batch) {
  std::vector<std::int32_t> which;
  for (std::int32_t i = 0;
       const Ending ending : engine_.get(kept_.endings + size(), environments_)) {
    if (ending == Ending::truncated) which.push_back(i);
    ++i;
  }
  if (which.empty()) return;
  engine_.upload(truncated_.data(), which.data(), 4 * std::ssize(which));
  keep_values(agent, {batch.final_observations, truncated_.data(), {0, std::ssize(which)}},
              kept_.final_values + size());
}

void Rollout::finish(Agent& agent, const Environments& environments) {
  keep_values(agent, {environments.batch().observations, nullptr, {0, environments_}},
              kept_.values + size());
}

std::vector<Episode> Rollout::episodes() const {
  const std::vector<float> scores = engine_.get(kept_.scores, size());
  std::vector<Episode> ended;
  for (Index at = 0; at < size(); ++at) {
    if (!is_nan(scores[at])) ended.push_back({at / environments_, scores[at]});
  }
  return ended;
}

std::vector<Moments> Rollout::moments() const {
  const Index features = spaces_.has_pixels ? 0 : spaces_.observation_size();
  std::vector<Moments> all(features + 1);
  if (features > 0) {
    const auto parts = engine_.moments(
        {reinterpret_cast<const float*>(observations()), size(), features, length_});
    for (Index i = 0; i < std::ssize(parts); ++i) all[i % features] += parts[i];
  }
  all.back() = fold<AddMoments>(engine_.moments({kept_.targets, size(), 1, length_}), {});
  return all;
}

void Rollout::estimate_advantages(float gamma, float lambda, float reward_scale) {
  engine_.for_each_flat(
      environments_, EstimateAdvantages{kept_, environments_, length_, gamma, lambda, reward_scale},
      length_);
}

}  // namespace weft::ppo
