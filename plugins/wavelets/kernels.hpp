// The one interface through which the operations reach an executor. They are compiled once, and
// only KernelsOn, which implements it, is compiled for each family of executor.
#pragma once

#include <weft/operation.hpp>
#include <weft/sdk/memory/device_tensor.hpp>
#include <weft/sdk/memory/memory.hpp>

#include <wavelets/kernels/convolver.hpp>
#include <wavelets/kernels/filter_pass.hpp>
#include <wavelets/kernels/pass.hpp>

#include <array>
#include <functional>
#include <limits>
#include <vector>

namespace weft::wavelets {

enum class Threshold : std::uint8_t { soft, hard, garrote };

/// A threshold as a T. One that is too large stays finite.
template <class T>
T threshold_as(double threshold) {
  return static_cast<T>(lesser<double>(threshold, std::numeric_limits<T>::max()));
}

/// The sum of squares of the finite numbers in an array, and their count.
struct Energy {
  double sum_of_squares = 0;
  Index count = 0;

  void operator+=(const Energy& more) {
    sum_of_squares += more.sum_of_squares;
    count += more.count;
  }
};

/// An order statistic of the magnitudes in a signal's bands that are finite and not zero.
struct Selection {
  Index count = 0;    ///< The number of those magnitudes.
  double value = 0;   ///< It is 0 if there are none.
  Index smaller = 0;  ///< How many are smaller than `value`. It is not set for a median.
};

/// The byte of a magnitude that one pass of radix selection counts. Magnitudes compare as their bit
/// patterns do.
struct RadixDigit {
  static constexpr int bits = 8;
  using Histogram = std::array<Index, 1 << bits>;

  std::uint64_t prefix;  ///< Only magnitudes with these bits above the digit are counted.
  int shift;             ///< The position of the digit's lowest bit.
};

/// The partial histograms of Kernels::count_digits(), each of which one thread fills.
struct PartialHistograms {
  /// Only allocates. `size` is that of the array.
  PartialHistograms(Arena& arena, Index size, bool is_cpu)
      : elements_each(is_cpu ? 32768 : 512),
        count(lesser<Index>(ceil_div(size, elements_each), 16384)),
        bins(arena, count << RadixDigit::bits) {}

  Index elements_each, count;
  Buffer<std::uint32_t> bins;
};

/// Where an array is allocated.
enum class Storage : std::uint8_t {
  scratch,       ///< In the executor's arena.
  host_scratch,  ///< In an arena in host memory.
  output,        ///< For an output that kernels write. Pass it to to_host() afterwards.
  host_output,   ///< For an output that host code writes.
};

/// Multiplies a value by `scale`, and then clips it.
struct ScaleAndClip {
  double scale = 1;
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  bool operator==(const ScaleAndClip&) const = default;
};

/// An array of any type as a matrix. Each element of `rows` is the start of a row, and the offset
/// of each element of `columns`, from the first on, is that of a column.
struct MatrixView {
  Tensor rows, columns;
  Index first_column = 0;
};

/// The last axis as the columns, and the others as the rows.
MatrixView as_matrix(const Tensor& array);

/// What Kernels::search_on_device() looks for, besides NaNs and infinities.
struct Search {
  bool negatives = false;
  Index run = 0;   ///< If not 0, an element that starts this many equal ones...
  Index step = 0;  ///< ...which lie this far apart.
};

/// A batch is a dense array of floats that has a signal's axes, and then one that counts signals.
inline Index signals_in(const Tensor& batch) { return batch.shape(batch.ndim() - 1); }

/// The most columns of a batch that a kernel takes at once.
inline constexpr int widest_pack = 8;

struct AnyKernel;  // See kernels/launch.hpp.

class Kernels : public Memory {
 public:
  /// Starts a run. It calls `work` on a stand-in that allocates as these kernels do but computes
  /// nothing, and reserves the memory that `work` took. Throws InputError if that does not fit.
  ///
  /// `key` lists all that the memory depends on. A dry run would add a quarter to the time of a
  /// small transform, so the last one's result is used if the key is the same and not empty.
  void reserve_for(std::vector<Index> key, const std::function<void(Kernels&)>& work);

  /// Whether this is that stand-in. Its arrays have no memory, so host code must not touch them.
  [[nodiscard]] virtual bool is_dry_run() const { return false; }

  /// Adds the metrics of memory and transfers to an operation's own.
  std::vector<Metric> metrics(std::vector<Metric> own);

  /// A dense, uninitialised array.
  virtual DeviceTensor allocate(Storage storage, weft_dtype dtype,
                                const std::vector<Index>& shape) = 0;

  /// Brings a dense array to host memory that the caller can keep. Copies only from a device.
  virtual DeviceTensor to_host(const DeviceTensor& array) = 0;

  /// Whether an output is to be left in the executor's memory.
  [[nodiscard]] bool leaves_on_device(const Data& output) const {
    return output.is_wanted && output.stays_on_device && !is_host() && device().type != 0;
  }

  /// Runs tasks that work on host memory, on the executor's threads if those are the host's. A
  /// task may call this too, and then runs the inner tasks itself.
  virtual void on_host(Index tasks, const std::function<void(Index)>& task) = 0;

  // The transform.

  /// Throws InputError if this executor does not have the variant.
  virtual void require_variant(Variant variant) const = 0;

  /// Whether analysis reads a signal of any type, and not only of the pass's own.
  [[nodiscard]] virtual bool converts_signal(Variant variant) const = 0;

  /// How many of the first levels run_pass() takes at once.
  [[nodiscard]] virtual Index levels_per_pass(const Pass& pass) const = 0;

  virtual void run_pass(const Pass& pass) = 0;

  /// Whether run_filters() takes two neighbouring axes at once.
  [[nodiscard]] virtual bool filters_two_axes() const = 0;

  virtual void run_filters(const FilterPass& pass) = 0;

  virtual Convolver& convolver() = 0;

  virtual void launch(const Range& range, const AnyKernel& kernel) = 0;

  /// Sets an array with any strides to zero.
  virtual void clear(const Tensor& array) = 0;

  // These two are only for an executor whose memory is not the host's. They take any strides.

  /// Converts `width` columns. `to` holds int32, float32 or float64, and may be `from`.
  virtual void convert_on_device(const MatrixView& from, const MatrixView& to, Index width,
                                 const ScaleAndClip& mapping) = 0;

  /// Sets `*is_found`, in the executor's memory, to 1 if the array has such an element.
  virtual void search_on_device(const Tensor& array, const Search& search, int* is_found) = 0;

  // The rest takes dense arrays of floats.

  /// The energy of the array times `scale`.
  virtual Energy energy(const Tensor& array, double scale) = 0;

  /// The sum of -p ln p, where p is the square of an element times `scale`.
  virtual double entropy(const Tensor& array, double scale) = 0;

  /// The histogram of one digit of the magnitudes that are finite and not zero.
  virtual RadixDigit::Histogram count_digits(const Tensor& array, RadixDigit digit) = 0;

  virtual void shrink(const Tensor& array, Threshold rule, double threshold) = 0;

  /// to[i + shifts] = weight from[i], or += if `adds`. It wraps round each of up to three axes.
  virtual void roll(const Tensor& from, const Tensor& to, std::array<Index, 3> shifts,
                    double weight, bool adds) = 0;

  // These three take a batch, in which each signal is a column, and work on each signal by itself.
  // Their pointers are to the executor's memory.

  /// As energy(), with a scale for each signal.
  virtual void column_energies(const Tensor& batch, const double* scales, Energy* results) = 0;

  /// Finds the magnitude at `place`, where the largest is at 1, or the least if there are fewer.
  /// Place 0 stands for the median. `scratch` is as large as the batch, with its columns rounded up
  /// to a multiple of widest_pack.
  virtual void select_in_columns(const Tensor& batch, Index place, void* scratch,
                                 Selection* results) = 0;

  /// The thresholds have the batch's type.
  virtual void shrink_columns(const Tensor& batch, Threshold rule, const void* thresholds) = 0;

  /// The time that this run's uploads and downloads of whole arrays have taken.
  double transfer_seconds = 0;

 protected:
  /// The size of this run's outputs that lie in the executor's memory but outside its arena.
  Index output_bytes_ = 0;

 private:
  /// The result of a dry run.
  struct Estimate {
    std::vector<Index> key;
    Index arena_bytes = 0, outside_bytes = 0;
  };

  Estimate estimate_;
};

}  // namespace weft::wavelets
