#include <wavelets/filters/dual_tree_filters.hpp>

#include <numbers>

namespace weft::wavelets {
namespace {

FilterBank::Taps convolved(const FilterBank::Taps& a, const FilterBank::Taps& b) {
  FilterBank::Taps product(a.size() + b.size() - 1);
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (std::size_t j = 0; j < b.size(); ++j) product[i + j] += a[i] * b[j];
  }
  return product;
}

/// Tay and Kingsbury's low-pass filters are polynomials in a filter that stands for cos w. The
/// coefficients begin with the highest power.
FilterBank::Taps polynomial_in(const FilterBank::Taps& cosine,
                               const std::vector<double>& coefficients) {
  FilterBank::Taps sum{coefficients[0]};
  for (std::size_t i = 1; i < coefficients.size(); ++i) {
    sum = convolved(sum, cosine);
    sum[sum.size() / 2] += coefficients[i];
  }
  return sum;
}

/// A filter of a published biorthogonal bank, without its padding and with a sum of 1.
FilterBank::Taps without_padding(FilterBank::Taps taps) {
  std::erase(taps, 0);
  return scaled(taps, 1 / std::numbers::sqrt2);
}

/// The high-pass filter that goes with the other side's low-pass one. Its middle tap is positive.
FilterBank::Taps modulated(const FilterBank::Taps& low) {
  return alternated(low, low.size() / 2 % 2 == 0 ? 1 : -1);
}

}  // namespace

SymmetricBank::SymmetricBank(FirstLevel which) {
  if (which == FirstLevel::near_sym_a || which == FirstLevel::near_sym_b) {
    const FilterBank::Taps cosine = which == FirstLevel::near_sym_a
                                        ? FilterBank::Taps{0.5, 0, 0.5}
                                        : scaled({-3, 0, 19, 0, 19, 0, -3}, 1 / 32.0);
    dec_lo = scaled(polynomial_in(cosine, {-2, 5, 7}), 1 / 10.0);
    rec_lo = scaled(polynomial_in(cosine, {-6, -15, 41, 50}), 1 / 70.0);
  } else {
    const FilterBank bank =
        FilterBank::named(which == FirstLevel::antonini ? "bior4.4" : "bior2.2");
    dec_lo = without_padding(bank.dec_lo);
    rec_lo = without_padding(bank.rec_lo);
  }
  dec_hi = modulated(rec_lo);
  rec_hi = modulated(dec_lo);
}

// The papers give eight digits. These are the nearest filters that are orthonormal in float64 and
// have a zero at the Nyquist frequency.
FilterBank::Taps qshift_taps(QShift which) {
  if (which == QShift::qshift_06) {
    return {0.03516383734444782,
            0,
            -0.08832942306022214,
            0.23389032031191057,
            0.7602723669023218,
            0.5875183003504205,
            0,
            -0.11430183947578355,
            0,
            0};
  }
  if (which == QShift::qshift_b) {
    return {0.003253131213958454,  -0.0038831997181280943, 0.034660234311079154,
            -0.03887268786365401,  -0.11720401574999344,   0.2752954798644962,
            0.7561455341226786,    0.568810533988455,      0.011865973985478026,
            -0.10671168816241491,  0.02382537865039994,    0.01702521969009438,
            -0.005439455347053191, -0.004556876612301052};
  }
  return {-0.00228479138966506,   0.0012102913536522777, -0.011835853473114652,
          0.0012836363249559574,  0.044364402490840255,  -0.053275419160110936,
          -0.1133066856385072,    0.2809036486569646,    0.7528152403713831,
          0.5658088653571662,     0.024549377728265542,  -0.12018773419369132,
          0.018155815577266997,   0.03152722086658855,   -0.0066284935370526064,
          -0.0025759040052837014, 0.0012777690571311214, 0.002412175986305853};
}

}  // namespace weft::wavelets
