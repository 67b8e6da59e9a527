// Collective calls for a host: a barrier, a broadcast, and gathering an output on rank 0.
#pragma once

#include <weft/communicator.hpp>
#include <weft/tensor.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace weft {

/// Returns when every rank has called it.
void barrier(Communicator& communicator);

/// Rank 0's text, on every rank.
std::string broadcast(Communicator& communicator, std::string text);

/// Whether other ranks have rows of an output that rank 0 lacks. Throws Error if the parts do not
/// make up the whole.
bool is_spread(Communicator& communicator, const Tensor& part);

/// On rank 0, the whole of an output of which each rank has some rows; it may lie in `storage`. The
/// other ranks get no tensor.
Tensor gather(Communicator& communicator, const Tensor& part, std::vector<std::byte>& storage);

}  // namespace weft
