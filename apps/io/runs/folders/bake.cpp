#include "runs/folders/bake.hpp"

#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include "files/stop.hpp"
#include "formats/json/json.hpp"
#include "runs/agreement.hpp"
#include "runs/checkpoints/changes.hpp"
#include "runs/folders/event_log.hpp"
#include "runs/folders/folder_terms.hpp"
#include "runs/folders/frame_files.hpp"
#include "runs/folders/frame_table.hpp"
#include "runs/options/nested_values.hpp"
#include "runs/reports/report.hpp"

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
  Bake(const Registry& registry, Operation& operation, FrameFeed& feed, const OperationInfo& info,
       const Settings& settings, const Provenance& provenance, const Options& choices,
       Report& report, Session& session)
      : operation_(operation),
        feed_(feed),
        info_(info),
        settings_(settings),
        provenance_(provenance),
        choices_(choices),
        report_(report),
        ranks_(session.ranks()),
        session_(session),
        terms_(terms_for(info)),
        folder_(registry, info, settings, session),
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
    }
    if (EventLog::is_kept_for(info)) events_.emplace(folder_.path(), ranks_);
    if (state_out_.empty()) return;
    interval_ = settings.value("checkpoint-every").get<Index>();
    if (saved_)
      changes_ = changes_since(*saved_, info, settings, provenance.inputs, provenance.least_change,
                               ranks_);
    if (asks_to_resume(info, settings) && !saved_ && !provenance.must_be_current) {
      session_.log(LogLevel::note,
                   concat(formats::quote(folder_.path()),
                          " has no checkpoint, so this starts from ", terms_.frame, " 0"));
    }
    if (saved_) note_default_options(flags_left_at_defaults(info, settings, *saved_));
    const std::filesystem::path table = folder_.path() / terms_.table;
    if (saved_ && !lacks(terms_.table))
      table_.read(broadcast(ranks_, ranks_.rank() == 0 ? formats::read_file(table) : ""),
                  saved_->frame);
  }

  Bake(const Bake&) = delete;
  Bake& operator=(const Bake&) = delete;
  ~Bake() {
    if (!state_in_.empty()) operation_.data(state_in_) = {};
  }

  /// Returns the seconds that the operation took.
  double run() try {
    if (saved_) restore_frames(*saved_);
    table_.cut_after(saved_ ? saved_->frame : -1);  // --repeat runs the same frames again.
    if (events_) events_->start_from(table_, saved_ ? saved_->frame : -1);
    report_.metrics.clear();
    report_.seconds = 0;
    if (saved_) report_.frame = saved_->frame;
    feed_.rewind();
    timed([&] { start_or_refuse(); });

    const GracePeriod to_save(GracePeriod::Length::while_computing);
    bool is_stopped = false;
    Stopwatch this_frame;
    for (Progress progress; !progress.done && !is_stopped;) {
      progress = step_after(progress);
      report_.fraction = std::min(progress.fraction, 1.0);
      session_.show_progress(info_.name, progress.fraction, progress);
      if (progress.frame) {
        session_.time_limit()->allow_for(std::exchange(this_frame, {}).seconds());
        const Session::Requests requests = session_.poll_ranks();
        is_stopped = requests.stop && !(progress.done && session_.time_limit()->has_expired());
        write_frame(*progress.frame, progress, requests);
      } else if (progress.done && saved_ && last_frame_ < 0) {
        complete_ended_run(*saved_, progress.metrics);
      }
    }
    // The sums come from the table, so that they cover the frames from before a --resume too.
    for (Metric& metric : report_.metrics) {
      if (metric.adds_up) metric.value = table_.sum(metric.name);
    }
    finish();
    if (is_stopped && !state_out_.empty() && last_frame_ >= 0) {
      session_.log(LogLevel::note,
                   concat(terms_.frame, ' ', last_frame_, " is saved; --resume goes on from it"));
      session_.flush();
    }
    if (is_stopped) throw Stopped();
    if (!session_.time_limit()->has_expired()) check_stop();
    return report_.seconds;
  } catch (const InputError& failure) {
    if (last_frame_ < 0 && restored_ == 0) throw;
    throw Error(failure.what());  // An InputError would promise that no file has changed.
  }

  void report_files() const {
    const std::string folder = printable(folder_.path().lexically_normal().string());
    const Index first_frame = saved_ ? saved_->frame + 1 : feed_.first_frame();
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
    for (const PortInfo& port : latest_) {
      if (operation_.data(port.name)) written.push_back(frame_name(port, last_frame_));
    }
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
    report_.seconds += stopwatch.seconds();
  }

  void start(const Data& state) {
    if (!state_in_.empty()) operation_.data(state_in_) = state;
    operation_.start();
  }

  [[noreturn]] void refuse_changes() const {
    throw OutdatedCheckpoint(concat("--", changes_[0].first, " differs"));
  }

  /// The operation itself may refuse the checkpoint, for an option that it has left free to change.
  void start_or_refuse() try { start(saved_ ? saved_->state : Data()); } catch (const InputError&) {
    if (provenance_.must_be_current && !changes_.empty()) refuse_changes();
    throw;
  }

  /// If the step fails, this still writes the earlier frames, which show what led to the failure.
  /// With several ranks it cannot, since only one of them may know of the failure.
  Progress step_after(const Progress& last) {
    Progress progress;
    try {
      feed_.follow(last);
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

  /// The record keeps the options that resumed runs have changed, but for those that only add
  /// files.
  SharedFile record_file() const {
    SharedFile file{broadcast(ranks_, record_name_in(folder_.path()))};
    if (ranks_.rank() > 0) return file;
    RunRecord record = provenance_.record;
    record.place = {
        {"backend", report_.backend}, {"threads", report_.threads}, {"ranks", report_.ranks}};
    Options before = changes_;
    std::erase_if(before,
                  [](const auto& item) { return item.first == "frames" || item.first == "write"; });
    if (saved_) record.changes = recorded_changes(folder_.path());
    std::ranges::copy_if(choices_, std::back_inserter(record.chosen), [&](const auto& choice) {
      return declares(info_.options, choice.first) && settings_.value(choice.first) == Value();
    });
    if (saved_ && (!before.empty() || !provenance_.resumes_exactly))
      record.changes.emplace_back(Options{{"after-frame", saved_->frame}, {"before", before}});
    file.append(ranks_, record.text());
    return file;
  }

  /// Before the first frame is written, this stores what the folder and its checkpoints are made
  /// from.
  void describe_run(const std::vector<Metric>& metrics) {
    Origin origin{provenance_.inputs};
    for (const Metric& metric : metrics) {
      if (metric.adds_up) origin.summed_metrics.push_back(metric.name);
    }
    if (!state_out_.empty()) options_ = broadcast(ranks_, format_options(info_, settings_, origin));
    folder_.write({record_file()}, Folder::Rename::later);
    is_described_ = true;
  }

  // The checkpoint is written last, so that it never refers to a frame that is missing.
  void write_frame(Index frame, const Progress& progress, Session::Requests requests) {
    if (!is_described_) describe_run(progress.metrics);
    table_.set_row(frame, progress.metrics);
    if (events_) events_->add(frame, progress.metrics);
    add_to_totals(report_.metrics, progress.metrics);
    const bool takes_over = folder_.has_earlier_run();
    // Frame 0 is only the initial state, so an earlier run is not moved aside for it.
    if (takes_over && frame == 0 && !progress.done) {
      publish(false, false);
      folder_.write(files_for(series_, frame), Folder::Rename::later);
      return;
    }
    const bool is_asked_for = progress.done || requests.stop || requests.save;
    const bool is_due =
        is_asked_for || takes_over || frame == 0 || (interval_ > 0 && frame % interval_ == 0);
    const bool may_wait =
        !saved_ && provenance_.seconds_before_checkpoints > 0 &&
        rank_0_value(ranks_, report_.seconds < provenance_.seconds_before_checkpoints);
    const bool saves = is_due && !state_out_.empty() && (is_asked_for || !may_wait);
    publish(is_due, saves);
    std::vector<PortInfo> ports = series_;
    if (is_due) ports.insert(ports.end(), latest_.begin(), latest_.end());
    std::vector<SharedFile> files = files_for(ports, frame);
    files.push_back(table_file(is_due));  // --resume needs no row after the checkpoint.
    if (events_) files.push_back(events_->file());
    if (saves) files.push_back(checkpoint_at(frame).file(ranks_));
    folder_.write(std::move(files));
    report_.frame = last_frame_ = frame;
    // If a rank failed later, the others could not rename the checkpoint, so they do it now.
    if (takes_over || (saves && ranks_.ranks() > 1)) folder_.finish();
    if (takes_over && !folder_.note().empty()) {
      session_.log(LogLevel::note, folder_.note());
      session_.flush();
    }
    if (requests.save && saves && !requests.stop) {
      folder_.finish();
      session_.log(LogLevel::note, concat(terms_.frame, ' ', frame, " is saved"));
      session_.flush();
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
      if (rank_0_value(ranks_, pictures.empty() || would_shrink)) continue;
      folder_.write(
          {animation_file(port, std::move(pictures), operation_.data(port.name), ranks_)});
      folder_.finish();
    }
  }

  [[nodiscard]] bool lacks(const std::string& name) const {
    return rank_0_value(ranks_, !std::filesystem::exists(folder_.path() / name));
  }

  /// The metrics of a frame from before a --resume. The table has values that the operation may
  /// not.
  [[nodiscard]] std::vector<Metric> stored_metrics(Index frame,
                                                   const std::vector<Metric>& given) const {
    std::vector<Metric> metrics = table_.row(frame);
    if (metrics.empty() || !saved_ || saved_->options.empty()) return given;
    const Origin origin = origin_in(formats::parse_attributes(saved_->options));
    for (Metric& metric : metrics) {
      const auto own = std::ranges::find(given, metric.name, &Metric::name);
      metric.is_live = own != given.end() && own->is_live;
      metric.adds_up = std::ranges::count(origin.summed_metrics, metric.name) > 0;
    }
    return metrics;
  }

  /// A resumed run that has no frames left may still lack what is written after the last one.
  void complete_ended_run(const Checkpoint& saved, const std::vector<Metric>& metrics) {
    const Index frame = saved.frame;
    if (provenance_.must_be_current && !changes_.empty()) refuse_changes();
    if (!planned_last_ && changes_.empty()) {  // Only now is it known that no frames are left.
      planned_last_ = frame;
      restore_frames(saved);
    }
    report_.metrics = stored_metrics(frame, metrics);
    publish(true, false);
    std::vector<PortInfo> ports = latest_;
    std::erase_if(ports, [&](const PortInfo& port) { return !lacks(frame_name(port, frame)); });
    std::vector<SharedFile> files = files_for(ports, frame);
    if (!saved.options.empty() && changes_.empty() && lacks(record_name_in(folder_.path())))
      files.push_back(record_file());
    if (!metrics.empty() && rank_0_value(ranks_, !table_.has_row(frame))) {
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
    Checkpoint reached = checkpoint_at(saved.frame);
    // The attributes may name the files that were read, and those may have been moved.
    if (std::ranges::any_of(info_.options, names_files))
      reached.state.attributes = saved.state.attributes;
    if (progress.frame != saved.frame || reached.checksum(ranks_) != saved.stored_checksum)
      throw Error(concat("cannot make ", first,
                         " again, as this backend takes the bake another way; ", remedy));
    folder_.write({table_file()});
    folder_.finish();
    restored_ += std::ssize(missing);
    session_.begin_task();
  }

  Operation& operation_;
  FrameFeed& feed_;
  const OperationInfo& info_;
  const Settings& settings_;
  const Provenance& provenance_;
  const Options& choices_;
  Report& report_;
  Communicator& ranks_;
  Session& session_;
  FolderTerms terms_;
  Folder folder_;
  std::optional<Checkpoint> saved_;
  std::optional<Index> planned_last_;
  std::vector<PortInfo> series_;  // The ports that are written at each frame.
  std::vector<PortInfo> latest_;
  std::string state_in_ = checkpoint_input(info_), state_out_ = checkpoint_output(info_);
  Index interval_ = 0;
  std::string options_;

  FrameTable table_;
  std::optional<EventLog> events_;
  // The options that have changed since the checkpoint, with their earlier values.
  Options changes_;
  bool is_described_ = false;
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
                  Session& session) {
  agree_on_folder_options(info, settings, session.ranks());
  check_and_read(Folder(registry, info, settings, session), info, session.ranks());
}

void bake(const Registry& registry, Operation& operation, FrameFeed& feed,
          const OperationInfo& info, const Settings& settings, const Provenance& provenance,
          const Options& choices, Report& report, Session& session,
          const std::function<void()>& collect) {
  agree_on_folder_options(info, settings, session.ranks());
  Bake frames(registry, operation, feed, info, settings, provenance, choices, report, session);
  std::vector<double> seconds(settings.value("repeat").get<Index>());
  for (double& run : seconds) run = frames.run();
  report.seconds = median(seconds);
  collect();
  session.flush();
  frames.report_files();
}

}  // namespace weft::io
