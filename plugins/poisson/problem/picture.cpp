#include <poisson/problem/picture.hpp>

namespace weft::poisson {

double Picture::white() const {
  return image ? visit_pixel_type(image, []<class T>(T) { return weft::white<T>; }) : 1;
}

std::string Picture::size_text() const { return concat(place.x.size(), 'x', place.y.size()); }

Samples Picture::samples_of(const Tensor& part) const {
  using enum Samples::Type;
  if (!image) return {};
  const int bits = image.dtype().bits;
  const Samples::Type floats = bits == 32 ? float32 : float64;
  const Samples::Type integers = bits == 8 ? uint8 : uint16;
  return {.data = part.bytes(),
          .first_row = place.y.begin + part.raw().offset[0],
          .row_stride = part.stride(0),
          .column_stride = part.stride(1),
          .channel_stride = part.stride(2),
          .place = place,
          .white = white(),
          .channels = static_cast<int>(image.shape(2)),
          .type = is_float() ? floats : integers,
          .takes_luma = takes_luma};
}

}  // namespace weft::poisson
