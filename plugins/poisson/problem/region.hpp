// Finds the unknown pixels: reads the mask, places it, and clips it to the target.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>

#include <poisson/arguments.hpp>
#include <poisson/problem/mask.hpp>
#include <poisson/problem/transparency.hpp>

#include <span>
#include <vector>

namespace weft::poisson {

/// A reduction: the count of the selected pixels in one row, and the columns that they span.
struct RowExtent {
  struct Value {
    Index count = 0;
    Interval columns{Index{1} << 60, -(Index{1} << 60)};
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {a.count + b.count,
            {lesser(a.columns.begin, b.columns.begin), greater(a.columns.end, b.columns.end)}};
  }
};

/// The unknown pixels, and the three pictures. The box is the unknowns' bounding box, grown by one
/// pixel and clipped to the target. The origin of the canvas is the box's top-left corner.
class Region {
 public:
  /// Throws InputError if there is nothing to blend.
  template <Executor Ex>
  Region(Ex& ex, const Arguments& arguments, const Context& context);

  /// For each row of the box, the columns of a colour's grid that cover the unknowns and their
  /// neighbours, in whole vectors.
  [[nodiscard]] std::vector<Interval> spans() const;

  Picture source, mask, target;
  Rectangle window;  ///< The part of the mask that lies on the target.
  PixelFilter selection;
  Index width = 0, height = 0;  ///< The size of the box.
  /// The selected pixels of each row of the box, transparent ones included.
  std::vector<RowExtent::Value> rows;
  Index unknowns = 0;
  bool touches_edge = false;  ///< Whether an unknown may have fewer than four neighbours.
  bool target_has_transparency = false;  ///< Whether the target is transparent in the box.
  Islands islands;

 private:
  explicit Region(const Arguments& arguments);
  void choose_selection(Select select, const MeasureLevels& measure);
  void find_box(std::span<const RowExtent::Value> window_rows, bool fills_overhang);

  /// If the box has transparent pixels, replaces the mask by the pixels' roles.
  void exclude_transparent(const Context& context);

  bool mask_is_source_;
  PixelRoles pixels_;
};

namespace kernels {

template <class Runs>
struct ReadExtent {
  static constexpr bool baseline_only = true;

  Runs mask;
  PixelFilter selection;
  Interval columns;

  WEFT_KERNEL RowExtent::Value operator()(Index run, Index y, Index /*plane*/) const {
    RowExtent::Value all;
    mask.for_each_passing(selection, Runs::columns_of(run, columns), y, [&](Interval equal_pixels) {
      all = RowExtent{}(all, {equal_pixels.size(), equal_pixels});
    });
    return all;
  }
};

}  // namespace kernels

template <Executor Ex>
Region::Region(Ex& ex, const Arguments& arguments, const Context& context) : Region(arguments) {
  const bool is_read = !mask_is_source_ || mask.has_alpha();
  mask.load(ex, is_read ? mask.place.y : Interval{});
  if (is_read && mask_is_source_) {  // The mask is the source, so one upload serves both.
    source.loaded = mask.loaded;
    source.loaded.seconds = 0;
  }
  mask.visit([&]<class T>(const Pixels<T>& pixels) {
    using Runs = kernels::MaskRuns<T, Ex::shares_host_memory>;
    choose_selection(arguments.select, [&](const PixelFilter& filter, PixelSubset subset) {
      const kernels::MeasureLevels<Runs> measure{{pixels}, filter, subset};
      return fold<LevelStatistics>(
          reduce_rows(ex, Runs::range_of(mask.place), LevelStatistics{}, measure), {});
    });
    find_box(reduce_rows(ex, Runs::range_of(window), RowExtent{},
                         kernels::ReadExtent<Runs>{{pixels}, selection, window.x}),
             arguments.fills_overhang);
  });
  exclude_transparent(context);
  mask.load(ex, mask.place.y);
}

}  // namespace weft::poisson
