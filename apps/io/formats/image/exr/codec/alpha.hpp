// An EXR file's colours are multiplied by alpha, and an operation's are not. But a render may have
// light where alpha is 0 or tiny, as a flame or a lens flare has. Dividing would blow that up, and
// multiplying would put it out. In such a file the factor rises to 1 as alpha falls from a level
// called `glow` to 0. The writer uses the same factor as the reader.
#pragma once

#include <weft/tensor.hpp>

#include <cmath>

namespace weft::formats {

/// `glow` is 0 for a picture without such light. The factor has no step, since an operation may
/// round alpha.
inline float alpha_factor(float alpha, float glow) {
  if (!std::isfinite(alpha)) return 1;
  const float kept = glow > 0 ? 1 - (alpha / glow) * (alpha / glow) : 0;
  return kept > std::abs(alpha) ? kept : alpha;
}

/// Whether the last channel of dense floats can be an opacity. If it goes far beyond 0 to 1, it
/// holds other data, and the colours are neither divided nor multiplied.
bool is_opacity(const Tensor& pixels);

/// Divides dense floats by the factor, in place. Returns `glow`.
float divide_by_alpha(const Tensor& pixels);

}  // namespace weft::formats
