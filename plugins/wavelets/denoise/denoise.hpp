// Denoising. Each channel, and each of a batch, is a signal with a noise level of its own.
#pragma once

#include <wavelets/arrays/convert.hpp>
#include <wavelets/denoise/shrinkage.hpp>
#include <wavelets/transforms/arguments.hpp>

namespace weft::wavelets {

class Denoise final : public Transform {
 public:
  struct Arguments : Choices, ShrinkageOptions {
    Data input, output;

    static void describe(Schema<Arguments>& schema);
  };

  Denoise(Arguments& arguments, Context& context, Engine& engine);

  void start() override;
  Progress step() override;
  std::vector<Metric> apply() override;

 private:
  /// All that one run holds.
  struct Run {
    Layout whole;   ///< Of the input.
    Layout single;  ///< Of one signal in it.
    Tensor input;   ///< Those rows of it that hold this rank's signals, or parts of them.
    Mapping back;
    DeviceTensor output;  ///< Like the input, without alpha.
    Tensor alpha{};       ///< Of the same rows as the input, if some pixels are erased.
    std::unique_ptr<Shrinkage> shrinkage{};
    DeviceTensor result{};  ///< Of one signal, unless that goes straight into the output.
    Index signals = 0;
    Index done = 0;  ///< Steps: a cycle of a signal each.
  };

  [[nodiscard]] Layout choose_layout() const;
  void run_cycle(Index index, Index cycle);
  [[nodiscard]] std::vector<Metric> measure() const;

  Arguments& arguments_;
  Context& context_;
  Engine& engine_;
  SingleProcess alone_;
  std::unique_ptr<Run> run_;
};

}  // namespace weft::wavelets
