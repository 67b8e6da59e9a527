// Reads EXIF data with libexif. Edits are made in the original bytes, since a camera maker's note
// holds offsets that are true only while nothing moves.
#include <libexif/exif-data.h>

#include <algorithm>
#include <memory>

#include "files/bytes.hpp"
#include "image/metadata.hpp"

namespace weft::formats {
namespace {

constexpr std::string_view prefix("Exif\0\0", 6);

using ExifPointer = std::unique_ptr<ExifData, decltype(&exif_data_unref)>;

/// libexif neither adds the tags that the standard asks for, nor drops those that it does not know.
ExifPointer parse(std::string_view exif) {
  ExifPointer data(exif_data_new(), exif_data_unref);
  if (!data) throw std::bad_alloc();
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
  const std::string whole = concat(prefix, exif);
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(whole.data()),
                      static_cast<unsigned>(whole.size()));
  return data;
}

/// One of the whole numbers or fractions that a tag holds.
std::optional<double> number_of(ExifData* data, ExifIfd directory, ExifTag tag,
                                std::size_t index = 0) {
  const ExifEntry* entry = exif_content_get_entry(data->ifd[directory], tag);
  if (entry == nullptr || index >= entry->components) return std::nullopt;
  const unsigned char* bytes = entry->data + index * exif_format_get_size(entry->format);
  const ExifByteOrder order = exif_data_get_byte_order(data);
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(bytes, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(bytes, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return std::nullopt;
  const auto [numerator, denominator] = exif_get_rational(bytes, order);
  return denominator > 0 ? std::optional(1.0 * numerator / denominator) : std::nullopt;
}

int orientation(std::string_view exif) {
  const double found = number_of(parse(exif).get(), EXIF_IFD_0, EXIF_TAG_ORIENTATION).value_or(1);
  return found >= 1 && found <= 8 ? static_cast<int>(found) : 1;
}

std::optional<std::array<double, 2>> resolution(std::string_view exif) {
  constexpr int inch = 2;
  constexpr int centimetre = 3;
  const ExifPointer data = parse(exif);
  const double unit = number_of(data.get(), EXIF_IFD_0, EXIF_TAG_RESOLUTION_UNIT).value_or(inch);
  const double per_inch = unit == inch ? 1 : unit == centimetre ? 2.54 : 0;
  const std::array dpi{
      per_inch * number_of(data.get(), EXIF_IFD_0, EXIF_TAG_X_RESOLUTION).value_or(0),
      per_inch * number_of(data.get(), EXIF_IFD_0, EXIF_TAG_Y_RESOLUTION).value_or(0)};
  return dpi[0] > 0 && dpi[1] > 0 ? std::optional(dpi) : std::nullopt;
}

/// Cameras embed no profile. They call Adobe RGB "uncalibrated", and add the index R03.
bool names_adobe_rgb(std::string_view exif) {
  constexpr int srgb = 1;
  const ExifPointer data = parse(exif);
  const ExifEntry* index =
      exif_content_get_entry(data->ifd[EXIF_IFD_INTEROPERABILITY], EXIF_TAG_INTEROPERABILITY_INDEX);
  return number_of(data.get(), EXIF_IFD_EXIF, EXIF_TAG_COLOR_SPACE) != srgb && index != nullptr &&
         std::string(index->data, index->data + index->size).starts_with("R03");
}

/// Does nothing unless the tag is there, and holds one whole number.
void replace_number(std::string& exif, ExifData* data, ExifIfd directory, ExifTag tag,
                    Index value) {
  const ExifEntry* entry = exif_content_get_entry(data->ifd[directory], tag);
  if (entry == nullptr || (entry->format != EXIF_FORMAT_SHORT && entry->format != EXIF_FORMAT_LONG))
    return;
  const auto field = [&](std::size_t number, std::size_t size) {
    return in_byte_order(number, size, exif.starts_with("MM"));
  };
  const std::string head = field(tag, 2) + field(entry->format, 2) + field(1, 4);
  const std::string old = head + std::string(entry->data, entry->data + entry->size);
  const std::string fresh = head + field(value, exif_format_get_size(entry->format));
  for (auto at = exif.find(old); at != std::string::npos; at = exif.find(old, at + 1))
    exif.replace(at, fresh.size(), fresh);
}

void blank(std::string& exif, std::size_t at, std::size_t size) {
  if (at < exif.size()) std::fill_n(&exif[at], std::min(size, exif.size() - at), '\0');
}

/// The thumbnail is a JPEG file or strips, and has a directory that follows the main one.
void remove_thumbnail(std::string& exif, ExifData* data) {
  const Bytes bytes{exif, exif.starts_with("MM")};
  if (const std::size_t main = bytes.number(4, 4); main + 2 <= exif.size())
    blank(exif, main + 2 + 12 * bytes.number(main, 2), 4);
  for (std::size_t i = 0;; ++i) {
    const auto at = number_of(data, EXIF_IFD_1, EXIF_TAG_STRIP_OFFSETS, i);
    const auto size = number_of(data, EXIF_IFD_1, EXIF_TAG_STRIP_BYTE_COUNTS, i);
    if (!at || !size) break;
    blank(exif, static_cast<std::size_t>(*at), static_cast<std::size_t>(*size));
  }
  const std::string jpeg(data->data, data->data + data->size);
  if (exif.ends_with(jpeg)) {
    exif.resize(exif.size() - jpeg.size());
  } else {
    blank(exif, exif.find(jpeg), jpeg.size());
  }
}

/// A maker's note may hold a further JPEG. Its pixels lie between these two markers.
void blank_previews(std::string& exif) {
  constexpr std::string_view colour_scan("\xFF\xDA\0\x0C\x03", 5);
  for (auto at = exif.find(colour_scan); at != std::string::npos; at = exif.find(colour_scan, at))
    blank(exif, at, exif.find("\xFF\xD9", at) - at);
}

std::string updated(std::string exif, Index rows, Index columns) {
  constexpr std::size_t header_size = 8;
  if (exif.size() < header_size || (!exif.starts_with("II") && !exif.starts_with("MM"))) return "";
  const ExifPointer data = parse(exif);
  replace_number(exif, data.get(), EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
  replace_number(exif, data.get(), EXIF_IFD_0, EXIF_TAG_IMAGE_WIDTH, columns);
  replace_number(exif, data.get(), EXIF_IFD_0, EXIF_TAG_IMAGE_LENGTH, rows);
  replace_number(exif, data.get(), EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, columns);
  replace_number(exif, data.get(), EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, rows);
  remove_thumbnail(exif, data.get());
  blank_previews(exif);
  return exif.size() < header_size ? "" : exif;
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ExifCodec weft_codec_exif{
    weft::formats::orientation, weft::formats::resolution, weft::formats::names_adobe_rgb,
    weft::formats::updated};
