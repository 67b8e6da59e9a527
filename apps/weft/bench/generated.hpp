// Inputs that a benchmark makes up, such as "noise:512x512x3:uint8".
#pragma once

#include <optional>

#include "samples/array.hpp"

namespace weft::cli {

struct Generated {
  /// Nothing if it does not start as one. Throws InputError if the rest is wrong.
  static std::optional<Generated> parse(const std::string& text);

  /// The same in every run and on every rank.
  [[nodiscard]] formats::OwnedData make() const;

  bool is_disc =
      false;  ///< White in the ellipse that fills most of the first two axes; or else noise.
  std::string label;  ///< The shape as it was written.
  std::vector<Index> shape;
  weft_dtype dtype = dtype_of<float>();
};

}  // namespace weft::cli
