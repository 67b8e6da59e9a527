// Cuts a transform into pieces, so that a step of a run takes bounded time and memory.
#pragma once

#include <wavelets/continuous/options.hpp>
#include <wavelets/kernels/convolver.hpp>

namespace weft::wavelets::continuous {

Blocking blocking_for(const Setup& setup, double scale);

/// A stretch of some signals, at all scales. Its coefficients are adjacent in each row.
struct Piece {
  Interval signals, samples;
  Interval columns;   ///< Those of the samples that are kept.
  Interval needed;    ///< The samples that its blocks cover, as far as they exist.
  Interval elements;  ///< Its place in a row of the coefficients.
};

/// They follow each other in the order of the coefficients' memory, and do not change the result.
class Pieces {
 public:
  /// A piece has about `results` results in `rows` rows, but no less than a block at each scale.
  Pieces(const Setup& setup, Index rows, Index results);

  [[nodiscard]] Index count() const { return ceil_div(setup_.outer, outer_each_) * stretches_; }
  [[nodiscard]] Piece operator[](Index index) const;

  // The most that any piece has.
  [[nodiscard]] Index most_needed() const;
  [[nodiscard]] Index most_elements() const;

 private:
  const Setup& setup_;
  Index margin_ = 0, samples_each_, outer_each_ = 1, stretches_;
};

}  // namespace weft::wavelets::continuous
