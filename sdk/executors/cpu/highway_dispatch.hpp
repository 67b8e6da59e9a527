// Chooses among the versions of a function that Highway has compiled for each instruction set.
#pragma once

#include <executors/cpu/simd.hpp>

#include <type_traits>

namespace weft {

/// The widest version that `simd` allows. A version that was not compiled is null.
template <class Function>
Function* version_for(Simd simd, Function* baseline, std::type_identity_t<Function*> avx2,
                      std::type_identity_t<Function*> avx512) {
  if (simd >= Simd::avx512 && avx512 != nullptr) return avx512;
  return simd >= Simd::avx2 && avx2 != nullptr ? avx2 : baseline;
}

}  // namespace weft

/// `name` is the function's name within HWY_NAMESPACE. Use the macro under `#if HWY_ONCE`.
#define WEFT_DISPATCH(simd, name)                                              \
  ::weft::version_for(simd, &HWY_STATIC_DISPATCH(name), HWY_CHOOSE_AVX2(name), \
                      HWY_CHOOSE_AVX3(name))
