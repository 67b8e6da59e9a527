// Poisson image editing: find the unknown pixels, pose their equation, solve it, and add the
// solution to the target.
#pragma once

#include <algorithms/poisson/plan.hpp>
#include <algorithms/poisson/sweeps.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace weft::poisson {

namespace kernels {

template <class T>
struct CopyPixels {
  Pixels<T> from, to;

  WEFT_KERNEL void operator()(Index x, Index y, Index c) const { to(x, y, c) = from(x, y, c); }
};

}  // namespace kernels

template <Executor Ex>
class Poisson final : public Solver {
 public:
  using Arguments = poisson::Arguments;

  Poisson(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {}

  void start() override {
    run_.reset();
    Region region(ex_, arguments_, context_);
    const Plan plan(arguments_, region, context_);
    ex_.arena().reserve(plan.bytes);
    run_ = std::make_unique<Run>(ex_, std::move(region), plan);

    const Domain<Ex>& domain = run_->domain;
    Equation equation = pose(domain, arguments_.gradient);
    run_->level = equation.level;
    if (arguments_.method == Method::multigrid) {
      run_->iteration = std::make_unique<Multigrid<Ex>>(domain, std::move(equation));
    } else {
      run_->iteration = std::make_unique<Sweeps<Ex>>(domain, std::move(equation), arguments_,
                                                     plan.sweep, context_);
    }
  }

  Progress step() override {
    Progress progress = run_->iteration->step();
    progress.metrics.push_back({"unknowns", static_cast<double>(run_->region.unknowns)});
    progress.metrics.push_back({"memory", static_cast<double>(ex_.arena().peak())});
    return progress;
  }

  [[nodiscard]] bool converged() const override { return run_->iteration->converged(); }

  void publish() override {
    const Picture output = copy_of_target();
    compose(run_->domain, run_->iteration->solution(), run_->level, output);
    const Interval rows = run_->region.target.place.y;
    arguments_.output = output.image.as_part(0, output.place.y.begin - rows.begin, rows.size());
  }

 private:
  /// All that one run holds.
  struct Run {
    Run(Ex& ex, Region found, const Plan& plan)
        : region(std::move(found)),
          output_rows(plan.output_rows),
          output(ex.arena(), output_rows.size() * row_bytes()),
          domain(ex, region, plan.partition, plan.halo) {}

    [[nodiscard]] Index row_bytes() const {
      const Tensor& target = region.target.image;
      return target.shape(1) * target.shape(2) * target.dtype().bits / 8;
    }

    Region region;
    Interval output_rows;
    Buffer<std::byte> output;
    Domain<Ex> domain;
    double level = 1;
    std::unique_ptr<Iteration> iteration;
  };

  /// Our rows of it, in the output's memory.
  Picture copy_of_target() {
    const Picture& target = run_->region.target;
    const Interval rows = run_->output_rows;
    std::vector<Index> shape = target.image.shape();
    shape[0] = rows.size();
    const Picture copy(Tensor(run_->output.data(), target.image.dtype(), shape),
                       target.place.x.begin, rows.begin);
    target.visit([&]<class T>(const Pixels<T>& from) {
      const Pixels<T> to = copy.pixels<T>();
      if (rows.empty()) return;
      if (from.row_stride == to.row_stride && from.column_stride == to.column_stride &&
          from.channel_stride == to.channel_stride) {
        ex_.upload(to.data, &from(target.place.x.begin, rows.begin, 0), run_->output.bytes());
      } else {
        ex_.for_each({target.place.x, rows, target.image.shape(2)},
                     kernels::CopyPixels<T>{from, to});
      }
    });
    return copy;
  }

  Arguments& arguments_;
  Context& context_;
  Ex& ex_;
  std::unique_ptr<Run> run_;
};

}  // namespace weft::poisson
