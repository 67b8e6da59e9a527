// The parts of reporting that only Weft's own programs need.
#pragma once

#include <weft/communicator.hpp>
#include <weft/io/report.hpp>

namespace weft::io {

/// Puts into the report what the operation has asked of a GPU since its last start(). A metric of
/// the operation's own keeps its name.
void set_device_usage(Report& report, const Operation& operation);

/// A metric for a person to read, such as "iterations 5" or "memory 1.78 MB".
std::string describe_metric(const Metric& metric);

/// The reports of all ranks, in the order of the ranks. Every rank must call it.
std::vector<Report> gather_reports(Communicator& ranks, const std::vector<Report>& own);

}  // namespace weft::io
