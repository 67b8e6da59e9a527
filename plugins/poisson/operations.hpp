// Poisson image editing: find the unknown pixels, pose their equation, solve it, and add the
// solution to the target.
#pragma once

#include <weft/sdk/operations.hpp>

#include <poisson/problem/plan.hpp>
#include <poisson/sweeps/converging_sweeps.hpp>
#include <poisson/sweeps/counted_sweeps.hpp>

#include <memory>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Poisson final : public Solver {
 public:
  using Arguments = poisson::Arguments;

  Poisson(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {
    check_options(arguments);
  }

  void start() override {
    run_.reset();
    Region region(ex_, arguments_, context_);
    const Plan plan(arguments_, region, context_, Ex::shares_host_memory);
    ex_.arena().reserve(plan.bytes);
    region.source.load(ex_, plan.input_rows);
    region.target.load(ex_, plan.input_rows | plan.output_rows);
    run_ = std::make_unique<Run>(ex_, std::move(region), plan);

    const Domain<Ex>& domain = run_->domain;
    Equation equation = pose(domain, arguments_);
    run_->level = equation.level;
    if (arguments_.method == Method::multigrid) {
      run_->iteration = std::make_unique<Multigrid<Ex>>(domain, std::move(equation));
    } else if (arguments_.iterations) {
      run_->iteration = std::make_unique<CountedSweeps<Ex>>(domain, std::move(equation), arguments_,
                                                            plan, context_);
    } else {
      run_->iteration =
          std::make_unique<ConvergingSweeps<Ex>>(domain, std::move(equation), arguments_, plan);
    }
  }

  Progress step() override {
    Progress progress = run_->iteration->step();
    run_->is_published = false;
    if (progress.done) publish();  // Now, so that the metrics count it.
    progress.metrics.push_back({"unknowns", static_cast<double>(run_->region.unknowns)});
    progress.metrics.push_back({"memory", static_cast<double>(ex_.arena().peak())});
    if constexpr (!Ex::shares_host_memory) {
      const Region& region = run_->region;
      progress.metrics.push_back(
          {"transfer_seconds", region.mask.loaded.seconds + region.source.loaded.seconds +
                                   region.target.loaded.seconds + download_.seconds});
    }
    return progress;
  }

  [[nodiscard]] bool converged() const override { return run_->iteration->converged(); }

  void publish() override {
    if (std::exchange(run_->is_published, true)) return;
    const Picture& target = run_->region.target;
    const Tensor& ours = run_->output.loaded.view;
    const Tensor& original = target.loaded.view;
    ex_.copy(ours.bytes(),
             original.rows(ours.raw().offset[0] - original.raw().offset[0], ours.shape(0)).bytes(),
             ours.shape(0) * ours.row_bytes());
    compose(run_->domain, run_->iteration->solution(), run_->level, run_->output);
    download_ = {};
    download_ = to_host(ex_, context_, {ours, nullptr});
    arguments_.output = download_.view;
  }

 private:
  /// All that one run holds.
  struct Run {
    Run(Ex& ex, Region found, const Plan& plan)
        : region(std::move(found)),
          output(region.target),
          domain(ex, region, plan.partition, plan.halo) {
      output.loaded =
          allocate_like(ex.arena(), output.rows(plan.output_rows), output.image.dtype());
    }

    Region region;
    Picture output;
    Domain<Ex> domain;
    double level = 1;
    std::unique_ptr<Iteration> iteration;
    bool is_published = false;
  };

  Arguments& arguments_;
  Context& context_;
  Ex& ex_;
  std::unique_ptr<Run> run_;
  DeviceTensor download_;
};

template <Executor Ex>
void add_operations(Operations<Ex> operations) {
  operations.template add<Poisson>("poisson",
                                   "Blends a patch of one image into another without a seam");
}

}  // namespace weft::poisson
