// The rows of `flip`.
#include <cmath>

#include "bench/trial/bench.hpp"
#include "flip/checks/simulation.hpp"

namespace weft::trial {
namespace {

/// The mean sub-step of the sphere drop, from frame 0 to the last. No frame is written.
Timing time_drop(const std::unique_ptr<Operation>& flip) {
  flip->start();
  flip->step();  // It reaches frame 0.
  return Bench::time_steps(*flip, [](const Progress& progress) { return progress.done; });
}

Options drop_of(Index side, Index frames) {
  return test::operator+(test::sphere_drop(side), {{"frames", frames}});
}

/// A particle's 24 bytes are read and written by the sort and by advection, and read for the grid.
/// An iteration for the pressure moves 72 bytes for each liquid cell, which has eight particles.
double bytes_of_substep(const Timing& timing) {
  return value_of(timing.metrics, "particles") *
         (5 * 24 + 72.0 / 8 * value_of(timing.metrics, "iterations"));
}

/// A GPU rounds in another order and a splash is chaotic, so only the totals can agree.
void compare_drops(Bench& bench) {
  const Options drop = drop_of(bench.size(96, 8), bench.size(12, 1));
  const auto flip = bench.on_gpu("flip", drop);
  flip->data("mesh").is_wanted = true;
  const Timing gpu = time_drop(flip);
  const auto on_omp = Bench::on_omp("flip", drop);
  on_omp->data("mesh").is_wanted = true;
  const Timing omp = time_drop(on_omp);

  Row row = make_row("a sub-step of a larger drop, with meshes", gpu, omp, bytes_of_substep(gpu));
  const auto compare = [&](const std::string& name, double value, double expected, double most) {
    row.tolerance("relative difference in " + name, std::abs(value / expected - 1), most);
  };
  for (const auto& [metric, most] :
       {std::pair{"particles", 0.0}, {"volume", 0.01}, {"energy", 0.01}})
    compare(metric, value_of(gpu.metrics, metric), value_of(omp.metrics, metric), most);
  const auto enclosed = [](Operation& operation) {
    operation.publish();
    const Data& mesh = operation.data("mesh");
    return test::watertight_volume(test::Array(mesh.array("vertices")),
                                   test::Array(mesh.array("triangles")));
  };
  compare("the mesh's volume", enclosed(*flip), enclosed(*on_omp), 0.01);
  bench.report(row);
}

constexpr const char* drop_substep = "a sub-step of the drop";

Options usual_drop(const Bench& bench) { return drop_of(bench.size(64, 8), bench.size(60, 1)); }

void time_substep(Bench& bench) {
  const Timing gpu = time_drop(bench.on_gpu("flip", usual_drop(bench)));
  Row row = make_row(drop_substep, gpu, time_drop(Bench::on_omp("flip", usual_drop(bench))),
                     bytes_of_substep(gpu));
  for (const Metric& metric : gpu.metrics) {
    if (metric.name.ends_with("_seconds") && metric.value > 0) row.figures.push_back(metric);
  }
  row.budget("kernels", 300).budget("launches", 30).budget("waits", 4);
  bench.report(row.aim("milliseconds", 1e3 * row.seconds, 2));
}

void time_substep_without_graphs(Bench& bench) {
  Row row = make_row(concat(drop_substep, ", without graphs"),
                     time_drop(bench.on_gpu("flip", usual_drop(bench))));
  row.compared_with = drop_substep;
  bench.report(row);
}

const Registration flip_rows(
    {{"agreement", "flip", compare_drops},
     {"budgets", "flip", time_substep},
     {"tuning", "flip without graphs", time_substep_without_graphs, {"WEFT_NO_GRAPHS=1"}}});

}  // namespace
}  // namespace weft::trial
