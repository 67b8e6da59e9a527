// Vector instructions, chosen at run time.
#pragma once

#include <weft/abi.h>

#include <cstdint>
#include <string>

#ifdef __clang__
#define WEFT_VECTORISE _Pragma("clang loop vectorize(assume_safety)")
#else
#define WEFT_VECTORISE _Pragma("GCC ivdep")
#endif

namespace weft {

/// `baseline` is what every processor of the architecture has: SSE2, or NEON. Only kernels that are
/// bound by arithmetic have code for `avx512`; the others then run as with `avx2`.
enum class Simd : std::uint8_t {
  baseline = WEFT_SIMD_BASELINE,
  avx2 = WEFT_SIMD_AVX2,
  avx512 = WEFT_SIMD_AVX512,
};

/// The best that this processor has, or what WEFT_SIMD names. Throws if that is not to be had.
Simd choose_simd();

std::string to_string(Simd simd);

/// The processor's name.
std::string processor_name();

namespace detail {

// Each compiles `body`, and everything that it calls, for one instruction set. Per-file flags would
// not do: the linker keeps one copy of a template, whichever set it was built for.

template <class Body>
[[gnu::flatten]] void run_baseline(const Body& body) {
  body();
}

#ifdef __x86_64__
template <class Body>
[[gnu::flatten, gnu::target("avx2")]] void run_avx2(const Body& body) {
  body();
}
#endif

}  // namespace detail

/// Compiles `body` for the baseline instruction set alone.
template <class Body>
void run_with_baseline(const Body& body) {
#ifdef __SANITIZE_ADDRESS__
  body();
#else
  detail::run_baseline(body);
#endif
}

template <class Body>
void run_with([[maybe_unused]] Simd simd, const Body& body) {
#if defined(__SANITIZE_ADDRESS__)
  body();  // Instrumented code does not vectorise, and flattening it takes minutes.
#elif defined(__x86_64__)
  if (simd >= Simd::avx2) {
    detail::run_avx2(body);
  } else {
    detail::run_baseline(body);
  }
#else
  detail::run_baseline(body);
#endif
}

}  // namespace weft
