// Writes the frames of a video port as an MP4 or a WebM file that browsers can play.
#include <sys/mman.h>
#include <unistd.h>
#include <cstring>

#include "files/files.hpp"
#include "files/stop.hpp"
#include "formats/format.hpp"
#include "formats/video/frames.hpp"
#include "formats/video/video.hpp"

namespace weft::formats {
namespace {

/// A file without a name. FFmpeg seeks in what it writes, and a Sink cannot.
class MemoryFile {
 public:
  MemoryFile() : descriptor_(memfd_create("weft-video", MFD_CLOEXEC)) {
    if (descriptor_ < 0) throw Error(std::generic_category().message(errno));
  }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  [[nodiscard]] std::filesystem::path path() const { return concat("/proc/self/fd/", descriptor_); }

 private:
  int descriptor_;
};

/// Browsers need 4:2:0 chroma, and that needs even sides. An odd side repeats its last pixels.
OwnedData with_even_sides(const Tensor& frame) {
  const Index rows = frame.shape(0), columns = frame.shape(1);
  if (rows % 2 == 0 && columns % 2 == 0) return view_of({frame});
  OwnedData even;
  even.tensor = even.allocate(frame.dtype(), {rows + rows % 2, columns + columns % 2, 3});
  const Index from_row = frame.row_bytes(), to_row = even.tensor.row_bytes();
  for (Index y = 0; y < even.tensor.shape(0); ++y) {
    const std::byte* from = frame.bytes() + std::min(y, rows - 1) * from_row;
    std::byte* to = even.tensor.bytes() + y * to_row;
    std::memcpy(to, from, from_row);
    std::memcpy(to + to_row - 3, from + from_row - 3, 3);
  }
  return even;
}

Source write_movie(const WriteRequest& request, const char* codec) {
  ClipRequest clip{.path = "movie" + request.extension, .options = request.options};
  if (clip.options.codec.empty()) clip.options.codec = codec;
  if (!clip.options.fps) clip.options.fps = video_fps(request.data);
  const MemoryFile file;
  const auto writer = video_codec().create(clip, file.path());
  for (const Tensor& frame : video_frames(request.data.tensor)) {
    io::check_stop();
    writer->write(with_even_sides(frame).tensor, {});
  }
  writer->finish(true);
  return source_of(read_file(file.path()));
}

void require_movie_encoder(const std::string& extension, const char* codec) try {
  video_codec().create({.path = "movie" + extension, .options = {.codec = codec}}, {});
} catch (const InputError&) {
  throw InputError(concat("a ", extension, " file needs an encoder for ", codec,
                          ", which this FFmpeg lacks; write a .gif or .apng file"));
}

Format movie_format(const char* name, const char* extension, const char* codec) {
  return {.name = name,
          .extensions = {extension},
          .kinds = {PortKind::video},
          .write = [codec](const WriteRequest& request) { return write_movie(request, codec); },
          .load_writer = [extension, codec] { require_movie_encoder(extension, codec); }};
}

const RegisteredFormat mp4_format(movie_format("MP4", ".mp4", "h264"));
const RegisteredFormat webm_format(movie_format("WebM", ".webm", "vp9"));

}  // namespace
}  // namespace weft::formats
