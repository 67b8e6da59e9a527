#include "formats/image/opencv/header.hpp"

#include <algorithm>
#include <cstdlib>

namespace weft::formats {
namespace {

constexpr std::size_t os2_bmp_header = 12;
constexpr std::size_t plain_bmp_header = 40;

/// Pixels of 16 or 32 bits, in which a mask says where each channel lies. OpenCV 4.6 ignores the
/// masks of 32 bits, and makes white 248 in 16 bits.
void read_bit_fields(const Bytes& file, std::span<const std::size_t> masks, Image& image) {
  const Index columns = static_cast<std::int32_t>(file.number(18, 4));
  const Index height =
      static_cast<std::int32_t>(file.number(22, 4));  // Negative from the top down.
  const Index rows = std::abs(height);
  require_picture_size(rows, columns);
  const std::size_t size = file.number(28, 2) / 8;
  const std::size_t stride = (columns * size + 3) / 4 * 4;
  const Bytes pixels{file.text(file.number(10, 4), rows * stride), false};
  image.tensor = image.allocate(dtype_of<std::uint8_t>(), {rows, columns, std::ssize(masks)});
  auto* next = image.tensor.data<std::uint8_t>();
  for (Index y = 0; y < rows; ++y) {
    for (Index x = 0; x < columns; ++x) {
      const std::size_t pixel =
          pixels.number((height < 0 ? y : rows - 1 - y) * stride + x * size, size);
      for (const std::size_t mask : masks)
        *next++ = mask == 0 ? 0 : (255 * (pixel & mask) + mask / 2) / mask;
    }
  }
  if (masks.size() == 4) image.alpha = Alpha::straight;
  image.note_unkept("the layout of its pixels");
}

void read_bmp_header(const Bytes& file, ImageHeader& header) {
  Image& image = header.image;
  const std::size_t size = file.number(14, 4);
  header.looks_truncated = file.number(2, 4) > file.all.size();
  header.needs_colour = size == os2_bmp_header;
  if (size != plain_bmp_header) image.note_unkept("the other fields of its header");
  if (size < plain_bmp_header) {
    if (size != os2_bmp_header) header.rare_kind = concat("a BMP header of ", size, " bytes");
    return;
  }

  // The field cannot be left out, so programs that know no resolution put 72 or 96 dpi.
  const std::size_t per_metre = file.number(38, 4);
  if (per_metre != 0 && per_metre / 10 != 283 && (per_metre + 1) / 10 != 378) {
    image.metadata.dpi = {0.0254 * per_metre, 0.0254 * file.number(42, 4)};
    image.note_unkept("its resolution in dpi");
  }
  if (size >= 124 && file.text(70, 4) == "DEBM")  // The profile is embedded.
    image.metadata.profile = file.text(14 + file.number(126, 4), file.number(130, 4));

  const std::size_t bits = file.number(28, 2);
  const std::size_t compression = file.number(30, 4);
  header.has_palette = bits <= 8;
  if ((bits == 16 || bits == 32) && (compression == 3 || compression == 6)) {
    std::vector masks{file.number(54, 4), file.number(58, 4), file.number(62, 4)};
    if ((size >= 56 || compression == 6) && file.number(66, 4) != 0)
      masks.push_back(file.number(66, 4));
    read_bit_fields(file, masks, image);
  } else if (bits == 16 && compression == 0) {
    read_bit_fields(file, {{0x7C00, 0x03E0, 0x001F}}, image);
  } else if (compression > 2 || bits == 2 || bits == 64) {
    header.rare_kind =
        concat("a BMP file with ", bits, " bits a pixel and compression ", compression);
  }
}

void read_radiance_header(std::string_view file, ImageHeader& header) {
  header.image.white = 1;
  const std::size_t end = file.find("\n\n");
  header.looks_truncated = end == std::string_view::npos;
  if (file.substr(0, end).find("FORMAT=32-bit_rle_rgbe") == std::string_view::npos ||
      !file.substr(end + 2).starts_with("-Y"))
    header.rare_kind = "a Radiance file that is not RGB from the top down";
}

void read_jpeg_2000_header(const Bytes& file, ImageHeader& header) {
  // The codestream starts with the sizes, and then has a depth and two steps for each channel.
  const std::size_t start = std::min(file.all.find(jpeg_2000_codestream), file.all.size());
  const std::size_t channels = file.number(start + 40, 2);
  const std::size_t bits = (file.number(start + 42, 1) & 0x7FU) + 1;
  if (bits != 8 && bits < 16) header.image.white = (1 << bits) - 1;
  header.looks_truncated = !file.all.ends_with("\xFF\xD9");
  bool is_plain = bits >= 8 && bits <= 16 && channels != 2 && channels <= 4;
  for (std::size_t c = 0; c < channels; ++c)
    is_plain &= file.number(start + 42 + 3 * c, 3) == ((bits - 1) << 16U | 0x0101U);
  if (!is_plain)
    header.rare_kind =
        "JPEG 2000 other than unsigned grey, RGB or RGBA of 8 to 16 bits without subsampling";
  // The box `colr` holds a profile if its method is 2.
  if (const std::size_t box = file.all.substr(0, start).find("colr\2"); box < start)
    header.image.metadata.profile = file.text(box + 7, file.number(box - 4, 4) - 11);
}

}  // namespace

ImageHeader read_image_header(std::string_view content) {
  ImageHeader header;
  if (content.starts_with("BM")) {
    read_bmp_header({content, false}, header);
  } else if (content.starts_with('#')) {
    read_radiance_header(content, header);
  } else {
    read_jpeg_2000_header({content}, header);
  }
  return header;
}

}  // namespace weft::formats
