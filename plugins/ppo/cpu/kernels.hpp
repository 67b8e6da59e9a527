// The kernels of the family cpu: a worker for each thread, with layers from oneDNN and Highway.
#pragma once

#include <executors/cpu/executor.hpp>

#include <ppo/cpu/categorical.hpp>
#include <ppo/cpu/distinct_windows.hpp>
#include <ppo/cpu/fused_pass.hpp>
#include <ppo/cpu/onednn.hpp>
#include <ppo/cpu/vectors.hpp>
#include <ppo/kernels_on.hpp>

#include <exception>
#include <list>
#include <map>

namespace weft::ppo::cpu {

/// Runs its layers on the calling thread.
class WorkerKernels : public KernelsOn<CpuExecutor> {
 public:
  using KernelsOn::KernelsOn;

  void load_libraries() override { onednn(); }
  void measure_scratch(Arena& /*arena*/, const Layer& /*layer*/, Index /*count*/) override {}

  void allow_bfloat16(bool is_allowed) override { allows_bfloat16_ = is_allowed; }

  std::unique_ptr<Pass> fused_pass(Arena& arena, const Architecture& architecture,
                                   Index /*largest_batch*/) override {
    if (!FusedPass::takes(architecture, executor().simd())) return nullptr;
    return std::make_unique<FusedPass>(arena, *this, architecture, executor().simd(),
                                       allows_bfloat16_);
  }

  void sample_actions(const ActionSampling& sampling, const Heads& heads,
                      Interval environments) override {
    if (CategoricalKernels::is_plain_choice(sampling.sampler.space, sampling.sampler.masks) &&
        CategoricalKernels::is_for_rollout(sampling)) {
      categorical_.sample_actions(sampling, heads, environments);
    } else {
      KernelsOn::sample_actions(sampling, heads, environments);
    }
  }

  void loss_gradient(const ClippedLoss& loss, const Heads& heads, const Heads& gradients,
                     float* log_std_gradients) override {
    if (CategoricalKernels::is_plain_choice(loss.space, loss.transitions.masks)) {
      categorical_.loss_gradient(loss, heads, gradients);
    } else {
      KernelsOn::loss_gradient(loss, heads, gradients, log_std_gradients);
    }
  }

 protected:
  void multiply(const Product& product) override {
    if (!vectors_.multiply_if_thin(product)) onednn().matmul(product);
  }

  void activate(const BiasAndActivation& what, Index rows) override {
    if (what.activation == Activation::tanh) {
      vectors_.add_and_tanh(what.values, what.biases, rows, what.channels);
    } else {
      KernelsOn::activate(what, rows);
    }
  }

  void apply_weights(const Layer& layer, const float* weights, const LayerBatch& batch) override {
    if (layer.is_dense()) {
      KernelsOn::apply_weights(layer, weights, batch);
      return;
    }
    DistinctWindows& windows = windows_[layer.weights];
    windows.find(layer, batch);
    if (windows.are_grouped()) {
      windows.convolve(onednn(), weights, batch);
    } else {
      onednn().convolve(layer, weights, batch);
    }
  }

  void apply_weights_backward(const Layer& layer, const float* weights, const LayerBatch& batch,
                              float* weight_gradient) override {
    if (layer.is_dense()) {
      KernelsOn::apply_weights_backward(layer, weights, batch, weight_gradient);
      return;
    }
    if (DistinctWindows& windows = windows_[layer.weights]; windows.are_grouped()) {
      windows.differentiate_weights(onednn(), batch, weight_gradient);
    } else {
      onednn().differentiate_weights(layer, batch, weight_gradient);
    }
    if (batch.input_gradient != nullptr) onednn().differentiate_input(layer, weights, batch);
  }

 private:
  OneDnn& onednn() {
    if (!onednn_) onednn_ = OneDnn::load();
    return *onednn_;
  }

  Vectors vectors_ = Vectors::with(executor().simd());
  CategoricalKernels categorical_ = CategoricalKernels::with(executor().simd());
  bool allows_bfloat16_ = false;
  std::unique_ptr<OneDnn> onednn_;
  std::map<Index, DistinctWindows> windows_;  // Those of each layer, by the offset of its weights.
};

/// Has a worker for each thread of the backend's team. Its own kernels run on the whole team.
class TeamKernels final : public WorkerKernels {
 public:
  TeamKernels(CpuExecutor& ex, const Context& context) : WorkerKernels(ex, context) {
    for (int i = 0; i < ex.team().size(); ++i) {
      CpuExecutor& serial =
          executors_.emplace_back(context, std::make_unique<SerialTeam>(), ex.simd());
      workers_.push_back(std::make_unique<WorkerKernels>(serial, context));
    }
  }

  [[nodiscard]] Index worker_count() const override { return std::ssize(workers_); }
  Kernels& worker(Index index) override { return *workers_[index]; }

  void allow_bfloat16(bool is_allowed) override {
    for (const auto& worker : workers_) worker->allow_bfloat16(is_allowed);
  }

  // A team's tasks must not throw, so an exception is carried to the calling thread.
  void run_workers(Index count, const std::function<void(Index)>& work) override {
    std::vector<std::exception_ptr> failures(count);
    executor().team().run(count, [&](Index index) {
      try {
        work(index);
      } catch (...) {
        failures[index] = std::current_exception();
      }
    });
    for (const std::exception_ptr& failure : failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }

 private:
  std::list<CpuExecutor> executors_;
  std::vector<std::unique_ptr<WorkerKernels>> workers_;
};

}  // namespace weft::ppo::cpu
