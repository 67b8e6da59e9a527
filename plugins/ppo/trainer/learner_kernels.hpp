// The clipped loss, and the steps that lower it. All are flat.
#pragma once

#include <ppo/trainer/rollout_kernels.hpp>

namespace weft::ppo {

/// A random permutation with no state: a bijection of the next power of two, applied until it lands
/// below the count.
struct Shuffle {
  std::int32_t* order;
  std::uint32_t count, bits;
  std::uint64_t seed;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const std::uint32_t mask = (1U << bits) - 1;
    auto i = static_cast<std::uint32_t>(flat(x, y));
    do {
      for (unsigned round = 0; round < 4; ++round) {
        i = (i + static_cast<std::uint32_t>(seed >> 11 * round)) * 0x9E3779B1U & mask;
        i ^= i >> (bits / 2 + 1);
      }
    } while (i >= count);
    order[flat(x, y)] = static_cast<std::int32_t>(i);
  }
};

/// What is logged of each sample.
struct Reading {
  float policy_loss, value_loss, entropy, kl, clip_fraction;
};

/// The derivatives, by the network's outputs, of (Schulman et al., 2017)
///   L = -min(r A, clip(r, 1 - e, 1 + e) A) + c1 (V - target)^2 - c2 entropy,
/// where r is an action's probability now over that when it was taken.
struct ClippedLoss {
  Heads heads, deltas;
  float* deviation_deltas;  ///< By the log deviations; a row for each sample.
  ActionSpace space;
  Samples samples;
  Transitions kept;
  Reading* readings;

  float advantage_mean, advantage_scale;
  float clip, value_weight, entropy_weight;
  float share;  ///< Of a sample in the mean over its minibatch and the ranks.

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index n = flat(x, y);
    const Index at = samples[n];
    Reading& reading = readings[samples.chosen.begin + n];
    if (space.is_discrete()) {
      derive_categorical(n, at, reading);
    } else {
      derive_normal(n, at, reading);
    }
    const float error = heads.value[n * heads.value_pitch] - kept.targets[at];
    deltas.value[n * deltas.value_pitch] = share * value_weight * 2 * error;
    reading.value_loss = error * error;
  }

  /// dL / d(log probability)
  WEFT_KERNEL float derive_surrogate(float log_probability, Index at, Reading& reading) const {
    const float advantage = (kept.advantages[at] - advantage_mean) * advantage_scale;
    const float log_ratio = log_probability - kept.log_probabilities[at];
    const float ratio = std::exp(log_ratio);
    const float clipped = lesser(greater(ratio, 1 - clip), 1 + clip);
    reading.policy_loss = -lesser(ratio * advantage, clipped * advantage);
    reading.kl = ratio - 1 - log_ratio;
    reading.clip_fraction = clipped != ratio ? 1 : 0;
    return clipped * advantage < ratio * advantage ? 0 : -ratio * advantage;
  }

  WEFT_KERNEL void derive_categorical(Index n, Index at, Reading& reading) const {
    const Categorical policy(heads.policy + n * heads.policy_pitch, space.size);
    const auto taken = static_cast<Index>(kept.actions[at]);
    const float slope = derive_surrogate(policy.log_probability(taken), at, reading);
    float* delta = deltas.policy + n * deltas.policy_pitch;
    float entropy = 0;
    WEFT_ROLLED
    for (Index i = 0; i < space.size; ++i) {
      delta[i] = std::exp(policy.log_probability(i));
      entropy -= delta[i] * policy.log_probability(i);
    }
    WEFT_ROLLED
    for (Index i = 0; i < space.size; ++i) {
      const float p = delta[i];
      delta[i] = share * (slope * ((i == taken ? 1.0F : 0.0F) - p) +
                          entropy_weight * p * (policy.log_probability(i) + entropy));
    }
    reading.entropy = entropy;
  }

  WEFT_KERNEL void derive_normal(Index n, Index at, Reading& reading) const {
    float* delta = deltas.policy + n * deltas.policy_pitch;
    float log_density = 0;
    float entropy = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float offset =
          kept.actions[at * space.size + j] - heads.policy[n * heads.policy_pitch + j];
      delta[j] = offset * std::exp(-space.log_deviations[j]);
      log_density += normal_log_density(delta[j], space.log_deviations[j]);
      entropy -= normal_log_density(1, space.log_deviations[j]);  // The mean of z^2 is 1.
    }
    const float slope = derive_surrogate(log_density, at, reading);
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float z = delta[j];
      delta[j] = share * slope * z * std::exp(-space.log_deviations[j]);
      deviation_deltas[n * space.size + j] = share * (slope * (z * z - 1) - entropy_weight);
    }
    reading.entropy = entropy;
  }
};

struct SgdStep {
  float* parameters;
  const float* gradient;
  float rate;

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    parameters[flat(x, y)] -= rate * gradient[flat(x, y)];
  }
};

/// Kingma and Ba, 2015. Moves 28 bytes for a parameter.
struct AdamStep {
  static constexpr float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-5F;

  float *parameters, *means, *squares;
  const float* gradient;
  float gradient_scale;
  float rate;          ///< Over 1 - beta1^t.
  float square_scale;  ///< 1 / (1 - beta2^t)

  WEFT_KERNEL void operator()(Index x, Index y, Index /*plane*/) const {
    const Index i = flat(x, y);
    const float g = gradient_scale * gradient[i];
    means[i] = flushed(beta1 * means[i] + (1 - beta1) * g);
    squares[i] = flushed(beta2 * squares[i] + (1 - beta2) * g * g);
    parameters[i] -= rate * means[i] / (std::sqrt(square_scale * squares[i]) + epsilon);
  }

  /// Those of a dead unit would decay into subnormal numbers, which are slow.
  WEFT_KERNEL static float flushed(float value) { return magnitude(value) < 1e-30F ? 0 : value; }
};

}  // namespace weft::ppo
