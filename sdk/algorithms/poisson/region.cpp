#include <algorithms/poisson/region.hpp>

namespace weft::poisson {
namespace {

std::string size_of(const Picture& picture) {
  return concat(picture.place.x.size(), 'x', picture.place.y.size());
}

}  // namespace

Region::Region(const Arguments& arguments)
    : source(arguments.source, Index{arguments.at[0]} - arguments.from[0],
             Index{arguments.at[1]} - arguments.from[1]),
      // The source's own alpha stays on the source; `from` then cuts off what lies before it.
      mask(arguments.mask ? Picture(arguments.mask, arguments.at[0], arguments.at[1]) : source),
      target(arguments.target, 0, 0),
      mask_is_source_(!arguments.mask) {
  const Rectangle patch = mask.place & Rectangle{{arguments.at[0], mask.place.x.end},
                                                 {arguments.at[1], mask.place.y.end}};
  if ((patch & source.place).empty()) {
    throw InputError(concat("--from ", join(arguments.from, ","),
                            " puts the patch wholly outside the ", size_of(source),
                            " source; move it"));
  }
  rule.window = patch & target.place;
  if (rule.window.empty()) {
    throw InputError(concat("--at ", join(arguments.at, ","), " puts the patch wholly outside the ",
                            size_of(target), " target; move it"));
  }
}

/// Half of the mask's own peak is the threshold, so that 0/1, 0/255 and soft masks all work.
void Region::select_by(Interval channels, const Levels::Value& levels) {
  if (levels.has_nan) throw InputError("the mask holds a NaN; replace it with 0 or 1");
  rule = {rule.window, channels, false, levels.highest / 2};
}

/// Alpha decides if it has a shape of its own.
bool Region::select_by_alpha(const Levels::Value& alpha) {
  if (alpha.highest == 0) {
    throw InputError(mask_is_source_
                         ? "the mask is empty: the source is all transparent; give a --mask"
                         : "the mask is empty: it is all transparent; paint the patch opaque");
  }
  if (alpha.lowest >= alpha.highest / 2 && !alpha.has_nan) return false;
  select_by(mask.alpha_channel(), alpha);
  return true;
}

void Region::select_by_colour(const Levels::Value& colour, const Context& context) {
  select_by({0, mask.colours()}, colour);
  if (colour.highest == 0) {
    throw InputError("the mask is empty: it is all black; paint the patch white");
  }
  if (colour.lowest >= rule.threshold && colour.lowest < colour.highest) {
    context.warn("the mask has no dark or transparent part, so all of it is selected");
  }
}

void Region::fit_box(std::span<const RowExtent::Value> window_rows, const Context& context) {
  Rectangle bounds;
  bool touches_source = false;
  for (Index y = rule.window.y.begin; const RowExtent::Value& row : window_rows) {
    const Rectangle line{row.columns, {y, y + 1}};
    ++y;
    if (row.count == 0) continue;
    bounds = {bounds.x | line.x, bounds.y | line.y};
    touches_source |= !(line & source.place).empty();
    unknowns += row.count;
  }
  if (unknowns == 0) {
    throw InputError(concat("every pixel that the mask selects lies outside the ", size_of(target),
                            " target; move the patch with --at"));
  }
  if (!touches_source) {
    throw InputError(concat("every pixel that the mask selects lies outside the ", size_of(source),
                            " source; move the mask with --from"));
  }
  if ((bounds & source.place) != bounds) {
    context.warn("the mask overhangs the source; that part of the patch is filled in smoothly");
  }

  const Rectangle ringed{bounds.x.grown(1), bounds.y.grown(1)};
  const Rectangle box = ringed & target.place;
  touches_edge = box != ringed;
  width = box.x.size();
  height = box.y.size();
  rows.resize(height);
  for (Index y = bounds.y.begin; y < bounds.y.end; ++y) {
    const auto& [count, columns] = window_rows[y - rule.window.y.begin];
    rows[y - box.y.begin] = {count, columns.shifted(-box.x.begin)};
  }
  for (Rectangle* placed : {&source.place, &mask.place, &target.place, &rule.window}) {
    *placed = placed->shifted(-box.x.begin, -box.y.begin);
  }
}

}  // namespace weft::poisson
