// The shape of a multi-level transform: its bands, their names, and their places in one array.
#pragma once

#include <wavelets/filters/axis.hpp>
#include <wavelets/filters/filter_bank.hpp>

#include <optional>
#include <string>
#include <vector>

namespace weft::wavelets {

using Shape = std::vector<Index>;

Index volume(const Shape& shape);

struct Band {
  std::string name;  ///< PyWavelets' key and the level, such as "ad_1". Level 1 is the finest.
  Shape shape;
  Shape corner;  ///< The band's offset in the packed array.
};

/// One tensor for each of a layout's bands.
using Bands = std::vector<Tensor>;

class Layout {
 public:
  static constexpr int max_axes = 3;

  /// `axes` may count from the end, and their order is that of the letters in a band's name. With
  /// no `levels`, PyWavelets' default. Throws InputError.
  Layout(Shape shape, std::vector<int> axes, FilterBank bank, Mode mode, std::optional<int> levels);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const FilterBank& bank() const { return bank_; }
  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] int levels() const { return levels_; }

  /// The most levels at which some coefficient is still clear of the boundaries.
  [[nodiscard]] int default_levels() const;

  /// The number of levels that halve the shortest axis to one sample.
  [[nodiscard]] int most_levels() const;

  [[nodiscard]] const std::vector<int>& axes() const { return axes_; }  ///< In ascending order.
  [[nodiscard]] const std::vector<int>& axes_as_given() const { return axes_as_given_; }
  [[nodiscard]] int rank() const { return static_cast<int>(axes_.size()); }

  /// How axes()[a] is split at a level, counted from 1.
  [[nodiscard]] Axis axis(int level, int a) const;

  /// A key numbers the bands of one level. It has a bit for each of axes(), which is set where the
  /// band is high-pass. The first axis has the highest bit.
  [[nodiscard]] int keys() const { return 1 << rank(); }
  [[nodiscard]] Shape shape_of(int level, int key) const;

  /// The approximation, and then the details from the coarsest level to the finest.
  [[nodiscard]] const std::vector<Band>& bands() const { return bands_; }
  [[nodiscard]] int index_of(int level, int key) const {
    return (levels_ - level) * (keys() - 1) + key;
  }

  /// The shape of the array that pywt.coeffs_to_array makes.
  [[nodiscard]] const Shape& packed_shape() const { return packed_shape_; }
  [[nodiscard]] Bands unpack(const Tensor& packed) const;

  /// The parts of a packed array that no band covers, and that hold zeros.
  [[nodiscard]] std::vector<Tensor> gaps(const Tensor& packed) const;

 private:
  [[nodiscard]] bool is_high(int key, int a) const { return (key >> (rank() - 1 - a) & 1) != 0; }
  [[nodiscard]] Index shortest() const;
  void check_axes();
  void add_band(int level, int key);

  Shape shape_;
  std::vector<int> axes_as_given_, axes_;
  FilterBank bank_;
  Mode mode_;
  int levels_ = 0;
  std::vector<Band> bands_;
  Shape packed_shape_;
};

/// A key for Kernels::reserve_for(): the layout, the type to compute in, how the inputs lie in
/// memory, and whatever `more` an operation's memory depends on.
std::vector<Index> memory_key(const Layout& layout, weft_dtype dtype,
                              const std::vector<Tensor>& inputs, std::vector<Index> more);

}  // namespace weft::wavelets
