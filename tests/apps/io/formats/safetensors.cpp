// Safetensors files as its own library reads them.
#include "formats/safetensors/safetensors.hpp"

#include <cmath>

#include "apps/io/formats/array_files.hpp"

using namespace weft;
using namespace weft::test;

namespace {

std::string safetensors_with(const std::string& header, const std::string& elements) {
  return concat(formats::little_endian(header.size(), 8), header, elements);
}

/// Reads bit patterns of `size` bytes each as a tensor of that type.
Array tensor_from_patterns(const std::string& type, std::size_t size,
                           const std::vector<std::size_t>& patterns) {
  std::string elements;
  for (const std::size_t pattern : patterns) elements += formats::little_endian(pattern, size);
  const std::string file =
      safetensors_with(concat(R"({"x":{"dtype":")", type, R"(","shape":[)", patterns.size(),
                              R"(],"data_offsets":[0,)", elements.size(), "]}}"),
                       elements);
  return Array(formats::decode_safetensors(file).array("x"));
}

}  // namespace

TEST_SUITE_BEGIN("arrays");

TEST_CASE("safetensors' small floats and booleans have the values of their specifications") {
  const auto check = [](const std::string& type, std::size_t size,
                        const std::vector<std::size_t>& patterns,
                        const std::vector<double>& values) {
    CAPTURE(type);
    CHECK(max_difference(tensor_from_patterns(type, size, patterns),
                         array_of({std::ssize(values)}, values)) == 0);
  };
  check("BOOL", 1, {0, 1}, {0, 1});
  check("F16", 2, {0x3C00, 0x7BFF, 0x8001, 0xFC00, 0x7E00}, {1, 65504, -0x1p-24, -INFINITY, NAN});
  check("BF16", 2, {0x3F80, 0xC021, 1, 0x7F80, 0x7FC0}, {1, -2.515625, 0x1p-133, INFINITY, NAN});
  check("F8_E5M2", 1, {0x3C, 0x7B, 0x81, 0x7C, 0x7D}, {1, 57344, -0x1p-16, INFINITY, NAN});
  check("F8_E4M3", 1, {0x38, 0x7E, 0x81, 0x78, 0xFF}, {1, 448, -0x1p-9, 256, NAN});
  check("F8_E4M3FNUZ", 1, {0x40, 0x7F, 0x81, 0x80}, {1, 240, -0x1p-10, NAN});
  check("F8_E5M2FNUZ", 1, {0x40, 0x7F, 0x81, 0x80}, {1, 57344, -0x1p-17, NAN});
  check("F8_E8M0", 1, {127, 0, 254, 255}, {1, 0x1p-127, 0x1p127, NAN});
  // So many elements go through a table.
  check("F8_E4M3", 1, std::vector<std::size_t>(300, 0xB9), std::vector<double>(300, -1.125));
  CHECK(message_of<Error>([] { tensor_from_patterns("C64", 8, {0}); }) == Containing{"complex"});
  CHECK(message_of<Error>([] { tensor_from_patterns("F4", 1, {0}); }) == Containing{"'F4'"});
}

TEST_CASE("safetensors may be unaligned, and have scalars, empty tensors and null metadata") {
  for (std::size_t blanks = 0; blanks < 8; ++blanks) {
    const std::string file = safetensors_with(
        R"( {"scalar": {"data_offsets": [1, 5], "shape": [], "dtype": "I32"}, "__metadata__": null,
             "none": {"shape": [0, 3], "dtype": "F64", "data_offsets": [1, 1]},
             "byte": {"dtype": "U8", "shape": [1], "data_offsets": [0, 1]}})" +
            std::string(blanks, ' '),
        "\7" + formats::little_endian(70000, 4));
    const formats::OwnedData data = formats::decode_safetensors(file);
    CHECK(formats::is_aligned(data.array("scalar")));
    CHECK(Array(data.array("scalar")) == array_of({1}, {70000}));
    CHECK(data.array("none").shape() == Shape{0, 3});
    CHECK(Array(data.array("byte")) == array_of({1}, {7}));
  }
}

TEST_CASE_FIXTURE(ArrayFiles, "a policy plays the same from float64 weights, and gzipped") {
  std::filesystem::copy(data_folder / "ppo/policy.safetensors", folder.path());
  formats::OwnedData policy = open("policy.safetensors", PortKind::weights);
  std::list<Array> doubles;
  for (auto& [name, array] : policy.arrays) array = doubles.emplace_back(array).tensor();
  const std::filesystem::path wide = folder / "wide.safetensors.gz";
  formats::OutputFile(wide).write(formats::encode_data(wide, PortKind::weights, policy, {}));
  succeed("play --episodes 3 --returns a.npy -p policy.safetensors");
  succeed("play --episodes 3 --returns b.npy -p wide.safetensors.gz");
  CHECK(text_of("a.npy") == text_of("b.npy"));
}
