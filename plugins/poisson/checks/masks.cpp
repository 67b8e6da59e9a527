#include "poisson/checks/masks.hpp"

#include <cmath>

namespace weft::test {

Raster random_mask(Random& random, std::string_view shape, Index width, Index height) {
  const double phase = 6 * random.real();
  const Index period = random.between(3, 17);
  const Index pin_x = random.between(0, width - 1);
  const Index pin_y = random.between(0, height - 1);

  const auto selects = [&](Index x, Index y) {
    const double u = (static_cast<double>(x) + 0.5) / static_cast<double>(width);
    const double v = (static_cast<double>(y) + 0.5) / static_cast<double>(height);
    const auto in_blob_at = [&](double centre_u, double centre_v) {
      const double angle = std::atan2(v - centre_v, u - centre_u);
      return std::hypot(u - centre_u, v - centre_v) < 0.38 + 0.08 * std::sin(3 * angle + phase);
    };
    if (shape == "blob") return in_blob_at(0.5, 0.5);
    if (shape == "holes") return in_blob_at(0.5, 0.5) && random.real() > 0.02;
    if (shape == "lines") return x == pin_x || y % period == 1 || (x + y) % (2 * period) == 0;
    if (shape == "slits") return y % period != 1 || (y / period % 2 == 0 ? u > 0.9 : u < 0.1);
    if (shape == "islands") return std::sin(19 * u + phase) * std::sin(15 * v) > 0.4;
    if (shape == "noise") return random.real() < 0.6;
    if (shape == "chequers") return (x + y + period) % 2 == 0;
    if (shape == "ring") return std::abs(std::hypot(u - 0.5, v - 0.5) - 0.55) < 0.03;
    if (shape == "specks") return std::sin(19 * u + phase) * std::sin(15 * v) > 0.93;
    if (shape == "left edge") return in_blob_at(0, 0.5);
    if (shape == "right edge") return in_blob_at(1, 0.5);
    if (shape == "top edge") return in_blob_at(0.5, 0);
    if (shape == "bottom edge") return in_blob_at(0.5, 1);
    if (shape == "all but one pixel") return x != pin_x || y != pin_y;
    if (shape == "everything") return true;
    throw Error(concat("there is no mask shape '", shape, "'"));
  };

  Raster mask(width, height);
  mask.paint([&](Index x, Index y, Index) { return selects(x, y) ? 255 : 0; });
  if (mask == Raster(width, height)) mask(pin_x, pin_y) = 255;
  return mask;
}

Blend random_blend(Random& random, std::string_view shape, Index width, Index height,
                   Index channels, int bits) {
  return {random_picture(random, width, height, channels, bits),
          random_mask(random, shape, width, height),
          random_picture(random, width, height, channels, bits)};
}

void erase(Raster& picture, const Raster& visible) {
  picture.paint([&](Index x, Index y, Index c) {
    return c == picture.colours() && visible(x, y) == 0 ? 0 : picture(x, y, c);
  });
}

}  // namespace weft::test
