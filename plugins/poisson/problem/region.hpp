// Which pixels are unknown: reads the mask, places it, and clips it to the target.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>

#include <poisson/arguments.hpp>
#include <poisson/problem/erased.hpp>
#include <poisson/problem/mask.hpp>

#include <span>
#include <vector>

namespace weft::poisson {

/// The selected pixels of one row.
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

/// The unknown pixels, and the three pictures. The box is the unknowns' bounding box with a ring of
/// one pixel, as far as the target goes. Once that is known, its corner is the canvas's origin.
class Region {
 public:
  /// Throws InputError if there is nothing to blend.
  template <Executor Ex>
  Region(Ex& ex, const Arguments& arguments, const Context& context);

  Picture source, mask, target;
  Rectangle window;  ///< The part of the mask that counts.
  PixelFilter selection;
  Index width = 0, height = 0;         ///< Of the box.
  std::vector<RowExtent::Value> rows;  ///< Of the selected pixels, erased ones too.
  Index unknowns = 0;
  bool touches_edge = false;       ///< Whether an unknown may have fewer than four neighbours.
  bool target_is_cut_out = false;  ///< Whether the box holds erased pixels of the target.
  Islands islands;

 private:
  explicit Region(const Arguments& arguments);
  void choose_selection(Select select, const TakeCensus& census);
  void fit_box(std::span<const RowExtent::Value> window_rows, bool fills_overhang);

  /// If there are any, the pixels' roles take the mask's place.
  void leave_out_erased(const Context& context);

  bool mask_is_source_;
  PixelRoles pixels_;
};

namespace kernels {

template <class Runs>
struct ReadExtent {
  Runs mask;
  PixelFilter selection;
  Interval columns;

  WEFT_KERNEL RowExtent::Value operator()(Index run, Index y, Index /*plane*/) const {
    RowExtent::Value all;
    mask.for_each_passing(selection, Runs::columns_of(run, columns), y,
                          [&](Interval alike) { all = RowExtent{}(all, {alike.size(), alike}); });
    return all;
  }
};

}  // namespace kernels

template <Executor Ex>
Region::Region(Ex& ex, const Arguments& arguments, const Context& context) : Region(arguments) {
  const bool is_read = !mask_is_source_ || mask.has_alpha();
  mask.load(ex, is_read ? mask.place.y : Interval{});
  if (is_read && mask_is_source_) {  // One upload serves both.
    source.loaded = mask.loaded;
    source.loaded.seconds = 0;
  }
  mask.visit([&]<class T>(const Pixels<T>& pixels) {
    using Runs = kernels::MaskRuns<T, Ex::shares_host_memory>;
    choose_selection(arguments.select, [&](const PixelFilter& filter, Among among) {
      const kernels::TakeCensus<Runs> census{{pixels}, filter, among};
      return fold<Census>(reduce_rows(ex, Runs::range_of(mask.place), Census{}, census), {});
    });
    fit_box(reduce_rows(ex, Runs::range_of(window), RowExtent{},
                        kernels::ReadExtent<Runs>{{pixels}, selection, window.x}),
            arguments.fills_overhang);
  });
  leave_out_erased(context);
  mask.load(ex, mask.place.y);
}

}  // namespace weft::poisson
