// Section 4 of Perez, Gangnet and Blake (2003).
#include <poisson/edits/canny.hpp>
#include <poisson/edits/divergence.hpp>
#include <poisson/edits/fields.hpp>

#include <cmath>

namespace weft::poisson {

// v = (alpha mean |grad L| / |grad L|)^beta grad L,  where L is the logarithm of the luma. This is
// the compression of Fattal, Lischinski and Werman (2002).
GivenField relighting_field(const Host& host, const Problem& problem, const Arguments& arguments) {
  const Region& region = problem.region;
  const Picture target = host.fetch(problem.target, {-1, region.height + 1});
  const Samples picture = target.host_samples();
  const PixelSet read = region.pixels.with_neighbours();
  std::vector<double> logarithms(read.size());
  host.for_each(read, [&](Index x, Index y, Index number) {
    const double luma = luma_of(picture.colour(x, y)) / picture.white;
    logarithms[number] = std::log((luma < 0 ? 0 : luma) + logarithm_offset);
  });
  const auto gradient_at = [&](Index x, Index y) {
    return rises_at(x, y, [&](Index at_x, Index at_y) {
      return Rgb<double>{logarithms[read.number_of(at_x, at_y)]};
    });
  };
  const auto length_of = [](const Rises& own) {
    return std::sqrt(own.right[0] * own.right[0] + own.down[0] * own.down[0]);
  };

  double total = 0;
  for (Index y = 0; y < region.height; ++y) {
    region.unknowns.view().for_each_in_row(
        0, y, [&](Index x, Index /*number*/) { total += length_of(gradient_at(x, y)); });
  }
  const double pivot = arguments.alpha * total / static_cast<double>(region.unknowns.size());
  return minus_divergence(host, problem, [&](Index x, Index y) {
    const Rises own = gradient_at(x, y);
    const double length = length_of(own);
    const double excess =
        length > 0 ? (std::pow(pivot / length, arguments.beta) - 1) * picture.white : 0;
    return Rises{{excess * own.right[0]}, {excess * own.down[0]}};
  });
}

// v(p, q) = T(p) - T(q) if Canny's detector finds an edge at p or q, and 0 elsewhere.
GivenField flattening_field(const Host& host, const Problem& problem, const Arguments& arguments) {
  const Rectangle box{{0, problem.region.width}, {0, problem.region.height}};
  const Picture target = host.fetch(problem.target, box.y.grown(Edges::reach));
  const Samples picture = target.host_samples();
  const Edges edges(host, picture, box, arguments.thresholds, arguments.aperture);
  return minus_divergence(host, problem, [&](Index x, Index y) {
    const Rises own =
        rises_at(x, y, [&](Index at_x, Index at_y) { return picture.colour(at_x, at_y); });
    Rises excess;
    if (edges(x, y)) return excess;
    if (!edges(x + 1, y)) for_rgb([&](int c) { excess.right[c] = -own.right[c]; });
    if (!edges(x, y + 1)) for_rgb([&](int c) { excess.down[c] = -own.down[c]; });
    return excess;
  });
}

}  // namespace weft::poisson
