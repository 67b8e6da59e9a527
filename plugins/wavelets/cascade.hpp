// Mallat's algorithm. Analysis splits a signal into an approximation and details, and then splits
// that approximation in turn. Synthesis undoes the levels from the coarsest to the finest.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/kernels.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// Views of bands, and the memory of those that it owns.
struct Pyramid {
  Bands bands;
  std::vector<DeviceTensor> storage;

  void add(DeviceTensor band) { bands.push_back(storage.emplace_back(std::move(band)).view); }
};

/// The first axis is divided among the ranks. Unless it says otherwise, each function takes and
/// returns this rank's rows, in the executor's memory.
class Cascade {
 public:
  /// `layout` must outlive it. If `is_adjoint`, decompose() and reconstruct() each apply the
  /// transpose of the other's matrix.
  Cascade(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
          Variant variant = Variant::fused, bool is_adjoint = false);

  void decompose(const Tensor& signal, const Bands& bands);
  void reconstruct(const Bands& bands, const Tensor& signal);

  /// For one level on one rank: decomposes the signal a strip of rows at a time, calls `change` on
  /// the strip of each detail with its key, and reconstructs with another approximation.
  void change_in_strips(const Tensor& signal, const Tensor& approximation, const Tensor& result,
                        const std::function<void(int, const Tensor&)>& change);

  /// These two take the caller's whole arrays, and prepare them for decompose() and reconstruct().
  [[nodiscard]] DeviceTensor load_signal(const Tensor& whole) const;
  [[nodiscard]] Pyramid load_bands(const Bands& whole) const;

  /// These two give dense, uninitialised arrays.
  [[nodiscard]] DeviceTensor allocate_signal(Storage storage = Storage::scratch) const;
  [[nodiscard]] Pyramid allocate_bands(Storage storage = Storage::scratch) const;

 private:
  /// The rows that a rank takes through the levels from `first` to `last` with no halo.
  struct Interior {
    int first, last, taps;
    std::array<Interval, 3> rows;  ///< Of level first - 1, and so on.

    [[nodiscard]] Interval at(int level) const { return rows[level - first + 1]; }

    /// The rows of a level that the ends need not compute. The interior's pass does not store the
    /// approximation between its two levels, of which the ends read some, and it may leave out the
    /// last details of its first level.
    [[nodiscard]] Interval skipped_by_ends(int level) const {
      return level == first && last > first ? at(level).grown(-taps) : at(level);
    }
  };

  /// Whether the first axis is transformed and divided. If not, each rank has whole signals.
  [[nodiscard]] bool is_first_axis_divided() const {
    return ranks_.ranks() > 1 && layout_.axes()[0] == 0;
  }
  [[nodiscard]] bool goes_axis_by_axis() const { return is_adjoint_ || !layout_.suits_one_pass(); }
  [[nodiscard]] bool needs_halos() const;
  [[nodiscard]] Interval rows_of(int level, int key) const;
  [[nodiscard]] Interval rows_of_band(std::size_t index) const;
  [[nodiscard]] DeviceTensor allocate_approximation(int level,
                                                    Storage storage = Storage::scratch) const;
  [[nodiscard]] Level describe(int level, const Tensor& signal, const Bands& by_key) const;
  [[nodiscard]] std::vector<Level> describe_all(const Tensor& signal, const Bands& bands) const;

  /// Runs the levels in as few passes as the kernels allow.
  void run(std::span<Level> levels, bool is_synthesis);
  void decompose_axis_by_axis(const Tensor& signal, const Bands& bands);
  void reconstruct_axis_by_axis(const Bands& bands, const Tensor& signal);
  void decompose_with_halos(const Tensor& signal, const Bands& bands);
  void reconstruct_with_halos(const Bands& bands, const Tensor& signal);
  void decompose_end(int level, Interval lows, const Tensor& finer, Bands by_key);
  void reconstruct_end(int level, Interval samples, const Bands& by_key, const Tensor& finer);
  [[nodiscard]] Interior interior_from(int first, bool is_synthesis) const;
  void run_interior(const Interior& interior, const Tensor& finest, const Tensor& coarsest,
                    const Bands& bands, bool is_synthesis);

  /// It has no memory. run() gives it some if the kernels do not keep it in a cache.
  [[nodiscard]] Tensor unstored_approximation(int level, Interval rows) const;

  Kernels& kernels_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  Variant variant_;
  bool is_adjoint_;
  DeviceTensor taps_;  // Row 0 holds the taps of analysis, and row 1 those of synthesis.
};

}  // namespace weft::wavelets
