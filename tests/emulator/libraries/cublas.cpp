// The stand-ins for cuBLAS's product.
#include "emulator/libraries/shared.hpp"

using namespace emulator;

struct cublasContext : Handle {
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
  void* workspace = nullptr;
  std::size_t workspace_bytes = 0;
};

namespace {

template <class Body>
cublasStatus_t cublas_call(const Body& body) {
  return library_call("cuBLAS", body) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

/// op(A), where A is column-major with the leading dimension `ld`.
struct Matrix {
  const float* data;
  std::size_t ld, rows, columns;
  bool is_transposed;

  /// From A's first element to its last.
  [[nodiscard]] std::size_t extent() const { return at(rows - 1, columns - 1) + 1; }
  [[nodiscard]] std::size_t at(std::size_t row, std::size_t column) const {
    return is_transposed ? row * ld + column : column * ld + row;
  }

  void check() const {
    require(ld >= (is_transposed ? columns : rows), "a leading dimension is too small");
    require_floats(data, extent());
  }
};

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  if (libraries_are("broken")) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

// It resets the workspace.
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->workspace = nullptr;
  handle->workspace_bytes = 0;
  return cublas_call([&] { handle->set_stream(stream); });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, std::size_t bytes) {
  return cublas_call([&] {
    require_workspace(workspace, bytes);
    require(bytes >= 16 << 10, "a workspace of under 16 KiB may not be enough");
    handle->workspace = workspace;
    handle->workspace_bytes = bytes;
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->math = mode;
  return CUBLAS_STATUS_SUCCESS;
}

// C = alpha op(A) op(B) + beta C, where op(A) is m x k and op(B) is k x n.
cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
                              cublasOperation_t transb, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc) {
  if (libraries_are("refusing")) return CUBLAS_STATUS_NOT_SUPPORTED;
  return cublas_call([&] {
    handle->check_device();
    require(std::min({m, n, k, lda, ldb, ldc}) > 0, "a size is not positive");
    require(handle->workspace != nullptr || !is_capturing(handle->stream),
            "with no workspace, a captured call allocates memory in the graph");
    const auto checked = [](const float* data, std::size_t ld, std::size_t rows,
                            std::size_t columns, cublasOperation_t operation) {
      const Matrix matrix{data, ld, rows, columns, operation == CUBLAS_OP_T};
      matrix.check();
      return matrix;
    };
    const auto multiply =
        [left = checked(a, lda, m, k, transa), right = checked(b, ldb, k, n, transb),
         result = checked(c, ldc, m, n, CUBLAS_OP_N), c, scale = scalar_at(alpha),
         kept = scalar_at(beta), is_tf32 = handle->math == CUBLAS_TF32_TENSOR_OP_MATH] {
          const std::vector<float> x = read_operand(left.data, left.extent(), is_tf32);
          const std::vector<float> y = read_operand(right.data, right.extent(), is_tf32);
          for (std::size_t column = 0; column < result.columns; ++column) {
            for (std::size_t row = 0; row < result.rows; ++row) {
              float sum = 0;
              for (std::size_t i = 0; i < left.columns; ++i)
                sum += x[left.at(row, i)] * y[right.at(i, column)];
              blend(c[result.at(row, column)], scale * sum, kept);
            }
          }
        };
    handle->launch(handle->workspace, handle->workspace_bytes, multiply);
  });
}
