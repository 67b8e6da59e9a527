#include "formats/safetensors.hpp"

#include <cstring>

#include "formats/attributes.hpp"
#include "formats/text.hpp"

namespace weft::formats {
namespace {

constexpr const char* metadata_key = "__metadata__";

std::string safetensors_name(weft_dtype dtype) {
  return concat(dtype.code == WEFT_FLOAT ? 'F' : dtype.code == WEFT_INT ? 'I' : 'U', +dtype.bits);
}

weft_dtype safetensors_type(const Options& entry) {
  const auto* name = find_item<std::string>(entry, "dtype");
  for (const std::uint8_t code : {WEFT_INT, WEFT_UINT, WEFT_FLOAT}) {
    for (std::uint8_t bits = code == WEFT_FLOAT ? 32 : 8; bits <= 64; bits *= 2) {
      if (name != nullptr && *name == safetensors_name({code, bits, 1})) return {code, bits, 1};
    }
  }
  throw Error("its elements are of a type that Weft does not read");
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

Tensor tensor_in(const Options& entry, std::string_view elements) {
  const weft_dtype dtype = safetensors_type(entry);
  const std::vector<Index> shape = counts_in(entry, "shape");
  const std::vector<Index> offsets = counts_in(entry, "data_offsets");
  if (offsets.size() != 2 || offsets[1] - offsets[0] != byte_count(dtype, shape))
    throw Error("its size is not that of its shape");
  if (offsets[1] > std::ssize(elements)) throw Error("it is truncated");
  const char* start = std::to_address(elements.begin() + offsets[0]);
  if (reinterpret_cast<std::uintptr_t>(start) % (dtype.bits / 8) != 0)
    throw Error("it is not aligned");
  return {start, dtype, shape};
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
  std::string json = format_attributes(entries);
  json.resize((json.size() + 7) / 8 * 8, ' ');
  const std::uint64_t length = json.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + json;
}

Data decode_safetensors(std::string_view content) {
  std::uint64_t length = 0;
  if (content.size() > sizeof length) std::memcpy(&length, content.data(), sizeof length);
  if (length == 0 || length > content.size() - sizeof length)
    throw Error("it is truncated, or no safetensors file");
  Data data;
  for (const auto& [name, entry] : parse_attributes(content.substr(sizeof length, length))) {
    try {
      if (entry.type() != ValueType::table) throw Error("it is no table");
      if (name == metadata_key) {
        data.attributes = entry.get<Options>();
      } else {
        data.arrays.emplace_back(
            name, tensor_in(entry.get<Options>(), content.substr(sizeof length + length)));
      }
    } catch (const Error& failure) {
      throw Error(concat("its entry ", excerpt(name), ": ", failure.what()));
    }
  }
  return data;
}

}  // namespace weft::formats
