// A command fixture that also has the sample arrays and images. With no levels, dwt copies its
// input.
#pragma once

#include "check/support/runner.hpp"
#include "files/gzip.hpp"
#include "formats/data_file.hpp"
#include "support/command_fixture.hpp"

namespace weft::test {

inline Array array_of(const Shape& shape, const std::vector<double>& values) {
  return Array(Tensor(values.data(), shape));
}

inline std::string replaced(std::string text, const std::string& old, const std::string& fresh) {
  return text.replace(text.find(old), old.size(), fresh);
}

struct ArrayFiles : CommandFixture {
  ArrayFiles() {
    for (const char* samples : {"arrays", "arrays/tiff", "images", "images/exif"}) {
      std::filesystem::copy(data_folder / samples, folder.path());
    }
    write_text(folder / "jwst.fits", formats::gunzip(text_of("same-extension.fits.gz")));
  }

  [[nodiscard]] std::string text_of(const std::string& name) const {
    return read_text(folder / name);
  }

  [[nodiscard]] formats::OwnedData open(const std::string& name,
                                        PortKind kind = PortKind::array) const {
    return formats::read_data(folder / name, {{kind}}, {}, formats::Paging::at_once).data;
  }

  void put(const std::string& name, const Tensor& tensor, const Options& attributes = {}) const {
    const Data data{.tensor = tensor, .attributes = attributes};
    formats::OutputFile(folder / name).write(formats::encode_data(name, PortKind::array, data, {}));
  }

  /// Checks what the file is read as. Returns what was said of it.
  std::string reads_as(const std::string& input,
                       const Array& expected) const {  // NOLINT(*-nodiscard)
    const Outcome outcome = call("dwt -l 0 -o o.npy -i " + input);
    INFO(input, "\n", outcome.err);
    REQUIRE(outcome.status == 0);
    CHECK(max_difference(Array(open("o.npy").tensor), expected) == 0);
    return outcome.err;
  }

  [[nodiscard]] std::string objection(const std::string& name, const std::string& content) const {
    write_text(folder / name, content);
    return refusal("dwt -o o.npy -i " + name);
  }

  void there_and_back(const std::string& input, const std::string& output) const {
    succeed("dwt -o c.npz -i " + input);
    succeed("idwt -i c.npz -o " + output);
  }

  const Array plain = array_of({2, 3}, {3, 1, 4, 15, 9, 2});
};

}  // namespace weft::test
