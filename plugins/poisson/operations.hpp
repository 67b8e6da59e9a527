// Adds `poisson` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <poisson/poisson.hpp>

namespace weft::poisson {

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<Poisson>("poisson",
                                   "Blends a patch of one image into another without a seam");
}

}  // namespace weft::poisson
