// Places the mask and the source on the target.
#pragma once

#include <poisson/edits/track.hpp>
#include <poisson/masks/selection.hpp>

namespace weft::poisson {

/// All is in the target's coordinates.
struct Patch {
  Picture source;
  Selection selection;            ///< It lies on the target.
  std::array<Index, 2> corner{};  ///< Of the mask.
  bool overhangs_source = false;
};

// Both throw NothingSelected, or InputError if the inputs do not fit each other.

/// For a blend.
Patch place_patch(const Host& host, const Arguments& arguments, const Position& position,
                  const Picture& target);

/// For an edit that has no source.
Patch place_mask(const Host& host, const Arguments& arguments, const Position& position,
                 const Picture& target);

}  // namespace weft::poisson
