// Highway compiles this file once for each instruction set.
#include <ppo/cpu/vectors.hpp>

#include <array>
#include <initializer_list>

#include <executors/cpu/highway_dispatch.hpp>
#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ppo/cpu/vectors.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <ppo/cpu/tanh-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace weft::ppo::cpu::HWY_NAMESPACE {

template <class Tag>
HWY_INLINE void tanh_at(Tag tag, float* values, const float* biases) {
  const auto sum = hn::Add(hn::LoadU(tag, values), hn::LoadU(tag, biases));
  hn::StoreU(rational_tanh(tag, sum), tag, values);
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

template <class T>
struct Strided {
  T* data;
  Index row_step, column_step;

  T& operator()(Index row, Index column) const {
    return data[row * row_step + column * column_step];
  }
  [[nodiscard]] Strided transposed() const { return {data, column_step, row_step}; }
};

/// c = a b, where the rows of b are dense: each row of c is a weighted sum of them.
struct RowCombination {
  Strided<const float> a;
  const float* b;
  Strided<float> c;
  Index m, n, k;

  template <int rows, int vectors, class Tag>
  HWY_INLINE void block(Tag tag, Index row, Index column) const {
    constexpr Index lanes = hn::MaxLanes(Tag());
    std::array<hn::Vec<Tag>, std::size_t{rows} * vectors> sums;
    sums.fill(hn::Zero(tag));
    for (Index i = 0; i < k; ++i) {
      WEFT_UNROLL
      for (int s = 0; s < rows * vectors; ++s) {
        sums[s] = hn::MulAdd(hn::Set(tag, a(row + s / vectors, i)),
                             hn::LoadU(tag, b + i * n + column + s % vectors * lanes), sums[s]);
      }
    }
    WEFT_UNROLL
    for (int s = 0; s < rows * vectors; ++s) {
      float* to = &c(row + s / vectors, column + s % vectors * lanes);
      if (c.column_step == 1) {
        hn::StoreU(sums[s], tag, to);
      } else {
        std::array<float, lanes> scattered;
        hn::StoreU(sums[s], tag, scattered.data());
        WEFT_ROLLED
        for (Index lane = 0; lane < lanes; ++lane) to[lane * c.column_step] = scattered[lane];
      }
    }
  }

  /// Computes the columns from `column` on that fill whole blocks. Returns the first one left over.
  template <int rows, int vectors, class Tag>
  [[nodiscard]] HWY_INLINE Index strips(Tag tag, Index column) const {
    constexpr Index width = vectors * hn::MaxLanes(Tag());
    for (; column + width <= n; column += width) {
      Index row = 0;
      for (; row + rows <= m; row += rows) block<rows, vectors>(tag, row, column);
      for (; row < m; ++row) block<1, vectors>(tag, row, column);
    }
    return column;
  }

  HWY_NOINLINE void run() const {
    const RowCombination own =
        *this;  // A copy, so that the compiler knows that no store changes it.
    const hn::CappedTag<float, 16> wide;
    const Index rest = own.strips<4, 1>(wide, own.strips<2, 4>(wide, 0));
    static_cast<void>(own.strips<1, 1>(hn::CappedTag<float, 1>(), rest));
  }
};

HWY_INLINE float dot(const float* a, const float* b, Index count) {
  const hn::ScalableTag<float> tag;
  const auto lanes = static_cast<Index>(hn::Lanes(tag));
  auto sums = hn::Zero(tag);
  Index i = 0;
  for (; i + lanes <= count; i += lanes)
    sums = hn::MulAdd(hn::LoadU(tag, a + i), hn::LoadU(tag, b + i), sums);
  float sum = hn::GetLane(hn::SumOfLanes(tag, sums));
  for (; i < count; ++i) sum += a[i] * b[i];
  return sum;
}

bool multiply_if_thin(const Product& product) {
  constexpr Index thin = 8;
  const auto [a, b, c, m, n, k, allows_tf32] = product;
  const Strided<const float> left{a.data, a.is_transposed ? 1 : k, a.is_transposed ? m : 1};
  const Strided<float> result{c, n, 1};
  if (a.is_transposed && !b.is_transposed && n <= thin && n < m) {  // c' = b' a'
    RowCombination{{b.data, 1, n}, a.data, result.transposed(), n, m, k}.run();
  } else if (!b.is_transposed && lesser(m, k) <= thin) {
    RowCombination{left, b.data, result, m, n, k}.run();
  } else if (b.is_transposed && !a.is_transposed && n <= thin) {
    for (Index row = 0; row < m; ++row) {
      for (Index column = 0; column < n; ++column)
        result(row, column) = dot(a.data + row * k, b.data + column * k, k);
    }
  } else {
    return false;
  }
  return true;
}

Vectors table() { return {add_and_tanh, multiply_if_thin}; }

}  // namespace weft::ppo::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::ppo::cpu {

Vectors Vectors::with(Simd simd) { return WEFT_DISPATCH(simd, table)(); }

}  // namespace weft::ppo::cpu
#endif
