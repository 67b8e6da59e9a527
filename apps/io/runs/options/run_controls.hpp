// The values of the options that steer a whole run.
#pragma once

#include "runs/options/settings.hpp"

namespace weft::io {

enum class Verbosity : std::uint8_t { quiet, normal, verbose };

/// Every `count`th item of a batch or a sweep, from `first`, which counts from 0.
struct Shard {
  Index first = 0, count = 1;
};

struct RunControls {
  bool resumes = false;
  bool is_dry = false;
  std::optional<std::filesystem::path> input_list{};
  std::optional<Shard> shard{};
  std::optional<int> jobs{};
  std::optional<double> time_limit{};  ///< In seconds.
  Verbosity verbosity = Verbosity::normal;
  std::optional<std::filesystem::path> report_file{};
  bool reports_to_stdout = false;

  [[nodiscard]] bool has_report() const { return report_file || reports_to_stdout; }
};

/// Reads resolved settings. `operation` is null for a pipeline. Throws InputError.
RunControls controls_from(const Settings& settings, const OperationInfo* operation);

}  // namespace weft::io
