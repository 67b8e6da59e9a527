#include <wavelets/cascade.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

/// Whether a BandView can describe the band. Neighbouring axes that are not transformed must merge
/// into one.
bool has_simple_strides(const Tensor& band, const std::vector<int>& axes) {
  const auto is_batch = [&](int axis) { return std::ranges::count(axes, axis) == 0; };
  for (int axis = 1; axis < band.ndim(); ++axis) {
    const bool joins = is_batch(axis) && (is_batch(axis - 1) || axis - 1 == axes.back());
    if (joins && band.stride(axis - 1) != band.stride(axis) * band.shape(axis)) return false;
  }
  return band.stride(band.ndim() - 1) == 1;
}

/// Gives a dense array row-major strides on its axes of one element too, where is_dense() allows
/// any.
Tensor with_row_major_strides(const Tensor& array) {
  return array.is_dense() ? view_like(array, array.bytes()) : array;
}

}  // namespace

Cascade::Cascade(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
                 Variant variant)
    : kernels_(kernels), ranks_(ranks), layout_(layout), dtype_(dtype), variant_(variant) {
  std::vector<double> taps = layout.bank().analysis_taps();
  for (const double tap : layout.bank().synthesis_taps()) taps.push_back(tap);
  taps_ = kernels.allocate(Storage::scratch, dtype, {2, std::ssize(taps) / 2});
  std::vector<std::byte> rounded(taps_.storage->size());
  convert_run(taps.data(), dtype_of<double>(), 0, rounded.data(), dtype, std::ssize(taps));
  kernels.upload(taps_.view.bytes(), rounded.data(), std::ssize(rounded));
}

void Cascade::decompose(const Tensor& signal, const Bands& bands) {
  if (layout_.levels() == 0) {
    kernels_.copy(bands[0].bytes(), signal.bytes(), signal.shape(0) * signal.row_bytes());
  } else if (needs_halos()) {
    decompose_with_halos(signal, bands);
  } else {
    std::vector<Level> levels = describe_all(signal, bands);
    run(levels, false);
  }
}

void Cascade::reconstruct(const Bands& bands, const Tensor& signal) {
  if (layout_.levels() == 0) {
    kernels_.copy(signal.bytes(), bands[0].bytes(), signal.shape(0) * signal.row_bytes());
  } else if (needs_halos()) {
    reconstruct_with_halos(bands, signal);
  } else {
    std::vector<Level> levels = describe_all(signal, bands);
    run(levels, true);
  }
}

void Cascade::run(std::span<Level> levels, bool is_synthesis) {
  if (levels.empty() || levels[0].slice_size(-1) == 0 || levels[0].axes[0].lows == 0) return;
  Pass pass{levels,
            dtype_,
            taps_.view.rows(is_synthesis ? 1 : 0, 1).bytes(),
            is_synthesis,
            variant_,
            kernels_.arena(),
            kernels_.is_dry_run()};
  const Index depth = kernels_.levels_per_pass(pass);
  pass.levels = levels.first(depth);
  const std::span<Level> coarser = levels.subspan(depth);
  DeviceTensor approximation;
  if (!coarser.empty()) {
    approximation = kernels_.allocate(Storage::scratch, dtype_, {coarser[0].slice_size(-1)});
    levels[depth - 1].bands[0].data = coarser[0].signal = approximation.view.bytes();
  }
  if (!is_synthesis) kernels_.run_pass(pass);
  run(coarser, is_synthesis);
  if (is_synthesis) kernels_.run_pass(pass);
}

void Cascade::decompose_with_halos(const Tensor& signal, const Bands& bands) {
  DeviceTensor approximation{signal, nullptr};
  for (int level = 1; level <= layout_.levels(); ++level) {
    const Axis axis = layout_.axis(level, 0);
    const Interval lows = rows_of(level, 0);
    const Interval window = lows.empty() ? Interval{} : axis.samples_for(lows);
    const DeviceTensor samples = fetch_rows(kernels_, ranks_, approximation.view, window,
                                            [&](Index row) { return axis.sample(row); });
    approximation =
        level < layout_.levels() ? allocate_approximation(level) : DeviceTensor{bands[0], nullptr};
    Level local = describe(level, samples.view, bands_at(level, approximation.view, bands));
    local.axes[0] = axis.restricted_to(window, lows, rows_of(level, layout_.keys() - 1));
    run({&local, 1}, false);
  }
}

void Cascade::reconstruct_with_halos(const Bands& bands, const Tensor& signal) {
  DeviceTensor approximation{bands[0], nullptr};
  for (int level = layout_.levels(); level > 0; --level) {
    const Axis axis = layout_.axis(level, 0);
    const Interval samples = rows_of(level - 1, 0);
    const Interval window =
        samples.empty() ? Interval{} : axis.coefficients_for(axis.pairs_for(samples));
    Pyramid windows;
    for (const Tensor& band : bands_at(level, approximation.view, bands)) {
      const bool high = std::ssize(windows.bands) >= layout_.keys() / 2;
      windows.add(fetch_rows(kernels_, ranks_, band, window,
                             [&](Index row) { return Extension{axis.coefficient(row, high)}; }));
    }
    approximation = level > 1 ? allocate_approximation(level - 1) : DeviceTensor{signal, nullptr};
    Level local = describe(level, approximation.view, windows.bands);
    local.axes[0] = axis.restricted_to(samples, window, window);
    run({&local, 1}, true);
  }
}

Interval Cascade::rows_of(int level, int key) const {
  return own_rows(ranks_, layout_.shape_of(level, 0)[0]) &
         Interval{0, layout_.shape_of(level, key)[0]};
}

Interval Cascade::rows_of_band(std::size_t index) const {
  const int detail = static_cast<int>(index) - 1;
  const int per_level = layout_.keys() - 1;
  return rows_of(layout_.levels() - greater(detail, 0) / per_level,
                 detail < 0 ? 0 : 1 + detail % per_level);
}

DeviceTensor Cascade::allocate_approximation(int level, Storage storage) const {
  return allocate_rows(kernels_, storage, dtype_, layout_.shape_of(level, 0), rows_of(level, 0));
}

DeviceTensor Cascade::allocate_signal(Storage storage) const {
  return allocate_approximation(0, storage);
}

Pyramid Cascade::allocate_bands(Storage storage) const {
  Pyramid pyramid;
  for (const Band& band : layout_.bands()) {
    pyramid.add(
        allocate_rows(kernels_, storage, dtype_, band.shape, rows_of_band(pyramid.bands.size())));
  }
  return pyramid;
}

DeviceTensor Cascade::load_signal(const Tensor& whole) const {
  const Interval rows = rows_of(0, 0);
  const Tensor part = whole.rows(rows.begin, rows.size());
  const bool is_read_in_place = kernels_.converts_signal(variant_) && part.is_dense() &&
                                !needs_halos() && layout_.levels() > 0;
  visit_type(part, [](auto) {});  // Refuses an unknown type now, since kernels must not throw.
  return is_read_in_place ? DeviceTensor{part, nullptr} : to_device_as(kernels_, part, dtype_);
}

Pyramid Cascade::load_bands(const Bands& whole) const {
  Pyramid pyramid;
  for (const Tensor& band : whole) {
    const Interval rows = rows_of_band(pyramid.bands.size());
    const Tensor part = band.rows(rows.begin, rows.size());
    const bool is_read_in_place = kernels_.is_host() && part.holds(dtype_) && !needs_halos() &&
                                  layout_.levels() > 0 && has_simple_strides(part, layout_.axes());
    pyramid.add(is_read_in_place ? DeviceTensor{part, nullptr}
                                 : to_device_as(kernels_, part, dtype_));
  }
  return pyramid;
}

Bands Cascade::bands_at(int level, const Tensor& approximation, const Bands& bands) const {
  Bands by_key{approximation};
  for (int key = 1; key < layout_.keys(); ++key)
    by_key.push_back(bands[layout_.index_of(level, key)]);
  return by_key;
}

Level Cascade::describe(int level, const Tensor& signal, const Bands& by_key) const {
  Level one{.rank = layout_.rank(), .signal = signal.bytes(), .signal_type = signal.dtype()};
  for (int axis = 0, a = 0; axis < signal.ndim(); ++axis) {
    if (a == one.rank || axis != layout_.axes()[a]) {
      one.inner *= signal.shape(axis);
      continue;
    }
    one.axes[a] = layout_.axis(level, a);
    one.batches[a] = std::exchange(one.inner, 1);
    for (int key = 0; key < one.keys(); ++key) {
      const Tensor band = with_row_major_strides(by_key[key]);
      one.bands[key].data = band.bytes();
      one.bands[key].steps[a] = band.stride(axis);
      one.bands[key].batch_steps[a] = axis > 0 ? band.stride(axis - 1) : 0;
    }
    ++a;
  }
  return one;
}

std::vector<Level> Cascade::describe_all(const Tensor& signal, const Bands& bands) const {
  std::vector<Level> levels;
  Tensor finer = signal;
  for (int level = 1; level <= layout_.levels(); ++level) {
    Shape shape = layout_.shape_of(level, 0);
    shape[0] = rows_of(level, 0).size();
    const Tensor approximation =
        level < layout_.levels() ? Tensor(nullptr, dtype_, shape) : bands[0];
    levels.push_back(describe(level, finer, bands_at(level, approximation, bands)));
    finer = approximation;
  }
  return levels;
}

}  // namespace weft::wavelets
