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
  const Rectangle patch =
      mask.place & Rectangle{{arguments.at[0], mask.place.x.end}, {arguments.at[1], mask.place.y.end}};
  if ((patch & source.place).empty()) {
    throw InputError(concat("--from ", join(arguments.from, ","), " puts the patch wholly outside the ",
                            size_of(source), " source; move it"));
  }
  rule.window = patch & target.place;
  if (rule.window.empty()) {
    throw InputError(concat("--at ", join(arguments.at, ","), " puts the patch wholly outside the ",
                            size_of(target), " target; move it"));
  }
}

/// Half of the mask's own peak is the threshold, so that 0/1, 0/255 and soft masks all work.
void Region::choose_rule(const MaskLevels::Value& levels, const Context& context) {
  if (levels.has_nan && !mask_is_source_) {
    throw InputError("the mask holds a NaN; replace it with 0 or 1");
  }
  const bool alpha_has_a_shape = levels.faintest < levels.most_opaque / 2;
  const bool invisible = mask.has_alpha() && levels.most_opaque == 0;
  if (mask_is_source_ && invisible) {
    throw InputError("the mask is empty: the source is wholly transparent; give a --mask");
  }
  if (mask_is_source_ || alpha_has_a_shape) {
    rule.channels = {mask.colours(), mask.colours() + 1};
    rule.threshold = levels.most_opaque / 2;
    return;
  }
  if (levels.brightest == 0 || invisible) {
    throw InputError(concat("the mask is empty: it is all ", invisible ? "transparent" : "black",
                            "; paint the patch white"));
  }
  rule.channels = {0, mask.colours()};
  rule.threshold = levels.brightest / 2;
  if (levels.darkest >= rule.threshold && (levels.darkest < levels.brightest)) {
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

  const Rectangle box = Rectangle{bounds.x.grown(1), bounds.y.grown(1)} & target.place;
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
