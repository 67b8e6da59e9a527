#include <poisson/masks/selection.hpp>

#include <poisson/masks/mask_statistics.hpp>

#include <algorithm>
#include <numbers>

namespace weft::poisson {
namespace {

bool have_same_pixels(const Tensor& a, const Tensor& b) {
  if (!a.holds(b.dtype()) || a.shape() != b.shape()) return false;
  std::vector<std::byte> row_of_a(a.row_bytes());
  std::vector<std::byte> row_of_b(b.row_bytes());
  for (Index y = 0; y < a.shape(0); ++y) {
    pack(a.rows(y, 1), row_of_a.data());
    pack(b.rows(y, 1), row_of_b.data());
    if (row_of_a != row_of_b) return false;
  }
  return true;
}

PixelFilter choose_filter(const Picture& mask, const MaskUse& use, const MeasureLevels& measure) {
  if (use.is_source) return read_alpha(measure);
  if (use.is_video && use.select == Select::automatic && !mask.has_alpha())
    return {PixelFilter::Level::brightest_colour, {.least = static_cast<float>(mask.white() / 2)}};
  const auto is_the_source = [&] {
    return use.source != nullptr && have_same_pixels(mask.image, use.source->image);
  };
  return read_mask({use.select, mask.has_alpha(), is_the_source}, measure);
}

template <class T>
Selection select_from(const Host& host, const Picture& mask, const MaskUse& use,
                      const Rectangle& window) {
  using Runs = kernels::MaskRuns<T>;
  const Runs runs{{mask.loaded.view.data<T>(), mask.image.shape(2), mask.place}};
  const MeasureLevels measure = [&](const PixelFilter& filter, PixelSubset subset) {
    const kernels::MeasureLevels<T> kernel{runs, filter, subset};
    return fold<LevelStatistics>(
        reduce_rows(host.executor(), Runs::range_of(mask.place), LevelStatistics{}, kernel), {});
  };
  const Matte matte = use.is_matte
                          ? read_matte(use.is_source ? Select::alpha : use.select, mask.has_alpha(),
                                       static_cast<float>(mask.white()), use.is_frame, measure)
                          : Matte{choose_filter(mask, use, measure)};
  Selection selection;
  selection.pixels = host.collect(window, [&](Index y, PixelSet& set) {
    for (Index run = 0; run * Runs::length < window.x.size(); ++run) {
      runs.for_each_passing(matte.filter, Runs::columns_of(run, window.x), y,
                            [&](Interval x) { set.add(y, x); });
    }
  });
  if (!use.is_matte || selection.pixels.empty()) return selection;

  selection.opacity = host.allocate(selection.pixels.bounds(), dtype_of<float>(), 1);
  const Samples opacity = selection.opacity.host_samples();
  host.for_each(opacity.place, [&](Index x, Index y) {
    *opacity.pixel<float>(x, y) = matte.opacity(matte.filter.level_at(runs.pixels, x, y));
  });
  return selection;
}

/// Nothing is more opaque than the source's own alpha.
void limit_by_alpha(const Host& host, Selection& selection, const Samples& source) {
  Picture limited = selection.coverage(host, 0);
  const Samples opacity = limited.host_samples();
  host.for_each(opacity.place & source.place, [&](Index x, Index y) {
    float& own = *opacity.pixel<float>(x, y);
    own = lesser(own, static_cast<float>(source.alpha(x, y) / source.white));
  });
  selection.opacity = std::move(limited);
}

/// Replaces each value by the distance to the nearest 0, along steps to the eight neighbours.
void measure_distances(const Samples& plane) {
  const Rectangle& place = plane.place;
  for (const Index way : {1, -1}) {
    const auto along = [&](Interval all, Index i) {
      return way > 0 ? all.begin + i : all.end - 1 - i;
    };
    for (Index row = 0; row < place.y.size(); ++row) {
      for (Index column = 0; column < place.x.size(); ++column) {
        const Index x = along(place.x, column);
        const Index y = along(place.y, row);
        float& distance = *plane.pixel<float>(x, y);
        const auto step_from = [&](Index dx, Index dy, float length) {
          if (place.contains(x + dx, y + dy))
            distance = lesser(distance, *plane.pixel<float>(x + dx, y + dy) + length);
        };
        step_from(-way, 0, 1);
        step_from(0, -way, 1);
        step_from(-1, -way, std::numbers::sqrt2_v<float>);
        step_from(1, -way, std::numbers::sqrt2_v<float>);
      }
    }
  }
}

}  // namespace

Picture Selection::coverage(const Host& host, Index margin) const {
  Picture plane = host.allocate(pixels.bounds().grown(margin), dtype_of<float>(), 1);
  host.executor().zero(plane.image.bytes(), plane.place.area() * Index{sizeof(float)});
  const Samples to = plane.host_samples();
  const Samples soft = opacity.host_samples();
  host.for_each(pixels, [&](Index x, Index y, Index /*number*/) {
    *to.pixel<float>(x, y) = opacity ? *soft.pixel<float>(x, y) : 1;
  });
  return plane;
}

Selection select_pixels(const Host& host, Picture mask, const MaskUse& use,
                        const Rectangle& window) {
  if (use.is_source && !mask.has_alpha()) return {PixelSet(window), {}};
  mask.load(host.executor(), mask.place.y);
  Selection selection = visit_pixel_type(
      mask.image, [&]<class T>(T) { return select_from<T>(host, mask, use, window); });
  if (selection.opacity && !use.is_source && use.source != nullptr && use.source->has_alpha())
    limit_by_alpha(host, selection, use.source->host_samples());
  return selection;
}

void feather(const Host& host, Selection& selection, double width, const Rectangle& target) {
  if (width == 0 || selection.pixels.empty()) return;
  Picture faded = selection.coverage(host, 1);
  const Samples opacity = faded.host_samples();
  // The target's own edge is no edge of the patch.
  const Picture depths = host.allocate(faded.place & target, dtype_of<float>(), 1);
  const Samples depth = depths.host_samples();
  host.for_each(depth.place, [&](Index x, Index y) {
    *depth.pixel<float>(x, y) = *opacity.pixel<float>(x, y) > 0 ? static_cast<float>(width + 1) : 0;
  });
  measure_distances(depth);
  host.for_each(depth.place, [&](Index x, Index y) {
    const float t = *depth.pixel<float>(x, y) / static_cast<float>(width + 1);
    *opacity.pixel<float>(x, y) *= t * t * (3 - 2 * t);
  });
  selection.opacity = std::move(faded);
}

}  // namespace weft::poisson
