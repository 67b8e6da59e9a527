#include "check/laws/recording.hpp"

#include <weft/gather.hpp>

#include <malloc.h>
#include <cmath>
#include <cstdlib>

#include "check/case.hpp"
#include "check/laws/comparison.hpp"
#include "check/laws/environment.hpp"
#include "check/support/thread_ranks.hpp"
#include "formats/json/json.hpp"
#include "runs/options/declarations.hpp"

namespace weft::conformance {
namespace {

constexpr Index last_made_up_frame = 5;
constexpr Index most_recorded_bytes = 1'000'000'000;

/// A checkpoint's file takes each rank's rows as they lie, in the order of the ranks.
void require_own_rows(Communicator& ranks, const Tensor& part, const std::string& name) {
  expect(part.is_dense(), "the array '", name, "' of its checkpoint is not dense");
  const weft_tensor& raw = part.raw();
  Index rows = 0;
  bool is_in_order = true;
  for (const auto& [first, count] : all_gather(ranks, std::array{raw.offset[0], raw.shape[0]})) {
    is_in_order = is_in_order && (count == 0 || first == rows);
    rows += count;
  }
  expect(is_in_order && rows == raw.global_shape[0], "each row of the array '", name,
         "' of its checkpoint must be on one rank, in the order of the ranks");
}

}  // namespace

void Conditions::check_time(std::clock_t start) const {
  if (most_seconds && static_cast<double>(std::clock() - start) > *most_seconds * CLOCKS_PER_SEC)
    throw Unsupported("its default options take too long; give it a small --config");
}

formats::OwnedData gather_copy(Communicator& ranks, const Data& part, const std::string& port) {
  expect(!part.is_on_device(), "it left '", port, "' on its device");
  std::string names;
  for (const auto& [name, array] : part.arrays) names += name + '\n';
  expect(broadcast(ranks, names) == names, "the ranks give different arrays for '", port, "'");
  Data whole = part;
  std::list<std::vector<std::byte>> storage;
  const auto collect = [&](Tensor& tensor) {
    expect(tensor.bytes() != nullptr || tensor.size() == 0, "'", port, "' has no data");
    tensor = prefixing_errors(concat("of '", port, "', "),
                              [&] { return gather(ranks, tensor, storage.emplace_back()); });
  };
  collect(whole.tensor);
  for (auto& [name, array] : whole.arrays) collect(array);
  return ranks.rank() == 0 ? copy_of(whole) : formats::OwnedData();
}

Recorder::Recorder(const Registry& registry, const Sample& sample, const Placement& placement)
    : info_(*sample.info),
      ranks_(placement.communicator),
      operation_(is_environment(info_) ? create_share(registry, sample, placement)
                                       : registry.create(info_.name, sample.options, placement)) {}

Recording Recorder::record(const Sample& sample, const Conditions& conditions) {
  bind(sample, conditions);
  Recording recording = is_environment(info_)
                            ? record_episodes(*operation_, sample, conditions, *ranks_)
                            : take_steps(sample, conditions);
  for (const auto& [port, data] : sample.inputs) {
    if (!difference(data, copy_of(operation_->data(port)), port, 0).empty())
      recording.changed_input = port;
  }
  return recording;
}

// Each run has its own copy of the inputs, so a fault in one run does not show in another.
void Recorder::bind(const Sample& sample, const Conditions& conditions) {
  std::list<test::GuardedInput> copies;
  const auto bind_copy = [&](const std::string& port, Data data, test::Strides strides) {
    const test::Layout layout{.canary = 0x7E, .strides = strides, .is_writable = true};
    if (data.tensor) data.tensor = copies.emplace_back(data.tensor, layout).view();
    for (auto& [name, array] : data.arrays) array = copies.emplace_back(array, layout).view();
    operation_->data(port) = data;
  };
  for (const PortInfo& port : info_.ports)
    operation_->data(port.name) = {.is_wanted = sample.outputs.contains(port.name)};
  for (const auto& [port, data] : sample.inputs) bind_copy(port, data, conditions.strides);
  if (conditions.resume_from != nullptr)
    bind_copy(io::checkpoint_input(info_), *conditions.resume_from, test::Strides::dense);
  inputs_ = std::move(copies);
}

Recording Recorder::take_steps(const Sample& sample, const Conditions& conditions) {
  const std::clock_t start = std::clock();
  Recording recording;
  recorded_bytes_ = 0;
  operation_->start();
  for (Index steps = 1;; ++steps) {
    Progress progress = checked_step(recording);
    conditions.check_time(start);
    if (const auto* simulator = dynamic_cast<const Simulator*>(operation_.get()))
      progress.metrics.push_back({"time()", simulator->time()});
    for (const Metric& metric : progress.metrics) {
      double& largest = recording.largest_metrics[metric.name];
      if (std::isfinite(metric.value)) largest = std::max(largest, std::abs(metric.value));
    }
    const std::optional<Index> frame = info_.bakes() ? progress.frame : std::nullopt;
    const bool is_last = progress.done || steps == conditions.most_steps ||
                         (sample.is_made_up && frame >= last_made_up_frame);
    const std::optional<Index> stop = info_.bakes() ? frame : conditions.resumes_at + steps;
    const bool saves = stop && stop == conditions.saves_at;
    if (!frame && !is_last && !saves) continue;

    if (conditions.saves_at) operation_->data(io::checkpoint_output(info_)).is_wanted = saves;
    operation_->publish();
    if (saves) recording.checkpoint = take_checkpoint();
    if (!frame && !is_last) continue;
    Snapshot& snapshot = recording.snapshots.emplace_back(take_snapshot(sample));
    snapshot.frame = frame;
    snapshot.steps = steps;
    snapshot.metrics = progress.metrics;
    if (const auto* solver = dynamic_cast<const Solver*>(operation_.get()))
      snapshot.metrics.push_back({"converged", solver->converged() ? 1.0 : 0.0});
    recording.is_done = progress.done;
    if (is_last) return recording;
  }
}

Progress Recorder::checked_step(const Recording& so_far) {
  Progress progress = operation_->step();
  expect(progress.fraction >= 0 && progress.fraction <= 1, "its progress was ", progress.fraction);
  const std::array<Index, 2> own{progress.done ? 1 : 0, progress.frame.value_or(-1)};
  for (const auto& other : all_gather(*ranks_, own)) {
    expect(other[0] == own[0], "some ranks are done, and others go on");
    expect(other[1] == own[1], "the ranks reach different frames in one step");
  }
  if (info_.bakes() && progress.frame && !so_far.snapshots.empty()) {
    const Index before = so_far.snapshots.back().frame.value_or(-1);
    expect(*progress.frame > before, "frame ", *progress.frame, " follows frame ", before);
  }
  return progress;
}

Snapshot Recorder::take_snapshot(const Sample& sample) {
  Snapshot snapshot;
  for (const std::string& port : sample.outputs) {
    const Data& copy = snapshot.outputs[port] = gather_copy(*ranks_, operation_->data(port), port);
    for (const Tensor& tensor : copy.tensors())
      recorded_bytes_ += tensor.shape(0) * tensor.row_bytes();
  }
  if (recorded_bytes_ > most_recorded_bytes)
    throw InputError(
        "its outputs are over 1 GB, which is too much to compare; make the job smaller");
  return snapshot;
}

formats::OwnedData Recorder::take_checkpoint() {
  const std::string port = io::checkpoint_output(info_);
  const Data& part = operation_->data(port);
  expect(!part.arrays.empty(), "it set no arrays in '", port, "' when that was wanted");
  for (const auto& [name, array] : part.arrays) require_own_rows(*ranks_, array, name);
  formats::OwnedData whole = gather_copy(*ranks_, {.arrays = part.arrays}, port);
  std::ranges::sort(whole.arrays, {}, &std::pair<std::string, Tensor>::first);
  whole.attributes = formats::parse_attributes(formats::format_value(part.attributes));
  return whole;
}

// glibc fills a new block with the complement of this value's low byte, and takes 0 as "off".
void fill_new_memory(int byte) {
  mallopt(M_PERTURB, 0x100 | (byte ^ 0xFF));
  setenv("WEFT_FILL", std::to_string(byte).c_str(), 1);
}

Recording record(const Registry& registry, const Sample& sample, const Conditions& conditions) {
  fill_new_memory(conditions.fill);
  if (conditions.thread_ranks == 1)
    return Recorder(registry, sample, conditions.placement).record(sample, conditions);
  Recording whole;
  test::on_ranks(conditions.thread_ranks, [&](const std::shared_ptr<Communicator>& ranks) {
    Placement placement = conditions.placement;
    placement.communicator = ranks;
    Recording own = Recorder(registry, sample, placement).record(sample, conditions);
    if (ranks->rank() == 0) whole = std::move(own);
  });
  return whole;
}

}  // namespace weft::conformance
