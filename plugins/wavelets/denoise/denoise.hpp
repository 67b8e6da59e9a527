// Denoising. Each channel, and each of a batch, is a signal with a noise level of its own.
#pragma once

#include <wavelets/arrays/convert.hpp>
#include <wavelets/denoise/shrinkage.hpp>
#include <wavelets/transforms/options.hpp>

namespace weft::wavelets {

class Denoise final : public Transform {
 public:
  struct Arguments : TransformOptions, ShrinkageOptions {
    Data input, output;

    static void describe(Schema<Arguments>& schema);
  };

  Denoise(Arguments& arguments, Context& context, Kernels& kernels);

  void start() override;
  Progress step() override;
  void publish() override;
  std::vector<Metric> apply() override;

 private:
  /// What start() finds out about the input.
  struct Setup {
    Layout layout;
    weft_dtype dtype;
    ScaleAndClip to_input_units;
    bool has_transparency;
    bool corrects_inverse;
  };

  /// The state of one run.
  struct Run {
    Kernels& kernels;
    Setup setup;
    Layout single;        ///< The layout of one signal.
    DeviceTensor output;  ///< This rank's rows, with alpha.
    Tensor input{};       ///< The rows that hold this rank's signals, without alpha.
    Tensor denoised{};    ///< `output` without alpha.
    Tensor alpha{};       ///< The same rows as `input`, if some pixels are transparent.
    std::unique_ptr<Shrinkage> shrinkage{};
    DeviceTensor result{};    ///< One signal's result, unless it goes straight into the output.
    DeviceTensor snapshot{};  ///< The copy of an unfinished output that was published last.
    Index steps = 0;          ///< Each step is one shift of one signal.
    Index steps_done = 0;
  };

  [[nodiscard]] Layout choose_layout() const;
  [[nodiscard]] Setup choose_setup() const;
  [[nodiscard]] std::unique_ptr<Run> start_run(Kernels& kernels, const Setup& setup);
  static void run_step(Run& run);
  [[nodiscard]] std::vector<Metric> final_metrics() const;

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  SingleProcess alone_;
  std::unique_ptr<Run> run_;
};

}  // namespace weft::wavelets
