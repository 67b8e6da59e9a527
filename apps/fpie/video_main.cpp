// weft-fpie-video: `poisson` on each frame of a video, behind the flags and the output of
// fpie-video.
#include <algorithm>
#include <cctype>
#include <iomanip>
#include <iostream>

#include "formats/video/clip.hpp"
#include "problem.hpp"
#include "program.hpp"

namespace weft::fpie {
namespace {

bool is_stream(const std::string& name) { return name.find("://") != std::string::npos; }

/// A missing input is a failure with status 1, as in fpie-video.
std::unique_ptr<formats::ClipReader> open_frames(const std::string& name, int threads) try {
  if (std::ranges::all_of(name, [](unsigned char c) { return std::isdigit(c); }))
    throw Error(
        concat("it cannot open the camera ", name, "; record a file, or give a stream's URL"));
  return formats::open_clip(name, PortKind::image, {.threads = threads}, true);
} catch (const InputError& failure) {
  throw Error(failure.what());
}

/// A picture, or the frames of a clip.
class Source {
 public:
  Source(const Command& command, int threads) : command_(command), threads_(threads) {
    const std::string& name = command.source;
    if (std::error_code ignored;
        !formats::is_clip_name(name) && std::filesystem::exists(name, ignored)) {
      picture_ = read_source(command);
    } else {
      clip_ = open_frames(name, threads);
    }
  }

  std::optional<formats::OwnedData> next() {
    if (!clip_) return picture_;
    std::optional<formats::Frame> frame = clip_->next();
    if (!frame && command_.loops_source) {
      clip_ = open_frames(command_.source, threads_);
      frame = clip_->next();
    }
    if (!frame) return std::nullopt;
    return as_picture(*frame, "source");
  }

 private:
  const Command& command_;
  int threads_;
  formats::OwnedData picture_;
  std::unique_ptr<formats::ClipReader> clip_;
};

formats::ClipRequest request_for(const Command& command, std::optional<double> target_fps,
                                 int threads, cli::Console& console) {
  const bool is_mp4 =
      formats::lower_case(std::filesystem::path(command.output).extension().string()) == ".mp4";
  const auto tell = [&console](LogLevel level) {
    return [&console, level](const std::string& message) {
      console.log(level, message);
      console.flush();
    };
  };
  const bool has_model = !is_stream(command.target);
  return {.path = command.output,
          .options = {.codec = command.fourcc.empty() ? (is_mp4 ? "mp4v" : "MJPG") : command.fourcc,
                      .fps = command.fps || has_model ? command.fps : target_fps,
                      .is_lossy = true,
                      .threads = threads,
                      .note = tell(LogLevel::note)},
          .model = has_model ? command.target : "",
          .inputs = {command.source, command.mask, command.target},
          .is_whole = false,
          .warn = tell(LogLevel::warning)};
}

/// Each frame starts from its target. Only the first is checked for convergence, which may warn.
KeptData sweep_frame(Solver& solver, const Command& command, bool is_first) {
  solver.start();
  for (Progress now = solver.step();
       is_first ? !now.done : now.metric("iterations") < static_cast<double>(command.sweeps);
       now = solver.step())
    cli::Console::check_interrupt();
  solver.publish();
  return keep(solver, "output");
}

int blend_video(const Registry& registry, const Command& command, cli::Console& console) {
  const StandIn stand_in = choose_stand_in(registry, command.backend);
  const Placement placement = place(registry, command, stand_in, console);
  const auto solver = command.sweeps > 0 ? registry.create<Solver>(
                                               "poisson", options_for(command, stand_in), placement)
                                         : nullptr;
  Source sources(command, placement.threads);
  const auto targets = open_frames(command.target, placement.threads);
  const formats::ClipRequest request =
      request_for(command, targets->fps, placement.threads, console);

  std::string size;
  const Index frames = formats::write_clip(request, [&](const formats::FrameSink& sink) {
    std::optional<Problem> problem;
    for (Index done = 0; command.max_frames <= 0 || done < command.max_frames; ++done) {
      const std::optional<formats::Frame> frame = targets->next();
      const std::optional<formats::OwnedData> source = frame ? sources.next() : std::nullopt;
      if (!frame || !source) return;
      const formats::OwnedData target = as_picture(*frame, "target");
      if (problem) {
        problem->replace(command, *source, target);
      } else {
        problem.emplace(command, *source, target);
      }
      if (solver) problem->bind(*solver);
      sink(solver ? sweep_frame(*solver, command, done == 0) : KeptData(target), *frame);
      size = concat(target.tensor.shape(1), 'x', target.tensor.shape(0));
      console.progress("poisson",
                       static_cast<double>(done + 1) /
                           static_cast<double>(std::max(targets->expected_frames, done + 1)));
    }
  });
  console.flush();
  std::cout << "Successfully wrote " << frames << " frames (" << size << " @ " << std::fixed
            << std::setprecision(2) << command.fps.value_or(targets->fps.value_or(30))
            << " FPS) to " << command.output << '\n';
  return 0;
}

}  // namespace
}  // namespace weft::fpie

int main(int /*argc*/, char** argv) {
  return weft::fpie::run(weft::fpie::Program::video, argv, weft::fpie::blend_video);
}
