#include <poisson/problem/region.hpp>

#include <utility>

namespace weft::poisson {

Region::Region(PixelSet selected, PixelSet with_boundary, const Rectangle& target, bool is_screened)
    : unknowns(std::move(selected)), pixels(std::move(with_boundary)) {
  const Rectangle box =
      unknowns.empty() ? Rectangle{{0, 1}, {0, 1}} : unknowns.bounds().grown(1) & target;
  left = box.x.begin;
  top = box.y.begin;
  width = box.x.size();
  height = box.y.size();

  const PixelSet missing = unknowns.with_neighbours() - pixels;
  has_free_boundary = !missing.empty();
  has_cuts = !missing.clipped(box).empty();
  unknowns.shift(-left, -top);
  pixels.shift(-left, -top);
  // Screening fixes the constant that an island would leave open.
  if (has_free_boundary && !is_screened) islands = Islands::find(unknowns, pixels - unknowns);
}

}  // namespace weft::poisson
