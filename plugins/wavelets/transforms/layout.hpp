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

/// A long filter makes each axis longer, so along many axes a count of bytes could overflow. Throws
/// InputError if there are that many coefficients.
void require_countable(double coefficients);

struct Band {
  std::string name;  ///< PyWavelets' key and the level, such as "ad_1". Level 1 is the finest.
  Shape shape;
  Shape corner;  ///< The band's offset in the packed array.
};

/// One tensor for each of a layout's bands.
using Bands = std::vector<Tensor>;

class Layout {
 public:
  /// `axes` may count from the end, and their order is that of the letters in a band's name. There
  /// is one bank and one mode, or one for each of the axes. With no `levels`, PyWavelets' default.
  /// Throws InputError.
  Layout(Shape shape, std::vector<int> axes, std::vector<FilterBank> banks, std::vector<Mode> modes,
         std::optional<int> levels);
  Layout(Shape shape, std::vector<int> axes, const FilterBank& bank, Mode mode,
         std::optional<int> levels)
      : Layout(std::move(shape), std::move(axes), std::vector{bank}, std::vector{mode}, levels) {}

  /// The same wavelets and modes on another shape.
  [[nodiscard]] Layout over(Shape shape, int levels) const {
    return {std::move(shape), axes_as_given_, banks_, modes_, levels};
  }

  /// The same along axes()[a] alone.
  [[nodiscard]] Layout along(int a, Shape shape, std::optional<int> levels) const {
    return {std::move(shape), {axes_[a]}, bank(a), mode(a), levels};
  }

  /// The layout for Tensor::as_real() of the signal, given whether that is complex.
  [[nodiscard]] Layout in_real_numbers(bool is_complex) const;

  [[nodiscard]] const Shape& shape() const { return shape_; }

  /// One bank and one mode, or one for each of axes_as_given().
  [[nodiscard]] const std::vector<FilterBank>& banks() const { return banks_; }
  [[nodiscard]] const std::vector<Mode>& modes() const { return modes_; }

  /// The bank and the mode of axes()[a].
  [[nodiscard]] const FilterBank& bank(int a = 0) const {
    return banks_[banks_.size() > 1 ? place_as_given(a) : 0];
  }
  [[nodiscard]] Mode mode(int a = 0) const {
    return modes_[modes_.size() > 1 ? place_as_given(a) : 0];
  }

  /// Whether a Pass can take a whole level: up to three axes, with one wavelet and one mode.
  [[nodiscard]] bool suits_one_pass() const {
    return rank() <= 3 && banks_.size() == 1 && modes_.size() == 1;
  }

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
  [[nodiscard]] bool is_high(int key, int a) const { return (key >> (rank() - 1 - a) & 1) != 0; }

  /// PyWavelets' name for a key, such as "ad".
  [[nodiscard]] std::string letters_of(int key) const;
  [[nodiscard]] Shape shape_of(int level, int key) const;

  /// The approximation, and then the details from the coarsest level to the finest.
  [[nodiscard]] const std::vector<Band>& bands() const { return bands_; }
  [[nodiscard]] int index_of(int level, int key) const {
    return (levels_ - level) * (keys() - 1) + key;
  }

  /// One level's bands, indexed by key: the given approximation, and the details from `bands`.
  [[nodiscard]] Bands bands_at(int level, const Tensor& approximation, const Bands& bands) const;

  /// The shape of the array that pywt.coeffs_to_array makes.
  [[nodiscard]] const Shape& packed_shape() const { return packed_shape_; }
  [[nodiscard]] Bands unpack(const Tensor& packed) const;

  /// The parts of a packed array that no band covers, and that hold zeros.
  [[nodiscard]] std::vector<Tensor> gaps(const Tensor& packed) const;

  /// The position of axes()[a] in axes_as_given().
  [[nodiscard]] int place_as_given(int a) const;

 private:
  [[nodiscard]] Index shortest() const;
  void check_axes();
  void add_band(int level, int key);

  Shape shape_;
  std::vector<int> axes_as_given_, axes_;
  std::vector<FilterBank> banks_;
  std::vector<Mode> modes_;
  int levels_ = 0;
  std::vector<Band> bands_;
  Shape packed_shape_;
};

/// A key for Kernels::reserve_for(): the layout, the type to compute in, how the inputs lie in
/// memory, and whatever `more` an operation's memory depends on.
std::vector<Index> memory_key(const Layout& layout, weft_dtype dtype,
                              const std::vector<Tensor>& inputs, std::vector<Index> more);

}  // namespace weft::wavelets
