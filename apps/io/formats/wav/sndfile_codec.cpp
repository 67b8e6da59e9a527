// No other file includes libsndfile.
#include <sndfile.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "formats/wav/wav.hpp"
#include "samples/samples.hpp"

namespace weft::formats {
namespace {

struct SampleFormat {
  const char* name;
  int subtype;
  weft_dtype dtype;
  int bits;
};

constexpr auto sample_formats = std::to_array<SampleFormat>({
    {"pcm8", SF_FORMAT_PCM_U8, dtype_of<std::int8_t>(), 8},
    {"pcm16", SF_FORMAT_PCM_16, dtype_of<std::int16_t>(), 16},
    {"pcm24", SF_FORMAT_PCM_24, dtype_of<std::int32_t>(), 24},
    {"pcm32", SF_FORMAT_PCM_32, dtype_of<std::int32_t>(), 32},
    {"float32", SF_FORMAT_FLOAT, dtype_of<float>(), 32},
    {"float64", SF_FORMAT_DOUBLE, dtype_of<double>(), 64},
});

/// A file in memory: `content` to read, or `written` to write.
struct Stream {
  std::string_view content{};
  std::string written{};
  sf_count_t at = 0;

  static Stream& of(void* self) { return *static_cast<Stream*>(self); }
  static sf_count_t length(void* self) { return std::ssize(of(self).content); }
  static sf_count_t tell(void* self) { return of(self).at; }

  static sf_count_t seek(sf_count_t offset, int whence, void* self) {
    const sf_count_t from = whence == SEEK_CUR ? tell(self) : whence == SEEK_END ? length(self) : 0;
    return of(self).at = from + std::clamp(offset, -from, length(self) - from);
  }

  static sf_count_t read(void* to, sf_count_t count, void* self) {
    Stream& stream = of(self);
    count = static_cast<sf_count_t>(stream.content.copy(static_cast<char*>(to), count, stream.at));
    stream.at += count;
    return count;
  }

  static sf_count_t write(const void* from, sf_count_t count, void* self) {
    Stream& stream = of(self);
    stream.content =
        stream.written.replace(stream.at, count, static_cast<const char*>(from), count);
    stream.at += count;
    return count;
  }

  /// Opens the stream with libsndfile's normalisation off, so that samples keep their own scale.
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> open(int mode, SF_INFO& info) {
    SF_VIRTUAL_IO calls{length, seek, read, write, tell};
    SNDFILE* file = sf_open_virtual(&calls, mode, &info, this);
    if (file == nullptr) throw Error(concat("libsndfile refuses it: ", sf_strerror(nullptr)));
    sf_command(file, SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
    return {file, sf_close};
  }
};

OwnedData decode(std::string_view content) {
  wav_chunks(content);  // libsndfile reads a file that is cut short, and calls that success.
  Stream stream{.content = content};
  SF_INFO info{};
  const auto file = stream.open(SFM_READ, info);
  const auto* format =
      std::ranges::find(sample_formats, info.format & SF_FORMAT_SUBMASK, &SampleFormat::subtype);
  const bool is_compressed = format == sample_formats.end();
  if (is_compressed) format = &sample_formats[1];

  OwnedData result;
  result.attributes = {{"sample-rate", info.samplerate}, {"sample-format", format->name}};
  std::vector<Index> shape{info.frames};
  if (info.channels > 1) {
    shape.push_back(info.channels);
    result.attributes.emplace_back("channel-axis", 1);
  }
  result.tensor = result.allocate(format->dtype, shape);
  std::vector<double> piece(4096 * info.channels);
  for (Index done = 0; done < result.tensor.size();) {
    const Index count = std::min(std::ssize(piece), result.tensor.size() - done);
    if (sf_read_double(file.get(), piece.data(), count) != count) throw Truncated();
    visit_type(result.tensor, [&]<class T>(T) {
      std::copy_n(piece.data(), count, result.tensor.data<T>() + done);
    });
    done += count;
  }
  return result;
}

/// The sample format to write: for integers their original one, or else that of their type. Null if
/// the type has no full scale as sound.
const SampleFormat* format_for(const Data& data) {
  const weft_dtype dtype = meant_type(data);
  if (dtype.code == WEFT_FLOAT) return &sample_formats[dtype.bits == 32 ? 4 : 5];
  const auto* name = find_item<std::string>(data.attributes, "sample-format");
  const auto pcm = std::span(sample_formats).first(4);
  for (const SampleFormat& format : pcm) {
    if (name != nullptr && *name == format.name) return &format;
  }
  for (const SampleFormat& format : pcm) {
    if (dtype.code == WEFT_INT && dtype.bits == format.bits) return &format;
  }
  return nullptr;
}

int rate_for(const Data& data, const FileOptions& options) {
  const auto* own = find_item<Index>(data.attributes, "sample-rate");
  const Index rate = options.sample_rate.value_or(own != nullptr ? *own : 0);
  if (rate < 1 || rate > std::numeric_limits<int>::max()) {
    throw InputError("the input has no sample rate; give --rate in hertz");
  }
  return static_cast<int>(rate);
}

/// The samples as the file will hold them, and their format.
std::pair<OwnedData, SampleFormat> samples_for(const Data& data, const FileOptions& options) {
  if (options.range) {
    OwnedData floats = rescaled(data.tensor, *options.range, {-1, 1});
    const SampleFormat* format = format_for(floats);
    return {std::move(floats), *format};
  }
  const SampleFormat* format = format_for(data);
  if (format != nullptr && format->dtype.code != WEFT_FLOAT) {
    const ValueRange scale = range_of(format->dtype, format->bits);
    Quantized rounded = quantize(data.tensor, scale, format->dtype, format->bits);
    rounded.require_fit(Overshoot::clipped, options);
    return {std::move(rounded.samples), *format};
  }
  // Full scale is 1 in floats. Values far beyond that, unless they came from a float WAV, are on
  // some other scale.
  constexpr double loudest = 2;
  const auto* origin = find_item<std::string>(data.attributes, "sample-format");
  const bool is_from_floats = origin != nullptr && origin->starts_with("float");
  const ValueRange found = extremes_of(data.tensor);
  if (format == nullptr || (!is_from_floats && std::max(-found.low, found.high) > loudest)) {
    throw InputError(concat("its samples run from ", found.low, " to ", found.high,
                            ", and nothing says what full scale is; give --range, as in "
                            "--range=-32768,32768 for 16-bit sound"));
  }
  return {view_of(data), *format};
}

std::string encode(const Data& data, const FileOptions& options) {
  constexpr int most_channels = 1024;
  if (data.tensor.ndim() > 2 || data.tensor.shape(1) > most_channels) {
    refuse_shape(data.tensor, "frames x channels, with up to 1024 channels");
  }
  if (data.tensor.shape(1) > std::max<Index>(data.tensor.shape(0), 8)) {
    refuse_shape(data.tensor, "frames x channels, and that would be more channels than frames");
  }
  const int rate = rate_for(data, options);
  const auto [samples, format] = samples_for(data, options);
  const Index bytes = data.tensor.size() * format.bits / 8;
  SF_INFO info{};
  info.samplerate = rate;
  info.channels = static_cast<int>(data.tensor.shape(1));
  info.format = (bytes < 0xFFFF0000 ? SF_FORMAT_WAV : SF_FORMAT_RF64) | format.subtype;
  Stream stream;
  stream.written.reserve(bytes + (1 << 16));  // So that no exception has to pass through C.
  auto file = stream.open(SFM_WRITE, info);
  sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // It holds the time of day.
  stream_values(samples.tensor, [&](std::span<const double> values) {
    if (sf_write_double(file.get(), values.data(), std::ssize(values)) != std::ssize(values)) {
      throw Error(sf_strerror(file.get()));
    }
  });
  file.reset();  // Completes the header.
  return std::move(stream.written);
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::WavCodec weft_codec_sndfile{weft::formats::decode,
                                                                        weft::formats::encode};
