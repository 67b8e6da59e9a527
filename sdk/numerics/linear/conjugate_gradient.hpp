// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for A x = b with A symmetric and
// positive definite. It knows nothing of grids or dimensions.
#pragma once

#include <weft/error.hpp>

#include <concepts>

namespace weft::linear {

/// The system owns x, the residual r = b - A x, z and the direction p. Each of its three functions
/// is as few passes over them as it can make it.
template <class System>
concept CgSystem = requires(System& system, double scalar) {
  { system.precondition() } -> std::same_as<double>;    // z = M^-1 r;  returns r.z
  { system.redirect(scalar) } -> std::same_as<double>;  // p = z + beta p;  returns p.Ap
  {
    system.advance(scalar)
  } -> std::same_as<double>;  // x += alpha p, r -= alpha Ap;  returns a size
};

/// The matrix is not positive definite, or a number is no longer finite.
struct Breakdown : Error {
  using Error::Error;
};

class ConjugateGradient {
 public:
  struct Step {
    double alpha = 0;
    double size = 0;  ///< Of whatever the system judges by, such as p or r.
  };

  template <CgSystem System>
  Step iterate(System& system) {
    const double rho = system.precondition();
    if (rho == 0) return {};  // x is exact.

    const double beta = iterations_ == 0 ? 0 : rho / previous_rho_;
    const double curvature = system.redirect(beta);
    if (const bool positive = rho > 0 && curvature > 0; !positive) {  // Also if one is a NaN.
      throw Breakdown(concat("conjugate gradients broke down in iteration ", iterations_ + 1));
    }
    previous_rho_ = rho;
    ++iterations_;

    const double alpha = rho / curvature;
    return {alpha, system.advance(alpha)};
  }

  [[nodiscard]] int iterations() const { return iterations_; }

 private:
  double previous_rho_ = 0;
  int iterations_ = 0;
};

struct Outcome {
  int iterations = 0;
  double residual = 0;
  bool has_converged = true;
};

/// For a system whose advance() returns the size of r, which starts as `residual`.
template <CgSystem System>
Outcome solve(System& system, double residual, double wanted, int most_iterations) {
  ConjugateGradient cg;
  while (residual > wanted && cg.iterations() < most_iterations) residual = cg.iterate(system).size;
  return {cg.iterations(), residual, residual <= wanted};
}

}  // namespace weft::linear
