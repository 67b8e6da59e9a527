// All that a port holds, and its form in the C interface.
#pragma once

#include <weft/abi.h>
#include <weft/tensor.hpp>
#include <weft/value.hpp>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft {

/// Like a Tensor, it owns none of the elements. The attributes that hosts and operations share are
/// listed in abi.h.
struct Data {
  Tensor tensor{};                                       ///< For an image, a mask or an array.
  std::vector<std::pair<std::string, Tensor>> arrays{};  ///< For named arrays.
  Options attributes{};
  bool is_wanted = true;  ///< Whether the host will read an output. If not, it may be left out.
  std::string absence{};  ///< The error that reading an output gives, if it was not made.

  explicit operator bool() const { return tensor || !arrays.empty(); }

  /// Throws InputError if this is an output that was not made, or a copy of one.
  void require_made() const {
    if (!*this && !absence.empty()) throw InputError(absence);
  }

  /// No tensor if there is none of that name. Throws if this is an output that was not made.
  [[nodiscard]] Tensor array(std::string_view name) const {
    require_made();
    for (const auto& [key, array] : arrays) {
      if (key == name) return array;
    }
    return {};
  }
};

/// The type that a tensor's numbers stand for: that of the attribute `integers`, or else its own.
inline weft_dtype meant_type(const Data& data) {
  const auto* name = find_item<std::string>(data.attributes, "integers");
  for (const std::uint8_t code : {WEFT_INT, WEFT_UINT}) {
    for (const std::uint8_t bits : {8, 16, 32, 64}) {
      if (name != nullptr && *name == name_of({code, bits, 1})) return {code, bits, 1};
    }
  }
  return data.tensor.dtype();
}

namespace abi {

inline Data from_c(const weft_data& raw) {
  Data data{.tensor = Tensor(raw.tensor), .is_wanted = raw.wanted != 0};
  for (Index i = 0; i < raw.array_count; ++i) {
    data.arrays.emplace_back(raw.arrays[i].name, Tensor(raw.arrays[i].tensor));
  }
  if (raw.attributes.type == WEFT_VALUE_TABLE) {
    data.attributes = from_c(raw.attributes).get<Options>();
  }
  return data;
}

/// Owns what the C forms of data point to, but for the tensors' elements.
class DataStore {
 public:
  weft_data to_c(const Data& data) {
    std::vector<weft_named_tensor>& arrays = lists_.emplace_back();
    for (const auto& [name, array] : data.arrays)
      arrays.push_back({values_.keep(name), array.raw()});
    return {data.tensor.raw(), arrays.data(), std::ssize(arrays), values_.to_c(data.attributes),
            data.is_wanted ? 1 : 0};
  }

 private:
  ValueStore values_;
  std::list<std::vector<weft_named_tensor>> lists_;
};

}  // namespace abi
}  // namespace weft
