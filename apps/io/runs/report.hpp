// The parts of reporting that only Weft's own programs need.
#pragma once

#include <weft/communicator.hpp>
#include <weft/io/report.hpp>

namespace weft::io {

/// A metric for a person to read, such as "iterations 5" or "memory 1.78 MB".
std::string describe_metric(const Metric& metric);

/// The reports of all ranks, in the order of the ranks. Every rank must call it.
std::vector<Report> gather_reports(Communicator& ranks, const std::vector<Report>& own);

}  // namespace weft::io
