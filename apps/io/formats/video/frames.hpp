// What a video port holds: frames x rows x columns x 3 bytes, and the attribute `fps`.
#pragma once

#include "samples/array.hpp"

namespace weft::formats {

inline std::vector<Tensor> video_frames(const Tensor& all) {
  if (all.ndim() != 4 || all.shape(3) != 3 || all.size() == 0 || !all.holds<std::uint8_t>() ||
      !all.is_dense())
    throw Error("the operation gave no dense RGB frames of 8 bits");
  std::vector<Tensor> frames(all.shape(0));
  for (Index i = 0; i < all.shape(0); ++i)
    frames[i] = {all.data<std::uint8_t>() + i * all.row_bytes(), {all.shape(1), all.shape(2), 3}};
  return frames;
}

inline double video_fps(const Data& video) {
  const auto* stated = find_item<double>(video.attributes, "fps");
  return stated != nullptr ? *stated : 30;
}

}  // namespace weft::formats
