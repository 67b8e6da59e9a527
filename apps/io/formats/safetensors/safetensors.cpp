#include "formats/safetensors/safetensors.hpp"

#include <array>

#include "files/text.hpp"
#include "formats/json/json.hpp"
#include "samples/small_floats.hpp"

namespace weft::formats {
namespace {

constexpr const char* metadata_key = "__metadata__";
constexpr std::size_t length_field = 8;  // Bytes.

std::string safetensors_name(weft_dtype dtype) {
  return concat(dtype.code == WEFT_FLOAT ? 'F' : dtype.code == WEFT_INT ? 'I' : 'U', +dtype.bits);
}

const SmallFloat* small_float_named(std::string_view name) {
  static constexpr auto types = std::to_array<std::pair<std::string_view, SmallFloat>>({
      {"F16", ieee_half},
      {"BF16", {8, 7, 127}},
      {"F8_E5M2", {5, 2, 15}},
      {"F8_E4M3", {4, 3, 7, NonFinite::all_ones}},
      {"F8_E8M0", {8, 0, 127, NonFinite::all_ones}},
      {"F8_E5M2FNUZ", {5, 2, 16, NonFinite::negative_zero}},
      {"F8_E4M3FNUZ", {4, 3, 8, NonFinite::negative_zero}},
  });
  for (const auto& [known, type] : types) {
    if (known == name) return &type;
  }
  return nullptr;
}

weft_dtype safetensors_type(const std::string& name) {
  if (name == "BOOL") return dtype_of<std::uint8_t>();
  for (const std::uint8_t code : {WEFT_INT, WEFT_UINT, WEFT_FLOAT}) {
    for (std::uint8_t bits = code == WEFT_FLOAT ? 32 : 8; bits <= 64; bits *= 2) {
      if (name == safetensors_name({code, bits, 1})) return {code, bits, 1};
    }
  }
  if (name == "C64") throw Error("its elements are complex; save each part on its own");
  throw Error(concat("its elements, ", excerpt(name),
                     ", are of a type that Weft does not read; save them as F32"));
}

std::vector<Index> counts_in(const Options& entry, const char* key) {
  const auto* list = find_item<Value::List>(entry, key);
  if (list == nullptr) throw Error(concat("it has no ", key));
  std::vector<Index> counts;
  for (const Value& item : *list) {
    if (item.type() != ValueType::integer || item.get<Index>() < 0)
      throw Error(concat("its ", key, " is damaged"));
    counts.push_back(item.get<Index>());
  }
  return counts;
}

Tensor tensor_in(const Options& entry, std::string_view elements, OwnedData& owner) {
  const auto* type = find_item<std::string>(entry, "dtype");
  if (type == nullptr) throw Error("it has no dtype");
  const SmallFloat* small = small_float_named(*type);
  const weft_dtype dtype = small != nullptr ? small->storage() : safetensors_type(*type);
  std::vector<Index> shape = counts_in(entry, "shape");
  if (shape.empty()) shape = {1};
  require_few_axes(shape);
  const std::vector<Index> offsets = counts_in(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[1] - offsets[0] != byte_count(dtype, shape))
    throw Error("its size is not that of its shape");
  if (offsets[1] > std::ssize(elements)) throw Error("it is truncated");
  Tensor tensor(std::to_address(elements.begin() + offsets[0]), dtype, shape);
  if (!is_aligned(tensor)) tensor = owner.copy(tensor);
  return small != nullptr ? widen_floats(tensor, *small, owner) : tensor;
}

}  // namespace

std::string safetensors_header(const Data& data) {
  Options entries{{metadata_key, data.attributes}};
  Index end = 0;
  for (const auto& [name, part] : data.arrays) {
    const Index* whole = part.raw().global_shape;
    const Index begin = std::exchange(end, end + whole[0] * part.row_bytes());
    entries.emplace_back(name, Options{{"dtype", safetensors_name(part.dtype())},
                                       {"shape", Value::List(whole, whole + part.ndim())},
                                       {"data_offsets", Value::List{begin, end}}});
  }
  std::string json = format_value(entries);
  json.resize((json.size() + 7) / 8 * 8, ' ');
  return little_endian(json.size(), length_field) + json;
}

void encode_safetensors(const Data& data, const Sink& sink) {
  sink(safetensors_header(data));
  for (const auto& [name, array] : data.arrays) stream_elements(array, sink);
}

OwnedData decode_safetensors(std::string_view content) {
  const std::size_t length =
      content.size() > length_field ? Bytes{content, false}.number(0, length_field) : 0;
  if (length == 0 || length > content.size() - length_field)
    throw Error("it is truncated, or no safetensors file");
  OwnedData data;
  for (const auto& [name, entry] : parse_attributes(content.substr(length_field, length))) {
    if (name == metadata_key && entry.type() == ValueType::none) continue;
    try {
      if (entry.type() != ValueType::table) throw Error("it is no table");
      if (name == metadata_key) {
        data.attributes = entry.get<Options>();
      } else {
        data.arrays.emplace_back(
            name, tensor_in(entry.get<Options>(), content.substr(length_field + length), data));
      }
    } catch (const Error& failure) {
      throw Error(concat("its entry ", excerpt(name), ": ", failure.what()));
    }
  }
  return data;
}

}  // namespace weft::formats
