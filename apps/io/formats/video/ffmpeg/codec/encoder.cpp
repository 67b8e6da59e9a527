#include "encoder.hpp"

extern "C" {
#include <libavutil/opt.h>
}

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "colours.hpp"
#include "image/pixels.hpp"

namespace weft::formats::ffmpeg {
namespace {

AVCodecID codec_named(const std::string& name) {
  if (const AVCodecDescriptor* codec = avcodec_descriptor_get_by_name(name.c_str()))
    return codec->id;
  if (name == "dnxhr") return AV_CODEC_ID_DNXHD;
  if (name.size() != 4) return AV_CODEC_ID_NONE;
  const std::array<const AVCodecTag*, 3> tags{avformat_get_riff_video_tags(),
                                              avformat_get_mov_video_tags(), nullptr};
  return av_codec_get_id(tags.data(),
                         MKTAG(name[0], name[1], name[2], static_cast<unsigned char>(name[3])));
}

/// The encoder for the model's own codec, or null if that does not suit the container.
const AVCodec* encoder_like(const OpenVideo& model, const AVOutputFormat& container) {
  const AVCodecParameters& stored = *model.stream->codecpar;
  const AVCodecID own = stored.codec_id;
  const std::string_view name = container.name;
  const bool is_held = avformat_query_codec(&container, own, FF_COMPLIANCE_NORMAL) > 0 ||
                       name == model.file->iformat->name ||
                       (name == "mpegts" && (own == AV_CODEC_ID_H264 || own == AV_CODEC_ID_HEVC));
  // AV1's usual encoder takes seconds for a frame, and Y4M has an encoder of its own.
  if (!is_held || own == AV_CODEC_ID_AV1 || name == "yuv4mpegpipe") return nullptr;
  const bool is_rgb_h264 = own == AV_CODEC_ID_H264 && stored.format == AV_PIX_FMT_GBRP;
  return is_rgb_h264 ? avcodec_find_encoder_by_name("libx264rgb") : avcodec_find_encoder(own);
}

/// Those that the encoder takes, with or without alpha. The list ends with AV_PIX_FMT_NONE.
std::vector<AVPixelFormat> formats_of(const AVCodec& encoder, Index channels) {
  std::vector<AVPixelFormat> formats;
  for (const AVPixelFormat* format = encoder.pix_fmts; *format != AV_PIX_FMT_NONE; ++format) {
    if (channels_of(*format) == channels) formats.push_back(*format);
  }
  formats.push_back(AV_PIX_FMT_NONE);
  return formats;
}

}  // namespace

bool holds(const AVOutputFormat& container, AVCodecID codec) {
  // Some containers keep no list, and say so with a negative code.
  return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) != 0;
}

const AVCodec& choose_encoder(const AVOutputFormat& container, const std::string& wanted,
                              const OpenVideo* model) {
  if (wanted.empty() && model != nullptr) {
    if (const AVCodec* same = encoder_like(*model, container)) return *same;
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

AVPixelFormat choose_pixel_format(const AVCodec& encoder, const AVOutputFormat& container,
                                  const Tensor& picture, const OpenVideo* model) {
  const bool is_deep = picture.dtype().bits > 8;
  const bool is_exact = (avcodec_descriptor_get(encoder.id)->props & AV_CODEC_PROP_LOSSY) == 0 &&
                        encoder.id != AV_CODEC_ID_WRAPPED_AVFRAME;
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
  // VP8 and VP9 have their alpha in further packets, which only Matroska stores.
  const bool is_vpx = encoder.id == AV_CODEC_ID_VP8 || encoder.id == AV_CODEC_ID_VP9;
  const bool wants_alpha = picture.shape(2) % 2 == 0 && encoder.id != AV_CODEC_ID_WRAPPED_AVFRAME &&
                           (!is_vpx || av_match_name(container.name, "matroska,webm") != 0);
  AVPixelFormat with_alpha = is_deep ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGBA;
  if (channels_of(wanted) == 4) with_alpha = wanted;
  if (encoder.pix_fmts == nullptr) return wants_alpha ? with_alpha : wanted;

  const auto opaque = formats_of(encoder, 3);
  const auto transparent = formats_of(encoder, 4);
  if ((wants_alpha && transparent.size() > 1) || opaque.size() == 1)
    return avcodec_find_best_pix_fmt_of_list(transparent.data(), with_alpha, 1, nullptr);
  return avcodec_find_best_pix_fmt_of_list(opaque.data(), wanted, 0, nullptr);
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

void set_profile(AVCodecContext& encoder, const OpenVideo* model) {
  const AVCodecParameters* stored = model != nullptr ? model->stream->codecpar : nullptr;
  const bool is_same = stored != nullptr && stored->codec_id == encoder.codec_id;
  if (encoder.codec_id == AV_CODEC_ID_PRORES && is_same) encoder.profile = stored->profile;
  if (encoder.codec_id != AV_CODEC_ID_DNXHD) return;
  // Profile 0 is DNxHD, which takes only a few sizes and bit rates.
  const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const char* deep = layout.log2_chroma_w == 0 ? "dnxhr_444" : "dnxhr_hqx";
  av_opt_set(encoder.priv_data, "profile", layout.comp[0].depth > 8 ? deep : "dnxhr_hq", 0);
  if (is_same && stored->profile > 0)
    av_opt_set_int(encoder.priv_data, "profile", stored->profile, 0);
}

void set_field_order(AVCodecContext& encoder, const OpenVideo& model) {
  encoder.field_order = model.stream->codecpar->field_order;
  constexpr std::array with_fields{AV_CODEC_ID_H264, AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_MPEG4,
                                   AV_CODEC_ID_PRORES};
  if (encoder.field_order > AV_FIELD_PROGRESSIVE &&
      std::ranges::count(with_fields, encoder.codec_id) > 0)
    encoder.flags |= AV_CODEC_FLAG_INTERLACED_DCT | AV_CODEC_FLAG_INTERLACED_ME;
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
  if (channels_of(encoder.pix_fmt) == 4)
    av_opt_set(&encoder, "auto-alt-ref", "0", own_options);  // VP8's alpha needs this.
}

}  // namespace weft::formats::ffmpeg
