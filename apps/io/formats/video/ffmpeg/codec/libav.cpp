#include "libav.hpp"

#include <array>

namespace weft::formats::ffmpeg {

std::string describe_error(int code) {
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(code, text.data(), text.size());
  return text.data();
}

int check(int code, const char* what) {
  if (code < 0) throw Error(concat(what, ": ", describe_error(code)));
  return code;
}

OpenVideo::OpenVideo(const std::string& url) {
  av_log_set_level(AV_LOG_QUIET);
  // FFmpeg chooses a format by the content, and a playlist would make it open other files and
  // hosts.
  AVDictionary* options = nullptr;
  if (url.starts_with("file:")) {
    av_dict_set(&options, "protocol_whitelist", "file", 0);
    av_dict_set(&options, "format_whitelist",
                "mov,matroska,avi,mpeg,mpegts,mxf,ogg,asf,flv,yuv4mpegpipe", 0);
  }
  AVFormatContext* opened = nullptr;
  int status = avformat_open_input(&opened, url.c_str(), nullptr, &options);
  av_dict_free(&options);
  file.reset(opened);
  if (status >= 0) status = avformat_find_stream_info(opened, nullptr);
  if (status == AVERROR_INVALIDDATA || status == AVERROR(EINVAL) || status == AVERROR_EOF)
    throw InputError("it is no video, or was cut short before its index was written");
  if (status < 0) throw InputError(describe_error(status) + "; check the path");

  const int index = av_find_best_stream(opened, AVMEDIA_TYPE_VIDEO, -1, -1, nullptr, 0);
  if (index < 0 || (opened->streams[index]->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0)
    throw InputError("it has no moving pictures");
  stream = opened->streams[index];
}

AVRational OpenVideo::frame_rate() const {
  const AVRational rate = av_guess_frame_rate(file.get(), stream, nullptr);
  return rate.num > 0 && rate.den > 0 ? rate : AVRational{30, 1};
}

const std::int32_t* OpenVideo::display_matrix() const {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* found =
      av_packet_side_data_get(stream->codecpar->coded_side_data,
                              stream->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  return found != nullptr ? reinterpret_cast<const std::int32_t*>(found->data) : nullptr;
#else
  return reinterpret_cast<const std::int32_t*>(
      av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, nullptr));
#endif
}

}  // namespace weft::formats::ffmpeg

extern "C" [[gnu::visibility("default")]] const weft::formats::VideoCodec weft_codec_avformat{
    weft::formats::ffmpeg::open_reader, weft::formats::ffmpeg::create_writer};
