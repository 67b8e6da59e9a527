// What all the steps, files and combinations of one run share.
#pragma once

#include <weft/io/report.hpp>
#include <weft/registry.hpp>

#include <functional>

#include "runs/options/run_controls.hpp"
#include "runs/records/fingerprint.hpp"

namespace weft::io {

struct RunContext {
  const Registry& registry;
  const Settings& whole;  ///< The host's options for the whole run.
  Fingerprints& fingerprints;
  RunControls controls;
  /// Whether the run has several steps or items. Each output then gets a record, and --resume
  /// starts again on a folder whose inputs or options have changed.
  bool has_parts = false;
  bool has_items = false;  ///< Whether it is a batch or a sweep.
  /// Whether the reports of the steps that --resume passes over need their metrics.
  bool needs_metrics = true;
  /// A combination of a sweep leaves it to the sweep to pass its reports on. It has all its
  /// options, and takes none from a checkpoint.
  bool is_in_sweep = false;
  /// Is called once no two paths of the run can collide.
  std::function<void()> after_path_checks{};
  /// Is called before each output gets its record.
  std::function<void()> before_writing{};
};

/// Takes the reports for one file or combination, or for the whole of any other run as item 0.
using ReportSink = std::function<void(Index item, std::vector<Report> reports)>;

}  // namespace weft::io
