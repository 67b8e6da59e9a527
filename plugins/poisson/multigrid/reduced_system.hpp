// The equation with its red pixels eliminated, as conjugate gradients and the V-cycle see it.
//
// With D the degrees plus the screening, and N the sum over neighbours, the reds follow from the
// blacks:
//
//   u_red = D^-1 (f_red + N u_black)
//   (D - N D^-1 N) u_black = f_black + N D^-1 f_red
//
// This Schur complement S has half the unknowns, and a red-black V(1,1) cycle of the full equation
// shrinks on it to  z = D^-1 (r + N P A_coarse^-1 P' N D^-1 r).
//
// An error in r is amplified in u by about the mask's width, so u, r and S p are doubles. An error
// in z or p only changes the search direction, so they and the cycle are floats.
#pragma once

#include <poisson/box/equation.hpp>
#include <poisson/multigrid/coarse_level.hpp>

#include <utility>
#include <vector>

namespace weft::poisson {

/// The five-point operator, computed from the degrees.
struct MaskStencil {
  CheckerField<float> degree;
  float screening;

  /// The coupling between the pixel (2i + u, 2j + v) and the one (dx, dy) further on.
  [[nodiscard]] WEFT_KERNEL float coupling_near(Index i, Index j, int u, int v, int dx,
                                                int dy) const {
    const auto at = [&](int x, int y) { return degree[colour_at(x, y)](i + (x >> 1), 2 * j + y); };
    if (dx == 0 && dy == 0) return at(u, v) > 0 ? at(u, v) + screening : 0;
    if (dx != 0 && dy != 0) return 0;
    return -lesser(at(u, v) * at(u + dx, v + dy), 1.0F);
  }
};

namespace kernels {

/// D on one colour.
struct Diagonal {
  Field<float> degree;
  double screening;

  [[nodiscard]] WEFT_KERNEL double operator()(Index i, Index y) const {
    return degree(i, y) + screening;
  }

  /// D^-1 value, and 0 at a known pixel.
  template <class T>
  [[nodiscard]] WEFT_KERNEL T divide(T value, Index i, Index y) const {
    const T quotient =
        value / (static_cast<T>(greater(degree(i, y), least_degree)) + static_cast<T>(screening));
    return degree(i, y) > 0 ? quotient : 0;
  }
};

/// `value` at an unknown pixel, and 0 at a known one.
template <class T>
WEFT_KERNEL T if_unknown(T value, float degree) {
  return degree > 0 ? value : 0;
}

/// Makes the first pixel of each island known.
struct PinIsland {
  CheckerField<float> degree;

  WEFT_KERNEL void operator()(const Islands::Run& run, Index /*number*/) const {
    if (run.is_first) degree(run.x.begin, run.y) = 0;
  }
};

/// f_red <- D^-1 f_red
struct ScaleReds {
  Diagonal d;
  Field<double> f;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    f(i, y, c) = d.divide(f(i, y, c), i, y);
  }
};

/// p = u if `keeps_u`, or else 0.  Then u = 0,  r = f_black + N D^-1 f_red,  z = D^-1 r.  r takes
/// the place of f_black.
struct InitialiseBlacks {
  Diagonal d;
  Field<double> scaled_f_red, r, u;
  Field<float> z, p;
  double keeps_u;  // 1 or 0

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const double sum = r(i, y, c) + sum_neighbours<double>(black, i, y, c, scaled_f_red);
    const auto last = static_cast<float>(u(i, y, c));
    r(i, y, c) = if_unknown(sum, d.degree(i, y));
    z(i, y, c) = d.divide(static_cast<float>(sum), i, y);
    p(i, y, c) = keeps_u > 0 ? last : 0;
    u(i, y, c) = 0;
  }
};

/// b = P' N z. A coarse point lies on a red pixel, and four more reds touch its corners.
struct RestrictReds {
  Field<float> red_degree, z, b;

  WEFT_KERNEL void operator()(Index i, Index j, Index c) const {
    const auto residual = [&](Index at_i, Index y) {
      return if_unknown(sum_neighbours<float>(red, at_i, y, c, z), red_degree(at_i, y));
    };
    const Index y = 2 * j;
    b(i, j, c) = residual(i, y) + ((residual(i - 1, y - 1) + residual(i, y - 1)) +
                                   (residual(i - 1, y + 1) + residual(i, y + 1))) /
                                      4;
  }
};

/// z += D^-1 N P e.  Returns r z.  It moves 19 bytes for each black pixel and channel.
struct CorrectBlacks {
  Diagonal d;
  Field<float> red_degree, e, z;
  Field<double> r;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    // Two of the four reds lie on coarse points: in an even row those at the sides, and in an odd
    // row those above and below. The other two lie at the centres of the cells on either side of
    // them.
    const Index odd = y & 1;
    const Index even = 1 - odd;
    const auto coarse = [&](Index along, Index across) {
      return e(i + along * even + across * odd, (y >> 1) + along * odd + across * even, c);
    };
    const float both = coarse(0, 0) + coarse(1, 0);
    const auto centre = [&](Index across) {
      return (both + (coarse(0, across) + coarse(1, across))) / 4;
    };
    const float sum = (if_unknown(coarse(0, 0), red_degree(i, y - odd)) +
                       if_unknown(coarse(1, 0), red_degree(i + even, y + odd))) +
                      (if_unknown(centre(-1), red_degree(i - odd, y - even)) +
                       if_unknown(centre(1), red_degree(i, y + even)));
    const float corrected = z(i, y, c) + d.divide(sum, i, y);
    z(i, y, c) = corrected;
    return r(i, y, c) * corrected;
  }
};

/// p = z + beta p.  Returns p D p.  It moves 12 bytes.
struct UpdateDirection {
  Diagonal d;
  Field<float> z, p;
  const double* beta;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    const float direction = z(i, y, c) + static_cast<float>(*beta) * p(i, y, c);
    p(i, y, c) = direction;
    return double{direction} * direction * d(i, y);
  }
};

/// t = D^-1 N p, on the reds.  Returns t D t.  It moves 12 bytes.
struct SpreadToReds {
  Diagonal d;
  Field<float> p;
  Field<double> t;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    const double spread = d.divide(sum_neighbours<double>(red, i, y, c, p), i, y);
    t(i, y, c) = spread;
    return spread * spread * d(i, y);
  }
};

/// Finishes with p S p = p D p - t D t, given the second term.
template <class Finish>
struct SubtractFromDiagonal {
  const double* diagonal_part;
  Finish finish;

  WEFT_KERNEL void operator()(double red_part) const { finish(*diagonal_part - red_part); }
};

/// u += alpha p,  r -= alpha (D p - N t),  z = D^-1 r.  Returns |alpha p|.  It moves 48 bytes.
struct UpdateSolution {
  Diagonal d;
  Field<float> p, z;
  Field<double> t, u, r;
  const double* alpha;

  WEFT_KERNEL double operator()(Index i, Index y, Index c) const {
    const double direction = p(i, y, c);
    const double product = d(i, y) * direction - sum_neighbours<double>(black, i, y, c, t);
    const double residual = if_unknown(r(i, y, c) - *alpha * product, d.degree(i, y));
    const double change = *alpha * direction;
    u(i, y, c) += change;
    r(i, y, c) = residual;
    z(i, y, c) = d.divide(static_cast<float>(residual), i, y);
    return magnitude(change);
  }
};

/// u_red = D^-1 f_red + D^-1 N u_black
struct RecoverReds {
  Diagonal d;
  Field<double> scaled_f_red, u_black, u_red;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    u_red(i, y, c) =
        scaled_f_red(i, y, c) + d.divide(sum_neighbours<double>(red, i, y, c, u_black), i, y);
  }
};

}  // namespace kernels

template <Executor Ex>
class ReducedSystem {
 public:
  ReducedSystem(const Domain<Ex>& domain, Equation equation)
      : domain_(domain),
        degree_(std::move(equation.degree)),
        screening_(equation.screening),
        storage_(domain.arena(), domain.region(), domain.decomposition()) {
    Ex& ex = domain.executor();
    clear_margins(ex, u_, t_, z_, p_);
    for (CoarseStorage& level : storage_.levels) level.clear_margins(ex);
    // An island's equations are linearly dependent, so one is dropped and its pixel is fixed.
    domain.for_each_run(domain.rows_within(domain.halo()), kernels::PinIsland{degree_});
    take(std::move(equation.f), false);

    levels_.reserve(storage_.levels.size());
    levels_.emplace_back(ex, storage_.levels[0],
                         MaskStencil{degree_, static_cast<float>(screening_)}, 1);
    in_one_block<kernels::Galerkin<Stencil>, kernels::SmoothingWeight>(ex, [&] {
      for (int i = 1; i < std::ssize(storage_.levels); ++i)
        levels_.emplace_back(ex, storage_.levels[i], levels_.back().stencil(), i + 1);
    });
  }

  ReducedSystem(const ReducedSystem&) = delete;
  ReducedSystem& operator=(const ReducedSystem&) = delete;

  [[nodiscard]] linear::CgState* state() const { return storage_.state.data(); }

  /// Takes another right-hand side, and keeps u as the first guess: a step of length 1 along u.
  void restart(Checkerboard<double> f) {
    take(std::move(f), true);
    double* const one = &state()->alpha;
    finish_with(domain_.executor(), Store{one}, 1);
    spread_to_reds({state()});  // The last solve has ended, so its state ignores both results.
    advance(one, {state()});
  }

  // The next three functions are the steps of conjugate gradients.

  /// The finest level's pre-smoothing, z = D^-1 r, has been done by the kernel that wrote r.
  void precondition(linear::SetBeta finish) {
    CoarseLevel<Ex>& next = levels_[0];
    domain_.exchange(z_, 2);
    next.restrict_with(kernels::RestrictReds{degree_[red], z_, next.right_hand_side()});
    CoarseLevel<Ex>::cycle(domain_.executor(), levels_);
    domain_.reduce_spans(
        Sum{}, kernels::CorrectBlacks{diagonal(black), degree_[red], next.solution(), z_, r_},
        finish);
  }

  void update_direction(const double* beta, linear::SetAlpha finish) {
    domain_.reduce_spans(Sum{}, kernels::UpdateDirection{diagonal(black), z_, p_, beta},
                         Store{storage_.diagonal_part.data()});
    spread_to_reds(finish);
  }

  void advance(const double* alpha, linear::EndIteration finish) {
    domain_.exchange_and_reduce_spans(
        t_, Max{}, kernels::UpdateSolution{diagonal(black), p_, z_, t_, u_, r_, alpha}, finish);
  }

  /// Both colours of u. They are valid until the next iteration.
  CheckerField<double> solution() {
    domain_.exchange_and_for_each(u_, 1, domain_.spans(),
                                  kernels::RecoverReds{diagonal(red), scaled_f_red_, u_, t_});
    return {t_, u_};
  }

 private:
  [[nodiscard]] kernels::Diagonal diagonal(Colour colour) const {
    return {degree_[colour], screening_};
  }

  void take(Checkerboard<double> f, bool keeps_u) {
    scaled_f_red_ = std::move(f[red]);
    r_ = std::move(f[black]);
    domain_.for_each(domain_.spans(1), kernels::ScaleReds{diagonal(red), scaled_f_red_});
    domain_.for_each(domain_.spans(), kernels::InitialiseBlacks{diagonal(black), scaled_f_red_, r_,
                                                                u_, z_, p_, keeps_u ? 1.0 : 0.0});
  }

  void spread_to_reds(linear::SetAlpha finish) {
    domain_.exchange_and_reduce_spans(
        p_, Sum{}, kernels::SpreadToReds{diagonal(red), p_, t_},
        kernels::SubtractFromDiagonal<linear::SetAlpha>{storage_.diagonal_part.data(), finish});
  }

  const Domain<Ex>& domain_;
  Checkerboard<float> degree_;
  double screening_;
  Grid<double> scaled_f_red_, r_;
  MultigridStorage storage_;
  Grid<double>& u_ = storage_.u;
  Grid<double>& t_ = storage_.t;
  Grid<float>& z_ = storage_.z;
  Grid<float>& p_ = storage_.p;
  std::vector<CoarseLevel<Ex>> levels_;
};

}  // namespace weft::poisson
