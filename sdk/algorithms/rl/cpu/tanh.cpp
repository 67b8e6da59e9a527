// Highway compiles this file once for each instruction set.
#include <algorithms/rl/cpu/tanh.hpp>

#include <initializer_list>

#ifndef __x86_64__
#define HWY_COMPILE_ONLY_STATIC
#endif
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#define HWY_IS_DEBUG_BUILD 0  // Its assertions are all that would need its library.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/rl/cpu/tanh.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace weft::rl::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// x P(x^2) / Q(x^2), fitted to tanh from 0 to where it is cut off.
template <class Tag>
HWY_INLINE void tanh_at(Tag tag, float* values, const float* biases) {
  const auto sum = hn::Add(hn::LoadU(tag, values), hn::LoadU(tag, biases));
  const auto limit = hn::Set(tag, 8.0F);
  const auto x = hn::IfThenElse(hn::Gt(hn::Abs(sum), limit), hn::CopySignToAbs(limit, sum), sum);
  const auto square = hn::Mul(x, x);
  auto p = hn::Set(tag, 1.52091015e-08F);
  auto q = hn::Set(tag, 8.51384698e-07F);
  for (const float term : {2.18796486e-05F, 0.00357069494F, 0.134437397F, 1.0F})
    p = hn::MulAdd(p, square, hn::Set(tag, term));
  for (const float term : {0.000340980943F, 0.026161015F, 0.467770666F, 1.0F})
    q = hn::MulAdd(q, square, hn::Set(tag, term));
  hn::StoreU(hn::Div(hn::Mul(x, p), q), tag, values);
}

void add_and_tanh(float* values, const float* biases, Index rows, Index columns) {
  const hn::ScalableTag<float> wide;
  const auto lanes = static_cast<Index>(hn::Lanes(wide));
  for (Index row = 0; row < rows; ++row, values += columns) {
    Index i = 0;
    for (; i + lanes <= columns; i += lanes) tanh_at(wide, values + i, biases + i);
    for (; i < columns; ++i) tanh_at(hn::CappedTag<float, 1>(), values + i, biases + i);
  }
}

}  // namespace weft::rl::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void weft::rl::cpu::add_and_tanh([[maybe_unused]] Simd simd, float* values, const float* biases,
                                 Index rows, Index columns) {
  auto* chosen = HWY_STATIC_DISPATCH(add_and_tanh);
#if HWY_TARGETS & HWY_AVX2
  if (simd >= Simd::avx2) chosen = N_AVX2::add_and_tanh;
#endif
#if HWY_TARGETS & HWY_AVX3
  if (simd >= Simd::avx512) chosen = N_AVX3::add_and_tanh;
#endif
  chosen(values, biases, rows, columns);
}
#endif
