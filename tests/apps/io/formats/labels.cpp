// Label images as masks.
#include <weft/io/files.hpp>
#include <weft/io/run.hpp>
#include <weft/registry.hpp>

#include <tuple>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct LabelFiles : CommandFixture {
  /// 30 x 40, with the three labels in squares of 100, 64 and 36 pixels.
  template <class T>
  static std::vector<T> squares(T first, T second, T third) {
    std::vector<T> samples(30 * 40);
    for (const auto& [label, left, side] :
         {std::tuple{first, 2, 10}, {second, 14, 8}, {third, 26, 6}}) {
      for (int y = 5; y < 5 + side; ++y) std::fill_n(&samples[y * 40 + left], side, label);
    }
    return samples;
  }

  template <class T>
  void save_labels(const char* name, const std::vector<T>& samples,
                   const std::vector<Index>& shape = {30, 40}) const {
    io::write(folder / name, PortKind::array, {.tensor = Tensor(samples.data(), shape)});
  }

  [[nodiscard]] double selected(const char* mask, const char* labels = "") const {
    return io::run("poisson", {{"source", (folder / "s.png").string()},
                               {"mask", (folder / mask).string()},
                               {"target", (folder / "t.png").string()},
                               {"output", (folder / "o.png").string()},
                               {"label", labels},
                               {"backend", "serial"}})[0]
        .metric("unknowns");
  }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(LabelFiles, "--label chooses among the labels, which otherwise all select") {
  save_labels("bytes.png", squares<std::uint8_t>(1, 2, 3));
  save_labels("words.png", squares<std::uint16_t>(1, 2, 3));
  save_labels("wide.npy", squares<std::int64_t>(1, 2, 3));
  save_labels("floats.npy", squares<float>(1, 2, 3), {30, 40, 1});
  save_labels("batch.npy", squares<std::uint8_t>(1, 2, 3), {1, 1, 30, 40});
  save_labels("wide.tif", squares<std::int32_t>(1, 2, 3));
  for (const char* mask :
       {"bytes.png", "words.png", "wide.npy", "floats.npy", "batch.npy", "wide.tif"}) {
    CAPTURE(mask);
    CHECK(selected(mask) == 200);
    CHECK(selected(mask, "2") == 64);
    CHECK(selected(mask, "3,1") == 136);
    CHECK(selected(mask, "0") == 1000);
  }
  save_labels("far.npy", squares<std::int64_t>(-1, Index{1} << 60, (Index{1} << 60) + 1));
  CHECK(selected("far.npy", "-1") == 100);
  CHECK(selected("far.npy", "1152921504606846977") == 36);
}

TEST_CASE_FIXTURE(LabelFiles, "--label is refused where it cannot choose") {
  save_labels("a.png", squares<std::uint8_t>(1, 15, 255));
  const std::string start = "poisson -s s.png -t t.png -o o.png ";
  CHECK(refusal(start + "-m a.png") == Containing{"give --label"});
  CHECK(refusal(start + "-m a.png --label 1,2") ==
        Containing{"'a.png': it has no label 2; give --label one of 0, 1, 15, 255"});
  CHECK(refusal(start + "--label 1") == Containing{"there is none"});
  CHECK(refusal(start + "-m s.png --label 1") == Containing{"it is in colour"});
  CHECK_THROWS_AS(io::read(folder / "a.png", PortKind::image, {{"label", 1}}), InputError);
}

TEST_CASE_FIXTURE(LabelFiles, "--label applies to a mask from an earlier step") {
  save_labels("a.png", squares<std::uint8_t>(1, 2, 3));
  write_text(folder / "job.toml",
             "[[step]]\noperation = 'dwt'\ninput = 'a.png'\n"
             "[[step]]\noperation = 'idwt'\ninput = '@dwt'\n"
             "[[step]]\noperation = 'poisson'\nsource = 's.png'\ntarget = 't.png'\n"
             "mask = '@idwt'\nlabel = 2\noutput = 'o.png'\n");
  CHECK(io::run_config(folder / "job.toml", {{"backend", "serial"}})[2].metric("unknowns") == 64);
}

TEST_CASE_FIXTURE(LabelFiles, "a cut-out is still its own mask when its samples are converted") {
  std::vector<float> sign;
  for (const float label : squares<float>(1, 2, 1))
    sign.insert(sign.end(), {label == 2 ? 200.F : 0.F, 0, 0, label > 0 ? 1.F : 0.F});
  io::write(folder / "sign.npy", PortKind::image, {.tensor = Tensor(sign.data(), {30, 40, 4})});
  CHECK(succeed("poisson -s sign.npy -m sign.npy -t t.png -o o.png --range 0,200") ==
        Containing{"unknowns 200"});
}

TEST_CASE_FIXTURE(LabelFiles, "a program may bind a mask of any integers, with any strides") {
  const auto poisson = Registry().create("poisson", {}, {.backend = "serial"});
  const std::vector<float> picture(30 * 40, 0.5);
  const auto unknowns = [&](const Tensor& mask) {
    poisson->port("source") = poisson->port("target") = Tensor(picture.data(), mask.shape());
    poisson->port("mask") = mask;
    return poisson->run().metric("unknowns");
  };
  const auto wide = squares<std::int64_t>(1, 2, 3);
  const auto narrow = squares<std::int8_t>(1, 0, 1);
  CHECK(unknowns(Tensor(wide.data(), {30, 40})) == 200);
  CHECK(unknowns(Tensor(narrow.data(), {40, 30}, {1, 40})) == 136);
}
