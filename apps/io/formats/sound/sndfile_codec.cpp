// No other file includes libsndfile.
#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "files/bytes.hpp"
#include "formats/sound/sound.hpp"

namespace weft::formats {
namespace {

using SoundFile = std::unique_ptr<SNDFILE, int (*)(SNDFILE*)>;

/// Any other kind of sample is read as 16 bits.
constexpr auto subtypes = std::to_array<std::pair<int, SampleFormat>>({
    {SF_FORMAT_PCM_U8, {false, 8}},
    {SF_FORMAT_PCM_16, {false, 16}},
    {SF_FORMAT_PCM_24, {false, 24}},
    {SF_FORMAT_PCM_32, {false, 32}},
    {SF_FORMAT_FLOAT, {true, 32}},
    {SF_FORMAT_DOUBLE, {true, 64}},
});

/// A file in memory: `content` to read, or `written` to append to.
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
    of(self).written.append(static_cast<const char*>(from), count);
    return count;
  }

  SoundFile open(int mode, SF_INFO& info) {
    static std::mutex mutex;  // libsndfile reports on opening in global variables.
    const std::scoped_lock lock(mutex);
    SF_VIRTUAL_IO calls{length, seek, read, write, tell};
    SNDFILE* file = sf_open_virtual(&calls, mode, &info, this);
    if (file == nullptr) throw Error(concat("libsndfile refuses it: ", sf_strerror(nullptr)));
    return {file, sf_close};
  }
};

SF_INFO raw_info(const RawLayout& layout) {
  const int subtype =
      std::ranges::find(subtypes, layout.format, [](auto both) { return both.second; })->first;
  SF_INFO info{};
  info.samplerate = layout.rate;
  info.channels = layout.channels;
  info.format = SF_FORMAT_RAW | subtype | (layout.is_big_endian ? SF_ENDIAN_BIG : SF_ENDIAN_LITTLE);
  return info;
}

/// `info` is blank if the content has a header.
OwnedData read_samples(std::string_view content, SF_INFO info) {
  Stream stream{.content = content};
  const SoundFile file = stream.open(SFM_READ, info);
  const auto* known = std::ranges::find(subtypes, info.format & SF_FORMAT_SUBMASK,
                                        [](auto both) { return both.first; });
  const SampleFormat format = known != subtypes.end() ? known->second : SampleFormat();
  OwnedData result = allocate_sound(format, info.frames, info.channels, info.samplerate);
  const Tensor& all = result.tensor;
  const auto read_with = [&](const auto& read, auto* to, Index count) {
    if (read(file.get(), to, count) != count) throw Truncated();
  };
  if (format.is_float) {
    format.bits == 32 ? read_with(sf_read_float, all.data<float>(), all.size())
                      : read_with(sf_read_double, all.data<double>(), all.size());
    return result;
  }
  // Full scale is 1 in these doubles. Lossy samples may go beyond it.
  const double scale = std::ldexp(1, format.bits - 1);
  std::vector<double> piece(std::size_t{1024} * info.channels);
  for (Index done = 0; done < all.size(); done += std::ssize(piece)) {
    piece.resize(std::min(std::ssize(piece), all.size() - done));
    read_with(sf_read_double, piece.data(), std::ssize(piece));
    visit_type(all, [&]<class T>(T) {
      std::ranges::transform(piece, all.data<T>() + done, [scale](double value) {
        return static_cast<T>(std::clamp(value * scale, -scale, scale - 1));
      });
    });
  }
  return result;
}

OwnedData decode(std::string_view wav) { return read_samples(wav, {}); }

OwnedData decode_raw(std::string_view samples, const RawLayout& layout) {
  return read_samples(samples, raw_info(layout));
}

void encode_raw(const Sound& sound, bool is_big_endian, const Sink& sink) {
  Stream stream;
  SF_INFO info = raw_info({sound.format, sound.channels(), sound.rate, is_big_endian});
  info.channels = 1;  // A piece need not be whole frames.
  const SoundFile file = stream.open(SFM_WRITE, info);
  sf_command(file.get(), SFC_SET_NORM_DOUBLE, nullptr, SF_FALSE);
  stream_values(sound.samples.tensor, [&](std::span<const double> values) {
    stream.written.reserve(values.size_bytes());  // So that no exception has to pass through C.
    if (sf_write_double(file.get(), values.data(), std::ssize(values)) != std::ssize(values))
      throw Error(sf_strerror(file.get()));
    sink(stream.written);
    stream.written.clear();
  });
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::SndfileCodec weft_codec_sndfile{
    weft::formats::decode, weft::formats::decode_raw, weft::formats::encode_raw};
