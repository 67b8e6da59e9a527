#include "formats/fits/fits.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "files/text.hpp"

namespace weft::formats {
namespace {

/// Whether a card tells how the old data was stored, or is its checksum.
bool is_stale(std::string_view card) {
  constexpr auto keys = std::to_array<std::string_view>(
      {"SIMPLE", "XTENSION", "BITPIX", "EXTEND", "PCOUNT", "GCOUNT", "GROUPS", "NEXTEND", "BZERO",
       "BSCALE", "BLANK", "DATAMIN", "DATAMAX", "CHECKSUM", "DATASUM", "END"});
  const std::string_view key = trim(card.substr(0, 8));
  return key.starts_with("NAXIS") || std::ranges::count(keys, key) > 0;
}

std::string padding_after(std::size_t size, char filler) {
  std::string padding((fits_block - size % fits_block) % fits_block, filler);
  return padding;
}

class Cards {
 public:
  template <class T>
  void add(const std::string& key, const T& value) {
    add_card(concat(std::left, std::setw(8), key, "= ", std::right, std::fixed,
                    std::setprecision(0), std::setw(20), value));
  }

  void add_card(std::string card) {
    std::ranges::replace_if(card, [](unsigned char code) { return code < ' ' || code > '~'; }, '?');
    card.resize(fits_card, ' ');
    text_ += card;
  }

  /// Returns the whole header, with those of the `kept` cards that are still true.
  std::string finish(const std::string* kept) {
    std::istringstream lines(kept != nullptr ? *kept : "");
    for (std::string card; std::getline(lines, card);) {
      if (!is_stale(card)) add_card(card);
    }
    add_card("END");
    return text_ + padding_after(text_.size(), ' ');
  }

 private:
  std::string text_;
};

std::string empty_primary(const std::string& kept) {
  Cards cards;
  cards.add("SIMPLE", 'T');
  cards.add("BITPIX", 8);
  cards.add("NAXIS", 0);
  cards.add("EXTEND", 'T');
  return cards.finish(&kept);
}

enum class Place : std::uint8_t { alone, before_extensions, extension };

std::string image_header(const Tensor& image, int bitpix, bool is_offset, Place place,
                         const std::string* kept) {
  Cards cards;
  if (place == Place::extension) {
    cards.add_card("XTENSION= 'IMAGE   '");
  } else {
    cards.add("SIMPLE", 'T');
  }
  const int axes = image.ndim();
  cards.add("BITPIX", bitpix);
  cards.add("NAXIS", axes);
  for (int axis = 1; axis <= axes; ++axis) {
    cards.add(concat("NAXIS", axis), image.shape(axes - axis));
  }
  if (place == Place::before_extensions) cards.add("EXTEND", 'T');
  if (place == Place::extension) {
    cards.add("PCOUNT", 0);
    cards.add("GCOUNT", 1);
  }
  if (is_offset) {
    cards.add("BSCALE", 1);
    cards.add("BZERO", fits_sign_offset(bitpix));
  }
  return cards.finish(kept);
}

void encode_hdu(const Tensor& image, Place place, const std::string* cards, const Sink& sink) {
  const weft_dtype dtype = image.dtype();
  const int bitpix = dtype.code == WEFT_FLOAT ? -dtype.bits : dtype.bits;
  const bool is_offset = fits_stored_type(bitpix).code != dtype.code;
  sink(image_header(image, bitpix, is_offset, place, cards));

  const std::size_t size = dtype.bits / 8;
  std::string stored;
  stream_elements(image, [&](std::string_view piece) {
    stored = piece;
    swap_bytes(stored.data(), stored.data() + stored.size(), size);
    // Taking away BZERO flips the highest bit.
    for (std::size_t at = 0; is_offset && at < stored.size(); at += size) stored[at] ^= '\x80';
    sink(stored);
  });
  sink(padding_after(image.size() * size, '\0'));
}

}  // namespace

void encode_fits(const Data& data, const Sink& sink) {
  const auto* primary = find_item<std::string>(data.attributes, "fits-primary");
  if (primary != nullptr) sink(empty_primary(*primary));
  encode_hdu(data.tensor, primary != nullptr ? Place::extension : Place::alone,
             find_item<std::string>(data.attributes, "fits-header"), sink);
}

void rewrite_fits(std::string_view content, const FitsHdu& hdu, const Tensor& image,
                  const Sink& sink) {
  const std::string_view after = content.substr(hdu.end);
  const Place primary = after.empty() ? Place::alone : Place::before_extensions;
  sink(content.substr(0, hdu.start));
  encode_hdu(image, hdu.start > 0 ? Place::extension : primary, &hdu.cards, sink);
  sink(after);
}

}  // namespace weft::formats
