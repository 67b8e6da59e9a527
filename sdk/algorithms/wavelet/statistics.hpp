// What thresholds are chosen from: figures about bands that may be spread over ranks.
#pragma once

#include <weft/communicator.hpp>

#include <algorithms/wavelet/engine.hpp>

#include <map>

namespace weft::wavelet {

Energy total_energy(Communicator& ranks, const Energy& own);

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

}  // namespace weft::wavelet
