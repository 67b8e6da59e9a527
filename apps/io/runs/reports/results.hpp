// Collects the reports of a whole run, for its caller and for --report.
#pragma once

#include <map>

#include "runs/reports/report_file.hpp"
#include "runs/session.hpp"

namespace weft::io {

class Results {
 public:
  /// `options` and `only` are as for ReportFile.
  Results(const RunControls& controls, const std::function<Options()>& options,
          const std::string& only, Session& session);
  Results(const Results&) = delete;
  Results& operator=(const Results&) = delete;
  ~Results();

  /// Call it once the report's path is known not to be an input or an output of the run.
  void trust_path() { is_path_trusted_ = true; }

  void add(Index item, std::vector<Report> reports);

  /// Writes the report, and returns those that the host keeps, in the order of their items.
  std::vector<Report> finish();

  /// Writes the report of a run that has ended with that exception. A refusal changes no file.
  void fail(const std::exception& failure) noexcept;

 private:
  void write_unfinished(Status status, const std::string& error) noexcept;

  Session& session_;
  std::optional<std::filesystem::path> path_;
  std::optional<ReportFile> file_;
  std::atomic<bool> is_path_trusted_ = false;
  Status status_;
  std::multimap<Index, Report> kept_;
  std::vector<std::pair<Index, Report>> unfinished_;  // They get the status that the run ends with.
};

}  // namespace weft::io
