#include <weft/data.hpp>

#include <algorithm>

namespace weft {

std::vector<Tensor> Data::tensors() const {
  std::vector<Tensor> all;
  if (tensor) all.push_back(tensor);
  for (const auto& named : arrays) all.push_back(named.second);
  return all;
}

bool Data::is_on_device() const { return std::ranges::any_of(tensors(), &Tensor::is_on_device); }

void Data::require_made() const {
  if (!*this && !absence.empty()) throw InputError(absence);
}

Tensor Data::array(std::string_view name) const {
  require_made();
  for (const auto& [key, array] : arrays) {
    if (key == name) return array;
  }
  return {};
}

weft_dtype meant_type(const Data& data) {
  const auto* name = find_item<std::string>(data.attributes, "integers");
  for (const std::uint8_t code : {WEFT_INT, WEFT_UINT}) {
    for (const std::uint8_t bits : {8, 16, 32, 64}) {
      if (name != nullptr && *name == name_of({code, bits, 1})) return {code, bits, 1};
    }
  }
  return data.tensor.dtype();
}

namespace abi {

Data from_c(const weft_data& raw) {
  Data data{.tensor = Tensor(raw.tensor), .is_wanted = raw.wanted != WEFT_UNWANTED};
  data.stays_on_device = raw.wanted == WEFT_WANTED_ON_DEVICE;
  for (Index i = 0; i < raw.array_count; ++i) {
    data.arrays.emplace_back(raw.arrays[i].name, Tensor(raw.arrays[i].tensor));
  }
  if (raw.attributes.type == WEFT_VALUE_TABLE) {
    data.attributes = from_c(raw.attributes).get<Options>();
  }
  return data;
}

std::int32_t wanted_code(const Data& data) {
  if (!data.is_wanted) return WEFT_UNWANTED;
  return data.stays_on_device ? WEFT_WANTED_ON_DEVICE : WEFT_WANTED;
}

weft_data DataStore::to_c(const Data& data) {
  std::vector<weft_named_tensor>& arrays = lists_.emplace_back();
  for (const auto& [name, array] : data.arrays) arrays.push_back({values_.keep(name), array.raw()});
  return {data.tensor.raw(), arrays.data(), std::ssize(arrays), values_.to_c(data.attributes),
          wanted_code(data)};
}

}  // namespace abi

}  // namespace weft
