// Sweeps of `equ` or `grid` in either order, with their exchanges among ranks.
#pragma once

#include <poisson/multigrid/reduced_system.hpp>
#include <poisson/sweeps/equ_solver.hpp>
#include <poisson/sweeps/grid_solver.hpp>

#include <array>
#include <memory>
#include <vector>

namespace weft::poisson {

namespace kernels {

/// f + N u - D u
struct Residual {
  Colour colour;
  Diagonal d;
  Field<double> f, u_opposite, u;

  [[nodiscard]] WEFT_KERNEL double at(Index i, Index y, Index c) const {
    return if_unknown(
        f(i, y, c) + sum_neighbours<double>(colour, i, y, c, u_opposite) - d(i, y) * u(i, y, c),
        d.degree(i, y));
  }
};

struct AbsoluteResidual {
  Residual residual;
  Index channel;

  WEFT_KERNEL double operator()(Index i, Index y, Index /*plane*/) const {
    return magnitude(residual.at(i, y, channel));
  }
};

}  // namespace kernels

inline kernels::Residual residual_of(const Equation& equation, CheckerField<double> u,
                                     Colour colour) {
  return {colour,
          {equation.degree[colour], equation.screening},
          equation.f[colour],
          u[opposite(colour)],
          u[colour]};
}

/// The sum of the absolute residuals in each channel, in the target's units.
template <Executor Ex>
std::vector<Metric> measure_residuals(const Domain<Ex>& domain, const Equation& equation,
                                      const Checkerboard<double>& u) {
  constexpr std::array names{"residual_r", "residual_g", "residual_b"};
  Exchange halos = domain.new_exchange();
  for (const Grid<double>& half : u) domain.start_exchange(halos, half);
  halos.finish();
  std::vector<Metric> residuals;
  for (Index c = 0; c < domain.channels(); ++c) {
    double total = 0;
    for (const Colour colour : both_colours) {
      total += domain.reduce(domain.single_plane_spans(), Sum{},
                             kernels::AbsoluteResidual{residual_of(equation, u, colour), c});
    }
    residuals.push_back(
        {domain.channels() == 1 ? "residual" : names[c], total * equation.units.level});
  }
  return residuals;
}

/// Runs sweeps in single precision, starting from u = 0.
template <Executor Ex>
class Sweeper {
 public:
  /// The domain and the equation must outlive it.
  Sweeper(const Domain<Ex>& domain, const Equation& equation, const Arguments& arguments)
      : domain_(domain),
        chains_(domain.decomposition().chains()),
        half_sweeps_per_exchange_(domain.decomposition().half_sweeps_per_exchange) {
    constexpr Index updates_per_step = 200'000'000;
    const Index size = domain.width() * domain.height() * 2 * domain.channels();
    batch_ = round_up(updates_per_step / (size + 4096) + 1, 64);
    if (arguments.method == Method::grid) {
      const Tile tile{.rows = arguments.grid_x, .columns = arguments.grid_y};
      relaxation_ = std::make_unique<GridSolver<Ex>>(domain, equation, tile);
    } else if (domain.channels() == 1) {
      relaxation_ = std::make_unique<EquSolver<Ex, 1>>(domain, equation);
    } else {
      relaxation_ = std::make_unique<EquSolver<Ex, 4>>(domain, equation);
    }
  }

  /// Does the sweeps of one step, but no more than `most`. Returns how many it did.
  Index sweep(Index most) {
    const Index count = lesser(batch_, most);
    if (count == 0) return 0;
    const Interval half_sweeps{done_ * 2 / chains_, (done_ + count) * 2 / chains_};
    const Index between_exchanges =
        half_sweeps_per_exchange_ > 0 ? half_sweeps_per_exchange_ : half_sweeps.size();
    // The chains take turns. If there are two, the halo of each travels while the other is relaxed.
    const Index turns = ceil_div(half_sweeps.size(), between_exchanges) * chains_;
    const auto start_of = [&](Index turn) {
      return half_sweeps.begin + turn / chains_ * between_exchanges;
    };
    Exchange halos = domain_.new_exchange();
    const auto start_exchange = [&](Index turn) {
      if (turn >= turns) return;
      const auto chain = static_cast<int>(turn % chains_);
      relaxation_->start_exchange(halos, chain,
                                  opposite(colour_of_half_sweep(chain, start_of(turn))));
    };
    if (chains_ == 2) start_exchange(0);
    for (Index turn = 0; turn < turns; ++turn) {
      if (chains_ == 1) start_exchange(turn);
      halos.finish();
      if (chains_ == 2) start_exchange(turn + 1);
      const auto chain = static_cast<int>(turn % chains_);
      relaxation_->relax(chain, colour_of_half_sweep(chain, start_of(turn)),
                         lesser(between_exchanges, half_sweeps.end - start_of(turn)));
    }
    done_ += count;
    return count;
  }

  /// Writes u on the spans of this rank's rows.
  void copy_to(CheckerField<double> u) const {
    for (const Colour colour : both_colours) {
      const int chain = chains_ == 2 && colour_of_half_sweep(0, done_) == colour ? 1 : 0;
      relaxation_->copy(chain, colour, u[colour]);
    }
  }

 private:
  /// Chain 0 starts with the blacks.
  static Colour colour_of_half_sweep(int chain, Index half_sweep) {
    return (chain + half_sweep) % 2 == 0 ? black : red;
  }

  const Domain<Ex>& domain_;
  int chains_;
  Index half_sweeps_per_exchange_;
  Index batch_ = 0, done_ = 0;
  std::unique_ptr<Relaxation<Ex>> relaxation_;
};

}  // namespace weft::poisson
