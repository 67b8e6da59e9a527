// Reading and writing clips. The Python tests hold the files to FFmpeg's own programs.
#include "formats/video/clip.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Smooth, so that a codec which halves the chroma keeps it.
Raster ramp_frame(Index number, Index width, int bits) {
  Raster frame(width, 18, 3, bits);
  return frame.paint([&](Index x, Index y, Index c) {
    return frame.white() / 255 * static_cast<double>(40 + 10 * number + x + c * (y + 20));
  });
}

std::vector<Raster> frames_in(const std::filesystem::path& path) {
  const auto reader = formats::open_clip(path, PortKind::image, {});
  std::vector<Raster> frames;
  while (const auto frame = reader->next()) frames.emplace_back(frame->tensor);
  return frames;
}

}  // namespace

TEST_SUITE_BEGIN("video");

TEST_CASE("frames come back from each kind of clip") {
  const Scratch folder;
  for (const auto& [name, codec, width, bits, levels] : {std::tuple{"%03d.png", "", 21, 16, 0},
                                                         {"a.mkv", "ffv1", 21, 8, 0},
                                                         {"b.mkv", "ffv1", 21, 16, 0},
                                                         {"c.mp4", "", 22, 8, 5},
                                                         {"d.mp4", "", 21, 16, 5},
                                                         {"e.avi", "MJPG", 22, 8, 5}}) {
    CAPTURE(std::string(name));
    std::vector<Packed> pictures;
    pictures.reserve(4);
    for (Index number = 0; number < 4; ++number)
      pictures.emplace_back(ramp_frame(number, width, bits));
    formats::write_clip({folder / name, {.quality = 100, .codec = codec}},
                        [&](const formats::FrameSink& sink) {
                          formats::Frame original;
                          for (const Packed& picture : pictures) {
                            ++original.number;
                            sink({{picture.tensor()}, {}}, original);
                          }
                        });
    const std::vector<Raster> frames = frames_in(folder / name);
    REQUIRE(frames.size() == 4);
    CHECK(max_difference(frames[3], ramp_frame(3, width, bits)) <=
          levels * frames[3].white() / 255);
  }
}

TEST_CASE_FIXTURE(CommandFixture,
                  "a video is blended in a pipeline, in a dry run and on resuming") {
  const std::string video = paths::source + "/configs/images/pan.mp4";
  write_text(folder / "job.toml",
             concat("[[step]]\noperation = 'poisson'\nsource = 's.png'\nmask = 'm.png'\n",
                    "target = '", video, "'\noutput = 'a/%d.ppm'\nsteady = true\n",
                    "[[step]]\noperation = 'fill'\ninput = 'a/%d.ppm'\nmask = 'm.png'\n",
                    "at = [9, 9]\noutput = 'b.avi'\n"));
  CHECK(call("run job.toml --dry-run").status == 0);
  CHECK_FALSE(std::filesystem::exists(folder / "a"));
  CHECK(call("run job.toml").out == Containing{"frames 30"});
  CHECK(frames_in(folder / "b.avi").size() == 30);

  const std::string line = "poisson -s s.png -m m.png -t b.avi -o c.avi --resume";
  CHECK(call(line).out == Containing{"wrote c.avi"});
  CHECK(call(line).out == Containing{"up to date"});
}
