// Passes arrays between Python and a port without a copy.
//
// In Python, a port's data is a tuple: an array or None, a dict of named arrays, and the
// attributes.
#pragma once

#include <weft/keep.hpp>

#include "interpreter.hpp"

namespace weft::python {

/// Views of Python's arrays, which it keeps alive. Each array has DLPack or the buffer protocol.
KeptData data_from(nb::handle data);

/// NumPy arrays, or objects with DLPack for those on a device. Each has a share in all the memory.
nb::tuple to_python(const KeptData& data);

}  // namespace weft::python
