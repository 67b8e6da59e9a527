// The emulator's stand-ins for cuBLAS and cuDNN catch the calls that NVIDIA's libraries forbid.
#include "emulator/libraries/libraries.hpp"
#include "support/checks.hpp"

namespace {

struct LibraryMemory {
  LibraryMemory() {
    cudaMalloc(&block, 1 << 20);
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  }
  LibraryMemory(const LibraryMemory&) = delete;
  LibraryMemory& operator=(const LibraryMemory&) = delete;
  ~LibraryMemory() {
    cudaStreamDestroy(stream);
    cudaFree(block);
  }

  [[nodiscard]] float* array(int number) const {
    return static_cast<float*>(block) + 8192 * number;
  }

  void* block = nullptr;
  cudaStream_t stream = nullptr;
  float one = 1, zero = 0;
};

}  // namespace

TEST_SUITE_BEGIN("emulator");

TEST_CASE_FIXTURE(LibraryMemory, "cuBLAS refuses short pitches, host arrays and bare captures") {
  cublasHandle_t handle = nullptr;
  cublasCreate_v2(&handle);
  cublasSetStream_v2(handle, stream);
  const auto multiplies = [&](const float* a, int lda) {
    return cublasSgemm_v2(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 3, 4, &one, a, lda, array(1), 4,
                          &zero, array(2), 2) == CUBLAS_STATUS_SUCCESS;
  };
  CHECK(multiplies(array(0), 4));
  CHECK_FALSE(multiplies(array(0), 2));
  CHECK_FALSE(multiplies(std::vector<float>(8).data(), 4));

  cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed);
  CHECK_FALSE(multiplies(array(0), 4));
  cublasSetWorkspace_v2(handle, array(3), 16 << 10);
  CHECK(multiplies(array(0), 4));
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphDestroy(graph);
  cublasDestroy_v2(handle);
}

TEST_CASE_FIXTURE(LibraryMemory, "cuDNN refuses wrong outputs, layouts and workspaces") {
  cudnnHandle_t handle = nullptr;
  cudnnTensorDescriptor_t x = nullptr;
  cudnnTensorDescriptor_t y = nullptr;
  cudnnFilterDescriptor_t w = nullptr;
  cudnnConvolutionDescriptor_t convolution = nullptr;
  cudnnCreate(&handle);
  cudnnSetStream(handle, stream);
  for (cudnnTensorDescriptor_t* tensor : {&x, &y}) cudnnCreateTensorDescriptor(tensor);
  cudnnCreateFilterDescriptor(&w);
  cudnnCreateConvolutionDescriptor(&convolution);
  cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 1, 2, 7, 9);
  cudnnSetFilter4dDescriptor(w, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC, 5, 2, 3, 3);
  cudnnSetConvolution2dDescriptor(convolution, 0, 0, 2, 2, 1, 1, CUDNN_CROSS_CORRELATION,
                                  CUDNN_DATA_FLOAT);
  const auto convolves = [&](cudnnTensorFormat_t format, int columns, int algorithm, int bytes) {
    cudnnSetTensor4dDescriptor(y, format, CUDNN_DATA_FLOAT, 1, 5, 3, columns);
    return cudnnConvolutionForward(handle, &one, x, array(0), w, array(1), convolution,
                                   cudnnConvolutionFwdAlgo_t{algorithm}, array(3), bytes, &zero, y,
                                   array(2)) == CUDNN_STATUS_SUCCESS;
  };
  CHECK(convolves(CUDNN_TENSOR_NHWC, 4, 3, 1024));
  CHECK_FALSE(convolves(CUDNN_TENSOR_NCHW, 4, 3, 1024));
  CHECK_FALSE(convolves(CUDNN_TENSOR_NHWC, 5, 3, 1024));
  CHECK_FALSE(convolves(CUDNN_TENSOR_NHWC, 4, 1, 1024));  // That one is not deterministic.
  CHECK_FALSE(convolves(CUDNN_TENSOR_NHWC, 4, 3, 16));
  cudnnDestroyConvolutionDescriptor(convolution);
  cudnnDestroyFilterDescriptor(w);
  for (cudnnTensorDescriptor_t tensor : {x, y}) cudnnDestroyTensorDescriptor(tensor);
  cudnnDestroy(handle);
}
