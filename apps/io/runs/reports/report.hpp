// The parts of reporting that only Weft's own programs need.
#pragma once

#include <weft/io/report.hpp>

namespace weft::io {

/// Puts into the report what the operation has asked of a GPU since its last start(). A metric of
/// the operation's own keeps its name.
void set_device_usage(Report& report, const Operation& operation);

/// Takes the metrics of a frame into the totals of a run: some add up, and the others are replaced.
void add_to_totals(std::vector<Metric>& totals, const std::vector<Metric>& metrics);

/// Such as "ppo on omp, 2 threads".
std::string place_of(const Report& report);

/// The report of the step that an exception has ended. A step's status is `interrupted` until it is
/// done. If no step was under way, this adds a report.
Report& unfinished_report(std::vector<Report>& reports);

void mark_failed(Report& report, const std::exception& failure);

}  // namespace weft::io
