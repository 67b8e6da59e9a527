// EXR files: layers, premultiplied alpha, and what a render keeps.
#include <weft/io/files.hpp>

#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct ExrFiles : CommandFixture {
  ExrFiles() { std::filesystem::copy(data_folder / "images/exr", folder.path()); }

  [[nodiscard]] KeptData read(const std::string& name, const std::string& layer = "") const {
    return io::read(folder / name, PortKind::array, {{"layer", layer}});
  }

  [[nodiscard]] Raster samples(const std::string& name, const std::string& layer = "") const {
    return Raster(read(name, layer).tensor);
  }

  /// The files' channels with the numbers from `first` on.
  static Raster numbered(Index first, Index channels) {
    return Raster(12, 8, channels, 32).paint([&](Index x, Index y, Index c) {
      return static_cast<double>(16 * (first + c) + x + y) / 256;
    });
  }

  /// The bytes of an attribute or of samples, as an uncompressed file has them.
  template <class T>
  static std::string bytes_of(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
  }

  void check_render(const std::string& name) const {
    CAPTURE(name);
    const std::string file = read_text(folder / name);
    CHECK(file == Containing{bytes_of({16, -3, 7, 8, 14})});
    CHECK(file == Containing{bytes_of({16, 0, 0, 63, 47})});
    CHECK(file == Containing{"A. Adams"});
    CHECK(file == Containing{std::string("G\0\1\0\0\0", 6)});  // It is still half floats.
    CHECK(samples(name, "Z") == numbered(4, 1));
    CHECK(samples(name, "diffuse") == numbered(5, 3));
    CHECK(samples(name, "id")(2, 0) == 4294967293);
  }
};

}  // namespace

TEST_SUITE_BEGIN("exr");

TEST_CASE_FIXTURE(ExrFiles, "an EXR file gives its finished picture, or the layer that is named") {
  for (const char* name :
       {"render.exr", "blender.exr", "nuke.exr", "stereo.exr", "parts.exr", "mipmap.exr"}) {
    CAPTURE(name);
    CHECK(samples(name) == numbered(1, 3));
  }
  CHECK(samples("depth.exr") == numbered(4, 1));
  CHECK(samples("blender.exr", "diffcol") == numbered(4, 3));
  CHECK(samples("two-layers.exr", "Front") == numbered(8, 3));
  CHECK(samples("stereo.exr", "left") == numbered(4, 3));
  CHECK(samples("render.exr", "motion") == numbered(8, 2));
  CHECK(samples("render.exr", "diffuse.G") == numbered(6, 1));
  CHECK(samples("chroma.exr")(11, 7, 1) == doctest::Approx(0.4).epsilon(0.005));
}

TEST_CASE_FIXTURE(ExrFiles, "an EXR file that cannot be read says why") {
  const std::string denoise = "denoise -o o.exr -i ";
  CHECK(refusal(denoise + "two-layers.exr") == Containing{"'Back.Combined', 'Front.Combined'"});
  CHECK(refusal(denoise + "nuke.exr --layer N") == Containing{"one of 'albedo', 'rgba'"});
  CHECK(refusal(denoise + "t.png --layer N") == Containing{"no input is one"});
  CHECK(refusal(denoise + "deep.exr") == Containing{"deep image, which is not supported"});
  std::string file = read_text(folder / "depth.exr");
  for (const std::size_t size : {std::size_t{100}, file.size() - 1}) {
    write_text(folder / "cut.exr", file.substr(0, size));
    CHECK(refusal(denoise + "cut.exr") == Containing{"it is truncated"});
  }
  file.replace(file.find(bytes_of({0, 0, 11, 7})), 16, bytes_of({0, 0, 11, 1 << 29}));
  write_text(folder / "huge.exr", file);
  CHECK(refusal(denoise + "huge.exr") == Containing{"2^20 on a side"});
}

TEST_CASE_FIXTURE(ExrFiles, "a render keeps its passes, windows, types and attributes") {
  save(Raster(3, 3, 3).paint([](Index x, Index y, Index) { return x == 1 && y == 1 ? 99 : 0; }),
       folder / "dot.png");
  succeed("poisson -s dot.png -t render.exr --at 2,2 -o blend.exr");
  check_render("blend.exr");
  CHECK(samples("blend.exr")(3, 3) > 0.3);  // --at counts from the first pixel that is stored.

  write_text(folder / "steps.toml", R"(step = [
    {name = "bands", operation = "dwt", input = "render.exr"},
    {operation = "idwt", input = "@bands", output = "again.exr"}])");
  succeed("run steps.toml");
  check_render("again.exr");

  succeed("denoise -i render.exr -o render.exr --layer motion --sigma 1");
  check_render("render.exr");
  CHECK(samples("render.exr") == numbered(1, 3));
  CHECK(samples("render.exr", "motion") != numbered(8, 2));

  succeed("denoise -i parts.exr -o o.exr");
  CHECK(samples("o.exr", "diffuse") == numbered(5, 3));
  CHECK(read_text(folder / "o.exr") == Containing{"deepscanline"});
}

TEST_CASE_FIXTURE(ExrFiles, "a lossy compression does not touch the other passes") {
  succeed("denoise -i lossy.exr -o o.exr");
  CHECK(samples("o.exr", "Z") == samples("lossy.exr", "Z"));
  CHECK(read_text(folder / "o.exr") == Containing{std::string("compression\0\1\0\0\0\3", 17)});
}

TEST_CASE_FIXTURE(ExrFiles, "the levels of a mipmap show the new picture") {
  KeptData texture = read("mipmap.exr");
  const Packed halves(Raster(12, 8, 3, 32).paint([](Index x, Index, Index) { return x % 2; }));
  texture.tensor = halves.tensor();
  io::write(folder / "o.exr", PortKind::array, texture);
  // The last level is one pixel of B, G, R and Z.
  const std::string last_depth =
      read_text(folder / "mipmap.exr").substr(read_text(folder / "mipmap.exr").size() - 4);
  CHECK(read_text(folder / "o.exr").ends_with(bytes_of({0.5F, 0.5F, 0.5F}) + last_depth));
}

TEST_CASE_FIXTURE(ExrFiles, "passes that an output cannot have are named") {
  CHECK(call("denoise -i render.exr -o o.npy").err == Containing{"other passes ('Z', 'id'"});
  succeed("dwt -i render.exr -o bands.npz");
  CHECK(call("idwt -i bands.npz -o o.exr").err == Containing{"other passes ('Z', 'id'"});
  CHECK(read_text(folder / "o.exr") == Containing{bytes_of({16, -3, 7, 8, 14})});
  CHECK(refusal("dwt -i render.exr -o render.exr") == Containing{"would lose its other passes"});
  CHECK(refusal("poisson -s render.exr -t blender.exr -o render.exr") ==
        Containing{"would lose its other passes"});
}

TEST_CASE_FIXTURE(ExrFiles, "alpha is divided out and multiplied in, and emitted light stays") {
  const Raster straight = samples("glow.exr");
  for (Index x = 0; const double red : {0.75, 0.75, 0.75, 0.25, 0.25, 0.0})
    CHECK(straight(x++, 0) == doctest::Approx(red));

  succeed("dwt -i glow.exr -o bands.npz");
  succeed("idwt -i bands.npz -o again.exr");
  CHECK(max_difference(samples("again.exr"), straight) < 1e-4);

  // A colour that a PNG file hides emits no light.
  Raster veiled(2, 1, 4, 8, 255);
  veiled(0, 0, 3) = 51;
  veiled(1, 0, 3) = 0;
  const Packed packed(veiled);
  io::write(folder / "o.exr", PortKind::image, {.tensor = packed.tensor()});
  CHECK(samples("o.exr", "R").samples == std::vector<double>{0.2F, 0});
}

TEST_CASE_FIXTURE(ExrFiles, "wavelet coefficients in an EXR file are not multiplied by alpha") {
  succeed("dwt -i glow.exr -o c.exr -w db2 --levels 1");
  succeed("idwt -i c.exr -o o.npy -w db2 --levels 1 --axes 0,1 --shape 8,12,4");
  CHECK(max_difference(samples("glow.exr"),
                       Raster(io::read(folder / "o.npy", PortKind::array).tensor)) < 1e-5);

  succeed("dwt -i t.png -o c.exr -w db2 --levels 2");
  succeed("idwt -i c.exr -o o.png -w db2 --levels 2 --axes 0,1 --shape 30,40,3 --integers uint8");
  CHECK(load(folder / "o.png") == blend.target);
}

TEST_CASE_FIXTURE(CommandFixture, "the depths of an EXR pass survive beside a far background") {
  Array depths({16, 16});
  for (std::size_t i = 0; i < depths.values.size(); ++i)
    depths.values[i] = i % 16 < 5 ? 1e10 : 17.5;
  io::write(folder / "z.exr", PortKind::array, {TypedArray(depths, dtype_of<float>()).tensor()});
  succeed("denoise -i z.exr -l 3 --sigma 0.001 -o clean.exr");
  CHECK(max_difference(Array(io::read(folder / "clean.exr", PortKind::array).tensor), depths) <
        0.01);
}

TEST_CASE_FIXTURE(ExrFiles, "stored coefficients still give an EXR file its header") {
  CHECK(call("idwt -o o.exr -i", {data_folder / "wavelets/metadata/lossy.npz"}).err ==
        Containing{"other passes"});
  CHECK(read_text(folder / "o.exr") == Containing{std::string("compression\0\1\0\0\0\5", 17)});
}

TEST_CASE_FIXTURE(ExrFiles, "the holes of a GeoTIFF are NaN in an EXR file") {
  io::write(folder / "o.exr", PortKind::array,
            io::read(data_folder / "images/tiff/geo/masked.tif", PortKind::array));
  CHECK(std::isnan(samples("o.exr")(0, 0)));
  CHECK(samples("o.exr")(7, 7) == doctest::Approx(900 / 65535.0));
}
