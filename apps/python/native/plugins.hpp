// The plugins that this interpreter uses, and what it lends to them.
#pragma once

#include <weft/registry.hpp>

#include <memory>

#include "interpreter.hpp"

namespace weft::python {

/// It is made at the first call. Call this with the GIL.
std::shared_ptr<const Registry> registry();

void bind_plugins(nb::module_& module);

}  // namespace weft::python
