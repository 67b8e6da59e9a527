#include <poisson/edits/warp.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weft::poisson {
namespace {

struct Point {
  double x, y;
};

/// The warp as a map between the centres of pixels.
class Similarity {
 public:
  Similarity(const Warp& warp, const Rectangle& patch)
      : scale_(warp.scale),
        mirror_{warp.flip == Flip::horizontal || warp.flip == Flip::both ? -1.0 : 1.0,
                warp.flip == Flip::vertical || warp.flip == Flip::both ? -1.0 : 1.0},
        centre_{static_cast<double>(patch.x.begin + patch.x.end - 1) / 2,
                static_cast<double>(patch.y.begin + patch.y.end - 1) / 2},
        new_centre_{centre_.x + warp.dx, centre_.y + warp.dy},
        cosine_(std::cos(warp.degrees * std::numbers::pi / 180)),
        sine_(std::sin(warp.degrees * std::numbers::pi / 180)) {
    if (std::fmod(warp.degrees, 90) != 0) return;
    cosine_ = std::round(cosine_);
    sine_ = std::round(sine_);
    if (!warp.snaps || scale_ != 1) return;
    const Point pixel = forward({0, 0});
    new_centre_.x += std::floor(pixel.x) - pixel.x;
    new_centre_.y += std::floor(pixel.y) - pixel.y;
  }

  [[nodiscard]] Point forward(Point from) const {
    const double x = (from.x - centre_.x) * mirror_.x * scale_;
    const double y = (from.y - centre_.y) * mirror_.y * scale_;
    return {new_centre_.x + cosine_ * x + sine_ * y, new_centre_.y - sine_ * x + cosine_ * y};
  }

  [[nodiscard]] Point backward(Point to) const {
    const double x = (to.x - new_centre_.x) * shrink_;
    const double y = (to.y - new_centre_.y) * shrink_;
    return {centre_.x + (cosine_ * x - sine_ * y) * mirror_.x,
            centre_.y + (sine_ * x + cosine_ * y) * mirror_.y};
  }

  /// The pixels that the rectangle reaches under one of the two maps.
  [[nodiscard]] Rectangle bounds(const Rectangle& part,
                                 Point (Similarity::*map)(Point) const) const {
    const auto around = [](double at) {
      const auto below = static_cast<Index>(std::floor(at));
      return Interval{below, below + 2};
    };
    Rectangle all;
    for (const Index x : {part.x.begin - 1, part.x.end}) {
      for (const Index y : {part.y.begin - 1, part.y.end}) {
        const Point corner = (this->*map)({static_cast<double>(x), static_cast<double>(y)});
        all = {all.x | around(corner.x), all.y | around(corner.y)};
      }
    }
    return all;
  }

 private:
  double scale_, shrink_ = 1 / scale_;
  Point mirror_, centre_, new_centre_;
  double cosine_, sine_;
};

struct Tent {
  static constexpr double radius = 1;
  static float weight(float distance) { return greater(1 - distance, 0.0F); }
};

/// Catmull and Rom's, which passes through the samples.
struct Cubic {
  static constexpr double radius = 2;
  static float weight(float t) {
    const float outer = ((2.5F - 0.5F * t) * t - 4) * t + 2;
    return t < 1 ? (1.5F * t - 2.5F) * t * t + 1 : (t < 2 ? outer : 0);
  }
};

/// Filters a dense picture of floats, whose edges are repeated beyond it. To shrink a picture the
/// filter is widened, so that fine detail is averaged and does not alias.
template <class Filter, class Value>
class Resampler {
 public:
  Resampler(const Picture& picture, double scale)
      : samples_(picture.host_samples()),
        narrowing_(lesser(scale, 1.0)),
        taps_(static_cast<Index>(std::ceil(2 * Filter::radius / narrowing_))),
        across_(taps_),
        down_(taps_) {}

  Value operator()(Point at) {
    const float total = place_taps(across_, at.x, samples_.place.x, 1) *
                        place_taps(down_, at.y, samples_.place.y, samples_.place.x.size());
    const auto* const values = reinterpret_cast<const Value*>(samples_.data);
    Value sum{};
    for (const Tap& row : down_) {
      Value in_row{};
      for (const Tap& column : across_)
        in_row += values[row.offset + column.offset] * column.weight;
      sum += in_row * row.weight;
    }
    return sum / total;
  }

 private:
  struct Tap {
    Index offset;
    float weight;
  };

  /// Returns the sum of the weights.
  float place_taps(std::vector<Tap>& taps, double at, Interval stored, Index stride) const {
    Index index = static_cast<Index>(std::floor(at - Filter::radius / narrowing_)) + 1;
    float total = 0;
    for (Tap& tap : taps) {
      const double distance = magnitude(static_cast<double>(index) - at) * narrowing_;
      tap = {(std::clamp(index++, stored.begin, stored.end - 1) - stored.begin) * stride,
             Filter::weight(static_cast<float>(distance))};
      total += tap.weight;
    }
    return total;
  }

  Samples samples_;
  double narrowing_;
  Index taps_;
  std::vector<Tap> across_, down_;
};

Point centre_of(Index x, Index y) { return {static_cast<double>(x), static_cast<double>(y)}; }

Selection warp_selection(const Host& host, const Selection& selection, const Similarity& map,
                         double scale, const Rectangle& target) {
  const Rectangle place = map.bounds(selection.pixels.bounds(), &Similarity::forward) & target;
  if (place.empty()) return {};
  const Picture coverage = selection.coverage(host, 1);
  const Picture warped = host.allocate(place, dtype_of<float>(), 1);
  const Samples opacity = warped.host_samples();
  const float least = selection.opacity ? 1e-4F : 0.5F;
  host.in_bands(place, [&](Interval rows, Index /*band*/) {
    Resampler<Tent, float> resample(coverage, scale);
    for (Index y = rows.begin; y < rows.end; ++y) {
      for (Index x = place.x.begin; x < place.x.end; ++x)
        *opacity.pixel<float>(x, y) = resample(map.backward(centre_of(x, y)));
    }
  });
  return {host.filter(PixelSet(place),
                      [&](Index x, Index y) { return *opacity.pixel<float>(x, y) >= least; }),
          selection.opacity ? warped : Picture()};
}

/// The colours times the opacity, and the opacity.
using Premultiplied = float __attribute__((vector_size(16)));

Picture premultiplied(const Host& host, const Picture& source, const Rectangle& part) {
  const Picture on_host = host.fetch(source, part.y);
  const Samples from = on_host.host_samples();
  Picture picture = host.allocate(part, dtype_of<float>(), 4);
  const Samples to = picture.host_samples();
  host.for_each(part, [&](Index x, Index y) {
    const auto opacity = static_cast<float>(from.alpha(x, y) / from.white);
    const auto [r, g, b] = from.stored<float>(x, y);
    *reinterpret_cast<Premultiplied*>(to.pixel<float>(x, y)) =
        opacity <= 0 ? Premultiplied{} : Premultiplied{r, g, b, 1} * opacity;
  });
  return picture;
}

/// The part of `wanted` in `stored`, or else the nearest pixel of `stored`.
Interval clamped(Interval wanted, Interval stored) {
  return {std::clamp(wanted.begin, stored.begin, stored.end - 1),
          std::clamp(wanted.end, stored.begin + 1, stored.end)};
}

/// Only the given pixels of the result are defined.
Picture warp_source(const Host& host, const Picture& source, const PixelSet& pixels,
                    const Similarity& map, double scale) {
  const Rectangle place = pixels.bounds();
  const auto reach = static_cast<Index>(std::ceil(Cubic::radius / lesser(scale, 1.0)));
  const Rectangle read = map.bounds(place, &Similarity::backward).grown(reach);
  const Picture plane = premultiplied(
      host, source, {clamped(read.x, source.place.x), clamped(read.y, source.place.y)});
  Picture warped = host.allocate(place, source.image.dtype(), source.image.shape(2));
  const Samples to = warped.host_samples();
  host.in_bands(place, [&](Interval rows, Index /*band*/) {
    Resampler<Cubic, Premultiplied> cubic(plane, scale);
    Resampler<Tent, Premultiplied> tent(plane, scale);
    for (Index y = rows.begin; y < rows.end; ++y) {
      pixels.view().for_each_in_row(0, y, [&](Index x, Index /*number*/) {
        const Point at = map.backward(centre_of(x, y));
        Premultiplied own = cubic(at);
        if (source.has_alpha()) {
          // The cubic's negative weights would give a faint pixel a wild colour.
          if (magnitude(own[3] - 1) > 1e-3F) own = tent(at);
          to.store(x, y, to.channels - 1, own[3] * to.white);
          own /= greater(own[3], 1e-30F);
        }
        for (int c = 0; c < to.colours(); ++c) to.store(x, y, c, own[c]);
      });
    }
  });
  return warped;
}

}  // namespace

void warp_patch(const Host& host, const Warp& warp, const Rectangle& target, Picture& source,
                Selection& selection) {
  const Similarity map(warp, selection.pixels.bounds());
  if (warp.changes_shape() || selection.opacity)
    selection = warp_selection(host, selection, map, warp.scale, target);
  selection.pixels = selection.pixels.clipped(target);
  if (selection.pixels.empty()) return;
  source = warp_source(host, source, selection.pixels.with_neighbours(), map, warp.scale);
}

}  // namespace weft::poisson
