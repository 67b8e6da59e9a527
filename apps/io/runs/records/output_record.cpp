#include "runs/records/output_record.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <charconv>

#include "files/files.hpp"
#include "formats/json/json.hpp"
#include "runs/folders/folder_terms.hpp"
#include "runs/folders/run_files.hpp"
#include "runs/records/recorded_options.hpp"
#include "runs/reports/report_table.hpp"

namespace weft::io {
namespace {

constexpr std::string_view output_record_heading = "weft-done 1";

std::string line_for(const Fingerprint& file) {
  return std::to_string(file.stamp.size) + ' ' + std::to_string(file.stamp.modified) + ' ' +
         std::to_string(file.stamp.changed) + ' ' + file.sha256 + '\n';
}

Fingerprint fingerprint_in(std::string_view line) {
  Fingerprint file{{.size = -1}};
  for (Index* number : {&file.stamp.size, &file.stamp.modified, &file.stamp.changed}) {
    const std::size_t end = std::min(line.find(' '), line.size());
    const char* first = std::to_address(line.begin());
    std::from_chars(first, first + end, *number);
    line.remove_prefix(std::min(end + 1, line.size()));
  }
  file.sha256 = line;
  return file;
}

struct OutputRecord {
  std::string digest;
  Fingerprint output;
  std::vector<Fingerprint> inputs{};
  std::string json{};
};

/// Empty if the file cannot be read. Resuming a batch is little more than this, so it makes as few
/// system calls as it can.
std::string load_record(const std::filesystem::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  std::string text;
  for (std::size_t wanted = 1024; descriptor >= 0; wanted *= 2) {
    const std::size_t size = text.size();
    text.resize(size + wanted);
    text.resize(size + std::max<ssize_t>(::read(descriptor, &text[size], wanted), 0));
    if (text.size() < size + wanted || text.size() > 64 << 20) break;
  }
  if (descriptor >= 0) close(descriptor);
  return text;
}

/// Nothing if there is no record, or if it is cut short or of another version.
std::optional<OutputRecord> read_output_record(const std::filesystem::path& output) {
  const std::string text = load_record(record_path(output));
  std::vector<std::string_view> lines;
  for (std::size_t start = 0, end = text.find('\n'); end != std::string::npos;
       start = end + 1, end = text.find('\n', start))
    lines.push_back(std::string_view(text).substr(start, end - start));
  if (lines.size() < 5 || lines[0] != output_record_heading || !lines.end()[-2].starts_with('{'))
    return std::nullopt;
  OutputRecord record{std::string(lines[1]), fingerprint_in(lines[2])};
  for (std::size_t i = 3; i + 2 < lines.size(); ++i)
    record.inputs.push_back(fingerprint_in(lines[i]));
  record.json = lines.back();
  return record;
}

Options table_in(const OutputRecord& record) try {
  return formats::parse_attributes(record.json);
} catch (const Error&) {
  return {};
}

/// JSON tables lose the order of their keys, so these are stored as lists of pairs.
Value::List as_pairs(const Options& table) {
  Value::List pairs;
  for (const auto& [name, value] : table)
    pairs.emplace_back(Value::List{
        name, value.type() == ValueType::table ? as_pairs(value.get<Options>()) : value});
  return pairs;
}

Options from_pairs(const Value::List* pairs) {
  Options table;
  for (const Value& item : pairs != nullptr ? *pairs : Value::List()) {
    const auto* pair = item.get_if<Value::List>();
    if (pair != nullptr && pair->size() == 2 && pair->front().type() == ValueType::text)
      table.emplace_back(pair->front().get<std::string>(), pair->back());
  }
  return table;
}

/// Renaming a file changes the time of its inode, so that does not count for an output.
bool is_recorded_output(const std::filesystem::path& output, const OutputRecord& record,
                        Fingerprints& fingerprints) {
  const std::optional<FileStamp> stamp = stamp_of(output);
  const FileStamp& then = record.output.stamp;
  return stamp && ((stamp->size == then.size && stamp->modified == then.modified) ||
                   fingerprints.has_content(output, record.output));
}

bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other) {
  std::error_code ignored;
  return std::filesystem::equivalent(one, other, ignored);
}

}  // namespace

// The old record is removed first, since it may be another user's.
void store_record(const std::filesystem::path& file, const std::string& text, bool is_synced) {
  mkdir(file.parent_path().c_str(), 0777);
  unlink(file.c_str());
  const int descriptor = open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  const bool is_written = descriptor >= 0 &&
                          ::write(descriptor, text.data(), text.size()) == std::ssize(text) &&
                          (!is_synced || fsync(descriptor) == 0);
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (!is_written) throw std::system_error(cause, std::generic_category());
}

std::filesystem::path record_path(const std::filesystem::path& output) {
  std::string path = output.native();
  return path.insert(path.rfind('/') + 1, std::string(records_folder_name) + '/');
}

std::vector<std::filesystem::path> recorded_outputs(const Step& step) {
  std::vector<std::filesystem::path> outputs;
  for (const std::string& key : step.written_keys()) {
    outputs.push_back(step.path(key));
    if (step.operation->bakes()) outputs.back() /= terms_for(*step.operation).table;
  }
  return outputs;
}

bool keeps_records(const RunContext& run, const Step& step) {
  const bool resumes_itself = step.operation->bakes() && has_checkpoint(*step.operation);
  return (run.has_parts || (run.controls.resumes && !resumes_itself)) &&
         (!step.record_name.empty() || !step.written_keys().empty());
}

OutputRecorder::OutputRecorder(const RunContext& run, const std::vector<Step>& steps,
                               std::size_t step, Session& session)
    : run_(run), step_(steps[step]), session_(session), inputs_(all_inputs_of(steps, step)) {
  Value::List sources;
  for (const std::size_t source : sources_of(steps, step)) {
    Options table{{"operation", steps[source].operation->name},
                  {"options", recorded_options(steps, source, path_as_used)}};
    if (!steps[source].name.empty()) table.emplace_back("name", steps[source].name);
    sources.emplace_back(std::move(table));
  }
  origin_line_ =
      formats::format_value(Options{{"version", WEFT_VERSION}, {"steps", sources}}) + '\n';
  for (const StepInput& input : inputs_) {
    const auto fingerprint = run.fingerprints.of(input.path, Hashing::if_small);
    if (!fingerprint) input_lines_.reset();
    if (fingerprint && input_lines_) *input_lines_ += line_for(*fingerprint);
  }
}

void OutputRecorder::record(const std::filesystem::path& output,
                            const std::filesystem::path& content, const Report& report,
                            const Options& curves) const {
  if (const auto fingerprint = Fingerprints().of(content, Hashing::if_small))
    write(output, line_for(*fingerprint), report, curves);
}

void OutputRecorder::record_step(const Report& report) const {
  if (step_.record_name.empty()) return;
  std::error_code ignored;
  std::filesystem::create_directories(step_.record_name.parent_path(), ignored);
  write(step_.record_name, "\n", report, {});
}

void OutputRecorder::write(const std::filesystem::path& output, const std::string& output_line,
                           const Report& report, const Options& curves) const {
  if (run_.before_writing) run_.before_writing();
  if (!input_lines_) return;
  Options table{{"backend", report.backend},
                {"threads", report.threads},
                {"ranks", report.ranks},
                {"seconds", report.seconds},
                {"curves", as_pairs(curves)}};
  Options metrics;
  for (const Metric& metric : report.metrics) {
    if (!metric.is_detail) metrics.emplace_back(metric.name, metric.value);
  }
  table.emplace_back("metrics", as_pairs(metrics));
  if (report.converged) table.emplace_back("converged", *report.converged);
  if (report.frame) table.emplace_back("frame", *report.frame);
  // If a power cut lost the record of a file that replaces its input, it would be processed twice.
  const bool is_in_place = std::ranges::any_of(
      inputs_, [&](const StepInput& input) { return is_same_file(input.path, output); });
  try {
    store_record(record_path(output),
                 concat(output_record_heading, '\n', step_.digest, '\n', output_line, *input_lines_,
                        origin_line_, formats::format_value(table), '\n'),
                 is_in_place);
  } catch (const std::system_error& failure) {
    session_.log(LogLevel::warning,
                 concat("cannot write ", formats::quote(record_path(output)), ": ",
                        failure.code().message(), "; --resume will do this work again"));
  }
}

bool has_been_replaced(const RunContext& run, const std::vector<Step>& steps,
                       const StepInput& input) {
  for (const Step& step : std::span(steps).subspan(input.step)) {
    for (const std::filesystem::path& output : recorded_outputs(step)) {
      if (!is_same_file(output, input.path)) continue;
      const auto record = read_output_record(output);
      return record && is_recorded_output(output, *record, run.fingerprints);
    }
  }
  return false;
}

std::optional<Report> earlier_report(const RunContext& run, const std::vector<Step>& steps,
                                     std::size_t step) {
  const Step& own = steps[step];
  std::vector<std::filesystem::path> outputs = recorded_outputs(own);
  const bool has_outputs = !outputs.empty();
  if (!has_outputs && !own.record_name.empty()) outputs.push_back(own.record_name);
  const std::vector<StepInput> inputs = all_inputs_of(steps, step);
  std::optional<OutputRecord> record;
  for (const std::filesystem::path& output : outputs) {
    record = read_output_record(output);
    if (!record || record->digest != own.digest || record->inputs.size() != inputs.size() ||
        (has_outputs && !is_recorded_output(output, *record, run.fingerprints)))
      return std::nullopt;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (stamp_of(inputs[i].path) != record->inputs[i].stamp &&
          !run.fingerprints.has_content(inputs[i].path, record->inputs[i]) &&
          !has_been_replaced(run, steps, inputs[i]))
        return std::nullopt;
    }
  }
  if (!record || (has_outputs && own.operation->bakes() && !has_listed_files(own.path("output"))))
    return std::nullopt;

  Report report;
  if (run.needs_metrics) {
    Options table = table_in(*record);
    table.emplace_back("metrics", from_pairs(find_item<Value::List>(table, "metrics")));
    report = report_from(table);
  }
  report.operation = own.operation->name;
  report.step = own.name;
  report.status = Status::up_to_date;
  report.fraction = 1;
  return report;
}

Options recorded_curves(const Step& step) {
  Options curves;
  for (const std::filesystem::path& output : recorded_outputs(step)) {
    if (const auto record = read_output_record(output))
      curves = from_pairs(find_item<Value::List>(table_in(*record), "curves"));
  }
  for (auto& [port, arrays] : curves) arrays = from_pairs(arrays.get_if<Value::List>());
  return curves;
}

}  // namespace weft::io
