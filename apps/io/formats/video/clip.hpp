// A clip is a video file, or a sequence of numbered pictures whose name holds %d or %04d. It is
// read and written a frame at a time, on threads of its own, so its length takes no memory.
#pragma once

#include <weft/description.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>

#include "samples/array.hpp"

namespace weft::formats {

/// Whether the extension is that of a video file.
bool is_video_name(const std::filesystem::path& path);

/// Whether the name holds a place for a number, and is not that of a file.
bool is_sequence_name(const std::filesystem::path& path);

inline bool is_clip_name(const std::filesystem::path& path) {
  return is_video_name(path) || is_sequence_name(path);
}

/// An upright picture. A video's frames are RGB or RGBA, and have the attribute `fps`.
struct Frame : OwnedData {
  Index number = 0;                       ///< In a sequence's name. A video counts from 1.
  std::shared_ptr<const void> decoded{};  ///< What a video's writer needs of the original.
  std::vector<std::string> notes{};
};

class ClipReader {
 public:
  ClipReader() = default;
  ClipReader(const ClipReader&) = delete;
  ClipReader& operator=(const ClipReader&) = delete;
  virtual ~ClipReader() = default;

  /// Nothing after the last frame. Throws InputError if the clip is cut short, or cannot be read.
  virtual std::optional<Frame> next() = 0;

  std::optional<double> fps;  ///< A sequence has none.
  Index expected_frames = 0;  ///< It may be an estimate, and is 0 if the file gives none.
};

/// The reader decodes a few frames ahead. Throws InputError, or Error if FFmpeg's module is
/// missing. Only with `allows_url` is anything read but local files.
std::unique_ptr<ClipReader> open_clip(const std::filesystem::path& path, PortKind kind,
                                      const FileOptions& options, bool allows_url = false);

/// Takes the next frame. `picture` replaces the pixels of `original`, which may have no tensor.
using FrameSink = std::function<void(KeptData picture, Frame original)>;

struct ClipRequest {
  std::filesystem::path path;
  FileOptions options;

  /// If it names a video, the output gets its sound, frame rate, codec and tags.
  std::filesystem::path model{};

  /// The files and clips that are read, which the output must not replace.
  std::vector<std::filesystem::path> inputs{};

  /// Whether the frames are all of the model's, so that sound after the last one is kept too.
  bool is_whole = true;

  /// Is given a video's path, and the complete file that is about to be renamed to it.
  std::function<void(const std::filesystem::path&, const std::filesystem::path&)> before_renaming{};

  /// Is told what was kept of a clip that was cut short.
  Note warn = [](const std::string&) {};
};

/// Throws InputError unless the clip can be written.
void check_clip(const ClipRequest& request);

/// Writes the frames that `produce` gives, while it makes the next ones, and returns their number.
/// If `produce` throws, the frames so far are kept, and the exception is passed on. They never
/// replace a video that was there: they then go to NAME.partial.EXT.
Index write_clip(const ClipRequest& request, const std::function<void(const FrameSink&)>& produce);

}  // namespace weft::formats
