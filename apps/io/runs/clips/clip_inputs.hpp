// The inputs of a job that are clips. An operation that maps pictures to a picture runs once for
// each of their frames.
#pragma once

#include "formats/video/clip.hpp"
#include "runs/options/settings.hpp"

namespace weft::io {

/// The inputs that name a clip. The last one leads: it sets the length, and gives the sound.
std::vector<PortInfo> clip_ports(const OperationInfo& info, const Settings& settings);

class ClipInputs {
 public:
  /// Reads the first frame of each. `warn` is told of a clip that does not match the leading one.
  ClipInputs(const OperationInfo& info, const Settings& settings,
             const formats::FileOptions& options, formats::Note warn);

  /// The settings without the clips.
  [[nodiscard]] const Settings& stills() const { return stills_; }

  /// The current frame of each, by port name, with the attribute `frame`.
  [[nodiscard]] std::map<std::string, formats::OwnedData> frames() const;

  /// Returns false after the leading clip's last frame. A shorter clip stays at its last.
  bool advance();

  [[nodiscard]] Index index() const { return index_; }
  [[nodiscard]] Index expected_frames() const;

  /// The frame of the clip that the output is modelled on.
  [[nodiscard]] const formats::Frame& original() const { return clips_.back().frame; }

 private:
  struct Clip {
    std::string port;
    std::unique_ptr<formats::ClipReader> reader;
    formats::Frame frame{};
  };

  bool read_next(Clip& clip) const;

  Settings stills_;
  formats::Note note_, warn_;
  std::vector<Clip> clips_;
  Index index_ = 0;
};

}  // namespace weft::io
