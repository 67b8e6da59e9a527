#include "bench/trial/bench.hpp"

#include <weft/stopwatch.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>

#include "formats/json/json.hpp"

namespace weft::trial {
namespace {

std::vector<Measurement>& registered() {
  static std::vector<Measurement> all;
  return all;
}

double device_seconds_of(const Operation& operation) {
  synchronize(operation);
  return value_of(operation.device_usage().metrics, "device_seconds");
}

Timing time_one_run(Operation& operation) {
  const Stopwatch stopwatch;
  Timing timing{.metrics = operation.run().metrics};
  timing.usage = operation.device_usage();
  timing.device_seconds = device_seconds_of(operation);
  timing.seconds = stopwatch.seconds();
  return timing;
}

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Row by row, since a row of a band is dense, and most rows have equal bytes.
double difference_of_tensors(const Tensor& a, const Tensor& b) {
  if (a.shape() != b.shape() || !a.holds(b.dtype())) return infinity;
  if (a.size() == 0) return 0;
  const bool are_dense = a.is_dense() && b.is_dense();
  if (are_dense && std::memcmp(a.bytes(), b.bytes(), a.shape(0) * a.row_bytes()) == 0) return 0;
  if (a.ndim() == 1 || a.shape(0) == 1) return test::max_difference(test::Array(a), test::Array(b));
  double largest = 0;
  for (Index y = 0; y < a.shape(0); ++y)
    largest = std::max(largest, difference_of_tensors(a.slice(0, y, 1), b.slice(0, y, 1)));
  return largest;
}

}  // namespace

std::unique_ptr<Operation> Bench::on_gpu(const std::string& operation, const Options& options,
                                         int block_size) const {
  return test::registry().create(operation, options,
                                 {.backend = backend_, .block_size = block_size});
}

std::unique_ptr<Operation> Bench::on_omp(const std::string& operation, const Options& options) {
  return test::registry().create(operation, options, {.backend = "omp"});
}

Timing Bench::time_runs(Operation& operation) const {
  Timing last = time_one_run(operation);
  std::vector<double> seconds;
  std::vector<double> device_seconds;
  for (const Stopwatch stopwatch; std::ssize(seconds) < size(9, 1) && stopwatch.seconds() < 0.3;) {
    last = time_one_run(operation);
    seconds.push_back(last.seconds);
    device_seconds.push_back(last.device_seconds);
  }
  last.seconds = median(seconds);
  if (!std::isnan(last.device_seconds)) last.device_seconds = median(device_seconds);
  return last;
}

Timing Bench::time_steps(Operation& operation,
                         const std::function<bool(const Progress&)>& is_last) {
  const double device_seconds_before = device_seconds_of(operation);
  std::vector<DeviceUsage> usages{operation.device_usage()};
  std::vector<Progress> steps;
  const Stopwatch stopwatch;
  do {
    steps.push_back(operation.step());
    usages.push_back(operation.device_usage());
  } while (!is_last(steps.back()));
  const double device_seconds = device_seconds_of(operation) - device_seconds_before;
  const auto count = static_cast<double>(steps.size());
  Timing timing{stopwatch.seconds() / count, device_seconds / count, usages.back(),
                steps.back().metrics};

  const auto ends_frame = [](const Progress& step) { return step.frame.has_value(); };
  const bool all_end_frames = std::ranges::all_of(steps, ends_frame);
  for (Metric& cost : timing.usage.metrics) {
    std::vector<double> each;
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (all_end_frames || !ends_frame(steps[i]))
        each.push_back(usages[i + 1].metric(cost.name) - usages[i].metric(cost.name));
    }
    if (cost.name == "launches" || cost.name == "waits") {
      const double total = cost.value - usages.front().metric(cost.name);
      timing.figures.push_back({"mean_" + cost.name, total / count});
    }
    if (cost.name == "kernels" || cost.name == "launches" || cost.name == "waits")
      timing.figures.push_back({"most_" + cost.name, std::ranges::max(each)});
    cost.value = median(each);
  }
  for (Metric& metric : timing.metrics) {
    if (!metric.adds_up) continue;
    metric.value = 0;
    for (const Progress& step : steps) {
      if (!step.metrics.empty()) metric.value += step.metric(metric.name) / count;
    }
  }
  return timing;
}

double Bench::copy_bandwidth(Index bytes) const {
  const Timing copy = time_runs(*on_gpu("_copy", {{"bytes", bytes}}));
  return 2 * static_cast<double>(bytes) / copy.device_seconds;
}

void Bench::report(const Row& row) {
  std::cout << row_mark << formats::format_value(to_table(row)) << '\n' << std::flush;
  const auto is_wrong = [](const Bound& one) { return one.kind == "tolerance" && !one.is_met(); };
  if (std::ranges::any_of(row.bounds, is_wrong)) wrong_rows_.push_back(row.name);
}

void Bench::report_facts(const Options& facts) {
  std::cout << facts_mark << formats::format_value(facts) << '\n' << std::flush;
}

Row make_row(const std::string& name, const Timing& gpu, const Timing& omp, double bytes) {
  Row row{.name = name,
          .device_seconds = gpu.device_seconds,
          .seconds = gpu.seconds,
          .omp_seconds = omp.seconds,
          .bytes = bytes,
          .counts = gpu.usage.metrics,
          .figures = gpu.figures,
          .notes = gpu.usage.fallbacks};
  std::erase_if(row.counts, [](const Metric& count) { return count.name == "device_seconds"; });
  return row;
}

double largest_difference(const Data& a, const Data& b) {
  if (!a || a.arrays.size() != b.arrays.size()) return infinity;
  double largest = difference_of_tensors(a.tensor, b.tensor);
  for (const auto& [name, array] : a.arrays)
    largest = std::max(largest, difference_of_tensors(array.as_real(), b.array(name).as_real()));
  return largest;
}

Registration::Registration(const std::vector<Measurement>& more) {
  registered().insert(registered().end(), more.begin(), more.end());
}

const std::vector<Measurement>& measurements() { return registered(); }

}  // namespace weft::trial
