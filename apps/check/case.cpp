#include "check/case.hpp"

namespace weft::conformance {
namespace {

/// In a function, so that it exists before any other file's Registration is constructed.
Cases& registered() {
  static Cases cases;
  return cases;
}

}  // namespace

Registration::Registration(const Cases& cases) {
  registered().insert(registered().end(), cases.begin(), cases.end());
}

const Cases& registered_cases() { return registered(); }

test::Runner Subject::serial_runner() const {
  const Backend* serial = registry.find("serial");
  if (serial == nullptr) throw Unsupported("there is no serial backend");
  if (serial == &backend && placement.communicator->ranks() == 1) {
    throw Unsupported("it would compare serial with itself");
  }
  return {{.backend = "serial"}, registry};
}

}  // namespace weft::conformance
