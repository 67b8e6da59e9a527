// WebP files.
#include "apps/io/formats/images/picture_files.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("webp");

TEST_CASE_FIXTURE(PictureFiles, "WebP is lossless, hidden colours too, unless a quality is given") {
  Raster picture = random_picture(random, 24, 16, 4, 8);
  picture.samples[3] = 0;
  save(picture, folder / "a.png");
  const std::string png = read_text(folder / "a.png");
  const std::string lossless = converted(png, "o.webp");
  CHECK(load(folder / "o.webp") == picture);
  CHECK(samples_in(lossless) == picture.samples);
  const std::string rough = converted(png, "o.webp", PortKind::image, {{"quality", 10}});
  const std::string fine = converted(png, "o.webp", PortKind::image, {{"quality", 90}});
  CHECK(rough.size() < fine.size());
  CHECK(fine.size() < lossless.size());
  CHECK(samples_in(fine) == load(folder / "o.webp").samples);
  CHECK(objection_to(fine.substr(0, fine.size() - 9)) == Containing{"it is truncated"});
}

TEST_CASE_FIXTURE(PictureFiles, "a WebP file keeps its profile, EXIF and XMP") {
  const std::string webp = converted(stored("jpeg/camera.jpg"), "a.webp");
  const std::string copy = converted(webp, "b.webp");
  CHECK(copy == Containing{stored("jpeg/camera.icc")});
  CHECK(copy == Containing{"Pinhole 2"});
  CHECK(copy == Containing{"A. Adams"});
  CHECK(loss_of(webp, ".webp") == "");
  CHECK(loss_of(webp + "a video", ".webp") == Containing{"after its picture"});
}

TEST_CASE_FIXTURE(PictureFiles, "the frames of a WebP file are pages") {
  const std::string film = stored("rare/frames.webp");
  CHECK(objection_to(film) == Containing{"3 frames, and a run takes one; give --page 1 to 3"});
  CHECK(samples_in(film, PortKind::array, {{"page", 3}}) == Samples{1, 2, 3, 4, 5, 6, 30, 30, 30});
}
