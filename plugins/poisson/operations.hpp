// Adds `poisson` to a plugin, for any executor.
#pragma once

#include <weft/sdk/operations.hpp>

#include <poisson/poisson.hpp>

namespace weft::poisson {

template <Executor Ex>
struct DropInPoisson final : Poisson<Ex> {
  using Arguments = DropInArguments;
  using Poisson<Ex>::Poisson;
};

template <Executor Ex>
void add_operations(const Operations<Ex>& operations) {
  operations.template add<Poisson>("poisson",
                                   "Blends a patch of one image into another without a seam");
  operations.template add<DropInPoisson>("_poisson", "Blends for weft.cv2 and weft.fpie");
}

}  // namespace weft::poisson
