// cfitsio makes each header, and converts the pixels a piece at a time, so that the file is never
// in memory whole.
#include <algorithm>
#include <sstream>

#include "formats/fits/codec/fits_input.hpp"

namespace weft::formats {
namespace {

enum class Place : std::uint8_t { alone, before_extensions, extension };

/// Whether a card tells how the old data was stored, or is about other HDUs that are gone.
bool is_stale(const std::string& card, Place place) {
  if (card.starts_with("NEXTEND ")) return place == Place::alone;
  const int kind = class_of_card(card);
  return kind == TYP_STRUC_KEY || kind == TYP_SCAL_KEY || kind == TYP_NULL_KEY ||
         kind == TYP_RANG_KEY || kind == TYP_CKSUM_KEY;
}

std::string padding_after(std::size_t size, char filler) {
  std::string padding((fits_block - size % fits_block) % fits_block, filler);
  return padding;
}

/// The header of the file's new HDU, and then the `kept` cards that are still true. They are added
/// here because cfitsio would change their case, and refuse the odd ones.
std::string header_of(const FitsFile& file, const std::string& kept, Place place) {
  std::string header;
  const auto add = [&](std::string card) {
    make_printable_ascii(card);
    card.resize(fits_card, ' ');
    header += card;
  };
  std::istringstream new_lines(file.cards());
  for (std::string card; std::getline(new_lines, card);) {
    if (!card.starts_with("COMMENT")) add(card);
  }
  std::istringstream kept_lines(kept);
  for (std::string card; std::getline(kept_lines, card);) {
    if (!is_stale(card, place)) add(card);
  }
  add("END");
  return header + padding_after(header.size(), ' ');
}

void add_empty_primary(const FitsFile& file) { file.call(fits_create_imgll, BYTE_IMG, 0, nullptr); }

void write_image(const Tensor& image, const std::string& cards, Place place, const Sink& sink) {
  const FitsType type = fits_type_of(image.dtype());
  const Index element_bytes = image.dtype().bits / 8;
  const std::vector<Index> shape = image.shape();
  std::vector<LONGLONG> extents(shape.rbegin(), shape.rend());
  const FitsFile file;
  if (place == Place::extension) add_empty_primary(file);
  file.call(fits_create_imgll, type.image, image.ndim(), extents.data());
  const std::string header = header_of(file, cards, place);

  // From here on, cfitsio's image is a row that holds one piece.
  const Index row = std::min(image.size(), (1 << 20) / element_bytes);
  for (int axis = 1; axis <= image.ndim(); ++axis)
    file.call(fits_modify_key_lng, concat("NAXIS", axis).c_str(), axis == 1 ? row : 1, nullptr);
  sink(header);
  stream_elements(image, [&](std::string_view piece) {
    file.call(fits_write_img, type.element, 1, std::ssize(piece) / element_bytes,
              const_cast<char*>(piece.data()));
    file.call(fits_flush_buffer, 0);
    sink({file.bytes() + file.extent().data, piece.size()});
  });
  sink(padding_after(image.size() * element_bytes, '\0'));
}

}  // namespace

void write_fits(const Data& data, const Sink& sink) {
  const auto* primary = find_item<std::string>(data.attributes, "fits-primary");
  const auto* cards = find_item<std::string>(data.attributes, "fits-header");
  if (primary != nullptr) {
    const FitsFile file;
    add_empty_primary(file);
    sink(header_of(file, *primary, Place::alone));
  }
  write_image(data.tensor, cards != nullptr ? *cards : "",
              primary != nullptr ? Place::extension : Place::alone, sink);
}

Source rewrite_fits(std::string_view original, const FileOptions& read_with, const Tensor& image) {
  const FitsInput input(original, read_with.hdu);
  const FitsFile::Extent extent = input.file().extent();
  const std::string_view before = original.substr(0, extent.header);
  const std::string_view after =
      original.substr(std::min<std::size_t>(extent.end, original.size()));
  const Place primary = after.empty() ? Place::alone : Place::before_extensions;
  const Place place = before.empty() ? primary : Place::extension;
  return [=, cards = input.file().cards()](const Sink& sink) {
    sink(before);
    write_image(image, cards, place, sink);
    sink(after);
  };
}

}  // namespace weft::formats
