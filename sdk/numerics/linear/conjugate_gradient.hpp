// Preconditioned conjugate gradients (Hestenes and Stiefel, 1952), for A x = b with A symmetric and
// positive definite. It knows nothing of grids or dimensions.
//
// The scalars and the test for convergence stay in the executor's memory. So a GPU gets several
// iterations at once, and skips those that turn out not to be needed.
//
// A system owns the solution x, the residual r = b - A x, the preconditioned residual z and the
// search direction p. Each of its functions ends with a reduction, which it passes to the `finish`
// of reduce_then(). `alpha` and `beta` point to the executor's memory.
//
//   precondition(finish)            z = M^-1 r.  Reduces r.z
//   update_direction(beta, finish)  p = z + beta p.  Reduces p.Ap
//   advance(alpha, finish)          x += alpha p,  r -= alpha Ap.  Reduces the norm to stop by
#pragma once

#include <weft/error.hpp>
#include <weft/sdk/queueing.hpp>

#include <limits>

namespace weft::linear {

/// The iteration ends when the norm is at most max(min(relative x first norm, ceiling), absolute).
struct Stopping {
  double absolute;
  double relative = 0;
  double ceiling = std::numeric_limits<double>::infinity();
  int max_iterations;
};

/// The scalars of one solve.
struct CgState {
  enum Status : int { running, converged, out_of_iterations, broken_down };  // NOLINT(*-enum-size)

  int status = running;
  int iterations = 0, max_iterations = 0;
  double rho = 0, alpha = 0, beta = 0;
  double norm = 0, wanted_norm = 0;
  double largest_norm = 0;  ///< After any iteration.
  double measured = 0;      ///< See solve().

  [[nodiscard]] bool has_converged() const { return status == converged; }

  /// How many more iterations to queue on a GPU, when those so far were too few.
  [[nodiscard]] Index next_batch_size() const { return 2 + iterations / 4; }

  WEFT_KERNEL void test(double latest) {
    norm = latest;
    if (norm <= wanted_norm) {
      status = converged;
    } else if (is_nan(norm) || iterations >= max_iterations) {
      status = out_of_iterations;
    }
  }
};

/// The matrix is not positive definite, or a number is no longer finite.
struct Breakdown : Error {
  using Error::Error;
};

/// A `finish` that begins a solve from the first residual's norm.
struct Start {
  CgState* state;
  Stopping stopping;

  WEFT_KERNEL void operator()(double norm) const {
    *state = {.max_iterations = stopping.max_iterations,
              .wanted_norm =
                  greater(lesser(stopping.relative * norm, stopping.ceiling), stopping.absolute)};
    state->test(norm);
  }
};

/// beta = rho / the previous rho
struct SetBeta {
  CgState* state;

  WEFT_KERNEL void operator()(double rho) const {
    state->beta = state->iterations == 0 ? 0 : rho / state->rho;
    state->rho = rho;
    state->alpha = 0;
    if (rho == 0) state->test(0);  // x is exact.
  }
};

/// alpha = rho / p.Ap
struct SetAlpha {
  CgState* state;

  WEFT_KERNEL void operator()(double curvature) const {
    if (state->status != CgState::running) return;
    if (state->rho > 0 && curvature > 0) {  // A NaN fails too.
      state->alpha = state->rho / curvature;
    } else {
      state->status = CgState::broken_down;
    }
  }
};

struct EndIteration {
  CgState* state;

  WEFT_KERNEL void operator()(double norm) const {
    if (state->status != CgState::running) return;
    ++state->iterations;
    state->largest_norm = greater(state->largest_norm, norm);
    state->test(norm);
  }
};

/// Queues up to `count` iterations of a solve that Start has begun.
template <Executor Ex, class System>
void iterate(Ex& ex, System& system, CgState* state, Index count) {
  repeat_until(ex, &state->status, count, [&] {
    system.precondition(SetBeta{state});
    system.update_direction(&state->beta, SetAlpha{state});
    system.advance(&state->alpha, EndIteration{state});
  });
}

/// Waits for the iterations so far. Throws Breakdown.
template <Executor Ex>
CgState read_state(Ex& ex, const CgState* state) {
  const CgState copy = download_value(ex, state);
  if (copy.status == CgState::broken_down)
    throw Breakdown(concat("conjugate gradients broke down in iteration ", copy.iterations + 1));
  return copy;
}

/// Iterates to the end of a solve that Start has begun. A GPU first gets the `expected` number of
/// iterations, which changes no result.
///
/// measure(finish) reduces something from the solution, and changes nothing. Its result is in the
/// state's `measured`, and so costs no wait of its own.
template <Executor Ex, class System, class Measure>
CgState solve(Ex& ex, System& system, CgState* state, Index expected, const Measure& measure) {
  for (Index count = runs_ahead(ex) ? expected : std::numeric_limits<int>::max();;) {
    iterate(ex, system, state, count);
    measure(Store{&state->measured});
    const CgState copy = read_state(ex, state);
    if (copy.status != CgState::running) return copy;
    count = copy.next_batch_size();
  }
}

template <Executor Ex, class System>
CgState solve(Ex& ex, System& system, CgState* state, Index expected) {
  return solve(ex, system, state, expected, [](Store /*finish*/) {});
}

}  // namespace weft::linear
