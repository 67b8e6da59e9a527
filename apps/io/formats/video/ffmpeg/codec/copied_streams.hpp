// Carries a video's sound, subtitles and chapters over to its edited copy.
#pragma once

#include <map>
#include <optional>

#include "libav.hpp"

namespace weft::formats::ffmpeg {

/// Turns a stream's times into the output's, which start at 0, and run on where recordings were
/// joined.
class Timeline {
 public:
  Timeline(const AVFormatContext& file, const AVStream& stream);

  /// What must be added to the time of the stream's next packet or frame, in the stream's unit.
  std::int64_t shift_at(std::int64_t time, std::int64_t duration);

 private:
  double unit_;  // In seconds.
  bool may_jump_;
  std::int64_t shift_;
  std::optional<std::int64_t> expected_;
};

/// Copies packets, and does not decode them.
class CopiedStreams {
 public:
  /// Throws InputError if sound would be lost.
  CopiedStreams(const OpenVideo& model, AVFormatContext& output, const FileOptions& options);

  /// Copies the packets that start before `seconds` of the output.
  void copy_until(double seconds);

 private:
  struct Copy {
    AVStream* stream;
    Timeline timeline;
  };

  void add_copy_of(const AVStream& stream);
  void copy_chapters();

  /// Reads the next packet that is copied, and gives it the output's stream and times.
  bool read_packet();

  AVFormatContext &input_, &output_;
  std::map<int, Copy> copies_;  // By the input's index.
  Packet packet_{av_packet_alloc()};
  bool is_pending_ = false;  // Whether the packet has been read, and is not due yet.
};

}  // namespace weft::formats::ffmpeg
