// What `dwt` stores beside its bands, so that `idwt` needs no flags. docs/wavelets.md has the
// format.
#pragma once

#include <wavelets/transforms/arguments.hpp>

namespace weft::wavelets {

struct Recipe {
  static constexpr const char* format = "weft-dwt";
  static constexpr int version = 1;

  Layout layout;
  Options source;  ///< The attributes of the signal.

  [[nodiscard]] Options to_attributes() const;

  /// Those that to_attributes() does not make, such as a host's facts about the file of bands.
  static Options others_in(Options attributes);

  /// Nothing if they hold no recipe. Throws InputError if it is damaged, or of a later version.
  static std::optional<Recipe> from_attributes(const Options& attributes);
};

}  // namespace weft::wavelets
