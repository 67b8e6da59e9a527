// Figures about arrays and bands, which may be spread over ranks.
#pragma once

#include <weft/sdk/ranks/collectives.hpp>

#include <wavelets/arrays/convert.hpp>

#include <map>

namespace weft::wavelets {

/// Of the finite numbers in an array.
struct Extremes {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool are_all_whole = true;  ///< And none is a NaN or an infinity.

  void operator+=(const Extremes& other);
};

Extremes extremes_of(const Tensor& array);

/// Whether an array in host memory, with any strides, has no NaN and no infinity.
bool is_all_finite(Engine& engine, const Tensor& array);

/// 1 for floats.
double full_scale(weft_dtype type);

/// In decibels. The peak is the full scale of integers, and the range of floats.
double peak_signal_to_noise(Communicator& ranks, const Tensor& original, const Tensor& result);

/// The magnitudes in some bands that are finite and not zero, in order. Nothing is sorted or moved:
/// a pass over the bands finds each byte of an answer.
class Magnitudes {
 public:
  Magnitudes(Engine& engine, Communicator& ranks, std::vector<Tensor> bands);

  [[nodiscard]] Index count() const { return count_; }

  struct Ranked {
    double value;
    Index smaller;  ///< How many are.
  };

  /// From 0 for the least.
  Ranked at(Index rank);

  /// 0 if there are none.
  double median();

 private:
  const Digit::Counts& counts(Digit digit);

  Engine& engine_;
  Communicator& ranks_;
  std::vector<Tensor> bands_;
  int bits_;
  std::map<std::pair<int, std::uint64_t>, Digit::Counts> known_;
  Index count_ = 0;
};

}  // namespace weft::wavelets
