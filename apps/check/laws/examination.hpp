// What the cases for the laws share: a plain run of each sample, and what the operation declares.
#pragma once

#include <weft/extensions/laws.h>

#include "check/case.hpp"
#include "check/laws/comparison.hpp"

namespace weft::conformance {

/// What an operation declares about one law on one backend.
struct Allowance {
  Allowance(const Registry& registry, const Backend& backend, const std::string& operation,
            int law);

  double tolerance = 0;
  std::string exemption;  ///< Empty if the law applies.
  std::vector<std::string> varying_metrics;
};

/// A sample and its plain run: on one thread and one rank, with dense inputs and zeroed memory.
struct Baseline {
  Sample sample;
  Recording recording;
  double seconds = 0;
};

/// Reads the job of a config, or is empty if the inputs are to be made up.
using SampleReader = std::function<Sample(const Placement&)>;

/// The operation has refused every made-up job.
struct NeedsConfig : Unsupported {
  using Unsupported::Unsupported;
};

/// The placement of a plain run.
Placement plain_placement(const Subject& subject);

/// The first is the job itself, and the others are the variants that the operation takes. Throws
/// RefusedConfig or Error if the first fails, and Unsupported if no made-up job can be had.
std::vector<Baseline> run_baselines(const Subject& subject, const OperationInfo& info,
                                    const SampleReader& read);

class Examination {
 public:
  /// `law` is a WEFT_LAW_*, or 0 for one that takes no allowance. Throws Unsupported if the
  /// operation is exempt, or if its plain run fails, which is another case's failure.
  Examination(const Subject& subject, const OperationInfo& info, const SampleReader& read, int law);

  /// Runs the baseline's sample. `how` describes the conditions, and starts the message of a
  /// failure.
  [[nodiscard]] Recording run(const Baseline& baseline, const Conditions& conditions,
                              const std::string& how) const;

  /// Throws Error if the snapshots differ by more than the law's tolerance, or than `tolerance` if
  /// that is larger. Throws Unsupported instead if two plain runs already differ.
  void compare(const Baseline& baseline, std::span<const Snapshot> expected,
               std::span<const Snapshot> found, const std::string& how, double tolerance = 0) const;

  /// Runs the sample, and compares all of it with the plain run.
  void expect_same(const Baseline& baseline, const Conditions& conditions, const std::string& how,
                   double tolerance = 0) const;

  [[nodiscard]] Allowance allowance_for(int law) const {
    return {subject.registry, subject.backend, info.name, law};
  }
  [[nodiscard]] Tolerance tolerance_for(const Baseline& baseline, double least) const;

  const Subject& subject;
  const OperationInfo& info;
  const Conditions plain;
  std::vector<Baseline> baselines;

 private:
  int law_;
  Allowance allowance_;
};

}  // namespace weft::conformance
