// One instance of an operation, which the class weft.Operation drives.
#pragma once

#include <weft/description.hpp>

#include "interpreter.hpp"

namespace weft::python {

/// Those of the command's own options that apply to arrays in memory.
std::vector<OptionInfo> host_options_for(const OperationInfo& operation);

void bind_instance(nb::module_& module);

}  // namespace weft::python
