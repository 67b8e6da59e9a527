#include "runs/reports/results.hpp"

#include "runs/reports/report.hpp"

namespace weft::io {
namespace {

bool is_absent_or_report(const std::filesystem::path& file) {
  constexpr std::string_view report_start = "{\n  \"version\": ";
  return report_start.starts_with(formats::read_start(file, report_start.size()));
}

}  // namespace

Results::Results(const RunControls& controls, const std::function<Options()>& options,
                 const std::string& only, Session& session)
    : session_(session),
      path_(controls.report_file),
      status_(controls.is_dry ? Status::planned : Status::done) {
  if (!controls.has_report() || session.ranks().rank() > 0) return;
  if (controls.is_dry && path_) {
    const formats::OutputFile write_check(*path_);
    return;
  }
  if (controls.resumes && path_) formats::Leftovers().remove_for(*path_);
  file_.emplace(controls, options(), only);
  // A pipe may be what has kept the run from ending.
  if (std::error_code ignored; path_ && !std::filesystem::is_other(*path_, ignored))
    session.on_sudden_exit([this](Status status) { write_unfinished(status, ""); });
}

Results::~Results() { session_.on_sudden_exit({}); }

void Results::add(Index item, std::vector<Report> reports) {
  for (Report& report : reports) {
    if (report.status == Status::interrupted) {
      unfinished_.emplace_back(item, std::move(report));
      continue;
    }
    if (report.status == Status::failed) status_ = Status::failed;
    if (file_) file_->add(item, report);
    if (session_.keeps_reports() || report.status == Status::failed)
      kept_.emplace(item, std::move(report));
  }
}

std::vector<Report> Results::finish() {
  if (file_) file_->write(status_, "", 1);
  std::vector<Report> reports;
  reports.reserve(kept_.size());
  while (!kept_.empty()) reports.push_back(std::move(kept_.extract(kept_.begin()).mapped()));
  return reports;
}

void Results::fail(const std::exception& failure) noexcept try {
  if (!file_ || (dynamic_cast<const InputError*>(&failure) != nullptr && path_)) return;
  const bool is_stop = dynamic_cast<const Stopped*>(&failure) != nullptr;
  const Status stop = dynamic_cast<const OutOfTime*>(&failure) != nullptr ? Status::out_of_time
                                                                          : Status::interrupted;
  for (auto& [item, report] : unfinished_) {
    report.status = stop;
    if (!is_stop) mark_failed(report, failure);
    file_->add(item, report);
  }
  write_unfinished(is_stop ? stop : Status::failed, is_stop ? "" : failure.what());
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run's own failure says more.
}

void Results::write_unfinished(Status status, const std::string& error) noexcept try {
  if (!file_ || (path_ && !is_path_trusted_ && !is_absent_or_report(*path_))) return;
  const GracePeriod for_the_disk(GracePeriod::Length::while_computing);
  const StopScope unstoppable({});
  file_->write(status, error, session_.progress_log()->fraction());
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run's own failure says more.
}

}  // namespace weft::io
