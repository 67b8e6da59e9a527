#include <poisson/edits/host.hpp>

namespace weft::poisson {

Picture Host::fetch(const Picture& picture, Interval rows) const {
  const Tensor& image = picture.image;
  if (!image.is_on_device()) return picture;
  if (!image.is_dense()) throw InputError("a picture in a device's memory must be dense");
  const Picture copy = allocate(picture.place, image.dtype(), image.shape(2));
  const Tensor part = picture.rows(rows);
  download_(copy.image.bytes() + (part.bytes() - image.bytes()), part.bytes(),
            part.shape(0) * part.row_bytes());
  Picture fetched = picture;
  fetched.image = view_like(image, copy.image.bytes());
  fetched.owner = copy.owner;
  return fetched;
}

Picture Host::allocate(const Rectangle& place, weft_dtype dtype, Index channels) const {
  const DeviceTensor memory =
      allocate_output(context_, dtype, {place.y.size(), place.x.size(), channels});
  Picture picture(memory.view, place.x.begin, place.y.begin);
  picture.owner = memory.storage;
  return picture;
}

Index Host::bands_in(const Rectangle& part) const {
  constexpr Index pixels_per_band = 16384;
  constexpr Index bands_per_thread = 4;
  return greater<Index>(1, lesser(lesser(part.area() / pixels_per_band, part.y.size()),
                                  bands_per_thread * ex_.team().size()));
}

void Host::in_bands(const Rectangle& part, const std::function<void(Interval, Index)>& work) const {
  const Index bands = bands_in(part);
  if (bands == 1) return work(part.y, 0);
  ex_.team().run(bands, [&](Index band) { work(part.y.part(band, bands), band); });
}

PixelSet Host::collect(const Rectangle& part,
                       const std::function<void(Index, PixelSet&)>& add_row) const {
  std::vector<PixelSet> bands(bands_in(part));
  in_bands(part, [&](Interval rows, Index band) {
    PixelSet own;  // Neighbours in `bands` share a cache line.
    for (Index y = rows.begin; y < rows.end; ++y) add_row(y, own);
    bands[band] = std::move(own);
  });
  for (std::size_t band = 1; band < bands.size(); ++band) bands[0].append(bands[band]);
  return std::move(bands[0]);
}

}  // namespace weft::poisson
