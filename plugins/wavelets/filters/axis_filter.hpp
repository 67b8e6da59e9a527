// A polyphase filter along one axis, with one or two inputs and one or two outputs:
//
//   output[phases k + p - skip] = sum over the terms of phase p of  weight input[step k + offset]
//
// Every kernel adds the terms in their order, so all give the same bits. The stationary, starlet
// and dual-tree transforms are made of such filters.
#pragma once

#include <wavelets/filters/axis.hpp>

#include <span>
#include <vector>

namespace weft::wavelets {

struct Term {
  Index offset;
  double weight;
  int input = 0;
};

/// What lies past the ends of a filter's inputs. They are first padded with copies of their end
/// samples, and then extended by the mode, which is `zero` or one that only copies.
struct Boundary {
  static constexpr Index zero = -1;

  Index samples = 0;
  Mode mode = Mode::zero;
  Index padding_before = 0, padding_after = 0;
  bool pads_with_zeros = false;

  /// The sample that stands at position i, or `zero`.
  [[nodiscard]] WEFT_KERNEL Index source(Index i) const {
    if (0 <= i && i < samples) return i;
    const Index padded = padding_before + samples + padding_after;
    const Extension copy = extend(i + padding_before, padded, mode);
    const Index unpadded = copy.index - padding_before;
    const Index nearest = lesser(greater<Index>(unpadded, 0), samples - 1);
    return copy.weight == 0 || (pads_with_zeros && nearest != unpadded) ? zero : nearest;
  }
};

struct AxisFilter {
  int axis = 0;
  Boundary boundary{};
  Index results = 0;                     ///< The length of each output.
  std::vector<std::vector<Term>> terms;  ///< Each output's phases, one output after the other.
  int inputs = 1;
  int phases = 1, step = 1;  ///< Each is 1, 2 or 4.
  Index skip = 0;
  Index shift = 0;  ///< It is added to every offset.

  [[nodiscard]] int outputs() const { return static_cast<int>(terms.size()) / phases; }

  /// The least interval that holds all offsets.
  [[nodiscard]] Interval offsets() const;

  /// The values of k that these results have.
  [[nodiscard]] Interval groups_for(Interval wanted) const {
    return {(wanted.begin + skip) / phases, ceil_div(wanted.end + skip, phases)};
  }

  /// The positions in the inputs that these results depend on.
  [[nodiscard]] Interval samples_for(Interval wanted) const;

  /// The filter from the outputs back to the inputs, with the same weights. `beyond` is the mode
  /// that extends those outputs.
  [[nodiscard]] AxisFilter transposed(Mode beyond) const;

  /// The same filter from a copy of the extended inputs at `held` to the results at `made`.
  [[nodiscard]] AxisFilter restricted_to(Interval held, Interval made) const;
};

/// The terms of  sum over j of  taps[j] x[first + spacing j].  Taps that are zero are left out.
std::vector<Term> terms_of(std::span<const double> taps, Index first, Index spacing = 1);

/// The same with the middle tap of an odd number at 0.
std::vector<Term> centred_terms(std::span<const double> taps, Index spacing = 1);

/// The sum of a filter on input 0 and a filter on input 1.
std::vector<Term> terms_of_both(std::vector<Term> first, const std::vector<Term>& second);

/// The autocorrelation of white noise of variance 1, as it goes down a tree of filters.
class FilteredNoise {
 public:
  /// The noise after the filter, at every other sample. A filter whose taps are twice as far apart
  /// as the last one's sees the same.
  [[nodiscard]] FilteredNoise after(std::span<const double> taps) const;

  [[nodiscard]] double variance() const { return at(0); }
  [[nodiscard]] double at(Index lag) const {
    return magnitude(lag) < std::ssize(by_lag_) ? by_lag_[magnitude(lag)] : 0;
  }

 private:
  std::vector<double> by_lag_{1};
};

}  // namespace weft::wavelets
