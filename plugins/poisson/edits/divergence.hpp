// Computes f on the host, for an edit that changes each gradient in its own way.
#pragma once

#include <poisson/edits/host.hpp>
#include <poisson/problem/problem.hpp>

namespace weft::poisson {

/// Forward differences: from a pixel to the next on its right, and to the next below it.
struct Rises {
  Rgb<double> right{}, down{};
};

/// Those of one picture. A rise to a pixel that is not visible or not finite is 0.
template <class Colour>
Rises rises_at(Index x, Index y, const Colour& colour) {
  const auto own = colour(x, y);
  const auto rise_to = [&](const auto& next) {
    Rgb<double> rise{};
    for_rgb([&](int c) {
      const double difference = double{next[c]} - own[c];
      rise[c] = magnitude(difference) <= std::numeric_limits<double>::max() ? difference : 0;
    });
    return rise;
  };
  return {rise_to(colour(x + 1, y)), rise_to(colour(x, y + 1))};
}

/// f = -div e, by backward differences, where e = excess(x, y) is v - grad T. Edges to pixels that
/// take no part are left out.
template <class Excess>
GivenField minus_divergence(const Host& host, const Problem& problem, const Excess& excess) {
  const Region& region = problem.region;
  const Index channels = problem.channels;
  const Rectangle box{{0, region.width}, {0, region.height}};
  GivenField field{allocate_output(host.context(), dtype_of<double>(),
                                   {greater<Index>(region.unknowns.size(), 1), channels})};
  auto* const values = field.values.view.data<double>();
  std::vector<double> peaks(host.bands_in(box));
  host.in_bands(box, [&](Interval rows, Index band) {
    std::vector<Rgb<double>> from_above(region.width);
    double peak = 0;
    for (Index y = rows.begin - 1; y < rows.end; ++y) {
      RowCursor below = region.pixels.view().cursor(y + 1);
      RowCursor unknowns = region.unknowns.view().cursor(y);
      for (const PixelRun& run : region.pixels.row(y)) {
        Rgb<double> from_left{};
        for (Index x = run.x.begin; x < run.x.end; ++x) {
          Rises e = excess(x, y);
          if (x + 1 == run.x.end) e.right = {};
          if (!below.contains(x)) e.down = {};
          const Index unknown = y >= rows.begin ? unknowns.find(x) : RowCursor::absent;
          for (Index c = 0; c < channels && unknown != RowCursor::absent; ++c) {
            const double f = (from_left[c] - e.right[c]) + (from_above[x][c] - e.down[c]);
            values[unknown * channels + c] = f;
            peak = greater(peak, magnitude(f));
          }
          from_left = e.right;
          from_above[x] = e.down;
        }
      }
    }
    peaks[band] = peak;
  });
  field.peak = fold<Max>(peaks, {});
  return field;
}

}  // namespace weft::poisson
