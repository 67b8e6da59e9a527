#include <wavelets/transforms/picture.hpp>

#include <wavelets/filters/filter.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

constexpr Index strip_width = 1024;
constexpr Index strip_height = 32;
constexpr Index most_signals = 16;

bool is_signal(const Layout& layout) {
  return layout.rank() == 1 && layout.shape().size() <= 2 &&
         volume(layout.shape()) / layout.shape()[layout.axes()[0]] <= most_signals;
}

/// Alpha is left out, since its details would make the other channels half transparent.
Index colours_of(const Shape& shape) { return shape.size() == 3 && shape[2] >= 3 ? 3 : 1; }

/// Maps a band's coefficients to grey levels.
template <class T>
class GreyScale {
 public:
  /// Black and white are percentiles, so that a few stars or spikes do not leave the rest flat.
  GreyScale(const Tensor& band, Index colours, bool is_detail) : band_(band) {
    const Index count = band.shape(0) * band.shape(1) * colours;
    std::vector<double> sample;
    for (Index i = 0; i < count; i += (count / 50'000) | 1) {
      const double value =
          at(i / colours / band.shape(1), i / colours % band.shape(1), i % colours);
      if (std::isfinite(value) && (!is_detail || value != 0))
        sample.push_back(is_detail ? std::abs(value) : value);
    }
    if (sample.empty()) return;
    std::ranges::sort(sample);
    const std::size_t outliers = sample.size() / 200;
    white_ = sample[sample.size() - 1 - outliers];
    black_ = is_detail ? -white_ : sample[outliers];
  }

  [[nodiscard]] double at(Index y, Index x, Index c) const {
    return band_.data<T>()[y * band_.stride(0) + x * band_.stride(1) + c * band_.stride(2)];
  }

  /// A NaN is black.
  [[nodiscard]] std::uint8_t grey(double value) const {
    const double level = white_ > black_ ? (value - black_) / (white_ - black_) : 0.5 + 0 * value;
    return std::isnan(level)
               ? 0
               : static_cast<std::uint8_t>(std::lround(255 * std::clamp(level, 0.0, 1.0)));
  }

 private:
  Tensor band_;
  double black_ = 0, white_ = 0;
};

template <class T>
void draw_band(const Band& place, const Tensor& band, bool is_detail, const Tensor& picture) {
  const Index colours = picture.shape(2);
  const GreyScale<T> scale(band, colours, is_detail);
  for (Index y = 0; y < band.shape(0); ++y) {
    auto* pixel = picture.data<std::uint8_t>() +
                  ((place.corner[0] + y) * picture.shape(1) + place.corner[1]) * colours;
    for (Index i = 0; i < band.shape(1) * colours; ++i)
      pixel[i] = scale.grey(scale.at(y, i / colours, i % colours));
  }
}

/// A column shows the largest of the coefficients that fall in it. The strip's last row stays
/// black.
template <class T>
void draw_strip(const Tensor& line, bool is_detail, std::uint8_t* strip) {
  const GreyScale<T> scale(line, 1, is_detail);
  for (Index x = 0; x < strip_width; ++x) {
    const Interval part = Interval{0, line.size()}.part(x, strip_width);
    double largest = scale.at(part.begin, 0, 0);
    for (Index k = part.begin; k < part.end; ++k) {
      if (std::abs(scale.at(k, 0, 0)) > std::abs(largest)) largest = scale.at(k, 0, 0);
    }
    for (Index y = 0; y + 1 < strip_height; ++y) strip[y * strip_width + x] = scale.grey(largest);
  }
}

}  // namespace

void check_drawable(const Layout& layout) {
  const Shape& shape = layout.shape();
  const bool has_colours = shape.size() == 3 && shape[2] <= 4 && layout.axes().back() < 2;
  if (shape.size() > 2 && !has_colours) {
    throw InputError(concat(
        "the bands of an array of ", join(shape, "x"), " along axes ", join(layout.axes(), ","),
        " make no picture; write them to .npz or .npy, or for a colour image give --axes 0,1"));
  }
}

Shape picture_shape(const Layout& layout) {
  const Shape& packed = layout.packed_shape();
  if (!is_signal(layout)) return {packed[0], packed[1], colours_of(packed)};
  const Index signals = volume(packed) / packed[layout.axes()[0]];
  return {signals * std::ssize(layout.bands()) * strip_height, strip_width, 1};
}

void draw_pyramid(const Layout& layout, const Bands& bands, const Tensor& picture) {
  visit_sample_type(bands[0].dtype(), [&]<class T>(T) {
    const int along = layout.axes()[0];
    for (Index i = 0; i < std::ssize(bands); ++i) {
      const Tensor& band = bands[i];
      if (!is_signal(layout)) {
        draw_band<T>(layout.bands()[i], band, i > 0, picture);
        continue;
      }
      for (Index signal = 0; signal < band.shape(1 - along); ++signal) {
        const Tensor line(band.data<T>() + signal * band.stride(1 - along), {band.shape(along)},
                          {band.stride(along)});
        const Index strip = signal * std::ssize(bands) + i;
        draw_strip<T>(line, i > 0,
                      picture.data<std::uint8_t>() + strip * strip_height * strip_width);
      }
    }
  });
}

}  // namespace weft::wavelets
