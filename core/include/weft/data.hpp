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
  bool stays_on_device = false;  ///< Whether the host lets an output stay in a device's memory.

  explicit operator bool() const { return tensor || !arrays.empty(); }

  /// The tensor if there is one, and the named arrays.
  [[nodiscard]] std::vector<Tensor> tensors() const;

  /// Whether any of those lies in a device's memory.
  [[nodiscard]] bool is_on_device() const;

  /// Throws InputError if this is an output that was not made, or a copy of one.
  void require_made() const;

  /// No tensor if there is none of that name. Throws if this is an output that was not made.
  [[nodiscard]] Tensor array(std::string_view name) const;
};

/// The type that a tensor's numbers stand for: that of the attribute `integers`, or else its own.
weft_dtype meant_type(const Data& data);

namespace abi {

Data from_c(const weft_data& raw);

/// The value of weft_data::wanted.
std::int32_t wanted_code(const Data& data);

/// Owns what the C forms of data point to, but for the tensors' elements.
class DataStore {
 public:
  weft_data to_c(const Data& data);

 private:
  ValueStore values_;
  std::list<std::vector<weft_named_tensor>> lists_;
};

}  // namespace abi
}  // namespace weft
