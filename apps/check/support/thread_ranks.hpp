// Ranks as threads of one process, to test what is written over a communicator.
#pragma once

#include <weft/communicator.hpp>

#include <functional>
#include <memory>

namespace weft::test {

/// Runs `body` on so many ranks at once, and rethrows what was thrown first. A rank that
/// waits for a message that never comes gets an error, not a hang.
void on_ranks(int ranks, const std::function<void(std::shared_ptr<Communicator>)>& body);

}  // namespace weft::test
