// The module weft._native. _native.pyi lists what it has, and only the package itself calls it.
#include "files.hpp"
#include "instance.hpp"
#include "plugins.hpp"
#include "wavelets.hpp"

NB_MODULE(_native, module) {
  using namespace weft::python;
  nb::set_leak_warnings(false);  // Objects that daemon threads hold at the exit are no fault.
  translate_errors();
  module.attr("version") = WEFT_VERSION;
  bind_plugins(module);
  bind_instance(module);
  bind_files(module);
  bind_wavelets(module);
}
