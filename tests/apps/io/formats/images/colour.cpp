// Pictures in different colour spaces.
#include <weft/io/files.hpp>

#include "files/text.hpp"
#include "image/colour/colour.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

struct ColourSpaces : CommandFixture {
  static std::string profile(const std::string& name) {
    return read_text(data_folder / "images/colour" / (name + ".icc"));
  }

  static Data with_profile(const Packed& pixels, const std::string& bytes) {
    Data data{.tensor = pixels.tensor()};
    if (!bytes.empty()) data.attributes.emplace_back("icc-profile", formats::to_hex(bytes));
    return data;
  }

  /// The samples, given from 0 to 255, in the space of a target of the same depth. None if they
  /// stay.
  static std::vector<double> converted(const std::vector<double>& samples, int bits,
                                       const std::string& from, const std::string& to) {
    Raster pixel(1, 1, std::ssize(samples), bits);
    const double gain = pixel.white() / 255;
    const Packed packed(pixel.paint([&](Index, Index, Index c) { return samples[c] * gain; }));
    const auto result =
        formats::in_colour_space_of(with_profile(packed, from), with_profile(packed, to), 1);
    std::vector<double> rounded = result ? Raster(result->tensor).samples : std::vector<double>();
    for (double& sample : rounded) sample = std::round(sample / gain);
    return rounded;
  }

  void save_with(const Raster& picture, const std::string& name, const std::string& bytes) const {
    const Packed packed(picture);
    io::write(folder / name, PortKind::image, with_profile(packed, bytes));
  }

  const std::string p3 = profile("p3");
  const std::string srgb = profile("srgb");
};

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE_FIXTURE(ColourSpaces,
                  "colours and greys of every depth are converted, and alpha is not") {
  using Samples = std::vector<double>;
  for (const int bits : {8, 16, 32, 64}) {
    CAPTURE(bits);
    CHECK(converted({200, 90, 60, 77}, bits, p3, srgb) == Samples{217, 80, 45, 77});
    CHECK(converted({55}, bits, profile("linear-grey"), srgb) == Samples{128});
    CHECK(converted({128, 128, 128}, bits, srgb, profile("linear-grey")) == Samples{55, 55, 55});
  }
  CHECK(converted({200, 90, 60}, 8, p3, "") == Samples{217, 80, 45});
  CHECK(converted({200, 90, 60}, 8, p3, "broken") == Samples{217, 80, 45});
}

TEST_CASE_FIXTURE(ColourSpaces,
                  "sRGB by any name, and floats without a profile, stay as they are") {
  CHECK(converted({200, 90, 60}, 16, srgb, "").empty());
  CHECK(converted({200, 90, 60}, 8, p3.substr(0, 200), srgb).empty());
  CHECK(converted({200, 90, 60}, 32, "", p3).empty());
  CHECK(converted({200, 90, 60}, 32, p3, "").empty());
}

TEST_CASE_FIXTURE(ColourSpaces, "each blend of a batch is in its own target's colour space") {
  const Raster grey(14, 14, 3, 8, 128);
  const std::array orange{200, 90, 60};
  save_with(Raster(12, 12, 3).paint([&](Index x, Index y, Index c) {
    return x / 4 == 1 && y / 4 == 1 ? orange.at(c) : 128;
  }),
            "patch.png", p3);
  save_with(grey, "in/plain.png", "");
  save_with(grey, "in/wide.png", p3);
  succeed("poisson -s patch.png -t in/*.png --at 1,1 -o out/{name}.png");
  const Raster plain = load(folder / "out/plain.png");
  CHECK(plain(5, 5) == 216);  // The grey around it has become 129.
  CHECK(plain(0, 0) == 128);
  CHECK(load(folder / "out/wide.png")(5, 5) == 200);
}

TEST_CASE_FIXTURE(ColourSpaces, "an operation that knows no attributes keeps a photo's profile") {
  save_with(blend.target, "wide.jpg", p3);
  succeed("scale -i wide.jpg -o o.jpg", {"--plugin", kit_plugin});
  CHECK(read_text(folder / "o.jpg") == Containing{p3});
}

TEST_CASE_FIXTURE(ColourSpaces, "a colour space that a file only names is converted too") {
  using Samples = std::vector<double>;
  const auto in_srgb = [](const std::filesystem::path& file) {
    const KeptData picture = io::read(file, PortKind::image);
    const auto* own = find_item<std::string>(picture.attributes, "icc-profile");
    return own != nullptr ? converted({200, 90, 60}, 8, formats::from_hex(*own), "") : Samples();
  };
  const auto png_with = [&](const Value::List& chunks) {
    const Packed packed(blend.target);
    io::write(folder / "a.png", PortKind::image,
              {.tensor = packed.tensor(), .attributes = {{"png", chunks}}});
    return folder / "a.png";
  };
  const std::string linear = formats::to_hex("gAMA") + "000186a0";
  const std::string usual_gamma = formats::to_hex("gAMA") + "0000b18f";
  const std::string p3_corners = formats::to_hex("cHRM") + "00007a2600008084000109a000007d00" +
                                 "0000678400010d8800003a9800001770";
  CHECK(in_srgb(png_with({formats::to_hex("cICP") + "0c0d0001"})) == Samples{216, 81, 49});
  CHECK(in_srgb(png_with({linear})) == Samples{229, 160, 133});
  CHECK(in_srgb(png_with({usual_gamma, p3_corners})) == Samples{217, 80, 45});
  CHECK(in_srgb(png_with({usual_gamma})).empty());
  CHECK(in_srgb(png_with({linear, formats::to_hex("sRGB") + "00"})).empty());
  CHECK(in_srgb(data_folder / "images/jpeg/maker-note.jpg") == Samples{228, 90, 56});
}

TEST_CASE_FIXTURE(ColourSpaces, "a grey profile has an RGB one with the same greys, and back") {
  const std::string rgb = formats::profile_for_channels(profile("linear-grey"), 3);
  const std::string grey = formats::profile_for_channels(rgb, 1);
  CHECK(formats::suits_channels(rgb, 3));
  CHECK(formats::suits_channels(grey, 1));
  for (const std::string& one : {rgb, grey})
    CHECK(converted({55}, 8, one, "") == std::vector{128.0});
}

TEST_CASE("inks are converted by their profile") {
  const KeptData grey = io::read(data_folder / "images/colour/cyan.jpg", PortKind::image);
  CHECK(max_difference(Raster(grey.tensor), Raster(8, 8, 3, 8, 119)) <= 1);
  CHECK(find_item<std::string>(grey.attributes, "icc-profile") == nullptr);
}
