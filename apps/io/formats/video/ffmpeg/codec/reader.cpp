#include <array>
#include <cmath>

#include "colours.hpp"
#include "files/files.hpp"
#include "image/pixels.hpp"

namespace weft::formats::ffmpeg {
namespace {

/// A phone stores its frames as the sensor lies, with a matrix that turns them.
int orientation_of(const OpenVideo& video) {
  const auto* matrix =
      reinterpret_cast<const std::int32_t*>(video.side_data(AV_PKT_DATA_DISPLAYMATRIX).data());
  const double degrees = matrix != nullptr ? av_display_rotation_get(matrix) : 0;
  constexpr std::array by_quarter_turns{1, 8, 3, 6};
  return std::isfinite(degrees) ? by_quarter_turns.at((std::lround(degrees / 90) + 4) % 4) : 1;
}

const AVCodec& choose_decoder(const AVStream& stream) {
  const AVCodecID id = stream.codecpar->codec_id;
  // FFmpeg's own decoders of VP8 and VP9 leave out the alpha.
  const AVDictionaryEntry* alpha = av_dict_get(stream.metadata, "alpha_mode", nullptr, 0);
  const bool needs_libvpx =
      (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9) && alpha != nullptr && *alpha->value == '1';
  const AVCodec* codec =
      needs_libvpx ? avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9")
                   : avcodec_find_decoder(id);
  if (codec != nullptr) return *codec;
  std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
  throw InputError(concat("this FFmpeg has no decoder for its codec, ",
                          id != AV_CODEC_ID_NONE
                              ? avcodec_get_name(id)
                              : av_fourcc_make_string(tag.data(), stream.codecpar->codec_tag),
                          needs_libvpx ? " with alpha" : "", "; convert the video"));
}

class VideoReader final : public ClipReader {
 public:
  VideoReader(const std::string& url, int threads)
      : video_(url), name_(url.starts_with("file:") ? url.substr(5) : url) {
    const AVCodecParameters& stored = *video_.stream->codecpar;
    const AVCodec* codec = &choose_decoder(*video_.stream);
    decoder_.reset(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder_.get(), &stored), "its header is damaged");
    decoder_->thread_count = threads;
    decoder_->pkt_timebase = video_.stream->time_base;
    check(avcodec_open2(decoder_.get(), codec, nullptr), "its decoder does not start");
    fps = av_q2d(video_.frame_rate());
    expected_frames = stated_frames() > 0 ? stated_frames() : std::llround(seconds() * *fps);
  }

  std::optional<Frame> next() override {
    RawFrame raw(av_frame_alloc());
    for (int status = 0; (status = avcodec_receive_frame(decoder_.get(), raw.get())) < 0;) {
      if (status == AVERROR_EOF) {
        require_whole();
        return std::nullopt;
      }
      if (status == AVERROR(EAGAIN)) {
        send_packet();
      } else {
        has_errors_ = true;
      }
    }
    return frame_from(std::move(raw));
  }

 private:
  /// The count that the file's header gives, or 0. An AVI file that was written to a pipe has 2^30.
  [[nodiscard]] Index stated_frames() const {
    return video_.stream->nb_frames < (1 << 30) ? video_.stream->nb_frames : 0;
  }

  /// The file's length, or 0. It may be an estimate.
  [[nodiscard]] double seconds() const {
    const bool is_known = video_.file->duration > 0 && stated_frames() == video_.stream->nb_frames;
    return is_known ? static_cast<double>(video_.file->duration) / AV_TIME_BASE : 0;
  }

  /// The length that the file's header gives, or 0.
  [[nodiscard]] double stated_seconds() const {
    const AVFormatContext& file = *video_.file;
    const bool is_stated =
        av_match_list(file.iformat->name, "matroska,avi,flv,asf,mxf", ',') != 0 &&
        file.duration_estimation_method == AVFMT_DURATION_FROM_STREAM;
    return is_stated ? seconds() : 0;
  }

  /// Gives the decoder the next packet of the video, or tells it that there are no more.
  void send_packet() {
    const Packet packet(av_packet_alloc());
    int status = 0;
    while ((status = av_read_frame(video_.file.get(), packet.get())) >= 0) {
      const std::int64_t time = packet->pts != AV_NOPTS_VALUE ? packet->pts : packet->dts;
      const double unit = av_q2d(video_.file->streams[packet->stream_index]->time_base);
      if (time != AV_NOPTS_VALUE)
        read_seconds_ =
            std::max(read_seconds_,
                     (static_cast<double>(time) + static_cast<double>(packet->duration)) * unit);
      if (packet->stream_index == video_.stream->index) {
        is_last_packet_broken_ = (packet->flags & AV_PKT_FLAG_CORRUPT) != 0;
        ++packets_;
        if (!is_last_packet_broken_) break;
        has_errors_ = true;
      }
      av_packet_unref(packet.get());
    }
    if (status < 0 && status != AVERROR_EOF) read_error_ = describe_error(status);
    const int sent = avcodec_send_packet(decoder_.get(), status >= 0 ? packet.get() : nullptr);
    has_errors_ |= sent < 0;
  }

  void require_whole() const {
    // An MP4 file's index lists every packet. Other files state only their length.
    const Index listed = avformat_index_get_entries_count(video_.stream);
    const bool has_index = std::string_view(video_.file->iformat->name).starts_with("mov");
    const double slack = 0.1 + 2 / fps.value_or(1);
    const double stated =
        std::max(stated_seconds(), static_cast<double>(stated_frames()) / fps.value_or(1));
    const bool is_short = has_index ? packets_ < listed : read_seconds_ + slack < stated;
    if (frames_ == 0) throw InputError("it has no frame that can be decoded");
    if (!is_short && !is_last_packet_broken_ && read_error_.empty()) return;
    throw InputError(concat("it is truncated or damaged after frame ", frames_,
                            expected_frames > frames_ ? concat(" of ", expected_frames) : "",
                            read_error_.empty() ? "" : concat(" (", read_error_, ')')));
  }

  Frame frame_from(RawFrame raw) {
    const auto format = static_cast<AVPixelFormat>(raw->format);
    const std::vector<Index> shape{raw->height, raw->width, channels_of(format)};
    const Index bytes = byte_count(sample_type(format), shape);
    if (frames_ == 0) {
      require_memory(8 * bytes);  // So many frames may be under way.
      pool_.reset(av_buffer_pool_init(bytes, nullptr));
      first_ = Tensor(nullptr, sample_type(format), shape);
    }
    if (shape != first_.shape() || !first_.holds(sample_type(format)))
      throw InputError(concat("its frames change their size or depth after frame ", frames_));
    const std::shared_ptr<AVBufferRef> buffer(av_buffer_pool_get(pool_.get()),
                                              Free<AVBufferRef, av_buffer_unref>());
    if (!buffer) throw std::bad_alloc();

    Frame frame;
    frame.number = ++frames_;
    frame.tensor = Tensor(buffer->data, first_.dtype(), shape);
    frame.memory.push_back(buffer);
    frame.attributes.emplace_back("fps", fps.value_or(0));
    converter_.to_rgb(*raw, frame.tensor);
    has_errors_ |= raw->decode_error_flags != 0;
    if (has_errors_ && !std::exchange(has_noted_errors_, true))
      frame.notes.push_back(concat(quote(name_), " is damaged near frame ", frames_,
                                   ", and frames there may be flawed or missing"));
    const int orientation = orientation_of(video_);
    frame.decoded = std::make_shared<Decoded>(Decoded{std::move(raw), frame.tensor, orientation});
    if (orientation != 1) {
      const OwnedData upright = turned_upright(frame.tensor, orientation, 1);
      frame.tensor = upright.tensor;
      frame.memory.insert(frame.memory.end(), upright.memory.begin(), upright.memory.end());
    }
    return frame;
  }

  OpenVideo video_;
  std::string name_;
  Coder decoder_;
  ColourConverter converter_;
  std::unique_ptr<AVBufferPool, Free<AVBufferPool, av_buffer_pool_uninit>> pool_;
  Tensor first_;  // The shape and type of the first frame.

  Index frames_ = 0, packets_ = 0;
  double read_seconds_ = 0;  // The end of the latest packet of any stream.
  std::string read_error_;
  bool is_last_packet_broken_ = false, has_errors_ = false, has_noted_errors_ = false;
};

}  // namespace

std::unique_ptr<ClipReader> open_reader(const std::string& url, int threads) {
  return std::make_unique<VideoReader>(url, threads);
}

}  // namespace weft::formats::ffmpeg
