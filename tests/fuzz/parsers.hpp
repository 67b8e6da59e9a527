// Each parser of users' files, followed by what takes its result. libFuzzer feeds them, and the
// tests replay the inputs that once broke one.
#pragma once

#include <string>
#include <string_view>

namespace weft::test {

/// Returns the message of an Error, or nothing if the content is good. Any other end is a fault.
std::string try_parser(std::string_view parser, std::string_view content);

}  // namespace weft::test
