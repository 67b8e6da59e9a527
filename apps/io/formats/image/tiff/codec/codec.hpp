// Reads and writes TIFF files with libtiff.
#pragma once

#include "formats/format.hpp"
#include "formats/image/tiff/codec/origin.hpp"

namespace weft::formats::tiff {

Image decode(std::string_view content, Purpose purpose, const FileOptions& options);
Source encode(const WriteRequest& request);

/// Samples as a file will store them, but not yet packed if they have fewer bits than their type.
struct StoredSamples : OwnedData {
  int bits = 0;
  bool is_white_zero = false;
  bool has_alpha = false;
};

/// Rounds `data`, which has its channels last, to the type and depth that it stands for, and puts
/// the nodata value in its holes. It stays floats if those integers cannot hold it.
StoredSamples stored_samples(const Data& data, const Origin& origin, bool is_picture, int threads);

/// Rows x columns x 1 of uint8, with 0 for each pixel that has a NaN, and 1 for the others.
OwnedData validity_of(const Tensor& page);

/// For data that does not have the bands of a grey or RGB input.
constexpr Index unknown_photometric = -1;

/// How the pages are stored.
struct Storage : Layout {
  Index planes = 1, strip_rows = 0;
  int compression = COMPRESSION_NONE, predictor = PREDICTOR_NONE;
};

Storage storage_for(const StoredSamples& samples, const Origin& origin,
                    const WriteRequest& request);
void write_storage(Writer& file, const Storage& storage);

}  // namespace weft::formats::tiff
