// An output that replaces its input keeps all that the operation did not touch, or is refused.
#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct InPlace : ArrayFiles {
  /// Smooths so strongly that neighbours become equal.
  static std::string smoothing(const std::string& name) {
    return concat("denoise -w haar -l 1 --sigma 1e6 -i ", name, " -o ", name, ' ');
  }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(InPlace,
                  "a file that holds nothing else is replaced as a new one would be written") {
  save(blend.target, folder / "t.jpg");
  for (const std::string name :
       {"t.png", "t.jpg", "same-signed.tif", "plain.npy", "same-float.wav"}) {
    CAPTURE(name);
    succeed(smoothing(name) + "-o new-" + name);
    succeed(smoothing(name));
    CHECK((text_of(name) == text_of("new-" + name)));
  }
}

TEST_CASE_FIXTURE(InPlace, "a picture that would lose something is not replaced") {
  std::filesystem::copy(folder / "t.png", folder / "misnamed.jpg");
  for (const auto& [name, loss] :
       {std::pair{"frames.png", "frames"}, {"misnamed.jpg", "its format"}}) {
    CHECK(refusal(smoothing(name) + "--page 1 --lossy") == Containing{loss});
  }
  std::filesystem::create_symlink("frames.png", folder / "link.png");
  CHECK(refusal("poisson -s m.png -t frames.png --page 1 -o link.png") ==
        Containing{"cannot replace the input"});
}

TEST_CASE_FIXTURE(InPlace, "a FITS file keeps every byte of its other HDUs") {
  const std::string before = text_of("jwst.fits");
  succeed(smoothing("jwst.fits") + "-o new.fits");
  succeed(smoothing("jwst.fits"));
  const std::string after = text_of("jwst.fits");
  CHECK(Array(open("jwst.fits").tensor) == Array(open("new.fits").tensor));
  CHECK(after.size() == before.size());
  CHECK((after.substr(0, 2880) == before.substr(0, 2880)));
  CHECK(after.substr(2880, 2880) == Containing{"BUNIT   = 'DN"});
  CHECK((after.substr(3 * 2880) == before.substr(3 * 2880)));
}

TEST_CASE_FIXTURE(InPlace,
                  "a table keeps its titles, units, other columns, footnotes and encoding") {
  const auto table = [](const auto& a, const auto& b, const auto& c, const auto& d) {
    return concat("Patient 17\r\ntime;lead;other;note\r\ns;\xB5V;V;\r\n0;", a, ";1,10;-\r\n1;", b,
                  ";2,20;\"a;b\"\r\n2;", c, ";1,30;+1 x\r\n3;", d, ";NA;ok\r\nIt came loose\r\n");
  };
  write_text(folder / "a.csv", table("1", "2", "\"7,0\"", "3"));
  CHECK(refusal("dwt -l 2 -w db2 --spread-nans -i a.csv -o a.csv") == Containing{"another shape"});
  CHECK(call("dwt -l 1 -w int53 -i a.csv -o new.csv --columns lead").status == 0);
  const std::vector<double> made = Array(open("new.csv").tensor).values;
  CHECK(call("dwt -l 1 -w int53 -i a.csv -o a.csv --columns lead").status == 0);
  CHECK(text_of("a.csv") == table(made.at(0), made.at(1), made.at(2), made.at(3)));
}
