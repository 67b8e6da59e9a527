#include "formats/image/tiff/codec/origin.hpp"

#include <algorithm>
#include <charconv>

#include "files/text.hpp"
#include "formats/image/tiff/codec/bits.hpp"

namespace weft::formats::tiff {
namespace {

template <class T>
Value::List list_of(const std::vector<T>& numbers) {
  return {numbers.begin(), numbers.end()};
}

/// JSON has no NaN, so an item of another type stands for one.
template <class T>
std::vector<T> numbers_in(const Options& table, const char* name) {
  std::vector<T> numbers;
  if (const auto* list = find_item<Value::List>(table, name)) {
    for (const Value& item : *list)
      numbers.push_back(item.get_if<T>() ? item.get<T>() : std::numeric_limits<T>::quiet_NaN());
  }
  return numbers;
}

template <class T>
void read_item(const Options& table, const char* name, T& to) {
  if (const T* found = find_item<T>(table, name)) to = *found;
}

Tags tags_in(const Options& table) {
  Tags tags;
  for (const auto& [name, value] : table) {
    const auto* fields = value.get_if<Options>();
    if (fields == nullptr) continue;
    std::uint16_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    Index type = 0;
    std::string hex;
    read_item(*fields, "type", type);
    read_item(*fields, "bytes", hex);
    if (type < TIFF_BYTE || type > TIFF_DOUBLE) continue;
    Tag tag{static_cast<TIFFDataType>(type), from_hex(hex), numbers_in<double>(*fields, "numbers")};
    if (is_kept(number, tag)) tags[number] = std::move(tag);
  }
  return tags;
}

}  // namespace

Options to_table(const Origin& origin) {
  Options tags;
  for (const auto& [number, tag] : origin.tags) {
    Options fields{{"type", Index{tag.type}}};
    if (!tag.bytes.empty()) fields.emplace_back("bytes", to_hex(tag.bytes));
    if (!tag.numbers.empty()) fields.emplace_back("numbers", list_of(tag.numbers));
    tags.emplace_back(std::to_string(number), std::move(fields));
  }
  return {{"type", origin.type},
          {"bits", origin.bits},
          {"shape", list_of(origin.shape)},
          {"photometric", origin.photometric},
          {"extra-samples", list_of(origin.extra_samples)},
          {"planar", origin.planar},
          {"compression", origin.compression},
          {"predictor", origin.predictor},
          {"resolution-unit", origin.resolution_unit},
          {"resolution", list_of(origin.resolution)},
          {"has-mask", origin.has_mask},
          {"tags", std::move(tags)}};
}

Origin origin_in(const Options& attributes) {
  const auto* table = find_item<Options>(attributes, "tiff");
  if (table == nullptr) return {};
  Origin origin{.shape = numbers_in<Index>(*table, "shape"),
                .extra_samples = numbers_in<Index>(*table, "extra-samples"),
                .resolution = numbers_in<double>(*table, "resolution")};
  read_item(*table, "type", origin.type);
  read_item(*table, "bits", origin.bits);
  read_item(*table, "photometric", origin.photometric);
  read_item(*table, "planar", origin.planar);
  read_item(*table, "compression", origin.compression);
  read_item(*table, "predictor", origin.predictor);
  read_item(*table, "resolution-unit", origin.resolution_unit);
  read_item(*table, "has-mask", origin.has_mask);
  if (const auto* tags = find_item<Options>(*table, "tags")) origin.tags = tags_in(*tags);
  return origin;
}

// Other tags of numbers or bytes are private to a program, and may hold offsets or thumbnails.
bool is_kept(std::uint32_t number, const Tag& tag) {
  return (tag.type == TIFF_ASCII && number != TIFFTAG_INKNAMES) ||
         std::ranges::count(georeference_tags, number) > 0 || number == TIFFTAG_RICHTIFFIPTC ||
         number == TIFFTAG_WHITEPOINT || number == TIFFTAG_PRIMARYCHROMATICITIES;
}

std::optional<double> no_data_in(const Tags& tags, weft_dtype dtype, Index bits) {
  std::string text(trim(bytes_of(tags, gdal_no_data_tag)));
  std::ranges::replace(text, ',', '.');  // Some programs write it in their user's locale.
  double value = 0;
  const char* first = text.data() + (text.starts_with('+') ? 1 : 0);
  if (std::from_chars(first, text.data() + text.size(), value).ec != std::errc()) return {};
  if (text.find('#') != std::string::npos) return {};  // Windows once wrote NaN as 1.#QNAN.
  if (std::isnan(value)) return {};
  if (dtype.code != WEFT_FLOAT)
    return value == std::rint(value) ? std::optional(value) : std::nullopt;
  if (bits == 64 || std::isinf(value)) return value;
  constexpr double greatest = std::numeric_limits<float>::max();
  const auto single = static_cast<float>(std::clamp(value, -greatest, greatest));
  return bits == 16 ? widened(half_of(single), 16) : single;
}

}  // namespace weft::formats::tiff
