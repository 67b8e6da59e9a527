// Reads and writes files, and runs configs, through Weft::io.
#pragma once

#include "interpreter.hpp"

namespace weft::python {

void bind_files(nb::module_& module);

}  // namespace weft::python
