#include <poisson/edits/patch.hpp>

#include <poisson/edits/warp.hpp>
#include <poisson/masks/mask.hpp>

#include <cmath>

namespace weft::poisson {
namespace {

std::array<Index, 2> corner_at(std::array<int, 2> at, const Position& position) {
  return {at[0] + std::lround(position.x), at[1] + std::lround(position.y)};
}

MaskUse use_of_mask(const Arguments& arguments, const Picture* source) {
  if (!arguments.mask && arguments.select != Select::automatic)
    throw InputError("--select says how to read a mask, and there is none; give one with -m");
  return {.select = arguments.select,
          .is_matte = arguments.is_matte,
          .is_source = !arguments.mask,
          .is_frame = is_frame(arguments.mask),
          .is_video = is_frame(arguments.mask) &&
                      find_item<double>(arguments.mask.attributes, "fps") != nullptr,
          .source = source};
}

Warp warp_of(const Arguments& arguments, const Position& position) {
  const double scale = arguments.scale * position.scale;
  if (scale < least_scale || scale > 1 / least_scale) {
    throw InputError(concat("--scale and the track scale the patch by ", scale, "; keep that from ",
                            least_scale, " to ", 1 / least_scale));
  }
  return {.scale = scale,
          .degrees = std::fmod(arguments.rotate + position.rotate, 360),
          .flip = arguments.flip,
          .dx = position.x - std::round(position.x),
          .dy = position.y - std::round(position.y),
          .snaps = !arguments.track};
}

void require_pixels(const Selection& selection, const Picture& target, const char* name) {
  if (!selection.pixels.empty()) return;
  throw NothingSelected(concat("every pixel that the mask selects lies outside the ",
                               target.size_text(), ' ', name, "; move the patch with --at"));
}

/// Returns whether the selection overhangs the source.
bool check_overhang(const PixelSet& selected, const Picture& source, bool fills_overhang) {
  const Rectangle bounds = selected.bounds();
  if ((bounds & source.place) == bounds) return false;
  if (selected.clipped(source.place).empty()) {
    throw InputError(concat("every pixel that the mask selects lies outside the ",
                            source.size_text(), " source; move the mask with --from"));
  }
  if (!fills_overhang) {
    throw InputError(concat("the mask selects pixels beyond the ", source.size_text(),
                            " source; move it with --from, or give --fill-overhang"));
  }
  return true;
}

}  // namespace

Patch place_patch(const Host& host, const Arguments& arguments, const Position& position,
                  const Picture& target) {
  const std::array<int, 2> from = arguments.from.value_or(std::array{0, 0});
  const auto [x, y] = corner_at(arguments.at, position);
  Patch patch{Picture(arguments.source.tensor, x - from[0], y - from[1]), {}, {x, y}};
  const Picture source =
      patch.source.has_alpha() ? host.fetch(patch.source, patch.source.place.y) : patch.source;
  // With no mask, the source's alpha selects. It moves with the source, and `from` only crops it.
  const Picture mask = arguments.mask ? Picture(arguments.mask.tensor, x, y) : source;
  const MaskUse use = use_of_mask(arguments, &source);
  if (!arguments.from && mask.place != source.place) {
    throw InputError(concat("the mask is ", mask.size_text(), " and the source ",
                            source.size_text(),
                            "; resize the mask, or place it on the source with --from X,Y"));
  }
  Rectangle window = mask.place & Rectangle{{x, mask.place.x.end}, {y, mask.place.y.end}};
  if ((window & source.place).empty()) {
    throw InputError(concat("--from ", join(from, ","), " puts the patch wholly outside the ",
                            source.size_text(), " source; move it"));
  }
  const Warp warp = warp_of(arguments, position);
  if (!warp.changes_anything()) window = window & target.place;
  if (window.empty()) {
    throw NothingSelected(concat("--at ", x, ',', y, " puts the patch wholly outside the ",
                                 target.size_text(), " target; move it"));
  }

  patch.selection = select_pixels(host, mask, use, window);
  require_pixels(patch.selection, target, "target");
  patch.overhangs_source = check_overhang(patch.selection.pixels, source, arguments.fills_overhang);
  if (warp.changes_anything()) {
    warp_patch(host, warp, target.place, patch.source, patch.selection);
    require_pixels(patch.selection, target, "target");
    patch.overhangs_source = false;  // The source's edge has been repeated.
  }
  feather(host, patch.selection, arguments.feather, target.place);
  return patch;
}

Patch place_mask(const Host& host, const Arguments& arguments, const Position& position,
                 const Picture& target) {
  const MaskUse use = use_of_mask(arguments, nullptr);
  if (!arguments.mask) {
    if (arguments.mask_at || arguments.track || arguments.is_matte || arguments.feather > 0)
      throw InputError("--at, --track, --matte and --feather are for a mask; give one with -m");
    return {{}, {PixelSet(target.place), {}}};
  }
  if (position.scale != 1 || position.rotate != 0)
    throw InputError("only a blend can scale or turn its patch; remove those columns of the track");
  Patch patch{{}, {}, corner_at(arguments.mask_at.value_or(std::array{0, 0}), position)};
  const Picture mask(arguments.mask.tensor, patch.corner[0], patch.corner[1]);
  if (!arguments.mask_at && !arguments.track && mask.place != target.place) {
    throw InputError(
        concat("the mask is ", mask.size_text(), " and the image ", target.size_text(),
               "; resize the mask",
               arguments.edit == Edit::integrate ? "" : ", or place it with --at X,Y"));
  }
  const Rectangle window = mask.place & target.place;
  if (!window.empty()) patch.selection = select_pixels(host, mask, use, window);
  require_pixels(patch.selection, target, "image");
  feather(host, patch.selection, arguments.feather, target.place);
  return patch;
}

}  // namespace weft::poisson
