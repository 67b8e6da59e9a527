// The record of how an output was made, by which --resume knows that a step need not run again.
//
// The record of FOLDER/NAME is FOLDER/.weft-done/NAME. No two outputs share a record, so shards and
// ranks need no lock. It is written before the output gets its name, and counts only if the output
// then matches it. docs/records.md has the format.
#pragma once

#include "runs/records/dependencies.hpp"
#include "runs/run_context.hpp"

namespace weft::io {

inline constexpr const char* records_folder_name = ".weft-done";

std::filesystem::path record_path(const std::filesystem::path& output);

/// Writes a file at such a path, or throws std::system_error. A reader may see it half written.
void store_record(const std::filesystem::path& file, const std::string& text,
                  bool is_synced = false);

/// The files of a step that get records. Its table stands for a folder of frames.
std::vector<std::filesystem::path> recorded_outputs(const Step& step);

/// Writes the records of one run of a step. Only rank 0 has one.
class OutputRecorder {
 public:
  /// Takes the inputs' fingerprints, so it must be made before the step reads them.
  OutputRecorder(const RunContext& run, const std::vector<Step>& steps, std::size_t step,
                 Session& session);

  /// `content` is the complete file that is about to be renamed to `output`, or has been.
  void record(const std::filesystem::path& output, const std::filesystem::path& content,
              const Report& report, const Options& curves = {}) const;
  /// For a step that has no output, and has a place for its record all the same.
  void record_step(const Report& report) const;

 private:
  void write(const std::filesystem::path& output, const std::string& output_line,
             const Report& report, const Options& curves) const;

  const RunContext& run_;
  const Step& step_;
  Session& session_;
  std::vector<StepInput> inputs_;
  std::string origin_line_;  // For people: the options of the step, and of those that feed it.
  std::optional<std::string> input_lines_ = "";  // Unset if an input is no regular file.
};

/// Whether the step's outputs get records. A run of one step needs them only with --resume, and
/// even then not for a folder that has a checkpoint.
bool keeps_records(const RunContext& run, const Step& step);

/// The report of the earlier run that has made the step's outputs, if they are all still there and
/// its inputs and options have not changed since.
std::optional<Report> earlier_report(const RunContext& run, const std::vector<Step>& steps,
                                     std::size_t step);

/// Whether one of the steps from `input.step` on has replaced that input by its own output.
bool has_been_replaced(const RunContext& run, const std::vector<Step>& steps,
                       const StepInput& input);

/// The curves in the record of a step's folder: for each port, its arrays by name.
Options recorded_curves(const Step& step);

}  // namespace weft::io
