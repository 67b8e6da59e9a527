// FFmpeg's objects with owners, and the opening of a file.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/avstring.h>
#include <libavutil/display.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>
}

#include <memory>
#include <span>
#include <string>

#include "formats/video/video.hpp"

namespace weft::formats::ffmpeg {

/// For the functions that free an object and clear the pointer to it.
template <class T, void (*free)(T**)>
struct Free {
  void operator()(T* object) const { free(&object); }
};

using Demuxer = std::unique_ptr<AVFormatContext, Free<AVFormatContext, avformat_close_input>>;
using Coder = std::unique_ptr<AVCodecContext, Free<AVCodecContext, avcodec_free_context>>;
using Packet = std::unique_ptr<AVPacket, Free<AVPacket, av_packet_free>>;
using RawFrame = std::unique_ptr<AVFrame, Free<AVFrame, av_frame_free>>;

std::string describe_error(int code);

/// Throws Error with `what` and the cause if the code is negative.
int check(int code, const char* what);

/// A file or a stream, and its video.
struct OpenVideo {
  /// Throws InputError if it holds no video.
  explicit OpenVideo(const std::string& url);

  [[nodiscard]] AVRational frame_rate() const;

  /// Such as the matrix that turns the frames for display. It is empty if the video has none.
  [[nodiscard]] std::span<const std::uint8_t> side_data(AVPacketSideDataType type) const;

  Demuxer file;
  AVStream* stream = nullptr;
};

void add_side_data(AVStream& stream, AVPacketSideDataType type, std::span<const std::uint8_t> data);

/// What a Frame keeps of the decoder's work.
struct Decoded {
  RawFrame raw;
  Tensor pixels;        ///< As they are stored, before they are turned upright.
  int orientation = 1;  ///< EXIF's.
};

std::unique_ptr<ClipReader> open_reader(const std::string& url, int threads);
std::unique_ptr<VideoWriter> create_writer(const ClipRequest& request,
                                           const std::filesystem::path& file);

}  // namespace weft::formats::ffmpeg
