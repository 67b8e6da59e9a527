// The one file that sees cuBLAS.
#pragma once

#include <numerics/linear/matmul.hpp>

#include <limits>

#include <executors/gpu/libraries/vendor_library.cuh>

#if defined(WEFT_CUBLAS) && defined(__CUDACC__)
#include <cublas_v2.h>
#endif

namespace weft::gpu {

#ifdef WEFT_CUBLAS

class Cublas {
 public:
  Cublas(const Device& device, Arena& arena) : device_(device), arena_(arena) {}
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() {
    if (handle_ != nullptr) destroy_(handle_);
  }

  /// The sizes that NVIDIA recommends.
  [[nodiscard]] Index workspace_bytes() const {
    return device_.properties().major >= 9 ? 32 << 20 : 4 << 20;
  }

  /// Returns false, and names the cause in the report, if cuBLAS cannot do it.
  bool try_matmul(const Product& product) {
    if (!library_.open("libcublas", CUBLAS_VER_MAJOR, [&](const Library& file) { start(file); }))
      return false;
    const Index longest = greater(greater(product.m, product.n), product.k);
    const cublasStatus_t status =
        longest > std::numeric_limits<int>::max() ? CUBLAS_STATUS_NOT_SUPPORTED : multiply(product);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
      library_.note_fallback("refuses some shapes");
      return false;
    }
    library_.check(status, "multiply");
    return true;
  }

 private:
  void start(const Library& file) {
    sgemm_ = WEFT_FUNCTION(file, cublasSgemm_v2);
    set_workspace_ = WEFT_FUNCTION(file, cublasSetWorkspace_v2);
    set_math_mode_ = WEFT_FUNCTION(file, cublasSetMathMode);
    destroy_ = WEFT_FUNCTION(file, cublasDestroy_v2);
    cublasHandle_t handle = nullptr;
    library_.check(WEFT_FUNCTION(file, cublasCreate_v2)(&handle), "create a handle");
    handle_ = handle;
    library_.check(WEFT_FUNCTION(file, cublasSetStream_v2)(
                       handle_, static_cast<cudaStream_t>(device_.stream())),
                   "take the stream");
  }

  cublasStatus_t multiply(const Product& product) {
    // Without a workspace of ours, cuBLAS would put an allocation into each graph.
    const Buffer<std::byte> workspace(arena_, workspace_bytes());
    device_.announce();
    library_.check(set_workspace_(handle_, workspace.data(), workspace.size()), "take a workspace");
    library_.check(set_math_mode_(handle_, product.allows_tf32 ? CUBLAS_TF32_TENSOR_OP_MATH
                                                               : CUBLAS_DEFAULT_MATH),
                   "set its precision");
    // cuBLAS is column-major, so it sees the transpose of each matrix: c' = b' a'.
    const auto operation = [](const Factor& factor) {
      return factor.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    const float one = 1;
    const float zero = 0;
    return sgemm_(handle_, operation(product.b), operation(product.a), product.n, product.m,
                  product.k, &one, product.b.data, product.b_pitch(), product.a.data,
                  product.a_pitch(), &zero, product.c, product.n);
  }

  const Device& device_;
  Arena& arena_;
  VendorLibrary library_{device_, "cuBLAS", "WEFT_NO_CUBLAS", "products"};
  cublasHandle_t handle_ = nullptr;
  decltype(&cublasSgemm_v2) sgemm_ = nullptr;
  decltype(&cublasSetWorkspace_v2) set_workspace_ = nullptr;
  decltype(&cublasSetMathMode) set_math_mode_ = nullptr;
  decltype(&cublasDestroy_v2) destroy_ = nullptr;
};

#else

class Cublas {
 public:
  Cublas(const Device& device, Arena& /*arena*/)
      : library_(device, "cuBLAS", "WEFT_NO_CUBLAS", "products") {}

  [[nodiscard]] Index workspace_bytes() const { return 0; }
  bool try_matmul(const Product& /*product*/) { return library_.open_absent(); }

 private:
  VendorLibrary library_;
};

#endif

}  // namespace weft::gpu
