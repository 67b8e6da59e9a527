// Array files, going in and coming out. With no levels, dwt copies its input.
#include <cmath>

#include "formats/data_file.hpp"
#include "formats/npy.hpp"
#include "formats/zip.hpp"
#include "support/array.hpp"
#include "support/workshop.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

namespace {

Array array_of(const Shape& shape, const std::vector<double>& values) {
  return Array(Tensor(values.data(), shape));
}

std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

struct ArrayFiles : Workshop {
  ArrayFiles() {
    fs::copy(data_folder / "arrays", folder.path());
    write_text(folder / "jwst.fits", formats::gunzip(text_of("same-extension.fits.gz")));
  }

  [[nodiscard]] std::string text_of(const std::string& name) const {
    return read_text(folder / name);
  }

  [[nodiscard]] formats::OwnedData open(const std::string& name,
                                        PortKind kind = PortKind::array) const {
    return formats::read_data(folder / name, {{kind}}, {}, formats::Paging::at_once).data;
  }

  void put(const std::string& name, const Tensor& tensor, const Options& attributes = {}) const {
    formats::OutputFile(folder / name).write([&](const formats::Sink& sink) {
      formats::encode_data(
          name, PortKind::array, {.tensor = tensor, .attributes = attributes},
          [](const std::string& warning) { FAIL_CHECK(warning); }, sink);
    });
  }

  /// Checks what the file is read as. Returns what was said of it.
  std::string reads_as(const std::string& input,
                       const Array& expected) const {  // NOLINT(*-nodiscard)
    const Outcome outcome = call("dwt -l 0 -o o.npy -i " + input);
    INFO(input, "\n", outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK(max_difference(Array(open("o.npy").tensor), expected) == 0);
    return outcome.err;
  }

  std::string csv_reads_as(const std::string& text, const Array& expected,  // NOLINT(*-nodiscard)
                           const std::string& flags = "") const {
    CAPTURE(text);
    write_text(folder / "a.csv", text);
    return reads_as("a.csv " + flags, expected);
  }

  [[nodiscard]] std::string objection(const std::string& name, const std::string& content) const {
    write_text(folder / name, content);
    return refusal("dwt -o o.npy -i " + name);
  }

  void there_and_back(const std::string& input, const std::string& output) const {
    succeed("dwt -o c.npz -i " + input);
    succeed("idwt -i c.npz -o " + output);
  }

  const Array plain = array_of({2, 3}, {3, 1, 4, 15, 9, 2});
  const Array two_signals = array_of({3, 2}, {1.5, -2, 1200.25, 4, 0.5, 6});
};

}  // namespace

TEST_SUITE_BEGIN("arrays");

TEST_CASE_FIXTURE(ArrayFiles, "every way to store an array gives the same numbers") {
  int files = 0;
  for (const fs::path entry : fs::directory_iterator(data_folder / "arrays")) {
    const std::string name = entry.filename();
    if (!name.starts_with("same-") && name != "plain.npy") continue;
    CHECK(reads_as(name, plain) == "");
    ++files;
  }
  CHECK(files == 15);
  CHECK(reads_as("pages.tif", plain) == Containing{"only the first is read"});
  fs::copy(folder / "jwst.fits", folder / "misnamed.npy");
  reads_as("misnamed.npy", plain);
}

TEST_CASE_FIXTURE(ArrayFiles, "an NPY file is written as NumPy writes it") {
  succeed("dwt -l 0 -i same-fortran.npy --precision float64 -o o.npy");
  CHECK(text_of("o.npy") == text_of("plain.npy"));
}

TEST_CASE_FIXTURE(ArrayFiles, "an NPZ file keeps empty arrays and attributes in any script") {
  const formats::OwnedData data = open("resaved.npz", PortKind::arrays);
  CHECK(Array(data.array("all")) == plain);
  CHECK(data.array("none").shape() == Shape{0, 3});
  const auto* site = find_item<std::string>(data.attributes, "site");
  CHECK((site != nullptr && *site == "Troms\u00F8"));
  CHECK(refusal("dwt -o o.npy -i resaved.npz") == Containing{"holds 2 arrays"});
}

TEST_CASE_FIXTURE(ArrayFiles, "elements and shapes that a format has no place for are refused") {
  CHECK(refusal("dwt -o o.npy -i complex.npy") == Containing{"are complex"});
  CHECK(refusal("dwt -o o.npy -i object.npy") == Containing{"Python objects"});
  CHECK(refusal("dwt -o o.npy -i structured.npy") == Containing{"are structured"});
  CHECK(refusal("dwt -o o.npy -i uint32.tif") == Containing{"32-bit integers"});
  put("volume.npy", random_array(random, {4, 5, 6}).tensor());
  for (const std::string output : {"o.csv", "o.wav", "o.tif"}) {
    CHECK(refusal("dwt -l 0 -i volume.npy -o " + output) == Containing{"shape 4 x 5 x 6"});
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "a file that is cut short is refused, wherever the cut is") {
  for (const std::string name : {"plain.npy", "same-deflated.npz", "same-extension.fits.gz",
                                 "same-pcm24.wav", "same-int32.tif"}) {
    const std::string whole = text_of(name);
    for (const std::size_t size : {whole.size() / 2, whole.size() - 3}) {
      CHECK(objection(name, whole.substr(0, size)) == Containing{"truncated"});
    }
    CHECK(objection(name, "") == Containing{"it is empty"});
  }
  // In each header, in the image, and in an image that is not wanted.
  const std::string jwst = text_of("jwst.fits");
  for (const std::size_t size : {100, 2884, 2 * 2880 + 11, 3 * 2880 + 4, 4 * 2880 + 7}) {
    CAPTURE(size);
    CHECK(objection("cut.fits", jwst.substr(0, size)) == Containing{"truncated"});
  }
  CHECK(objection("cut.fits", text_of("same-tiled.fits").substr(0, 2 * 2880 + 18)) ==
        Containing{"truncated"});
  CHECK(objection("cut.csv", "a,b\n1,5\n7,2\n3") == Containing{"truncated: line 4"});
}

TEST_CASE_FIXTURE(ArrayFiles, "a header that is damaged or promises too much is refused") {
  const auto promising = [](const Shape& shape) {
    return formats::npy_header(dtype_of<float>(), shape) + "1234";
  };
  CHECK(objection("a.npy", promising({1 << 20, 1 << 20})) ==
        Containing{"promises 4398046511104 bytes, and 4 follow"});
  CHECK(objection("a.npy", promising({1 << 30, 1 << 30, 1 << 30})) ==
        Containing{"impossible size"});
  CHECK(objection("a.npy", promising({0, 3})) == Containing{"no samples"});
  CHECK(objection("a.npy", replaced(promising({1}), "shape", "shope")) ==
        Containing{"header is damaged"});
  CHECK(objection("a.fits", replaced(text_of("jwst.fits"), "NAXIS1  =                    3",
                                     "NAXIS1  =        3000000000000")) == Containing{"truncated"});
  CHECK(objection("a.wav", replaced(text_of("same-pcm16.wav"), "data\x0C", "data\x7E")) ==
        Containing{"promises 126 bytes"});
  CHECK(objection("a.npz", replaced(text_of("same-stored.npz"), "(2, 3)", "(3, 2)")) ==
        Containing{"damaged"});
}

TEST_CASE_FIXTURE(ArrayFiles, "--hdu picks an image, whose scale and blanks are applied") {
  const Array errors = array_of({1, 4}, {11, NAN, 12.5, 13.5});
  reads_as("jwst.fits --hdu err", errors);
  reads_as("jwst.fits --hdu 2", errors);
  CHECK(refusal("dwt -i jwst.fits -o o.npy --hdu 0") == Containing{"one of 1 'SCI', 2 'ERR'"});
  CHECK(reads_as("plain.npy --hdu 1", plain) == Containing{"--hdu is ignored"});
  succeed("dwt -l 0 -i jwst.fits --hdu err -o o.fits");
  reads_as("o.fits", errors);
}

TEST_CASE_FIXTURE(ArrayFiles, "padding after a FITS image may be missing or too long") {
  for (const std::size_t size : {4 * 2880 + 8, 7 * 2880}) {
    std::string content = text_of("jwst.fits");
    content.resize(size);
    write_text(folder / "a.fits", content);
    reads_as("a.fits", plain);
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "FITS cards stay in their HDU, but for those that no longer hold") {
  succeed("denoise -i jwst.fits -o denoised.fits --sigma 0");
  there_and_back("jwst.fits", "rebuilt.fits");
  for (const std::string name : {"denoised.fits", "rebuilt.fits"}) {
    const std::string content = text_of(name);
    CHECK(content.size() == 3 * 2880);
    CHECK(content.substr(0, 2880) == Containing{"TELESCOP= 'JWST"});
    CHECK(content.substr(2880, 17) == "XTENSION= 'IMAGE ");
    CHECK(content.substr(2880) == Containing{"BUNIT   = 'DN"});
    CHECK(content.find("BZERO") == std::string::npos);
    CHECK(content.find("CHECKSUM") == std::string::npos);
    CHECK(max_difference(Array(open(name).tensor), plain) < 1e-5);
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "FITS holds every type of element") {
  const Array array = array_of({2, 2}, {0, 1, 100, 127});
  for (const std::uint8_t code : {WEFT_INT, WEFT_UINT, WEFT_FLOAT}) {
    for (std::uint8_t bits = code == WEFT_FLOAT ? 32 : 8; bits <= 64; bits *= 2) {
      put("a.fits", Typed(array, {code, bits, 1}).tensor());
      const formats::OwnedData back = open("a.fits");
      CHECK(back.tensor.holds({code, bits, 1}));
      CHECK(Array(back.tensor) == array);
    }
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "sound comes back byte for byte, with its rate and depth") {
  for (const std::string name : {"same-pcm16.wav", "same-pcm24.wav"}) {
    there_and_back(name, "o.wav");
    CHECK(text_of("o.wav") == text_of(name));
  }
  for (const int bits : {8, 16, 24, 32}) {
    Array stereo = random_array(random, {101, 2});
    for (double& value : stereo.values) value = std::ldexp(value - 128, bits - 8);
    stereo.values[0] = std::ldexp(1, bits - 1) - 1;
    put("a.wav", Typed(stereo, dtype_of<std::int32_t>()).tensor(),
        {{"sample-rate", 22050}, {"sample-format", concat("pcm", bits)}});
    there_and_back("a.wav -w int53", "o.wav");
    CHECK(Array(open("o.wav").tensor) == stereo);
    CHECK((text_of("o.wav") == text_of("a.wav")));
  }
  succeed("denoise -i same-float.wav -o o.wav");
  const formats::OwnedData denoised = open("o.wav");
  CHECK(denoised.tensor.holds<float>());
  const auto* rate = find_item<Index>(denoised.attributes, "sample-rate");
  CHECK((rate != nullptr && *rate == 8000));
  CHECK(call("denoise -i plain.npy -o o.wav").err == Containing{"gets a rate of 44100"});
}

TEST_CASE_FIXTURE(ArrayFiles, "a TIFF keeps its samples' type and scale") {
  const Array grey = random_array(random, {5, 7});
  for (const weft_dtype dtype : {dtype_of<std::uint8_t>(), dtype_of<std::uint16_t>(),
                                 dtype_of<std::int16_t>(), dtype_of<float>(), dtype_of<double>()}) {
    put("a.tif", Typed(grey, dtype).tensor());
    there_and_back("a.tif", "o.tif");
    const formats::OwnedData back = open("o.tif");
    CHECK(back.tensor.holds(dtype));
    CHECK(max_difference(Array(back.tensor), grey) < 1e-3);
  }
  const Array colour = array_of({1, 2, 3}, {-300, 2, 3, 4, 5, 600});
  put("signed.npy", Typed(colour, dtype_of<std::int16_t>()).tensor());
  there_and_back("signed.npy -l 0", "o.tif");
  reads_as("o.tif", colour);
}

TEST_CASE_FIXTURE(ArrayFiles, "a table reads the same however it was saved") {
  for (const char* text : {
           "1.5,-2\n1200.25,4\n0.5,6",
           "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n1200.25,4\r\n0.5,6\r\n",
           "x;y\n1,5;-2\n1.200,25;4\n0,5;6\n",
           "sep=;\nx;y\n1,5;-2\n1200,25;4\n0,5;6\n",
           "x\ty\r1.5\t-2\r1200.25\t4\r0.5\t6\r",
           "Run 7,\nRate,360\n,\nx,y\n1.5,-2\n,\n1200.25,4\n\n0.5,6\n,\n",
           "\"x, \"\"raw\"\"\",\"y\nz\"\n\"1.5\",\"-2\"\n\"1,200.25\",4\n0.5,6\n",
           "Time (s),x,y\n0,1.5,-2\n0.1,1200.25,4\n0.4,0.5,6\n",
           "x,y,time\n1.5,-2,0\n1200.25,4,1\n0.5,6,2\n",
           ",0,1\n0,1.5,-2\n1,1200.25,4\n2,0.5,6\n",
           "day,\xB5V,y\n01/02,1.5,-2\n01/03,1200.25,4\n01/04,0.5,6\nTotal,1202.25,8\n",
           "time,x,y\n0,1.5,-2\n1,1200.25,4\n2,0.5,6\nSource: a lab,,\nIn volts",
           "# x y\n 1.5e+00  -2\n1200.25 4\n0.5 6\n",
       }) {
    csv_reads_as(text, two_signals);
  }
  std::string utf16 = "\xFF\xFE";
  for (const char letter : std::string("x\ty\r\n1,5\t-2\r\n1200,25\t4\r\n0,5\t6\r\n"))
    utf16 += {letter, '\0'};
  csv_reads_as(utf16, two_signals);
  csv_reads_as("x\n1,5\n2\n0,25\n", array_of({3}, {1.5, 2, 0.25}));
  csv_reads_as("a,b,c\n-2,9,1.5\n4,1,1200.25\n6,5,0.5\n", two_signals, "--columns c,1");
}

TEST_CASE_FIXTURE(ArrayFiles, "what a table leaves in doubt is said") {
  CHECK(csv_reads_as("7,5\n2,5\n", array_of({2, 2}, {7, 5, 2, 5})) == Containing{"sep=;"});
  CHECK(csv_reads_as("7 200\n3 400\n", array_of({2}, {7200, 3400})) == Containing{"one column"});
  CHECK(csv_reads_as("x;y\n1,234;5\n0;7\n", array_of({2, 2}, {1.234, 5, 0, 7})) ==
        Containing{"read as 1.234"});
  CHECK(csv_reads_as("day,x\n01/02,\n01/03,4\n01/04,n/a\n01/05,1\n",
                     array_of({4}, {NAN, 4, NAN, 1})) == Containing{"read as NaN: 1"});
  CHECK(csv_reads_as("id,x\na,5\nb,4\nSum,9\n", array_of({2}, {5, 4})) ==
        Containing{"total on line 4"});
}

TEST_CASE_FIXTURE(ArrayFiles, "a bad cell is refused with its line") {
  CHECK(objection("a.csv", "x,y\n5,1\n2,oops\n4,3\n") ==
        Containing{"line 3, column 2 'y': 'oops'"});
  CHECK(objection("a.csv", "x\n#DIV/0!\n2\n4\n") == Containing{"line 2, column 1 'x'"});
  CHECK(objection("a.csv", "x,y\n5,1\n2,3,4\n") == Containing{"line 3 has 3 cells"});
  CHECK(objection("a.csv", "x,y\n5,\"1\n2,3\n") == Containing{"line 2 opens a quote"});
  CHECK(objection("a.csv", "x,y\n") == Containing{"no column of numbers"});
  write_text(folder / "a.csv", "lead\n1\n2\n");
  CHECK(refusal("dwt -i a.csv -o o.npy --columns leed") == Containing{"did you mean"});
}

TEST_CASE_FIXTURE(ArrayFiles, "a table is written back in its own style, and text stays text") {
  write_text(folder / "a.csv",
             "\xEF\xBB\xBFt;=1+1;\"@a;b\"\r\n0,00;-1,5;+x\r\n0,10;2;-y\r\n0,20;3;z\r\n");
  CHECK(call("dwt -l 0 -i a.csv -o c.npz").err == Containing{"column 1 't', 3 '@a;b'"});
  succeed("idwt -i c.npz -o o.csv");
  CHECK(text_of("o.csv") ==
        "\xEF\xBB\xBFt;'=1+1;\"'@a;b\"\r\n0,00;-1,5;'+x\r\n0,10;2;'-y\r\n0,20;3;z\r\n");
  CHECK(call("dwt -l 1 -i a.csv -o o.csv").err == Containing{"times or labels are left out"});
  succeed("dwt -l 0 -i plain.npy -o o.tsv");
  CHECK(text_of("o.tsv") == "3\t1\t4\n15\t9\t2\n");
}
