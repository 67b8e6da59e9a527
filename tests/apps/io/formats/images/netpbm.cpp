// The Netpbm formats.
#include "apps/io/formats/images/picture_files.hpp"

using namespace weft;
using namespace weft::test;
using namespace std::string_literals;

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(PictureFiles, "every Netpbm format is read") {
  CHECK(samples_in("P1\n3 2\n101 # comment\n0 1 0") == Samples{0, 255, 0, 255, 0, 255});
  CHECK(samples_in("P4 3 2\n\xA0\x40") == Samples{0, 255, 0, 255, 0, 255});
  CHECK(samples_in("P2#comment\r2 1 300 300 7") == Samples{300, 7});
  CHECK(samples_in("P3 1 1 255 1 2 3\n") == Samples{1, 2, 3});
  CHECK(samples_in("P5 2 1 255\n\n ") == Samples{'\n', ' '});
  CHECK(samples_in("P5\r\n2 1\r\n255\r\nab") == Samples{'a', 'b'});
  CHECK(samples_in("P6 1 1 65535\n\1\2\3\4\5\6") == Samples{258, 772, 1286});
  CHECK(
      samples_in("P7\nWIDTH 1\nHEIGHT 1\nDEPTH 2\nMAXVAL 3\nTUPLTYPE GRAYSCALE_ALPHA\nENDHDR\n\1\2",
                 PortKind::image) == Samples{85, 85, 85, 170});
  CHECK(samples_in("Pf 1 2 -1.0\n\0\0\x80\x3F\0\0\0\x40"s) == Samples{2, 1});
  CHECK(samples_in("PF 1 1 2\n\x3F\x80\0\0\x40\0\0\0\x40\x80\0\0"s) == Samples{0.5, 1, 2});
}

TEST_CASE_FIXTURE(PictureFiles, "a Netpbm file keeps its maximum value, or its brightness") {
  for (const std::string& file : {"P5\n2 1\n1023\n\x03\xFF\x01\x55"s, "P6\n1 1\n15\n\x0F\x05\x01"s})
    CHECK(converted(file, "o.pnm", PortKind::array) == file);
  CHECK(converted("P2 2 1 15 15 5", "o.pgm", PortKind::array) == "P5\n2 1\n15\n\x0F\x05");
  CHECK(converted("P2 1 1 15 5", "o.ppm") == "P6\n1 1\n255\nUUU");
  CHECK(samples_in(converted("P2 2 1 1023 1023 341", "o.png", PortKind::array)) ==
        Samples{65535, 21845});
}

TEST_CASE_FIXTURE(PictureFiles, "the pictures of a Netpbm file are pages") {
  const std::string film = "P5 1 1 255 aP2 2 1 9 # P2\n3 4\nP5 1 1 255 c\nP5 9 9 255 d";
  CHECK(objection_to(film) == Containing{"4 frames, and a run takes one; give --page 1 to 3"});
  CHECK(samples_in(film, PortKind::array, {{"page", 2}}) == Samples{3, 4});
  CHECK(samples_in(film, PortKind::array, {{"page", 3}}) == Samples{'c'});
}

TEST_CASE_FIXTURE(PictureFiles, "a bad Netpbm file is refused with its cause") {
  for (const auto& [content, cause] : {std::pair{"P5 2 2 255 abc", "it is truncated"},
                                       {"P2 2 2 255 100 200 30", "it is truncated"},
                                       {"P3 30000 30000 255 1", "it is truncated"},
                                       {"P7\nWIDTH 1\n", "it is truncated"},
                                       {"P6 900000 900000 255\n", "beyond 2^30 pixels"},
                                       {"P2 2 1 255 1 x", "'x' in place of a sample"},
                                       {"P5 1 1 65536 ab", "a maximum value"},
                                       {"P5 1 1 0 a", "a maximum value"},
                                       {"Pf 1 1 0 abcd", "a scale"}}) {
    CHECK(objection_to(content) == Containing{cause});
  }
}

TEST_CASE_FIXTURE(PictureFiles, "a Netpbm file is replaced under each of its extensions") {
  for (const std::string name : {"a.pgm", "a.ppm", "a.pnm"}) {
    write_text(folder / name, "P5 2 2 255 abcd");
    succeed(concat("denoise --sigma 0 -i ", name, " -o ", name));
  }
  CHECK(loss_of("P5 # mine\n1 1 255 a", ".pgm") == "its comment");
  CHECK(loss_of("P4 1 1 a", ".pnm") == "its format");
}
