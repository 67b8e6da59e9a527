// Reads and edits EXIF data with libexif.
#include <libexif/exif-data.h>

#include <cstdlib>
#include <memory>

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

/// Does nothing unless the tag is there, and holds one whole number.
void replace_number(ExifData* data, ExifIfd directory, ExifTag tag, Index value) {
  const ExifEntry* entry = exif_content_get_entry(data->ifd[directory], tag);
  if (entry == nullptr || entry->components != 1) return;
  const ExifByteOrder order = exif_data_get_byte_order(data);
  if (entry->format == EXIF_FORMAT_SHORT)
    exif_set_short(entry->data, order, static_cast<ExifShort>(value));
  if (entry->format == EXIF_FORMAT_LONG)
    exif_set_long(entry->data, order, static_cast<ExifLong>(value));
}

/// The whole number or the fraction that a tag of the main picture holds.
double number_of(ExifData* data, ExifTag tag, double otherwise) {
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], tag);
  if (entry == nullptr || entry->components != 1) return otherwise;
  const ExifByteOrder order = exif_data_get_byte_order(data);
  if (entry->format == EXIF_FORMAT_SHORT) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG) return exif_get_long(entry->data, order);
  if (entry->format != EXIF_FORMAT_RATIONAL) return otherwise;
  const auto [numerator, denominator] = exif_get_rational(entry->data, order);
  return denominator > 0 ? 1.0 * numerator / denominator : otherwise;
}

int orientation(std::string_view exif) {
  const double found = number_of(parse(exif).get(), EXIF_TAG_ORIENTATION, 1);
  return found >= 1 && found <= 8 ? static_cast<int>(found) : 1;
}

std::optional<std::array<double, 2>> resolution(std::string_view exif) {
  constexpr int inch = 2;
  constexpr int centimetre = 3;
  const ExifPointer data = parse(exif);
  const double unit = number_of(data.get(), EXIF_TAG_RESOLUTION_UNIT, inch);
  const double per_inch = unit == inch ? 1 : unit == centimetre ? 2.54 : 0;
  const std::array dpi{per_inch * number_of(data.get(), EXIF_TAG_X_RESOLUTION, 0),
                       per_inch * number_of(data.get(), EXIF_TAG_Y_RESOLUTION, 0)};
  return dpi[0] > 0 && dpi[1] > 0 ? std::optional(dpi) : std::nullopt;
}

void remove_thumbnail(ExifData* data) {
  ExifContent* tags = data->ifd[EXIF_IFD_1];
  while (tags->count > 0) exif_content_remove_entry(tags, tags->entries[0]);
  data->size = 0;  // The thumbnail's bytes are still freed with the rest.
}

std::string updated(std::string_view exif, Index rows, Index columns) {
  const ExifPointer data = parse(exif);
  replace_number(data.get(), EXIF_IFD_0, EXIF_TAG_ORIENTATION, 1);
  replace_number(data.get(), EXIF_IFD_0, EXIF_TAG_IMAGE_WIDTH, columns);
  replace_number(data.get(), EXIF_IFD_0, EXIF_TAG_IMAGE_LENGTH, rows);
  replace_number(data.get(), EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, columns);
  replace_number(data.get(), EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, rows);
  remove_thumbnail(data.get());

  unsigned char* bytes = nullptr;
  unsigned size = 0;
  exif_data_save_data(data.get(), &bytes, &size);
  const std::unique_ptr<unsigned char, decltype(&std::free)> saved(bytes, std::free);
  if (size < prefix.size()) throw std::bad_alloc();
  return {bytes + prefix.size(), bytes + size};
}

}  // namespace
}  // namespace weft::formats

extern "C" WEFT_EXPORT const weft::formats::ExifCodec weft_codec_exif{
    weft::formats::orientation, weft::formats::resolution, weft::formats::updated};
