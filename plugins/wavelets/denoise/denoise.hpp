// Denoising. Each channel, and each of a batch, is a signal with a noise level of its own.
// Many short signals go through the kernels together, and long ones one at a time.
#pragma once

#include <wavelets/arrays/convert.hpp>
#include <wavelets/denoise/channel_denoiser.hpp>
#include <wavelets/denoise/shrinkage.hpp>

namespace weft::wavelets {

class Denoise final : public Transform {
 public:
  struct Arguments : DenoiseOptions {
    Data input, output;

    static void describe(Schema<Arguments>& schema);
    [[nodiscard]] double core_seconds() const;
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
    bool stays_on_device;  ///< Whether the output does.
    Index channels;        ///< The signals that are denoised together: 3 colours, or 1.
  };

  /// The state of one run. Each step is one shift of one signal or of one batch on each rank, or
  /// the three colours of a picture.
  struct Run {
    Kernels& kernels;
    Communicator& ranks;  ///< Those that share this rank's signals.
    Setup setup;
    DeviceTensor output;  ///< This rank's rows, with alpha.
    Tensor input{};       ///< The rows that hold this rank's signals, without alpha.
    Tensor denoised{};    ///< `output` without alpha.
    Loading loading{};
    Signals places{};  ///< The signals of `denoised`.
    Signals noise_maps{};
    Index batch_size = 1;  ///< It is 1 if the signals are not batched.
    std::unique_ptr<Shrinkage> shrinkage{};
    NoisySignals noisy{};
    DeviceTensor result{};    ///< The result of a step, unless it goes straight into the output.
    DeviceTensor snapshot{};  ///< The copy of an unfinished output that was published last.
    MeanMetrics metrics{};
    Index steps = 0, steps_done = 0;
  };

  [[nodiscard]] Index count_joint_channels(const Layout& layout) const;
  void check_photon_counts() const;
  [[nodiscard]] bool needs_input_on_host(const Layout& layout) const;
  [[nodiscard]] Setup choose_setup(const Layout& layout) const;
  [[nodiscard]] std::unique_ptr<Run> start_run(Kernels& kernels, const Setup& setup);
  void prepare_shrinkage(Run& run, Communicator& ranks, const Shape& shape) const;
  void run_step(Run& run);
  void denoise_signal(Run& run, Index index, Index cycle) const;
  void denoise_channels(Run& run, Index first) const;
  void denoise_batches(Run& run, Index round, Index cycle);
  [[nodiscard]] static Tensor place_of(const Run& run, Index index);
  [[nodiscard]] static DeviceTensor result_for(const Run& run, Index index);
  static void deliver_signal(const Run& run, const NoisySignals& noisy, const DeviceTensor& result,
                             Index index);
  static void finish_on_device(const Run& run, const NoisySignals& noisy,
                               const DeviceTensor& result);
  static void deliver_batches(const Run& run, Index round, const Tensor& own);
  [[nodiscard]] static Interval batch_of(const Run& run, Index round, int rank);
  [[nodiscard]] Index cycles(const Run& run) const {
    return arguments_.cycles(run.setup.layout.rank());
  }
  [[nodiscard]] std::vector<Metric> final_metrics() const;

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  SingleProcess alone_;
  DeviceTensor downloaded_input_;
  std::unique_ptr<Run> run_;
};

}  // namespace weft::wavelets
