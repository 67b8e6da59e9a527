#include "runs/folders/bake.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include "files/stop.hpp"
#include "runs/agreement.hpp"
#include "runs/checkpoints/checkpoint.hpp"
#include "runs/checkpoints/resume.hpp"
#include "runs/folders/folder_terms.hpp"
#include "runs/folders/frame_files.hpp"
#include "runs/folders/frame_table.hpp"

namespace weft::io {
namespace {

/// Checks that the run may write the folder, and returns the checkpoint to resume from, if any.
std::optional<Checkpoint> check_and_read(const Folder& folder, const OperationInfo& info,
                                         Communicator& ranks) {
  std::optional<Checkpoint> saved;
  if (folder.resumes())
    saved = Checkpoint::read(folder.path() / Checkpoint::file_name, info.name, ranks);
  folder.require_free(saved ? saved->frame + 1 : 0);
  return saved;
}

class Bake {
 public:
  Bake(const Registry& registry, Operation& operation, const OperationInfo& info,
       const Settings& settings, Session& session)
      : operation_(operation),
        info_(info),
        ranks_(session.ranks()),
        session_(session),
        terms_(terms_for(info)),
        folder_(registry, info, settings, ranks_),
        saved_(check_and_read(folder_, info, ranks_)),
        planned_last_(planned_last_frame(info, settings)),
        table_(terms_) {
    for (const PortInfo& port : info.ports) {
      if (port.series == Series::latest) latest_.push_back(port);
      operation.data(port.name).is_wanted = is_written(port, settings);
      if (is_written(port, settings)) {
        series_.push_back(port);
        if (ranks_.rank() == 0) require_encoder(port);
      }
      if (port.kind == PortKind::checkpoint)
        (port.role == PortRole::output ? state_out_ : state_in_) = port.name;
    }
    if (state_out_.empty()) return;
    interval_ = settings.value("checkpoint-every").get<Index>();
    options_ = broadcast(ranks_, format_options(info, settings));
    if (asks_to_resume(info, settings) && !saved_) {
      session_.log(LogLevel::note,
                   concat(formats::quote(folder_.path()),
                          " has no checkpoint, so this starts from ", terms_.frame, " 0"));
    }
    if (saved_) note_default_options(flags_left_at_defaults(info, settings, *saved_));
    const std::filesystem::path table = folder_.path() / terms_.table;
    if (saved_ && ranks_.rank() == 0 && std::filesystem::exists(table))
      table_.read(formats::read_file(table), saved_->frame);
  }

  /// Returns the seconds that the operation took.
  double run() try {
    if (saved_) restore_frames(*saved_);
    table_.cut_after(saved_ ? saved_->frame : -1);  // --repeat runs the same frames again.
    totals_.clear();
    seconds_ = 0;
    timed([&] { start(saved_ ? saved_->state : Data()); });
    const GracePeriod to_save(GracePeriod::Length::while_computing);
    bool is_stopped = false;
    for (Progress progress; !progress.done && !is_stopped;) {
      progress = step();
      session_.show_progress(info_.name, progress.fraction, progress);
      if (progress.frame) {
        is_stopped = session_.any_rank_stops();
        write_frame(*progress.frame, progress, is_stopped);
      } else if (progress.done && saved_ && last_frame_ < 0) {
        complete_ended_run(saved_->frame, progress.metrics);
      }
    }
    finish();
    if (is_stopped && !state_out_.empty() && last_frame_ >= 0) {
      session_.log(LogLevel::note,
                   concat(terms_.frame, ' ', last_frame_, " is saved; --resume goes on from it"));
      session_.flush();
    }
    if (is_stopped) throw Stopped();
    check_stop();
    return seconds_;
  } catch (const InputError& failure) {
    if (last_frame_ < 0 && restored_ == 0) throw;
    throw Error(failure.what());  // An InputError would promise that no file has changed.
  }

  [[nodiscard]] const std::vector<Metric>& totals() const { return totals_; }

  void report_files() const {
    const std::string folder = printable(folder_.path().lexically_normal().string());
    const Index first_frame = saved_ ? saved_->frame + 1 : 0;
    if (restored_ > 0) {
      session_.status(
          concat("wrote ", restored_, " missing file", restored_ > 1 ? "s" : "", " in ", folder));
    }
    if (last_frame_ < first_frame) {
      session_.status(concat(folder, " already has ", terms_.frame, "s up to ", first_frame - 1));
      return;
    }
    std::vector<std::string> written;
    if (!series_.empty() || latest_.empty())
      written.push_back(concat(terms_.frame, "s ", first_frame, " to ", last_frame_));
    for (const PortInfo& port : latest_) written.push_back(frame_name(port, last_frame_));
    if (!latest_.empty()) written.emplace_back(terms_.table);
    session_.status(concat("wrote ", join(written), " in ", folder));
  }

 private:
  void note_default_options(const std::vector<std::string>& flags) {
    if (flags.empty()) return;
    session_.log(LogLevel::note, concat("the checkpoint is from Weft 1.0 and lacks these options, "
                                        "which take their defaults unless you give them: ",
                                        join(flags)));
  }

  template <class Work>
  void timed(const Work& work) {
    const Stopwatch stopwatch;
    work();
    seconds_ += stopwatch.seconds();
  }

  void start(const Data& state) {
    if (!state_in_.empty()) operation_.data(state_in_) = state;
    operation_.start();
  }

  /// If the step fails, this still writes the earlier frames, which show what led to the failure.
  /// With several ranks it cannot, since only one of them may know of the failure.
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

  void publish(bool with_latest, bool with_state) {
    for (const PortInfo& port : latest_) operation_.data(port.name).is_wanted = with_latest;
    if (!state_out_.empty()) operation_.data(state_out_).is_wanted = with_state;
    timed([&] { operation_.publish(); });
  }

  /// The files for those of `ports` that the operation has published.
  std::vector<SharedFile> files_for(const std::vector<PortInfo>& ports, Index frame) {
    std::vector<SharedFile> files;
    for (const PortInfo& port : ports) {
      if (const Data& data = operation_.data(port.name))
        files.push_back(frame_file(port, frame, data, ranks_));
    }
    return files;
  }

  SharedFile table_file(bool is_synced = true) {
    folder_.finish();
    return table_.file(folder_.path(), ranks_, is_synced);
  }

  [[nodiscard]] Checkpoint checkpoint_at(Index frame) const {
    return {.operation = info_.name,
            .frame = frame,
            .options = options_,
            .state = operation_.data(state_out_)};
  }

  // The checkpoint is written last, so that it never refers to a frame that is missing.
  void write_frame(Index frame, const Progress& progress, bool is_stopped) {
    table_.set_row(frame, progress.metrics);
    add_to_totals(progress.metrics);
    const bool takes_over = folder_.has_earlier_run();
    // Frame 0 is only the initial state, so an earlier run is not moved aside for it.
    if (takes_over && frame == 0 && !progress.done) {
      publish(false, false);
      folder_.write(files_for(series_, frame), Folder::Rename::later);
      return;
    }
    const bool is_due = progress.done || is_stopped || takes_over || frame == 0 ||
                        (interval_ > 0 && frame % interval_ == 0);
    const bool saves = is_due && !state_out_.empty();
    publish(is_due, saves);
    std::vector<PortInfo> ports = series_;
    if (is_due) ports.insert(ports.end(), latest_.begin(), latest_.end());
    std::vector<SharedFile> files = files_for(ports, frame);
    files.push_back(table_file(is_due));  // --resume needs no row after the checkpoint.
    if (saves) files.push_back(checkpoint_at(frame).file(ranks_));
    folder_.write(std::move(files));
    last_frame_ = frame;
    // If a rank failed later, the others could not rename the checkpoint, so they do it now.
    if (takes_over || (saves && ranks_.ranks() > 1)) folder_.finish();
    if (takes_over && !folder_.note().empty()) {
      session_.log(LogLevel::note, folder_.note());
      session_.flush();
    }
  }

  void add_to_totals(const std::vector<Metric>& metrics) {
    totals_.resize(metrics.size());
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const double before = metrics[i].adds_up ? totals_[i].value : 0;
      totals_[i] = metrics[i];
      totals_[i].value += before;
    }
  }

  void finish() {
    folder_.finish();
    if (last_frame_ >= 0) animate(last_frame_);
    folder_.close();
  }

  /// Makes each animation from the pictures on disk, since some may date from before a --resume.
  void animate(Index last_frame) {
    for (const PortInfo& port : series_) {
      if (port.kind != PortKind::image) continue;
      std::vector<std::filesystem::path> pictures;
      for (const std::string& name : names_in(folder_.path())) {
        if (frame_in(port, name).value_or(last_frame + 1) <= last_frame)
          pictures.push_back(folder_.path() / name);
      }
      // If this run adds no frames, it keeps an animation that has more frames than there are
      // pictures.
      const bool would_shrink =
          last_frame_ < 0 &&
          std::ssize(pictures) < frames_in_animation(folder_.path() / animation_name(port));
      if (folder_.rank_0_value(pictures.empty() || would_shrink)) continue;
      folder_.write(
          {animation_file(port, std::move(pictures), operation_.data(port.name), ranks_)});
      folder_.finish();
    }
  }

  [[nodiscard]] bool lacks(const std::string& name) const {
    return folder_.rank_0_value(!std::filesystem::exists(folder_.path() / name));
  }

  /// A resumed run that has no frames left may still lack what is written after the last one.
  void complete_ended_run(Index frame, const std::vector<Metric>& metrics) {
    totals_ = metrics;
    publish(true, false);
    std::vector<PortInfo> ports = latest_;
    std::erase_if(ports, [&](const PortInfo& port) { return !lacks(frame_name(port, frame)); });
    std::vector<SharedFile> files = files_for(ports, frame);
    if (!metrics.empty() && folder_.rank_0_value(!table_.has_row(frame))) {
      table_.set_row(frame, metrics);
      files.push_back(table_file());
    }
    restored_ += std::ssize(files);
    folder_.write(std::move(files));
    folder_.finish();
    animate(frame);
  }

  /// The missing files that should be simulated again. The table and an animation always need all
  /// of their frames. Other files are restored only if the bake has no frames left to run.
  [[nodiscard]] std::set<std::string> missing_frames(Index last_frame) const {
    if (info_.kind != Kind::simulator || planned_last_.value_or(last_frame) < last_frame) return {};
    std::set<std::string> missing = folder_.missing_files();
    std::erase_if(missing, [&](const std::string& name) {
      return name != terms_.table && std::ranges::none_of(series_, [&](const PortInfo& port) {
               return frame_in(port, name).value_or(last_frame + 1) <= last_frame &&
                      (port.kind == PortKind::image || planned_last_ == last_frame);
             });
    });
    return missing;
  }

  /// Simulates again up to the checkpoint. The files are renamed into place only if the state then
  /// equals the checkpoint's, which proves that they belong to the same bake.
  void restore_frames(const Checkpoint& saved) {
    const std::set<std::string> missing = missing_frames(saved.frame);
    if (missing.empty()) return;
    const std::string first = formats::quote(folder_.path() / *missing.begin());
    const std::string remedy =
        concat("to go on without it, delete ", formats::quote(folder_.path() / file_list_name));
    start(saved.state);  // The operation refuses a checkpoint of another scene.
    session_.log(LogLevel::note, concat(first, " is missing, so frames 0 to ", saved.frame,
                                        " are simulated again; ", remedy));
    start({});
    Progress progress;
    while (!progress.done && progress.frame != saved.frame) {
      progress = operation_.step();
      session_.progress(info_.name, progress.fraction);
      if (!progress.frame) continue;
      const Index frame = *progress.frame;
      if (!table_.has_row(frame)) table_.set_row(frame, progress.metrics);
      publish(false, frame == saved.frame);
      std::vector<PortInfo> ports = series_;
      std::erase_if(
          ports, [&](const PortInfo& port) { return !missing.contains(frame_name(port, frame)); });
      folder_.write(files_for(ports, frame), Folder::Rename::later);
    }
    if (progress.frame != saved.frame ||
        checkpoint_at(saved.frame).checksum(ranks_) != saved.stored_checksum)
      throw Error(concat("cannot make ", first,
                         " again, as this backend takes the bake another way; ", remedy));
    folder_.write({table_file()});
    folder_.finish();
    restored_ += std::ssize(missing);
    session_.begin_task();
  }

  Operation& operation_;
  const OperationInfo& info_;
  Communicator& ranks_;
  Session& session_;
  FolderTerms terms_;
  Folder folder_;
  std::optional<Checkpoint> saved_;
  std::optional<Index> planned_last_;
  std::vector<PortInfo> series_;  // The ports that are written at each frame.
  std::vector<PortInfo> latest_;
  std::string state_in_, state_out_;  // The names of the checkpoint ports.
  Index interval_ = 0;
  std::string options_;

  FrameTable table_;
  std::vector<Metric> totals_;
  double seconds_ = 0;
  Index last_frame_ = -1;  // The last frame that this run has written.
  Index restored_ = 0;     // The number of missing files that it has restored.
};

void agree_on_folder_options(const OperationInfo& info, const Settings& settings,
                             Communicator& ranks) {
  for (const OptionInfo& option : folder_options(info)) {
    if (!option.required) agree_on_value(ranks, "--" + option.name, settings.value(option.name));
  }
}

}  // namespace

void check_folder(const Registry& registry, const OperationInfo& info, const Settings& settings,
                  Communicator& ranks) {
  agree_on_folder_options(info, settings, ranks);
  check_and_read(Folder(registry, info, settings, ranks), info, ranks);
}

void bake(const Registry& registry, Operation& operation, const OperationInfo& info,
          const Settings& settings, Report& report, Session& session) {
  agree_on_folder_options(info, settings, session.ranks());
  Bake frames(registry, operation, info, settings, session);
  std::vector<double> seconds(settings.value("repeat").get<Index>());
  for (double& run : seconds) run = frames.run();
  report.seconds = median(seconds);
  report.metrics = frames.totals();
  session.flush();
  frames.report_files();
}

}  // namespace weft::io
