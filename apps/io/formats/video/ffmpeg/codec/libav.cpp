#include "libav.hpp"

#include <algorithm>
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
                "mov,matroska,avi,mpeg,mpegts,mxf,ogg,asf,flv,yuv4mpegpipe,gif", 0);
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

std::span<const std::uint8_t> OpenVideo::side_data(AVPacketSideDataType type) const {
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const std::span all(stream->codecpar->coded_side_data, stream->codecpar->nb_coded_side_data);
#else
  const std::span all(stream->side_data, stream->nb_side_data);
#endif
  const auto found = std::ranges::find(all, type, &AVPacketSideData::type);
  if (found == all.end()) return {};
  return {found->data, static_cast<std::size_t>(found->size)};
}

void add_side_data(AVStream& stream, AVPacketSideDataType type,
                   std::span<const std::uint8_t> data) {
  if (data.empty()) return;
#if LIBAVCODEC_VERSION_MAJOR >= 61
  AVCodecParameters& stored = *stream.codecpar;
  const AVPacketSideData* const added = av_packet_side_data_new(
      &stored.coded_side_data, &stored.nb_coded_side_data, type, data.size(), 0);
  std::ranges::copy(data, added->data);
#else
  std::ranges::copy(data, av_stream_new_side_data(&stream, type, data.size()));
#endif
}

}  // namespace weft::formats::ffmpeg

extern "C" [[gnu::visibility("default")]] const weft::formats::VideoCodec weft_codec_avformat{
    weft::formats::ffmpeg::open_reader, weft::formats::ffmpeg::create_writer};
