// A pass: the levels of a transform that one call of the kernels computes.
#pragma once

#include <weft/sdk/memory/arena.hpp>

#include <wavelets/filters/axis.hpp>
#include <wavelets/filters/filter.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace weft::wavelets {

/// A band's address and strides, which count elements.
struct BandView {
  void* data = nullptr;
  std::array<Index, 3> batch_steps{}, steps{};

  template <class T>
  [[nodiscard]] WEFT_KERNEL T* as() const {
    return static_cast<T*>(data);
  }

  /// A view in which every index of the first axis, in every batch, lies at `row`.
  [[nodiscard]] BandView row_at(void* row) const {
    return {row, {0, batch_steps[1], batch_steps[2]}, {0, steps[1], steps[2]}};
  }
};

/// One level of any array, seen as  batches[0] x axes[0] x batches[1] x axes[1] ... x inner.
/// The signal is dense, and so is a band from its last axis on.
struct Level {
  int rank = 0;
  std::array<Axis, 3> axes{};
  std::array<Index, 3> batches{};
  Index inner = 1;

  void* signal = nullptr;
  weft_dtype signal_type{};
  std::array<BandView, 8> bands{};  ///< Indexed by key, as in Layout.

  [[nodiscard]] int keys() const { return 1 << rank; }

  /// The number of the signal's elements at one index of axis `a`. For -1 it is the whole signal's.
  [[nodiscard]] Index slice_size(int a) const {
    Index size = inner;
    for (int b = a + 1; b < rank; ++b) size *= batches[b] * axes[b].samples;
    return size;
  }

  /// Whether it is a batch of images, perhaps with channels.
  [[nodiscard]] bool is_planar() const { return rank == 2 && batches[1] == 1; }
};

/// The choices of --variant.
enum class Variant : std::uint8_t { fused, row_column, transposed, reordered, blocked, tiled };

/// Consecutive levels, the finest first. The approximations between them are not stored.
struct Pass {
  std::span<const Level> levels;
  weft_dtype dtype;
  const void* taps;  ///< In the executor's memory.
  bool is_synthesis;
  Variant variant;
  Arena& arena;     ///< For the pass's scratch memory.
  bool is_dry_run;  ///< If so, the pass allocates its scratch memory and computes nothing.

  template <class T>
  [[nodiscard]] Filter<T> filter() const {
    return {static_cast<const T*>(taps), levels[0].axes[0].taps, is_synthesis};
  }
};

std::vector<std::string> variant_names();

/// Throws InputError. `offered` lists the variants that the executor has.
[[noreturn]] void refuse_variant(Variant variant, const char* offered);

}  // namespace weft::wavelets
