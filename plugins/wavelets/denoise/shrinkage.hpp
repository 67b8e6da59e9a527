// Wavelet shrinkage of one signal: transform, pull the details towards zero, and transform back.
#pragma once

#include <wavelets/denoise/holes.hpp>
#include <wavelets/transforms/cascade.hpp>

namespace weft::wavelets {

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
            const ShrinkageOptions& options, double scale, bool corrects_inverse);

  [[nodiscard]] DeviceTensor allocate_result() const { return cascade_.allocate_signal(); }

  /// Takes a whole signal in host memory, and its alpha if some pixels are erased.
  void load_signal(const Tensor& whole, const Tensor& alpha);

  /// Puts the signal's holes back into this rank's rows of the result, in host memory.
  void restore_holes(const Tensor& result) const;

  /// The shifts that a signal is shrunk at.
  [[nodiscard]] Index cycles() const { return volume(Shape(layout_.rank(), options_.shifts + 1)); }

  /// After the last cycle, `result` has this rank's rows, with no holes. It is in the executor's
  /// memory.
  void run_cycle(Index cycle, const Tensor& result);

  [[nodiscard]] const Findings& findings() const { return findings_; }

 private:
  [[nodiscard]] bool has_holes() const { return static_cast<bool>(filled_.view); }

  /// `filled` is `signal` with its holes filled, or no tensor if it has none.
  void shrink_once(const Tensor& signal, const Tensor& filled, const Tensor& result);
  void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts, double weight,
            bool adds);

  [[nodiscard]] double estimate_sigma(const Tensor& signal, const Tensor& filled);
  [[nodiscard]] std::optional<double> threshold_for(std::size_t band, double sigma);
  double keep_largest(double fraction);

  Engine& engine_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  const ShrinkageOptions& options_;
  double scale_;
  bool corrects_inverse_;
  Cascade cascade_;
  Pyramid pyramid_;
  Holes holes_;
  DeviceTensor signal_, filled_;  // If there are holes, they are NaN in the first.
  Findings findings_;
};

}  // namespace weft::wavelets
