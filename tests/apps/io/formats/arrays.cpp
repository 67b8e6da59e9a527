// Reading and writing array files.
#include <cmath>

#include "apps/io/formats/array_files.hpp"
#include "formats/numpy/npy.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

TEST_SUITE_BEGIN("arrays");

TEST_CASE_FIXTURE(ArrayFiles, "every way to store an array gives the same numbers") {
  int files = 0;
  for (const fs::path entry : fs::recursive_directory_iterator(data_folder / "arrays")) {
    const std::string name = entry.filename();
    if (!name.starts_with("same-") && name != "plain.npy") continue;
    CHECK(reads_as(name, plain) == "");
    ++files;
  }
  CHECK(files == 16);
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
  CHECK(refusal("dwt -l 0 -o o.fits -i complex.npy") == Containing{"FITS holds no complex"});
  CHECK(refusal("poisson -o o.png -s complex.npy -t complex.npy") == Containing{"are complex"});
  CHECK(refusal("dwt -o o.npy -i object.npy") == Containing{"Python objects"});
  CHECK(refusal("dwt -o o.npy -i structured.npy") == Containing{"are structured"});
  put("volume.npy", random_array(random, {4, 5, 6}).tensor());
  for (const std::string output : {"o.csv", "o.wav"}) {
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
  // The cuts lie in each header, in the image, and in an image that is not wanted.
  const std::string jwst = text_of("jwst.fits");
  for (const std::size_t size : {100, 2884, 2 * 2880 + 11, 3 * 2880 + 4, 4 * 2880 + 7}) {
    CAPTURE(size);
    CHECK(objection("cut.fits", jwst.substr(0, size)) == Containing{"truncated"});
  }
  CHECK(objection("cut.fits", text_of("same-tiled.fits").substr(0, 2 * 2880 + 18)) ==
        Containing{"truncated"});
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
  CHECK(objection("a.npz", replaced(text_of("same-stored.npz"), "(2, 3)", "(3, 2)")) ==
        Containing{"damaged"});
}

TEST_CASE_FIXTURE(ArrayFiles, "--hdu picks an image, whose scale and blanks are applied") {
  const Array errors = array_of({1, 4}, {11, NAN, 12.5, 13.5});
  reads_as("jwst.fits --hdu err", errors);
  reads_as("jwst.fits --hdu 2", errors);
  CHECK(refusal("dwt -i jwst.fits -o o.npy --hdu 0") == Containing{"one of 1 'SCI', 2 'ERR'"});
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
      put("a.fits", TypedArray(array, {code, bits, 1}).tensor());
      const formats::OwnedData back = open("a.fits");
      CHECK(back.tensor.holds({code, bits, 1}));
      CHECK(Array(back.tensor) == array);
    }
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "a file with several pages, frames or chips needs one to be picked") {
  const Array sideways = array_of({3, 2}, {3, 15, 1, 9, 4, 2});
  write_text(folder / "frames.pgm", "P5 1 1 255 aP5 1 1 255 b");
  for (const std::string name : {"frames.png", "frames.pgm"}) {
    CHECK(refusal("dwt -o o.npy -i " + name) == Containing{"2 frames"});
  }
  reads_as("frames.pgm --page 1", array_of({1, 1}, {'a'}));
  CHECK(refusal("dwt -o o.npy -i chips.fits.gz") ==
        Containing{"--hdu the number of one of 1 'SCI', 2 'SCI'"});
  CHECK(refusal("dwt -o o.npy -i chips.fits.gz --hdu sci") == Containing{"2 images"});
  reads_as("chips.fits.gz --hdu 2", sideways);
  CHECK(objection("two.npy", text_of("plain.npy") + text_of("plain.npy")) ==
        Containing{"several arrays"});
  for (const std::string flag : {"--hdu", "--columns", "--page"}) {
    CHECK(refusal("dwt -o o.npy -i plain.npy " + flag + " 2") == Containing{flag});
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "values that a picture cannot show need a range") {
  const auto shown = [&](const Array& array, weft_dtype dtype, const std::string& flags = "") {
    put("a.npy", TypedArray(array, dtype).tensor());
    const Outcome outcome = call("denoise --sigma 0 -i a.npy -o o.bmp " + flags);
    CHECK((outcome.status == 0 || outcome.err == Containing{"--range LOW,HIGH"}));
    return outcome.status == 0 ? load(folder / "o.bmp").samples : std::vector<double>{};
  };
  using Samples = std::vector<double>;
  const Array counts = array_of({2, 2}, {900, 1000, 1100, 1410});
  CHECK(shown(counts, dtype_of<float>()).empty());
  CHECK(shown(counts, dtype_of<float>(), "--range 900,1410") == Samples{0, 50, 100, 255});
  CHECK(shown(counts, dtype_of<std::uint16_t>(), "--range 1000,1255") == Samples{0, 0, 100, 255});
  CHECK(shown(array_of({2, 2}, {1e-5, 2e-5, 3e-5, 4e-5}), dtype_of<float>()).empty());
  CHECK(shown(array_of({2, 2}, {-2, 5, 7, 200}), dtype_of<std::int16_t>()).empty());
  // A slight overshoot is clipped.
  CHECK(shown(array_of({2, 2}, {-0.004, 0.2, 0.4, 1.004}), dtype_of<float>()) ==
        Samples{0, 51, 102, 255});
  CHECK(refusal("denoise -i a.npy -o o.png --range 5,5") == Containing{"LOW below HIGH"});
}

TEST_CASE_FIXTURE(ArrayFiles, "a narrow grey picture is not taken for a signal with channels") {
  save(random_picture(random, 3, 20, 1), folder / "strip.png");
  succeed("dwt -w haar -l 1 -i strip.png -o o.npy");
  CHECK(open("o.npy").tensor.shape() == Shape{20, 4});
}

TEST_CASE_FIXTURE(ArrayFiles, "a PGM keeps its maxval, and its brightness in another format") {
  const std::string pgm("P5\n2 2\n1023\n\x03\xFF\x01\x55\0\0\0\0", 20);
  write_text(folder / "a.pgm", pgm);
  there_and_back("a.pgm", "o.pgm");
  CHECK(text_of("o.pgm") == pgm);
  succeed("idwt -i c.npz -o o.png");
  CHECK(load(folder / "o.png").samples == std::vector<double>{65535, 21845, 0, 0});
}
