// weft-fpie against what fpie itself printed and wrote.
#include <weft/io/files.hpp>

#include <cmath>

#include "poisson/checks/oracle.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

namespace {

struct Fpie : CommandFixture {
  Fpie() {
    program = paths::build + "/bin/weft-fpie";
    usual = "-s s.png -m m.png -t t.png -o o.png ";
  }
};

/// Compares word for word, except the time, and the residuals, which fpie sums in single precision.
void check_same_lines(std::string ours, std::string theirs) {
  for (std::string* text : {&ours, &theirs}) {
    std::ranges::replace_if(*text, [](char letter) { return letter == '[' || letter == ']'; }, ' ');
  }
  const Words our_words = words(ours);
  const Words their_words = words(theirs);
  REQUIRE(our_words.size() == their_words.size());
  for (std::size_t i = 0; i < our_words.size(); ++i) {
    const std::string& word = their_words[i];
    if (i > 0 && their_words[i - 1] == "elapsed:") {
      CHECK(our_words[i].size() - our_words[i].find('.') == word.size() - word.find('.'));
    } else if (std::isdigit(word[0]) != 0 && word.find('.') != std::string::npos) {
      CHECK(std::abs(std::stod(our_words[i]) - std::stod(word)) < 0.01 + 1e-4 * std::stod(word));
    } else {
      CHECK(our_words[i] == word);
    }
  }
}

}  // namespace

TEST_SUITE_BEGIN("fpie");

TEST_CASE_FIXTURE(Fpie, "the pictures and lines of fpie's numpy backend") {
  fs::copy(data_folder / "fpie", folder.path());
  for (const std::string name : {"max", "src-grid", "avg-deep", "no-mask"}) {
    CAPTURE(name);
    const std::string record = read_text(folder / (name + ".txt"));
    const std::size_t first_line = record.find('\n');
    const Outcome outcome = call(record.substr(0, first_line) + " -b numpy -o out.png");
    CHECK(outcome.status == 0);
    CHECK((outcome.err.find("No mask file found") != std::string::npos) == (name == "no-mask"));
    check_same_lines(outcome.out, record.substr(first_line));
    CHECK(max_difference(load(folder / "out.png"), load(folder / (name + ".png"))) <= 1);
  }
}

TEST_CASE_FIXTURE(Fpie, "exactly -n sweeps, with a report and a picture every -p") {
  const Outcome outcome = call(usual + "-n 10 -p 4 -b gcc");
  CHECK(outcome.out == Containing{"PIE equ solver with gcc backend\n"});
  for (const char* line : {"Iter 4,", "Iter 8,", "Iter 10,"})
    CHECK(outcome.out == Containing{line});
  CHECK(outcome.err == Containing{"not converged"});
  blend.gradient = "max";
  CHECK(max_difference(load(folder / "iter00008.png"), oracle::sweep(blend, 8, true)) <= 1);
  CHECK(max_difference(load(folder / "o.png"), oracle::sweep(blend, 10, true)) <= 1);
  CHECK_FALSE(fs::exists(folder / "iter00010.png"));
  CHECK(call(usual + "-n=3 -p 10").out == Containing{"Iter 3,"});
}

TEST_CASE_FIXTURE(Fpie, "every flag and backend name is taken") {
  CHECK(succeed("--check-backend -v") == "0.3.2\n");
  CHECK(succeed("--check") ==
        Containing{"['numpy', 'numba', 'taichi-cpu', 'taichi-gpu', 'gcc', 'openmp'"});
  CHECK(succeed("-h") == Containing{"-h0"});
  CHECK(succeed(usual + "-b openmp") == Containing{"Iter 5000,"});
  const Raster converged = load(folder / "o.png");
  for (const std::string backend : {"numba", "taichi-cpu", "taichi-gpu"}) {
    succeed(usual + "-c 2 -z 256 --method grid --grid-x 4 --grid-y 16 --mpi-sync-interval 9 -b " +
            backend);
    CHECK(max_difference(load(folder / "o.png"), converged) <= 1);
  }
}

TEST_CASE_FIXTURE(Fpie, "clear errors where fpie crashes, wraps around or claims success") {
  save(Raster(40, 30, 1, 8, 1), folder / "ones.png");
  CHECK(refusal(usual + "-h1 -9") == Containing{"of the target"});
  CHECK(refusal(usual + "-w0 30") == Containing{"change -h0 and -w0"});
  CHECK(refusal(usual + "-m typo.png") == Containing{"'typo.png': No such file"});
  CHECK(refusal(usual + "-m ones.png") == Containing{"the mask is empty"});
  CHECK(refusal(usual + "-n 0") == Containing{"-n must be at least 1"});
  CHECK(refusal(usual + "-p -1") == Containing{"-p must be at least 0"});
  CHECK(refusal(usual + "--mpi-sync-interval 0") == Containing{"at least 1"});
  CHECK(refusal(usual + "-o /proc/o.png") == Containing{"cannot write"});
  CHECK(refusal(usual + "-o o.xyz") == Containing{"names no image format"});
  CHECK(refusal(usual + "-b abacus") == Containing{"choose from numpy"});
  CHECK(refusal("-s s.png -t t.png") == Containing{"--output is required"});

  const Outcome missing = call(usual + "-t gone.png");
  CHECK(missing.status == 1);
  CHECK(missing.out == Containing{"Target image gone.png not found.\n"});
}

TEST_CASE_FIXTURE(CommandFixture, "a backend that cannot run says why") {
  program = paths::build + "/bin/weft-fpie";
  const Outcome outcome = call("-s s.png -t t.png -o o.png -b openmp", {}, {"WEFT_SIMD=mmx"});
  CHECK(outcome.status == 1);
  CHECK(outcome.err == Containing{"cannot run: WEFT_SIMD"});
}

TEST_CASE_FIXTURE(Fpie, "weft-fpie does not uncover erased pixels, or spoil a target in place") {
  Raster cut_out = random_picture(random, 40, 30, 4);
  save(cut_out, folder / "t.png");
  CHECK(refusal(usual + "-o t.png") == Containing{"lose its alpha"});
  cut_out(0, 0, 3) = cut_out(9, 9, 3) = 0;
  save(cut_out, folder / "t.png");
  CHECK(refusal(usual) == Containing{"transparent pixels would show"});
}

TEST_CASE_FIXTURE(Fpie, "weft-fpie keeps a GeoTIFF's holes, and refuses floats on another scale") {
  fs::copy(data_folder / "images/tiff/geo/masked.tif", folder.path());
  save(Raster(3, 3, 1, 8, 255), folder / "patch.png");
  succeed("-s patch.png -m patch.png -t masked.tif -h1 3 -w1 4 -o o.tif");
  const Raster result(io::read(folder / "o.tif", PortKind::array).tensor);
  CHECK(std::isnan(result(0, 0)));
  CHECK(result(7, 7) == 900);
  io::write(folder / "floats.tif", PortKind::array, {Packed(Raster(2, 2, 1, 32, 139)).tensor()});
  CHECK(refusal(usual + "-s floats.tif") == Containing{"--range"});
}
