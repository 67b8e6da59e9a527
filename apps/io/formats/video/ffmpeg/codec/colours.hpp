// Converts between a codec's frames and dense RGB pictures.
//
// Planar YCbCr, which nearly all video has, is converted here and not by libswscale. Its quick
// conversion is off by a level or two, which would show as a seam round an edit, and its exact one
// takes longer than the edit.
#pragma once

#include "libav.hpp"

namespace weft::formats::ffmpeg {

/// That of a frame's RGB picture.
weft_dtype sample_type(AVPixelFormat format);
Index channels_of(AVPixelFormat format);

class ColourConverter {
 public:
  /// `rgb` has the frame's size, sample_type() and channels_of().
  void to_rgb(const AVFrame& frame, const Tensor& rgb);

  /// Likewise. If `before` is a tensor, the frame holds that picture already, and keeps its samples
  /// where `rgb` is the same.
  void from_rgb(const Tensor& rgb, const Tensor& before, AVFrame& frame);

 private:
  void convert_with_library(const AVFrame& frame, const Tensor& rgb, bool is_to_rgb);

  std::unique_ptr<SwsContext, void (*)(SwsContext*)> scaler_{nullptr, sws_freeContext};
};

/// Does nothing and returns false unless the two frames store their colours alike.
bool copy_samples(const AVFrame& from, AVFrame& to);

/// The frame's matrix. Without a tag it is the one that players assume for the frame's size.
AVColorSpace matrix_of(AVColorSpace tag, int width, int height);

}  // namespace weft::formats::ffmpeg
