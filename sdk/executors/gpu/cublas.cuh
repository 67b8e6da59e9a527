// The one file that sees cuBLAS. It is loaded when first needed, so that operations run on a
// machine that has only a driver.
#pragma once

#include <numerics/linear/matmul.hpp>

#include <executors/gpu/device.cuh>

#ifdef WEFT_CUBLAS
#include <weft/sdk/library.hpp>

#include <cublas_v2.h>
#include <cstdlib>
#include <limits>

namespace weft::gpu {

class Cublas {
 public:
  Cublas() = default;
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() {
    if (handle_ != nullptr) destroy_(handle_);
  }

  /// Returns false, and does nothing, if cuBLAS cannot be loaded or WEFT_NO_CUBLAS is set.
  bool try_matmul(const Device& device, const Product& product) {
    static const Library library({concat("libcublas.so.", CUBLAS_VER_MAJOR)});
    static const bool is_usable = library && std::getenv("WEFT_NO_CUBLAS") == nullptr;
    if (!is_usable ||
        greater(greater(product.m, product.n), product.k) > std::numeric_limits<int>::max())
      return false;
    device.activate();
    if (handle_ == nullptr) {
      sgemm_ = WEFT_FUNCTION(library, cublasSgemm_v2);
      destroy_ = WEFT_FUNCTION(library, cublasDestroy_v2);
      require(WEFT_FUNCTION(library, cublasCreate_v2)(&handle_));
      require(WEFT_FUNCTION(library, cublasSetStream_v2)(
          handle_, static_cast<cudaStream_t>(device.stream())));
    }
    // cuBLAS is column-major, so it sees the transpose of each matrix: c' = b' a'.
    const auto operation = [](const Factor& factor) {
      return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    const float one = 1;
    const float zero = 0;
    require(sgemm_(handle_, operation(product.b), operation(product.a), product.n, product.m,
                   product.k, &one, product.b.data, product.b_pitch(), product.a.data,
                   product.a_pitch(), &zero, product.c, product.n));
    return true;
  }

 private:
  static void require(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS)
      throw Error(
          concat("cuBLAS failed with status ", status, "; WEFT_NO_CUBLAS=1 does without it"));
  }

  cublasHandle_t handle_ = nullptr;
  decltype(&cublasSgemm_v2) sgemm_ = nullptr;
  decltype(&cublasDestroy_v2) destroy_ = nullptr;
};

}  // namespace weft::gpu

#else

namespace weft::gpu {

struct Cublas {
  bool try_matmul(const Device& /*device*/, const Product& /*product*/) { return false; }
};

}  // namespace weft::gpu

#endif
