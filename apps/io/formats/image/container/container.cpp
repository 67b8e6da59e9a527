#include "formats/image/container/container.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <utility>
#include <vector>

#include "files/bytes.hpp"
#include "files/text.hpp"
#include "formats/image/container/jpeg.hpp"
#include "formats/image/container/tiff.hpp"

namespace weft::formats {
namespace {

using namespace std::string_view_literals;

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

Container inspect_png(const Bytes& bytes) {
  Container container;
  bool has_pixels = false;
  std::size_t at = 8;
  while (bytes.text(at + 4, 4) != "IEND") {
    const std::string_view type = bytes.text(at + 4, 4);
    const Bytes chunk{bytes.text(at + 8, bytes.number(at, 4))};
    if (type == "eXIf") container.orientation = orientation_in(chunk.all);
    container.has_alpha |= type == "tRNS" || (type == "IHDR" && (chunk.number(9, 1) & 4U) != 0);
    // An animation's first picture is not a frame unless a frame's header comes before it.
    if (type == "fcTL" && has_pixels) ++container.pages;
    has_pixels |= type == "IDAT";
    if (!is_among(type, {"IHDR", "IDAT", "tRNS", "tIME"})) {
      container.note_metadata(type == "PLTE"
                                  ? "its palette"
                                  : concat("its metadata, such as the chunk ", excerpt(type)));
    }
    at += 12 + chunk.all.size();
  }
  if (const std::size_t bits = bytes.number(24, 1); bits < 8)
    container.note_metadata(concat("its depth of ", bits, " bits"));
  if (at + 12 < bytes.all.size()) container.note_metadata("the data after its picture");
  return container;
}

Container inspect_webp(const Bytes& bytes) {
  Container container;
  Index frames = 0;
  for (std::size_t at = 12; at < 8 + bytes.number(4, 4);) {
    const std::string_view type = bytes.text(at, 4);
    const std::string_view chunk = bytes.text(at + 8, bytes.number(at + 4, 4));
    if (type == "EXIF") container.orientation = orientation_in(chunk);
    if (type == "ANMF") ++frames;
    container.has_alpha |=
        type == "ALPH" || (type == "VP8L" && (Bytes{chunk}.number(4, 1) & 0x10U) != 0);
    if (!is_among(type, {"VP8 ", "VP8L", "VP8X", "ALPH"})) {
      container.note_metadata(concat("its metadata, such as the chunk ", excerpt(type)));
    }
    at += 8 + chunk.size() + chunk.size() % 2;
  }
  container.pages = std::max<Index>(frames, 1);
  container.readable_pages = frames > 0 ? 0 : 1;
  return container;
}

/// A binary Netpbm file may hold several pictures, one after another.
Container inspect_netpbm(std::string_view content) {
  Container container{.pages = 0};
  for (std::string_view rest = content; signature_of(rest) == Signature::netpbm;
       ++container.pages) {
    std::istringstream header{std::string(rest.substr(2, 4096))};
    std::array<int, 3> fields{};
    for (int& field : fields) {
      for (std::string comment; (header >> std::ws).peek() == '#';) {
        std::getline(header, comment);
        container.note_metadata("its comment");
      }
      header >> field;
    }
    const auto [columns, rows, white] = fields;
    const bool is_text = rest[1] <= '3';
    // OpenCV stretches samples of one byte, but only those that are written as text.
    const bool is_stretched = is_text && white < 256;
    if (container.pages == 0 && !is_stretched && white != 255 && white != 65535) {
      container.white = white;
    }
    const double samples = 1.0 * columns * rows * (rest[1] == '6' ? 3 : 1);
    const double end = 3 + static_cast<double>(header.tellg()) + samples * (white > 255 ? 2 : 1);
    const bool has_more =
        !is_text && header && samples > 0 && end < static_cast<double>(rest.size());
    rest = has_more ? rest.substr(static_cast<std::size_t>(end)) : "";
  }
  return container;
}

Container inspect_bmp(const Bytes& bytes) {
  constexpr std::size_t plain_header = 40;
  Container container;
  if (bytes.number(14, 4) != plain_header) {
    container.note_metadata("its colour space");
    return container;
  }
  const std::size_t start = 14 + plain_header;
  const std::string_view header = bytes.all.substr(0, bytes.number(10, 4));
  for (std::size_t at = start; bytes.number(28, 2) <= 8 && at + 4 <= header.size(); at += 4) {
    if (header[at] != header[at + 1] || header[at] != header[at + 2])
      container.note_metadata("its palette");
  }
  // The field cannot be left out, so programs that know no resolution put 72 or 96 dpi.
  const std::size_t per_metre = bytes.number(38, 4);
  if (per_metre != 0 && per_metre / 10 != 283 && (per_metre + 1) / 10 != 378) {
    container.note_metadata("its resolution in dpi");
  }
  return container;
}

/// Takes a text that ends in a zero byte from the front of `rest`.
std::string_view take_name(std::string_view& rest) {
  const std::size_t end = rest.find('\0');
  if (end == std::string_view::npos) throw Truncated();
  return std::exchange(rest, rest.substr(end + 1)).substr(0, end);
}

/// Names the channels in an OpenEXR file's list that OpenCV does not read.
std::string unread_channels(std::string_view list) {
  std::vector<std::string> others;
  Index count = 0;
  for (std::string_view name; !(name = take_name(list)).empty(); ++count) {
    if (!is_among(name, {"R", "G", "B", "A", "Y", "RY", "BY"})) others.push_back(excerpt(name));
    list.remove_prefix(Bytes{list}.text(0, 16).size());
  }
  if (others.empty() || count == 1) return "";
  return concat("its channel ", others[0],
                others.size() > 1 ? concat(" and ", others.size() - 1, " more") : "");
}

Container inspect_exr(std::string_view content) {
  constexpr std::size_t has_several_parts = 0x1000;
  Container container;
  std::string_view data_window;
  std::string_view display_window;
  std::string_view rest = content.substr(Bytes{content}.text(0, 8).size());
  for (std::string_view name; !(name = take_name(rest)).empty();) {
    take_name(rest);  // Skips the attribute's type.
    const Bytes field{rest, false};
    const std::string_view value = field.text(4, field.number(0, 4));
    rest.remove_prefix(4 + value.size());
    if (name == "channels") {
      container.unread = unread_channels(value);
    } else if (name == "dataWindow" || name == "displayWindow") {
      (name == "dataWindow" ? data_window : display_window) = value;
    } else if (!is_among(name,
                         {"compression", "lineOrder", "pixelAspectRatio", "screenWindowCenter",
                          "screenWindowWidth", "tiles", "type", "chunkCount"})) {
      container.note_metadata(concat("its metadata, such as ", excerpt(name)));
    }
  }
  if ((Bytes{content, false}.number(4, 4) & has_several_parts) != 0)
    container.unread = "its other parts";
  if (data_window != display_window || !data_window.starts_with(std::string(8, '\0'))) {
    container.note_metadata("its place in the frame");
  }
  return container;
}

}  // namespace

Signature signature_of(std::string_view content) {
  const auto starts_with_any = [&](std::initializer_list<std::string_view> signatures) {
    return std::ranges::any_of(signatures, [&](auto start) { return content.starts_with(start); });
  };
  using enum Signature;
  if (content.starts_with("\xFF\xD8")) return jpeg;
  if (content.starts_with("\x89PNG")) return png;
  if (content.starts_with("RIFF") && content.substr(0, 12).ends_with("WEBP")) return webp;
  if (starts_with_any({"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv})) return tiff;
  if (starts_with_any({"P2", "P3", "P5", "P6"})) return netpbm;
  if (content.starts_with("BM")) return bmp;
  if (content.starts_with("v/1\x01")) return exr;
  if (starts_with_any({"PF", "Pf", "#?R"})) return hdr;
  if (starts_with_any({"P1", "P4", "\0\0\0\x0CjP"sv})) return other;
  return none;
}

Container inspect(std::string& content, Index page) {
  if (content.empty()) throw Error("it is empty");
  switch (signature_of(content)) {
    case Signature::jpeg:
      return inspect_jpeg(content);
    case Signature::png:
      return inspect_png({content});
    case Signature::webp:
      return inspect_webp({content, false});
    case Signature::tiff:
      return inspect_tiff(content, page);
    case Signature::netpbm:
      return inspect_netpbm(content);
    case Signature::bmp:
      return inspect_bmp({content, false});
    case Signature::exr:
      return inspect_exr(content);
    case Signature::hdr:
    case Signature::other:
      return {};
    case Signature::none:
      break;
  }
  throw Error(
      "it is not a PNG, JPEG, TIFF, WebP, BMP, Netpbm, OpenEXR, Radiance or JPEG 2000 image; "
      "convert it");
}

void declare_white(std::string& netpbm, Index white) {
  const std::size_t start = netpbm.find('\n', netpbm.find('\n') + 1) + 1;  // The third line.
  netpbm.replace(start, netpbm.find('\n', start) - start, std::to_string(white));
}

}  // namespace weft::formats
