// The one problem that every edit comes down to.
//
// The result is T + u: the target, plus a correction u that is zero at the known pixels. For each
// unknown pixel p, with q running over those of its neighbours that take part,
//
//   (degree(p) + screening) u(p) - sum u(q) = f(p) = sum [v(p, q) - (T(p) - T(q))] + anchor(p)
//
// where v is the gradient to follow and degree(p) counts the q. Without screening this is the
// equation of Perez, Gangnet and Blake (2003). Screening (Bhat, Curless, Cohen and Zitnick, 2008)
// also pulls u towards given values. guidance.hpp computes f.
#pragma once

#include <poisson/arguments.hpp>
#include <poisson/problem/curves.hpp>
#include <poisson/problem/picture.hpp>
#include <poisson/problem/region.hpp>

#include <array>
#include <optional>

namespace weft::poisson {

/// An f that the host has computed, in the target's units: a row for each unknown, and a column for
/// each channel.
struct GivenField {
  DeviceTensor values;
  double peak = 0;  ///< The largest magnitude among them.
  DeviceTensor loaded{};
};

struct Problem {
  Region region;
  Picture target;

  /// With sRGB's curve, the target holds the linear light of `encoded`, at the region's pixels.
  /// With the logarithm, u has one channel, and changes the logarithm of every colour.
  Curve curve = Curve::none;
  Picture encoded;

  // v is the gradient of the source, or zero if there is none, unless the field is given.
  Picture source;
  Rgb<double> gains{1, 1, 1};
  Gradient gradient = Gradient::src;
  bool source_is_target = false;
  bool source_covers_unknowns = true;
  bool source_must_be_grey = false;
  std::optional<GivenField> field;

  Index channels = 1;           ///< Of u.
  Picture matte;                ///< Multiplies u.
  double colour_screening = 0;  ///< Pulls the result towards the source.
  double steady_screening = 0;  ///< Pulls the membrane towards that of the last frame.
  Picture last_membrane;        ///< The last frame's result less its source, in the target's units.
  bool last_membrane_fits = true;  ///< False if it is that of another region.
  std::array<Index, 2> patch{};    ///< Where the mask's top-left pixel lies on the canvas.
  const char *source_name = "source", *target_name = "target";  ///< For messages.

  /// The picture that the output is a changed copy of.
  [[nodiscard]] const Picture& edited() const { return encoded ? encoded : target; }

  /// Lets kernels read the `read` rows of each picture, and the `output` rows of the edited one.
  template <Executor Ex>
  void load(Ex& ex, Interval read, Interval output) {
    if (!source_is_target) source.load(ex, read);
    matte.load(ex, read);
    last_membrane.load(ex, read);
    target.load(ex, encoded ? read : read | output);
    encoded.load(ex, output);
    if (source_is_target) source.loaded = {target.loaded.view, target.loaded.storage};
    if (field) field->loaded = to_device(ex, field->values.view);
  }

  void unload() {
    for (Picture* picture : {&source, &matte, &last_membrane, &target, &encoded})
      picture->loaded = {};
    if (field) field->loaded = {};
  }

  [[nodiscard]] double upload_seconds() const {
    return source.loaded.seconds + matte.loaded.seconds + last_membrane.loaded.seconds +
           target.loaded.seconds + encoded.loaded.seconds + (field ? field->loaded.seconds : 0);
  }

  [[nodiscard]] double screening() const { return colour_screening + steady_screening; }

  /// Whether v is the gradient of a picture. The result less that picture is then a smooth
  /// membrane.
  [[nodiscard]] bool has_smooth_membrane() const {
    return !field && gradient != Gradient::max && source_covers_unknowns && last_membrane_fits;
  }
};

}  // namespace weft::poisson
