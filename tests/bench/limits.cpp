#include "bench/limits.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "bench/noise.hpp"
#include "bench/table.hpp"

namespace weft::bench {
namespace {

using Copy = void (*)(const float* from, float* to, Index count);

void copy_plainly(const float* from, float* to, Index count) {
  std::memcpy(to, from, count * sizeof(float));
}

#ifdef __x86_64__
[[gnu::target("avx")]] void stream_32_bytes(const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += 8) _mm256_stream_ps(to + i, _mm256_load_ps(from + i));
  _mm_sfence();
}

[[gnu::target("avx512f")]] void stream_64_bytes(const float* from, float* to, Index count) {
  for (Index i = 0; i < count; i += 16) _mm512_stream_ps(to + i, _mm512_load_ps(from + i));
  _mm_sfence();
}
#endif

double time_copy(Copy copy, const Tensor& from, const Tensor& to, int threads) {
  const Index lines = from.size() / 16;
  return seconds_of([&] {
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread) {
      const Index first = lines * thread / threads * 16;
      copy(from.data<float>() + first, to.data<float>() + first,
           lines * (thread + 1) / threads * 16 - first);
    }
  });
}

/// The bytes that a copy reads and writes in a second.
double bytes_per_second(int threads) {
  const Noise from({8192, 8192});
  const Noise to({8192, 8192});
  return 2 * static_cast<double>(from.bytes()) /
         std::ranges::min(medians_of(copies(from.tensor(), to.tensor(), threads), 11));
}

/// Chains of x = a x + b in registers, enough of them to fill every unit. Returns the operations.
template <class Vector>
[[gnu::always_inline]] inline double multiply_and_add() {
  constexpr int rounds = 10'000'000;
  volatile float opaque = 0.5F;
  const Vector half = Vector{} + opaque;
  std::array<Vector, 12> chains{};
  for (Vector& x : chains) x += opaque;
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Vector& x : chains) x = x * half + half;
  }
  for (const Vector& x : chains) opaque = x[0] + x[sizeof(x) / sizeof(float) - 1];
  return 2.0 * rounds * sizeof(chains) / sizeof(float);
}

using Floats4 = float __attribute__((vector_size(16)));

#ifdef __x86_64__
using Floats8 = float __attribute__((vector_size(32)));
using Floats16 = float __attribute__((vector_size(64)));

[[gnu::target("fma")]] double multiply_and_add_8() { return multiply_and_add<Floats8>(); }
[[gnu::target("avx512f")]] double multiply_and_add_16() { return multiply_and_add<Floats16>(); }
#endif

double multiply_and_add_widest() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) return multiply_and_add_16();
  if (__builtin_cpu_supports("fma")) return multiply_and_add_8();
#endif
  return multiply_and_add<Floats4>();
}

double operations_per_second(int threads) {
  double best = 0;
  for (int round = 0; round < 11; ++round) {
    double operations = 0;
    const Stopwatch stopwatch;
#pragma omp parallel num_threads(threads) reduction(+ : operations)
    operations += multiply_and_add_widest();
    best = std::max(best, operations / stopwatch.seconds());
  }
  return best;
}

}  // namespace

std::vector<double> medians_of(const std::vector<Rival>& rivals, int rounds) {
  std::vector<std::vector<double>> times(rivals.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < rivals.size(); ++i) times[i].push_back(rivals[i]());
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), [](const auto& each) { return median(each); });
  return medians;
}

std::vector<Rival> copies(const Tensor& from, const Tensor& to, int threads) {
  std::vector<Rival> ways;
  const auto add = [&](Copy copy) {
    ways.emplace_back([=] { return time_copy(copy, from, to, threads); });
  };
  add(copy_plainly);
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx")) add(stream_32_bytes);
  if (__builtin_cpu_supports("avx512f")) add(stream_64_bytes);
#endif
  return ways;
}

void print_against_limits(const std::vector<Counted>& works, int threads) {
  const double memory = bytes_per_second(threads);
  const double arithmetic = operations_per_second(threads);
  print_header(concat("Against the machine's limits: ", std::lround(memory / 1e9),
                      " GB/s in a copy, and ", std::lround(arithmetic / 1e9), " GFLOP/s"),
               "Work", "Weft, ms", "Memory alone, ms", "Arithmetic alone, ms", "Times the larger");
  for (const auto& [name, seconds, bytes, operations] : works) {
    print_row(name, 1e3 * seconds, 1e3 * bytes / memory, 1e3 * operations / arithmetic,
              seconds / std::max(bytes / memory, operations / arithmetic));
  }
}

}  // namespace weft::bench
