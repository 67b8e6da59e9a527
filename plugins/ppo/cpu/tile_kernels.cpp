// Highway compiles this file once for each instruction set.
#include <ppo/cpu/tile_kernels.hpp>

#include <array>
#include <initializer_list>

#include <executors/cpu/highway_dispatch.hpp>
#include <executors/cpu/highway_options.hpp>

#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | WEFT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ppo/cpu/tile_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

#include <ppo/cpu/tanh-inl.hpp>

HWY_BEFORE_NAMESPACE();
namespace weft::ppo::cpu::HWY_NAMESPACE::tiles {

using Tag = hn::CappedTag<float, TileProduct::column_multiple>;
using Vector = hn::Vec<Tag>;

constexpr Index lanes = hn::MaxLanes(Tag());
constexpr int block_rows = TileProduct::row_multiple;

/// A block's sums take half of the registers, of which AVX2 has only 16.
constexpr int block_vectors = HWY_TARGET == HWY_AVX2 ? 2 : 4;

/// One vector from each row of a block.
using Strip = std::array<Vector, block_rows>;

HWY_INLINE Vector load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vector values, float* to) { hn::StoreU(values, Tag(), to); }

struct Float32 {
  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
    return hn::MulAdd(a, b, sum);
  }
};

// What becomes of a product's sums. `at` is the offset of a strip's first vector in c.

template <bool is_coarse>
struct AddBiasAndTanh {
  const float* biases;

  HWY_INLINE void operator()(const TileProduct& product, const Strip& sums, Index at,
                             Index column) const {
    const Vector bias = load(biases + column);
    WEFT_UNROLL
    for (int i = 0; i < block_rows; ++i, at += product.columns) {
      const Vector sum = hn::Add(sums[i], bias);
      store(is_coarse ? coarse_tanh(Tag(), sum) : rational_tanh(Tag(), sum), product.c + at);
    }
  }
};

struct MultiplyByTanhSlope {
  const float* y;
  float* bias_gradient;

  HWY_INLINE void operator()(const TileProduct& product, const Strip& sums, Index at,
                             Index column) const {
    Vector total = load(bias_gradient + column);
    WEFT_UNROLL
    for (int i = 0; i < block_rows; ++i, at += product.columns) {
      const Vector value = load(y + at);
      const Vector gradient = hn::Mul(sums[i], hn::NegMulAdd(value, value, hn::Set(Tag(), 1)));
      store(gradient, product.c + at);
      total = hn::Add(total, gradient);
    }
    store(total, bias_gradient + column);
  }
};

struct AddToResult {
  HWY_INLINE void operator()(const TileProduct& product, const Strip& sums, Index at,
                             Index /*column*/) const {
    WEFT_UNROLL
    for (int i = 0; i < block_rows; ++i, at += product.columns)
      store(hn::Add(load(product.c + at), sums[i]), product.c + at);
  }
};

/// Sums a block of the product in registers. With AVX-512, 16 multiply-adds take 8 loads.
template <class Factors, int vectors, class Epilogue>
HWY_INLINE void multiply_block(const TileProduct& product, Index row, Index column,
                               const Epilogue& epilogue) {
  std::array<Strip, vectors> sums;
  WEFT_UNROLL
  for (int s = 0; s < block_rows * vectors; ++s) sums[s % vectors][s / vectors] = hn::Zero(Tag());
  const float* a = product.a + row * product.row_step;
  const float* b = product.b + column;
  Index depth = product.depth;
  do {
    WEFT_UNROLL
    for (int s = 0; s < block_rows * vectors; ++s) {
      Vector& sum = sums[s % vectors][s / vectors];
      sum = Factors::multiply_add(hn::Set(Tag(), a[s / vectors * product.row_step]),
                                  load(b + s % vectors * lanes), sum);
    }
    a += product.depth_step;
    b += product.columns;
  } while (--depth > 0);
  WEFT_UNROLL
  for (int v = 0; v < vectors; ++v)
    epilogue(product, sums[v], row * product.columns + column + v * lanes, column + v * lanes);
}

/// Computes the columns from `column` on, in the widest blocks that fit. The arguments are copies,
/// so that the compiler knows that no store changes them.
template <class Factors, int vectors = block_vectors, class Epilogue>
HWY_INLINE void multiply(const TileProduct product, const Epilogue epilogue, Index column = 0) {
  for (; column + vectors * lanes <= product.columns; column += vectors * lanes) {
    for (Index row = 0; row < product.rows; row += block_rows)
      multiply_block<Factors, vectors>(product, row, column, epilogue);
  }
  if constexpr (vectors * lanes > TileProduct::column_multiple)
    multiply<Factors, vectors / 2>(product, epilogue, column);
}

template <class Factors, bool is_coarse>
void forward(const TileProduct& product, const float* biases) {
  multiply<Factors>(product, AddBiasAndTanh<is_coarse>{biases});
}

template <class Factors>
void backward(const TileProduct& product, const float* y, float* bias_gradient) {
  multiply<Factors>(product, MultiplyByTanhSlope{y, bias_gradient});
}

template <class Factors>
void accumulate(const TileProduct& product) {
  multiply<Factors>(product, AddToResult{});
}

template <class Factors, bool is_coarse>
constexpr TileProducts products{forward<Factors, is_coarse>, backward<Factors>,
                                accumulate<Factors>};

void forward_outputs(const OutputProduct& product) {
  const auto [x, weights, biases, y, rows, inputs, outputs, pitch] = product;
  for (Index output = 0; output < outputs; ++output) {
    for (Index row = 0; row < rows; row += block_rows) {
      Strip sums;
      sums.fill(hn::Zero(Tag()));
      for (Index k = 0; k < inputs; k += lanes) {
        const Vector weight = load(weights + output * inputs + k);
        WEFT_UNROLL
        for (int i = 0; i < block_rows; ++i)
          sums[i] = hn::MulAdd(load(x + (row + i) * inputs + k), weight, sums[i]);
      }
      WEFT_UNROLL
      for (int i = 0; i < block_rows; ++i)
        y[(row + i) * pitch + output] =
            hn::GetLane(hn::SumOfLanes(Tag(), sums[i])) + biases[output];
    }
  }
}

#if HWY_TARGET == HWY_AVX3
// Highway 1.0 has no target with AVX512-BF16, and a compiler does not inline an intrinsic into a
// function of another target. So its two instructions are written in assembly.

struct Bfloat16 {
  static HWY_INLINE Vector multiply_add(Vector a, Vector b, Vector sum) {
    auto raw = sum.raw;
    asm("vdpbf16ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
    return {raw};
  }
};

/// The 32 numbers in order, each rounded to the nearest bfloat16.
HWY_INLINE Vector round_to_bfloat16(Vector first, Vector second) {
  __m512 raw;
  asm("vcvtne2ps2bf16 %1, %2, %0" : "=v"(raw) : "v"(first.raw), "v"(second.raw));
  return {raw};
}

void pair_columns(const float* matrix, Index rows, Index columns, float* pairs) {
  for (Index i = 0; i < rows * columns; i += 2 * lanes)
    store(round_to_bfloat16(load(matrix + i), load(matrix + i + lanes)), pairs + i / 2);
}

void pair_rows(const float* matrix, Index rows, Index columns, float* pairs) {
  // The 16-bit indices 0, 16, 1, 17 and so on.
  const hn::RebindToSigned<Tag> words;
  const auto zip =
      hn::Add(hn::Mul(hn::Iota(words, 0), hn::Set(words, 0x10001)), hn::Set(words, lanes << 16));
  for (Index row = 0; row < rows; row += 2, matrix += 2 * columns, pairs += columns) {
    for (Index i = 0; i < columns; i += lanes) {
      const Vector both = round_to_bfloat16(load(matrix + i), load(matrix + columns + i));
      _mm512_storeu_si512(pairs + i,
                          _mm512_permutexvar_epi16(zip.raw, hn::BitCast(words, both).raw));
    }
  }
}

// Intel's processors have the instruction too, but are reported to be slower with it than without.
const Bfloat16Kernels* bfloat16_kernels() {
  static constexpr Bfloat16Kernels kernels{products<Bfloat16, true>, forward<Float32, true>,
                                           pair_columns, pair_rows};
  return __builtin_cpu_supports("avx512bf16") && __builtin_cpu_is("amd") ? &kernels : nullptr;
}
#else
const Bfloat16Kernels* bfloat16_kernels() { return nullptr; }
#endif

TileKernels table() { return {products<Float32, false>, forward_outputs, bfloat16_kernels()}; }

}  // namespace weft::ppo::cpu::HWY_NAMESPACE::tiles
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::ppo::cpu {

TileKernels TileKernels::with(Simd simd) { return WEFT_DISPATCH(simd, tiles::table)(); }

}  // namespace weft::ppo::cpu
#endif
