// Synthetic inputs for a benchmark or a check, such as "noise:512x512x3:uint8".
#pragma once

#include <optional>

#include "samples/array.hpp"

namespace weft::cli {

struct SyntheticInput {
  /// Returns nothing unless the text starts with "noise:" or "disc:". Throws InputError if the rest
  /// is wrong.
  static std::optional<SyntheticInput> parse(const std::string& text);

  /// The data is the same in every run and on every rank.
  [[nodiscard]] formats::OwnedData make() const;

  bool is_disc = false;  ///< A white ellipse in the first two axes, instead of noise.
  std::string label;     ///< The shape as it was written.
  std::vector<Index> shape;
  weft_dtype dtype = dtype_of<float>();
};

}  // namespace weft::cli
