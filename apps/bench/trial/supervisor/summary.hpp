// A trial's results for a person to read, in Markdown.
#pragma once

#include <ostream>

#include "bench/trial/supervisor/record.hpp"

namespace weft::trial {

/// One line that says how the task has ended.
void print_task(const Task& task, std::ostream& out);

/// A table, if the stage has rows.
void print_rows(const Stage& stage, std::ostream& out);

/// The machine, each stage's status, and the bounds that were missed.
void print_summary(const Record& record, std::ostream& out);

}  // namespace weft::trial
