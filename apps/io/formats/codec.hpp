// The codecs that live in modules of their own: OpenCV's take a tenth of a second to load, and only
// a run that touches such a file should pay that or need the library. The modules are built with
// the programs and are no public interface.
#pragma once

#include <weft/tensor.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "samples/array.hpp"

namespace weft::formats {

/// rows x columns x channels, with red first.
struct Image {
  Tensor pixels;
  std::shared_ptr<void> storage;
};

enum class Decoding : std::uint8_t {
  faithful,  ///< The file's own depth, channels and alpha.
  samples,   ///< The same on the file's own scale, and signed integers too.
  rgb8,      ///< Three channels of 8 bits, whatever the file has.
};

struct WEFT_EXPORT OutOfMemory : Error {
  using Error::Error;
};

/// Both functions throw Error with the codec's reason.
struct Codec {
  /// `orientation` is EXIF's, from 1 to 8.
  Image (*decode)(const std::string& path, Decoding decoding, int orientation);

  /// Converts to `dtype` and `channels` first, keeping white white.
  std::string (*encode)(const Tensor& pixels, const std::string& extension, weft_dtype dtype,
                        int channels);
};

/// Where an HDU lies in its file, in bytes, and its cards, one on a line.
struct FitsHdu {
  Index start, end;
  std::string cards;
};

/// `hdu` is a number from 0, a name, or empty for the file's only science image.
struct FitsCodec {
  OwnedData (*decode)(std::string_view content, const std::string& hdu);
  FitsHdu (*locate)(std::string_view content, const std::string& hdu);
};

struct WavCodec {
  OwnedData (*decode)(std::string_view content);
  std::string (*encode)(const Data& data, const FileOptions& options);
};

struct MeshCodec {
  /// Triangles x 3 x 3 of float32. `format` is "obj", "stl" or "ply".
  OwnedData (*decode)(std::string_view content, const char* format);
};

struct VdbCodec {
  /// From dense arrays, as WEFT_PORT_GRIDS has them.
  std::string (*encode)(const Data& grids);
};

}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::Codec weft_image_codec;
extern "C" WEFT_EXPORT const weft::formats::FitsCodec weft_fits_codec;
extern "C" WEFT_EXPORT const weft::formats::WavCodec weft_wav_codec;
extern "C" WEFT_EXPORT const weft::formats::MeshCodec weft_mesh_codec;
extern "C" WEFT_EXPORT const weft::formats::VdbCodec weft_vdb_codec;
