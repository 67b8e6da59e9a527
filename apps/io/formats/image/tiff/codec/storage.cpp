// Chooses how an output's pages are stored, and writes the tags that say so.
#include <algorithm>

#include "formats/image/tiff/codec/codec.hpp"

namespace weft::formats::tiff {
namespace {

int compression_for(const Layout& layout, const Origin& origin, const std::string& chosen) {
  const std::map<std::string, int> by_name{{"none", COMPRESSION_NONE},
                                           {"deflate", COMPRESSION_ADOBE_DEFLATE},
                                           {"lzw", COMPRESSION_LZW},
                                           {"zstd", COMPRESSION_ZSTD}};
  if (!chosen.empty()) {
    if (TIFFIsCODECConfigured(by_name.at(chosen)) != 0) return by_name.at(chosen);
    throw InputError(concat("libtiff was built without ", chosen, "; give another --compression"));
  }
  for (const int kept : {COMPRESSION_NONE, COMPRESSION_LZW, COMPRESSION_PACKBITS, COMPRESSION_LZMA,
                         COMPRESSION_ZSTD}) {
    if (origin.compression == kept) return kept;
  }
  const bool is_fax = origin.compression <= COMPRESSION_CCITTFAX4;
  return is_fax && layout.bits * layout.samples == 1 ? COMPRESSION_CCITTFAX4
                                                     : COMPRESSION_ADOBE_DEFLATE;
}

/// Says which samples are colours, alpha and further bands.
void declare_bands(Layout& layout, const StoredSamples& samples, const Origin& origin) {
  const bool is_as_read = origin.photometric != unknown_photometric;

  const bool is_rgb = layout.samples >= 3 &&
                      (is_as_read ? origin.photometric == PHOTOMETRIC_RGB : layout.samples <= 4);
  layout.photometric = samples.is_white_zero ? PHOTOMETRIC_MINISWHITE
                       : is_rgb              ? PHOTOMETRIC_RGB
                                             : PHOTOMETRIC_MINISBLACK;
  auto& extra = layout.extra_samples;
  extra.resize(layout.samples - (layout.photometric == PHOTOMETRIC_RGB ? 3 : 1));
  if (is_as_read && origin.extra_samples.size() == extra.size())
    std::ranges::copy(origin.extra_samples, extra.begin());
  if (samples.has_alpha && !extra.empty()) extra.back() = EXTRASAMPLE_UNASSALPHA;
}

}  // namespace

Storage storage_for(const StoredSamples& samples, const Origin& origin,
                    const WriteRequest& request) {
  const Tensor& tensor = samples.tensor;
  const int code = tensor.dtype().code;
  Storage storage{{.rows = tensor.shape(tensor.ndim() - 3),
                   .columns = tensor.shape(tensor.ndim() - 2),
                   .samples = tensor.shape(tensor.ndim() - 1),
                   .bits = samples.bits,
                   .format = code == WEFT_FLOAT ? SAMPLEFORMAT_IEEEFP
                             : code == WEFT_INT ? SAMPLEFORMAT_INT
                                                : SAMPLEFORMAT_UINT}};
  if (std::max(storage.rows, storage.columns) >= Index{1} << 32)
    refuse_shape(request.data.tensor, "fewer than 2^32 pixels on a side");
  declare_bands(storage, samples, origin);
  if (origin.planar == PLANARCONFIG_SEPARATE) storage.planes = storage.samples;
  constexpr Index strip_bytes = 256 << 10;
  const Index row_bytes = storage.row_bytes(storage.columns * storage.samples / storage.planes);
  storage.strip_rows = std::clamp<Index>(strip_bytes / row_bytes, 1, storage.rows);

  storage.compression = compression_for(storage, origin, request.options.compression);
  if (storage.compression == COMPRESSION_NONE || storage.compression == COMPRESSION_PACKBITS)
    return storage;
  // Fewer programs read the predictors for floats and for 64 bits.
  if (code != WEFT_FLOAT && samples.bits == tensor.dtype().bits && samples.bits <= 32)
    storage.predictor = PREDICTOR_HORIZONTAL;
  if (code == WEFT_FLOAT && origin.predictor == PREDICTOR_FLOATINGPOINT)
    storage.predictor = PREDICTOR_FLOATINGPOINT;
  return storage;
}

void write_storage(Writer& file, const Storage& storage) {
  for (const auto& [tag, value] : std::initializer_list<std::pair<std::uint32_t, Index>>{
           {TIFFTAG_IMAGEWIDTH, storage.columns},
           {TIFFTAG_IMAGELENGTH, storage.rows},
           {TIFFTAG_SAMPLESPERPIXEL, storage.samples},
           {TIFFTAG_BITSPERSAMPLE, storage.bits},
           {TIFFTAG_SAMPLEFORMAT, storage.format},
           {TIFFTAG_PHOTOMETRIC, storage.photometric},
           {TIFFTAG_PLANARCONFIG, storage.planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG},
           {TIFFTAG_ROWSPERSTRIP, storage.strip_rows},
           {TIFFTAG_COMPRESSION, storage.compression}}) {
    file.set(tag, static_cast<std::uint32_t>(value));
  }
  if (storage.predictor != PREDICTOR_NONE) file.set(TIFFTAG_PREDICTOR, storage.predictor);
  if (const auto& extra = storage.extra_samples; !extra.empty())
    file.set(TIFFTAG_EXTRASAMPLES, static_cast<int>(extra.size()), extra.data());
}

}  // namespace weft::formats::tiff
