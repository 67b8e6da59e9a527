// The edits of Perez, Gangnet and Blake (2003). They differ only in the field v that the result's
// gradient follows, with S the source and T the target:
//
//   blend      grad S, or its mean with grad T, or the stronger of the two
//   fill       0
//   recolour   grad T, times a gain for each channel
//   relight    grad log T, compressed
//   flatten    grad T at edges, and 0 elsewhere
//   tile       grad T, inside a border whose opposite sides have been made equal
//   integrate  the user's own
#include <poisson/edits/edits.hpp>

#include <executors/cpu/temporary_team.hpp>
#include <poisson/edits/fields.hpp>
#include <poisson/edits/patch.hpp>
#include <poisson/masks/mask.hpp>

#include <cmath>
#include <numbers>

namespace weft::poisson {
namespace {

/// Screening with this weight lets the boundary's influence fall by a factor of e over `length`
/// pixels.
double screening_over(double length) { return 1 / (length * length); }

/// That of a disc with the set's area.
double radius_of(const PixelSet& set) {
  return std::sqrt(static_cast<double>(set.size()) / std::numbers::pi);
}

/// A round patch then keeps about the share `keep` of the difference between the mean colours.
double screening_to_keep(double keep, const PixelSet& unknowns) {
  return keep > 0 ? screening_over(1 + radius_of(unknowns) * (1 - keep) / (4 * keep)) : 0;
}

/// The part of the set that is transparent in the picture.
PixelSet transparent_part(const Host& host, const PixelSet& set, const Picture& picture) {
  if (!picture.has_alpha()) return {};
  const Picture on_host = host.fetch(picture, set.rows());
  const Samples samples = on_host.host_samples();
  return host.filter(set, [&](Index x, Index y) {
    return samples.place.contains(x, y) && !samples.is_visible(x, y);
  });
}

/// A transparent pixel, whose alpha is 0, is no part of its picture. So a pixel that is transparent
/// in the source or the target is not edited. With `is_free`, no known pixel takes part.
Problem problem_on(const Host& host, Patch patch, const Picture& target, double keep_colours = 0,
                   bool is_free = false) {
  PixelSet unknowns = std::move(patch.selection.pixels);
  const bool has_selected = !unknowns.empty();
  unknowns = unknowns - transparent_part(host, unknowns, patch.source);
  if (has_selected && unknowns.empty()) {
    throw NothingSelected(
        "every pixel that the mask selects is transparent in the source; move the mask with "
        "--from");
  }
  const PixelSet erased = transparent_part(host, unknowns.with_neighbours(), target);
  unknowns = unknowns - erased;
  if (has_selected && unknowns.empty())
    host.context().note("the target is transparent under the patch, and stays so");
  PixelSet pixels = is_free ? unknowns : unknowns.with_neighbours().clipped(target.place) - erased;

  Problem problem;
  problem.colour_screening = screening_to_keep(keep_colours, unknowns);
  problem.region = {std::move(unknowns), std::move(pixels), target.place, keep_colours > 0};
  problem.target = target;
  problem.source = std::move(patch.source);
  problem.source_covers_unknowns = !patch.overhangs_source;
  problem.matte = std::move(patch.selection.opacity);
  problem.channels = target.colours();
  const Region& region = problem.region;
  problem.patch = {patch.corner[0] - region.left, patch.corner[1] - region.top};
  for (Picture* picture : {&problem.source, &problem.target, &problem.matte})
    picture->place = picture->place.shifted(-region.left, -region.top);
  return problem;
}

bool needs_decoding(const Arguments& arguments, const Data& input) {
  const auto* is_linear = find_item<bool>(input.attributes, "linear");
  return arguments.is_linear && (is_linear == nullptr || !*is_linear);
}

/// Floats that are defined only at the given pixels.
Picture in_linear_light(const Host& host, const Picture& picture, const PixelSet& pixels) {
  const PixelSet read = pixels.clipped(picture.place);
  if (read.empty()) return picture;
  const Picture on_host = host.fetch(picture, read.rows());
  const Samples from = on_host.host_samples();
  Picture light = host.allocate(read.bounds(), dtype_of<float>(), from.channels);
  const Samples to = light.host_samples();
  std::vector<float> table(picture.image.holds<std::uint8_t>() ? 256 : 0);
  for (std::size_t level = 0; level < table.size(); ++level)
    table[level] = static_cast<float>(Srgb::to_light(static_cast<double>(level) / from.white));
  host.for_each(read, [&](Index x, Index y, Index /*number*/) {
    auto* const own = to.pixel<float>(x, y);
    for (int c = 0; c < from.colours(); ++c) {
      const double stored = from(x, y, c);
      own[c] = table.empty() ? static_cast<float>(Srgb::to_light(stored / from.white))
                             : table[static_cast<std::size_t>(stored)];
    }
    if (picture.has_alpha()) own[from.colours()] = from.is_visible(x, y) ? 1 : 0;
  });
  return light;
}

void decode_target(const Host& host, const Arguments& arguments, Problem& problem) {
  if (!needs_decoding(arguments, arguments.target) || problem.region.unknowns.empty()) return;
  problem.curve = Curve::srgb;
  problem.encoded = problem.target;
  problem.target = in_linear_light(host, problem.encoded, problem.region.pixels);
}

Problem blend(const Host& host, const Arguments& arguments, const Position& position) {
  const Picture target(arguments.target.tensor, 0, 0);
  Problem problem = problem_on(host, place_patch(host, arguments, position, target), target,
                               arguments.keep_colours);
  const bool loses_colour = problem.source.colours() > target.colours();
  problem.gradient = arguments.gradient;
  if (needs_decoding(arguments, arguments.source))
    problem.source = in_linear_light(host, problem.source, problem.region.pixels);
  decode_target(host, arguments, problem);
  problem.source.takes_luma = loses_colour || arguments.is_monochrome;
  problem.source_must_be_grey = loses_colour && !arguments.takes_luma && !arguments.is_monochrome;
  if (arguments.weights) problem.field = opencv_field(host, problem, arguments);
  return problem;
}

Problem local_edit(const Host& host, const Arguments& arguments, const Position& position) {
  const Picture target(arguments.target.tensor, 0, 0);
  Problem problem = problem_on(host, place_mask(host, arguments, position, target), target);
  decode_target(host, arguments, problem);
  if (arguments.edit == Edit::recolour) {
    const auto [red, green, blue] = problem.gains = arguments.gains;
    if (target.colours() == 1 && (red != green || green != blue))
      throw InputError("the image is grey; convert it to colour, or give three equal --gains");
    problem.source = problem.target;
    problem.source_is_target = true;
  } else if (arguments.edit == Edit::relight) {
    problem.channels = 1;
    problem.curve = Curve::logarithm;
    problem.field = relighting_field(host, problem, arguments);
  } else if (arguments.edit == Edit::flatten) {
    problem.field = flattening_field(host, problem, arguments);
  }
  return problem;
}

/// A copy in which each pixel of the border is the mean of itself and the visible pixels that it
/// meets when the picture is repeated.
Picture with_periodic_border(const Host& host, const Picture& picture) {
  const Picture on_host = host.fetch(picture, picture.place.y);
  Picture copy = host.allocate(picture.place, picture.image.dtype(), picture.image.shape(2));
  copy.image = view_like(picture.image, copy.image.bytes());
  pack(on_host.image, copy.image.bytes());
  const Samples from = on_host.host_samples();
  const Samples to = copy.host_samples();
  const auto met_by = [](Index at, Interval all) {
    return all.grown(-1).contains(at) ? std::array{at, at} : std::array{all.begin, all.end - 1};
  };
  const PixelSet border = PixelSet(picture.place) - PixelSet(picture.place.grown(-1));
  for (Index y = 0; y < picture.place.y.end; ++y) {
    border.view().for_each_in_row(0, y, [&](Index x, Index /*number*/) {
      for (int c = 0; c < from.colours() && from.is_visible(x, y); ++c) {
        double sum = 0;
        double count = 0;
        for (const Index other_y : met_by(y, picture.place.y)) {
          for (const Index other_x : met_by(x, picture.place.x)) {
            if (!from.is_visible(other_x, other_y)) continue;
            sum += from(other_x, other_y, c);
            ++count;
          }
        }
        to.store(x, y, c, sum / count);
      }
    });
  }
  return copy;
}

Problem tile(const Host& host, const Arguments& arguments) {
  const Picture picture(arguments.target.tensor, 0, 0);
  Problem problem = problem_on(host, {{}, {PixelSet(picture.place.grown(-1)), {}}},
                               with_periodic_border(host, picture));
  problem.source = picture;
  problem.source.place = problem.target.place;
  return problem;
}

Problem integrate(const Host& host, const Arguments& arguments) {
  const Picture target = target_of_users_field(host, arguments);
  Problem problem =
      problem_on(host, place_mask(host, arguments, {}, target), target, 0, !arguments.target);
  problem.field = users_field(host, problem, arguments);
  return problem;
}

Problem pose_edit(const Host& host, const Arguments& arguments, const Position& position) {
  if (arguments.source) return blend(host, arguments, position);
  if (arguments.edit == Edit::integrate) return integrate(host, arguments);
  Problem problem =
      arguments.edit == Edit::tile ? tile(host, arguments) : local_edit(host, arguments, position);
  problem.source_name = problem.target_name = "input";
  return problem;
}

/// In a clip, the patch may be out of sight for a while.
Problem pose_frame(const Host& host, const Arguments& arguments, const Position& position) try {
  return pose_edit(host, arguments, position);
} catch (const NothingSelected&) {
  const bool selection_varies =
      arguments.track || is_frame(arguments.mask) ||
      (is_frame(arguments.source) && arguments.source.tensor.shape(2) % 2 == 0);
  if (!arguments.frame() || !selection_varies) throw;
  return problem_on(host, {}, Picture(arguments.target.tensor, 0, 0));
}

}  // namespace

Problem pose_on_team(CpuExecutor& ex, const Arguments& arguments, const Position& position,
                     const Context& context) {
  return pose_frame(Host(ex, context, {}), arguments, position);
}

Problem pose_for_device(const std::function<void(void*, const void*, Index)>& download,
                        const Arguments& arguments, const Position& position, Context& context) {
  CpuExecutor ex(context, std::make_unique<TemporaryTeam>(context.communicator().cores()),
                 choose_simd());
  return pose_frame(Host(ex, context, download), arguments, position);
}

// As in the blind temporal consistency of Bonneel and others (2015). With this length, the patch's
// mean colour makes two fifths of a sudden change at once, and its edge makes all of it.
void steady(Problem& problem, const Problem& last, const DeviceTensor& membrane) {
  if (problem.region.unknowns.empty() || last.region.unknowns.empty() ||
      problem.target.white() != last.target.white())
    return;
  problem.steady_screening = screening_over(1 + radius_of(problem.region.unknowns) / 5);
  problem.region.islands = {};
  problem.last_membrane =
      Picture(membrane.view, problem.patch[0] - last.patch[0], problem.patch[1] - last.patch[1]);
  problem.last_membrane.owner = membrane.storage;
  problem.last_membrane_fits =
      problem.patch == last.patch && problem.region.has_shape_of(last.region);
}

}  // namespace weft::poisson
