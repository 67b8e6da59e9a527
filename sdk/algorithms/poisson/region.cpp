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
  window = patch & target.place;
  if (window.empty()) {
    throw InputError(concat("--at ", join(arguments.at, ","), " puts the patch wholly outside the ",
                            size_of(target), " target; move it"));
  }
}

void Region::choose_selection(const TakeCensus& census, const Context& context) {
  if (!mask_is_source_) {
    selection = read_mask(mask.has_alpha(), census, context);
  } else if (source.has_alpha()) {
    selection = read_alpha(census);
    source_is_cut_out = selection.tests_alpha && hidden_colours_are_erased(census);
  }
}

void Region::fit_box(std::span<const RowExtent::Value> window_rows, const Context& context) {
  Rectangle bounds;
  bool touches_source = false;
  for (Index y = window.y.begin; const RowExtent::Value& row : window_rows) {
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
    const auto& [count, columns] = window_rows[y - window.y.begin];
    rows[y - box.y.begin] = {count, columns.shifted(-box.x.begin)};
  }
  for (Rectangle* placed : {&source.place, &mask.place, &target.place, &window}) {
    *placed = placed->shifted(-box.x.begin, -box.y.begin);
  }
}

}  // namespace weft::poisson
