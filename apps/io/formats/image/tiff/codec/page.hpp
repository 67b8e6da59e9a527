// The pages of a TIFF file, and how their samples are read.
#pragma once

#include <optional>

#include "formats/image/tiff/codec/tags.hpp"
#include "image/image.hpp"

namespace weft::formats::tiff {

/// What the pages of a volume have in common.
struct Layout {
  Index rows = 0, columns = 0, samples = 1;
  int bits = 8;
  int format = SAMPLEFORMAT_UINT;
  int photometric = PHOTOMETRIC_MINISBLACK;
  int orientation = ORIENTATION_TOPLEFT;
  std::vector<std::uint16_t> extra_samples{};
  std::vector<std::uint16_t> palette{};  ///< All the reds, then the greens, then the blues.

  bool operator==(const Layout&) const = default;

  /// The narrowest type that holds a sample.
  [[nodiscard]] weft_dtype dtype() const;

  /// Each row starts on a new byte.
  [[nodiscard]] Index row_bytes(Index count) const { return (count * bits + 7) / 8; }
};

/// A picture. Several may share a directory.
struct Page {
  toff_t directory = 0;
  Index depth = 0;  ///< Its place in a volume of tiles.
  Index shift = 0;  ///< How far its strips lie behind those that the directory gives.
};

/// The axes in which a description by ImageJ, OME or tifffile arranges the pages.
struct Stack {
  std::vector<Index> shape{};  ///< Has no axis of length 1.
  std::optional<Index> channel_axis{};
  bool may_be_truncated = false;  ///< Whether only the first page needs a directory.
  bool is_sure = true;            ///< False if the pages may be in another order.

  [[nodiscard]] Index pages() const;
};

struct Contents {
  std::vector<Page> pages{};     ///< Without thumbnails, overviews and masks.
  std::optional<Stack> stack{};  ///< Nothing if the pages make no volume.
  std::optional<Page> mask{};    ///< Says which pixels of the only page are valid.
  std::string unkept{};          ///< As in Image.
};

/// The layout of the current directory.
Layout layout_of(const Reader& file);

/// Nothing if the description is free text.
std::optional<Stack> described_stack(std::string_view description, const Layout& layout);

/// Throws Error if a directory cannot be read.
Contents list_pages(std::string_view content, const FileOptions& options);

/// Pages x rows x columns x samples, of the layout's type; perhaps a view of `content`. YCbCr comes
/// as RGB, and LogLuv as XYZ. Tiles that a sparse file leaves out get the value `missing`.
OwnedData read_samples(std::string_view content, std::span<const Page> pages, const Layout& layout,
                       double missing, const FileOptions& options);

/// Makes the image's samples grey with 0 for black, RGB or CMYK, and says what its alpha is.
void interpret_samples(Image& image, const Layout& layout, Purpose purpose);

/// Whether white-is-zero is undone for such samples. Other types are measurements, which have no
/// white, and keep their numbers.
inline bool is_inverted(int photometric, weft_dtype dtype, bool is_picture) {
  return photometric == PHOTOMETRIC_MINISWHITE &&
         (dtype.code == WEFT_FLOAT ? is_picture : is_pixel_integer(dtype));
}

/// A copy with the first channel subtracted from `white`.
OwnedData inverted(const Tensor& samples, double white);

}  // namespace weft::formats::tiff
