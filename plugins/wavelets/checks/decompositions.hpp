// The other wavelet transforms, straight from their definitions and in float64. Each band is
// filtered by itself, one axis after the other. They share no code with Weft's.
#pragma once

#include <functional>

#include "wavelets/checks/oracle.hpp"

namespace weft::oracle {

/// A transform as a user asks for it, and what it and its inverse must compute.
struct Decomposition {
  std::string operation;
  Options options;
  std::function<test::Arrays(const test::Array&)> analyse;

  /// It takes any coefficients, and the signal's shape.
  std::function<test::Array(const test::Arrays&, const test::Shape&)> synthesise;

  Options inverse_options{};
  double tolerance = 1e-10;  ///< In float64, as a share of the largest value.
};

struct Separable {
  std::vector<int> axes;          ///< In any order.
  std::vector<Wavelet> wavelets;  ///< One for all axes, or a named one for each.
  int levels;
};

Decomposition dwt(const Separable& how);
Decomposition swt(const Separable& how, int start_level = 0, bool trims = false,
                  bool is_normalised = false);

/// The whole tree. The inverse also takes the nodes of any other basis.
Decomposition wpt(const Separable& how);

Decomposition fsdwt(const Separable& how, const std::vector<int>& depths);

/// `transform` is dwt(), or swt() with `trims`.
Decomposition mra(const Decomposition& transform);

Decomposition starlet(const std::vector<int>& axes, int levels, const std::string& mode);

/// It has one axis, or two in ascending order. A complex band has a last axis for its two parts.
Decomposition dtcwt(const std::vector<int>& axes, int levels,
                    const std::string& biort = "near_sym_a",
                    const std::string& qshift = "qshift_b");

/// The nodes of the basis with the least entropy, found by trying every one.
test::Arrays best_basis(const test::Array& signal, const Separable& how);

}  // namespace weft::oracle
