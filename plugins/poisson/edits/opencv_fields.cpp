// OpenCV weights the source's gradient against the target's, with the weight w of the pixel at the
// left or the top of each edge:  v = g + (1 - w) grad T.  Each edit has its own g.
#include <poisson/edits/canny.hpp>
#include <poisson/edits/divergence.hpp>
#include <poisson/edits/fields.hpp>

#include <cmath>

namespace weft::poisson {
namespace {

/// The gradient of one channel at one pixel.
struct Slope {
  double x, y;

  Slope operator*(double factor) const { return {x * factor, y * factor}; }
};

/// For a picture of bytes, and a pixel that is not in its last row or column.
Slope slope_at(const Samples& picture, Index x, Index y, int channel) {
  const std::uint8_t* own = picture.pixel<std::uint8_t>(x, y) +
                            lesser(channel, picture.channels - 1) * picture.channel_stride;
  return {static_cast<double>(own[picture.column_stride] - *own),
          static_cast<double>(own[picture.row_stride] - *own)};
}

/// g = guide(grad S, grad T, w, x, y, channel)
template <class Guide>
GivenField weighted_field(const Host& host, const Problem& problem, const Samples& source,
                          const Samples& weights, const Guide& guide) {
  const Picture on_host = host.fetch(problem.target, problem.target.place.y);
  const Samples target = on_host.host_samples();
  return minus_divergence(host, problem, [&](Index x, Index y) {
    Rises excess;
    const double w = *weights.pixel<std::uint8_t>(x, y) / 255.0;
    if (w == 0 || !target.place.contains(x + 1, y + 1)) return excess;
    for_rgb([&](int c) {
      const Slope own = slope_at(target, x, y, c);
      const Slope g = guide(slope_at(source, x, y, c), own, w, x, y, c);
      excess.right[c] = g.x - w * own.x;
      excess.down[c] = g.y - w * own.y;
    });
    return excess;
  });
}

}  // namespace

GivenField opencv_field(const Host& host, const Problem& problem, const Arguments& arguments) {
  const Rectangle& place = problem.target.place;
  const Picture on_host = host.fetch(problem.source, place.y);
  const Samples source = on_host.host_samples();
  const Samples weights = Picture(arguments.weights, place.x.begin, place.y.begin).host_samples();
  const auto field_of = [&](const auto& guide) {
    return weighted_field(host, problem, source, weights, guide);
  };
  if (arguments.edit == Edit::recolour) {
    return field_of([&](Slope s, Slope, double w, Index, Index, int c) {
      return s * (w * arguments.gains[c]);
    });
  }
  if (arguments.edit == Edit::relight) {
    return field_of([&](Slope s, Slope, double w, Index, Index, int) {
      const double length = w * std::sqrt(s.x * s.x + s.y * s.y);
      return s * (length > 0 ? w * std::pow(arguments.alpha / length, arguments.beta) : 0);
    });
  }
  if (arguments.edit == Edit::flatten) {
    const Edges edges(host, source, place, arguments.thresholds, arguments.aperture);
    return field_of(
        [&](Slope s, Slope, double w, Index x, Index y, int) { return s * (edges(x, y) ? w : 0); });
  }
  const bool mixes = arguments.gradient == Gradient::max;
  return field_of([&](Slope s, Slope t, double w, Index, Index, int) {
    return (!mixes || magnitude(s.x - s.y) > magnitude(t.x - t.y) ? s : t) * w;
  });
}

}  // namespace weft::poisson
