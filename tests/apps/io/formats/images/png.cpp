// PNG files of every kind, their metadata, and animations.
#include <zlib.h>

#include "apps/io/formats/images/picture_files.hpp"
#include "formats/image/png/png.hpp"

using namespace weft;
using namespace weft::test;
using namespace std::string_literals;

namespace {

struct PngFiles : PictureFiles {
  enum Type : char { grey = 0, rgb = 2, palette = 3, grey_alpha = 4 };

  static std::string number(std::size_t value) {
    const std::string digits = formats::little_endian(value, 4);
    return {digits.rbegin(), digits.rend()};
  }

  static std::string chunk(const char* type, const std::string& content) {
    const std::string body = type + content;
    return number(content.size()) + body +
           number(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
  }

  static std::string zipped(const std::string& text) {
    uLongf size = compressBound(text.size());
    std::string packed(size, '\0');
    compress(reinterpret_cast<Bytef*>(packed.data()), &size,
             reinterpret_cast<const Bytef*>(text.data()), text.size());
    return packed.substr(0, size);
  }

  static std::string start(Index columns, Index rows, char bits, Type type, char interlace = 0) {
    return "\x89PNG\r\n\x1A\n" +
           chunk("IHDR", number(columns) + number(rows) + std::string{bits, type, 0, 0, interlace});
  }

  /// A file with one row of two pixels, and further chunks before and after them.
  static std::string pair(char bits, Type type, const std::string& row,
                          const std::string& before = "", const std::string& after = "") {
    return start(2, 1, bits, type) + before + chunk("IDAT", zipped('\0' + row)) + after + end;
  }

  static std::string with_bad_checksum(std::string chunk) {
    chunk.back() ^= 1;
    return chunk;
  }

  static inline const std::string end = chunk("IEND", "");
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(PngFiles, "a PNG may have any depth, a palette, a colour key or interlacing") {
  CHECK(samples_in(pair(1, grey, "\x80")) == Samples{255, 0});
  CHECK(samples_in(pair(4, grey, "\xF5")) == Samples{255, 85});
  CHECK(samples_in(pair(16, grey, "\1\2\3\4")) == Samples{258, 772});
  CHECK(samples_in(pair(8, grey_alpha, "\1\2\3\4")) == Samples{1, 2, 3, 4});
  CHECK(samples_in(pair(8, grey, "\7\6", chunk("tRNS", "\0\7"s))) == Samples{7, 0, 6, 255});
  CHECK(samples_in(pair(8, rgb, "\1\2\3\1\2\4", chunk("tRNS", "\0\1\0\2\0\3"s))) ==
        Samples{1, 2, 3, 0, 1, 2, 4, 255});
  CHECK(samples_in(start(2, 2, 8, grey, 1) + chunk("IDAT", zipped("\0\1\0\2\0\3\4"s)) + end) ==
        Samples{1, 2, 3, 4});

  const std::string indexed =
      pair(2, palette, {0b0100'0000}, chunk("PLTE", "abcdef") + chunk("tRNS", "\5"));
  CHECK(samples_in(indexed) == Samples{'d', 'e', 'f', 255, 'a', 'b', 'c', 5});
  const formats::Image labels = formats::png_codec().decode(indexed, formats::Purpose::labels, {});
  CHECK(std::string(formats::chars_of(labels.tensor), labels.tensor.size()) == "\1\0"s);
  CHECK(loss_of(indexed, ".png") == "its palette");
}

TEST_CASE_FIXTURE(PngFiles, "a PNG of 2^20 columns is read and written") {
  std::string row(1 << 20, '\1');
  row.back() = 2;
  const std::string wide = start(1 << 20, 1, 8, grey) + chunk("IDAT", zipped('\0' + row)) + end;
  const KeptData back = decoded(converted(wide, "o.png"));
  CHECK((std::string_view(formats::chars_of(back.tensor), back.tensor.size()) == row));
}

TEST_CASE_FIXTURE(PngFiles, "a bad ancillary chunk is harmless, and bad pixel data is not") {
  const std::string text = with_bad_checksum(chunk("tEXt", "Title\0wrong"s));
  for (const std::string& bad :
       {text, chunk("iCCP", "a\0\0b"s), chunk("eXIf", "M"), chunk("iTXt", "")})
    CHECK(samples_in(pair(8, grey, "ab", bad, bad)) == Samples{'a', 'b'});
  CHECK(converted(pair(8, grey, "ab", text), "o.png").find("wrong") == std::string::npos);

  const std::string head = start(2, 1, 8, grey);
  const std::string data = zipped("\0ab"s);
  for (const std::string& damaged :
       {concat(head, with_bad_checksum(chunk("IDAT", data)), end),
        concat(head, chunk("IDAT", data.substr(0, data.size() - 4)), chunk("IDAT", "sums"), end),
        pair(8, grey, "a"), pair(8, grey, "ab", with_bad_checksum(chunk("tRNS", "\0a"s)))}) {
    CHECK(objection_to(damaged) == Containing{"it is damaged"});
  }
  CHECK(objection_to(head + chunk("IDAT", data).substr(0, 12)) == Containing{"it is truncated;"});
  CHECK(objection_to(start(30000, 30000, 8, rgb) + chunk("IDAT", data) + end) ==
        Containing{"cannot hold 30000 x 30000"});
  CHECK(objection_to(pair(8, grey, "ab", chunk("CgBI", ""))) ==
        Containing{"needs the chunk 'CgBI'"});
}

TEST_CASE_FIXTURE(PngFiles, "a PNG keeps its metadata, wherever that lies") {
  const std::string profile = std::string(16, 'p') + "GRAY" + std::string(200, 'p');
  const std::string turned = "MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0\x08\0\0\0\0\0\0"s;
  const Words copied{chunk("pHYs", number(11811) + number(11811) + '\1'), chunk("sRGB", "\1"),
                     chunk("gAMA", number(45455)), chunk("cICP", "\x09\x10\0\1"s),
                     chunk("zTXt", "Title\0\0"s + zipped("Dunes"))};
  const std::string png =
      pair(8, grey, "ab", chunk("iCCP", "p\0\0"s + zipped(profile)) + join(copied, ""),
           chunk("iTXt", "XML:com.adobe.xmp\0\1\0\0\0"s + zipped("<x:xmpmeta/>")) +
               chunk("eXIf", turned));
  const std::string copy = converted(png, "o.png");
  for (const std::string& part : copied) CHECK(copy == Containing{part});
  CHECK(copy == Containing{"eXIf"});
  CHECK(samples_in(copy) == Samples{'b', 'a'});
  CHECK(decoded(copy).tensor.shape(0) == 2);
  const std::string jpeg = converted(copy, "o.jpg");
  CHECK(jpeg == Containing{profile});
  CHECK(jpeg == Containing{"<x:xmpmeta/>"});
  CHECK(loss_of(png, ".png") == "");
  CHECK(loss_of(pair(8, grey, "ab", "", chunk("prVt", "")), ".png") == Containing{"'prVt'"});

  const std::string as_text = "Raw profile type exif\0\nexif\n      26\n"s +
                              "4d4d002a00000008000101120003\n000000010008000000000000\n";
  CHECK(samples_in(pair(8, grey, "ab", chunk("tEXt", as_text))) == Samples{'b', 'a'});
}

TEST_CASE_FIXTURE(PngFiles, "a PNG is the same on any number of threads, and is small") {
  // Its strips are noise, a ramp and a flat area, which take different ways through the encoder.
  Raster picture = random_picture(random, 256, 400, 3, 16);
  picture.paint([&](Index x, Index y, Index c) {
    return y < 180 ? picture(x, y, c) : y < 330 ? static_cast<double>((x * y + c) % 65536) : 700;
  });
  save(picture, folder / "a.png");
  const formats::Image pixels =
      formats::png_codec().decode(read_text(folder / "a.png"), formats::Purpose::picture, {});
  const std::string png = formats::png_codec().encode(pixels, ".png", {.threads = 3});
  CHECK((png == formats::png_codec().encode(pixels, ".png", {.threads = 1})));
  CHECK(png.size() < std::filesystem::file_size(folder / "a.png"));
  write_text(folder / "o.png", png);
  CHECK((load(folder / "o.png") == picture));
}

TEST_CASE_FIXTURE(PngFiles,
                  "an animated PNG joins frames of any encoder, and they count as pages") {
  std::array<std::uint8_t, 2> second{3, 4};
  const Words frames{pair(8, grey, "\1\2"), formats::encode_png({second.data(), {1, 2, 1}})};
  std::string film;
  formats::png_codec().animate(frames, 25, [&](std::string_view piece) { film += piece; });
  CHECK(objection_to(film) == Containing{"it has 2 frames"});
  CHECK(samples_in(film, PortKind::array, {{"page", 1}}) == Samples{1, 2});
  CHECK(loss_of(film, ".png") == Containing{"frames"});
}

TEST_CASE_FIXTURE(PngFiles, "a GIF has a frame's own colours if they are few, and else near ones") {
  const auto gif_of = [&](std::vector<std::uint8_t> pixels) {
    const Tensor frames(pixels.data(), {1, 1, std::ssize(pixels) / 3, 3});
    io::write(folder / "o.gif", PortKind::video, Data{frames});
    return read_text(folder / "o.gif");
  };
  CHECK(gif_of({1, 2, 3, 1, 2, 4, 1, 2, 3, 255, 254, 253}) ==
        Containing{"\1\2\3\1\2\4\xFF\xFE\xFD"});
  std::vector<std::uint8_t> many;
  for (int i = 0; i < 512; ++i)
    for (const int sample : {64 + i % 8, 128 + i / 8 % 8, 32 + i / 64}) many.push_back(sample);
  CHECK(gif_of(many) == Containing{"\x44\x84\x24"});
}
