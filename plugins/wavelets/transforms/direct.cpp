#include <wavelets/transforms/direct.hpp>

#include <wavelets/cascade.hpp>
#include <wavelets/continuous/wavelet.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

static_assert(static_cast<int>(Mode::periodization) == WEFT_WAVELET_PERIODIZATION);

const char* published_name(std::int32_t number) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all = FilterBank::names();
    std::erase(all, FilterBank::integer_name);
    return all;
  }();
  return number >= 0 && number < std::ssize(names) ? names[number].c_str() : nullptr;
}

weft_status published_filters(const char* name, double* filters, std::int32_t* taps,
                              weft_error* error) {
  return abi::guard(error, [&] {
    const FilterBank bank = FilterBank::named(name);
    for (const FilterBank::Taps* filter : {&bank.dec_lo, &bank.dec_hi, &bank.rec_lo, &bank.rec_hi})
      filters = std::ranges::copy(*filter, filters).out;
    *taps = bank.length();
  });
}

weft_status sample_continuous(const char* name, const double* points, std::int64_t count,
                              double* psi, weft_error* error) {
  return abi::guard(error, [&] {
    const continuous::Wavelet wavelet(name, true);
    for (const double x : std::span(points, count)) {
      const std::complex<double> value = wavelet(x);
      *psi++ = value.real();
      *psi++ = value.imag();
    }
  });
}

void require_fit(bool fits) {
  if (!fits) throw InputError("the bands do not fit the signal, the wavelet and the mode");
}

void check_request(const weft_wavelet_transform& request) {
  const Tensor signal(request.signal);
  require_fit(request.mode >= 0 && request.mode <= static_cast<int>(Mode::periodization) &&
              request.axis_count >= 1 && request.axis_count <= WEFT_WAVELET_MAX_AXES &&
              request.band_count >= 2 && signal.size() > 0 && signal.is_dense());
  const weft_dtype dtype = request.bands[0].dtype;
  require_fit(dtype.code == WEFT_FLOAT && (dtype.bits == 32 || dtype.bits == 64));
  require_fit(request.is_inverse == 0 || signal.holds(dtype));
  visit_type(signal, [](auto) {});  // Refuses an unknown type now, since kernels must not throw.
  for (const weft_tensor& raw : std::span(request.bands, request.band_count)) {
    const Tensor band(raw);
    require_fit(band.ndim() == signal.ndim() && band.holds(dtype) && band.is_dense());
  }
}

/// One sample has no slope to go on with, and nothing to reflect.
Mode mode_for(Index samples, Mode mode) {
  if (samples > 1) return mode;
  if (mode == Mode::reflect || mode == Mode::antireflect)
    throw InputError("the modes reflect and antireflect need an axis of more than one sample");
  return mode == Mode::smooth ? Mode::constant : mode;
}

}  // namespace

DirectTransforms::DirectTransforms(Kernels& kernels)
    : kernels_(kernels),
      table_{this, published_name, published_filters,
             [](void* self, const weft_wavelet_transform* request, weft_error* error) {
               return abi::guard(
                   error, [&] { static_cast<DirectTransforms*>(self)->transform(*request); });
             },
             sample_continuous} {}

void DirectTransforms::transform(const weft_wavelet_transform& request) {
  check_request(request);
  use_filters({request.filters, 4 * static_cast<std::size_t>(request.taps)});
  if (request.levels == 1 && request.axis_count == 1) {
    run_one_level(request);
  } else {
    run_cascade(request);
  }
}

void DirectTransforms::use_filters(std::span<const double> filters) {
  if (!filters_.empty() && std::ranges::equal(filters, filters_)) return;
  const std::size_t taps = filters.size() / 4;
  const auto filter = [&](std::size_t i) {
    return FilterBank::Taps(filters.data() + i * taps, filters.data() + (i + 1) * taps);
  };
  bank_ = FilterBank::custom(filter(0), filter(1), filter(2), filter(3));
  double_taps_ = bank_.taps();
  float_taps_.assign(double_taps_.begin(), double_taps_.end());
  filters_.assign(filters.begin(), filters.end());
}

// A Layout and a Cascade would take longer to set up than a short signal takes to filter.
void DirectTransforms::run_one_level(const weft_wavelet_transform& request) {
  const Tensor signal(request.signal);
  const int along = request.axes[0];
  require_fit(along >= 0 && along < signal.ndim() && request.band_count == 2);
  const bool is_inverse = request.is_inverse != 0;
  const Index samples = signal.shape(along);
  const Mode mode = mode_for(samples, static_cast<Mode>(request.mode));

  Level level{.rank = 1,
              .axes = {Axis::over(samples, bank_.length(), mode, false)},
              .batches = {1},
              .signal = signal.bytes(),
              .signal_type = signal.dtype()};
  const Index coefficients = level.axes[0].lows;
  for (int axis = 0; axis < signal.ndim(); ++axis) {
    const Index side = axis == along ? coefficients : signal.shape(axis);
    require_fit(request.bands[0].shape[axis] == side && request.bands[1].shape[axis] == side);
    if (axis != along) (axis < along ? level.batches[0] : level.inner) *= side;
  }
  for (const int key : {0, 1})
    level.bands[key] = {request.bands[key].data, {coefficients * level.inner}, {level.inner}};

  const weft_dtype dtype = request.bands[0].dtype;
  const Index first_tap = is_inverse ? 2 * bank_.length() : 0;
  const void* taps = dtype.bits == 32 ? static_cast<const void*>(&float_taps_[first_tap])
                                      : &double_taps_[first_tap];
  constexpr Index usual_scratch_bytes = 1 << 20;  // Otherwise each buffer would get its own block.
  kernels_.arena().reserve(usual_scratch_bytes);
  kernels_.run_pass(
      {{&level, 1}, dtype, taps, is_inverse, Variant::fused, kernels_.arena(), false});
}

void DirectTransforms::run_cascade(const weft_wavelet_transform& request) {
  const Tensor signal(request.signal);
  const Layout layout(signal.shape(), {request.axes, request.axes + request.axis_count}, bank_,
                      static_cast<Mode>(request.mode), request.levels);
  const Bands bands(request.bands, request.bands + request.band_count);
  require_fit(std::ranges::equal(bands, layout.bands(), [](const Tensor& given, const Band& band) {
    return given.shape() == band.shape;
  }));

  const weft_dtype dtype = bands[0].dtype();
  SingleProcess alone;
  const auto run = [&](Kernels& kernels) {
    Cascade cascade(kernels, alone, layout, dtype);
    if (request.is_inverse != 0) {
      cascade.reconstruct(bands, signal);
    } else {
      cascade.decompose(cascade.load_signal(signal).view, bands);
    }
  };
  kernels_.reserve_for(memory_key(layout, dtype, {signal}, {request.is_inverse}), run);
  run(kernels_);
}

}  // namespace weft::wavelets
