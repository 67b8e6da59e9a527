// The part of a Job that runs its operation on each frame of a clip.
#include <weft/gather.hpp>
#include <weft/stopwatch.hpp>

#include "runs/clips/clip_inputs.hpp"
#include "runs/jobs/job.hpp"
#include "runs/options/file_flags.hpp"

namespace weft::io {
namespace {

/// Rank 0 gets the whole picture.
KeptData gathered_output(Operation& operation, const std::string& port, Communicator& ranks) {
  KeptData picture = keep(operation, port);
  const auto storage = std::make_shared<std::vector<std::byte>>();
  picture.tensor = gather(ranks, picture.tensor, *storage);
  picture.memory.push_back(storage);
  std::erase_if(picture.attributes,
                [](const auto& item) { return item.first == "frame" || item.first == "fps"; });
  return picture;
}

}  // namespace

formats::ClipRequest Job::clip_request(const Settings& settings) const {
  const std::string& port = clip_output(info_)->name;
  const std::optional<std::filesystem::path> path = settings.path(port);
  if (!path) {
    throw InputError(concat("the result is a clip, and goes only to a file; name one as '", port,
                            "', which a later step can read"));
  }
  std::vector<std::filesystem::path> inputs;
  for (const PortInfo& other : file_ports(info_)) {
    const auto own = other.name != port ? settings.path(other.name) : std::nullopt;
    if (own && other.role == PortRole::output)
      throw InputError(concat("a clip gives only '", port, "'; leave out '", other.name, '\''));
    if (own) inputs.push_back(*own);
  }
  if (settings.value("repeat").get<Index>() > 1) throw InputError("--repeat is not for clips");
  return {.path = *path,
          .options = file_options(settings),
          .model = settings.path(clip_ports(info_, settings).back().name).value_or(""),
          .inputs = std::move(inputs),
          .warn = [this](const std::string& message) {
            session_.log(LogLevel::warning, message);
            session_.flush();
          }};
}

void Job::run_clip(const Settings& settings, GivenInputs given,
                   const BeforeRenaming& before_renaming, Report& report) {
  const Stopwatch stopwatch;
  formats::ClipRequest request = clip_request(settings);
  request.before_renaming = before_renaming;
  const std::string& output = clip_output(info_)->name;
  for (const PortInfo& port : info_.ports)
    operation_->data(port.name).is_wanted = port.name == output;
  ClipInputs clips(info_, settings, request.options,
                   [&](const std::string& message) { session_.log(LogLevel::warning, message); });
  auto first = std::make_unique<BoundInputs>(bind(clips, given));

  const auto produce = [&](const formats::FrameSink& sink) {
    std::optional<PreparedPictures> later;
    for (bool has_converged = true;;) {
      Progress last =
          prefixing_errors(clips.index() > 0 ? concat("in frame ", clips.index(), ": ") : "", [&] {
            const std::unique_lock device = session_.lock_device();
            return operation_->run([](const Progress&) { check_stop(); });
          });
      (later ? *later : first->pictures).finish_outputs();
      sink(gathered_output(*operation_, output, ranks_), clips.original());

      const auto done = static_cast<double>(clips.index() + 1);
      finish(report);
      if (report.converged) report.converged = has_converged &= *report.converged;
      report.seconds = stopwatch.seconds();
      report.fraction = done / static_cast<double>(clips.expected_frames());
      last.metrics.push_back({.name = "frames", .value = done, .is_live = true});
      report.metrics = last.metrics;
      last.done = false;
      session_.show_progress(info_.name, report.fraction, last);

      if (!clips.advance()) return;
      // A still picture stays in the colour space that it was brought to, but must not be rescaled
      // again.
      if (first->pictures.rescales_outputs()) {
        first = std::make_unique<BoundInputs>(bind(clips, given));
        continue;
      }
      for (const auto& [port, frame] : clips.frames()) operation_->data(port) = frame;
      later.emplace(info_, *operation_, request.options, given.extremes);
    }
  };
  try {
    if (ranks_.rank() == 0) {
      formats::write_clip(request, produce);
    } else {
      produce([](const KeptData&, const formats::Frame&) {});
    }
  } catch (const Stopped&) {
    request.warn("a clip has no checkpoint, so a later run starts at its first frame");
    throw;
  }
  report.seconds = stopwatch.seconds();
  report.metrics.push_back(
      {"frames_per_second", static_cast<double>(clips.index() + 1) / report.seconds});
  session_.flush();
  session_.status("wrote " + printable(request.path.lexically_normal().string()));
}

}  // namespace weft::io
