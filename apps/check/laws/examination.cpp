#include "check/laws/examination.hpp"

#include <weft/stopwatch.hpp>

#include <cstdlib>

#include "check/child.hpp"
#include "check/laws/environment.hpp"

namespace weft::conformance {
namespace {

/// Some forty runs follow, and all must end within the time limit.
constexpr double most_made_up_seconds = 1;

/// A run that takes more steps than this, where a plain run takes `plain`, may never end.
Index step_limit(const Recording& plain) { return 20 * plain.steps() + 100; }

Baseline run_plainly(const Subject& subject, Sample sample, std::optional<Index> most_steps = {}) {
  announce(sample.label + "in a plain run");
  Conditions plain{.placement = plain_placement(subject), .most_steps = most_steps};
  // The ranks of a launcher might not agree on whether a run has taken too long.
  if (sample.is_made_up && subject.placement.communicator->ranks() == 1)
    plain.most_seconds = most_made_up_seconds;
  fill_new_memory(plain.fill);
  if (is_environment(*sample.info)) sample = with_batch(subject.registry, sample, plain.placement);
  const Stopwatch stopwatch;
  return {sample, record(subject.registry, sample, plain), stopwatch.seconds()};
}

Baseline run_config(const Subject& subject, const OperationInfo& info,
                    const SampleReader& read) try {
  return run_plainly(subject, read(plain_placement(subject)));
} catch (const InputError& failure) {
  throw RefusedConfig(concat('\'', info.name, "' cannot run its config: ", failure.what()));
}

Baseline first_accepted(const Subject& subject, const std::vector<Sample>& samples) {
  std::string refusal;
  for (const Sample& sample : samples) {
    try {
      return run_plainly(subject, sample);
    } catch (const InputError& failure) {
      if (refusal.empty()) refusal = failure.what();
    }
  }
  throw NeedsConfig("it refuses a made-up job: " + refusal);
}

}  // namespace

Allowance::Allowance(const Registry& registry, const Backend& backend, const std::string& operation,
                     int law) {
  const auto* laws = extension_of<weft_laws>(
      registry.provider(operation, backend)->table_of(operation), WEFT_EXTENSION_LAWS);
  if (laws == nullptr) return;
  varying_metrics = abi::texts_of(laws->varying_metrics);
  for (const weft_allowance* allowance : abi::items_of(laws->allowances)) {
    if (allowance->law != law) continue;
    tolerance = std::max(tolerance, allowance->tolerance);
    if (exemption.empty()) exemption = abi::text_of(allowance->exemption);
  }
}

Placement plain_placement(const Subject& subject) {
  Placement placement = subject.placement;
  placement.backend = subject.backend.name();
  placement.threads = 1;
  placement.communicator = std::make_shared<SingleProcess>();
  return placement;
}

std::vector<Baseline> run_baselines(const Subject& subject, const OperationInfo& info,
                                    const SampleReader& read) {
  setenv("WEFT_SHUFFLE_ROWS", "1", 1);
  if (is_environment(info) && !missing_declaration(info).empty())
    throw Unsupported("it lacks " + missing_declaration(info));
  std::vector baselines{read ? run_config(subject, info, read)
                             : first_accepted(subject, made_up_samples(info))};
  if (is_environment(info)) return baselines;
  for (const Sample& variant : variants_of(baselines[0].sample)) {
    try {
      const Index limit = step_limit(baselines[0].recording);
      Baseline baseline = run_plainly(subject, variant, limit);
      if (baseline.recording.steps() < limit) baselines.push_back(std::move(baseline));
    } catch (const Error&) {
      continue;  // The operation need not take a variant.
    }
  }
  return baselines;
}

Examination::Examination(const Subject& on, const OperationInfo& operation,
                         const SampleReader& read, int law)
    : subject(on),
      info(operation),
      plain{plain_placement(on)},
      law_(law),
      allowance_(allowance_for(law)) {
  if (!allowance_.exemption.empty()) throw Unsupported("it is exempt: " + allowance_.exemption);
  try {
    baselines = run_baselines(subject, info, read);
  } catch (const NeedsConfig&) {
    throw Unsupported("it needs a --config");
  } catch (const RefusedConfig&) {
    throw;
  } catch (const Unsupported&) {
    throw;
  } catch (const Error&) {
    throw Unsupported("its plain run fails");
  }
  if (allowance_.tolerance > 0) subject.remark(concat("within ", allowance_.tolerance));
}

Recording Examination::run(const Baseline& baseline, const Conditions& conditions,
                           const std::string& how) const {
  announce(baseline.sample.label + how);
  Conditions limited = conditions;
  const Index limit = step_limit(baseline.recording);
  if (!limited.most_steps) limited.most_steps = limit;
  return prefixing_errors(concat(baseline.sample.label, how, ": "), [&] {
    Recording recording = record(subject.registry, baseline.sample, limited);
    expect(conditions.most_steps || recording.steps() < limit, "it is not done after ", limit,
           " steps, and a plain run takes ", baseline.recording.steps());
    return recording;
  });
}

Tolerance Examination::tolerance_for(const Baseline& baseline, double least) const {
  return {std::max({least, allowance_.tolerance, allowance_for(WEFT_LAW_REPEAT).tolerance}),
          baseline.recording.largest_metrics, allowance_.varying_metrics};
}

void Examination::compare(const Baseline& baseline, std::span<const Snapshot> expected,
                          std::span<const Snapshot> found, const std::string& how,
                          double tolerance) const {
  const Tolerance allowed = tolerance_for(baseline, tolerance);
  const std::string text = difference(expected, found, allowed);
  if (text.empty()) return;
  if (law_ != WEFT_LAW_REPEAT) {
    const Recording again = run(baseline, plain, "in a second plain run");
    if (!difference(baseline.recording.snapshots, again.snapshots, allowed).empty())
      throw Unsupported("two plain runs already differ");
  }
  throw Error(concat(baseline.sample.label, how, ": ", text));
}

void Examination::expect_same(const Baseline& baseline, const Conditions& conditions,
                              const std::string& how, double tolerance) const {
  const Recording found = run(baseline, conditions, how);
  if (conditions.placement.communicator->rank() == 0)
    compare(baseline, baseline.recording.snapshots, found.snapshots, how, tolerance);
}

}  // namespace weft::conformance
