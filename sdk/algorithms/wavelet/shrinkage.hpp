// Wavelet shrinkage of one signal: transform, pull the details towards zero, and transform back.
#pragma once

#include <algorithms/wavelet/cascade.hpp>

namespace weft::wavelet {

enum class Method : std::uint8_t { bayes, visu };

struct ShrinkageOptions {
  Method method = Method::bayes;
  Threshold threshold = Threshold::soft;
  std::optional<double> sigma;
  std::optional<double> keep;
  int shifts = 0;
};

/// Means over all the signals and shifts so far.
struct Findings {
  double sigma = 0, kept = 0;
  Index count = 0;

  void include(const Findings& more);
};

class Shrinkage {
 public:
  /// The layout runs along every axis. Samples are multiplied by `scale` on their way in.
  Shrinkage(Engine& engine, Communicator& ranks, const Layout& layout, weft_dtype dtype,
            const ShrinkageOptions& options, double scale);

  [[nodiscard]] DeviceTensor allocate_result() const { return cascade_.allocate_signal(); }

  /// From a whole signal in host memory to this rank's rows in the executor's. Returns whether the
  /// signal has holes; the result has none.
  bool apply(const Tensor& whole, const Tensor& result);

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  /// `filled` is `signal` with its holes filled, or no tensor if it has none.
  void shrink_once(const Tensor& signal, const Tensor& filled, const Tensor& result);
  void spin_cycles(const Tensor& signal, const Tensor& filled, const Tensor& result);
  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds);

  [[nodiscard]] double estimate_sigma();
  [[nodiscard]] std::optional<double> threshold_for(std::size_t band, double sigma);
  double keep_largest(double fraction);

  Engine& engine_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  const ShrinkageOptions& options_;
  double scale_;
  Cascade cascade_;
  Pyramid pyramid_;
  Findings findings_;
};

}  // namespace weft::wavelet
