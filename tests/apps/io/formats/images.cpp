// Reading and writing image files.
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

namespace {

struct Files : CommandFixture {
  /// Blending a picture into itself changes nothing, so this shows how a file was read.
  [[nodiscard]] Outcome pass_through(const fs::path& input, const std::string& output) const {
    return call("poisson -o " + output, {"-s", input.string(), "-t", input.string()});
  }

  [[nodiscard]] Raster as_read(const fs::path& input) const {
    CHECK(pass_through(input, "o.png").err == "");
    return load(folder / "o.png");
  }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(Files, "the output keeps the target's depth and alpha") {
  for (const int bits : {8, 16, 32}) {
    for (const Index channels : {1, 3, 4}) {
      const std::string extension = bits == 32 ? ".tif" : ".png";
      blend.source = random_picture(random, 40, 30, 1, 16);
      blend.target = random_picture(random, 40, 30, channels, bits);
      save(blend.source, folder / "s.png");
      save(blend.target, folder / ("t" + extension));
      succeed(concat("poisson -s s.png -m m.png -t t", extension, " -o o", extension));
      CHECK(load(folder / ("o" + extension)) == run(blend).picture);
    }
  }
}

TEST_CASE_FIXTURE(Files, "a format with fewer bits gets the picture rounded") {
  Raster deep = random_picture(random, 9, 7, 4, 16);
  deep.paint([&](Index x, Index y, Index c) { return c == 3 ? 65535 : deep(x, y, c); });
  save(deep, folder / "deep.png");
  const Outcome outcome = pass_through(folder / "deep.png", "o.BMP");
  CHECK(outcome.status == 0);
  CHECK(outcome.err == Containing{"8 bits a sample, rounded from 16"});
  const Raster scaled =
      Raster(9, 7, 3).paint([&](Index x, Index y, Index c) { return deep(x, y, c) / 257; });
  CHECK(max_difference(load(folder / "o.BMP"), scaled) <= 0.5);
}

TEST_CASE_FIXTURE(
    Files, "transparency and colour are dropped only on request, and erased pixels stay hidden") {
  Raster cut_out(3, 1, 4);
  cut_out.samples = {10, 20, 30, 255, 0, 0, 0, 51, 1, 2, 3, 0};
  save(cut_out, folder / "a.png");
  CHECK(refusal("denoise --sigma 0 -i a.png -o o.jpg") ==
        Containing{"transparency; use .png or .tif, or give --lossy"});
  succeed("denoise --sigma 0 -i a.png -o o.bmp --lossy");
  CHECK(load(folder / "o.bmp").samples ==
        std::vector<double>{10, 20, 30, 204, 204, 204, 255, 255, 255});
  CHECK(refusal(usual + "-o o.pgm") == Containing{"cannot hold colour"});
  succeed(usual + "-o o.pgm --lossy");
}

TEST_CASE_FIXTURE(Files, "the range of a float picture is not guessed") {
  const auto as_floats = [](Raster raster) {
    raster.bits = 32;
    return raster;
  };
  save(as_floats(blend.source), folder / "s.tif");
  save(as_floats(blend.target), folder / "t.tif");
  save(Raster(40, 30, 3, 32, 0.5), folder / "unit.tif");
  const Raster right = run(blend).picture;
  CHECK(refusal(usual + "-s s.tif -o o.png") ==
        Containing{"nothing says what white is; give --range"});
  succeed(usual + "-s s.tif -o o.png --range 0,255");
  CHECK(max_difference(load(folder / "o.png"), right) <= 1);
  CHECK(refusal(usual + "-s s.tif -t unit.tif -o o.tif --range 0,255") ==
        Containing{"put both on one scale"});

  // A float result is on the scale that its inputs came in.
  for (const std::string inputs : {"-t t.tif --range 0,255", "-s s.tif -t t.tif"}) {
    succeed(usual + "-o o.tif " + inputs);
    Raster result = load(folder / "o.tif");
    for (double& sample : result.samples) sample = std::clamp(sample, 0.0, 255.0);
    CHECK(max_difference(result, right) <= 1);
  }
}

TEST_CASE_FIXTURE(Files, "EXIF rotation applies") {
  const Raster upright = load(data_folder / "images/upright.png");
  int count = 0;
  for (const auto& entry : fs::recursive_directory_iterator(data_folder / "images")) {
    if (!entry.path().filename().string().starts_with("same-")) continue;
    CAPTURE(entry.path());
    CHECK(as_read(entry.path()) == upright);
    ++count;
  }
  CHECK(count == 10);
  const Raster opaque = Raster(6, 4, 3).paint(std::cref(upright));
  CHECK(max_difference(as_read(data_folder / "images/exif/exif6.jpg"), opaque) <= 4);
}

TEST_CASE_FIXTURE(Files, "a PGM's white is what its header says") {
  write_text(folder / "a.pgm", "P5 # four bits\n2 1\n15\n\x0F\x05");
  CHECK(as_read(folder / "a.pgm").samples == std::vector<double>{255, 85});
  write_text(folder / "a.pgm", "P2 2 1 1023 1023 341\n");
  CHECK(as_read(folder / "a.pgm").samples == std::vector<double>{65535, 21845});
}

TEST_CASE_FIXTURE(Files, "a truncated file is refused in every format") {
  for (const std::string extension : {".png", ".jpg", ".tif", ".bmp", ".ppm"}) {
    const std::string name = "cut" + extension;
    save(blend.source, folder / name);
    write_text(folder / name,
               read_text(folder / name).substr(0, fs::file_size(folder / name) * 3 / 4));
    CHECK(refusal("poisson -t t.png -o o.png -s " + name) ==
          Containing{concat('\'', name, "': it is truncated")});
  }
}

TEST_CASE_FIXTURE(Files, "bad input is refused before anything is touched") {
  write_text(folder / "o.png", "precious");
  write_text(folder / "notes.png", "Dear diary");
  write_text(folder / "empty.png", "");
  write_text(folder / "huge.ppm", "P6 900000 900000 255\n");
  save(Raster(40, 30), folder / "black.png");
  save(blend.source, folder / "torn.jpg");
  const std::string jpeg = read_text(folder / "torn.jpg");
  write_text(folder / "torn.jpg", jpeg.substr(0, jpeg.size() - 300) + "\xFF\xD9");

  const std::string start = usual + "-o o.png --report new/folder/r.json ";
  CHECK(refusal(start + "-m absent.png") == Containing{"'absent.png': No such file"});
  CHECK(refusal(start + "-s .") == Containing{"Is a directory"});
  CHECK(refusal(start + "-t notes.png") == Containing{"'notes.png': it is not a PNG"});
  CHECK(refusal(start + "-t empty.png") == Containing{"it is empty"});
  CHECK(refusal(start + "-t huge.ppm") == Containing{"beyond 2^30 pixels"});
  CHECK(refusal(start + "-s torn.jpg") == Containing{"damaged"});
  CHECK(refusal(start + "-m black.png") == Containing{"the mask is empty"});
  CHECK(refusal(start + "--at 400,0") == Containing{"wholly outside"});
  CHECK(refusal(start + "-o o.docx") == Containing{"names no image format"});
  CHECK(refusal(start + "-o s.png/o.png") == Containing{"cannot write 's.png/o.png'"});
  CHECK(refusal(start + "-o /proc/o.png") == Containing{"cannot write"});
  CHECK(refusal(usual + "-o new/o.png --report /proc") == Containing{"Is a directory"});
}

TEST_CASE_FIXTURE(Files, "an output may replace its input, through a link, with its permissions") {
  constexpr auto private_file = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(folder / "t.png", private_file);
  fs::create_symlink("t.png", folder / "link.png");
  succeed(usual + "-o link.png");
  CHECK(fs::is_symlink(folder / "link.png"));
  CHECK(fs::status(folder / "t.png").permissions() == private_file);
  CHECK(load(folder / "t.png") == run(blend).picture);
}

TEST_CASE_FIXTURE(Files, "a write that fails half way leaves the old file, and no other") {
  for (const std::string name : {"o.ppm", "o.tif"}) {
    write_text(folder / name, "precious");
    const std::string before = folder.snapshot();
    // The size limit allows each input, but not the output. Under that limit, LLVM's OpenMP library
    // would leave an empty file in /dev/shm, which crashes the next process that has the same ID.
    const Outcome outcome = Process(Words{"prlimit", "--fsize=400", program} +
                                        words("poisson -b serial -s m.png -t m.png -o " + name),
                                    folder.path())
                                .wait();
    CHECK(outcome.status == 1);
    CHECK(outcome.err == Containing{concat("cannot write '", name, "': File too large")});
    CHECK(folder.snapshot() == before);
  }
}
