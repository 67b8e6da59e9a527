// Which pixels are unknown: reads the mask, places it, and clips it to the target.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/executor.hpp>

#include <algorithms/poisson/arguments.hpp>
#include <algorithms/poisson/picture.hpp>

#include <span>
#include <vector>

namespace weft::poisson {

/// A pixel is selected if it lies in the window and its brightest channel reaches the threshold.
struct MaskRule {
  Rectangle window;
  Interval channels{0, 1};
  bool selects_all = true;
  float threshold = 0;
};

/// Of one channel or of three. A loop over them would cost more than the loads.
template <class T>
WEFT_KERNEL float brightest(const Pixels<T>& pixels, Index x, Index y, Interval channels) {
  const T first = pixels(x, y, channels.begin);
  if (channels.size() == 1) return static_cast<float>(first);
  return static_cast<float>(
      greater(first, greater(pixels(x, y, channels.begin + 1), pixels(x, y, channels.begin + 2))));
}

/// For a pixel in the window.
template <class T>
WEFT_KERNEL bool selects(const MaskRule& rule, const Pixels<T>& mask, Index x, Index y) {
  return rule.selects_all || brightest(mask, x, y, rule.channels) >= rule.threshold;
}

/// The range of a mask's colour, or of its alpha.
struct Levels {
  struct Value {
    float lowest = 0x1p127F, highest = 0;
    bool has_nan = false;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {lesser(a.lowest, b.lowest), greater(a.highest, b.highest), a.has_nan || b.has_nan};
  }
};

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
  MaskRule rule;
  Index width = 0, height = 0;  ///< Of the box.
  std::vector<RowExtent::Value> rows;
  Index unknowns = 0;
  bool touches_edge = false;  ///< Whether an unknown has fewer than four neighbours.

  /// Then no pixel is fixed, and the equation leaves a constant open.
  [[nodiscard]] bool covers_target() const { return unknowns == target.place.area(); }

 private:
  explicit Region(const Arguments& arguments);
  [[nodiscard]] bool select_by_alpha(const Levels::Value& alpha);
  void select_by_colour(const Levels::Value& colour, const Context& context);
  void select_by(Interval channels, const Levels::Value& levels);
  void fit_box(std::span<const RowExtent::Value> window_rows, const Context& context);

  bool mask_is_source_;
};

namespace kernels {

template <class T>
struct ReadLevels {
  Pixels<T> mask;
  Interval channels;

  WEFT_KERNEL Levels::Value operator()(Index x, Index y, Index /*plane*/) const {
    const float level = brightest(mask, x, y, channels);
    return {level, level, std::is_floating_point_v<T> && is_nan(level)};
  }
};

template <class T>
struct ReadExtent {
  Pixels<T> mask;
  MaskRule rule;

  WEFT_KERNEL RowExtent::Value operator()(Index x, Index y, Index /*plane*/) const {
    return selects(rule, mask, x, y) ? RowExtent::Value{1, {x, x + 1}} : RowExtent::Value{};
  }
};

}  // namespace kernels

template <Executor Ex>
Region::Region(Ex& ex, const Arguments& arguments, const Context& context) : Region(arguments) {
  mask.visit([&]<class T>(const Pixels<T>& pixels) {
    const auto levels_of = [&](Interval channels) {
      const kernels::ReadLevels<T> read{pixels, channels};
      return fold<Levels>(reduce_rows(ex, {mask.place.x, mask.place.y}, Levels{}, read), {});
    };
    const bool by_alpha = mask.has_alpha() && select_by_alpha(levels_of(mask.alpha_channel()));
    if (!by_alpha && !mask_is_source_) select_by_colour(levels_of({0, mask.colours()}), context);
    fit_box(reduce_rows(ex, {rule.window.x, rule.window.y}, RowExtent{},
                        kernels::ReadExtent<T>{pixels, rule}),
            context);
  });
}

}  // namespace weft::poisson
