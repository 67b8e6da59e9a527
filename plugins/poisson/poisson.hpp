// Gradient-domain editing (Perez, Gangnet and Blake, 2003). Each edit poses a problem: the unknown
// pixels, and the gradients that they should have. One solver finds the correction u that fits them
// best, and adds it to the target.
#pragma once

#include <poisson/box/box_solve.hpp>
#include <poisson/edits/edits.hpp>
#include <poisson/lists/list_solve.hpp>
#include <poisson/problem/units.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace weft::poisson {

template <Executor Ex>
class Poisson : public Solver {
 public:
  Poisson(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {
    arguments.check();
  }

  void start() override {
    arguments_.check_drop_in_inputs();
    const std::optional<Index> frame = arguments_.frame();
    const bool follows_last_frame = frame && finished_frame_ == *frame - 1;
    finished_frame_.reset();
    if (!follows_last_frame) {
      solver_.reset();
      leaf_distance_ = Plan::usual_leaf_distance;
      track_ = Track(arguments_.track, context_);
      if (arguments_.track && !frame)
        context_.note("no input is a clip, so only the track's frame 0 is used");
    } else if (track_.ends_at(*frame - 1)) {
      context_.note(concat("the track ends at frame ", *frame - 1, ", and the patch stays there"));
    }
    output_ = {};
    problem_.unload();

    Problem problem = pose(ex_, arguments_, track_.at(frame.value_or(0)), context_);
    if (follows_last_frame && arguments_.is_steady) steady(problem, problem_, membrane_);
    problem_ = std::move(problem);
    if (solver_ && !solver_->plan.suits(problem_)) solver_.reset();
    start_solver();
  }

  Progress step() override {
    Progress progress = solver_->solve->step();
    is_published_ = false;
    if (progress.done && !converged() && solver_->plan.has_coarse_leaves()) {
      // The membrane bends too much for these leaves.
      solver_.reset();
      problem_.unload();
      leaf_distance_ *= 2;
      start_solver();
      progress.done = false;
      progress.fraction = 0;
    }
    if (progress.done) {
      publish();  // The metrics must count its memory and its download.
      finished_frame_ = arguments_.frame();
    }
    add_metrics(progress.metrics);
    return progress;
  }

  [[nodiscard]] bool converged() const override { return solver_->solve->converged(); }

  /// output = target + u. The caller may have kept the last output, so each gets a new block.
  void publish() override {
    if (std::exchange(is_published_, true)) return;
    const Tensor target = problem_.edited().loaded_rows(solver_->plan.output_rows(problem_));
    output_ = {};
    Picture output = problem_.edited();
    output.loaded = allocate_output(ex_, context_, target.dtype(), target.shape());
    output.loaded.view = view_like(target, output.loaded.view.bytes());
    const Picture membrane =
        arguments_.is_steady && arguments_.frame() ? new_membrane() : Picture();
    as_graph(ex_, [&] {
      ex_.copy(output.loaded.view.bytes(), target.bytes(), output.loaded.storage->size());
      solver_->solve->write({Guidance(problem_, units_), output.samples(), problem_.matte.samples(),
                             membrane.samples(), units_.level, problem_.curve});
    });
    if (membrane) {
      membrane_ = to_host(ex_, context_, membrane.loaded);
      solver_->slab.partition().all_gather(membrane_.view.bytes(), membrane_.view.row_bytes());
    }
    output_ = to_port(ex_, context_, output.loaded, arguments_.output);
    arguments_.output.tensor = output_.view;
    arguments_.output.attributes = arguments_.target.attributes;
  }

 private:
  /// What is kept from one frame of a clip to the next, while the matrix stays the same.
  struct PlannedSolver {
    PlannedSolver(Ex& ex, Plan chosen, const Arguments& arguments, const Context& context)
        : plan(std::move(chosen)),
          slab(ex, plan.region.width, plan.decomposition.partition, 0),
          sets(ex.arena(), {&plan.region.unknowns, &plan.region.pixels}, Ex::shares_host_memory) {
      sets.upload(ex);
      if (!plan.hierarchy) {
        solve = std::make_unique<BoxSolve<Ex>>(ex, plan, sets, arguments, context);
      } else if (plan.has_coarse_leaves()) {
        solve = std::make_unique<ListSolve<Ex, float>>(ex, plan, *plan.hierarchy, sets);
      } else {
        solve = std::make_unique<ListSolve<Ex, double>>(ex, plan, *plan.hierarchy, sets);
      }
    }

    Plan plan;
    Slab<Ex> slab;
    DeviceSets sets;
    std::unique_ptr<Solve> solve;
  };

  void start_solver() {
    std::optional<Plan> new_plan;
    if (!solver_) {
      new_plan.emplace(problem_, arguments_, context_.communicator(), leaf_distance_);
      new_plan->reserve_memory(ex_.arena(), problem_, arguments_, Ex::shares_host_memory);
    }
    const Plan& plan = new_plan ? *new_plan : solver_->plan;
    problem_.load(ex_, plan.read_rows(), plan.output_rows(problem_));
    is_published_ = false;
    as_graph(ex_, [&] {
      if (new_plan)
        solver_ = std::make_unique<PlannedSolver>(ex_, std::move(*new_plan), arguments_, context_);
      units_ = choose_units(solver_->slab, solver_->sets[1], problem_);
      solver_->solve->start(Guidance(problem_, units_), units_);
    });
  }

  /// Floats over the box, with an alpha of 0.
  Picture new_membrane() {
    const Region& region = problem_.region;
    const DeviceTensor floats =
        allocate_output(ex_, context_, dtype_of<float>(), {region.height, region.width, 4});
    ex_.zero(floats.view.bytes(), floats.storage->size());
    Picture membrane(floats.view, 0, 0);
    membrane.loaded = floats;
    return membrane;
  }

  void add_metrics(std::vector<Metric>& metrics) const {
    // On a device, kernels write the output in the arena, whose peak then counts it.
    const Index output = Ex::shares_host_memory ? solver_->plan.output_bytes(problem_) : 0;
    metrics.push_back({"unknowns", static_cast<double>(problem_.region.unknowns.size())});
    metrics.push_back({"nodes", static_cast<double>(solver_->plan.nodes())});
    metrics.push_back({"memory", static_cast<double>(ex_.arena().peak() + output)});
    if constexpr (!Ex::shares_host_memory)
      metrics.push_back({"transfer_seconds", problem_.upload_seconds() + output_.seconds});
  }

  Arguments& arguments_;
  Context& context_;
  Ex& ex_;

  Track track_;
  Problem problem_;
  std::unique_ptr<PlannedSolver> solver_;
  Index leaf_distance_ = Plan::usual_leaf_distance;
  Units units_;
  DeviceTensor output_, membrane_;
  bool is_published_ = false;
  std::optional<Index> finished_frame_;  // Of the last run, if that was for a clip and has ended.
};

}  // namespace weft::poisson
