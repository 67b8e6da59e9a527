// tanh on Highway's vectors. The guard lets it be included once for each instruction set.
#if defined(WEFT_PPO_CPU_TANH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef WEFT_PPO_CPU_TANH_INL
#undef WEFT_PPO_CPU_TANH_INL
#else
#define WEFT_PPO_CPU_TANH_INL
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::ppo::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Limits the magnitude of x. A NaN stays a NaN.
template <class Tag>
HWY_INLINE hn::Vec<Tag> clamp(Tag tag, hn::Vec<Tag> x, float magnitude) {
  const auto limit = hn::Set(tag, magnitude);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  return hn::Min(limit, hn::Max(hn::Neg(limit), x));  // These return a NaN that comes second.
#else
  return hn::IfThenElse(hn::Gt(hn::Abs(x), limit), hn::CopySignToAbs(limit, x), x);
#endif
}

/// tanh(x) to within 4e-7, as the rational function x P(x^2) / Q(x^2), which is fitted from 0 to 8.
template <class Tag>
HWY_INLINE hn::Vec<Tag> rational_tanh(Tag tag, hn::Vec<Tag> argument) {
  const auto x = clamp(tag, argument, 8);
  const auto square = hn::Mul(x, x);
  auto p = hn::Set(tag, 1.52091015e-08F);
  auto q = hn::Set(tag, 8.51384698e-07F);
  for (const float term : {2.18796486e-05F, 0.00357069494F, 0.134437397F, 1.0F})
    p = hn::MulAdd(p, square, hn::Set(tag, term));
  for (const float term : {0.000340980943F, 0.026161015F, 0.467770666F, 1.0F})
    q = hn::MulAdd(q, square, hn::Set(tag, term));
  return hn::Div(hn::Mul(x, p), q);
}

/// The same to within 6e-5, which is enough beside bfloat16's rounding. It is fitted from 0 to 5.
template <class Tag>
HWY_INLINE hn::Vec<Tag> coarse_tanh(Tag tag, hn::Vec<Tag> argument) {
  const auto x = clamp(tag, argument, 5);
  const auto square = hn::Mul(x, x);
  auto p = hn::Set(tag, 0.000671830152F);
  auto q = hn::Set(tag, 0.0128363503F);
  for (const float term : {0.102491632F, 1.0F}) p = hn::MulAdd(p, square, hn::Set(tag, term));
  for (const float term : {0.435558966F, 1.0F}) q = hn::MulAdd(q, square, hn::Set(tag, term));
  return hn::Div(hn::Mul(x, p), q);
}

}  // namespace weft::ppo::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
