#include <cmath>
#include <cstring>
#include <map>

#include "colours.hpp"
#include "encoder.hpp"
#include "image/pixels.hpp"

namespace weft::formats::ffmpeg {
namespace {

struct CloseMuxer {
  void operator()(AVFormatContext* file) const {
    avio_closep(&file->pb);
    avformat_free_context(file);
  }
};

using Muxer = std::unique_ptr<AVFormatContext, CloseMuxer>;

/// Copies the sound and the subtitles of the model, without decoding them.
class CopiedStreams {
 public:
  /// Throws InputError if sound would be lost.
  CopiedStreams(const OpenVideo& model, AVFormatContext& output, const FileOptions& options)
      : input_(*model.file), output_(output) {
    for (AVStream* stream : std::span(input_.streams, input_.nb_streams)) {
      const AVCodecParameters& stored = *stream->codecpar;
      const bool is_sound = stored.codec_type == AVMEDIA_TYPE_AUDIO;
      const bool is_kept = is_sound || stored.codec_type == AVMEDIA_TYPE_SUBTITLE;
      if (is_kept && !options.fps && holds(*output.oformat, stored.codec_id)) {
        add_copy_of(*stream);
        continue;
      }
      stream->discard = AVDISCARD_ALL;
      if (stream == model.stream || stored.codec_type == AVMEDIA_TYPE_DATA) continue;
      const std::string what = concat(is_sound ? "sound" : "further stream", " (",
                                      avcodec_get_name(stored.codec_id), ')');
      if (is_sound && !options.is_lossy) {
        throw InputError(options.fps
                             ? "the sound would not fit another --fps; give --lossy to drop it"
                             : concat("its container cannot hold the input's ", what,
                                      "; write an .mkv file, or give --lossy to drop it"));
      }
      options.note("the output lacks the input's " + what);
    }
  }

  /// Copies the packets that start before `seconds` of the output.
  void copy_until(double seconds) {
    while (!copies_.empty() && (is_pending_ || av_read_frame(&input_, packet_.get()) >= 0)) {
      const auto copy = copies_.find(packet_->stream_index);
      if (copy != copies_.end() && packet_->dts != AV_NOPTS_VALUE) {
        const AVRational unit = input_.streams[copy->first]->time_base;
        const std::int64_t start = start_in(input_, unit);
        is_pending_ = static_cast<double>(packet_->dts - start) * av_q2d(unit) >= seconds;
        if (is_pending_) return;
        packet_->dts -= start;
        if (packet_->pts != AV_NOPTS_VALUE) packet_->pts -= start;
        av_packet_rescale_ts(packet_.get(), unit, copy->second->time_base);
        packet_->stream_index = copy->second->index;
        check(av_interleaved_write_frame(&output_, packet_.get()), "its sound cannot be copied");
      }
      av_packet_unref(packet_.get());
    }
  }

  /// The time at which the file begins, which the output counts as 0.
  static std::int64_t start_in(const AVFormatContext& file, AVRational unit) {
    return file.start_time > 0 ? av_rescale_q(file.start_time, {1, AV_TIME_BASE}, unit) : 0;
  }

 private:
  void add_copy_of(const AVStream& stream) {
    AVStream* const copy = avformat_new_stream(&output_, nullptr);
    check(avcodec_parameters_copy(copy->codecpar, stream.codecpar), "its sound cannot be copied");
    copy->codecpar->codec_tag = 0;  // Each container has its own.
    copy->time_base = stream.time_base;
    copy->disposition = stream.disposition;
    av_dict_copy(&copy->metadata, stream.metadata, 0);
    copies_[stream.index] = copy;
  }

  AVFormatContext &input_, &output_;
  std::map<int, AVStream*> copies_;  // By the input's index.
  Packet packet_{av_packet_alloc()};
  bool is_pending_ = false;  // Whether the packet has been read, and is not due yet.
};

void set_display_matrix(AVStream& stream, const std::int32_t* matrix) {
  constexpr std::size_t bytes = 9 * sizeof *matrix;
#if LIBAVCODEC_VERSION_MAJOR >= 61
  AVCodecParameters& stored = *stream.codecpar;
  void* const to = av_packet_side_data_new(&stored.coded_side_data, &stored.nb_coded_side_data,
                                           AV_PKT_DATA_DISPLAYMATRIX, bytes, 0)
                       ->data;
#else
  void* const to = av_stream_new_side_data(&stream, AV_PKT_DATA_DISPLAYMATRIX, bytes);
#endif
  std::memcpy(to, matrix, bytes);
}

class FfmpegWriter final : public VideoWriter {
 public:
  FfmpegWriter(const ClipRequest& request, std::filesystem::path file)
      : options_(request.options), file_(std::move(file)) {
    av_log_set_level(AV_LOG_QUIET);
    AVFormatContext* muxer = nullptr;
    const std::string name = "clip" + request.path.extension().string();
    check(avformat_alloc_output_context2(&muxer, nullptr, nullptr, name.c_str()),
          "FFmpeg cannot write its container");
    muxer_.reset(muxer);
    if (is_video_name(request.model))
      model_ = std::make_unique<OpenVideo>("file:" + request.model.string());
    codec_ = &choose_encoder(*muxer->oformat, options_.codec, model_.get());
    stream_ = avformat_new_stream(muxer, nullptr);
    rate_ = model_ ? model_->frame_rate() : AVRational{30, 1};
    if (options_.fps) rate_ = rate_near(*options_.fps);
    if (!model_) return;
    copied_.emplace(*model_, *muxer, options_);
    av_dict_copy(&muxer->metadata, model_->file->metadata, 0);
  }

  void write(const Tensor& picture, const Frame& original) override {
    const auto* decoded = model_ ? static_cast<const Decoded*>(original.decoded.get()) : nullptr;
    // Only these containers keep the matrix that turns the frames.
    const bool turns_back = decoded != nullptr && decoded->orientation != 1 &&
                            av_match_name(muxer_->oformat->name, "mp4,mov,ipod") != 0;
    OwnedData stored = view_of({picture});
    if (turns_back) {
      stored =
          turned_upright(picture, decoded->orientation == 3 ? 3 : 14 - decoded->orientation, 1);
    }
    if (!encoder_) start(stored.tensor, turns_back);
    if (stored.tensor.shape(0) != encoder_->height || stored.tensor.shape(1) != encoder_->width)
      throw InputError(concat("frame ", frames_ + 1, " has another size than the first"));

    const RawFrame frame = frame_for(
        stored.tensor, decoded, decoded != nullptr && (turns_back || decoded->orientation == 1));
    frame->pts = next_time(decoded);
    frame->pict_type = AV_PICTURE_TYPE_NONE;
    frame->quality = encoder_->global_quality;
    encode(frame.get());
    ++frames_;
  }

  void finish(bool is_whole) override {
    encode(nullptr);
    const double end =
        static_cast<double>(last_time_) * av_q2d(encoder_->time_base) + 1 / av_q2d(rate_);
    if (copied_) copied_->copy_until(is_whole ? HUGE_VAL : end);
    check(av_write_trailer(muxer_.get()), "its index cannot be written");
    check(avio_closep(&muxer_->pb), "it cannot be closed");
  }

 private:
  /// 29.97 stands for 30000 / 1001.
  static AVRational rate_near(double fps) {
    const auto whole = static_cast<int>(std::lround(fps * 1.001));
    return std::abs(whole / 1.001 - fps) < 0.004 && whole != fps ? AVRational{1000 * whole, 1001}
                                                                 : av_d2q(fps, 65535);
  }

  /// Opens the encoder and the file, once the first picture has shown what they need.
  void start(const Tensor& picture, bool is_turned) {
    encoder_.reset(avcodec_alloc_context3(codec_));
    AVCodecContext& encoder = *encoder_;
    encoder.width = static_cast<int>(picture.shape(1));
    encoder.height = static_cast<int>(picture.shape(0));
    encoder.pix_fmt = choose_pixel_format(*codec_, picture, model_.get());
    encoder.framerate = rate_;
    encoder.time_base = av_inv_q(rate_);
    // A phone's frames come at uneven times, which these containers can keep.
    const bool keeps_times =
        model_ && !options_.fps && codec_->supported_framerates == nullptr &&
        av_match_name(muxer_->oformat->name, "mp4,mov,ipod,matroska,webm") != 0 &&
        (codec_->id != AV_CODEC_ID_MPEG4 || model_->stream->time_base.den < 65536);
    if (keeps_times) encoder.time_base = model_->stream->time_base;
    if (model_)
      encoder.sample_aspect_ratio =
          av_guess_sample_aspect_ratio(model_->file.get(), model_->stream, nullptr);
    encoder.thread_count = options_.threads * 3 / 2;  // As many as x264 takes for so many cores.
    if ((muxer_->oformat->flags & AVFMT_GLOBALHEADER) != 0)
      encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    set_colour_tags(encoder, model_.get());
    set_quality(encoder, options_.quality.value_or(95));
    if (avcodec_open2(&encoder, codec_, nullptr) < 0) {
      throw InputError(concat("the encoder ", codec_->name, " does not take ", encoder.width, 'x',
                              encoder.height, " pixels of ", av_get_pix_fmt_name(encoder.pix_fmt),
                              " at ", av_q2d(rate_), " frames a second; choose another --codec"));
    }

    check(avcodec_parameters_from_context(stream_->codecpar, &encoder), "it has no memory");
    if (codec_->id == AV_CODEC_ID_HEVC && av_match_name(muxer_->oformat->name, "mp4,mov") != 0)
      stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // Apple's players need this one.
    stream_->time_base = encoder.time_base;
    stream_->avg_frame_rate = rate_;
    stream_->sample_aspect_ratio = encoder.sample_aspect_ratio;
    if (is_turned) set_display_matrix(*stream_, model_->display_matrix());
    check(avio_open(&muxer_->pb, ("file:" + file_.string()).c_str(), AVIO_FLAG_WRITE),
          "it cannot be opened");
    check(avformat_write_header(muxer_.get(), nullptr),
          "its container does not take these streams, which an .mkv file would");
  }

  /// `lies_as_decoded` says that the picture is turned as the decoder's frame is.
  RawFrame frame_for(const Tensor& picture, const Decoded* decoded, bool lies_as_decoded) {
    const AVCodecContext& encoder = *encoder_;
    const Index channels = channels_of(encoder.pix_fmt);
    OwnedData opaque = view_of({picture});
    if (channels < 4 && picture.shape(2) % 2 == 0 && has_transparency(picture)) {
      if (!options_.is_lossy) {
        throw InputError(
            concat("the codec ", avcodec_get_name(codec_->id),
                   " would lose transparency; write .mkv with --codec ffv1, or give --lossy"));
      }
      opaque = flattened(picture);
    }
    const OwnedData rgb = converted_pixels(opaque.tensor, sample_type(encoder.pix_fmt), channels);
    const bool keeps_samples = lies_as_decoded && decoded->raw->format == encoder.pix_fmt &&
                               decoded->pixels.shape() == rgb.tensor.shape() &&
                               decoded->raw->colorspace == encoder.colorspace;
    RawFrame frame(keeps_samples ? av_frame_clone(decoded->raw.get()) : av_frame_alloc());
    if (keeps_samples) {
      check(av_frame_make_writable(frame.get()), "there is no memory for a frame");
    } else {
      frame->format = encoder.pix_fmt;
      frame->width = encoder.width;
      frame->height = encoder.height;
      frame->colorspace = encoder.colorspace;
      frame->color_range = encoder.color_range;
      check(av_frame_get_buffer(frame.get(), 0), "there is no memory for a frame");
    }
    converter_.from_rgb(rgb.tensor, keeps_samples ? decoded->pixels : Tensor(), *frame);
    return frame;
  }

  /// In the encoder's unit, and always later than the last.
  std::int64_t next_time(const Decoded* decoded) {
    std::int64_t time = av_rescale_q(frames_, av_inv_q(rate_), encoder_->time_base);
    if (decoded != nullptr && !options_.fps &&
        decoded->raw->best_effort_timestamp != AV_NOPTS_VALUE) {
      const AVRational unit = model_->stream->time_base;
      time = av_rescale_q(
          decoded->raw->best_effort_timestamp - CopiedStreams::start_in(*model_->file, unit), unit,
          encoder_->time_base);
    }
    return last_time_ = std::max(time, last_time_ + 1);
  }

  /// With null, it drains the encoder.
  void encode(const AVFrame* frame) {
    check(avcodec_send_frame(encoder_.get(), frame), "its encoder has failed");
    const Packet packet(av_packet_alloc());
    for (int status = 0;
         (status = avcodec_receive_packet(encoder_.get(), packet.get())) != AVERROR(EAGAIN) &&
         status != AVERROR_EOF;) {
      check(status, "its encoder has failed");
      if (copied_)
        copied_->copy_until(static_cast<double>(packet->dts) * av_q2d(encoder_->time_base));
      if (packet->duration == 0)
        packet->duration = av_rescale_q(1, av_inv_q(rate_), encoder_->time_base);
      av_packet_rescale_ts(packet.get(), encoder_->time_base, stream_->time_base);
      packet->stream_index = stream_->index;
      check(av_interleaved_write_frame(muxer_.get(), packet.get()), "a frame cannot be written");
    }
  }

  FileOptions options_;
  std::filesystem::path file_;
  std::unique_ptr<OpenVideo> model_;
  Muxer muxer_;
  std::optional<CopiedStreams> copied_;
  const AVCodec* codec_;
  AVStream* stream_;
  AVRational rate_;
  Coder encoder_;
  ColourConverter converter_;
  Index frames_ = 0;
  std::int64_t last_time_ = -1;
};

}  // namespace

std::unique_ptr<VideoWriter> create_writer(const ClipRequest& request,
                                           const std::filesystem::path& file) {
  return std::make_unique<FfmpegWriter>(request, file);
}

}  // namespace weft::formats::ffmpeg
