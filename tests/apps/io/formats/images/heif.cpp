// HEIC and AVIF files: rotation, colour, depth, and which pictures are pages.
#include <weft/io/files.hpp>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct HeifFiles : CommandFixture {
  HeifFiles() { std::filesystem::copy(data_folder / "images/heif", folder.path()); }

  [[nodiscard]] KeptData read(const std::string& name, const Options& options = {}) const {
    return io::read(folder / name, PortKind::image, options);
  }

  /// Checks that the first pixel and the last have the reds of the files' two halves.
  void check_halves(const std::string& name, Index width, Index height) const {
    CAPTURE(name);
    const Raster picture(read(name).tensor);
    REQUIRE(picture.width == width);
    REQUIRE(picture.height == height);
    CHECK(std::abs(picture(0, 0) * 255 / picture.white() - 200) < 4);
    CHECK(std::abs(picture(width - 1, height - 1) * 255 / picture.white() - 40) < 4);
  }
};

}  // namespace

TEST_SUITE_BEGIN("heif");

TEST_CASE_FIXTURE(HeifFiles, "a HEIC or AVIF photo is turned once, and keeps its metadata") {
  for (const std::string name : {"camera.heic", "camera.avif"}) {
    check_halves(name, 16, 32);
    succeed(concat("denoise --sigma 0 -i ", name, " -o ", name));
    check_halves(name, 16, 32);
    const std::string file = read_text(folder / name);
    CHECK(file == Containing{read_text(data_folder / "images/colour/p3.icc")});
    CHECK(file == Containing{"Pinhole 2"});
    CHECK(file == Containing{"A. Adams"});
  }
}

TEST_CASE_FIXTURE(HeifFiles, "grids, deep samples, video levels and premultiplied alpha are read") {
  check_halves("grid.avif", 128, 64);
  for (const char* name : {"p3.avif", "video-grey.avif", "premultiplied.avif"})
    check_halves(name, 32, 16);
  CHECK(read("p3.avif").tensor.holds<std::uint16_t>());
  CHECK(read("video-grey.avif").tensor.shape(2) == 1);
}

TEST_CASE_FIXTURE(HeifFiles, "colours that are only named become a profile, and are named again") {
  CHECK(find_item<std::string>(read("grid.avif").attributes, "icc-profile") == nullptr);
  succeed("denoise -i p3.avif -o o.heic");
  CHECK(read_text(folder / "o.heic") == Containing{std::string("nclx\0\x0C\0\x0D", 8)});
  CHECK(read_text(folder / "o.heic").find("acsp") == std::string::npos);

  // In sRGB the halves' reds are 215 and 0, and so differ by more than their own 160.
  save(Raster(32, 16, 3, 8, 110), folder / "grey.png");
  succeed("poisson -s p3.avif -t grey.png -o wide.png");
  const Raster wide = load(folder / "wide.png");
  CHECK(wide(15, 8) - wide(16, 8) > 185);
}

TEST_CASE_FIXTURE(HeifFiles, "at quality 100 HEIC and AVIF lose nothing but the lowest bits") {
  for (const std::string name : {"o.heic", "o.avif"}) {
    for (const auto& [channels, bits] : {std::pair{1, 8}, {3, 8}, {4, 16}}) {
      CAPTURE(concat(name, ' ', channels, ' ', bits));
      const Raster picture = random_picture(random, 64, 64, channels, bits);
      const Packed packed(picture);
      io::write(folder / name, PortKind::image, {.tensor = packed.tensor()}, {{"quality", 100}});
      CHECK(max_difference(Raster(read(name).tensor), picture) <= (bits == 8 ? 0 : 9));
    }
    const KeptData deep = read(name);
    io::write(folder / name, PortKind::image, {.tensor = deep.tensor}, {{"quality", 90}});
    const auto fine = std::filesystem::file_size(folder / name);
    io::write(folder / name, PortKind::image, {.tensor = deep.tensor}, {{"quality", 30}});
    CHECK(std::filesystem::file_size(folder / name) < fine);
  }
}

TEST_CASE_FIXTURE(HeifFiles, "no picture or frame of a HEIC or AVIF file is dropped unasked") {
  CHECK(refusal("denoise -o o.png -i two.heic") == Containing{"--page 1 to 2"});
  CHECK(read("two.heic", {{"page", 2}}).tensor.shape(1) == 48);
  CHECK(refusal("denoise -o two.heic -i two.heic --page 1") == Containing{"other pages"});
  CHECK(refusal("denoise -o o.png -i frames.avif") == Containing{"animation"});
  CHECK(read("frames.avif", {{"page", 1}}).tensor.shape(1) == 32);
  const std::string file = read_text(folder / "p3.avif");
  write_text(folder / "cut.avif", file.substr(0, file.size() - 9));
  CHECK(refusal("denoise -o o.png -i cut.avif") == Containing{"truncated"});
}

TEST_CASE_FIXTURE(HeifFiles, "a HEIC keeps its resolution of colour") {
  const Raster stripes =
      Raster(32, 32, 3).paint([](Index x, Index, Index c) { return x % 2 == c ? 200 : 50; });
  io::write(folder / "a.heic", PortKind::image, {Packed(stripes).tensor()}, {{"quality", 100}});
  io::write(folder / "b.heic", PortKind::image, read("a.heic"));
  CHECK(max_difference(Raster(read("b.heic").tensor), stripes) < 8);
}
