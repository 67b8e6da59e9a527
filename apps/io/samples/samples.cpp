#include "samples/samples.hpp"

#include <algorithm>
#include <cmath>

namespace weft::formats {
namespace {

constexpr ValueRange no_values{INFINITY, -INFINITY};

void widen(ValueRange& extremes, double value) {
  if (!std::isfinite(value)) return;
  extremes = {std::min(extremes.low, value), std::max(extremes.high, value)};
}

ValueRange or_zero(ValueRange extremes) {
  return extremes == no_values ? ValueRange{0, 0} : extremes;
}

/// y = gain * x + offset, which is exact if the two ranges are the same.
struct LinearMap {
  LinearMap(ValueRange from, ValueRange to)
      : gain((to.high - to.low) / (from.high - from.low)), offset(to.low - gain * from.low) {}

  double operator()(double value) const { return gain * value + offset; }

  double gain, offset;
};

}  // namespace

ValueRange extremes_of(const Tensor& tensor) {
  ValueRange extremes = no_values;
  stream_values(tensor, [&](std::span<const double> values) {
    for (const double value : values) widen(extremes, value);
  });
  return or_zero(extremes);
}

ValueRange range_of(weft_dtype dtype, int bits) {
  const double least = dtype.code == WEFT_INT ? -std::ldexp(1, bits - 1) : 0;
  return {least, least + std::ldexp(1, bits) - 1};
}

OwnedData rescaled(const Tensor& tensor, ValueRange from, ValueRange to) {
  OwnedData result;
  const auto fill = [&]<class T>(T) {
    result.tensor = result.allocate(dtype_of<T>(), tensor.shape());
    T* next = result.tensor.data<T>();
    stream_values(tensor, [&](std::span<const double> values) {
      next = std::ranges::transform(values, next, LinearMap(from, to)).out;
    });
  };
  tensor.holds<float>() || tensor.dtype().bits <= 16 ? fill(float{}) : fill(double{});
  return result;
}

Quantized quantize(const Tensor& tensor, ValueRange scale, weft_dtype dtype, int bits) {
  const ValueRange held = range_of(dtype, bits);
  const LinearMap map(scale, held);
  OwnedData samples;
  samples.tensor = samples.allocate(dtype, tensor.shape());
  ValueRange extremes = no_values;
  Index done = 0;
  Index nans = 0;
  double worst = 0;
  double total = 0;
  stream_values(tensor, [&](std::span<const double> values) {
    visit_type(samples.tensor, [&]<class T>(T) {
      T* to = samples.tensor.data<T>();
      for (const double value : values) {
        widen(extremes, value);
        nans += std::isnan(value) ? 1 : 0;
        const double nearest = std::isnan(value) ? 0 : std::rint(map(value));
        const double kept = std::clamp(nearest, held.low, held.high);
        worst = std::max(worst, std::abs(nearest - kept));
        total += std::abs(nearest - kept);
        to[done++] = static_cast<T>(kept);
      }
    });
  });
  const double span = held.high - held.low;
  return {std::move(samples), scale,
          or_zero(extremes),  nans,
          worst / span,       total / span / std::max<double>(done, 1)};
}

bool Quantized::fits(Overshoot overshoot) const {
  constexpr double worst_overshoot = 0.25;
  constexpr double mean_overshoot = 0.005;
  if (nans > 0) return false;
  if (overshoot == Overshoot::refused) return worst_clipped == 0;
  return worst_clipped <= worst_overshoot && mean_clipped <= mean_overshoot;
}

void Quantized::require_fit(Overshoot overshoot, const FileOptions& options) const {
  if (fits(overshoot) || options.is_lossy) return;
  if (nans > 0) {
    throw InputError(concat(nans,
                            " of its samples are NaN, which the format cannot hold; use .tif "
                            "or .npy, or give --lossy to make them 0"));
  }
  if (options.range) return;
  throw InputError(concat("its values run from ", extremes.low, " to ", extremes.high,
                          ", and the format holds ", static_cast<Index>(scale.low), " to ",
                          static_cast<Index>(scale.high),
                          "; use .tif or .npy, or give the --range LOW,HIGH to scale and clip to"));
}

}  // namespace weft::formats
