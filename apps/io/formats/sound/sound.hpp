// What the sound formats share: samples on their file's own scale, and their rate.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

/// Integers are signed, and have 8 to 64 bits in steps of 8.
struct SampleFormat {
  bool is_float = false;
  int bits = 16;

  bool operator==(const SampleFormat&) const = default;
};

/// Frames x channels, not initialised, with the attributes that describe them.
OwnedData allocate_sound(SampleFormat format, Index frames, int channels, int rate);

/// Samples as a file will hold them. Integers have at most 32 bits.
struct Sound {
  OwnedData samples;
  SampleFormat format;
  int rate;

  [[nodiscard]] Index frames() const { return samples.tensor.shape(0); }
  [[nodiscard]] int channels() const { return static_cast<int>(samples.tensor.shape(1)); }
  [[nodiscard]] std::size_t bytes() const { return samples.tensor.size() * format.bits / 8; }
};

/// May be a view of `data`. Throws InputError if its shape, rate or full scale is not that of a
/// sound.
Sound sound_of(const Data& data, const FileOptions& options);

/// Samples with no header.
struct RawLayout {
  SampleFormat format;
  int channels, rate;
  bool is_big_endian;
};

/// The functions of the libsndfile module.
struct SndfileCodec {
  OwnedData (*decode)(std::string_view wav);  ///< For samples that are not plain PCM or floats.

  // Samples of 8 bits are unsigned for these two, as in WAV.
  OwnedData (*decode_raw)(std::string_view samples, const RawLayout& layout);
  void (*encode_raw)(const Sound& sound, bool is_big_endian, const Sink& sink);
};

const SndfileCodec& sndfile_codec();

}  // namespace weft::formats
