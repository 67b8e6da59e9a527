// JPEG files: what a photo keeps, and which flaws are damage.
#include <weft/io/files.hpp>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct JpegFiles : CommandFixture {
  JpegFiles() { std::filesystem::copy(data_folder / "images/jpeg", folder.path()); }

  [[nodiscard]] KeptData read(const std::string& name, const Options& options = {}) const {
    return io::read(folder / name, PortKind::image, options);
  }

  [[nodiscard]] Raster pixels_of(const std::string& content, const Options& options = {}) const {
    write_text(folder / "a.jpg", content);
    io::write(folder / "a.png", PortKind::image, read("a.jpg", options));
    return load(folder / "a.png");
  }

  [[nodiscard]] std::string objection_to(const std::string& content) const {
    return message_of<InputError>([&] { static_cast<void>(pixels_of(content)); });
  }

  [[nodiscard]] std::string copy_of(const std::string& name, const Options& options = {}) const {
    io::write(folder / "copy.jpg", PortKind::image, read(name), options);
    return read_text(folder / "copy.jpg");
  }

  /// Luma's sampling factors, across and down, as two hexadecimal digits.
  static int sampling_of(const std::string& jpeg) { return jpeg.at(jpeg.rfind("\xFF\xC0") + 11); }

  /// The step of luma's mean, which is 16 at quality 50, 2 at 95 and 1 at 98.
  static int first_step_of(const std::string& jpeg) { return jpeg.at(jpeg.find("\xFF\xDB") + 5); }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(JpegFiles, "a blend into a photo keeps its metadata, but not its thumbnail") {
  REQUIRE(read_text(folder / "camera.jpg") == Containing{"the unedited picture"});
  save(Raster(4, 4, 3), folder / "patch.png");
  succeed("poisson -s patch.png -t camera.jpg --at 2,2 -o blend.jpg");
  succeed("dwt -i camera.jpg -o bands.npz");
  succeed("idwt -i bands.npz -o again.jpg");
  succeed("denoise -i camera.jpg -o camera.jpg");
  for (const char* name : {"blend.jpg", "again.jpg", "camera.jpg"}) {
    CAPTURE(name);
    const std::string jpeg = read_text(folder / name);
    CHECK(jpeg == Containing{read_text(folder / "camera.icc")});
    CHECK(jpeg == Containing{"Pinhole 2"});
    CHECK(jpeg == Containing{"2020:02:20 10:30:00"});
    CHECK(jpeg == Containing{R"(tiff:Orientation="1" tiff:Artist="A. Adams")"});
    CHECK(jpeg.substr(13, 5) == "\x01\x01\x2C\x01\x2C");  // 300 dots in an inch, both ways.
    CHECK(jpeg.find("the unedited picture") == std::string::npos);
    CHECK(load(folder / name).width == 16);  // It is stored upright, and is not turned again.
    CHECK(read(name).tensor.shape(1) == 16);
    CHECK(sampling_of(jpeg) == 0x12);
    CHECK(first_step_of(jpeg) == 1);
  }
}

TEST_CASE_FIXTURE(JpegFiles, "a maker's note keeps its place, and a comment and a caption stay") {
  const std::string original = read_text(folder / "maker-note.jpg");
  const std::string copy = copy_of("maker-note.jpg");
  for (const char* text : {"Apple iOS", "lens data"})
    CHECK(copy.find(text) - copy.find("Exif") == original.find(text) - original.find("Exif"));
  for (const char* text : {"A comment", "A caption"}) CHECK(copy == Containing{text});
  for (const char* text : {"a preview", "a small copy"}) {
    REQUIRE(original == Containing{text});
    CHECK(copy.find(text) == std::string::npos);
  }
  CHECK(read("copy.jpg").tensor.shape(0) == 16);
}

TEST_CASE_FIXTURE(JpegFiles, "a JPEG has its input's subsampling, and the quality that is asked") {
  CHECK(sampling_of(copy_of("full-colour.jpg")) == 0x11);
  CHECK(sampling_of(copy_of("t.png")) == 0x22);
  CHECK(first_step_of(copy_of("t.png")) == 2);
  CHECK(first_step_of(copy_of("camera.jpg", {{"quality", 50}})) == 16);
  CHECK(refusal("denoise -i t.png -o o.jpg --quality 101") == Containing{"100"});
}

TEST_CASE_FIXTURE(JpegFiles, "a format that cannot hold a profile says so") {
  CHECK(call("denoise -i camera.jpg -o o.ppm").err == Containing{"has no colour profile"});
}

TEST_CASE_FIXTURE(JpegFiles, "a CMYK JPEG is read as RGB, and is not replaced") {
  const Raster rgb = pixels_of(read_text(folder / "cmyk.jpg"));
  CHECK(std::vector(rgb.samples.begin(), rgb.samples.begin() + 3) ==
        std::vector<double>{0, 204, 122});
  CHECK(refusal("denoise -i cmyk.jpg -o cmyk.jpg") == Containing{"CMYK"});
}

TEST_CASE_FIXTURE(JpegFiles, "a JPEG of two frames needs --page") {
  CHECK(objection_to(read_text(folder / "frames.jpg")) == Containing{"2 frames"});
  CHECK(read("frames.jpg", {{"page", 1}}).tensor.size() > 0);
}

TEST_CASE_FIXTURE(JpegFiles,
                  "damage in the middle of a JPEG is refused, and harmless flaws are not") {
  save(blend.source, folder / "sound.jpg");
  const Raster sound = load(folder / "sound.jpg");
  std::string jpeg = read_text(folder / "sound.jpg");
  jpeg[jpeg.find("JFIF") + 5] = 2;
  jpeg.insert(jpeg.find("\xFF\xDB"), "junk");
  const std::string data = jpeg.substr(0, jpeg.size() - 2);
  CHECK(pixels_of(data + std::string(99, '\0') + "\xFF\xD9") == sound);
  CHECK(pixels_of(data) == sound);  // Only the end marker is missing.
  CHECK(pixels_of(jpeg + "a video") == sound);

  const std::size_t middle = data.size() - 300;
  const std::string repeated = data.substr(0, middle + 200) + jpeg.substr(middle);
  std::string huge = jpeg;
  huge.replace(huge.find("\xFF\xC0") + 5, 4, "\x27\x10\x27\x10");
  for (const auto& [damaged, cause] :
       {std::pair{repeated, "bytes are left over"},
        {data.substr(0, middle), "it is truncated"},
        {data.substr(0, middle) + "\xFF\xD9", "damaged"},
        {data.substr(0, middle) + std::string(3000, '\0') + "\xFF\xD9", "damaged"},
        {data.substr(0, middle) + std::string(300, '\0') + jpeg.substr(middle), "damaged"},
        {huge, "cannot hold 10000 x 10000 pixels"}}) {
    CHECK(objection_to(damaged) == Containing{cause});
  }
  CHECK(pixels_of(repeated, {{"lossy", true}}).width == sound.width);
}

TEST_CASE_FIXTURE(JpegFiles, "a sound JPEG of a kind that libjpeg lacks is not called damaged") {
  std::string jpeg = copy_of("t.png");
  jpeg[jpeg.find("\xFF\xC0") + 1] = '\xC5';  // A hierarchical frame.
  CHECK(objection_to(jpeg) == Containing{"does not read this kind"});
}

TEST_CASE_FIXTURE(JpegFiles, "a progressive JPEG needs all its scans") {
  const std::string jpeg = read_text(folder / "progressive.jpg");
  CHECK(pixels_of(jpeg) == load(folder / "progressive.jpg"));
  const std::string cut = jpeg.substr(0, jpeg.rfind("\xFF\xDA"));
  CHECK(objection_to(cut + "\xFF\xD9") == Containing{"its last scans are missing"});
  CHECK(objection_to(cut) == Containing{"it is truncated"});
}

TEST_CASE_FIXTURE(JpegFiles, "stored coefficients still give a photo its metadata") {
  succeed("idwt -o o.jpg -i", {data_folder / "wavelets/metadata/maker-note.npz"});
  const std::string jpeg = read_text(folder / "o.jpg");
  for (const char* text : {"lens data", "ICC_PROFILE", "A comment", "A caption"})
    CHECK(jpeg == Containing{text});
  CHECK(sampling_of(jpeg) == 0x11);
}
