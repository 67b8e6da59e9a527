// The one file that sees cuDNN.
#pragma once

#include <numerics/learning/convolution.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <memory>

#include <executors/gpu/libraries/vendor_library.cuh>

#if defined(WEFT_CUDNN) && defined(__CUDACC__)
#include <cudnn.h>
#endif

namespace weft::gpu {

#ifdef WEFT_CUDNN

// A member that is the function of that name in the Library `file`.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define WEFT_CUDNN_MEMBER(name) decltype(&::name) name = file.function<decltype(::name)>(#name)

class Cudnn {
 public:
  Cudnn(const Device& device, Arena& arena) : device_(device), arena_(arena) {}

  /// Returns false, and names the cause in the report, if cuDNN cannot do it with a workspace of at
  /// most `most_bytes`.
  bool try_convolve(const ConvolutionPass& pass, Index most_bytes) {
    if (!library_.open("libcudnn", CUDNN_MAJOR, [&](const Library& file) { start(file); }))
      return false;
    device_.activate();
    Plan& plan = plan_for(pass, most_bytes);
    if (plan.algorithm >= 0) {
      const Buffer<std::byte> workspace(arena_, static_cast<Index>(plan.workspace_bytes));
      device_.announce();
      if (is_supported(run(pass, plan, workspace.data()), "convolve")) return true;
      plan.algorithm = -1;
    }
    const Convolution& shape = pass.shape;
    library_.note_fallback(concat("refuses windows of ", shape.window.rows, 'x',
                                  shape.window.columns, 'x', shape.window.channels, " at stride ",
                                  shape.stride));
    return false;
  }

 private:
  struct Functions {
    Library file;
    WEFT_CUDNN_MEMBER(cudnnCreate);
    WEFT_CUDNN_MEMBER(cudnnDestroy);
    WEFT_CUDNN_MEMBER(cudnnSetStream);
    WEFT_CUDNN_MEMBER(cudnnCreateTensorDescriptor);
    WEFT_CUDNN_MEMBER(cudnnSetTensor4dDescriptor);
    WEFT_CUDNN_MEMBER(cudnnDestroyTensorDescriptor);
    WEFT_CUDNN_MEMBER(cudnnCreateFilterDescriptor);
    WEFT_CUDNN_MEMBER(cudnnSetFilter4dDescriptor);
    WEFT_CUDNN_MEMBER(cudnnDestroyFilterDescriptor);
    WEFT_CUDNN_MEMBER(cudnnCreateConvolutionDescriptor);
    WEFT_CUDNN_MEMBER(cudnnSetConvolution2dDescriptor);
    WEFT_CUDNN_MEMBER(cudnnSetConvolutionMathType);
    WEFT_CUDNN_MEMBER(cudnnDestroyConvolutionDescriptor);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionForwardAlgorithm_v7);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionForwardWorkspaceSize);
    WEFT_CUDNN_MEMBER(cudnnConvolutionForward);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionBackwardDataAlgorithm_v7);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionBackwardDataWorkspaceSize);
    WEFT_CUDNN_MEMBER(cudnnConvolutionBackwardData);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionBackwardFilterAlgorithm_v7);
    WEFT_CUDNN_MEMBER(cudnnGetConvolutionBackwardFilterWorkspaceSize);
    WEFT_CUDNN_MEMBER(cudnnConvolutionBackwardFilter);
  };

  template <class Handle>
  using Object = std::unique_ptr<std::remove_pointer_t<Handle>, cudnnStatus_t (*)(Handle)>;

  /// The descriptors of one pass on one shape, and the algorithm that was chosen for them.
  struct Plan {
    Object<cudnnTensorDescriptor_t> x, y;
    Object<cudnnFilterDescriptor_t> w;
    Object<cudnnConvolutionDescriptor_t> convolution;
    int algorithm = -1;  ///< -1 if there is none.
    std::size_t workspace_bytes = 0;
  };

  static constexpr std::size_t most_plans = 1024;

  template <class Handle>
  Object<Handle> make(cudnnStatus_t (*create)(Handle*), cudnnStatus_t (*destroy)(Handle)) const {
    Handle handle = nullptr;
    library_.check(create(&handle), "create an object");
    return {handle, destroy};
  }

  void start(const Library& file) {
    api_ = std::make_unique<Functions>(Functions{file});
    handle_ = make(api_->cudnnCreate, api_->cudnnDestroy);
    library_.check(api_->cudnnSetStream(handle_.get(), static_cast<cudaStream_t>(device_.stream())),
                   "take the stream");
  }

  /// Throws for any failure but a refusal.
  bool is_supported(cudnnStatus_t status, const char* action) const {
    if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) return false;
    library_.check(status, action);
    return true;
  }

  Plan& plan_for(const ConvolutionPass& pass, Index most_bytes) {
    const auto& [input, window, stride, output] = pass.shape;
    const std::array<Index, 10> key{pass.kind,     pass.allows_tf32, pass.count,  input.rows,
                                    input.columns, input.channels,   window.rows, window.columns,
                                    stride,        output.channels};
    if (const auto known = plans_.find(key); known != plans_.end()) return known->second;
    if (plans_.size() == most_plans) plans_.clear();
    Plan plan{
        make(api_->cudnnCreateTensorDescriptor, api_->cudnnDestroyTensorDescriptor),
        make(api_->cudnnCreateTensorDescriptor, api_->cudnnDestroyTensorDescriptor),
        make(api_->cudnnCreateFilterDescriptor, api_->cudnnDestroyFilterDescriptor),
        make(api_->cudnnCreateConvolutionDescriptor, api_->cudnnDestroyConvolutionDescriptor)};
    if (describe(pass, plan)) choose_algorithm(pass.kind, plan, most_bytes);
    return plans_.emplace(key, std::move(plan)).first->second;
  }

  /// Returns false if a tensor is too large for cuDNN.
  bool describe(const ConvolutionPass& pass, const Plan& plan) const {
    const Convolution& shape = pass.shape;
    if (pass.count * greater(shape.input.size(), shape.output.size()) >
        std::numeric_limits<int>::max())
      return false;
    const auto check = [&](cudnnStatus_t status) { library_.check(status, "take a shape"); };
    for (const auto& [tensor, image] :
         {std::pair{plan.x.get(), shape.input}, std::pair{plan.y.get(), shape.output}}) {
      check(api_->cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT,
                                             pass.count, image.channels, image.rows,
                                             image.columns));
    }
    check(api_->cudnnSetFilter4dDescriptor(plan.w.get(), CUDNN_DATA_FLOAT, CUDNN_TENSOR_NHWC,
                                           shape.output.channels, shape.window.channels,
                                           shape.window.rows, shape.window.columns));
    check(api_->cudnnSetConvolution2dDescriptor(plan.convolution.get(), 0, 0, shape.stride,
                                                shape.stride, 1, 1, CUDNN_CROSS_CORRELATION,
                                                CUDNN_DATA_FLOAT));
    // cuDNN's default math allows TF32.
    check(api_->cudnnSetConvolutionMathType(
        plan.convolution.get(), pass.allows_tf32 ? CUDNN_DEFAULT_MATH : CUDNN_FMA_MATH));
    return true;
  }

  void choose_algorithm(ConvolutionPass::Kind kind, Plan& plan, Index most_bytes) const {
    // Takes the first deterministic algorithm in cuDNN's ranking whose workspace fits. The ranking
    // comes from heuristics and not from timings, so that each run makes the same choice.
    const auto choose = [&](auto ranking, auto rank, auto measure, auto a, auto b, auto result) {
      int count = 0;
      const cudnnStatus_t status = rank(handle_.get(), a, b, plan.convolution.get(), result,
                                        std::ssize(ranking), &count, ranking.data());
      if (!is_supported(status, "rank its algorithms")) return;
      for (int i = 0; i < count && plan.algorithm < 0; ++i) {
        if (ranking[i].status == CUDNN_STATUS_SUCCESS &&
            ranking[i].determinism == CUDNN_DETERMINISTIC &&
            measure(handle_.get(), a, b, plan.convolution.get(), result, ranking[i].algo,
                    &plan.workspace_bytes) == CUDNN_STATUS_SUCCESS &&
            plan.workspace_bytes <= static_cast<std::size_t>(most_bytes))
          plan.algorithm = ranking[i].algo;
      }
    };
    constexpr int most = 16;  // cuDNN lists each algorithm with and without tensor cores.
    if (kind == ConvolutionPass::forward) {
      choose(std::array<cudnnConvolutionFwdAlgoPerf_t, most>{},
             api_->cudnnGetConvolutionForwardAlgorithm_v7,
             api_->cudnnGetConvolutionForwardWorkspaceSize, plan.x.get(), plan.w.get(),
             plan.y.get());
    } else if (kind == ConvolutionPass::backward_data) {
      choose(std::array<cudnnConvolutionBwdDataAlgoPerf_t, most>{},
             api_->cudnnGetConvolutionBackwardDataAlgorithm_v7,
             api_->cudnnGetConvolutionBackwardDataWorkspaceSize, plan.w.get(), plan.y.get(),
             plan.x.get());
    } else {
      choose(std::array<cudnnConvolutionBwdFilterAlgoPerf_t, most>{},
             api_->cudnnGetConvolutionBackwardFilterAlgorithm_v7,
             api_->cudnnGetConvolutionBackwardFilterWorkspaceSize, plan.x.get(), plan.y.get(),
             plan.w.get());
    }
  }

  cudnnStatus_t run(const ConvolutionPass& pass, const Plan& plan, void* workspace) const {
    const float one = 1;
    const float zero = 0;
    if (pass.kind == ConvolutionPass::forward) {
      return api_->cudnnConvolutionForward(
          handle_.get(), &one, plan.x.get(), pass.input, plan.w.get(), pass.weights,
          plan.convolution.get(), static_cast<cudnnConvolutionFwdAlgo_t>(plan.algorithm), workspace,
          plan.workspace_bytes, &zero, plan.y.get(), pass.result);
    }
    if (pass.kind == ConvolutionPass::backward_data) {
      return api_->cudnnConvolutionBackwardData(
          handle_.get(), &one, plan.w.get(), pass.weights, plan.y.get(), pass.output,
          plan.convolution.get(), static_cast<cudnnConvolutionBwdDataAlgo_t>(plan.algorithm),
          workspace, plan.workspace_bytes, &zero, plan.x.get(), pass.result);
    }
    return api_->cudnnConvolutionBackwardFilter(
        handle_.get(), &one, plan.x.get(), pass.input, plan.y.get(), pass.output,
        plan.convolution.get(), static_cast<cudnnConvolutionBwdFilterAlgo_t>(plan.algorithm),
        workspace, plan.workspace_bytes, &zero, plan.w.get(), pass.result);
  }

  const Device& device_;
  Arena& arena_;
  VendorLibrary library_{device_, "cuDNN", "WEFT_NO_CUDNN", "convolutions"};
  std::unique_ptr<Functions> api_;
  Object<cudnnHandle_t> handle_{nullptr, nullptr};
  std::map<std::array<Index, 10>, Plan> plans_;
};

#undef WEFT_CUDNN_MEMBER

#else

class Cudnn {
 public:
  Cudnn(const Device& device, Arena& /*arena*/)
      : library_(device, "cuDNN", "WEFT_NO_CUDNN", "convolutions") {}

  bool try_convolve(const ConvolutionPass& /*pass*/, Index /*most_bytes*/) {
    return library_.open_absent();
  }

 private:
  VendorLibrary library_;
};

#endif

}  // namespace weft::gpu
