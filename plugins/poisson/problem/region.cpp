#include <poisson/problem/region.hpp>

#include <executors/cpu/executor.hpp>
#include <poisson/problem/checkerboard.hpp>
#include <poisson/problem/mask_statistics.hpp>

#include <array>

namespace weft::poisson {
namespace {

std::string size_of(const Picture& picture) {
  return concat(picture.place.x.size(), 'x', picture.place.y.size());
}

std::array<int, 2> from_of(const Arguments& arguments) {
  return arguments.from.value_or(std::array{0, 0});
}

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

}  // namespace

Region::Region(const Arguments& arguments)
    : source(arguments.source, Index{arguments.at[0]} - from_of(arguments)[0],
             Index{arguments.at[1]} - from_of(arguments)[1]),
      // With no mask, the source's alpha selects. It moves with the source, and `from` only crops
      // it.
      mask(arguments.mask ? Picture(arguments.mask, arguments.at[0], arguments.at[1]) : source),
      target(arguments.target.tensor, 0, 0),
      mask_is_source_(!arguments.mask) {
  if (mask_is_source_ && arguments.select != Select::automatic) {
    throw InputError("--select says how to read a mask, and there is none; give one with -m");
  }
  if (!arguments.from && mask.place != source.place) {
    throw InputError(concat("the mask is ", size_of(mask), " and the source ", size_of(source),
                            "; resize the mask, or place it on the source with --from X,Y"));
  }
  const Rectangle patch = mask.place & Rectangle{{arguments.at[0], mask.place.x.end},
                                                 {arguments.at[1], mask.place.y.end}};
  if ((patch & source.place).empty()) {
    throw InputError(concat("--from ", join(from_of(arguments), ","),
                            " puts the patch wholly outside the ", size_of(source),
                            " source; move it"));
  }
  window = patch & target.place;
  if (window.empty()) {
    throw InputError(concat("--at ", join(arguments.at, ","), " puts the patch wholly outside the ",
                            size_of(target), " target; move it"));
  }
}

void Region::find_unknowns(CpuExecutor& ex, const Arguments& arguments, const Context& context) {
  mask.load(ex, mask_rows());
  mask.visit([&]<class T>(const Pixels<T>& pixels) {
    using Runs = kernels::HostRuns<T>;
    choose_selection(arguments.select, [&](const PixelFilter& filter, PixelSubset subset) {
      const kernels::MeasureLevels<T> measure{{pixels}, filter, subset};
      return fold<LevelStatistics>(
          reduce_rows(ex, Runs::range_of(mask.place), LevelStatistics{}, measure), {});
    });
    find_box(reduce_rows(ex, Runs::range_of(window), RowExtent{},
                         kernels::ReadExtent<T>{{pixels}, selection, window.x}),
             arguments.fills_overhang);
  });
  exclude_transparent(context);
}

void Region::find_unknowns_on_one_thread(Arguments arguments, const Context& context,
                                         const Download& download) {
  // The other rows of a copy are never touched.
  const auto bring_to_host = [&](Tensor& image, const Picture& picture, Interval wanted) {
    if (!image.is_on_device()) return DeviceTensor();
    if (!image.is_dense()) throw InputError("a picture in a device's memory must be dense");
    DeviceTensor copy = allocate_output(context, image.dtype(), image.shape());
    const Tensor part = picture.rows(wanted);
    download(copy.view.bytes() + (part.bytes() - image.bytes()), part.bytes(),
             part.shape(0) * part.row_bytes());
    image = copy.view;
    return copy;
  };
  DeviceTensor source_copy;
  DeviceTensor target_copy;
  if (source.has_alpha() || (mask_is_source_ && target.has_alpha()))
    source_copy = bring_to_host(arguments.source, source, source.place.y);
  if (target.has_alpha())
    target_copy = bring_to_host(arguments.target.tensor, target, window.y.grown(1));

  CpuExecutor host(context, std::make_unique<SerialTeam>(), Simd::baseline);
  Region found(arguments);  // Its mask may lie in the arena of `host`, so it must not outlive that.
  found.find_unknowns(host, arguments, context);
  found.mask.loaded = {};
  *this = std::move(found);
}

Interval Region::mask_rows() const {
  return mask_is_source_ && !source.has_alpha() ? Interval{} : mask.place.y;
}

void Region::choose_selection(Select select, const MeasureLevels& measure) {
  if (!mask_is_source_) {
    const auto is_the_source = [&] { return have_same_pixels(mask.image, source.image); };
    selection = read_mask({select, mask.has_alpha(), is_the_source}, measure);
  } else if (source.has_alpha()) {
    selection = read_alpha(measure);
  }
}

void Region::find_box(std::span<const RowExtent::Value> window_rows, bool fills_overhang) {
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
  if ((bounds & source.place) != bounds && !fills_overhang) {
    throw InputError(concat("the mask selects pixels beyond the ", size_of(source),
                            " source; move it with --from, or give --fill-overhang"));
  }

  const Rectangle grown{bounds.x.grown(1), bounds.y.grown(1)};
  const Rectangle box = grown & target.place;
  touches_edge = box != grown;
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

void Region::exclude_transparent(const Context& context) {
  const Rectangle box{{0, width}, {0, height}};
  target_has_transparency = has_transparent_pixels(target, box);
  if (target_has_transparency || (!mask_is_source_ && has_transparent_pixels(source, box))) {
    pixels_ = roles_from(mask, selection, window, width, height);
    unknowns -= pixels_.exclude_transparent(source, PixelRoles::known);
    if (unknowns == 0) {
      throw InputError(
          "every pixel that the mask selects is transparent in the source; move the mask with "
          "--from");
    }
    unknowns -= pixels_.exclude_transparent(target, PixelRoles::outside);
    if (unknowns == 0) context.note("the target is transparent under the patch, and stays so");
    mask = Picture(Tensor(pixels_.roles.data(), {height, width}), 0, 0);
    mask_is_source_ = false;
    selection = PixelRoles::unknowns;
    window = box;
  }
  if (target_has_transparency) {
    touches_edge = true;
    islands = Islands::find(pixels_);
  } else if (unknowns == target.place.area()) {
    islands = Islands::whole_box(width, height);
  }
}

std::vector<Interval> Region::spans() const {
  std::vector<Interval> all(height);
  for (Index y = 0; y < height; ++y) {
    Interval columns = rows[y].columns.grown(1);
    if (y > 0) columns = columns | rows[y - 1].columns;
    if (y + 1 < height) columns = columns | rows[y + 1].columns;
    if (columns.empty()) continue;
    all[y] = {greater<Index>(columns.begin, 0) / 2 / vector_width * vector_width,
              round_up(ceil_div(columns.end, 2), vector_width)};
  }
  return all;
}

}  // namespace weft::poisson
