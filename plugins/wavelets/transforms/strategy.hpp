// What the kernels of a transform are given. Each kind of hardware has strategies of its own.
#pragma once

#include <wavelets/filters/axis.hpp>
#include <wavelets/filters/filter.hpp>

#include <array>
#include <span>
#include <string>
#include <vector>

namespace weft::wavelets {

/// A band's memory. Steps count elements.
struct View {
  void* data = nullptr;
  std::array<Index, 3> batch_steps{}, steps{};

  template <class T>
  [[nodiscard]] WEFT_KERNEL T* as() const {
    return static_cast<T*>(data);
  }

  /// As if every index of the first axis, in every batch, lay at `row`.
  [[nodiscard]] View row_at(void* row) const {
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
  std::array<View, 8> bands{};  ///< By key, as in Layout.

  [[nodiscard]] int keys() const { return 1 << rank; }

  /// The numbers in the signal for one index of axis a; or for -1 in all.
  [[nodiscard]] Index slice_size(int a) const {
    Index size = inner;
    for (int b = a + 1; b < rank; ++b) size *= batches[b] * axes[b].samples;
    return size;
  }

  /// A batch of images, perhaps with channels.
  [[nodiscard]] bool is_planar() const { return rank == 2 && batches[1] == 1; }
};

/// Successive levels, the finest first. The approximations between them have no memory.
struct Pass {
  std::span<const Level> levels;
  weft_dtype dtype;
  const void* taps;  ///< In the executor's memory.
  bool is_synthesis;

  template <class T>
  [[nodiscard]] Filter<T> filter() const {
    return {static_cast<const T*>(taps), levels[0].axes[0].taps, is_synthesis};
  }
};

class Strategy {
 public:
  Strategy() = default;
  Strategy(const Strategy&) = delete;
  Strategy& operator=(const Strategy&) = delete;
  virtual ~Strategy() = default;

  /// How many of the first levels it takes in one pass.
  [[nodiscard]] virtual Index depth(const Pass& /*pass*/) const { return 1; }

  /// Whether analysis reads a signal of any type, or only of the pass's own.
  [[nodiscard]] virtual bool converts() const { return false; }

  virtual void run(const Pass& pass) = 0;
};

enum class Variant : std::uint8_t { fused, row_column, transposed, reordered, blocked, tiled };

inline std::vector<std::string> variant_names() {
  return {"fused", "row-column", "transposed", "reordered", "blocked", "tiled"};
}

[[noreturn]] inline void refuse_variant(Variant variant, const char* offered) {
  throw InputError(concat("this backend has no --variant ",
                          variant_names()[static_cast<int>(variant)], "; it has ", offered));
}

}  // namespace weft::wavelets
