// Video files, through FFmpeg's libraries. The messages of its errors can follow a file's name.
#pragma once

#include "formats/video/clip.hpp"

namespace weft::formats {

class VideoWriter {
 public:
  VideoWriter() = default;
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;
  virtual ~VideoWriter() = default;

  /// Where the picture equals the original frame, the encoder gets that frame's own samples.
  virtual void write(const Tensor& picture, const Frame& original) = 0;

  /// With `is_whole`, the model's sound is kept to its end, and otherwise to the last frame.
  virtual void finish(bool is_whole) = 0;
};

struct VideoCodec {
  std::unique_ptr<ClipReader> (*open)(const std::string& url, int threads);

  /// The extension of `request.path` names the container. `file` is not touched before the first
  /// frame. Throws if the container cannot hold the codec or the model's sound.
  std::unique_ptr<VideoWriter> (*create)(const ClipRequest& request,
                                         const std::filesystem::path& file);
};

/// Throws Error if the module cannot be loaded.
const VideoCodec& video_codec();

}  // namespace weft::formats
