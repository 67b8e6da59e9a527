#include "image/image.hpp"

namespace weft::formats {

void require_page(Index pages, Index readable, const char* noun, const FileOptions& options) {
  if (pages <= 1 || (options.page && *options.page <= readable)) return;
  const std::string choice = readable > 1    ? concat("give --page 1 to ", readable, ", or ")
                             : readable == 1 ? "give --page 1 for the first, or "
                                             : "";
  throw Error(concat("it has ", pages, ' ', noun, ", and a run takes one; ", choice,
                     "save them all as .npy"));
}

void require_picture_size(Index rows, Index columns) {
  constexpr Index longest_side = 1 << 20;
  constexpr Index most_pixels = 1 << 30;
  if (rows <= 0 || columns <= 0 || rows > longest_side || columns > longest_side ||
      rows * columns > most_pixels) {
    throw Error("its header gives a size of zero, or beyond 2^30 pixels or 2^20 on a side");
  }
}

}  // namespace weft::formats
