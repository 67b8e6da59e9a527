// Finds the unknown pixels: reads the mask, places it, and clips it to the target.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>

#include <poisson/arguments.hpp>
#include <poisson/problem/mask.hpp>
#include <poisson/problem/transparency.hpp>

#include <functional>
#include <span>
#include <type_traits>
#include <vector>

namespace weft {
class CpuExecutor;
}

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

  /// Reading a mask takes a dozen reductions, each of which depends on the last. A GPU would wait
  /// for every one, so the host does them.
  void find_unknowns(CpuExecutor& ex, const Arguments& arguments, const Context& context);

  /// Of a picture on a device, it downloads the rows in which it looks for transparent pixels.
  using Download = std::function<void(void* to, const void* from, Index bytes)>;
  void find_unknowns_on_one_thread(Arguments arguments, const Context& context,
                                   const Download& download);

  /// The rows of the mask that kernels read. A source with no alpha selects all of itself.
  [[nodiscard]] Interval mask_rows() const;

  void choose_selection(Select select, const MeasureLevels& measure);
  void find_box(std::span<const RowExtent::Value> window_rows, bool fills_overhang);

  /// If the box has transparent pixels, replaces the mask by the pixels' roles.
  void exclude_transparent(const Context& context);

  bool mask_is_source_;
  PixelRoles pixels_;
};

template <Executor Ex>
Region::Region(Ex& ex, const Arguments& arguments, const Context& context) : Region(arguments) {
  if constexpr (std::is_same_v<Ex, CpuExecutor>) {
    find_unknowns(ex, arguments, context);
  } else {
    find_unknowns_on_one_thread(arguments, context, [&](void* to, const void* from, Index bytes) {
      ex.download(to, from, bytes);
    });
    if (arguments.target.tensor.is_on_device()) target.use_in_place(ex, arguments.target.tensor);
    if (arguments.source.is_on_device()) source.use_in_place(ex, arguments.source);
    if (arguments.source.is_on_device() && mask_is_source_) mask = source;
  }
  mask.load(ex, mask_rows());
  if (mask_is_source_ && source.has_alpha()) {
    source.loaded = mask.loaded;  // One upload serves both.
    source.loaded.seconds = 0;
  }
}

}  // namespace weft::poisson
