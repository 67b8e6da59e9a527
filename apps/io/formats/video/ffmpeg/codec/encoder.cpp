#include "encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <array>
#include <cmath>

#include "colours.hpp"
#include "image/pixels.hpp"

namespace weft::formats::ffmpeg {
namespace {

AVCodecID codec_named(const std::string& name) {
  if (const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(name.c_str()))
    return codec->id;
  if (name.size() != 4) return AV_CODEC_ID_NONE;
  const std::array<const AVCodecTag*, 3> tags{avformat_get_riff_video_tags(),
                                              avformat_get_mov_video_tags(), nullptr};
  return av_codec_get_id(tags.data(),
                         MKTAG(name[0], name[1], name[2], static_cast<unsigned char>(name[3])));
}

}  // namespace

bool holds(const AVOutputFormat& container, AVCodecID codec) {
  // Some containers keep no list, and say so with a negative code.
  return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) != 0;
}

const AVCodec& choose_encoder(const AVOutputFormat& container, const std::string& wanted,
                              const OpenVideo* model) {
  if (wanted.empty() && model != nullptr) {
    const AVCodecID own = model->stream->codecpar->codec_id;
    const AVCodec* same = avcodec_find_encoder(own);
    // AV1's usual encoder takes seconds for a frame.
    if (same != nullptr && own != AV_CODEC_ID_AV1 &&
        (avformat_query_codec(&container, own, FF_COMPLIANCE_NORMAL) > 0 ||
         std::string_view(model->file->iformat->name) == container.name))
      return *same;
  }
  const AVCodec* encoder = wanted.empty() ? avcodec_find_encoder(container.video_codec)
                                          : avcodec_find_encoder_by_name(wanted.c_str());
  if (encoder == nullptr && !wanted.empty()) encoder = avcodec_find_encoder(codec_named(wanted));
  if (encoder == nullptr || encoder->type != AVMEDIA_TYPE_VIDEO) {
    throw InputError(
        concat("this FFmpeg has no video encoder for the codec ",
               excerpt(wanted.empty() ? avcodec_get_name(container.video_codec) : wanted),
               "; choose another, such as h264, vp9, prores or ffv1"));
  }
  if (!holds(container, encoder->id)) {
    throw InputError(concat("its container cannot hold the codec ", avcodec_get_name(encoder->id),
                            "; write an .mkv file, which holds any"));
  }
  return *encoder;
}

AVPixelFormat choose_pixel_format(const AVCodec& encoder, const Tensor& picture,
                                  const OpenVideo* model) {
  const bool is_deep = picture.dtype().bits > 8;
  const bool has_alpha = picture.shape(2) % 2 == 0;
  const bool is_exact = (avcodec_descriptor_get(encoder.id)->props & AV_CODEC_PROP_LOSSY) == 0;
  AVPixelFormat wanted = is_deep ? AV_PIX_FMT_YUV420P10 : AV_PIX_FMT_YUV420P;
  if (picture.shape(0) % 2 != 0 || picture.shape(1) % 2 != 0)  // H.264 halves only even sides.
    wanted = is_deep ? AV_PIX_FMT_YUV444P10 : AV_PIX_FMT_YUV444P;
  if (is_exact) wanted = is_deep ? AV_PIX_FMT_GBRP16 : AV_PIX_FMT_RGB24;
  if (model != nullptr) {
    const auto own = static_cast<AVPixelFormat>(model->stream->codecpar->format);
    const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(own);
    const AVCodecParameters& stored = *model->stream->codecpar;
    const bool is_rgb = layout != nullptr && (layout->flags & AV_PIX_FMT_FLAG_RGB) != 0;
    if (layout != nullptr && layout->nb_components >= 3 &&
        (!is_rgb || encoder.id == stored.codec_id) &&
        Index{stored.width} * stored.height == picture.shape(0) * picture.shape(1) &&
        ((stored.width | stored.height) % 2 == 0 || encoder.id == stored.codec_id))
      wanted = own;
  }
  const bool needs_alpha = has_alpha && has_transparency(picture);
  if (needs_alpha && channels_of(wanted) < 4)
    wanted = is_deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA;
  const AVPixelFormat chosen =
      encoder.pix_fmts == nullptr
          ? wanted
          : avcodec_find_best_pix_fmt_of_list(encoder.pix_fmts, wanted,
                                              int{channels_of(wanted) == 4}, nullptr);
  if (needs_alpha && channels_of(chosen) < 4)
    return choose_pixel_format(encoder, picture.slice(2, 0, picture.shape(2) - 1), model);
  return chosen;
}

void set_colour_tags(AVCodecContext& encoder, const OpenVideo* model) {
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(encoder.pix_fmt);
  encoder.color_primaries = AVCOL_PRI_BT709;
  encoder.color_trc = AVCOL_TRC_BT709;
  encoder.colorspace = matrix_of(AVCOL_SPC_UNSPECIFIED, encoder.width, encoder.height);
  encoder.color_range = AVCOL_RANGE_MPEG;
  if (model != nullptr) {
    const AVCodecParameters& stored = *model->stream->codecpar;
    encoder.color_primaries = stored.color_primaries;
    encoder.color_trc = stored.color_trc;
    encoder.chroma_sample_location = stored.chroma_location;
    if (stored.color_space != AVCOL_SPC_RGB) {
      encoder.colorspace = stored.color_space;
      encoder.color_range = stored.color_range;
    }
  }
  if ((layout.flags & AV_PIX_FMT_FLAG_RGB) != 0) encoder.colorspace = AVCOL_SPC_RGB;
  const bool is_jpeg = encoder.codec_id == AV_CODEC_ID_MJPEG;
  if (is_jpeg) encoder.colorspace = AVCOL_SPC_BT470BG;  // The format has no other.
  if (is_jpeg || encoder.colorspace == AVCOL_SPC_RGB) encoder.color_range = AVCOL_RANGE_JPEG;
}

// A quality of 95 is a rate factor of 18 for H.264, whose flaws are hard to see.
void set_quality(AVCodecContext& encoder, int quality) {
  constexpr int own_options = AV_OPT_SEARCH_CHILDREN;
  const double rate_factor = 18 + (95 - quality) * (quality > 95 ? 2.0 : 0.35);
  if (av_opt_set_double(&encoder, "crf", std::round(rate_factor), own_options) >= 0) {
    encoder.bit_rate = 0;
  } else {
    encoder.flags |= AV_CODEC_FLAG_QSCALE;
    encoder.global_quality = static_cast<int>(FF_QP2LAMBDA * (2 + std::max(95 - quality, 0) * 0.3));
  }
  // An encoder that lacks one of these options ignores it.
  av_opt_set(&encoder, "x265-params", "log-level=none", own_options);
  av_opt_set(&encoder, "cpu-used", "4", own_options);
  av_opt_set(&encoder, "row-mt", "1", own_options);
}

}  // namespace weft::formats::ffmpeg
