// libFuzzer's entry, for the parser that WEFT_PARSER names. `./run fuzz` builds and runs it.
#include <cstdint>
#include <cstdlib>

#include "fuzz/parsers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const char* const parser = std::getenv("WEFT_PARSER");
  weft::test::try_parser(parser != nullptr ? parser : "",
                         {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
