// The wavelet commands, as a user meets them.
#include "check/support/runner.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("wavelets");

TEST_CASE_FIXTURE(CommandFixture,
                  "a picture comes back from .npz with no flags, at its own depth") {
  for (const int bits : {8, 16}) {
    const Raster picture = random_picture(random, 47, 33, 3, bits);
    save(picture, folder / "in.png");
    for (const std::string flags :
         {"", "-w sym4 --mode reflect", "-w int53 --levels 6", "--axes 1 --dec-lo 0.6,0.8"}) {
      CAPTURE(flags);
      succeed("dwt -i in.png -o c.npz " + flags);
      succeed("idwt -i c.npz -o out.png");
      CHECK(load(folder / "out.png") == picture);
    }
  }
}

TEST_CASE_FIXTURE(CommandFixture, "a packed array needs its flags") {
  succeed("dwt -i t.png -o c.npy -w db2 --levels 2");
  succeed("idwt -i c.npy -o out.png -w db2 --levels 2 --axes 0,1 --shape 30,40,3 --integers uint8");
  CHECK(load(folder / "out.png") == blend.target);
  CHECK(refusal("idwt -i c.npy -o out.png -w db3 --levels 2 --axes 0,1 --shape 30,40,3") ==
        Containing{"pack into"});
  succeed("dwt -i m.png -o c.npy --levels 1");
  CHECK(refusal("idwt -i c.npy -o out.npy") == Containing{"--wavelet, --levels, --axes, --shape"});
  CHECK(refusal("idwt -i c.npy -o out.npy -w haar -l 1 --axes 0,1") ==
        Containing{"original's --shape,"});
  succeed("dwt -i m.png -o c.npy -w db2 -l 1 --mode periodization");
  CHECK(refusal("idwt -i c.npy -o out.npy -w db2 -l 1 --axes 0,1 --shape 30,40") ==
        Containing{"--mode"});
}

TEST_CASE_FIXTURE(CommandFixture, "the pyramid shows an edge in the band that it belongs to") {
  save(Raster(16, 16).paint([](Index x, Index, Index) { return x < 5 ? 0 : 200; }),
       folder / "edge.png");
  succeed("dwt -i edge.png -o p.png --levels 1");
  const Raster expected = Raster(16, 16).paint([](Index x, Index y, Index) {
    if (y >= 8) return 128;
    return x < 2 || x == 10 ? 0 : x > 2 && x < 8 ? 255 : 128;
  });
  CHECK(max_difference(load(folder / "p.png"), expected) <= 1);
}

TEST_CASE_FIXTURE(CommandFixture, "denoise changes the colours, and not alpha") {
  const Raster noisy = random_picture(random, 40, 30, 4);
  save(noisy, folder / "in.png");
  succeed("denoise -i in.png -o out.png");
  const Raster clean = load(folder / "out.png");
  CHECK(clean != noisy);
  CHECK(Raster(clean).paint(
            [&](Index x, Index y, Index c) { return (c == 3 ? noisy : clean)(x, y, c); }) == clean);
}

TEST_CASE_FIXTURE(CommandFixture, "every instruction set gives the same file") {
  succeed("dwt -i t.png -o best.npz -w db4");
  CHECK(call("dwt -i t.png -o least.npz -w db4", {}, {"WEFT_SIMD=baseline"}).status == 0);
  CHECK((read_text(folder / "best.npz") == read_text(folder / "least.npz")));
}

TEST_CASE_FIXTURE(CommandFixture, "what the transforms cannot do is refused with its cause") {
  const std::string dwt = "dwt -i t.png -o c.npz ";
  CHECK(refusal(dwt + "-w bior44") == Containing{"nearest are bior4.4"});
  CHECK(refusal(dwt + "-w xyzzyplugh") == Containing{"'xyzzyplugh'; --help lists"});
  CHECK(refusal(dwt + "-w " + std::string(5000, 'x')).size() < 200);
  CHECK(refusal(dwt + "--levels 6") == Containing{"at most 5 levels"});
  CHECK(refusal(dwt + "--axes 0,3") == Containing{"no axis 3"});
  CHECK(refusal(dwt + "--axes 1,-2") == Containing{"twice"});
  CHECK(refusal(dwt + "-w db2 --dec-lo 1,1") == Containing{"give one of them"});
  CHECK(refusal(dwt + "-w db2 --variant blocked") == Containing{"is for haar"});
  CHECK(refusal(dwt + "-b omp --variant tiled") == Containing{"has no --variant tiled"});
  CHECK(refusal(dwt + "-w int53 --mode zero") == Containing{"always mirrors"});
  CHECK(refusal("dwt -i t.png -o c.png --axes 0,1,2") == Containing{"make no picture"});
  CHECK(refusal("denoise -i t.png -o o.png --keep 0.1 --sigma 3") == Containing{"--keep"});

  CHECK(refusal(dwt + "-w db20") == Containing{"give --levels"});
  succeed(dwt + "-w db4 --levels 5");
  CHECK(refusal("idwt -i c.npz -o o.png -w haar") == Containing{"made with --wavelet db4"});
  CHECK(refusal(dwt + "--dec-lo 1,1") == Containing{"do not undo each other"});
  succeed(dwt + "--dec-lo 1,1 --inexact");
  CHECK(refusal("idwt -i c.npz -o o.npy") == Containing{"--inexact"});
  succeed("dwt -i t.png -o c.npy");
  CHECK(refusal("dwt -i c.npy -o d.npy -w int53 --axes 0,1") == Containing{"whole numbers"});
}

TEST_CASE("a stored spec that is damaged, or from a later Weft, is refused") {
  Random random(34);
  const Runner run;
  const TransformOutput good = run("dwt", {random_array(random, {8, 8}).tensor()});
  const auto complaint = [&](const std::string& key, const Value& value) {
    Data data = good.as_input();
    data.attributes.emplace_back(key, value);
    return message_of<InputError>([&] { (void)run("idwt", data); });
  };
  CHECK(complaint("version", 3) == Containing{"use a newer Weft"});
  CHECK(complaint("mode", "wrap") == Containing{"'mode' is missing or damaged"});
  CHECK(complaint("shape", Value::List{8, -8}) == Containing{"'shape'"});
  CHECK(complaint("shape", Value::List{8, 1 << 30}) == Containing{"makes it"});
  CHECK(complaint("levels", 2) == Containing{"no band 'aa_2'"});

  Data with_a_stray = good.as_input();
  with_a_stray.arrays.emplace_back("dd_9", with_a_stray.arrays[0].second);
  CHECK(message_of<InputError>([&] { (void)run("idwt", with_a_stray); }) ==
        Containing{"'dd_9' is no band"});
}
