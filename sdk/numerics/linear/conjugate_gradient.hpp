// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for A x = b with A symmetric and
// positive definite. It knows nothing of grids or dimensions.
#pragma once

#include <weft/error.hpp>

#include <concepts>
#include <utility>

namespace weft::linear {

/// The type of a system's inner products. It needs a value-initialised zero, division, and
/// comparison with zero. Only the comparisons read its value on the host, so the rest of a scalar's
/// arithmetic can stay on a device.
template <class System>
using ScalarOf = decltype(std::declval<System&>().precondition());

/// The system owns the solution x, the residual r = b - A x, the preconditioned residual z and the
/// search direction p. Each function makes as few passes over them as it can.
///
///   precondition()          z = M^-1 r.  Returns r.z
///   update_direction(beta)  p = z + beta p.  Returns p.Ap
///   advance(alpha)          x += alpha p,  r -= alpha Ap.  Returns a norm, such as that of r or p
template <class System>
concept CgSystem = requires(System& system, ScalarOf<System> scalar) {
  { system.update_direction(scalar) } -> std::same_as<ScalarOf<System>>;
  { system.advance(scalar) } -> std::same_as<ScalarOf<System>>;
};

/// The matrix is not positive definite, or a number is no longer finite.
struct Breakdown : Error {
  using Error::Error;
};

template <CgSystem System>
class ConjugateGradient {
 public:
  using Scalar = ScalarOf<System>;

  struct Step {
    Scalar alpha{};
    Scalar norm{};  ///< What the system's advance() returned.
  };

  Step iterate(System& system) {
    const Scalar rho = system.precondition();
    if (rho == 0) return {};  // x is exact.

    const Scalar beta = iterations_ == 0 ? Scalar{} : rho / previous_rho_;
    const Scalar curvature = system.update_direction(beta);
    if (const bool positive = rho > 0 && curvature > 0; !positive) {  // A NaN fails too.
      throw Breakdown(concat("conjugate gradients broke down in iteration ", iterations_ + 1));
    }
    previous_rho_ = rho;
    ++iterations_;

    const Scalar alpha = rho / curvature;
    return {alpha, system.advance(alpha)};
  }

  [[nodiscard]] int iterations() const { return iterations_; }

 private:
  Scalar previous_rho_{};
  int iterations_ = 0;
};

struct Outcome {
  int iterations = 0;
  double residual = 0;
  bool has_converged = true;
};

/// Iterates until the norm of r falls from `residual` to `wanted`. The system's advance() must
/// return that norm.
template <CgSystem System>
Outcome solve(System& system, double residual, double wanted, int most_iterations) {
  ConjugateGradient<System> cg;
  while (residual > wanted && cg.iterations() < most_iterations) {
    residual = static_cast<double>(cg.iterate(system).norm);
  }
  return {cg.iterations(), residual, residual <= wanted};
}

}  // namespace weft::linear
