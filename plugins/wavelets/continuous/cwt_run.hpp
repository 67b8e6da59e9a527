// One run of the continuous transform on one rank, which has some of the scales.
#pragma once

#include <wavelets/arrays/signals.hpp>
#include <wavelets/continuous/mean_power.hpp>
#include <wavelets/continuous/scale_filters.hpp>

namespace weft::wavelets::continuous {

class CwtRun {
 public:
  enum class Keeping : std::uint8_t { nothing, on_host, on_device };

  struct Request {
    Tensor input;  ///< In host memory.
    Interval rows;
    int ranks;
    Keeping keeping;  ///< What becomes of the coefficients.
    bool draws;
    double largest = 0;  ///< The largest finite magnitude in the input.
  };

  /// Coefficients can stay on a device only if nothing is drawn or missing.
  CwtRun(Kernels& kernels, const Setup& setup, const Request& request);

  /// Computes the next piece.
  void step();

  [[nodiscard]] double fraction_done() const {
    return static_cast<double>(done_) / static_cast<double>(pieces_.count());
  }

  /// This rank's rows. If the run is unfinished they are a copy, with zeros for what is to come.
  [[nodiscard]] DeviceTensor coefficients() const;

  [[nodiscard]] const std::optional<MeanPower>& power() const { return power_; }

 private:
  /// A run of samples that are not finite, in one of a piece's signals.
  struct Gap {
    Index signal;
    Interval samples;
  };

  [[nodiscard]] bool writes_in_place() const {
    return request_.keeping == (kernels_.is_host() ? Keeping::on_host : Keeping::on_device);
  }

  /// The place of the piece in `coefficients_`, as a matrix with a row for each scale.
  [[nodiscard]] Tensor place_of(const Piece& piece) const;

  std::vector<Gap> load(const Piece& piece);
  Tensor bring_to_host(const Piece& piece, const Tensor& results);
  void mark_gaps(const std::vector<Gap>& gaps, const Piece& piece, const Stretch& stretch,
                 const Tensor& results) const;

  Kernels& kernels_;
  const Setup& setup_;
  Request request_;
  Signals signals_;
  Pieces pieces_;
  ScaleFilters filters_;
  DeviceTensor coefficients_;
  DeviceTensor samples_, host_samples_, results_, host_results_;  // Those of one piece.
  std::vector<std::complex<double>> means_;                       // Of the piece's whole signals.
  std::optional<MeanPower> power_;
  Index done_ = 0;
};

}  // namespace weft::wavelets::continuous
