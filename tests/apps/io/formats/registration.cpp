// A new format needs only its own description.
#include <weft/io/run.hpp>

#include "formats/format.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// The word DIGITS, and then one decimal digit for each sample.
formats::Format digits_format() {
  static constexpr std::string_view magic = "DIGITS";
  const auto read = [](std::string_view content, PortKind, const formats::FileOptions&) {
    content.remove_prefix(magic.size());
    formats::OwnedData data;
    data.tensor = data.allocate(dtype_of<double>(), {std::ssize(content)});
    for (std::size_t i = 0; i < content.size(); ++i)
      data.tensor.data<double>()[i] = content[i] - '0';
    return formats::Decoded{data};
  };
  const auto write = [](const formats::WriteRequest& request) {
    std::string content(magic);
    formats::stream_values(request.data.tensor, [&](std::span<const double> values) {
      for (const double value : values) {
        if (value < 0 || value > 9) throw InputError("a sample is not a digit");
        content += std::to_string(std::lround(value));
      }
    });
    return formats::source_of(content);
  };
  const auto recognise = [](std::string_view content, const std::string&) {
    return content.starts_with(magic) ? formats::Match::signature : formats::Match::none;
  };
  return {.name = "digits",
          .extensions = {".digits"},
          .kinds = {PortKind::array},
          .recognise = recognise,
          .read = read,
          .write = write};
}

}  // namespace

TEST_SUITE_BEGIN("files");

TEST_CASE("a format that registers itself is recognised, written and offered") {
  const Scratch folder;
  const auto copy = [&](const char* input, const char* output) {
    return message_of<InputError>([&] {
      io::run("denoise", {{"input", (folder / input).string()},
                          {"output", (folder / output).string()},
                          {"keep", 1},
                          {"wavelet", "haar"},
                          {"backend", "serial"}});
    });
  };
  write_text(folder / "misnamed.csv", "DIGITS31415826");
  write_text(folder / "large.csv", "31\n14\n15\n92\n");
  CHECK(copy("large.csv", "o.digits") == Containing{"names no format"});

  const formats::RegisteredFormat registered(digits_format());
  CHECK(copy("misnamed.csv", "o.digits") == "(nothing was thrown)");
  CHECK(read_text(folder / "o.digits") == "DIGITS31415826");
  CHECK(copy("large.csv", "o.digits") == Containing{"o.digits': a sample is not a digit"});
  CHECK(copy("large.csv", "o.xyz") == Containing{" .digits"});
}
