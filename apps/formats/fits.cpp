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
      {"SIMPLE", "XTENSION", "BITPIX", "EXTEND", "PCOUNT", "GCOUNT", "GROUPS", "INHERIT", "BZERO",
       "BSCALE", "BLANK", "DATAMIN", "DATAMAX", "CHECKSUM", "DATASUM", "END"});
  const std::string_view key = trim(card.substr(0, 8));
  return key.starts_with("NAXIS") || std::ranges::count(keys, key) > 0;
}

std::string header_for(const Data& data, int bitpix, bool is_offset) {
  std::string header;
  const auto add_card = [&](std::string card) {
    std::ranges::replace_if(card, [](unsigned char code) { return code < ' ' || code > '~'; }, '?');
    card.resize(fits_card, ' ');
    header += card;
  };
  const auto add = [&](const std::string& key, const auto& value) {
    add_card(concat(std::left, std::setw(8), key, "= ", std::right, std::fixed,
                    std::setprecision(0), std::setw(20), value));
  };
  const int axes = data.tensor.ndim();
  add("SIMPLE", 'T');
  add("BITPIX", bitpix);
  add("NAXIS", axes);
  for (int axis = 1; axis <= axes; ++axis) {
    add(concat("NAXIS", axis), data.tensor.shape(axes - axis));
  }
  if (is_offset) {
    add("BSCALE", 1);
    add("BZERO", fits_sign_offset(bitpix));
  }
  const auto* kept = find_item<std::string>(data.attributes, "fits-header");
  std::istringstream cards(kept != nullptr ? *kept : "");
  for (std::string card; std::getline(cards, card);) {
    if (!is_stale(card)) add_card(card);
  }
  add_card("END");
  return header;
}

std::string padding_after(std::size_t size, char filler) {
  std::string padding((fits_block - size % fits_block) % fits_block, filler);
  return padding;
}

}  // namespace

void encode_fits(const Data& data, const Sink& sink) {
  const weft_dtype dtype = data.tensor.dtype();
  const int bitpix = dtype.code == WEFT_FLOAT ? -dtype.bits : dtype.bits;
  const bool is_offset = fits_stored_type(bitpix).code != dtype.code;
  const std::string header = header_for(data, bitpix, is_offset);
  sink(header + padding_after(header.size(), ' '));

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
