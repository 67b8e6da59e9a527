#include "fuzz/parsers.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

TEST_SUITE_BEGIN("files");

TEST_CASE("what once broke a parser is now read, or refused with a cause") {
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(data_folder / "fuzz")) {
    if (entry.is_directory()) continue;
    const std::string name = entry.path().string();
    CAPTURE(name);
    CHECK_NOTHROW(
        try_parser(entry.path().parent_path().filename().string(), read_text(entry.path())));
    ++count;
  }
  CHECK(count > 0);
}

TEST_CASE("the fuzzer's seeds get all the way through") {
  for (const auto& [parser, file] : {std::pair{"npy", "arrays/plain.npy"},
                                     {"npz", "wavelets/version-1.npz"},
                                     {"csv", "fuzz/csv/spreadsheet"},
                                     {"safetensors", "ppo/policy.safetensors"},
                                     {"onnx", "ppo/policy.safetensors"},
                                     {"checkpoint", "ppo/checkpoint.safetensors"},
                                     {"checkpoint", "flip/checkpoint.safetensors"},
                                     {"options", "flip/scene.toml"}}) {
    CHECK(try_parser(parser, read_text(data_folder / file)) == "");
    CHECK(try_parser(parser, "") != "");
  }
}
