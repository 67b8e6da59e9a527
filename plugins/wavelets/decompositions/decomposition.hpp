// A linear transform from a signal to named bands, and its inverse. The operations and the denoiser
// see the stationary, starlet, dual-tree and other transforms through this one interface.
#pragma once

#include <weft/sdk/schema.hpp>

#include <wavelets/cascade.hpp>
#include <wavelets/transforms/transform_spec.hpp>

namespace weft::wavelets {

struct Subband {
  std::string name;
  Shape shape;
  int level;  ///< From 1, the finest.
  bool is_detail;
  bool is_complex = false;  ///< If so, the last axis of `shape` counts the two parts.
  double noise = 1;         ///< The deviation that white noise of deviation 1 gives each number.
  int parent = -1;          ///< The band with the same direction at the next coarser level.
  Index row_grain = 1;      ///< Ranks divide the rows in multiples of this.
};

/// What a decomposition runs on.
struct Execution {
  Kernels& kernels;
  Communicator& ranks;
  bool is_inexact = false;        ///< Whether filters that only nearly invert are left uncorrected.
  bool is_from_integers = false;  ///< Whether the signal holds integers, which must come back.
};

/// All arrays are dense floats of one type, and are this rank's rows in the executor's memory.
class Decomposition {
 public:
  // These tell the operations which ports and options to declare. A subclass may hide them.
  static constexpr bool has_stack = true;       ///< Whether the bands may have one shape.
  static constexpr bool inverts_stack = false;  ///< Whether the inverse takes them as one array.
  static constexpr bool has_levels = true;      ///< Whether --gains makes sense.
  static constexpr bool may_be_inexact = true;  ///< Whether the inverse uses the user's wavelet.

  Decomposition(const Decomposition&) = delete;
  Decomposition& operator=(const Decomposition&) = delete;
  virtual ~Decomposition() = default;

  /// It gives the signal's shape, the axes, the levels, and any wavelets and modes.
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Subband>& bands() const { return bands_; }

  /// Lets the bands depend on the signal. It comes before they are allocated.
  virtual void adapt_to(const Execution& /*on*/, const Tensor& /*signal*/) {}

  virtual void analyse(const Execution& on, const Tensor& signal, const Bands& bands) const = 0;

  /// Synthesis, corrected if the filters only nearly undo each other.
  void invert(const Execution& on, const Bands& bands, const Tensor& signal,
              bool for_integers = false) const;

  /// Whether synthesis undoes analysis whatever the layout's filters are.
  [[nodiscard]] virtual bool inverts_exactly() const { return false; }

  /// What the inverse needs to know besides the layout.
  [[nodiscard]] virtual Options parameters() const { return {}; }

  /// Figures about the bands that a user may want with them.
  [[nodiscard]] virtual Options measure(const Execution& /*on*/, const Bands& /*bands*/) const {
    return {};
  }

  [[nodiscard]] Interval rows_of(const Communicator& ranks, std::size_t band) const;

  /// Whether the bands have one shape, with room for another axis.
  [[nodiscard]] bool is_stackable() const;

  /// The bands as views of one block. If they are stackable, there are no gaps between them.
  [[nodiscard]] Pyramid allocate_bands(const Execution& on, Storage storage,
                                       weft_dtype dtype) const;

 protected:
  explicit Decomposition(Layout layout) : layout_(std::move(layout)) {}

  virtual void synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const = 0;

  Layout layout_;
  std::vector<Subband> bands_;
};

/// A scratch array with this rank's rows of that shape.
DeviceTensor allocate_own_rows(const Execution& on, weft_dtype dtype, const Shape& shape,
                               Index row_grain = 1);

/// For a transform whose bands add up to the signal.
void add_up(Kernels& kernels, const Bands& bands, const Tensor& signal);

/// The levels of the redundant transforms when --levels is not given.
inline int up_to_four_levels(const Layout& layout) {
  return std::clamp(layout.default_levels(), lesser(layout.most_levels(), 1), 4);
}

}  // namespace weft::wavelets
