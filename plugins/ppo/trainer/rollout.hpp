// The steps that a rank's environments take between two updates.
#pragma once

#include <ppo/network/agent.hpp>
#include <ppo/trainer/environments.hpp>

namespace weft::ppo {

/// One that has ended.
struct Episode {
  Index step;  ///< In its rollout.
  double score;
};

class Rollout {
 public:
  Rollout(Engine& engine, const Spaces& spaces, Index environments, Index longest);

  static double bytes(const Spaces& spaces, Index environments, Index longest);

  [[nodiscard]] Index length() const { return length_; }
  [[nodiscard]] Index size() const { return length_ * environments_; }
  [[nodiscard]] std::byte* observations() const { return observations_.data(); }
  [[nodiscard]] const Transitions& kept() const { return kept_; }

  void clear(Index length = 0) { length_ = length; }

  /// Acts in every environment, and keeps what follows.
  void take_step(Agent& agent, Environments& environments, std::uint64_t seed, float gamma);

  /// Values the states that the episodes go on from.
  void finish(Agent& agent, const Environments& environments);

  [[nodiscard]] std::vector<Episode> episodes() const;

  /// As a Normalizer has them. Before the advantages are estimated.
  [[nodiscard]] std::vector<Moments> moments() const;

  void estimate_advantages(float gamma, float lambda, float reward_scale);

 private:
  void value_truncated(Agent& agent, const Batch& batch);

  Engine& engine_;
  Spaces spaces_;
  Index environments_, length_ = 0;
  Buffer<std::byte> observations_;
  std::vector<Buffer<float>> columns_;
  Buffer<Ending> endings_;
  Buffer<double> returns_;
  Buffer<float> discounted_;
  Buffer<std::int32_t> truncated_;
  Transitions kept_;
};

}  // namespace weft::ppo
