// `--method grid`: sweeps over the box itself, in tiles.
#pragma once

#include <poisson/sweeps/relaxation.hpp>
#include <poisson/sweeps/storage.hpp>

#include <limits>

namespace weft::poisson {

namespace kernels {

/// The value of f that marks a known pixel.
inline constexpr float known_pixel = std::numeric_limits<float>::quiet_NaN();

struct PrepareGrid {
  Field<float> degree;
  Field<double> exact_f;
  double screening;
  Field<float> weight, f;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const auto rounded = static_cast<float>(exact_f(i, y, c));
    f(i, y, c) = degree(i, y) > 0 ? rounded : known_pixel;
    if (c == 0) weight(i, y) = relaxation_weight(degree(i, y), screening);
  }
};

/// u = (f + N u) / degree. It moves 16 bytes. If the boundary is nowhere free, every degree is 4,
/// which saves loading 4 more bytes.
template <bool has_free_boundary>
struct RelaxGrid {
  Colour colour;
  Field<float> weight, f, u_opposite, u;
  float inner_weight;

  /// The new u, given the sum f + N u.
  [[nodiscard]] WEFT_KERNEL float relaxed(Index i, Index y, float sum) const {
    const float value = sum * (has_free_boundary ? weight(i, y) : inner_weight);
    return is_nan(value) ? 0 : value;
  }

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    u(i, y, c) = relaxed(i, y, f(i, y, c) + sum_neighbours<float>(colour, i, y, c, u_opposite));
  }
};

/// Runs half-sweeps of the two colours in turn. A family of executor overrides it with an overload
/// in this namespace, as those in cpu/ and gpu/ do.
template <class Ex, class Relax>
void run_half_sweeps(Ex& ex, const Launch<Relax>& first, const Launch<Relax>& second, Index count,
                     Tile tile) {
  alternate(ex, first, second, count, tile);
}

struct Widen {
  Field<float> from;
  Field<double> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const { to(i, y, c) = from(i, y, c); }
};

}  // namespace kernels

template <Executor Ex>
class GridSolver final : public Relaxation<Ex> {
 public:
  /// `tile` is measured in pixels.
  GridSolver(const Domain<Ex>& domain, const Equation& equation, Tile tile)
      : domain_(domain),
        tile_{tile.rows, ceil_div(tile.columns, 2)},
        inner_weight_(relaxation_weight(4, equation.screening)),
        storage_(domain.arena(), domain.region(), domain.decomposition()) {
    for (Checkerboard<float>& u : storage_.u) u.zero(domain.executor());
    for (const Colour colour : both_colours) {
      domain.for_each(
          {{GridStorage::first_column, storage_.shape.width}, swept_points().y, domain.channels()},
          kernels::PrepareGrid{equation.degree[colour], equation.f[colour], equation.screening,
                               storage_.weight[colour], storage_.f[colour]});
    }
  }

  void relax(int chain, Colour first, Index half_sweeps) override {
    if (domain_.region().has_free_boundary) {
      relax_with<kernels::RelaxGrid<true>>(storage_.u[chain], first, half_sweeps);
    } else {
      relax_with<kernels::RelaxGrid<false>>(storage_.u[chain], first, half_sweeps);
    }
  }

  void start_exchange(Exchange<Ex>& halos, int chain, Colour colour) override {
    domain_.start_exchange(halos, storage_.u[chain][colour], domain_.halo() - 1);
  }

  void copy(int chain, Colour colour, Field<double> to) override {
    domain_.for_each(domain_.spans(), kernels::Widen{storage_.u[chain][colour], to});
  }

 private:
  template <class Kernel>
  void relax_with(const Checkerboard<float>& u, Colour first, Index half_sweeps) {
    const auto launch = [&](Colour colour) {
      return Launch{swept_points(), Kernel{colour, storage_.weight[colour], storage_.f[colour],
                                           u[opposite(colour)], u[colour], inner_weight_}};
    };
    run_half_sweeps(domain_.executor(), launch(first), launch(opposite(first)), half_sweeps, tile_);
  }

  [[nodiscard]] Range swept_points() const { return domain_.spans(domain_.halo() - 1); }

  const Domain<Ex>& domain_;
  Tile tile_;
  float inner_weight_;
  GridStorage storage_;
};

}  // namespace weft::poisson
