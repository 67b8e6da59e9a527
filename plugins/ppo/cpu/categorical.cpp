// Highway compiles this file once for each instruction set.
#include <ppo/cpu/categorical.hpp>

#include <array>

#include <executors/cpu/highway_dispatch.hpp>
#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ppo/cpu/categorical.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::ppo::cpu::HWY_NAMESPACE::categorical {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 16>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag());

/// Samples are copied into columns a block at a time. Those past the last hold zeros.
constexpr Index block_size = 64;
using Column = std::array<float, block_size>;
using Columns = std::array<Column, CategoricalKernels::max_choices>;

HWY_INLINE Vector splat(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector load(const Column& column, Index at) { return hn::LoadU(Tag(), &column[at]); }
HWY_INLINE void store(Vector values, Column& column, Index at) {
  hn::StoreU(values, Tag(), &column[at]);
}

/// The distributions of a block of samples. Highway's Exp() turns a NaN into 0, but a logit that is
/// NaN still has the log probability NaN.
struct Softmax {
  Index choices;
  Columns probabilities, log_probabilities;

  HWY_NOINLINE Softmax(const Heads& heads, Interval samples, Index size) : choices(size) {
    for (Index i = 0; i < choices; ++i) {
      log_probabilities[i].fill(0);
      const float* logits = heads.policy + samples.begin * heads.policy_pitch + i;
      for (Index n = 0; n < samples.size(); ++n)
        log_probabilities[i][n] = logits[n * heads.policy_pitch];
    }
    for (Index at = 0; at < samples.size(); at += lanes) normalize(at);
  }

  HWY_INLINE void normalize(Index at) {
    Vector largest = load(log_probabilities[0], at);
    for (Index i = 1; i < choices; ++i) largest = hn::Max(largest, load(log_probabilities[i], at));
    Vector total = splat(0);
    for (Index i = 0; i < choices; ++i) {
      const Vector shifted = hn::Sub(load(log_probabilities[i], at), largest);
      const Vector weight = hn::Exp(Tag(), shifted);
      store(shifted, log_probabilities[i], at);
      store(weight, probabilities[i], at);
      total = hn::Add(total, weight);
    }
    const Vector log_total = hn::Log(Tag(), total);
    for (Index i = 0; i < choices; ++i) {
      store(hn::Sub(load(log_probabilities[i], at), log_total), log_probabilities[i], at);
      store(hn::Div(load(probabilities[i], at), total), probabilities[i], at);
    }
  }

  /// Counts the choices whose cumulative probability is at most `unit`.
  [[nodiscard]] HWY_INLINE Vector sample(Vector unit, Index at) const {
    Vector choice = splat(0);
    for (Index i = 0; i + 1 < choices; ++i) {
      unit = hn::Sub(unit, load(probabilities[i], at));
      choice = hn::Add(choice, hn::IfThenElseZero(hn::Ge(unit, splat(0)), splat(1)));
    }
    return choice;
  }
};

void sample_block(const ActionSampling& sampling, const Heads& heads, Interval rows, Index first) {
  const ActionSampler& sampler = sampling.sampler;
  const Softmax policy(heads, rows, sampler.space.size);
  Column units{}, choices;
  for (Index n = 0; n < rows.size(); ++n)
    units[n] = random_unit(sampler.seed, sampler.global_offset + first + n);
  for (Index at = 0; at < rows.size(); at += lanes)
    store(policy.sample(load(units, at), at), choices, at);
  for (Index n = 0; n < rows.size(); ++n) {
    const auto choice = static_cast<std::int32_t>(choices[n]);
    static_cast<std::int32_t*>(sampler.actions)[first + n] = choice;
    sampler.drawn[first + n] = choices[n];
    sampling.log_probabilities[first + n] = policy.log_probabilities[choice][n];
    sampling.values[first + n] = heads.value[(rows.begin + n) * heads.value_pitch];
  }
}

void sample_actions(const ActionSampling& sampling, const Heads& heads, Interval environments) {
  const Index count = environments.size();
  for (Index row = 0; row < count; row += block_size)
    sample_block(sampling, heads, {row, lesser(row + block_size, count)}, environments.begin + row);
}

/// The loss of a block of samples.
struct BlockLoss {
  const ClippedLoss& loss;
  Interval rows;
  Softmax policy;
  Column actions{}, advantages{}, log_ratios{}, value_errors;
  Column policy_losses, entropies, kls, clip_fractions;
  Columns logit_gradients;

  HWY_INLINE BlockLoss(const ClippedLoss& of, const Heads& heads, Interval samples)
      : loss(of), rows(samples), policy(heads, samples, of.space.size) {
    const Transitions& stored = loss.transitions;
    for (Index n = 0; n < rows.size(); ++n) {
      const Index at = loss.samples[rows.begin + n];
      actions[n] = stored.actions[at];
      advantages[n] = stored.advantages[at];
      log_ratios[n] = policy.log_probabilities[static_cast<Index>(actions[n])][n] -
                      stored.log_probabilities[at];
      value_errors[n] = heads.value[(rows.begin + n) * heads.value_pitch] - stored.targets[at];
    }
    for (Index at = 0; at < rows.size(); at += lanes) differentiate(surrogate_slope(at), at);
  }

  /// The derivative of the clipped surrogate by the action's log probability.
  HWY_INLINE Vector surrogate_slope(Index at) {
    const auto [mean, scale] = *loss.advantage_scaling;
    const Vector advantage = hn::Mul(hn::Sub(load(advantages, at), splat(mean)), splat(scale));
    const Vector log_ratio = load(log_ratios, at);
    // Exp() is right only up to 104, and overflows before that.
    const Vector ratio = hn::Exp(Tag(), hn::Min(log_ratio, splat(100)));
    const Vector clipped = hn::Min(hn::Max(ratio, splat(1 - loss.clip)), splat(1 + loss.clip));
    const Vector gain = hn::Mul(ratio, advantage), clipped_gain = hn::Mul(clipped, advantage);
    const auto is_flat = hn::Lt(clipped_gain, gain);
    store(hn::Neg(hn::IfThenElse(is_flat, clipped_gain, gain)), policy_losses, at);
    store(hn::Sub(hn::Sub(ratio, splat(1)), log_ratio), kls, at);
    store(hn::IfThenZeroElse(hn::Eq(clipped, ratio), splat(1)), clip_fractions, at);
    return hn::IfThenZeroElse(is_flat, hn::Neg(gain));
  }

  /// dL/dlogit = slope ([taken] - p) + entropy_weight p (log p + entropy)
  HWY_INLINE void differentiate(Vector slope, Index at) {
    Vector entropy = splat(0);
    for (Index i = 0; i < policy.choices; ++i) {
      entropy = hn::NegMulAdd(load(policy.probabilities[i], at),
                              load(policy.log_probabilities[i], at), entropy);
    }
    store(entropy, entropies, at);
    for (Index i = 0; i < policy.choices; ++i) {
      const Vector p = load(policy.probabilities[i], at);
      const auto is_taken = hn::Eq(load(actions, at), splat(static_cast<float>(i)));
      const Vector surrogate = hn::Mul(slope, hn::Sub(hn::IfThenElseZero(is_taken, splat(1)), p));
      const Vector bonus = hn::Mul(p, hn::Add(load(policy.log_probabilities[i], at), entropy));
      const Vector sum = hn::MulAdd(splat(loss.entropy_weight), bonus, surrogate);
      store(hn::Mul(splat(loss.sample_weight), sum), logit_gradients[i], at);
    }
  }

  HWY_INLINE void write(const Heads& gradients) const {
    for (Index i = 0; i < policy.choices; ++i) {
      float* to = gradients.policy + rows.begin * gradients.policy_pitch + i;
      for (Index n = 0; n < rows.size(); ++n)
        to[n * gradients.policy_pitch] = logit_gradients[i][n];
    }
    const float value_slope = loss.sample_weight * loss.value_weight * 2;
    LossTerms* terms = loss.terms + loss.samples.range.begin + rows.begin;
    for (Index n = 0; n < rows.size(); ++n) {
      const float error = value_errors[n];
      gradients.value[(rows.begin + n) * gradients.value_pitch] = value_slope * error;
      terms[n] = {policy_losses[n], error * error, entropies[n], kls[n], clip_fractions[n]};
    }
  }
};

void loss_gradient(const ClippedLoss& loss, const Heads& heads, const Heads& gradients) {
  const Index count = loss.samples.range.size();
  for (Index row = 0; row < count; row += block_size)
    BlockLoss(loss, heads, {row, lesser(row + block_size, count)}).write(gradients);
}

CategoricalKernels table() { return {sample_actions, loss_gradient}; }

}  // namespace weft::ppo::cpu::HWY_NAMESPACE::categorical
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::ppo::cpu {

CategoricalKernels CategoricalKernels::with(Simd simd) {
  return WEFT_DISPATCH(simd, categorical::table)();
}

}  // namespace weft::ppo::cpu
#endif
