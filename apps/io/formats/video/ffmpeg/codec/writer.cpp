#include <cmath>

#include "colours.hpp"
#include "copied_streams.hpp"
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

/// An HDR video's brightness is described in its container, or in its frames.
void copy_light_levels(const OpenVideo& model, const Decoded* first, AVStream& stream) {
  for (const auto& [of_stream, of_frame] :
       {std::pair(AV_PKT_DATA_MASTERING_DISPLAY_METADATA, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA),
        std::pair(AV_PKT_DATA_CONTENT_LIGHT_LEVEL, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL)}) {
    const AVFrameSideData* own =
        first != nullptr ? av_frame_get_side_data(first->raw.get(), of_frame) : nullptr;
    add_side_data(stream, of_stream,
                  own != nullptr ? std::span<const std::uint8_t>(own->data, own->size)
                                 : model.side_data(of_stream));
  }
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
    if (av_match_name(muxer->oformat->name, "mp4,yuv4mpegpipe") != 0)  // For FLAC, and for 10 bits.
      muxer->strict_std_compliance = FF_COMPLIANCE_EXPERIMENTAL;
    if (is_video_name(request.model))
      model_ = std::make_unique<OpenVideo>("file:" + request.model.string());
    codec_ = &choose_encoder(*muxer->oformat, options_.codec, model_.get());
    stream_ = avformat_new_stream(muxer, nullptr);
    rate_ = model_ ? model_->frame_rate() : AVRational{30, 1};
    if (options_.fps) rate_ = rate_near(*options_.fps);
    if (!model_) return;
    copied_.emplace(*model_, *muxer, options_);
    timeline_.emplace(*model_->file, *model_->stream);
    av_dict_copy(&muxer->metadata, model_->file->metadata, 0);
    const AVDictionaryEntry* code = av_dict_get(model_->stream->metadata, "timecode", nullptr, 0);
    if (code != nullptr && !options_.fps)
      av_dict_set(&stream_->metadata, code->key, code->value, 0);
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
    const Decoded* aligned =
        decoded != nullptr && (turns_back || decoded->orientation == 1) ? decoded : nullptr;
    if (!encoder_) {
      open_encoder(stored.tensor, aligned != nullptr);
      open_file(decoded, turns_back);
    }
    if (stored.tensor.shape(0) != encoder_->height || stored.tensor.shape(1) != encoder_->width)
      throw InputError(concat("frame ", frames_ + 1, " has another size than the first"));

    const RawFrame frame = frame_for(stored.tensor, aligned);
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

  /// The first picture shows what the encoder needs.
  void open_encoder(const Tensor& picture, bool has_models_rows) {
    encoder_.reset(avcodec_alloc_context3(codec_));
    AVCodecContext& encoder = *encoder_;
    encoder.width = static_cast<int>(picture.shape(1));
    encoder.height = static_cast<int>(picture.shape(0));
    encoder.pix_fmt = choose_pixel_format(*codec_, *muxer_->oformat, picture, model_.get());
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
    set_profile(encoder, model_.get());
    if (has_models_rows) set_field_order(encoder, *model_);
    set_quality(encoder, options_.quality.value_or(95));
    if (avcodec_open2(&encoder, codec_, nullptr) < 0) {
      throw InputError(concat("the encoder ", codec_->name, " does not take ", encoder.width, 'x',
                              encoder.height, " pixels of ", av_get_pix_fmt_name(encoder.pix_fmt),
                              " at ", av_q2d(rate_), " frames a second; choose another --codec"));
    }
    const AVCodecID before = model_ ? model_->stream->codecpar->codec_id : codec_->id;
    if (options_.codec.empty() && before != codec_->id &&
        codec_->id != AV_CODEC_ID_WRAPPED_AVFRAME) {
      options_.note(concat("the output has the codec ", avcodec_get_name(codec_->id), ", and not ",
                           avcodec_get_name(before), "; --codec chooses one"));
    }
  }

  void open_file(const Decoded* first, bool is_turned) {
    const AVCodecContext& encoder = *encoder_;
    check(avcodec_parameters_from_context(stream_->codecpar, &encoder), "it has no memory");
    if (codec_->id == AV_CODEC_ID_HEVC && av_match_name(muxer_->oformat->name, "mp4,mov") != 0)
      stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');  // Apple's players need this one.
    stream_->time_base = encoder.time_base;
    stream_->avg_frame_rate = rate_;
    stream_->sample_aspect_ratio = encoder.sample_aspect_ratio;
    constexpr auto turn = AV_PKT_DATA_DISPLAYMATRIX;
    if (is_turned) add_side_data(*stream_, turn, model_->side_data(turn));
    if (model_) copy_light_levels(*model_, first, *stream_);
    check(avio_open(&muxer_->pb, ("file:" + file_.string()).c_str(), AVIO_FLAG_WRITE),
          "it cannot be opened");
    check(avformat_write_header(muxer_.get(), nullptr),
          "its container does not take these streams, which an .mkv file would");
  }

  /// `decoded` is null unless the picture is turned as that frame is.
  RawFrame frame_for(const Tensor& picture, const Decoded* decoded) {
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
    RawFrame frame(av_frame_alloc());
    if (decoded != nullptr) av_frame_copy_props(frame.get(), decoded->raw.get());
    av_frame_remove_side_data(frame.get(), AV_FRAME_DATA_DISPLAYMATRIX);
    frame->format = encoder.pix_fmt;
    frame->width = encoder.width;
    frame->height = encoder.height;
    frame->colorspace = encoder.colorspace;
    frame->color_range = encoder.color_range;
    check(av_frame_get_buffer(frame.get(), 0), "there is no memory for a frame");
    const bool keeps_samples = decoded != nullptr && copy_samples(*decoded->raw, *frame);
    converter_.from_rgb(rgb.tensor, keeps_samples ? decoded->pixels : Tensor(), *frame);
    return frame;
  }

  /// In the encoder's unit, and always later than the last.
  std::int64_t next_time(const Decoded* decoded) {
    std::int64_t time = av_rescale_q(frames_, av_inv_q(rate_), encoder_->time_base);
    if (timeline_ && !options_.fps) {
      const AVStream& stream = *model_->stream;
      const std::int64_t duration = av_rescale_q(1, av_inv_q(rate_), stream.time_base);
      std::int64_t own = decoded != nullptr ? decoded->raw->best_effort_timestamp : AV_NOPTS_VALUE;
      if (own == AV_NOPTS_VALUE) {
        own = std::max<std::int64_t>(stream.start_time, 0) +
              av_rescale_q(frames_, av_inv_q(rate_), stream.time_base);
      }
      time = av_rescale_q(own + timeline_->shift_at(own, duration), stream.time_base,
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
  std::optional<Timeline> timeline_;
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
