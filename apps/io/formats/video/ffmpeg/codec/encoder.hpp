// Chooses a video's encoder and its settings.
#pragma once

#include "libav.hpp"

namespace weft::formats::ffmpeg {

/// `wanted` names an encoder, a codec or a four-character code. Without it, the model's codec is
/// kept if the container can hold it. Throws InputError with the name of a codec that is missing.
const AVCodec& choose_encoder(const AVOutputFormat& container, const std::string& wanted,
                              const OpenVideo* model);

/// The model's pixel format if that holds the picture, or else the usual one. It has alpha if the
/// picture has, and the output can keep it.
AVPixelFormat choose_pixel_format(const AVCodec& encoder, const AVOutputFormat& container,
                                  const Tensor& picture, const OpenVideo* model);

/// Gives the encoder the model's colour tags, or those of sRGB pictures.
void set_colour_tags(AVCodecContext& encoder, const OpenVideo* model);

/// In ProRes and DNxHR, the profile sets the quality. The model's is kept.
void set_profile(AVCodecContext& encoder, const OpenVideo* model);

/// Keeps an interlaced model's order of fields.
void set_field_order(AVCodecContext& encoder, const OpenVideo& model);

/// `quality` is from 1 to 100.
void set_quality(AVCodecContext& encoder, int quality);

/// Whether the container can hold the codec.
bool holds(const AVOutputFormat& container, AVCodecID codec);

}  // namespace weft::formats::ffmpeg
