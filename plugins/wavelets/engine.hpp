// An executor with its type forgotten. Only the kernels behind this are compiled for each backend;
// the operations above it are compiled once.
#pragma once

#include <weft/operation.hpp>
#include <weft/sdk/memory/device_tensor.hpp>
#include <weft/sdk/memory/memory.hpp>

#include <wavelets/transforms/strategy.hpp>

#include <array>
#include <functional>
#include <memory>

namespace weft::wavelets {

enum class Threshold : std::uint8_t { soft, hard, garrote };

/// Of the finite numbers in an array.
struct Energy {
  double sum_of_squares = 0;
  Index count = 0;

  void operator+=(const Energy& more) {
    sum_of_squares += more.sum_of_squares;
    count += more.count;
  }
};

/// Magnitudes compare as their bits do, so they can be ranked a byte at a time.
struct Digit {
  static constexpr int bits = 8;
  using Counts = std::array<Index, 1 << bits>;

  std::uint64_t prefix;  ///< The bits above it, which a magnitude must have to be counted.
  int shift;
};

class Engine : public Memory {
 public:
  virtual Arena& host_arena() = 0;  ///< The same one, if memory is shared.

  /// Work on host memory, on the executor's threads if it has any there.
  virtual void on_host(Index tasks, const std::function<void(Index)>& task) = 0;

  virtual std::unique_ptr<Strategy> strategy(Variant variant) = 0;

  /// For any strides.
  virtual void clear(const Tensor& array) = 0;

  // The rest takes dense arrays of floats.

  /// Of the numbers times `scale`.
  virtual Energy energy(const Tensor& array, double scale) = 0;

  /// Of the magnitudes that are finite and not zero.
  virtual Digit::Counts count(const Tensor& array, Digit digit) = 0;

  virtual void shrink(const Tensor& array, Threshold rule, double threshold) = 0;

  /// to[i + shifts] = weight from[i], or +=, wrapping round each of up to three axes.
  virtual void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts,
                    double weight, bool adds) = 0;

  DeviceTensor allocate(weft_dtype dtype, const std::vector<Index>& shape) {
    return weft::allocate(arena(), dtype, shape);
  }

  /// An operation's own, and those that all have.
  std::vector<Metric> metrics(std::vector<Metric> own) {
    own.push_back({"memory", static_cast<double>(arena().peak())});
    if (!is_host()) own.push_back({"transfer_seconds", transfer_seconds});
    return own;
  }

  /// That uploads and downloads of whole arrays have taken.
  double transfer_seconds = 0;
};

}  // namespace weft::wavelets
