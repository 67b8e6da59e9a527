// The kernels of weft.pywt, which work between NumPy's arrays.
#pragma once

#include "interpreter.hpp"

namespace weft::python {

void bind_wavelets(nb::module_& module);

}  // namespace weft::python
