// Runs a task's steps in their order, once or for each file of a batch.
#pragma once

#include "runs/batches/batch.hpp"
#include "runs/pipelines/task.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

/// The sink of every rank gets all of the reports, also if the run throws. Unless the task is a
/// batch, the caller passes the last one on to the session.
void run_task(RunContext run, const Task& task, Session& session, const ReportSink& sink);

/// Whether the task as a whole gets a run.toml. It does if it has a folder, unless that is the
/// folder of a step, which writes its own record.
bool has_own_record(const Task& task);

/// Whether one file stands in a pattern's place, in a folder that has a record. That record and a
/// sweep's table are for all files, and so stay as they are.
bool is_retry_in(const std::filesystem::path& folder, const std::optional<Batch>& batch);

}  // namespace weft::io
