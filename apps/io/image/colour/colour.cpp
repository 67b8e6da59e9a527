#include "image/colour/colour.hpp"

#include <algorithm>

namespace weft::formats {

void convert_inks(Image& image) {
  const Tensor inks = image.tensor;
  std::vector<Index> shape = inks.shape();
  const Index channels = shape.back()--;
  image.tensor = image.allocate(inks.dtype(), shape);
  visit_pixel_type(inks, [&]<class T>(T) {
    T* to = image.tensor.data<T>();
    for (const T* pixel = inks.data<T>(); pixel != inks.data<T>() + inks.size();
         pixel += channels) {
      for (int c = 0; c < 3; ++c) {
        const double light = (white<T> - pixel[c]) * (1 - pixel[3] / white<T>);
        *to++ = static_cast<T>(std::is_integral_v<T> ? light + 0.5 : light);
      }
      to = std::copy(pixel + 4, pixel + channels, to);
    }
  });
  image.metadata.profile.clear();
}

}  // namespace weft::formats
