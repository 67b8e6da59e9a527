// A report as a table of values: for JSON, for the record of an output, and for the other ranks.
#pragma once

#include <weft/communicator.hpp>
#include <weft/io/report.hpp>

namespace weft::io {

Options table_of(const Report& report);
Options table_of(const InputRecord& input);

/// The inverses of table_of(). They leave out what the table lacks, or has with another type.
Report report_from(const Options& table);
std::vector<InputRecord> inputs_from(const Options& table);

/// The reports for one file of a batch, or for one combination of a sweep.
struct ItemReports {
  Index item;
  std::vector<Report> reports;
};

/// Those of all other ranks. Every rank must call it.
std::vector<ItemReports> reports_of_other_ranks(Communicator& ranks,
                                                const std::vector<ItemReports>& own);

}  // namespace weft::io
