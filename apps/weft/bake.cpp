#include "bake.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include <iostream>
#include <sstream>

#include "checkpoint.hpp"
#include "common/agreement.hpp"
#include "formats/csv.hpp"
#include "formats/png.hpp"
#include "frame_files.hpp"
#include "wording.hpp"

namespace weft::cli {
namespace {

/// The header, and the rows up to that frame.
std::string rows_up_to(const std::string& table, Index frame) {
  std::istringstream lines(table);
  std::string kept;
  for (std::string line;
       std::getline(lines, line) && (kept.empty() || std::atoll(line.c_str()) <= frame);)
    kept += line + '\n';
  return kept;
}

class Bake {
 public:
  Bake(Operation& operation, const OperationInfo& info, const Settings& settings,
       Communicator& ranks, Console& console)
      : operation_(operation),
        info_(info),
        ranks_(ranks),
        console_(console),
        words_(wording_for(info)),
        folder_(settings.path("output").value_or(""), words_.table, ranks) {
    for (const PortInfo& port : info.ports) {
      if (port.series == Series::latest) latest_.push_back(port);
      operation.data(port.name).is_wanted = is_written(port, settings);
      if (is_written(port, settings)) {
        series_.push_back(port);
        if (ranks.rank() == 0) require_encoder(port);
      }
      if (port.kind == PortKind::checkpoint)
        (port.role == PortRole::output ? state_out_ : state_in_) = port.name;
    }
    if (state_out_.empty()) return;
    interval_ = settings.value("checkpoint-every").get<Index>();
    if (settings.value("resume").get<bool>()) resume();
  }

  /// Returns the seconds that the operation took.
  double run() {
    table_ = earlier_rows_;
    totals_.clear();
    seconds_ = 0;
    timed([&] { operation_.start(); });
    if (!saved_ && last_frame_ < 0 && has_checkpoint()) {
      console_.log(LogLevel::warning,
                   concat("the ", words_.run, " in ", formats::quote(folder_.path()),
                          " is being replaced; --resume would go on from it"));
    }
    bool is_stopped = false;
    for (Progress progress; !progress.done && !is_stopped;) {
      progress = step();
      console_.draw_bar(info_.name, progress.fraction, progress.metrics);
      // A run that was already at its end.
      if (progress.done && !progress.frame && totals_.empty()) totals_ = progress.metrics;
      if (!progress.frame) continue;
      is_stopped = console_.agree_on_interrupt();
      write_frame(*progress.frame, progress.metrics, progress.done || is_stopped);
    }
    finish();
    if (is_stopped && !state_out_.empty()) {
      console_.log(LogLevel::note,
                   concat(words_.frame, ' ', last_frame_, " is saved; --resume goes on from it"));
      console_.flush();
    }
    Console::check_interrupt();
    return seconds_;
  }

  [[nodiscard]] const std::vector<Metric>& totals() const { return totals_; }

  void print_summary() const {
    const std::string folder = folder_.path().lexically_normal().string();
    if (last_frame_ < first_frame()) {
      std::cout << concat(folder, " already has ", words_.frame, "s up to ", first_frame() - 1,
                          '\n');
      return;
    }
    std::vector<std::string> written;
    if (!series_.empty() || latest_.empty())
      written.push_back(concat(words_.frame, "s ", first_frame(), " to ", last_frame_));
    for (const PortInfo& port : latest_) written.push_back(frame_name(port, last_frame_));
    if (!latest_.empty()) written.emplace_back(words_.table);
    std::cout << "wrote " << join(written) << " in " << folder << '\n';
  }

 private:
  template <class Work>
  void timed(const Work& work) {
    const Stopwatch stopwatch;
    work();
    seconds_ += stopwatch.seconds();
  }

  /// The frames before a failure show what led to it. Of several ranks, only one may know of it.
  Progress step() {
    Progress progress;
    try {
      timed([&] { progress = operation_.step(); });
    } catch (const Error&) {
      if (ranks_.ranks() == 1) finish();
      throw;
    }
    return progress;
  }

  void finish() {
    folder_.finish();
    if (ranks_.rank() == 0) animate();
    barrier(ranks_);
  }

  [[nodiscard]] bool has_checkpoint() const {
    return std::filesystem::exists(folder_.path() / Checkpoint::file_name);
  }
  [[nodiscard]] Index first_frame() const { return saved_ ? saved_->frame + 1 : 0; }

  void resume() {
    if (broadcast(ranks_, has_checkpoint() ? "yes" : "").empty()) {
      console_.log(LogLevel::note,
                   concat(formats::quote(folder_.path()),
                          " has no checkpoint, so this starts from ", words_.frame, " 0"));
      return;
    }
    const Checkpoint& saved =
        saved_.emplace(Checkpoint::read(folder_.path() / Checkpoint::file_name, ranks_));
    if (saved.operation != info_.name)
      throw InputError(
          concat("the checkpoint is from '", saved.operation, "'; choose another folder"));
    operation_.data(state_in_) = saved.state;
    if (ranks_.rank() == 0 && std::filesystem::exists(folder_.path() / words_.table)) {
      earlier_rows_ = rows_up_to(formats::read_file(folder_.path() / words_.table), saved.frame);
    }
  }

  // The checkpoint comes last, so that it never tells of a frame that is not there.
  void write_frame(Index frame, const std::vector<Metric>& metrics, bool is_last) {
    const bool is_due = is_last || frame == 0 || (interval_ > 0 && frame % interval_ == 0);
    const bool saves = is_due && !state_out_.empty();
    std::vector<PortInfo> written = series_;
    if (is_due) written.insert(written.end(), latest_.begin(), latest_.end());
    for (const PortInfo& port : latest_) operation_.data(port.name).is_wanted = is_due;
    if (!state_out_.empty()) operation_.data(state_out_).is_wanted = saves;
    timed([&] { operation_.publish(); });
    add_row(frame, metrics);

    std::vector<SharedFile> files;
    files.reserve(written.size() + 2);
    for (const PortInfo& port : written) {
      if (const Data& data = operation_.data(port.name))
        files.push_back(frame_file(port, frame, data, ranks_));
    }
    files.emplace_back(SharedFile{words_.table}).append(ranks_, table_);
    if (saves)
      files.push_back(Checkpoint{info_.name, frame, operation_.data(state_out_)}.file(ranks_));
    folder_.write(std::move(files));
    if (saves && ranks_.ranks() > 1) folder_.finish();  // Ranks that fail cannot give it its name.
    last_frame_ = frame;
  }

  void add_row(Index frame, const std::vector<Metric>& metrics) {
    std::vector<std::string> header{words_.frame};
    std::vector<std::string> row{std::to_string(frame)};
    totals_.resize(metrics.size());
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const auto& [name, value, adds_up, is_live] = metrics[i];
      header.push_back(name);
      row.push_back(formats::csv_number(value));
      totals_[i] = {name, value + (adds_up ? totals_[i].value : 0)};
    }
    table_ += (table_.empty() ? formats::csv_line(header) : "") + formats::csv_line(row);
  }

  /// From the files, as some may be an earlier run's.
  void animate() const {
    for (const PortInfo& port : series_) {
      if (port.kind != PortKind::image || last_frame_ < 0) continue;
      std::vector<std::string> frames;
      for (Index frame = 0; frame <= last_frame_; ++frame) {
        const std::filesystem::path path = folder_.path() / frame_name(port, frame);
        if (std::filesystem::exists(path)) frames.push_back(formats::read_file(path));
      }
      const auto* fps = find_item<double>(operation_.data(port.name).attributes, "fps");
      formats::OutputFile(folder_.path() / (port.name + ".apng"))
          .write([&](const formats::Sink& sink) {
            formats::encode_apng(frames, fps != nullptr ? *fps : 30, sink);
          });
    }
  }

  Operation& operation_;
  const OperationInfo& info_;
  Communicator& ranks_;
  Console& console_;
  Wording words_;
  Folder folder_;
  std::vector<PortInfo> series_;  // Those that are written at each frame.
  std::vector<PortInfo> latest_;
  std::string state_in_, state_out_;  // Ports.
  Index interval_ = 0;
  std::optional<Checkpoint> saved_;

  std::string earlier_rows_, table_;
  std::vector<Metric> totals_;
  double seconds_ = 0;
  Index last_frame_ = -1;
};

}  // namespace

bool is_written(const PortInfo& port, const Settings& settings) {
  return port.series != Series::none && port.series != Series::latest &&
         std::ranges::count(settings.value("write").get<Value::List>(), Value(port.name)) > 0;
}

void bake(Operation& operation, const OperationInfo& info, const Settings& settings,
          Communicator& ranks, Report& report, Console& console) {
  for (const OptionInfo& option : folder_options(info)) {
    if (!option.required) agree_on_value(ranks, "--" + option.name, settings.value(option.name));
  }
  Bake frames(operation, info, settings, ranks, console);
  std::vector<double> seconds(settings.value("repeat").get<Index>());
  for (double& run : seconds) run = frames.run();
  report.seconds = median(seconds);
  report.metrics = frames.totals();
  console.flush();
  frames.print_summary();
}

}  // namespace weft::cli
