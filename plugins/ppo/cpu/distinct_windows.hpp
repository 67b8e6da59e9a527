// A convolution that multiplies each distinct window of its input only once. In the pictures of a
// game most windows repeat, within a picture and from one to the next.
#pragma once

#include <ppo/cpu/onednn.hpp>

#include <vector>

namespace weft::ppo::cpu {

/// The windows of one layer's batch, in groups of equal ones. With X as the matrix that has one
/// window of each group in a row, and S as the matrix of 0 and 1 that gives each window its group:
///   Y = S (X W')  and  dW = (S' dY)' X.
class DistinctWindows {
 public:
  /// Forms the groups. It gives up early if too few windows repeat.
  void find(const Convolution& shape, const LayerBatch& batch);

  /// Whether the last find() has formed the groups. The two functions below need them.
  [[nodiscard]] bool are_grouped() const { return are_grouped_; }

  /// Sets the batch's output to the weighted sums, without the biases.
  void convolve(OneDnn& onednn, const float* weights, const LayerBatch& batch);

  void differentiate_weights(OneDnn& onednn, const LayerBatch& batch, float* weight_gradient);

 private:
  struct Group {
    const float* corner;  ///< The top left corner of one of its windows.
    std::size_t hash;
  };

  std::int32_t group_of(const float* corner);
  [[nodiscard]] bool are_equal(const float* corner, const float* other) const;

  /// Copies a block of X, from that group on, to `block_`. Rows after the last group are zero.
  void unfold_block(Index first_group);

  [[nodiscard]] Index line() const { return shape_.window.columns * shape_.input.channels; }
  [[nodiscard]] Index pitch() const { return shape_.input.columns * shape_.input.channels; }

  Convolution shape_;
  bool are_grouped_ = false;
  std::vector<Group> groups_;
  std::vector<std::int32_t> table_;       // A hash table of the groups, with linear probing.
  std::vector<std::int32_t> membership_;  // The group of each window.
  std::vector<float> block_, sums_, block_gradient_;
};

}  // namespace weft::ppo::cpu
