// BMP, Radiance and JPEG 2000 files.
#include "apps/io/formats/images/picture_files.hpp"

using namespace weft;
using namespace weft::test;
using namespace std::string_literals;

namespace {

/// A BMP file of one pixel. `fields` follow those that every header of that size has.
std::string bmp_of(std::size_t header, int bits, int compression, const std::string& pixel,
                   const std::vector<std::size_t>& fields = {}) {
  const auto number = formats::little_endian;
  std::string start = number(header, 4) + number(1, header == 12 ? 2 : 4) +
                      number(1, header == 12 ? 2 : 4) + number(1, 2) + number(bits, 2);
  if (header > 12) start += number(compression, 4) + std::string(20, '\0');
  for (const std::size_t field : fields) start += number(field, 4);
  start.resize(std::max(start.size(), header));
  return concat("BM", number(18 + start.size(), 8), number(14 + start.size(), 4), start, pixel);
}

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(PictureFiles, "a BMP file's colours are right in each layout") {
  CHECK(samples_in(bmp_of(40, 24, 0, "\1\2\3\4")) == Samples{3, 2, 1});
  CHECK(samples_in(bmp_of(12, 24, 0, "\1\2\3\4")) == Samples{3, 2, 1});
  CHECK(samples_in(bmp_of(40, 16, 0, "\x1F\x7C  ")) == Samples{255, 0, 255});
  CHECK(samples_in(bmp_of(124, 16, 3, "\xE0\x07  ", {0xF800, 0x7E0, 0x1F})) == Samples{0, 255, 0});
  CHECK(samples_in(bmp_of(40, 32, 3, "\1\2\3\4", {0xFF000000, 0xFF0000, 0xFF00})) ==
        Samples{4, 3, 2});
  const std::string with_alpha =
      bmp_of(108, 32, 3, "\1\2\3\4", {0xFF0000, 0xFF00, 0xFF, 0xFF000000});
  CHECK(samples_in(with_alpha) == Samples{3, 2, 1, 4});
  CHECK(loss_of(with_alpha, ".bmp") != "");
  CHECK(loss_of(converted("P6 1 1 255 abc", "o.bmp"), ".bmp") == "");
  CHECK(load(folder / "o.bmp").samples == Samples{'a', 'b', 'c'});
  CHECK(loss_of(converted("P5 1 1 255 a", "o.bmp"), ".bmp") == "");
}

TEST_CASE_FIXTURE(PictureFiles, "Radiance and JPEG 2000 files are read on their own scale") {
  const std::string hdr = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\x80\x40\x20\x82";
  CHECK(samples_in(hdr) == Samples{2, 1, 0.5});
  CHECK(find_item<Index>(decoded(hdr).attributes, "white") != nullptr);
  CHECK(samples_in(stored("rare/rgb.jp2")) == Samples{1, 2, 3, 4, 5, 6});
  write_text(folder / "a.j2k", stored("rare/12-bits.j2k"));
  succeed("denoise --sigma 0 -i a.j2k -o o.png");
  CHECK(load(folder / "o.png").samples == Samples{65535, 21845, 0, 0});
}

TEST_CASE_FIXTURE(PictureFiles, "what OpenCV cannot read gets one line with the cause") {
  const std::string jp2 = stored("rare/rgb.jp2");
  for (const auto& [content, cause] :
       {std::pair{bmp_of(40, 24, 0, "\1"), "it is truncated;"},
        {bmp_of(40, 0, 4, "JPEG"),
         "does not read a BMP file with 0 bits a pixel and compression 4"},
        {jp2.substr(0, jp2.size() - 6), "it is truncated;"},
        {"#?RADIANCE\nFORMAT=32-bit_rle_xyze\n\n-Y 1 +X 1\nabcd"s, "does not read a Radiance"}}) {
    write_text(folder / "bad", content);
    CHECK(refusal("denoise -i bad -o o.png") == Containing{cause});
  }
}
