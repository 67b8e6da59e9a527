#include <ppo/cpu/distinct_windows.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

namespace weft::ppo::cpu {
namespace {

/// X is multiplied in blocks of this many rows, so that oneDNN generates code for only one shape.
constexpr Index block_rows = 96;

/// With a larger share of distinct windows, a direct convolution is faster. The share is judged
/// from this many pictures on, since the first ones have few others to repeat.
constexpr double largest_share = 0.6;
constexpr Index pictures_to_judge = 4;

constexpr std::int32_t no_group = -1;

}  // namespace

void DistinctWindows::find(const Convolution& shape, const LayerBatch& batch) {
  shape_ = shape;
  const Extents& output = shape_.output;
  groups_.clear();
  membership_.clear();
  table_.assign(std::bit_ceil<std::size_t>(2 * batch.count * output.pixels()), no_group);
  are_grouped_ = true;
  for (Index n = 0; n < batch.count && are_grouped_; ++n) {
    for (Index row = 0; row < output.rows; ++row) {
      const float* corner = batch.input + n * shape_.input.size() + row * shape_.stride * pitch();
      for (Index column = 0; column < output.columns; ++column) {
        membership_.push_back(group_of(corner));
        corner += shape_.stride * shape_.input.channels;
      }
    }
    if (n + 1 >= lesser(pictures_to_judge, batch.count))
      are_grouped_ = static_cast<double>(groups_.size()) <=
                     largest_share * static_cast<double>(membership_.size());
  }
}

std::int32_t DistinctWindows::group_of(const float* corner) {
  // A window often equals the one before it, and comparing is faster than hashing.
  if (!membership_.empty() && are_equal(corner, groups_[membership_.back()].corner))
    return membership_.back();
  std::size_t hash = 0;
  for (Index row = 0; row < shape_.window.rows; ++row) {
    const std::string_view bytes(reinterpret_cast<const char*>(corner + row * pitch()),
                                 line() * sizeof(float));
    hash = 31 * hash + std::hash<std::string_view>()(bytes);
  }
  for (std::size_t slot = hash;; ++slot) {
    std::int32_t& group = table_[slot & (table_.size() - 1)];
    if (group == no_group) {
      groups_.push_back({corner, hash});
      return group = static_cast<std::int32_t>(groups_.size() - 1);
    }
    if (groups_[group].hash == hash && are_equal(corner, groups_[group].corner)) return group;
  }
}

bool DistinctWindows::are_equal(const float* corner, const float* other) const {
  for (Index row = 0; row < shape_.window.rows; ++row) {
    if (std::memcmp(corner + row * pitch(), other + row * pitch(), line() * sizeof(float)) != 0)
      return false;
  }
  return true;
}

void DistinctWindows::unfold_block(Index first_group) {
  block_.resize(block_rows * shape_.window.size());
  auto to = block_.begin();
  for (Index i = first_group; i < lesser(first_group + block_rows, std::ssize(groups_)); ++i) {
    for (Index row = 0; row < shape_.window.rows; ++row)
      to = std::copy_n(groups_[i].corner + row * pitch(), line(), to);
  }
  std::fill(to, block_.end(), 0.0F);
}

void DistinctWindows::convolve(OneDnn& onednn, const float* weights, const LayerBatch& batch) {
  const Index channels = shape_.output.channels;
  sums_.resize(round_up(std::ssize(groups_), block_rows) * channels);
  for (Index first = 0; first < std::ssize(groups_); first += block_rows) {
    unfold_block(first);
    onednn.matmul({{block_.data()},
                   {weights, true},
                   &sums_[first * channels],
                   block_rows,
                   channels,
                   shape_.window.size()});
  }
  for (Index i = 0; i < std::ssize(membership_); ++i)
    std::copy_n(&sums_[membership_[i] * channels], channels, batch.output + i * channels);
}

void DistinctWindows::differentiate_weights(OneDnn& onednn, const LayerBatch& batch,
                                            float* weight_gradient) {
  const Index channels = shape_.output.channels;
  const auto add = [](const float* from, Index count, float* to) {
    std::transform(from, from + count, to, to, std::plus());
  };
  sums_.assign(round_up(std::ssize(groups_), block_rows) * channels, 0.0F);
  for (Index i = 0; i < std::ssize(membership_); ++i)
    add(batch.output_gradient + i * channels, channels, &sums_[membership_[i] * channels]);

  block_gradient_.resize(channels * shape_.window.size());
  std::fill_n(weight_gradient, block_gradient_.size(), 0.0F);
  for (Index first = 0; first < std::ssize(groups_); first += block_rows) {
    unfold_block(first);
    onednn.matmul({{&sums_[first * channels], true},
                   {block_.data()},
                   block_gradient_.data(),
                   channels,
                   shape_.window.size(),
                   block_rows});
    add(block_gradient_.data(), std::ssize(block_gradient_), weight_gradient);
  }
}

}  // namespace weft::ppo::cpu
