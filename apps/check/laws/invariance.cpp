// The laws that vary how a job is run, and expect the result of the plain run.
#include <chrono>
#include <thread>

#include "check/child.hpp"
#include "check/laws/environment.hpp"
#include "check/laws/laws.hpp"

namespace weft::conformance {
namespace {

Conditions on_threads(const Examination& exam, int threads) {
  Conditions conditions = exam.plain;
  conditions.placement.threads = threads;
  return conditions;
}

std::string digest_of_plain_run(const Examination& exam) {
  const Baseline& baseline = exam.baselines[0];
  return digest_of(baseline.recording.snapshots, exam.tolerance_for(baseline, 0));
}

/// One instance runs the job again and again, with other runs in between that might leave a trace.
void check_one_instance(const Examination& exam, const Baseline& baseline) {
  const Sample& sample = baseline.sample;
  fill_new_memory(exam.plain.fill);
  Recorder recorder(exam.subject.registry, sample, exam.plain.placement);
  const auto run_after = [&](const std::string& before, const Sample& other,
                             const Conditions& first) {
    const std::string how = concat("on one instance, after ", before);
    announce(sample.label + how);
    try {
      recorder.record(other, first);
    } catch (const InputError&) {
      if (&other == &sample) throw;
    }
    const Recording again = prefixing_errors(concat(sample.label, how, ": "),
                                             [&] { return recorder.record(sample, exam.plain); });
    exam.compare(baseline, baseline.recording.snapshots, again.snapshots, how);
  };
  Conditions abandoned = exam.plain;
  abandoned.most_steps = (baseline.recording.steps() + 1) / 2;
  if (!sample.inputs.empty())
    run_after("a run on other inputs", with_other_inputs(sample), abandoned);
  run_after("a whole run", sample, exam.plain);
  run_after("a run that was abandoned", sample, abandoned);
  for (const Baseline& other : exam.baselines) {
    if (&other != &baseline && &baseline == &exam.baselines[0])
      run_after("a variant of the job", other.sample, abandoned);
  }
}

}  // namespace

void check_threads(const Examination& exam) {
  const Backend& backend = exam.subject.backend;
  std::set<int> counts;
  for (const int wanted : {2, 3, 4, 7, 8, 16, exam.subject.placement.threads})
    counts.insert(backend.threads(wanted));
  counts.erase(1);
  if (counts.empty())
    throw Unsupported(concat("the backend '", backend.name(), "' has one thread"));
  for (const int count : counts) {
    for (const Baseline& baseline : exam.baselines)
      exam.expect_same(baseline, on_threads(exam, count), concat("on ", count, " threads"));
  }
  exam.subject.remark("1, " + join(counts));
}

void check_ranks(const Examination& exam) {
  const std::shared_ptr<Communicator>& launched = exam.subject.placement.communicator;
  std::vector<int> taken{1};
  std::string refusal;
  for (const int count :
       launched->ranks() > 1 ? std::vector{launched->ranks()} : std::vector{2, 3, 4, 7}) {
    Conditions conditions = exam.plain;
    conditions.placement.communicator = launched;
    conditions.thread_ranks = launched->ranks() > 1 ? 1 : count;
    const std::string how = concat("on ", count, " ranks",
                                   is_environment(exam.info) ? ", each with its own 'first'" : "");
    try {
      for (const Baseline& baseline : exam.baselines) exam.expect_same(baseline, conditions, how);
      taken.push_back(count);
    } catch (const InputError& failure) {
      if (launched->ranks() > 1) throw;  // The other ranks may be waiting for this one.
      if (refusal.empty()) refusal = concat("it refuses to run ", failure.what());
    }
  }
  if (taken.size() == 1) throw Unsupported(refusal);
  exam.subject.remark(join(taken) + (launched->ranks() > 1 ? "" : ", as threads"));
  if (!refusal.empty()) exam.subject.remark(refusal);
}

void check_backends(const Examination& exam) {
  const Registry& registry = exam.subject.registry;
  const std::string& operation = exam.info.name;
  const std::string& plugin = registry.provider(operation, exam.subject.backend)->index().name;
  std::vector<std::string> tried{exam.subject.backend.name()}, untried;
  for (const auto& backend : registry.backends()) {
    const PluginLibrary* library = registry.provider(operation, *backend);
    if (backend.get() == &exam.subject.backend || library == nullptr ||
        library->index().name != plugin)
      continue;
    if (!backend->probe().usable || !backend->acquire(0).empty()) {
      untried.push_back(backend->name() + " cannot run here");
      continue;
    }
    const Allowance allowance(registry, *backend, operation, WEFT_LAW_BACKENDS);
    if (!allowance.exemption.empty()) {
      untried.push_back(concat("it is exempt on ", backend->name(), ": ", allowance.exemption));
      continue;
    }
    Conditions conditions = exam.plain;
    conditions.placement.backend = backend->name();
    conditions.placement.device.reset();
    for (const Baseline& baseline : exam.baselines)
      exam.expect_same(baseline, conditions, "on " + backend->name(), allowance.tolerance);
    tried.push_back(backend->name());
  }
  if (tried.size() == 1)
    throw Unsupported(untried.empty() ? "it runs only on " + tried[0] : join(untried, "; "));
  exam.subject.remark(join(tried));
  for (const std::string& reason : untried) exam.subject.remark(reason);
}

void check_second_run(const Examination& exam) {
  // A seed that comes from time() changes only once a second, and that clock lags by a few ticks.
  using namespace std::chrono;
  const auto next_second = ceil<seconds>(system_clock::now()) + milliseconds(20);
  const Allowance threads = exam.allowance_for(WEFT_LAW_THREADS);
  for (const Baseline& baseline : exam.baselines) {
    exam.expect_same(baseline, exam.plain, "on a new instance");
    // As floats, these bytes make NaNs and twelves. A comparison or a maximum may hide a NaN.
    for (const int fill : {0xFF, 0x41}) {
      Conditions dirty = exam.plain;
      dirty.fill = fill;
      exam.expect_same(baseline, dirty, "with rubbish in uninitialised memory");
    }
    check_one_instance(exam, baseline);

    // Where the result may depend on the number of threads, only this shows a race.
    if (threads.tolerance == 0 && threads.exemption.empty()) continue;
    const std::string how = "twice on 3 threads";
    const Recording first = exam.run(baseline, on_threads(exam, 3), how);
    exam.compare(baseline, first.snapshots, exam.run(baseline, on_threads(exam, 3), how).snapshots,
                 how);
  }
  if (exam.baselines[0].sample.is_made_up) return;
  std::this_thread::sleep_until(next_second);
  exam.expect_same(exam.baselines[0], exam.plain, "on a new instance, a second later");
  if (exam.tolerance_for(exam.baselines[0], 0).share == 0)
    throw ContinueInNewProcess(digest_of_plain_run(exam));
}

void check_second_process(const Subject& subject, const OperationInfo& info,
                          const SampleReader& read) {
  const Conditions plain{.placement = plain_placement(subject), .most_steps = 2};
  const Sample job = read(plain.placement);
  const bool has_inputs = !job.inputs.empty() && !is_environment(info);
  const std::string how =
      has_inputs ? "in a new process, after a run on other inputs" : "in a new process";
  announce(how);
  try {
    if (has_inputs) record(subject.registry, with_other_inputs(job), plain);
  } catch (const InputError& refusal) {
    subject.remark(concat("it refuses other inputs: ", refusal.what()));
  }
  const Examination exam(subject, info, read, WEFT_LAW_REPEAT);
  expect(digest_of_plain_run(exam) == subject.handed_over, how,
         ": the result differs; look for a static variable, or a seed from the process");
}

void check_strides(const Examination& exam) {
  if (exam.baselines[0].sample.inputs.empty()) {
    throw Unsupported(is_environment(exam.info) ? "an environment's actions are dense"
                                                : "the job has no inputs");
  }
  using enum test::Strides;
  for (const auto& [strides, how] : {std::pair{padded, "with a gap after each row"},
                                     {gaps, "with a gap after each element"},
                                     {transposed, "in column-major order"},
                                     {flipped, "with the last row first"},
                                     {reversed, "with all strides negative"}}) {
    Conditions conditions = exam.plain;
    conditions.strides = strides;
    for (const Baseline& baseline : exam.baselines) exam.expect_same(baseline, conditions, how);
  }
}

}  // namespace weft::conformance
