#include "formats/fits.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "formats/text.hpp"

namespace weft::formats {
namespace {

/// Whether a card tells how the old data was stored, or what it summed to.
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

  /// The whole header, with those of the `kept` lines that still hold.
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

std::string image_header(const Data& data, int bitpix, bool is_offset, bool is_extension) {
  Cards cards;
  if (is_extension) {
    cards.add_card("XTENSION= 'IMAGE   '");
  } else {
    cards.add("SIMPLE", 'T');
  }
  const int axes = data.tensor.ndim();
  cards.add("BITPIX", bitpix);
  cards.add("NAXIS", axes);
  for (int axis = 1; axis <= axes; ++axis) {
    cards.add(concat("NAXIS", axis), data.tensor.shape(axes - axis));
  }
  if (is_extension) {
    cards.add("PCOUNT", 0);
    cards.add("GCOUNT", 1);
  }
  if (is_offset) {
    cards.add("BSCALE", 1);
    cards.add("BZERO", fits_sign_offset(bitpix));
  }
  return cards.finish(find_item<std::string>(data.attributes, "fits-header"));
}

}  // namespace

void encode_fits(const Data& data, const Sink& sink) {
  const weft_dtype dtype = data.tensor.dtype();
  const int bitpix = dtype.code == WEFT_FLOAT ? -dtype.bits : dtype.bits;
  const bool is_offset = fits_stored_type(bitpix).code != dtype.code;
  const auto* primary = find_item<std::string>(data.attributes, "fits-primary");
  if (primary != nullptr) sink(empty_primary(*primary));
  sink(image_header(data, bitpix, is_offset, primary != nullptr));

  const std::size_t size = dtype.bits / 8;
  std::string stored;
  stream_elements(data.tensor, [&](std::string_view piece) {
    stored = piece;
    swap_bytes(stored.data(), stored.data() + stored.size(), size);
    // Taking away BZERO flips the highest bit.
    for (std::size_t at = 0; is_offset && at < stored.size(); at += size) stored[at] ^= '\x80';
    sink(stored);
  });
  sink(padding_after(data.tensor.size() * size, '\0'));
}

}  // namespace weft::formats
