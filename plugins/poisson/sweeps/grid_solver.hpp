// `--method grid`: sweeps over the box itself, in tiles.
#pragma once

#include <poisson/sweeps/relaxation.hpp>

#include <limits>
#include <vector>

namespace weft::poisson {

namespace kernels {

/// In place of f.
inline constexpr float known_pixel = std::numeric_limits<float>::quiet_NaN();

struct PrepareGrid {
  Field<float> degree;
  Field<double> exact_f;
  Field<float> weight, f;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    const auto rounded = static_cast<float>(exact_f(i, y, c));
    f(i, y, c) = degree(i, y) > 0 ? rounded : known_pixel;
    if (c == 0) weight(i, y) = relaxation_weight(degree(i, y));
  }
};

/// u = (f + N u) / degree.  Its speed is that of the second-level cache, through which it moves 16
/// bytes. Away from the target's edge every degree is 4, which saves loading 4 more.
template <bool touches_edge>
struct RelaxGrid {
  Colour colour;
  Field<float> weight, f, around, u;

  /// u, from f + N u.
  [[nodiscard]] WEFT_KERNEL float relaxed(Index i, Index y, float sum) const {
    const float value = sum * (touches_edge ? weight(i, y) : 0.25F);
    return is_nan(value) ? 0 : value;
  }

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const {
    u(i, y, c) = relaxed(i, y, f(i, y, c) + sum_around<float>(colour, i, y, c, around));
  }
};

struct Widen {
  Field<float> from;
  Field<double> to;

  WEFT_KERNEL void operator()(Index i, Index y, Index c) const { to(i, y, c) = from(i, y, c); }
};

}  // namespace kernels

template <Executor Ex>
class GridSolver final : public Relaxation {
 public:
  /// `tile` counts pixels.
  GridSolver(const Domain<Ex>& domain, const Equation& equation, int chains, Tile tile)
      : domain_(domain),
        tile_{tile.rows, ceil_div(tile.columns, 2)},
        weight_(domain, 1),
        f_(domain, domain.channels()) {
    for (int chain = 0; chain < chains; ++chain) {
      for (Grid<float>& half : u_.emplace_back(domain, domain.channels())) {
        half.zero(domain.executor());
      }
    }
    for (const Colour colour : both_colours) {
      domain.for_each(relaxed(), kernels::PrepareGrid{equation.degree[colour], equation.f[colour],
                                                      weight_[colour], f_[colour]});
    }
  }

  void relax(int chain, Colour first, Index turns) override {
    if (domain_.region().touches_edge) {
      relax_with<kernels::RelaxGrid<true>>(u_[chain], first, turns);
    } else {
      relax_with<kernels::RelaxGrid<false>>(u_[chain], first, turns);
    }
  }

  void exchange(int chain, Colour colour) override {
    domain_.exchange(u_[chain][colour], domain_.halo() - 1);
  }

  void copy(int chain, Colour colour, Field<double> to) override {
    domain_.for_each(domain_.spans(), kernels::Widen{u_[chain][colour], to});
  }

 private:
  template <class Kernel>
  void relax_with(const Checkerboard<float>& u, Colour first, Index turns) {
    const auto launch = [&](Colour colour) {
      return Launch{relaxed(),
                    Kernel{colour, weight_[colour], f_[colour], u[opposite(colour)], u[colour]}};
    };
    alternate(domain_.executor(), launch(first), launch(opposite(first)), turns, tile_);
  }

  [[nodiscard]] Range relaxed() const { return domain_.spans(domain_.halo() - 1); }

  const Domain<Ex>& domain_;
  Tile tile_;
  Checkerboard<float> weight_, f_;
  std::vector<Checkerboard<float>> u_;
};

}  // namespace weft::poisson
