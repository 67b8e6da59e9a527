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
  /// `layout` must outlive it.
  Cascade(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
          Variant variant = Variant::fused);

  void decompose(const Tensor& signal, const Bands& bands);
  void reconstruct(const Bands& bands, const Tensor& signal);

  /// These two take whole arrays in host memory, and prepare them for decompose() and
  /// reconstruct().
  [[nodiscard]] DeviceTensor load_signal(const Tensor& whole) const;
  [[nodiscard]] Pyramid load_bands(const Bands& whole) const;

  /// These two give dense, uninitialised arrays.
  [[nodiscard]] DeviceTensor allocate_signal(Storage storage = Storage::scratch) const;
  [[nodiscard]] Pyramid allocate_bands(Storage storage = Storage::scratch) const;

 private:
  /// Whether the first axis is transformed and divided. If not, each rank has whole signals.
  [[nodiscard]] bool needs_halos() const { return ranks_.ranks() > 1 && layout_.axes()[0] == 0; }
  [[nodiscard]] Interval rows_of(int level, int key) const;
  [[nodiscard]] Interval rows_of_band(std::size_t index) const;
  [[nodiscard]] DeviceTensor allocate_approximation(int level,
                                                    Storage storage = Storage::scratch) const;

  /// One level's bands, indexed by key: the given approximation, and the details from `bands`.
  [[nodiscard]] Bands bands_at(int level, const Tensor& approximation, const Bands& bands) const;
  [[nodiscard]] Level describe(int level, const Tensor& signal, const Bands& by_key) const;
  [[nodiscard]] std::vector<Level> describe_all(const Tensor& signal, const Bands& bands) const;

  /// Runs the levels in as few passes as the kernels allow.
  void run(std::span<Level> levels, bool is_synthesis);
  void decompose_with_halos(const Tensor& signal, const Bands& bands);
  void reconstruct_with_halos(const Bands& bands, const Tensor& signal);

  Kernels& kernels_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  Variant variant_;
  DeviceTensor taps_;  // Row 0 holds the taps of analysis, and row 1 those of synthesis.
};

}  // namespace weft::wavelets
