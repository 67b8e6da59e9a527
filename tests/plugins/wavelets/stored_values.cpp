// The values that PyWavelets and scikit-image gave, and the files that each format version wrote.
#include <fstream>
#include <sstream>

#include "check/support/runner.hpp"
#include "formats/data_file.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// As in tests/data/wavelets/make.py.
Array stored_signal(const std::string& extents) {
  Shape shape;
  std::istringstream sides(extents);
  for (std::string side; std::getline(sides, side, ',');) shape.push_back(std::stol(side));
  Array array(shape);
  for (Index i = 0; i < std::ssize(array.values); ++i) {
    const Index value = (7 * i * i + 3 * i) % 23 + i / 16 % 2 * 100;
    array.values[i] = static_cast<double>(value);
  }
  return array;
}

/// A line of a file that make.py writes.
struct StoredCase {
  Words head;  ///< The words before the flags.
  Options options;
  Words result;
};

std::vector<StoredCase> stored_cases(const std::string& name) {
  std::vector<StoredCase> cases;
  std::ifstream file(data_folder / "wavelets" / name);
  for (std::string line; std::getline(file, line);) {
    StoredCase& stored = cases.emplace_back();
    for (const std::string& word : words(line.substr(0, line.find(':')))) {
      if (const std::size_t sign = word.find('='); sign != std::string::npos) {
        stored.options.emplace_back(word.substr(0, sign), word.substr(sign + 1));
      } else {
        stored.head.push_back(word);
      }
    }
    stored.result = words(line.substr(line.find(':') + 1));
  }
  return cases;
}

/// Compares an array with the next numbers of a stored result.
void check_next(const Array& found, Words::const_iterator& word, Words::const_iterator end,
                double tolerance) {
  REQUIRE(end - word >= std::ssize(found.values));
  Array expected = found;
  for (double& value : expected.values) value = std::stod(*word++);
  CHECK(max_difference(found, expected) < tolerance * std::max(expected.largest(), 1.0));
}

formats::Input read_arrays(const std::filesystem::path& path, PortKind kind) {
  return formats::read_data(path, {{kind}}, {}, formats::Paging::at_once);
}

}  // namespace

TEST_SUITE_BEGIN("wavelets");

TEST_CASE("the values of PyWavelets and of scikit-image") {
  const std::vector<StoredCase> cases = stored_cases("values.txt");
  CHECK(cases.size() == 124);
  for (const StoredCase& stored : cases) {
    const Words& head = stored.head;
    INFO(join(head, " "), ' ', to_string(stored.options));
    const TypedArray signal(stored_signal(head[2]),
                            head[1] == "uint8" ? dtype_of<std::uint8_t>() : dtype_of<double>());
    const char* const port = head[0] == "dwt" ? "packed" : "output";
    auto word = stored.result.begin();
    check_next(Runner()(head[0], {signal.tensor()}, stored.options, port).array, word,
               stored.result.end(), 1e-12);
    CHECK((word == stored.result.end()));
  }
}

TEST_CASE("the bands of PyWavelets' other transforms") {
  const std::vector<StoredCase> cases = stored_cases("bands.txt");
  CHECK(cases.size() == 15);
  for (const StoredCase& stored : cases) {
    INFO(join(stored.head, " "), ' ', to_string(stored.options));
    const Array signal = stored_signal(stored.head[1]);
    const auto transform = registry().create(stored.head[0], stored.options);
    transform->port("input") = signal.tensor();
    transform->run();
    Words names;
    for (auto word = stored.result.begin(); word != stored.result.end();) {
      names.push_back(*word++);
      check_next(Array(transform->data("output").array(names.back())), word, stored.result.end(),
                 1e-10);
    }
    if (stored.head[0] != "wpt") continue;
    for (std::size_t i = 0; const auto& node : transform->data("output").arrays)
      CHECK(node.first == names.at(i++));
  }
}

TEST_CASE_FIXTURE(CommandFixture, "coefficients of every format version open") {
  const auto inverse_of = [&](const std::string& operation, const std::string& name) {
    succeed('i' + operation + " -o out.npy -i", {data_folder / "wavelets" / name});
    return Array(read_arrays(folder / "out.npy", PortKind::array).data.tensor);
  };
  const Array plain(read_arrays(data_folder / "arrays/plain.npy", PortKind::array).data.tensor);
  CHECK(max_difference(inverse_of("dwt", "version-1.npz"), plain) < 1e-9);
  for (const std::string name : {"dwt", "swt", "wpt", "starlet", "dtcwt", "fsdwt", "mra"}) {
    CAPTURE(name);
    const Array found = inverse_of(name, name + (name == "dwt" ? "-2.npz" : "-1.npz"));
    CHECK(max_difference(found, stored_signal("5,6")) < 1e-9);
  }
}

TEST_CASE("cwt gives what version 1 of its format holds") {
  const TransformOutput found =
      Runner()("cwt", {stored_signal("5,6").tensor()}, {{"scales", "2,3.5"}, {"sample-rate", 100}});
  const formats::Input pinned = read_arrays(data_folder / "wavelets/cwt-1.npz", PortKind::arrays);
  CHECK(std::ranges::is_permutation(
      found.attributes, pinned.data.attributes,
      [](const auto& a, const auto& b) { return to_string(Options{a}) == to_string(Options{b}); }));
  CHECK(pinned.data.arrays.size() == 4);
  for (const auto& [name, array] : pinned.data.arrays)
    CHECK(max_difference(found.arrays.at(name), Array(array)) < 1e-9);
}
