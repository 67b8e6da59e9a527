// FITS files as archives hold them: tiles, inheritance, odd cards and wide integers.
#include <cmath>

#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// An HDU with a card for each line, and its padding.
std::string fits_hdu(const std::string& lines, std::string data = "") {
  std::string header;
  std::istringstream stream(lines + "END");
  for (std::string card; std::getline(stream, card); header += card) card.resize(80, ' ');
  header.resize((header.size() + 2879) / 2880 * 2880, ' ');
  data.resize((data.size() + 2879) / 2880 * 2880);
  return header + data;
}

struct FitsFiles : ArrayFiles {
  FitsFiles() {
    for (const char* name : {"tiled.fits.gz", "large-tiled.fits.gz"})
      std::filesystem::copy(data_folder / "fits" / name, folder.path());
  }

  [[nodiscard]] formats::OwnedData image(const std::string& name,
                                         const std::string& hdu = "") const {
    return formats::read_data(folder / name, {{PortKind::array}}, {.hdu = hdu, .threads = 3},
                              formats::Paging::at_once)
        .data;
  }

  /// Reads an image from `content`, and returns the new file that it makes.
  [[nodiscard]] std::string copied(const std::string& content, const std::string& hdu = "") const {
    write_text(folder / "in.fits", content);
    const formats::OwnedData data = image("in.fits", hdu);
    put("out.fits", data.tensor, data.attributes);
    return text_of("out.fits");
  }

  const std::string two_bytes = "BITPIX  = 8\nNAXIS   = 1\nNAXIS1  = 2\n";
  const std::string primary = "SIMPLE  = T\n" + two_bytes;
  const std::string extension = "XTENSION= 'IMAGE'\n" + two_bytes + "PCOUNT  = 0\nGCOUNT  = 1\n";
};

}  // namespace

TEST_SUITE_BEGIN("arrays");

TEST_CASE_FIXTURE(FitsFiles, "a tiled image's cards may come in any order") {
  std::string content = formats::gunzip(text_of("tiled.fits.gz"));
  const auto card = [&](const char* key) {
    return content.begin() + std::ssize(content.substr(0, content.find(key)));
  };
  REQUIRE(card("ZTENSION") < card("BZERO"));
  std::rotate(card("ZTENSION"), card("BZERO"), card("BZERO") + 80);
  const std::string copy = copied(content, "uint16");
  CHECK(image("out.fits").tensor.holds<std::uint16_t>());
  CHECK(Array(image("out.fits").tensor) == plain);
  CHECK(copy == Containing{"BUNIT   = 'DN"});
  for (const char* key : {"ZIMAGE", "ZTILE", "ZNAXIS", "ZVAL", "TFORM", "TFIELDS", "BINTABLE"})
    CHECK(copy.find(key) == std::string::npos);
}

TEST_CASE_FIXTURE(FitsFiles, "tiles may hold 64-bit integers, infinities and four axes") {
  const std::string name = "tiled.fits.gz";
  CHECK(image(name, "int64").tensor.data<std::int64_t>()[3] == 15 - (std::int64_t{1} << 62));
  CHECK(image(name, "uint64").tensor.data<std::uint64_t>()[3] == 15 + (std::uint64_t{3} << 62));
  CHECK(max_difference(Array(image(name, "blanks").tensor),
                       array_of({2, 3}, {3, 1, NAN, 15, 9, 2})) == 0);
  CHECK(max_difference(Array(image(name, "lossless").tensor),
                       array_of({2, 3}, {3, INFINITY, 4, 15, NAN, 2})) == 0);
  const Array axes(image(name, "axes").tensor);
  CHECK(axes.shape == Shape{2, 2, 2, 3});
  CHECK(axes.values[17] == 17);
}

TEST_CASE_FIXTURE(FitsFiles, "a large image is read in slabs and written in pieces") {
  const auto is_right = [](const formats::OwnedData& data) {
    const std::int16_t* pixels = data.tensor.data<std::int16_t>();
    for (Index i = 0; i < data.tensor.size(); ++i) {
      if (pixels[i] != i / 1024 / 50 + i % 1024 / 512) return false;
    }
    return true;
  };
  const formats::OwnedData tiled = image("large-tiled.fits.gz");
  CHECK(is_right(tiled));
  const Shape degenerate{1, 1, 1500, 1024};
  put("plain.fits", Tensor(tiled.tensor.data<std::int16_t>(), degenerate));
  CHECK(image("plain.fits").tensor.shape() == degenerate);
  CHECK(is_right(image("plain.fits")));
}

TEST_CASE_FIXTURE(FitsFiles, "FITS keeps every bit of 64-bit integers") {
  const std::vector<std::uint64_t> wide{0, UINT64_MAX, (std::uint64_t{1} << 63) + 1};
  for (const weft_dtype dtype : {dtype_of<std::uint64_t>(), dtype_of<std::int64_t>()}) {
    put("a.fits", Tensor(wide.data(), dtype, {3}));
    const formats::OwnedData back = image("a.fits");
    CHECK(back.tensor.holds(dtype));
    CHECK(std::memcmp(back.tensor.bytes(), wide.data(), 24) == 0);
    CHECK(text_of("a.fits")[2880] == (dtype.code == WEFT_UINT ? '\x80' : '\0'));
  }
}

TEST_CASE_FIXTURE(FitsFiles, "an image that inherits keeps the primary HDU's cards") {
  const std::string first = fits_hdu(primary + "EXPTIME = 30.0\n", "ab");
  const std::string copy = copied(first + fits_hdu(extension + "INHERIT = T\n", "cd"), "1");
  CHECK(copy.substr(0, 2880) == Containing{"EXPTIME = 30.0"});
  CHECK(copy.substr(2880, 2880) == Containing{"INHERIT = T"});
  CHECK(Array(image("out.fits").tensor) == array_of({2}, {'c', 'd'}));
  CHECK(copied(first + fits_hdu(extension, "cd"), "1").find("EXPTIME") == std::string::npos);
}

TEST_CASE_FIXTURE(FitsFiles, "long, hierarchical and odd cards are passed on as they are") {
  const std::string cards =
      "OBJECT  = 'a long &'\nCONTINUE  'name'\nHIERARCH eso det Chip = 3\n\nlower   = 1\n"
      "BAD KEY$= unquoted text\nUNSET   =\nQUOTE   = 'open\nHISTORY x = y\nZSCALE  = 2\n"
      "COMMENT   FITS (Flexible Image Transport System) format is defined in 'Astronomy\n";
  const std::string copy = copied(fits_hdu(primary + cards + "DATAMAX = 9\n", "ab"));
  CHECK(copy == Containing{fits_hdu(cards).substr(0, 12 * 80)});
  CHECK((copied(copy) == copy));
}

TEST_CASE_FIXTURE(FitsFiles, "a sound FITS file that Weft cannot use is not called damaged") {
  const std::string groups =
      "SIMPLE  = T\nBITPIX  = 8\nNAXIS   = 2\nNAXIS1  = 0\nNAXIS2  = 2\nGROUPS  = T\nPCOUNT  = "
      "1\nGCOUNT  = 2\n";
  CHECK(objection("a.fits", fits_hdu(groups, "abcdef")) == Containing{"random groups"});
  const Outcome raw = call("dwt -l 0 -o o.npy -i tiled.fits.gz --hdu raw");
  CHECK((raw.status == 0 || raw.err == Containing{"does not unpack"}));  // That depends on cfitsio.

  const std::string odd_table = fits_hdu("XTENSION= 'BINTABLE'\nNAXIS   = 2\n");
  CHECK(objection("a.fits", fits_hdu(primary, "ab") + odd_table) == Containing{"or give --hdu"});
  CHECK(Array(image("a.fits", "0").tensor) == array_of({2}, {'a', 'b'}));
}

TEST_CASE_FIXTURE(FitsFiles, "Rice tiles that cfitsio would misread are read or refused") {
  const std::string content = formats::gunzip(text_of("tiled.fits.gz"));
  const auto with_card = [](std::string text, const char* key, const std::string& card) {
    return text.replace(text.find(key), 80, fits_hdu(card + '\n'), 0, 80);
  };
  const auto fault_in = [&](const std::string& text) {
    return message_of<InputError>([&] { static_cast<void>(copied(text, "uint16")); });
  };
  std::string only_width = with_card(with_card(content, "ZNAME2", ""), "ZVAL2", "");
  only_width =
      with_card(with_card(only_width, "ZNAME1", "ZNAME1  = 'BYTEPIX'"), "ZVAL1", "ZVAL1   = 2");
  write_text(folder / "width.fits", only_width);
  CHECK(Array(image("width.fits", "uint16").tensor) == plain);
  CHECK(fault_in(with_card(content, "ZVAL1", "")).find("damaged") == std::string::npos);
  CHECK(fault_in(with_card(content, "ZBITPIX", "ZBITPIX = -32")) == Containing{"does not unpack"});
}

TEST_CASE_FIXTURE(FitsFiles,
                  "a path means nothing to cfitsio, and .fz is no part of a batch's name") {
  std::filesystem::copy(folder / "same-tiled.fits", folder / "m13.fits.fz");
  succeed("dwt -l 0 -i m13*.fz -o !{name}[1].fits");
  CHECK(Array(image("!m13[1].fits").tensor) == plain);
}
