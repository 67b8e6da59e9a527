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
  Interval channels;  ///< None, with a threshold of 0, selects the whole window.
  double threshold = 0;
};

template <class T>
WEFT_KERNEL T brightest(const Pixels<T>& pixels, Index x, Index y, Interval channels) {
  T value = 0;
  for (Index c = channels.begin; c < channels.end; ++c) value = greater(value, pixels(x, y, c));
  return value;
}

template <class T>
WEFT_KERNEL bool selects(const MaskRule& rule, const Pixels<T>& mask, Index x, Index y) {
  return rule.window.contains(x, y) && brightest(mask, x, y, rule.channels) >= rule.threshold;
}

/// The range of a mask's colour and of its alpha.
struct MaskLevels {
  struct Value {
    float darkest = 0x1p127F, brightest = 0, faintest = 0x1p127F, most_opaque = 0;
    bool has_nan = false;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {lesser(a.darkest, b.darkest), greater(a.brightest, b.brightest),
            lesser(a.faintest, b.faintest), greater(a.most_opaque, b.most_opaque),
            a.has_nan || b.has_nan};
  }
};

/// The selected pixels of one row.
struct RowExtent {
  struct Value {
    Index count = 0;
    Interval columns;
  };

  WEFT_KERNEL Value operator()(const Value& a, const Value& b) const {
    return {a.count + b.count, a.columns | b.columns};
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

  /// Then no pixel is fixed, and the equation leaves a constant open.
  [[nodiscard]] bool covers_target() const { return unknowns == target.place.area(); }

 private:
  explicit Region(const Arguments& arguments);
  void choose_rule(const MaskLevels::Value& levels, const Context& context);
  void fit_box(std::span<const RowExtent::Value> window_rows, const Context& context);

  bool mask_is_source_;
};

namespace kernels {

template <class T>
struct ReadLevels {
  Pixels<T> mask;
  Index colours, channels;

  WEFT_KERNEL MaskLevels::Value operator()(Index x, Index y, Index /*plane*/) const {
    const auto colour = static_cast<float>(brightest(mask, x, y, {0, colours}));
    const auto alpha = static_cast<float>(brightest(mask, x, y, {colours, channels}));
    bool has_nan = false;
    for (Index c = 0; c < channels; ++c) has_nan |= is_nan(mask(x, y, c));
    return {colour, colour, alpha, alpha, has_nan};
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
    if (!mask_is_source_ || mask.has_alpha()) {
      const kernels::ReadLevels<T> read{pixels, mask.colours(), mask.image.shape(2)};
      const auto levels = reduce_rows(ex, {mask.place.x, mask.place.y}, MaskLevels{}, read);
      choose_rule(fold(std::span(levels), MaskLevels{}), context);
    }
    fit_box(reduce_rows(ex, {rule.window.x, rule.window.y}, RowExtent{},
                        kernels::ReadExtent<T>{pixels, rule}),
            context);
  });
}

}  // namespace weft::poisson
