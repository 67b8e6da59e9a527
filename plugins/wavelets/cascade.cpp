#include <wavelets/cascade.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/steps/axis_by_axis.hpp>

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

/// A view of those of the `rows` of the whole that `part` has.
Tensor rows_at(const Tensor& part, Interval rows) {
  const Interval local = (rows & rows_in(part)).shifted(-rows_in(part).begin);
  return part.rows(local.empty() ? 0 : local.begin, local.size());
}

/// The rows before the interior, and those after it. Either may be empty.
std::array<Interval, 2> ends_of(Interval rows, Interval interior) {
  if (interior.empty()) return {rows, Interval{}};
  return {Interval{rows.begin, interior.begin}, Interval{interior.end, rows.end}};
}

}  // namespace

Cascade::Cascade(Kernels& kernels, Communicator& ranks, const Layout& layout, weft_dtype dtype,
                 Variant variant, bool is_adjoint)
    : kernels_(kernels),
      ranks_(ranks),
      layout_(layout),
      dtype_(dtype),
      variant_(variant),
      is_adjoint_(is_adjoint) {
  const std::vector<double> taps = layout.bank().taps();
  taps_ = kernels.allocate(Storage::scratch, dtype, {2, std::ssize(taps) / 2});
  std::vector<std::byte> rounded(taps_.storage->size());
  convert_run(taps.data(), dtype_of<double>(), 0, rounded.data(), dtype, std::ssize(taps));
  kernels.upload(taps_.view.bytes(), rounded.data(), std::ssize(rounded));
}

void Cascade::decompose(const Tensor& signal, const Bands& bands) {
  if (layout_.levels() == 0) {
    kernels_.copy(bands[0].bytes(), signal.bytes(), signal.shape(0) * signal.row_bytes());
  } else if (goes_axis_by_axis()) {
    decompose_axis_by_axis(signal, bands);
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
  } else if (goes_axis_by_axis()) {
    reconstruct_axis_by_axis(bands, signal);
  } else if (needs_halos()) {
    reconstruct_with_halos(bands, signal);
  } else {
    std::vector<Level> levels = describe_all(signal, bands);
    run(levels, true);
  }
}

void Cascade::change_in_strips(const Tensor& signal, const Tensor& approximation,
                               const Tensor& result,
                               const std::function<void(int, const Tensor&)>& change) {
  const Axis axis = layout_.axis(1, 0);
  const Index strips = std::clamp<Index>(axis.samples / (8 * axis.taps), 1, 16);
  // Rows are copied only where a window passes an end.
  const auto rows_in_window = [&](const Tensor& array, Interval window, const auto& extend) {
    return (window & rows_in(array)) == window
               ? DeviceTensor{rows_at(array, window), nullptr}
               : fetch_rows(kernels_, ranks_, array, window, extend);
  };
  for (Index strip = 0; strip < strips; ++strip) {
    const Interval samples = Interval{0, axis.samples}.part(strip, strips);
    const Interval lows = axis.coefficients_for(axis.pairs_for(samples));
    Pyramid by_key;
    for (int key = 0; key < layout_.keys(); ++key)
      by_key.add(allocate_rows(kernels_, Storage::scratch, dtype_, layout_.shape_of(1, key), lows));
    const DeviceTensor read =
        rows_in_window(signal, axis.samples_for(lows), [&](Index row) { return axis.sample(row); });
    Level level = describe(1, read.view, by_key.bands);
    level.axes[0] = axis.restricted_to(axis.samples_for(lows), lows, lows);
    run({&level, 1}, false);

    for (int key = 1; key < layout_.keys(); ++key) change(key, by_key.bands[key]);
    by_key.storage[0] = rows_in_window(
        approximation, lows, [&](Index row) { return Extension{axis.coefficient(row, false)}; });
    by_key.bands[0] = by_key.storage[0].view;
    level = describe(1, rows_at(result, samples), by_key.bands);
    level.axes[0] = axis.restricted_to(samples, lows, lows);
    run({&level, 1}, true);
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

void Cascade::decompose_axis_by_axis(const Tensor& signal, const Bands& bands) {
  const AxisByAxis steps(kernels_, ranks_, layout_, is_adjoint_);
  DeviceTensor finer{signal, nullptr};
  for (int level = 1; level <= layout_.levels(); ++level) {
    const DeviceTensor coarser =
        level < layout_.levels() ? allocate_approximation(level) : DeviceTensor{bands[0], nullptr};
    steps.split(finer.view, layout_.bands_at(level, coarser.view, bands));
    finer = coarser;
  }
}

void Cascade::reconstruct_axis_by_axis(const Bands& bands, const Tensor& signal) {
  const AxisByAxis steps(kernels_, ranks_, layout_, is_adjoint_);
  DeviceTensor coarser{bands[0], nullptr};
  for (int level = layout_.levels(); level > 0; --level) {
    const DeviceTensor finer =
        level > 1 ? allocate_approximation(level - 1) : DeviceTensor{signal, nullptr};
    steps.merge(layout_.bands_at(level, coarser.view, bands), finer.view);
    coarser = finer;
  }
}

// Ranks take two levels at a time. Their interior rows go through both in one pass, in place. The
// rows at either end go through each level by itself, from a copy of their windows.

void Cascade::decompose_with_halos(const Tensor& signal, const Bands& bands) {
  DeviceTensor approximation{signal, nullptr};
  for (int first = 1; first <= layout_.levels(); first += 2) {
    const Interior interior = interior_from(first, false);
    const DeviceTensor finest = approximation;
    for (int level = first; level <= interior.last; ++level) {
      const DeviceTensor finer =
          std::exchange(approximation, level < layout_.levels() ? allocate_approximation(level)
                                                                : DeviceTensor{bands[0], nullptr});
      for (const Interval lows : ends_of(rows_of(level, 0), interior.skipped_by_ends(level)))
        decompose_end(level, lows, finer.view, layout_.bands_at(level, approximation.view, bands));
    }
    run_interior(interior, finest.view, approximation.view, bands, false);
  }
}

void Cascade::reconstruct_with_halos(const Bands& bands, const Tensor& signal) {
  DeviceTensor approximation{bands[0], nullptr};
  for (int first = (layout_.levels() - 1) / 2 * 2 + 1; first > 0; first -= 2) {
    const Interior interior = interior_from(first, true);
    const DeviceTensor coarsest = approximation;
    for (int level = interior.last; level >= first; --level) {
      const DeviceTensor coarser =
          std::exchange(approximation, level > 1 ? allocate_approximation(level - 1)
                                                 : DeviceTensor{signal, nullptr});
      for (const Interval samples :
           ends_of(rows_of(level - 1, 0), interior.skipped_by_ends(level - 1)))
        reconstruct_end(level, samples, layout_.bands_at(level, coarser.view, bands),
                        approximation.view);
    }
    run_interior(interior, approximation.view, coarsest.view, bands, true);
  }
}

void Cascade::decompose_end(int level, Interval lows, const Tensor& finer, Bands by_key) {
  const Axis axis = layout_.axis(level, 0);
  const Interval window = lows.empty() ? Interval{} : axis.samples_for(lows);
  const DeviceTensor samples =
      fetch_rows(kernels_, ranks_, finer, window, [&](Index row) { return axis.sample(row); });
  for (Tensor& band : by_key) band = rows_at(band, lows);
  Level local = describe(level, samples.view, by_key);
  local.axes[0] = axis.restricted_to(window, lows, lows & rows_of(level, layout_.keys() - 1));
  run({&local, 1}, false);
}

void Cascade::reconstruct_end(int level, Interval samples, const Bands& by_key,
                              const Tensor& finer) {
  const Axis axis = layout_.axis(level, 0);
  const Interval window =
      samples.empty() ? Interval{} : axis.coefficients_for(axis.pairs_for(samples));
  Pyramid windows;
  for (const Tensor& band : by_key) {
    const bool high = std::ssize(windows.bands) >= layout_.keys() / 2;
    windows.add(fetch_rows(kernels_, ranks_, band, window,
                           [&](Index row) { return Extension{axis.coefficient(row, high)}; }));
  }
  Level local = describe(level, rows_at(finer, samples), windows.bands);
  local.axes[0] = axis.restricted_to(samples, window, window);
  run({&local, 1}, true);
}

// The rows are narrowed on the way to the coarsest level, and worked out from that one on the way
// back, so that each level's rows are exactly those that go with the next level's.
Cascade::Interior Cascade::interior_from(int first, bool is_synthesis) const {
  Interior interior{first, lesser(first + 1, layout_.levels()), layout_.axis(first, 0).taps, {}};
  Interval rows = rows_of(first - 1, 0);
  for (int level = first; level <= interior.last; ++level) {
    const Axis axis = layout_.axis(level, 0);
    rows = is_synthesis ? axis.coefficients_for(axis.pairs_within(rows))
                        : axis.coefficients_within(rows);
    rows = rows & rows_of(level, layout_.keys() - 1);
  }
  for (int level = interior.last; level >= first - 1; --level) {
    if (rows.empty()) return {first, interior.last, interior.taps, {}};
    interior.rows[level - first + 1] = rows;
    const Axis axis = layout_.axis(greater(level, 1), 0);
    rows = is_synthesis ? axis.samples_from(rows) : axis.samples_for(rows);
  }
  return interior;
}

void Cascade::run_interior(const Interior& interior, const Tensor& finest, const Tensor& coarsest,
                           const Bands& bands, bool is_synthesis) {
  if (interior.at(interior.last).empty()) return;
  std::vector<Level> levels;
  Tensor finer = rows_at(finest, interior.at(interior.first - 1));
  for (int level = interior.first; level <= interior.last; ++level) {
    const Interval rows = interior.at(level);
    Bands by_key = layout_.bands_at(level, coarsest, bands);
    for (Tensor& band : by_key) band = rows_at(band, rows);
    if (level < interior.last) by_key[0] = unstored_approximation(level, rows);
    levels.push_back(describe(level, finer, by_key));
    levels.back().axes[0] =
        layout_.axis(level, 0).restricted_to(interior.at(level - 1), rows, rows);
    finer = by_key[0];
  }
  run(levels, is_synthesis);
}

Tensor Cascade::unstored_approximation(int level, Interval rows) const {
  Shape shape = layout_.shape_of(level, 0);
  shape[0] = rows.size();
  return {nullptr, dtype_, shape};
}

// Haar's windows do not overlap, so they stay within a rank if its rows halve evenly at each level.
bool Cascade::needs_halos() const {
  if (!is_first_axis_divided() || layout_.levels() == 0) return false;
  const Axis axis = layout_.axis(1, 0);
  return axis.taps > 2 || (axis.samples >> layout_.levels()) == 0 ||
         axis.samples % (Index{ranks_.ranks()} << layout_.levels()) != 0;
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
                                !goes_axis_by_axis() && !needs_halos() && layout_.levels() > 0;
  visit_type(part, [](auto) {});  // Refuses an unknown type now, since kernels must not throw.
  return is_read_in_place ? DeviceTensor{part, nullptr} : to_device_as(kernels_, part, dtype_);
}

Pyramid Cascade::load_bands(const Bands& whole) const {
  Pyramid pyramid;
  for (const Tensor& band : whole) {
    const Interval rows = rows_of_band(pyramid.bands.size());
    const Tensor part = band.rows(rows.begin, rows.size());
    const bool is_visible = kernels_.is_host() || (part.is_on_device() && !needs_halos());
    const bool is_read_in_place = is_visible && part.holds(dtype_) && layout_.levels() > 0 &&
                                  has_simple_strides(part, layout_.axes());
    pyramid.add(is_read_in_place ? DeviceTensor{part, nullptr}
                                 : to_device_as(kernels_, part, dtype_));
  }
  return pyramid;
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
    const Tensor approximation =
        level < layout_.levels() ? unstored_approximation(level, rows_of(level, 0)) : bands[0];
    levels.push_back(describe(level, finer, layout_.bands_at(level, approximation, bands)));
    if (const Interval lows = rows_of(level, 0); is_first_axis_divided())
      levels.back().axes[0] =
          layout_.axis(level, 0).restricted_to(rows_of(level - 1, 0), lows, lows);
    finer = approximation;
  }
  return levels;
}

}  // namespace weft::wavelets
