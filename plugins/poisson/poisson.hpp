// Poisson image editing (Perez, Gangnet and Blake, 2003). It finds the unknown pixels, assembles
// their equation, solves it for a correction u, and adds u to the target.
#pragma once

#include <poisson/memory.hpp>
#include <poisson/multigrid/multigrid.hpp>
#include <poisson/problem/equation.hpp>
#include <poisson/problem/solution.hpp>
#include <poisson/sweeps/converging_sweeps.hpp>
#include <poisson/sweeps/counted_sweeps.hpp>

#include <memory>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Poisson : public Solver {
 public:
  using Arguments = poisson::Arguments;

  Poisson(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {
    arguments.check();
  }

  void start() override {
    run_.reset();
    arguments_.check_drop_in_inputs();
    Region region(ex_, arguments_, context_);
    Decomposition decomposition(arguments_, region, context_.communicator());
    reserve_memory(ex_.arena(), arguments_, region, decomposition, Ex::shares_host_memory);
    region.source.load(ex_, decomposition.source_rows);
    region.target.load(ex_, decomposition.target_rows);
    run_ = std::make_unique<Run>(ex_, std::move(region), std::move(decomposition));

    as_graph(ex_, [&] {
      Equation equation = assemble_equation(run_->domain, arguments_);
      run_->level = equation.level;
      run_->method = method_for(run_->domain, std::move(equation));
    });
  }

  Progress step() override {
    Progress progress = run_->method->step();
    run_->is_published = false;
    if (progress.done) publish();  // The metrics must count its memory and its download.
    add_metrics(progress.metrics);
    return progress;
  }

  [[nodiscard]] bool converged() const override { return run_->method->converged(); }

  /// output = target + u. The caller may have kept the last output, so each gets a new block.
  void publish() override {
    if (std::exchange(run_->is_published, true)) return;
    const Interval rows = run_->decomposition.output_rows;
    const Tensor target = run_->region.target.loaded_rows(rows);
    run_->output = {};
    Picture output = run_->region.target;
    output.loaded = allocate_output(ex_, context_, target.dtype(), target.shape());
    output.loaded.view = view_like(target, output.loaded.view.bytes());
    ex_.copy(output.loaded.view.bytes(), target.bytes(), output.loaded.storage->size());
    add_solution(run_->domain, run_->method->solution(), run_->level, output);
    run_->output = to_port(ex_, context_, output.loaded, arguments_.output);
    arguments_.output.tensor = run_->output.view;
    arguments_.output.attributes = arguments_.target.attributes;
  }

 private:
  /// The state of one run.
  struct Run {
    Run(Ex& ex, Region unknowns, Decomposition slabs)
        : region(std::move(unknowns)),
          decomposition(std::move(slabs)),
          domain(ex, region, decomposition) {}

    Region region;
    Decomposition decomposition;
    Domain<Ex> domain;
    double level = 1;  ///< As in Equation.
    std::unique_ptr<IterativeMethod> method;
    DeviceTensor output;
    bool is_published = false;
  };

  std::unique_ptr<IterativeMethod> method_for(const Domain<Ex>& domain, Equation equation) const {
    if (arguments_.method == Method::multigrid) {
      // The usual tolerance has a margin for masks with few known pixels. OpenCV's problem is a
      // rectangle, on which this one leaves an error of about a tenth of a level.
      const double tolerance = arguments_.weights ? 16 : 1;
      return std::make_unique<Multigrid<Ex>>(domain, std::move(equation), tolerance);
    }
    if (arguments_.iterations) {
      return std::make_unique<CountedSweeps<Ex>>(domain, std::move(equation), arguments_, context_);
    }
    return std::make_unique<ConvergingSweeps<Ex>>(domain, std::move(equation), arguments_);
  }

  void add_metrics(std::vector<Metric>& metrics) const {
    const Region& region = run_->region;
    // On a device, kernels write the output in the arena, whose peak then counts it.
    const Index output = Ex::shares_host_memory ? output_bytes(region, run_->decomposition) : 0;
    metrics.push_back({"unknowns", static_cast<double>(region.unknowns)});
    metrics.push_back({"memory", static_cast<double>(ex_.arena().peak() + output)});
    if constexpr (!Ex::shares_host_memory) {
      metrics.push_back(
          {"transfer_seconds", region.mask.loaded.seconds + region.source.loaded.seconds +
                                   region.target.loaded.seconds + run_->output.seconds});
    }
  }

  Arguments& arguments_;
  Context& context_;
  Ex& ex_;
  std::unique_ptr<Run> run_;
};

}  // namespace weft::poisson
