// What a new TIFF takes over from a TIFF input. It passes through an operation as the attribute
// `tiff`.
#pragma once

#include "formats/image/tiff/codec/page.hpp"

namespace weft::formats::tiff {

inline constexpr std::uint32_t gdal_metadata_tag = 42112, gdal_no_data_tag = 42113;

/// These place the pixels on the earth: the pixel scale, Intergraph's matrix, tie points, the
/// matrix, the three tags of GeoKeys, and a satellite's rational polynomial coefficients.
inline constexpr std::array georeference_tags{33550U, 33920U, 33922U, 34264U,
                                              34735U, 34736U, 34737U, 50844U};

struct Origin {
  std::string type{};  ///< Of the samples as they were read, such as "uint16".
  Index bits = 0;
  std::vector<Index> shape{};  ///< Of the whole file, with the samples of a pixel last.
  Index photometric = PHOTOMETRIC_MINISBLACK;
  std::vector<Index> extra_samples{};
  Index planar = PLANARCONFIG_CONTIG, compression = COMPRESSION_NONE, predictor = PREDICTOR_NONE;
  Index resolution_unit = RESUNIT_INCH;
  std::vector<double> resolution{};  ///< Across and down, if it has no unit.
  bool has_mask = false;             ///< Whether a further directory says which pixels are valid.
  Tags tags{};
};

Options to_table(const Origin& origin);

/// The defaults, if the data did not come from a TIFF.
Origin origin_in(const Options& attributes);

/// Whether a tag is still true of a picture whose samples have changed.
bool is_kept(std::uint32_t number, const Tag& tag);

/// GDAL's value for missing pixels, as samples of that type and width store it.
std::optional<double> no_data_in(const Tags& tags, weft_dtype dtype, Index bits);

}  // namespace weft::formats::tiff
