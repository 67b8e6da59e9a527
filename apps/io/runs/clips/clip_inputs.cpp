#include "runs/clips/clip_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "runs/options/file_flags.hpp"

namespace weft::io {

std::vector<PortInfo> clip_ports(const OperationInfo& info, const Settings& settings) {
  if (!takes_clips(info)) return {};
  std::vector<PortInfo> ports = file_ports(info);
  std::erase_if(ports, [&](const PortInfo& port) {
    if (port.role == PortRole::output ||
        (port.kind != PortKind::image && port.kind != PortKind::mask))
      return true;
    const auto path = settings.path(port.name);
    return !path || !formats::is_clip_name(*path);
  });
  // A mask leads only if no picture is a clip.
  std::vector<PortInfo> ordered;
  for (const PortKind kind : {PortKind::mask, PortKind::image}) {
    std::ranges::copy_if(ports, std::back_inserter(ordered),
                         [&](const PortInfo& port) { return port.kind == kind; });
  }
  return ordered;
}

ClipInputs::ClipInputs(const OperationInfo& info, const Settings& settings,
                       const formats::FileOptions& options, formats::Note warn)
    : stills_(settings), note_(options.note), warn_(std::move(warn)) {
  for (const PortInfo& port : clip_ports(info, settings)) {
    const std::filesystem::path path = settings.path(port.name).value_or("");
    clips_.push_back({port.name, formats::open_clip(path, port.kind, options)});
    stills_.replace(port.name, {});
  }
  for (Clip& clip : clips_) {
    read_next(clip);
    const std::optional<double> own = clip.reader->fps;
    const std::optional<double> leading = clips_.back().reader->fps;
    if (own && leading && std::abs(*own - *leading) > 0.002 * *leading) {
      warn_(concat("the ", clip.port, " has ", *own, " frames a second, and is played at the ",
                   clips_.back().port, "'s ", *leading));
    }
  }
}

std::map<std::string, formats::OwnedData> ClipInputs::frames() const {
  std::map<std::string, formats::OwnedData> all;
  for (const Clip& clip : clips_) {
    formats::OwnedData& own = all[clip.port] = clip.frame;
    own.attributes.emplace_back("frame", index_);
  }
  return all;
}

bool ClipInputs::advance() {
  if (!read_next(clips_.back())) return false;
  ++index_;
  for (Clip& clip : std::span(clips_).first(clips_.size() - 1)) {
    if (!clip.reader || read_next(clip)) continue;
    clip.reader.reset();
    warn_(concat("the ", clip.port, " ends after ", index_, " frames, and its last one is held"));
  }
  return true;
}

Index ClipInputs::expected_frames() const {
  return clips_.empty() ? 1 : std::max(clips_.back().reader->expected_frames, index_ + 1);
}

bool ClipInputs::read_next(Clip& clip) const {
  std::optional<formats::Frame> frame = clip.reader->next();
  if (!frame) return false;
  clip.frame = std::move(*frame);
  std::ranges::for_each(clip.frame.notes, note_);
  return true;
}

}  // namespace weft::io
