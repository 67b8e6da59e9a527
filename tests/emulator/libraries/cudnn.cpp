// The stand-ins for cuDNN's convolutions.
#include <array>

#include "emulator/libraries/shared.hpp"

using namespace emulator;

struct cudnnContext : Handle {};

/// A tensor or a filter. Its sizes are in the order n or k, c, h, w, and are 0 until it is set.
struct Layout {
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  std::ptrdiff_t n = 0, c = 0, h = 0, w = 0;

  [[nodiscard]] std::size_t size() const { return n * c * h * w; }
  [[nodiscard]] std::ptrdiff_t channel_stride() const {
    return format == CUDNN_TENSOR_NHWC ? 1 : h * w;
  }
  /// The place of channel 0 of a pixel.
  [[nodiscard]] std::ptrdiff_t at(std::ptrdiff_t image, std::ptrdiff_t row,
                                  std::ptrdiff_t column) const {
    return image * c * h * w + (row * w + column) * (format == CUDNN_TENSOR_NHWC ? c : 1);
  }
};

struct cudnnTensorStruct : Layout {};
struct cudnnFilterStruct : Layout {};

struct cudnnConvolutionStruct {
  int u = 0, v = 0;
  bool flips = false;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
};

namespace {

template <class Body>
cudnnStatus_t cudnn_call(const Body& body) {
  return library_call("cuDNN", body) ? CUDNN_STATUS_SUCCESS : CUDNN_STATUS_BAD_PARAM;
}

template <class T>
cudnnStatus_t create(T** object) {
  *object = new T;
  return CUDNN_STATUS_SUCCESS;
}

template <class T>
cudnnStatus_t destroy(T* object) {
  delete object;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t set_layout(Layout& layout, const Layout& given) {
  return cudnn_call([&] {
    require(given.n > 0 && given.c > 0 && given.h > 0 && given.w > 0, "a size is not positive");
    require(given.size() < std::size_t{1} << 31U, "a tensor has too many elements");
    layout = given;
  });
}

/// The descriptors of one call.
struct Problem {
  enum Kind : std::uint8_t { forward, backward_data, backward_filter };

  Problem(Kind pass, const Handle* own, const Layout* input, const Layout* filter,
          const Layout* output, const cudnnConvolutionStruct* how)
      : kind(pass), handle(*own), x(*input), w(*filter), y(*output), convolution(*how) {}

  void check() const {
    handle.check_device();
    require(x.n > 0 && w.n > 0 && y.n > 0 && convolution.u > 0, "a descriptor is not set");
    require(x.c == w.c && y.c == w.n && x.n == y.n, "the channels or the images do not match");
    require(w.h <= x.h && w.w <= x.w && y.h == 1 + (x.h - w.h) / convolution.u &&
                y.w == 1 + (x.w - w.w) / convolution.v,
            "the output has the wrong size");
    require(w.format == CUDNN_TENSOR_NCHW ||
                (x.format == CUDNN_TENSOR_NHWC && y.format == CUDNN_TENSOR_NHWC),
            "a filter in NHWC needs tensors in NHWC");
  }

  /// The two operands, and the result.
  [[nodiscard]] std::array<Layout, 3> arrays() const {
    if (kind == forward) return {x, w, y};
    return kind == backward_data ? std::array{w, y, x} : std::array{x, y, w};
  }

  /// Calls add(place in x, in w, in y) for each term of the convolution.
  template <class Add>
  void for_each_term(const Add& add) const {
    for (std::ptrdiff_t pixel = 0; pixel < y.n * y.h * y.w; ++pixel) {
      const std::ptrdiff_t image = pixel / (y.h * y.w);
      const std::ptrdiff_t row = pixel / y.w % y.h;
      const std::ptrdiff_t column = pixel % y.w;
      for (std::ptrdiff_t tap = 0; tap < w.h * w.w; ++tap) {
        const std::ptrdiff_t seen = convolution.flips ? w.h * w.w - 1 - tap : tap;
        const std::ptrdiff_t from =
            x.at(image, row * convolution.u + seen / w.w, column * convolution.v + seen % w.w);
        for (std::ptrdiff_t k = 0; k < w.n; ++k) {
          const std::ptrdiff_t weight = w.at(k, 0, tap);
          const std::ptrdiff_t to = y.at(image, row, column) + k * y.channel_stride();
          for (std::ptrdiff_t c = 0; c < w.c; ++c)
            add(from + c * x.channel_stride(), weight + c * w.channel_stride(), to);
        }
      }
    }
  }

  Kind kind;
  Handle handle;
  Layout x, w, y;
  cudnnConvolutionStruct convolution;
};

// The algorithms, in their ranking. A caller has to pass over all but the last.
enum Algorithm : std::uint8_t { unsupported, atomic, greedy, plain, algorithm_count };

std::size_t workspace_of(const Problem& problem, int algorithm) {
  return algorithm == greedy ? total_memory : problem.y.size() * sizeof(float);
}

template <class Id>
cudnnStatus_t rank(const Problem& problem, int wanted, int* returned,
                   EmulatedPerformance<Id>* ranking) {
  return cudnn_call([&] {
    problem.check();
    require(wanted > 0, "no algorithm is asked for");
    *returned = std::min<int>(wanted, algorithm_count);
    for (int i = 0; i < *returned; ++i) {
      const bool refuses = i == unsupported || libraries_are("refusing");
      ranking[i] = {static_cast<Id>(i),
                    refuses ? CUDNN_STATUS_NOT_SUPPORTED_SHAPE : CUDNN_STATUS_SUCCESS,
                    i == atomic ? CUDNN_NON_DETERMINISTIC : CUDNN_DETERMINISTIC};
    }
  });
}

cudnnStatus_t measure(const Problem& problem, int algorithm, std::size_t* bytes) {
  return cudnn_call([&] {
    problem.check();
    *bytes = workspace_of(problem, algorithm);
  });
}

/// result = alpha * (the pass on a and b) + beta * result
struct Operands {
  const void *alpha, *a, *b, *beta;
  void *result, *workspace;
  std::size_t workspace_bytes;
};

void compute(const Problem& problem, const Operands& given, float alpha, float beta) {
  const auto [first, second, third] = problem.arrays();
  const bool is_tf32 = problem.convolution.math != CUDNN_FMA_MATH;
  const std::vector<float> a = read_operand(given.a, first.size(), is_tf32);
  const std::vector<float> b = read_operand(given.b, second.size(), is_tf32);
  std::vector<float> sums(third.size());
  if (problem.kind == Problem::forward) {
    problem.for_each_term([&](auto x, auto w, auto y) { sums[y] += a[x] * b[w]; });
  } else if (problem.kind == Problem::backward_data) {
    problem.for_each_term([&](auto x, auto w, auto y) { sums[x] += a[w] * b[y]; });
  } else {
    problem.for_each_term([&](auto x, auto w, auto y) { sums[w] += a[x] * b[y]; });
  }
  for (std::size_t i = 0; i < sums.size(); ++i)
    blend(static_cast<float*>(given.result)[i], alpha * sums[i], beta);
}

cudnnStatus_t convolve(const Problem& problem, int algorithm, const Operands& given) {
  return cudnn_call([&] {
    problem.check();
    require(algorithm == plain, "that algorithm is not supported, or does not repeat its results");
    const auto [first, second, third] = problem.arrays();
    require_floats(given.a, first.size());
    require_floats(given.b, second.size());
    require_floats(given.result, third.size());
    require(given.workspace_bytes >= workspace_of(problem, algorithm),
            "the workspace is too small");
    require_workspace(given.workspace, given.workspace_bytes);
    problem.handle.launch(given.workspace, given.workspace_bytes,
                          [=, alpha = scalar_at(given.alpha), beta = scalar_at(given.beta)] {
                            compute(problem, given, alpha, beta);
                          });
  });
}

}  // namespace

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  return libraries_are("broken") ? CUDNN_STATUS_NOT_INITIALIZED : create(handle);
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) { return destroy(handle); }

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  return cudnn_call([&] { handle->set_stream(stream); });
}

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* tensor) {
  return create(tensor);
}
cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t tensor) {
  return destroy(tensor);
}
cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t tensor, cudnnTensorFormat_t format,
                                         cudnnDataType_t /*type*/, int n, int c, int h, int w) {
  return set_layout(*tensor, {format, n, c, h, w});
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* filter) {
  return create(filter);
}
cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t filter) {
  return destroy(filter);
}
cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t filter, cudnnDataType_t /*type*/,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return set_layout(*filter, {format, k, c, h, w});
}

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* convolution) {
  return create(convolution);
}
cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t convolution) {
  return destroy(convolution);
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t convolution, int pad_h,
                                              int pad_w, int u, int v, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t /*type*/) {
  return cudnn_call([&] {
    require(u > 0 && v > 0, "a stride is not positive");
    require(pad_h == 0 && pad_w == 0 && dilation_h == 1 && dilation_w == 1,
            "the emulator has no padding and no dilation");
    *convolution = {u, v, mode == CUDNN_CONVOLUTION};
  });
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t convolution,
                                          cudnnMathType_t math) {
  convolution->math = math;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetConvolutionForwardAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t y, int wanted, int* returned,
    cudnnConvolutionFwdAlgoPerf_t* ranking) {
  return rank({Problem::forward, handle, x, w, y, convolution}, wanted, returned, ranking);
}

cudnnStatus_t cudnnGetConvolutionForwardWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnFilterDescriptor_t w,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t y,
    cudnnConvolutionFwdAlgo_t algorithm, std::size_t* bytes) {
  return measure({Problem::forward, handle, x, w, y, convolution}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionForward(cudnnHandle_t handle, const void* alpha,
                                      cudnnTensorDescriptor_t x, const void* a,
                                      cudnnFilterDescriptor_t w, const void* b,
                                      cudnnConvolutionDescriptor_t convolution,
                                      cudnnConvolutionFwdAlgo_t algorithm, void* workspace,
                                      std::size_t bytes, const void* beta,
                                      cudnnTensorDescriptor_t y, void* result) {
  return convolve({Problem::forward, handle, x, w, y, convolution}, algorithm,
                  {alpha, a, b, beta, result, workspace, bytes});
}

cudnnStatus_t cudnnGetConvolutionBackwardDataAlgorithm_v7(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t x, int wanted, int* returned,
    cudnnConvolutionBwdDataAlgoPerf_t* ranking) {
  return rank({Problem::backward_data, handle, x, w, y, convolution}, wanted, returned, ranking);
}

cudnnStatus_t cudnnGetConvolutionBackwardDataWorkspaceSize(
    cudnnHandle_t handle, cudnnFilterDescriptor_t w, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnTensorDescriptor_t x,
    cudnnConvolutionBwdDataAlgo_t algorithm, std::size_t* bytes) {
  return measure({Problem::backward_data, handle, x, w, y, convolution}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardData(cudnnHandle_t handle, const void* alpha,
                                           cudnnFilterDescriptor_t w, const void* a,
                                           cudnnTensorDescriptor_t y, const void* b,
                                           cudnnConvolutionDescriptor_t convolution,
                                           cudnnConvolutionBwdDataAlgo_t algorithm, void* workspace,
                                           std::size_t bytes, const void* beta,
                                           cudnnTensorDescriptor_t x, void* result) {
  return convolve({Problem::backward_data, handle, x, w, y, convolution}, algorithm,
                  {alpha, a, b, beta, result, workspace, bytes});
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterAlgorithm_v7(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t w, int wanted, int* returned,
    cudnnConvolutionBwdFilterAlgoPerf_t* ranking) {
  return rank({Problem::backward_filter, handle, x, w, y, convolution}, wanted, returned, ranking);
}

cudnnStatus_t cudnnGetConvolutionBackwardFilterWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t x, cudnnTensorDescriptor_t y,
    cudnnConvolutionDescriptor_t convolution, cudnnFilterDescriptor_t w,
    cudnnConvolutionBwdFilterAlgo_t algorithm, std::size_t* bytes) {
  return measure({Problem::backward_filter, handle, x, w, y, convolution}, algorithm, bytes);
}

cudnnStatus_t cudnnConvolutionBackwardFilter(cudnnHandle_t handle, const void* alpha,
                                             cudnnTensorDescriptor_t x, const void* a,
                                             cudnnTensorDescriptor_t y, const void* b,
                                             cudnnConvolutionDescriptor_t convolution,
                                             cudnnConvolutionBwdFilterAlgo_t algorithm,
                                             void* workspace, std::size_t bytes, const void* beta,
                                             cudnnFilterDescriptor_t w, void* result) {
  return convolve({Problem::backward_filter, handle, x, w, y, convolution}, algorithm,
                  {alpha, a, b, beta, result, workspace, bytes});
}
