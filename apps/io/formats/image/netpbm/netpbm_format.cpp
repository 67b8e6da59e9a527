// Registers Netpbm, and writes its files.
#include "formats/image/netpbm/netpbm.hpp"
#include "image/image_format.hpp"

namespace weft::formats {
namespace {

std::string encode_netpbm(const Image& image, std::string_view /*extension*/,
                          const FileOptions& /*options*/) {
  const Tensor& pixels = image.tensor;
  const Index white = std::min<Index>(image.white.value_or(65535), (1 << pixels.dtype().bits) - 1);
  std::string file = concat(pixels.shape(2) == 1 ? "P5\n" : "P6\n", pixels.shape(1), ' ',
                            pixels.shape(0), '\n', white, '\n');
  if (pixels.holds<std::uint8_t>()) return std::move(file.append(chars_of(pixels), pixels.size()));

  const std::size_t header = file.size();
  file.resize(header + pixels.size() * (white > 255 ? 2 : 1));
  char* next = &file[header];
  for (const std::uint16_t sample : std::span(pixels.data<std::uint16_t>(), pixels.size())) {
    if (white > 255) *next++ = static_cast<char>(sample >> 8U);
    *next++ = static_cast<char>(sample);
  }
  return file;
}

const ImageCodec& netpbm_codec() {
  static constexpr ImageCodec codec{decode_netpbm, encode_netpbm};
  return codec;
}

/// The extension says whether a new file is grey or in colour. Any Netpbm file may have any of the
/// extensions, and counts as .pnm if it has none of them.
Format netpbm_format(const std::string& own_extension, std::vector<Index> channels) {
  Format format = format_of({.name = "Netpbm",
                             .extensions = {own_extension},
                             .recognise = nullptr,
                             .codec = netpbm_codec,
                             .most_bits = 16,
                             .channels = std::move(channels),
                             .holds_white = true});
  format.recognise = [own_extension](std::string_view content, const std::string& extension) {
    const bool is_own =
        own_extension == (extension == ".pgm" || extension == ".ppm" ? extension : ".pnm");
    return is_own && is_netpbm(content) ? Match::short_signature : Match::none;
  };
  return format;
}

const RegisteredFormat pgm_format(netpbm_format(".pgm", {1}));
const RegisteredFormat ppm_format(netpbm_format(".ppm", {3}));
const RegisteredFormat pnm_format(netpbm_format(".pnm", {1, 3}));

}  // namespace
}  // namespace weft::formats
