// Statistics of arrays and bands, which may be divided among ranks.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <wavelets/arrays/convert.hpp>

#include <map>

namespace weft::wavelets {

/// The least and the greatest of the finite numbers in an array.
struct ValueRange {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool are_all_whole = true;  ///< False also if there is a NaN or an infinity.

  void operator+=(const ValueRange& other);
};

ValueRange range_of(const Tensor& array);

/// The PSNR in decibels. The peak is the full scale of integers, or the range of floats.
double peak_signal_to_noise(Communicator& ranks, const Tensor& original, const Tensor& result);

/// Order statistics of the finite, non-zero magnitudes in some bands, by radix selection. Nothing
/// is sorted or moved: each pass over the bands finds one byte of the answer.
class RankedMagnitudes {
 public:
  RankedMagnitudes(Kernels& kernels, Communicator& ranks, std::vector<Tensor> bands);

  [[nodiscard]] Index count() const { return count_; }

  struct Ranked {
    double value;
    Index smaller;  ///< How many magnitudes are smaller than `value`.
  };

  /// The magnitude of that rank. The least has rank 0.
  Ranked at(Index rank);

  /// It is 0 if there are no magnitudes.
  double median();

 private:
  const RadixDigit::Histogram& counts(RadixDigit digit);

  Kernels& kernels_;
  Communicator& ranks_;
  std::vector<Tensor> bands_;
  int bits_;
  std::map<std::pair<int, std::uint64_t>, RadixDigit::Histogram> known_;
  Index count_ = 0;
};

}  // namespace weft::wavelets
