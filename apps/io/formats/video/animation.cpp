// Writes the frames of a video port as a GIF or an animated PNG.
#include "formats/codec_module.hpp"
#include "formats/format.hpp"
#include "formats/image/png/png.hpp"
#include "formats/video/frames.hpp"
#include "formats/video/gif.hpp"
#include "samples/parallel.hpp"

namespace weft::formats {
namespace {

const CodecModule gif_module("GIF", "gif", "libgif-dev");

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
