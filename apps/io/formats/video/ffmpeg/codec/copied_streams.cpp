#include "copied_streams.hpp"

#include "encoder.hpp"

namespace weft::formats::ffmpeg {
namespace {

/// The time at which the file begins, which the output counts as 0.
std::int64_t start_in(const AVFormatContext& file, AVRational unit) {
  return file.start_time > 0 ? av_rescale_q(file.start_time, {1, AV_TIME_BASE}, unit) : 0;
}

bool can_copy(const AVCodecParameters& stored, const AVOutputFormat& container) {
  if (container.audio_codec == AV_CODEC_ID_NONE) return false;
  if (stored.codec_type == AVMEDIA_TYPE_AUDIO) return holds(container, stored.codec_id);
  return stored.codec_type == AVMEDIA_TYPE_SUBTITLE &&
         avformat_query_codec(&container, stored.codec_id, FF_COMPLIANCE_NORMAL) > 0;
}

}  // namespace

Timeline::Timeline(const AVFormatContext& file, const AVStream& stream)
    : unit_(av_q2d(stream.time_base)),
      may_jump_((file.iformat->flags & AVFMT_TS_DISCONT) != 0 &&
                stream.codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE),
      shift_(-start_in(file, stream.time_base)) {}

std::int64_t Timeline::shift_at(std::int64_t time, std::int64_t duration) {
  if (may_jump_ && expected_) {
    const double jump = static_cast<double>(time + shift_ - *expected_) * unit_;
    if (jump < -0.1 || jump > 10) shift_ = *expected_ - time;
  }
  expected_ = time + shift_ + duration;
  return shift_;
}

CopiedStreams::CopiedStreams(const OpenVideo& model, AVFormatContext& output,
                             const FileOptions& options)
    : input_(*model.file), output_(output) {
  if (!options.fps) copy_chapters();
  for (AVStream* stream : std::span(input_.streams, input_.nb_streams)) {
    const AVCodecParameters& stored = *stream->codecpar;
    if (!options.fps && can_copy(stored, *output.oformat)) {
      add_copy_of(*stream);
      continue;
    }
    stream->discard = AVDISCARD_ALL;
    if (stream == model.stream || stored.codec_type == AVMEDIA_TYPE_DATA) continue;
    const bool is_sound = stored.codec_type == AVMEDIA_TYPE_AUDIO;
    const char* other = stored.codec_type == AVMEDIA_TYPE_SUBTITLE ? "subtitles" : "further stream";
    const std::string what =
        concat(is_sound ? "sound" : other, " (", avcodec_get_name(stored.codec_id), ')');
    if (is_sound && !options.is_lossy) {
      throw InputError(options.fps
                           ? "the sound would not fit another --fps; give --lossy to drop it"
                           : concat("its container cannot hold the input's ", what,
                                    "; write an .mkv file, or give --lossy to drop it"));
    }
    options.note("the output lacks the input's " + what);
  }
}

void CopiedStreams::copy_until(double seconds) {
  while (is_pending_ || read_packet()) {
    const double unit = av_q2d(output_.streams[packet_->stream_index]->time_base);
    is_pending_ = static_cast<double>(packet_->dts) * unit >= seconds;
    if (is_pending_) return;
    check(av_interleaved_write_frame(&output_, packet_.get()), "its sound cannot be copied");
  }
}

bool CopiedStreams::read_packet() {
  AVPacket& packet = *packet_;
  for (; !copies_.empty() && av_read_frame(&input_, &packet) >= 0; av_packet_unref(&packet)) {
    const auto found = copies_.find(packet.stream_index);
    if (found == copies_.end() || packet.dts == AV_NOPTS_VALUE) continue;
    Copy& copy = found->second;
    const AVRational unit = input_.streams[packet.stream_index]->time_base;
    const std::int64_t shift = copy.timeline.shift_at(packet.dts, packet.duration);
    packet.dts += shift;
    if (packet.pts != AV_NOPTS_VALUE) packet.pts += shift;
    // A trimmed MP4 file keeps sound from before its start. The decoder needs only the last of it.
    if (static_cast<double>(packet.dts + packet.duration) * av_q2d(unit) < -0.1) continue;
    av_packet_rescale_ts(&packet, unit, copy.stream->time_base);
    packet.stream_index = copy.stream->index;
    return true;
  }
  return false;
}

void CopiedStreams::add_copy_of(const AVStream& stream) {
  AVStream* const copy = avformat_new_stream(&output_, nullptr);
  check(avcodec_parameters_copy(copy->codecpar, stream.codecpar), "its sound cannot be copied");
  copy->codecpar->codec_tag = 0;  // Each container has its own.
  copy->time_base = stream.time_base;
  copy->disposition = stream.disposition;
  av_dict_copy(&copy->metadata, stream.metadata, 0);
  copies_.emplace(stream.index, Copy{copy, {input_, stream}});
}

void CopiedStreams::copy_chapters() {
  output_.chapters = static_cast<AVChapter**>(av_calloc(input_.nb_chapters, sizeof(AVChapter*)));
  for (const AVChapter* chapter : std::span(input_.chapters, input_.nb_chapters)) {
    auto* const copy = static_cast<AVChapter*>(av_memdup(chapter, sizeof *chapter));
    const std::int64_t start = start_in(input_, copy->time_base);
    copy->start = std::max<std::int64_t>(copy->start - start, 0);
    copy->end = std::max(copy->end - start, copy->start);
    copy->metadata = nullptr;
    av_dict_copy(&copy->metadata, chapter->metadata, 0);
    output_.chapters[output_.nb_chapters++] = copy;
  }
}

}  // namespace weft::formats::ffmpeg
