// What a host does with the other ranks.
#pragma once

#include <weft/communicator.hpp>
#include <weft/tensor.hpp>

#include <cstddef>
#include <vector>

namespace weft {

/// Returns when every rank has called it.
void barrier(Communicator& communicator);

/// On rank 0, the whole of an output of which each rank has some rows; it may lie in `storage`. The
/// other ranks get no tensor.
Tensor gather(Communicator& communicator, const Tensor& part, std::vector<std::byte>& storage);

}  // namespace weft
