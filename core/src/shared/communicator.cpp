#include <weft/communicator.hpp>

namespace weft {

void broadcast(Communicator& communicator, std::span<std::byte> bytes) {
  std::vector<Index> starts{0};
  starts.resize(communicator.ranks() + 1, std::ssize(bytes));
  communicator.all_gather(bytes.data(), starts);
}

namespace abi {

weft_communicator to_c(Communicator& communicator) {
  return {
      .size = sizeof(weft_communicator),
      .self = &communicator,
      .rank = communicator.rank(),
      .ranks = communicator.ranks(),
      .local_rank = communicator.local_rank(),
      .cores = communicator.cores(),
      .all_gather =
          [](void* self, void* whole, const Index* starts, weft_error* error) {
            auto& ranks = *static_cast<Communicator*>(self);
            return guard(error, [&] {
              ranks.all_gather(static_cast<std::byte*>(whole),
                               {starts, starts + ranks.ranks() + 1});
            });
          },
      .exchange =
          [](void* self, const void* send, Index send_bytes, std::int32_t to, void* receive,
             Index receive_bytes, std::int32_t from, weft_error* error) {
            return guard(error, [&] {
              static_cast<Communicator*>(self)->exchange(
                  {static_cast<const std::byte*>(send), static_cast<std::size_t>(send_bytes)}, to,
                  {static_cast<std::byte*>(receive), static_cast<std::size_t>(receive_bytes)},
                  from);
            });
          },
      .fail = [](void* self, weft_status status,
                 const char* message) { static_cast<Communicator*>(self)->fail(status, message); },
      .local_ranks = communicator.local_ranks(),
      .arrive =
          [](void* self, weft_error* error) {
            return guard(error, [&] { static_cast<Communicator*>(self)->arrive(); });
          },
      .ranks_ahead =
          [](void* self, std::int32_t* count, weft_error* error) {
            return guard(error, [&] { *count = static_cast<Communicator*>(self)->ranks_ahead(); });
          },
      .extension = nullptr,
  };
}

void RemoteCommunicator::all_gather(std::byte* whole, std::span<const Index> starts) {
  call(raw_.all_gather, raw_.self, whole, starts.data());
}

void RemoteCommunicator::exchange(std::span<const std::byte> send, int to,
                                  std::span<std::byte> receive, int from) {
  call(raw_.exchange, raw_.self, send.data(), std::ssize(send), to, receive.data(),
       std::ssize(receive), from);
}

void RemoteCommunicator::arrive() {
  if (raw_.arrive != nullptr) call(raw_.arrive, raw_.self);
}

int RemoteCommunicator::ranks_ahead() {
  std::int32_t count = 0;
  if (raw_.ranks_ahead != nullptr) call(raw_.ranks_ahead, raw_.self, &count);
  return count;
}

void RemoteCommunicator::fail(weft_status status, const char* message) noexcept {
  if (raw_.fail != nullptr) raw_.fail(raw_.self, status, message);
}

}  // namespace abi

}  // namespace weft
