#include "formats/sound/sound.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "samples/samples.hpp"

namespace weft::formats {
namespace {

std::string sample_format_name(SampleFormat format) {
  return concat(format.is_float ? "float" : "pcm", format.bits);
}

weft_dtype sample_type(SampleFormat format) {
  weft_dtype dtype = format.is_float ? dtype_of<float>() : dtype_of<std::int32_t>();
  dtype.bits = std::bit_ceil(static_cast<unsigned>(format.bits));
  return dtype;
}

/// For integers their original bits, or else those of their type. It is 0 for floats, and for
/// integers whose full scale as sound is not known.
int integer_bits(const Data& data) {
  const weft_dtype dtype = meant_type(data);
  if (dtype.code == WEFT_FLOAT) return 0;
  const auto* name = find_item<std::string>(data.attributes, "sample-format");
  for (int bits = 8; bits <= 64 && name != nullptr; bits += 8) {
    if (*name == sample_format_name({false, bits})) return bits;
  }
  if (dtype.code != WEFT_INT || dtype.bits > 32) return 0;
  if (dtype.bits < 32) return dtype.bits;
  const auto [low, high] = extremes_of(data.tensor);
  const bool may_have_24_bits = low < high && std::max(-low, high) <= 1 << 23;
  return may_have_24_bits ? 0 : 32;
}

int rate_for(const Data& data, const FileOptions& options) {
  const auto* own = find_item<Index>(data.attributes, "sample-rate");
  const Index rate = options.sample_rate.value_or(own != nullptr ? *own : 0);
  if (rate < 1 || rate > std::numeric_limits<int>::max())
    throw InputError("the input has no sample rate; give --rate in hertz");
  return static_cast<int>(rate);
}

/// Full scale is 1 in floats. Values far beyond that, unless they came from a sound file of floats,
/// are on some other scale.
void require_float_scale(const Data& data) {
  constexpr double loudest = 2;
  const bool is_float = meant_type(data).code == WEFT_FLOAT;
  const auto* origin = find_item<std::string>(data.attributes, "sample-format");
  if (is_float && origin != nullptr && origin->starts_with("float")) return;
  const ValueRange found = extremes_of(data.tensor);
  if (is_float && std::max(-found.low, found.high) <= loudest) return;
  throw InputError(
      concat("its samples run from ", found.low, " to ", found.high,
             ", and nothing says what full scale is; give --range, as in "
             "--range=-32768,32768 for 16-bit sound, or -8388608,8388608 for 24 bits"));
}

}  // namespace

OwnedData allocate_sound(SampleFormat format, Index frames, int channels, int rate) {
  OwnedData result;
  result.attributes = {{"sample-rate", rate}, {"sample-format", sample_format_name(format)}};
  std::vector<Index> shape{frames};
  if (channels > 1) {
    shape.push_back(channels);
    result.attributes.emplace_back("channel-axis", 1);
  }
  result.tensor = result.allocate(sample_type(format), shape);
  return result;
}

Sound sound_of(const Data& data, const FileOptions& options) {
  constexpr int most_channels = 1024;
  const Tensor& tensor = data.tensor;
  if (tensor.ndim() > 2 || tensor.shape(1) > most_channels)
    refuse_shape(tensor, "frames x channels, with up to 1024 channels");
  if (tensor.shape(1) > std::max<Index>(tensor.shape(0), 8) &&
      find_item<Index>(data.attributes, "sample-rate") == nullptr)
    refuse_shape(tensor, "frames x channels, and that would be more channels than frames");
  const int rate = rate_for(data, options);
  const auto as_floats = [&](ValueRange scale) {
    const OwnedData floats = rescaled(tensor, scale, {-1, 1});
    return Sound{floats, {true, floats.tensor.dtype().bits}, rate};
  };
  if (options.range) return as_floats(*options.range);
  const SampleFormat format{false, integer_bits(data)};
  if (format.bits > 32) {
    options.note(concat("gets floats, since few programs read integers of ", format.bits, " bits"));
    return as_floats({-std::ldexp(1, format.bits - 1), std::ldexp(1, format.bits - 1)});
  }
  if (format.bits == 0) {
    require_float_scale(data);
    return {view_of(data), {true, meant_type(data).bits}, rate};
  }
  const weft_dtype dtype = sample_type(format);
  const Quantized rounded =
      quantize(tensor, range_of(dtype, format.bits), dtype, format.bits, options.threads);
  rounded.require_fit(Overshoot::clipped, options);
  return {rounded.samples, format, rate};
}

}  // namespace weft::formats
