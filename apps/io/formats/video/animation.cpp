// Writes the frames of a video port as a GIF or an animated PNG.
#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/image/png/png.hpp"
#include "formats/video/gif.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

const CodecModule gif_module("GIF", "gif", "libgif-dev");

std::vector<Tensor> video_frames(const Tensor& all) {
  if (all.ndim() != 4 || all.shape(3) != 3 || all.size() == 0 || !all.holds<std::uint8_t>() ||
      !all.is_dense())
    throw Error("the operation gave no dense RGB frames of 8 bits");
  std::vector<Tensor> frames(all.shape(0));
  for (Index i = 0; i < all.shape(0); ++i)
    frames[i] = {all.data<std::uint8_t>() + i * all.row_bytes(), {all.shape(1), all.shape(2), 3}};
  return frames;
}

double video_fps(const Data& video) {
  const auto* stated = find_item<double>(video.attributes, "fps");
  return stated != nullptr ? *stated : 30;
}

Source write_gif(const WriteRequest& request) {
  return [&video = request.data](const Sink& sink) {
    sink(gif_module.load<GifCodec>().encode(video_frames(video.tensor), video_fps(video)));
  };
}

Source write_apng(const WriteRequest& request) {
  return [&video = request.data, threads = request.options.threads](const Sink& sink) {
    const std::vector<Tensor> frames = video_frames(video.tensor);
    std::vector<std::string> files(frames.size());
    in_parallel(std::ssize(frames), threads, [&](Index i) { files[i] = encode_png(frames[i]); });
    png_codec().animate(files, video_fps(video), sink);
  };
}

const RegisteredFormat gif_format({
    .name = "GIF",
    .extensions = {".gif"},
    .kinds = {PortKind::video},
    .write = write_gif,
    .load_writer = [] { static_cast<void>(gif_module.load<GifCodec>()); },
});

const RegisteredFormat apng_format({
    .name = "animated PNG",
    .extensions = {".apng"},
    .kinds = {PortKind::video},
    .write = write_apng,
    .load_writer = [] { png_codec(); },
});

}  // namespace
}  // namespace weft::formats
