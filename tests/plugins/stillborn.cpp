// A library that throws while it is being loaded.
#include <stdexcept>

namespace {

const int licence = []() -> int { throw std::runtime_error("the licence\nhas run out"); }();

}  // namespace
