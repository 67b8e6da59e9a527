#include "colours.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <tuple>
#include <utility>
#include <vector>

namespace weft::formats::ffmpeg {
namespace {

const AVPixFmtDescriptor& layout_of(int format) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(format));
}

bool is_planar_ycbcr(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame.format);
  return layout.flags == AV_PIX_FMT_FLAG_PLANAR && layout.nb_components == 3 &&
         layout.comp[2].plane == 2 && layout.comp[0].shift == 0;
}

bool has_full_range(const AVFrame& frame) {
  const AVPixFmtDescriptor& layout = layout_of(frame.format);
  const bool is_grey = layout.nb_components < 3 && frame.color_range != AVCOL_RANGE_MPEG;
  return frame.color_range == AVCOL_RANGE_JPEG || is_grey ||
         std::string_view(layout.name).starts_with("yuvj");
}

/// As in ITU-T H.273:
///   Y = kr R + kg G + kb B,  Cb = (B - Y) / (2 - 2 kb),  Cr = (R - Y) / (2 - 2 kr).
struct Ycbcr {
  Ycbcr(const AVFrame& frame, double white) {
    const AVColorSpace matrix = matrix_of(frame.colorspace, frame.width, frame.height);
    if (matrix == AVCOL_SPC_BT709) std::tie(kr, kb) = std::pair(0.2126F, 0.0722F);
    if (matrix == AVCOL_SPC_SMPTE240M) std::tie(kr, kb) = std::pair(0.212F, 0.087F);
    if (matrix == AVCOL_SPC_BT2020_NCL || matrix == AVCOL_SPC_BT2020_CL)
      std::tie(kr, kb) = std::pair(0.2627F, 0.0593F);
    kg = 1 - kr - kb;
    const int depth = layout_of(frame.format).comp[0].depth;
    const auto step = static_cast<float>(1 << (depth - 8));
    most = (1 << depth) - 1;
    const bool is_full = has_full_range(frame);
    black = is_full ? 0 : 16 * step;
    grey = 128 * step;
    luma_unit = static_cast<float>(white) / (is_full ? static_cast<float>(most) : 219 * step);
    const float chroma_unit =
        static_cast<float>(white) / (is_full ? static_cast<float>(most) : 224 * step);
    blue_unit = chroma_unit * (2 - 2 * kb);
    red_unit = chroma_unit * (2 - 2 * kr);
  }

  float kr = 0.299F, kg, kb = 0.114F;
  int most;                              // The largest sample.
  float black, grey;                     // The samples of no luma, and of no chroma.
  float luma_unit, blue_unit, red_unit;  // One step of a sample, in Y, B - Y and R - Y.
};

template <class T>
T rounded(float value, int most) {
  // NOLINTNEXTLINE(*-incorrect-roundings): negative values are clamped, and lround() is slow.
  return static_cast<T>(std::clamp(static_cast<int>(value + 0.5F), 0, most));
}

template <class T>
T* row_of(const AVFrame& frame, int plane, Index y) {
  return reinterpret_cast<T*>(frame.data[plane] + y * frame.linesize[plane]);
}

/// Each chroma sample serves its whole block of pixels, so that from_rgb() can undo it exactly.
template <class T>
[[gnu::always_inline]] inline void planes_to_rgb(const AVFrame& frame, T* rgb) {
  const Ycbcr k(frame, white<T>);
  const AVPixFmtDescriptor& layout = layout_of(frame.format);
  const Index width = frame.width;
  std::vector<T> blues(width + 1);
  std::vector<T> reds(width + 1);
  const auto widen = [&](const T* __restrict from, T* __restrict to) {
    if (layout.log2_chroma_w == 1) {
      for (Index i = 0; i < (width + 1) / 2; ++i) to[2 * i] = to[2 * i + 1] = from[i];
    } else {
      for (Index x = 0; x < width; ++x) to[x] = from[x >> layout.log2_chroma_w];
    }
  };
  const float green_by_blue = k.kb / k.kg;
  const float green_by_red = k.kr / k.kg;
  for (Index y = 0; y < frame.height; ++y) {
    if (y % (1 << layout.log2_chroma_h) == 0) {
      widen(row_of<T>(frame, 1, y >> layout.log2_chroma_h), blues.data());
      widen(row_of<T>(frame, 2, y >> layout.log2_chroma_h), reds.data());
    }
    const T* __restrict const lumas = row_of<T>(frame, 0, y);
    const T* __restrict const cb = blues.data();
    const T* __restrict const cr = reds.data();
    T* __restrict const to = rgb + 3 * width * y;
    for (Index x = 0; x < width; ++x) {
      const float luma = (lumas[x] - k.black) * k.luma_unit;
      const float blue = (cb[x] - k.grey) * k.blue_unit;
      const float red = (cr[x] - k.grey) * k.red_unit;
      to[3 * x] = rounded<T>(luma + red, white<T>);
      to[3 * x + 1] = rounded<T>(luma - green_by_blue * blue - green_by_red * red, white<T>);
      to[3 * x + 2] = rounded<T>(luma + blue, white<T>);
    }
  }
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2")]] void planes_to_rgb_with_avx2(const AVFrame& frame, T* rgb) {
  planes_to_rgb(frame, rgb);
}
#endif

/// A block is the pixels that share a chroma sample.
template <class T>
void planes_from_rgb(const T* rgb, const T* before, const AVFrame& frame) {
  constexpr Index stretch = 32;  // So many pixels of a row are compared at once.
  const Ycbcr k(frame, white<T>);
  const AVPixFmtDescriptor& layout = layout_of(frame.format);
  const Index block_width = 1 << layout.log2_chroma_w;
  const Index block_height = 1 << layout.log2_chroma_h;
  const Index width = frame.width;
  const auto differs = [&](Index x, Index end_x, Index y, Index end_y) {
    for (; before != nullptr && y < end_y; ++y) {
      const Index at = 3 * (y * width + x);
      if (!std::equal(rgb + at, rgb + at + 3 * (end_x - x), before + at)) return true;
    }
    return before == nullptr;
  };
  const float per_luma = 1 / k.luma_unit;
  const auto convert_block = [&](Index left, Index right, Index top, Index bottom) {
    float blue = 0;
    float red = 0;
    bool has_changed = before == nullptr;
    for (Index y = top; y < bottom; ++y) {
      for (Index x = left; x < right; ++x) {
        const T* const own = rgb + 3 * (y * width + x);
        const float luma = k.kr * own[0] + k.kg * own[1] + k.kb * own[2];
        blue += own[2] - luma;
        red += own[0] - luma;
        const T* const old = before != nullptr ? before + (own - rgb) : nullptr;
        if (old != nullptr && own[0] == old[0] && own[1] == old[1] && own[2] == old[2]) continue;
        row_of<T>(frame, 0, y)[x] = rounded<T>(luma * per_luma + k.black, k.most);
        has_changed = true;
      }
    }
    if (!has_changed) return;
    const auto pixels = static_cast<float>((right - left) * (bottom - top));
    const Index i = left >> layout.log2_chroma_w;
    const Index j = top >> layout.log2_chroma_h;
    row_of<T>(frame, 1, j)[i] = rounded<T>(blue / (pixels * k.blue_unit) + k.grey, k.most);
    row_of<T>(frame, 2, j)[i] = rounded<T>(red / (pixels * k.red_unit) + k.grey, k.most);
  };
  for (Index top = 0; top < frame.height; top += block_height) {
    const Index bottom = std::min<Index>(top + block_height, frame.height);
    if (!differs(0, width, top, bottom)) continue;
    for (Index first = 0; first < width; first += stretch) {
      const Index end = std::min(first + stretch, width);
      if (!differs(first, end, top, bottom)) continue;
      for (Index x = first; x < end; x += block_width)
        convert_block(x, std::min(x + block_width, end), top, bottom);
    }
  }
}

}  // namespace

weft_dtype sample_type(AVPixelFormat format) {
  return layout_of(format).comp[0].depth > 8 ? dtype_of<std::uint16_t>() : dtype_of<std::uint8_t>();
}

Index channels_of(AVPixelFormat format) {
  return (layout_of(format).flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? 4 : 3;
}

AVColorSpace matrix_of(AVColorSpace tag, int width, int height) {
  if (tag != AVCOL_SPC_UNSPECIFIED && tag != AVCOL_SPC_RGB) return tag;
  return width >= 1280 || height > 576 ? AVCOL_SPC_BT709 : AVCOL_SPC_SMPTE170M;
}

bool copy_samples(const AVFrame& from, AVFrame& to) {
  // JPEG's pixel formats differ from the others only in their range.
  const auto encoding_of = [](const AVFrame& frame) {
    std::string name = layout_of(frame.format).name;
    if (name.starts_with("yuvj")) name.erase(3, 1);
    return std::tuple(name, frame.width, frame.height, has_full_range(frame),
                      matrix_of(frame.colorspace, frame.width, frame.height));
  };
  if (!is_planar_ycbcr(from) || encoding_of(from) != encoding_of(to)) return false;
  const int format = std::exchange(to.format, from.format);
  check(av_frame_copy(&to, &from), "a frame cannot be copied");
  to.format = format;
  return true;
}

void ColourConverter::to_rgb(const AVFrame& frame, const Tensor& rgb) {
  if (!is_planar_ycbcr(frame)) return convert_with_library(frame, rgb, true);
  const auto convert = [&]<class T>(T) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2")) return planes_to_rgb_with_avx2(frame, rgb.data<T>());
#endif
    planes_to_rgb(frame, rgb.data<T>());
  };
  if (rgb.holds<std::uint8_t>()) return convert(std::uint8_t{});
  convert(std::uint16_t{});
}

void ColourConverter::from_rgb(const Tensor& rgb, const Tensor& before, AVFrame& frame) {
  if (!is_planar_ycbcr(frame)) return convert_with_library(frame, rgb, false);
  const auto convert = [&]<class T>(T) {
    planes_from_rgb(rgb.data<T>(), before ? before.data<T>() : nullptr, frame);
  };
  if (rgb.holds<std::uint8_t>()) return convert(std::uint8_t{});
  convert(std::uint16_t{});
}

// The library may touch some bytes past the end of a row, so it gets a padded copy.
void ColourConverter::convert_with_library(const AVFrame& frame, const Tensor& rgb,
                                           bool is_to_rgb) {
  const bool has_alpha = rgb.shape(2) == 4;
  const AVPixelFormat bytes = has_alpha ? AV_PIX_FMT_RGBA : AV_PIX_FMT_RGB24;
  const AVPixelFormat words = has_alpha ? AV_PIX_FMT_RGBA64 : AV_PIX_FMT_RGB48;
  const RawFrame padded(av_frame_alloc());
  padded->format = rgb.holds<std::uint8_t>() ? bytes : words;
  padded->width = frame.width;
  padded->height = frame.height;
  padded->color_range = AVCOL_RANGE_JPEG;
  check(av_frame_get_buffer(padded.get(), 0), "there is no memory for a frame");
  const AVFrame& from = is_to_rgb ? frame : *padded;
  const AVFrame& to = is_to_rgb ? *padded : frame;
  scaler_.reset(sws_getCachedContext(
      scaler_.release(), from.width, from.height, static_cast<AVPixelFormat>(from.format), to.width,
      to.height, static_cast<AVPixelFormat>(to.format),
      SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP, nullptr, nullptr,
      nullptr));
  if (!scaler_)
    throw InputError(
        concat("its pixel format, ", layout_of(frame.format).name, ", cannot be converted"));
  const int* const matrix =
      sws_getCoefficients(matrix_of(frame.colorspace, frame.width, frame.height));
  constexpr int one = 1 << 16;
  sws_setColorspaceDetails(scaler_.get(), matrix, int{has_full_range(from)}, matrix,
                           int{has_full_range(to)}, 0, one, one);

  for (Index y = 0; y < frame.height && !is_to_rgb; ++y)
    std::memcpy(row_of<std::byte>(*padded, 0, y), rgb.rows(y, 1).bytes(), rgb.row_bytes());
  sws_scale(scaler_.get(), from.data, from.linesize, 0, from.height, to.data, to.linesize);
  for (Index y = 0; y < frame.height && is_to_rgb; ++y)
    std::memcpy(rgb.rows(y, 1).bytes(), row_of<std::byte>(*padded, 0, y), rgb.row_bytes());
}

}  // namespace weft::formats::ffmpeg
