// The edits, and the options of a blend, against direct solves of their equations and closed forms.
#include <weft/options.hpp>

#include <cmath>
#include <list>
#include <map>
#include <numbers>
#include <numeric>

#include "check/case.hpp"
#include "poisson/checks/masks.hpp"
#include "poisson/checks/oracle.hpp"

namespace weft::conformance {
namespace {

using namespace test;
using oracle::Equations;
using oracle::Point;

template <class MaybeConstBlend>
auto& mask_of(MaybeConstBlend& blend) {
  if (!blend.mask) throw Error("the case needs a mask");
  return *blend.mask;
}

/// One instance of an edit, which may run on several frames.
class Editor {
 public:
  Editor(const Subject& subject, const std::string& operation, const Options& options = {})
      : placement_(subject.registry.place(operation, subject.placement)),
        solver_(subject.registry.create<Solver>(operation, options, placement_)) {}

  Editor& with(const std::string& port, const Raster& picture) {
    solver_->port(port) = inputs_.emplace_back(picture).tensor();
    return *this;
  }
  Editor& with(const Blend& blend) {
    return with("source", blend.source).with("mask", mask_of(blend)).with("target", blend.target);
  }
  Data& data(const std::string& port) { return solver_->data(port); }

  /// `like` has the shape and the type of the output.
  Blended run(const Raster& like) { return run_bound(*solver_, *placement_.communicator, like); }

 private:
  Placement placement_;
  std::unique_ptr<Solver> solver_;
  std::list<Packed> inputs_;
};

Raster edit_locally(const Subject& subject, const std::string& operation, const Blend& blend,
                    const Options& options = {}) {
  return Editor(subject, operation, options)
      .with("input", blend.target)
      .with("mask", mask_of(blend))
      .run(blend.target)
      .picture;
}

/// `exact` is not rounded. Half a level of the bound is the result's own rounding.
void expect_close(const Raster& result, Raster exact, const std::string& what,
                  double levels = 0.75) {
  const bool is_float = result.bits > 16;
  for (double& sample : exact.samples)
    sample = is_float ? sample : std::clamp(sample, 0.0, result.white());
  const double error = max_difference(result, exact);
  expect(error <= (is_float ? 2e-6 : levels), what, ": a pixel is off by ", error);
}

double radius_of_disc(const Raster& selected) {
  const auto pixels = std::ranges::count_if(selected.samples, [](double v) { return v != 0; });
  return std::sqrt(static_cast<double>(pixels) / std::numbers::pi);
}

Equations keeping_colours(const Blend& blend, double keep) {
  Equations equations = oracle::equations_of(blend);
  equations.screening =
      std::pow(1 + radius_of_disc(equations.selected) * (1 - keep) / (4 * keep), -2);
  equations.anchor = [blend](Point p, Index c) {
    return blend.source(p.x - blend.at[0], p.y - blend.at[1], c);
  };
  return equations;
}

/// The equations of an edit whose guidance is a function of the picture's own gradient.
Equations local_equations(
    const Blend& blend,
    const std::function<double(double own, Point p, Point q, Index c)>& change) {
  return {blend.target, mask_of(blend),
          [picture = blend.target, change](Point p, Point q, Index c) {
            return change(picture(p.x, p.y, c) - picture(q.x, q.y, c), p, q, c);
          }};
}

Raster mapped(Raster picture, const std::function<double(double)>& function) {
  picture.bits = 64;
  for (double& sample : picture.samples) sample = function(sample);
  return picture;
}

// The options of a blend.

void check_keeping_colours(const Subject& subject) {
  Random random(11);
  for (const auto& [shape, keep, bits] :
       {std::tuple{"blob", 0.05, 16}, {"everything", 0.5, 32}, {"ring", 1.0, 16}}) {
    const Blend blend =
        random_blend(random, shape, shape == std::string("ring") ? 150 : 40, 60, 3, bits);
    const Raster exact = oracle::solve_exactly(keeping_colours(blend, keep));
    for (const char* method : {"multigrid", "equ", "grid"}) {
      if (keep < 0.5 && method != std::string("multigrid")) continue;  // Sweeps would take long.
      const Options options{{"keep-colours", keep}, {"method", method}};
      expect_close(Editor(subject, "poisson", options).with(blend).run(blend.target).picture, exact,
                   to_string(options));
    }
  }
}

void check_monochrome_and_linear(const Subject& subject) {
  Random random(12);
  const Blend blend = random_blend(random, "holes", 40, 30, 3, 16);
  Blend grey = blend;
  grey.source.paint([&](Index x, Index y, Index) {
    return 0.299 * blend.source(x, y, 0) + 0.587 * blend.source(x, y, 1) +
           0.114 * blend.source(x, y, 2);
  });
  expect_close(
      Editor(subject, "poisson", {{"monochrome", true}}).with(blend).run(blend.target).picture,
      oracle::solve_exactly(oracle::equations_of(grey)), "--monochrome");

  const auto to_light = [](double stored) {
    const double v = stored / 65535;
    return v <= 0.04045 ? v / 12.92 : std::pow((v + 0.055) / 1.055, 2.4);
  };
  const auto from_light = [](double v) {
    return 65535 * (v <= 0.0031308 ? v * 12.92 : 1.055 * std::pow(v, 1 / 2.4) - 0.055);
  };
  const Blend light{mapped(blend.source, to_light), blend.mask, mapped(blend.target, to_light)};
  expect_close(Editor(subject, "poisson", {{"linear", true}}).with(blend).run(blend.target).picture,
               mapped(oracle::solve_exactly(oracle::equations_of(light)), from_light), "--linear");
}

/// The change to the target is multiplied by the mask, or by a ramp along the edge of a rectangle.
void check_mattes(const Subject& subject) {
  Random random(13);
  Blend blend = random_blend(random, "blob", 40, 30, 3, 16);
  const auto depth = [](Index x, Index y) {
    return static_cast<double>(std::max<Index>(std::min({x - 3, 36 - x, y - 2, 27 - y}), 0));
  };
  mask_of(blend).paint([&](Index x, Index y, Index) { return std::min(40 * depth(x, y), 250.0); });
  const Raster whole = oracle::solve_exactly(oracle::equations_of(blend));
  const auto faded = [&](const std::function<double(Index, Index)>& opacity) {
    return Raster(whole).paint([&](Index x, Index y, Index c) {
      return std::lerp(blend.target(x, y, c), whole(x, y, c), opacity(x, y));
    });
  };
  expect_close(Editor(subject, "poisson", {{"matte", true}}).with(blend).run(blend.target).picture,
               faded([&](Index x, Index y) { return mask_of(blend)(x, y) / 255; }), "--matte");

  mask_of(blend).paint([&](Index x, Index y, Index) { return depth(x, y) > 0 ? 255 : 0; });
  const auto smoothstep = [&](Index x, Index y) {
    const double t = std::min(depth(x, y) / 6, 1.0);
    return t * t * (3 - 2 * t);
  };
  expect_close(Editor(subject, "poisson", {{"feather", 5}}).with(blend).run(blend.target).picture,
               faded(smoothstep), "--feather");
}

/// A cubic filter reproduces a quadratic, so the warped source has a closed form. The mask is a
/// disc about the centre, whose pixels the result shows.
void check_warps(const Subject& subject) {
  Random random(14);
  const auto quadratic = [](double x, double y) { return (x * x + 3 * x * y + 40 * y) / 4000; };
  const auto at = [](Index i) { return static_cast<double>(i - 20); };
  Blend blend = random_blend(random, "blob", 41, 41, 1, 64);
  blend.source.paint([&](Index x, Index y, Index) { return quadratic(at(x), at(y)); });
  mask_of(blend).paint(
      [&](Index x, Index y, Index) { return std::hypot(at(x), at(y)) < 12.3 ? 255 : 0; });
  for (const auto& [scale, degrees, mirror] : {std::tuple{1.4, 33.0, 1}, {1.0, -90.0, -1}}) {
    const Options options{
        {"scale", scale}, {"rotate", degrees}, {"flip", mirror < 0 ? "horizontal" : "none"}};
    const Raster result = Editor(subject, "poisson", options).with(blend).run(blend.target).picture;
    const double angle = degrees * std::numbers::pi / 180;
    Blend warped = blend;
    warped.source.paint([&, s = scale, m = mirror](Index x, Index y, Index) {
      return quadratic(m * (std::cos(angle) * at(x) - std::sin(angle) * at(y)) / s,
                       (std::sin(angle) * at(x) + std::cos(angle) * at(y)) / s);
    });
    mask_of(warped).paint(
        [&](Index x, Index y, Index) { return result(x, y) != blend.target(x, y) ? 1 : 0; });
    const double radius = radius_of_disc(mask_of(warped));
    expect(std::abs(radius - 12.3 * scale) < 0.2, to_string(options), ": the mask's radius is ",
           radius);
    expect_close(result, oracle::solve_exactly(oracle::equations_of(warped)), to_string(options));
  }
}

/// The full solve in floats, which other cases hold to the oracle, stands in for a direct one.
void check_coarse_leaves(const Subject& subject) {
  Random random(15);
  Blend blend = random_blend(random, "top edge", 520, 900, 3, 8);
  mask_of(blend)(260, 150) = 0;
  const Options options{{"gradient", "avg"}, {"keep-colours", 0.2}};
  const Blended result = Editor(subject, "poisson", options).with(blend).run(blend.target);
  const auto scaled = [](const Raster& picture, double by) {
    return mapped(picture, [by](double sample) { return sample * by; });
  };
  const Blend floats{scaled(blend.source, 1.0 / 255), blend.mask, scaled(blend.target, 1.0 / 255)};
  const Raster exact = Editor(subject, "poisson", options).with(floats).run(floats.target).picture;
  expect_close(result.picture, scaled(exact, 255), "coarse leaves", 1.25);
  expect(3 * result.progress.metric("nodes") < result.progress.metric("unknowns"),
         "it has solved for every pixel");
}

/// Each frame is pulled towards the last frame's result less its source, in the patch's own place.
void check_steady_clip(const Subject& subject) {
  Random random(16);
  const std::vector<double> frames{0, 2};
  const std::vector<double> xs{0, 6};
  for (const auto& [shape, width] : {std::pair{"blob", 30}, {"specks", 170}}) {
    Editor editor(subject, "poisson", {{"steady", true}});
    editor.data("track").arrays = {{"frame", Tensor(frames.data(), {2})},
                                   {"x", Tensor(xs.data(), {2})},
                                   {"y", Tensor(frames.data(), {2})}};
    Blend blend = random_blend(random, shape, width, 40, 3, 16);
    Raster membrane;
    for (Index frame = 0; frame < 3; ++frame) {
      blend.source = random_picture(random, width, 40, 3, 16);
      blend.target = random_picture(random, width + 10, 45, 3, 16);
      blend.at = {3 * frame, frame};
      Equations equations = oracle::equations_of(blend);
      if (frame > 0) equations.screening = std::pow(1 + radius_of_disc(equations.selected) / 5, -2);
      equations.anchor = [&](Point p, Index c) {
        const Point own{p.x - blend.at[0], p.y - blend.at[1]};
        return blend.source(own.x, own.y, c) + membrane(own.x, own.y, c);
      };
      const Raster exact = oracle::solve_exactly(equations);
      editor.with(blend).data("target").attributes = {{"frame", frame}};
      expect_close(editor.run(blend.target).picture, exact, concat(shape, ", frame ", frame));
      membrane = Raster(blend.source).paint([&](Index x, Index y, Index c) {
        return exact(x + blend.at[0], y + blend.at[1], c) - blend.source(x, y, c);
      });
    }
  }
}

// The other edits. Each runs on a box and on lists.

constexpr std::array<std::pair<const char*, Index>, 2> local_shapes{
    {{"left edge", 40}, {"ring", 160}}};

void check_fill(const Subject& subject) {
  Random random(17);
  for (const auto& [shape, width] : local_shapes) {
    const Blend blend = random_blend(random, shape, width, 50, 4, 16);
    expect_close(edit_locally(subject, "fill", blend),
                 oracle::solve_exactly(local_equations(blend, [](auto...) { return 0; })), shape);
  }
}

void check_recolour(const Subject& subject) {
  Random random(18);
  const std::array gains{1.7, 0.4, -1.0};
  for (const auto& [shape, width] : local_shapes) {
    const Blend blend = random_blend(random, shape, width, 50, 3, 16);
    const Equations equations = local_equations(
        blend, [&](double own, Point, Point, Index c) { return gains.at(c) * own; });
    expect_close(edit_locally(subject, "recolour", blend,
                              {{"gains", Value::List(gains.begin(), gains.end())}}),
                 oracle::solve_exactly(equations), shape);
  }
}

void check_relight(const Subject& subject) {
  Random random(19);
  for (const auto& [shape, width] : local_shapes) {
    const Blend blend = random_blend(random, shape, width, 50, 3, 8);
    const Raster& picture = blend.target;
    Blend logarithm{{}, blend.mask, Raster(width, 50, 1, 64)};
    const Raster& l = logarithm.target.paint([&](Index x, Index y, Index) {
      return std::log(1 + 0.299 * picture(x, y, 0) + 0.587 * picture(x, y, 1) +
                      0.114 * picture(x, y, 2));
    });
    const auto slope = [&](Index x, Index y) {
      return std::hypot(l(std::min(x + 1, l.width - 1), y) - l(x, y),
                        l(x, std::min(y + 1, l.height - 1)) - l(x, y));
    };
    const Raster slopes = Raster(l).paint(
        [&](Index x, Index y, Index) { return mask_of(blend)(x, y) != 0 ? slope(x, y) : 0; });
    const double mean = std::reduce(slopes.samples.begin(), slopes.samples.end()) /
                        (std::numbers::pi * std::pow(radius_of_disc(mask_of(blend)), 2));
    const Raster relit =
        oracle::solve_exactly(local_equations(logarithm, [&](double own, Point p, Point q, Index) {
          return own == 0
                     ? 0
                     : own * std::pow(0.3 * mean / slope(std::min(p.x, q.x), std::min(p.y, q.y)),
                                      0.4);
        }));
    expect_close(edit_locally(subject, "relight", blend, {{"alpha", 0.3}, {"beta", 0.4}}),
                 mapped(picture, std::identity()).paint([&](Index x, Index y, Index c) {
                   return (picture(x, y, c) + 1) * std::exp(relit(x, y) - l(x, y)) - 1;
                 }),
                 shape);
  }
}

/// Of a step under faint noise, only the gradients at the step are kept.
void check_flatten(const Subject& subject) {
  Random random(20);
  for (const auto& [shape, width] : local_shapes) {
    Blend blend = random_blend(random, shape, width, 50, 3, 16);
    // The edge is row 20 alone, since that lies halfway up the step.
    blend.target.paint([&](Index, Index y, Index) {
      return 20000 + 10000 * std::clamp<Index>(y - 19, 0, 2) + random.between(0, 300);
    });
    const Equations equations = local_equations(blend, [](double own, Point p, Point q, Index) {
      return p.y == 20 || q.y == 20 ? own : 0;
    });
    expect_close(edit_locally(subject, "flatten", blend), oracle::solve_exactly(equations), shape);
  }
}

void check_tile(const Subject& subject) {
  Random random(21);
  Blend blend = random_blend(random, "everything", 37, 24, 3, 32);
  const Raster picture = blend.source = blend.target;
  const auto across = [](Index i, Index size) {
    return i == 0 || i == size - 1 ? size - 1 - i : i;
  };
  blend.target.paint([&](Index x, Index y, Index c) {
    const Index other_x = across(x, 37);
    const Index other_y = across(y, 24);
    return (picture(x, y, c) + picture(other_x, y, c) + picture(x, other_y, c) +
            picture(other_x, other_y, c)) /
           4;
  });
  mask_of(blend).paint(
      [&](Index x, Index y, Index) { return across(x, 37) == x && across(y, 24) == y ? 1 : 0; });
  const Raster result = Editor(subject, "tile").with("input", picture).run(picture).picture;
  expect_close(result, oracle::solve_exactly(oracle::equations_of(blend)), "tile");
  for (Index y = 0; y < 24; ++y) expect(result(0, y) == result(36, y), "its sides differ");
}

void check_integrate(const Subject& subject) {
  Random random(22);
  const Blend blend = random_blend(random, "islands", 40, 30, 3, 64);
  const Raster dx = random_picture(random, 39, 30, 3, 64);
  const Raster dy = random_picture(random, 40, 29, 3, 64);
  Equations equations = local_equations(blend, [&](double, Point p, Point q, Index c) {
    const double rise = (p.y == q.y ? dx : dy)(std::min(p.x, q.x), std::min(p.y, q.y), c);
    return p.x + p.y > q.x + q.y ? rise : -rise;
  });
  const Raster& mask = mask_of(blend);
  Editor editor(subject, "integrate");
  editor.with("dx", dx).with("dy", dy).with("mask", mask).with("target", blend.target);
  expect_close(editor.run(blend.target).picture, oracle::solve_exactly(equations), "with a target");

  // Without a target, the pixels outside the mask are as if they were erased.
  equations.target = Raster(40, 30, 4, 64).paint([&](Index x, Index y, Index c) {
    return c == 3 ? mask(x, y) : 0;
  });
  const Raster free = oracle::solve_exactly(equations);
  editor.data("target") = {};
  expect_close(editor.run(blend.target).picture,
               Raster(blend.target).paint([&](Index x, Index y, Index c) { return free(x, y, c); }),
               "with a free boundary");

  // The five-point Laplacian of x^2 + y^2 is 4.
  const Raster bowl =
      Raster(40, 30, 1, 64).paint([](Index x, Index y, Index) { return (x * x + y * y) / 1e3; });
  const Raster blob = random_mask(random, "blob", 40, 30);
  const Raster rim =
      Raster(bowl).paint([&](Index x, Index y, Index) { return blob(x, y) != 0 ? 0 : bowl(x, y); });
  expect_close(Editor(subject, "integrate")
                   .with("laplacian", Raster(40, 30, 1, 64, 4e-3))
                   .with("mask", blob)
                   .with("target", rim)
                   .run(bowl)
                   .picture,
               bowl, "a Laplacian");
}

const Registration edit_cases({
    {"poisson", "keeping colours, against a direct solve", check_keeping_colours},
    {"poisson", "monochrome and linear light, against direct solves", check_monochrome_and_linear},
    {"poisson", "mattes, against a direct solve", check_mattes},
    {"poisson", "a scaled, turned and mirrored patch", check_warps},
    {"poisson", "coarse leaves, against the full solve", check_coarse_leaves},
    {"poisson", "a steady clip along a track, against direct solves", check_steady_clip},
    {"fill", "against a direct solve", check_fill},
    {"recolour", "against a direct solve", check_recolour},
    {"relight", "against a direct solve", check_relight},
    {"flatten", "against a direct solve", check_flatten},
    {"tile", "against a direct solve", check_tile},
    {"integrate", "against direct solves and a closed form", check_integrate},
});

}  // namespace
}  // namespace weft::conformance
