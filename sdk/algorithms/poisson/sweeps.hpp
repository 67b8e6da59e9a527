// Drives `equ` and `grid`: a fixed number of sweeps, and then a measure of how far off they are.
#pragma once

#include <algorithms/poisson/correction.hpp>
#include <algorithms/poisson/equ_solver.hpp>
#include <algorithms/poisson/grid_solver.hpp>
#include <algorithms/poisson/multigrid.hpp>
#include <algorithms/poisson/plan.hpp>

#include <array>
#include <memory>
#include <optional>
#include <utility>

namespace weft::poisson {

namespace kernels {

/// |f + N u - degree u|
struct AbsoluteResidual {
  Colour colour;
  Index channel;
  Field<float> degree;
  Field<double> f, around, u;

  WEFT_KERNEL double operator()(Index i, Index y, Index /*plane*/) const {
    const double residual = f(i, y, channel) + sum_around<double>(colour, i, y, channel, around) -
                            degree(i, y) * u(i, y, channel);
    return if_unknown(magnitude(residual), degree(i, y));
  }
};

}  // namespace kernels

template <Executor Ex>
class Sweeps final : public Iteration {
 public:
  Sweeps(const Domain<Ex>& domain, Equation equation, const Arguments& arguments, const Plan& plan,
         const Context& context)
      : domain_(domain),
        context_(context),
        equation_(std::move(equation)),
        level_(equation_.level),
        visible_(equation_.white / 255),
        chains_(plan.sweep == Sweep::jacobi ? 2 : 1),
        wanted_(arguments.iterations.value_or(Arguments::default_sweeps)),
        residual_interval_(arguments.residual_interval > 0 ? arguments.residual_interval : wanted_),
        turns_per_exchange_(plan.turns_per_exchange),
        u_(domain, domain.channels()),
        relaxation_(make_relaxation(arguments)) {}

  Progress step() override {
    if (relaxation_ && (done_ < wanted_ || residuals_.empty())) {
      sweep();
    } else {
      check();
    }
    Progress progress{
        error_.has_value(),
        static_cast<double>(done_ + (error_ ? 1 : 0)) / static_cast<double>(wanted_ + 1),
        {{"iterations", static_cast<double>(done_)}}};
    progress.metrics.insert(progress.metrics.end(), residuals_.begin(), residuals_.end());
    if (error_) progress.metrics.push_back({"error", *error_ * level_});
    return progress;
  }

  [[nodiscard]] bool converged() const override { return error_ && *error_ <= visible_; }

  CheckerField<double> solution() override {
    if (relaxation_) {
      for (const Colour colour : both_colours) {
        relaxation_->copy(chain_that_holds(colour), colour, u_[colour]);
      }
    }
    return u_;
  }

 private:
  [[nodiscard]] std::unique_ptr<Relaxation> make_relaxation(const Arguments& arguments) const {
    if (arguments.method == Method::grid) {
      const Tile tile{.rows = arguments.grid_x, .columns = arguments.grid_y};
      return std::make_unique<GridSolver<Ex>>(domain_, equation_, chains_, tile);
    }
    if (domain_.channels() == 1) {
      return std::make_unique<EquSolver<Ex, 1>>(domain_, equation_, chains_);
    }
    return std::make_unique<EquSolver<Ex, 4>>(domain_, equation_, chains_);
  }

  [[nodiscard]] Index turns_in(Index sweeps) const { return sweeps * 2 / chains_; }

  /// Chain 0 starts with the blacks.
  static Colour colour_of_turn(int chain, Index turn) {
    return (chain + turn) % 2 == 0 ? black : red;
  }

  [[nodiscard]] int chain_that_holds(Colour colour) const {
    return chains_ == 2 && colour_of_turn(0, done_) == colour ? 1 : 0;
  }

  /// One step's worth of sweeps, which ends early where a residual is due.
  void sweep() {
    constexpr Index updates_per_step = 200'000'000;
    const Index size = domain_.width() * domain_.height() * 2 * domain_.channels();
    const Index batch = round_up(updates_per_step / (size + 4096) + 1, 64);
    const Index due = wanted_ == 0 ? 0 : lesser(round_up(done_ + 1, residual_interval_), wanted_);
    const Interval sweeps{done_, lesser(done_ + batch, due)};

    const Interval turns{turns_in(sweeps.begin), turns_in(sweeps.end)};
    const Index fresh = turns_per_exchange_ > 0 ? turns_per_exchange_ : turns.size();
    for (int chain = 0; chain < chains_; ++chain) {
      for (Index turn = turns.begin; turn < turns.end; turn += fresh) {
        const Colour first = colour_of_turn(chain, turn);
        relaxation_->exchange(chain, opposite(first));
        relaxation_->relax(chain, first, lesser(fresh, turns.end - turn));
      }
    }
    done_ = sweeps.end;
    residuals_.clear();
    if (done_ == due) measure_residuals();
  }

  void measure_residuals() {
    constexpr std::array names{"residual_r", "residual_g", "residual_b"};
    solution();
    for (const Grid<double>& half : u_) domain_.exchange(half);
    for (Index c = 0; c < domain_.channels(); ++c) {
      double total = 0;
      for (const Colour colour : both_colours) {
        total += domain_.reduce(
            domain_.flat_spans(), Sum{},
            kernels::AbsoluteResidual{colour, c, equation_.degree[colour], equation_.f[colour],
                                      u_[opposite(colour)], u_[colour]});
      }
      residuals_.push_back({domain_.channels() == 1 ? "residual" : names[c], total * level_});
    }
  }

  /// A small residual can hide a large, smooth error. So the error is measured against multigrid,
  /// which costs as much as a hundred sweeps or so, and reuses their memory.
  void check() {
    if (relaxation_) {
      relaxation_.reset();
      reference_ = std::make_unique<Multigrid<Ex>>(domain_, std::move(equation_), 4 * visible_);
    }
    if (!reference_->step().done) return;
    error_ = distance(domain_, u_, reference_->solution());
    if (!converged()) {
      context_.warn(
          concat("not converged: after ", done_, " sweeps some pixels are about ",
                 std::lround(*error_ / visible_),
                 "/255 from the solution; raise -n, or use `weft poisson --method multigrid`"));
    }
  }

  const Domain<Ex>& domain_;
  const Context& context_;
  Equation equation_;
  double level_;
  double visible_;  // One level of an 8-bit picture, in this one's.
  int chains_;
  Index wanted_, residual_interval_, turns_per_exchange_;
  Index done_ = 0;
  Checkerboard<double> u_;
  std::unique_ptr<Relaxation> relaxation_;
  std::unique_ptr<Multigrid<Ex>> reference_;
  std::vector<Metric> residuals_;
  std::optional<double> error_;
};

}  // namespace weft::poisson
