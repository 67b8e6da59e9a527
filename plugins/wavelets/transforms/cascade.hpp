// Mallat's algorithm: split the signal, then its approximation, and so on; and back.
#pragma once

#include <weft/communicator.hpp>

#include <wavelets/engine.hpp>
#include <wavelets/transforms/layout.hpp>

namespace weft::wavelets {

/// Bands, and the memory of those that are not the caller's.
struct Pyramid {
  Bands bands;
  std::vector<DeviceTensor> storage;

  void add(DeviceTensor band) { bands.push_back(storage.emplace_back(std::move(band)).view); }
};

/// Ranks share the first axis. Every array here is this rank's rows, in the executor's memory.
class Cascade {
 public:
  /// Reserves room for its own work, and for so many more arrays of the signal's size.
  Cascade(Engine& engine, Communicator& ranks, const Layout& layout, weft_dtype dtype,
          double more_arrays, Variant variant = Variant::fused);

  /// This rank's rows of a signal, or of bands, in host memory; ready for the two calls below.
  [[nodiscard]] DeviceTensor load_signal(const Tensor& whole) const;
  [[nodiscard]] Pyramid load_bands(const Bands& whole) const;

  /// Uninitialised, and dense.
  [[nodiscard]] DeviceTensor allocate_signal() const;
  [[nodiscard]] Pyramid allocate_bands() const;

  void decompose(const Tensor& signal, const Bands& bands);
  void reconstruct(const Bands& bands, const Tensor& signal);

 private:
  /// Whether ranks must exchange halos, as against each having signals of its own.
  [[nodiscard]] bool needs_halos() const { return ranks_.ranks() > 1 && layout_.axes()[0] == 0; }
  [[nodiscard]] Interval rows_of(int level, int key) const;
  [[nodiscard]] Interval rows_of_band(std::size_t index) const;
  [[nodiscard]] DeviceTensor allocate(int level, int key) const;

  /// With the approximation as given, and the details from `bands`.
  [[nodiscard]] Bands bands_at(int level, const Tensor& approximation, const Bands& bands) const;
  [[nodiscard]] Level describe(int level, const Tensor& signal, const Bands& by_key) const;
  [[nodiscard]] std::vector<Level> describe_all(const Tensor& signal, const Bands& bands) const;

  void run(std::span<Level> levels, bool is_synthesis);
  void decompose_with_halos(const Tensor& signal, const Bands& bands);
  void reconstruct_with_halos(const Bands& bands, const Tensor& signal);

  Engine& engine_;
  Communicator& ranks_;
  const Layout& layout_;
  weft_dtype dtype_;
  std::unique_ptr<Strategy> strategy_;
  DeviceTensor taps_;  // A row for analysis, and one for synthesis.
};

}  // namespace weft::wavelets
