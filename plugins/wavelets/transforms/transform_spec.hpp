// The description of a transform that `dwt` stores beside its bands, so that `idwt` needs no flags.
// docs/wavelets.md has the format.
#pragma once

#include <wavelets/transforms/options.hpp>

namespace weft::wavelets {

struct TransformSpec {
  static constexpr const char* format = "weft-dwt";
  static constexpr int version = 1;

  Layout layout;
  Options source;  ///< The attributes of the signal.

  [[nodiscard]] Options to_attributes() const;

  /// The attributes that are no part of a spec, such as those that a host adds about the file.
  static Options other_attributes(Options attributes);

  /// Returns nothing if they hold no spec. Throws InputError if it is damaged, or of a later
  /// version.
  static std::optional<TransformSpec> from_attributes(const Options& attributes);
};

}  // namespace weft::wavelets
