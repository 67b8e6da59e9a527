// The kernels of an update: the shuffle, the clipped loss and the optimisers.
#pragma once

#include <ppo/trainer/loss.hpp>

namespace weft::ppo {

/// A random permutation by cycle walking: a bijection on the numbers of `bits` bits is applied
/// until the result is below `count`. So each index is computed on its own.
struct Shuffle {
  std::int32_t* order;
  std::uint32_t count, bits;
  std::uint64_t seed;

  WEFT_KERNEL void operator()(Index i) const {
    const std::uint32_t mask = (1U << bits) - 1;
    auto image = static_cast<std::uint32_t>(i);
    do {
      for (unsigned round = 0; round < 4; ++round) {
        image = (image + static_cast<std::uint32_t>(seed >> 11 * round)) * 0x9E3779B1U & mask;
        image ^= image >> (bits / 2 + 1);
      }
    } while (image >= count);
    order[i] = static_cast<std::int32_t>(image);
  }
};

/// The terms of sample n's loss, and the loss's gradient with respect to the network's outputs.
struct SampleLoss : ClippedLoss {
  WEFT_KERNEL void differentiate_policy(Index n, const float* outputs, float* gradient,
                                        float* log_std_gradient) const {
    LossTerms& term = terms[samples.range.begin + n];
    if (space.is_discrete()) {
      categorical_gradient(samples[n], outputs, gradient, term);
    } else {
      normal_gradient(samples[n], outputs, gradient, log_std_gradient, term);
    }
  }

  WEFT_KERNEL void differentiate_value(Index n, float value, float* gradient) const {
    const float error = value - transitions.targets[samples[n]];
    *gradient = sample_weight * value_weight * 2 * error;
    terms[samples.range.begin + n].value_loss = error * error;
  }

  /// The derivative of the clipped surrogate by the action's log probability.
  WEFT_KERNEL float surrogate_slope(float log_probability, Index at, LossTerms& term) const {
    const float advantage =
        (transitions.advantages[at] - advantage_scaling->mean) * advantage_scaling->scale;
    const float log_ratio = log_probability - transitions.log_probabilities[at];
    const float ratio = std::exp(log_ratio);
    const float clipped = lesser(greater(ratio, 1 - clip), 1 + clip);
    term.policy_loss = -lesser(ratio * advantage, clipped * advantage);
    term.kl = ratio - 1 - log_ratio;
    term.clip_fraction = clipped != ratio ? 1 : 0;
    return clipped * advantage < ratio * advantage ? 0 : -ratio * advantage;
  }

  WEFT_KERNEL void categorical_gradient(Index at, const float* logits, float* gradient,
                                        LossTerms& term) const {
    const float* const taken = transitions.actions + at * space.parts;
    float log_probability = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.parts; ++j) {
      const Categorical policy = space.categorical(j, logits, transitions.masks, at);
      log_probability += policy.log_probability(static_cast<Index>(taken[j]));
    }
    const float slope = surrogate_slope(log_probability, at, term);
    term.entropy = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.parts; ++j) {
      term.entropy +=
          part_gradient(space.categorical(j, logits, transitions.masks, at),
                        static_cast<Index>(taken[j]), slope, gradient + space.start_of(j));
    }
  }

  /// Returns the part's entropy.
  WEFT_KERNEL float part_gradient(const Categorical& policy, Index taken, float slope,
                                  float* gradient) const {
    float entropy = 0;
    WEFT_ROLLED
    for (Index i = 0; i < policy.choices; ++i) {
      gradient[i] = policy.probability(i);
      entropy -= gradient[i] * policy.log_probability(i);
    }
    WEFT_ROLLED
    for (Index i = 0; i < policy.choices; ++i) {
      const float p = gradient[i];
      gradient[i] = sample_weight * (slope * ((i == taken ? 1.0F : 0.0F) - p) +
                                     entropy_weight * p * (policy.log_probability(i) + entropy));
    }
    return entropy;
  }

  WEFT_KERNEL void normal_gradient(Index at, const float* means, float* gradient,
                                   float* log_std_gradient, LossTerms& term) const {
    float log_density = 0;
    float entropy = 0;
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float offset = transitions.actions[at * space.size + j] - means[j];
      gradient[j] = offset * std::exp(-space.log_std[j]);
      log_density += normal_log_density(gradient[j], space.log_std[j]);
      entropy -= normal_log_density(1, space.log_std[j]);  // The mean of z^2 is 1.
    }
    const float slope = surrogate_slope(log_density, at, term);
    WEFT_ROLLED
    for (Index j = 0; j < space.size; ++j) {
      const float z = gradient[j];
      gradient[j] = sample_weight * slope * z * std::exp(-space.log_std[j]);
      log_std_gradient[j] = sample_weight * (slope * (z * z - 1) - entropy_weight);
    }
    term.entropy = entropy;
  }
};

struct LossGradient {
  SampleLoss loss;
  Heads heads, gradients;
  float* log_std_gradients;  ///< A row for each sample.

  WEFT_KERNEL void operator()(Index n) const {
    loss.differentiate_policy(n, heads.policy + n * heads.policy_pitch,
                              gradients.policy + n * gradients.policy_pitch,
                              log_std_gradients + n * loss.space.size);
    loss.differentiate_value(n, heads.value[n * heads.value_pitch],
                             gradients.value + n * gradients.value_pitch);
  }
};

/// From the gradient's sum of squares: factor = weight * min(1, limit / norm). If the norm is not
/// finite, the factor is NaN, and so will every parameter be.
struct ClipNorm {
  double limit, weight;
  float* factor;

  WEFT_KERNEL void operator()(double squares) const {
    const double norm = std::sqrt(squares);
    *factor =
        static_cast<float>(weight * (limit > 0 && norm > limit ? limit / norm : 1) + 0 * norm);
  }
};

struct SgdStep {
  float* parameters;
  const float *gradient, *rate;

  WEFT_KERNEL void operator()(Index i) const { parameters[i] -= *rate * gradient[i]; }
};

/// Adam (Kingma and Ba, 2015). It moves 28 bytes for each parameter.
struct AdamStep {
  static constexpr float beta1 = 0.9F, beta2 = 0.999F, epsilon = 1e-5F;

  float *parameters, *means, *squares;
  const float *gradient, *gradient_scale;
  float rate;          ///< learning rate / (1 - beta1^t)
  float square_scale;  ///< 1 / (1 - beta2^t)

  static AdamStep of(const OptimizerStep& step) {
    const auto time = static_cast<double>(step.number);
    return {step.parameters,
            step.means,
            step.squares,
            step.gradient,
            step.factor,
            static_cast<float>(step.learning_rate / (1 - std::pow(double{beta1}, time))),
            static_cast<float>(1 / (1 - std::pow(double{beta2}, time)))};
  }

  WEFT_KERNEL void operator()(Index i) const {
    const float g = *gradient_scale * gradient[i];
    means[i] = flushed(beta1 * means[i] + (1 - beta1) * g);
    squares[i] = flushed(beta2 * squares[i] + (1 - beta2) * g * g);
    parameters[i] -= rate * means[i] / (std::sqrt(square_scale * squares[i]) + epsilon);
  }

  /// Without this, the moments of a dead unit would decay into subnormal numbers, which are slow.
  WEFT_KERNEL static float flushed(float value) { return magnitude(value) < 1e-30F ? 0 : value; }
};

}  // namespace weft::ppo
