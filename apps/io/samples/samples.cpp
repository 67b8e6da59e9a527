#include "samples/samples.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace weft::formats {
namespace {

/// y = gain * x + offset, which is exact if the two ranges are the same.
struct LinearMap {
  LinearMap(ValueRange from, ValueRange to)
      : gain((to.high - to.low) / (from.high - from.low)), offset(to.low - gain * from.low) {}

  double operator()(double value) const { return gain * value + offset; }

  double gain, offset;
};

/// Rounds to the nearest integer, and a half to the even one. Unlike std::rint, it vectorises on
/// every processor. The value must be below 2^51 in size.
double nearest_integer(double value) {
  constexpr double leaves_no_fraction = 0x1.8p52;
  return value + leaves_no_fraction - leaves_no_fraction;
}

/// to[i] = round(map(values[i])), clipped to `held`. Returns whether any was clipped or NaN.
template <class T>
bool round_values(std::span<const double> values, LinearMap map, ValueRange held, T* to) {
  // The greatest 64-bit integer would round up to a double that is beyond the type.
  const double high = sizeof(T) < 8 ? held.high : std::nextafter(held.high, 0);
  double any_clipped = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double mapped = map(values[i]);
    const double floored = mapped > held.low ? mapped : held.low;
    const double kept = floored < high ? floored : high;
    any_clipped = kept == mapped ? any_clipped : 1;
    to[i] = static_cast<T>(sizeof(T) < 8 ? nearest_integer(kept) : std::rint(kept));
  }
  return any_clipped != 0;
}

}  // namespace

ValueRange extremes_of(const Tensor& tensor) {
  ValueRange extremes{INFINITY, -INFINITY};
  stream_values(tensor, [&](std::span<const double> values) {
    auto [low, high] = extremes;
    for (const double value : values) {
      if ((value >= low && value <= high) || !std::isfinite(value)) continue;
      low = std::min(low, value);
      high = std::max(high, value);
    }
    extremes = {low, high};
  });
  return extremes.low <= extremes.high ? extremes : ValueRange{0, 0};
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

Quantized quantize(const Tensor& tensor, ValueRange scale, weft_dtype dtype, int bits,
                   int threads) {
  const ValueRange held = range_of(dtype, bits);
  const LinearMap map(scale, held);
  Quantized result{.samples = {}, .original = tensor, .scale = scale};
  const Tensor& samples = result.samples.tensor = result.samples.allocate(dtype, tensor.shape());
  double worst = 0;
  double total = 0;
  std::mutex mutex;
  visit_values(tensor, threads, [&](Index first, std::span<const double> values) {
    visit_type(samples, [&]<class T>(T) {
      if constexpr (std::is_integral_v<T>) {
        T* to = samples.data<T>() + first;
        if (!round_values(values, map, held, to)) return;
        const std::scoped_lock lock(mutex);
        for (std::size_t i = 0; i < values.size(); ++i) {
          const double mapped = map(values[i]);
          if (mapped >= held.low && mapped <= held.high) continue;
          if (std::isnan(mapped)) {
            ++result.nans;
            to[i] = 0;
            continue;
          }
          const double beyond =
              std::abs(std::rint(mapped) - std::clamp(mapped, held.low, held.high));
          worst = std::max(worst, beyond);
          total += beyond;
        }
      }
    });
  });
  result.worst_clipped = worst / (held.high - held.low);
  result.mean_clipped = total / (held.high - held.low) / std::max<double>(tensor.size(), 1);
  return result;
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
  const ValueRange extremes = extremes_of(original);
  throw InputError(concat("its values run from ", extremes.low, " to ", extremes.high,
                          ", and the format holds ", static_cast<Index>(scale.low), " to ",
                          static_cast<Index>(scale.high),
                          "; use .tif or .npy, or give the --range LOW,HIGH to scale and clip to"));
}

}  // namespace weft::formats
