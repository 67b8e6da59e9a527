// TIFF files as instruments, scanners and GIS programs write them.
#include <weft/io/files.hpp>

#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct TiffFiles : ArrayFiles {
  TiffFiles() {
    std::filesystem::remove(folder / "README.md");
    for (const char* part : {"", "geo", "masks", "stacks"})
      std::filesystem::copy(data_folder / "images/tiff" / part, folder.path());
  }

  /// The numbers that most of the samples hold.
  static Array sevens(const Shape& shape, int modulus = 251) {
    Array array(shape);
    for (std::size_t i = 0; i < array.values.size(); ++i) array.values[i] = 7 * i % modulus;
    return array;
  }

  [[nodiscard]] KeptData read(const std::string& name, PortKind kind = PortKind::array,
                              const Options& options = {}) const {
    return io::read(folder / name, kind, options);
  }

  [[nodiscard]] Array values_of(const std::string& name, PortKind kind = PortKind::array,
                                const Options& options = {}) const {
    return Array(read(name, kind, options).tensor);
  }

  /// Writes copy.tif, and reads it.
  KeptData copy_of(const Data& data, const Options& options = {}) const {  // NOLINT(*-nodiscard)
    io::write(folder / "copy.tif", PortKind::array, data, options);
    return read("copy.tif");
  }

  static Index stored(const Data& data, const char* item) {
    return *find_item<Index>(*find_item<Options>(data.attributes, "tiff"), item);
  }

  static const Options* tag_of(const Data& data, const char* number) {
    const Options& origin = *find_item<Options>(data.attributes, "tiff");
    return find_item<Options>(*find_item<Options>(origin, "tags"), number);
  }

  /// The samples as a program sees them that knows nothing of nodata.
  [[nodiscard]] Array marked_values_of(const std::string& name) const {
    write_text(folder / "raw.tif",
               replaced(text_of(name), {"\x81\xA4\x02\0", 4}, {"\x82\xA4\x02\0", 4}));
    return values_of("raw.tif");
  }

  static std::string in_place(const std::string& name) {
    return concat("denoise -l 1 --sigma 1e6 -i ", name, " -o ", name);
  }
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(TiffFiles, "a TIFF keeps its numbers, type, depth and layout") {
  struct Sample {
    std::string name, type;
    Shape shape;
    Index bits;
    int modulus = 251;
  };
  for (const Sample& sample : std::vector<Sample>{{"tiles", "int16", {18, 20, 5}, 16},
                                                  {"planes", "float64", {5, 7, 3}, 64},
                                                  {"half", "float32", {5, 7}, 16},
                                                  {"int64", "int64", {5, 7}, 64},
                                                  {"fax", "uint8", {5, 7}, 1, 2},
                                                  {"3-bits", "uint8", {5, 7}, 3, 8},
                                                  {"12-bits", "uint16", {5, 7}, 12},
                                                  {"24-bits", "uint32", {5, 7}, 24},
                                                  {"white-is-zero", "uint16", {5, 7}, 16},
                                                  {"grey-alpha", "uint8", {5, 7, 2}, 8},
                                                  {"stack", "uint16", {3, 5, 4}, 16},
                                                  {"volume", "uint16", {3, 5, 4}, 16},
                                                  {"truncated-stack", "uint16", {3, 5, 4}, 16}}) {
    CAPTURE(sample.name);
    const KeptData original = read(sample.name + ".tif");
    const KeptData copy = copy_of(original);
    for (const KeptData& data : {original, copy}) {
      CHECK(Array(data.tensor) == sevens(sample.shape, sample.modulus));
      CHECK(name_of(data.tensor.dtype()) == sample.type);
      CHECK(stored(data, "bits") == sample.bits);
    }
    for (const char* item : {"compression", "planar", "photometric"})
      CHECK(stored(copy, item) == stored(original, item));
  }
}

TEST_CASE_FIXTURE(TiffFiles, "any array can be a TIFF, with any compression") {
  for (const Shape& shape : {Shape{5, 7}, {5, 7, 3}, {6, 5, 7}, {2, 5, 7, 3}, {2, 3, 5, 7}}) {
    for (const weft_dtype dtype :
         {dtype_of<std::uint8_t>(), dtype_of<std::int32_t>(), dtype_of<double>()}) {
      const KeptData copy = copy_of({TypedArray(sevens(shape), dtype, true).tensor()});
      CHECK(Array(copy.tensor) == sevens(shape));
      CHECK(copy.tensor.holds(dtype));
    }
  }
  const Array strips = sevens({200, 400});
  for (const auto& [name, code] :
       {std::pair{"none", 1}, {"lzw", 5}, {"deflate", 8}, {"zstd", 50000}}) {
    const Data data{strips.tensor()};
    const formats::FileOptions options{.compression = name, .threads = 3};
    formats::OutputFile(folder / "a.tif")
        .write(formats::encode_data("a.tif", PortKind::array, data, options));
    const auto input = formats::read_data(folder / "a.tif", {{PortKind::array}}, options,
                                          formats::Paging::at_once);
    CHECK(Array(input.data.tensor) == strips);
    CHECK(stored(input.data, "compression") == code);
    CHECK(input.is_mapped == (code == 1));
  }
  CHECK(stored(copy_of(read("jpeg.tif")), "compression") == 8);
}

TEST_CASE("a TIFF is a BigTIFF only beyond 4 GiB") {
  const std::vector<std::uint8_t> row(1 << 20);
  for (const auto& [rows, signature] : {std::pair{4000, "II*"}, {4100, "II+"}}) {
    const Data data{Tensor(row.data(), {rows, 1 << 20}, {0, 1})};
    const auto stop = [](std::string_view header) {
      throw Error(std::string(header.substr(0, 3)));
    };
    CHECK(message_of<Error>([&] {
            formats::encode_data("a.tif", PortKind::array, data, {})(stop);
          }) == Containing{signature});
  }
}

TEST_CASE_FIXTURE(TiffFiles, "a TIFF gets floats where its type cannot hold the result") {
  const Array holed = array_of({1, 2}, {NAN, 1000});
  const KeptData copy = copy_of({.tensor = holed.tensor(), .attributes = {{"integers", "int16"}}});
  CHECK(max_difference(Array(copy.tensor), holed) == 0);
  KeptData half = read("half.tif");
  const TypedArray large(array_of({1, 2}, {1, 1e6}), dtype_of<float>());
  half.tensor = large.tensor();
  CHECK(stored(copy_of(half), "bits") == 32);
}

TEST_CASE_FIXTURE(TiffFiles,
                  "a TIFF's palette, YCbCr, Lab and alpha give the colours that it shows") {
  for (const char* name : {"palette.tif", "palette-of-bytes.tif"}) {
    CHECK(values_of(name) == array_of({1, 2, 3}, {0, 7, 14, 147, 154, 161}));
    const Array mask = values_of(name, PortKind::mask, {{"label", 7}});
    CHECK((mask.values[0] == 0 && mask.values[1] > 0));
  }
  for (const char* name : {"ycbcr.tif", "jpeg.tif", "lab.tif"})
    CHECK(max_difference(values_of(name), values_of("photo.tif")) <= 2);
  CHECK(values_of("premultiplied.tif", PortKind::image).values ==
        std::vector<double>{200, 100, 0, 51});
  CHECK(values_of("3-bits.tif", PortKind::image).values[1] == 255);
}

TEST_CASE_FIXTURE(TiffFiles, "an edited TIFF keeps its depth, and grey with alpha stays so") {
  for (const char* name : {"12-bits.tif", "grey-alpha.tif", "white-is-zero.tif"}) {
    io::write(folder / "copy.tif", PortKind::image, read(name, PortKind::image));
    CHECK(values_of("copy.tif") == values_of(name));
  }
  CHECK(*find_item<bool>(copy_of(read("grey-alpha.tif")).attributes, "has-alpha"));
  CHECK(!*find_item<bool>(copy_of(read("infrared.tif")).attributes, "has-alpha"));
  CHECK(refusal("denoise -i infrared.tif -o o.png --sigma 0") == Containing{"the fourth band"});
}

TEST_CASE_FIXTURE(TiffFiles, "wide integers in a TIFF are a mask, but no picture") {
  CHECK(values_of("int64.tif", PortKind::mask).values == sevens({5, 7}).values);
  for (const char* name : {"int64.tif", "tiles.tif"}) {
    CHECK(message_of<InputError>([&] { static_cast<void>(read(name, PortKind::image)); }) ==
          Containing{"do not say what white is"});
  }
}

TEST_CASE_FIXTURE(TiffFiles, "pages of two sizes need one to be picked, and a stack's may be") {
  CHECK(refusal("dwt -o o.npy -i pages.tif") ==
        Containing{"2 pages, and a run takes one; give --page 1 to 2"});
  CHECK(values_of("pages.tif", PortKind::array, {{"page", 2}}) ==
        array_of({3, 2}, {3, 15, 1, 9, 4, 2}));
  CHECK(refusal("dwt -o o.npy -i pages.tif --page 3") == Containing{"--page 1 to 2"});
  const KeptData page = read("truncated-stack.tif", PortKind::array, {{"page", 3}});
  CHECK(Array(page.tensor).values == Array(sevens({3, 5, 4}).tensor().slice(0, 2, 1)).values);
  CHECK(tag_of(copy_of(page), "270") == nullptr);
}

TEST_CASE_FIXTURE(TiffFiles, "the channels of a hyperstack stay apart, and keep their layout") {
  for (const auto& [name, description] :
       {std::pair{"imagej.tif", "channels=2\nslices=4"}, {"ome.tif", "DimensionOrder=\"XYCZT\""}}) {
    const Array before = values_of(name);
    CHECK(before.shape == Shape{4, 2, 4, 4});
    succeed(in_place(name));
    CHECK(values_of(name) == before);
    CHECK(text_of(name) == Containing{description});
  }
  // ImageJ reads only the first directory, and takes the other pages from behind the first.
  CHECK(formats::read_data(folder / "imagej.tif", {{PortKind::array}}, {}, formats::Paging::at_once)
            .is_mapped);
}

TEST_CASE_FIXTURE(TiffFiles, "a GeoTIFF keeps its place and its holes, but not its statistics") {
  const KeptData terrain = read("terrain.tif");
  CHECK(std::ranges::count_if(Array(terrain.tensor).values,
                              [](double h) { return std::isnan(h); }) == 256);
  there_and_back("terrain.tif --spread-nans -l 0", "o.tif");
  for (const char* number : {"33550", "33922", "34735", "34737", "42113"}) {
    REQUIRE(tag_of(terrain, number) != nullptr);
    CHECK(*tag_of(read("o.tif"), number) == *tag_of(terrain, number));
  }
  CHECK(text_of("o.tif") == Containing{"furlong"});
  CHECK(text_of("o.tif").find("STATISTICS") == std::string::npos);
  CHECK(marked_values_of("o.tif").values[16] == -9999);
  CHECK(read("raw.tif").tensor.holds<std::int16_t>());

  Data cropped = terrain;
  cropped.tensor = terrain.tensor.slice(0, 1, 8);
  CHECK(tag_of(copy_of(cropped), "33922") == nullptr);

  CHECK(refusal("denoise -i no-data.tif -o o.png --sigma 0") ==
        Containing{"1 of its samples are NaN"});
  succeed("denoise -i no-data.tif -o o.png --sigma 0 --lossy");
  CHECK(load(folder / "o.png").samples == std::vector<double>{3, 0, 4, 15, 9, 2});
}

TEST_CASE_FIXTURE(TiffFiles, "no valid pixel becomes the nodata value") {
  KeptData terrain = read("terrain.tif");
  const Array near = array_of({1, 4}, {NAN, -9999.2, -9998.7, -9999});
  terrain.tensor = near.tensor();
  copy_of(terrain);
  CHECK(marked_values_of("copy.tif").values == std::vector<double>{-9999, -10000, -9998, -9998});

  KeptData cut_out = read("black-is-missing.tif");
  const Array grey_and_alpha = array_of({1, 2, 2}, {0, 255, 9, 0});
  cut_out.tensor = grey_and_alpha.tensor();
  CHECK(Array(copy_of(cut_out).tensor).values == std::vector<double>{1, 255, 9, 0});

  // A dark spot takes the target below black.
  Raster spot(8, 8, 1, 8, 255);
  save(spot.paint([](Index x, Index y, Index) { return x == 4 && y == 4 ? 0 : 255; }),
       folder / "spot.png");
  const std::string edit = "poisson -s spot.png -t black-is-missing.tif -o o.tif --at ";
  succeed(edit + "6,6");
  const std::vector<double> edited = marked_values_of("o.tif").values;
  CHECK(std::ranges::count(edited, 0) == 3);
  CHECK(edited[0] == 0);
  CHECK(edited[3 * (10 * 16 + 10)] == 1);
  CHECK(edited[3] == values_of("black-is-missing.tif").values[3]);
  CHECK(refusal(edit + "0,0") == Containing{"NaN"});
}

TEST_CASE_FIXTURE(TiffFiles, "a photo keeps its metadata from TIFF to JPEG and back") {
  const KeptData original = read("photo.tif", PortKind::image);
  io::write(folder / "a.jpg", PortKind::image, original);
  io::write(folder / "a.tif", PortKind::image, read("a.jpg", PortKind::image));
  succeed(in_place("photo.tif"));
  for (const char* name : {"a.tif", "photo.tif"}) {
    CAPTURE(name);
    for (const char* text : {"Box camera", "2020:01:02", "WGS-84", "An orange", "<x:xmpmeta/>"})
      CHECK(text_of(name) == Containing{text});
    const KeptData copy = read(name);
    CHECK(*find_item<std::string>(copy.attributes, "icc-profile") ==
          *find_item<std::string>(original.attributes, "icc-profile"));
    CHECK(*find_item<Value::List>(copy.attributes, "dpi") == Value::List{300.0, 200.0});
  }
}

TEST_CASE_FIXTURE(TiffFiles, "a TIFF that would lose something is not replaced") {
  for (const auto& [name, loss] : {std::pair{"pages.tif", "other pages"},
                                   {"stack.tif", "other pages"},
                                   {"same-with-thumbnail.tif", "thumbnails"},
                                   {"cmyk.tif", "CMYK"},
                                   {"palette.tif", "palette"}}) {
    CHECK(refusal(in_place(name) + " --page 1 --lossy") == Containing{loss});
  }
}

TEST_CASE_FIXTURE(TiffFiles, "only a damaged TIFF is called damaged") {
  const auto objection_to = [&](const std::string& content) {
    write_text(folder / "a.tif", content);
    return message_of<InputError>([&] { static_cast<void>(read("a.tif")); });
  };
  CHECK(objection_to(text_of("damaged.tif")) == Containing{"damaged"});
  for (const char* name : {"tiles.tif", "planes.tif", "12-bits.tif", "truncated-stack.tif"}) {
    const std::string whole = text_of(name);
    for (const std::size_t size : {std::size_t{6}, whole.size() / 4, whole.size() - 3})
      CHECK(objection_to(whole.substr(0, size)) == Containing{"truncated"});
  }
  copy_of(read("terrain.tif"));  // Its tags come last.
  CHECK(objection_to(text_of("copy.tif").substr(0, text_of("copy.tif").size() - 3)) ==
        Containing{"truncated"});
  const std::string compression("\x03\x01\x03\0\x01\0\0\0", 8);
  CHECK(objection_to(replaced(text_of("12-bits.tif"), compression + '\1', compression + '\x63')) ==
        Containing{"does not have its compression, number 99"});
  const std::string unit("\x28\x01\x03\0\x01\0\0\0", 8);
  write_text(folder / "a.tif", replaced(text_of("12-bits.tif"), unit + '\1', unit + '\x63'));
  CHECK(values_of("a.tif") == sevens({5, 7}));
}

TEST_CASE_FIXTURE(TiffFiles, "the pixels that a TIFF's mask leaves out are holes, and stay so") {
  save(Raster(2, 2), folder / "patch.png");
  succeed("denoise -l 1 --sigma 1e6 -i masked.tif -o clean.tif");
  succeed("poisson -s patch.png -t masked.tif --at 5,3 -o blend.tif");
  for (const char* name : {"masked.tif", "clean.tif", "blend.tif"}) {
    CAPTURE(name);
    CHECK(stored(read(name), "bits") == 16);
    const Array samples = values_of(name);
    for (std::size_t i = 0; i < 64; ++i)
      CHECK((i % 8 < 3 ? std::isnan(samples.values.at(i)) : samples.values.at(i) == 900));
  }
}

TEST_CASE_FIXTURE(TiffFiles, "stored coefficients still give a GeoTIFF its tags and its holes") {
  succeed("idwt -o o.tif -i", {data_folder / "wavelets/metadata/terrain.npz"});
  CHECK(text_of("o.tif") == Containing{"UTM zone 33N"});
  CHECK(stored(read("o.tif"), "bits") == 16);
  CHECK(max_difference(values_of("o.tif"), values_of("terrain.tif")) == 0);
}

TEST_CASE_FIXTURE(TiffFiles, "a TIFF mask selects what is true, and nothing that is missing") {
  save(Raster(7, 5), folder / "patch.png");
  for (const std::string name : {"booleans.tif", "labels.tif", "nan-is-missing.tif"})
    CHECK(succeed("poisson -s patch.png -t t.png -o o.png -m " + name) ==
          Containing{"unknowns 9,"});
}

TEST_CASE_FIXTURE(TiffFiles, "a TIFF looks the same after it has been an array and a picture") {
  save(Raster(1, 1), folder / "dot.png");
  write_text(folder / "blend-first.toml", R"(step = [
    {operation = "poisson", source = "dot.png", gradient = "max", at = [4, 3], target = "a.tif"},
    {operation = "denoise", input = "@poisson", sigma = 0, levels = 1, output = "o.tif"}])");
  write_text(folder / "blend-last.toml", R"(step = [
    {operation = "denoise", input = "a.tif", sigma = 0, levels = 1},
    {operation = "poisson", source = "dot.png", gradient = "max", at = [4, 3], target = "@denoise", output = "o.tif"}])");
  for (const char* name : {"negative.tif", "12-bits.tif", "masked.tif"}) {
    write_text(folder / "a.tif", text_of(name));
    for (const std::string config : {"blend-first.toml", "blend-last.toml"}) {
      CAPTURE(concat(name, ' ', config));
      succeed("run " + config);
      CHECK(stored(read("o.tif"), "bits") == stored(read(name), "bits"));
      CHECK(max_difference(values_of("o.tif", PortKind::image), values_of(name, PortKind::image)) <
            1e-6);
    }
  }
  io::write(folder / "o.png", PortKind::array, read("negative.tif"));
  CHECK(load(folder / "o.png")(0, 0) == 49151);
}
