#include "runs/folders/event_log.hpp"

#include <weft/gather.hpp>

#include <charconv>
#include <cmath>
#include <ctime>

#include "formats/protobuf/tensorboard.hpp"

namespace weft::io {
namespace {

constexpr std::string_view event_file_prefix = "events.out.tfevents.";

std::string event_file_name(Index time) { return concat(event_file_prefix, time, ".weft"); }

/// The time in an event file's name, in seconds since 1970; 0 for any other name.
Index time_in_event_name(const std::string& name) {
  std::uint32_t time = 0;
  if (name.starts_with(event_file_prefix))
    std::from_chars(name.data() + event_file_prefix.size(), name.data() + name.size(), time);
  return name == event_file_name(time) ? time : 0;
}

}  // namespace

bool is_event_file_name(const std::string& name) { return time_in_event_name(name) > 0; }

EventLog::EventLog(const std::filesystem::path& folder, Communicator& ranks)
    : ranks_(ranks), content_(formats::event_file_header()) {
  Index latest = 0;
  for (const std::string& name : names_in(folder))
    latest = std::max(latest, time_in_event_name(name));
  has_earlier_files_ = latest > 0;
  path_ =
      folder / broadcast(ranks, event_file_name(std::max<Index>(std::time(nullptr), latest + 1)));
}

// TensorBoard's fast reader ignores starts. It discards a metric's later points only when it reads
// an earlier one, so the last row is repeated whole, with its NaNs.
void EventLog::start_from(const FrameTable& table, Index last_frame) {
  has_started_ = false;
  for (Index frame = 0; frame < last_frame && !has_earlier_files_; ++frame)
    add(frame, table.row(frame));
  add_points(last_frame, table.row(last_frame));
}

void EventLog::add(Index frame, std::vector<Metric> metrics) {
  std::erase_if(metrics, [](const Metric& metric) { return std::isnan(metric.value); });
  add_points(frame, std::move(metrics));
}

void EventLog::add_points(Index frame, std::vector<Metric> metrics) {
  if (metrics.empty() || ranks_.rank() > 0) return;
  Index step = frame;
  if (const auto steps = std::ranges::find(metrics, "steps", &Metric::name);
      steps != metrics.end()) {
    step = std::llround(steps->value);
    metrics.erase(steps);
  }
  if (!std::exchange(has_started_, true)) content_ += formats::start_event(step);
  content_ += formats::scalars_event(step, metrics);
}

SharedFile EventLog::file() {
  SharedFile file{path_.filename()};
  std::error_code ignored;
  if (written_ > 0 && std::filesystem::file_size(path_, ignored) == written_) {
    file.is_appended = true;
    file.is_synced = false;  // --resume does not read it.
    file.size = static_cast<Index>(written_);
  }
  file.append(ranks_, content_.substr(file.size));
  written_ = content_.size();
  return file;
}

}  // namespace weft::io
