#include <weft/communicator.hpp>

#include <string_view>

namespace weft {

void Communicator::all_reduce(std::span<float> values) { weft::all_reduce(*this, values); }

void broadcast(Communicator& communicator, std::span<std::byte> bytes) {
  std::vector<Index> starts{0};
  starts.resize(communicator.ranks() + 1, std::ssize(bytes));
  communicator.all_gather(bytes.data(), starts);
}

namespace abi {
namespace {

Communicator& ranks_at(void* self) { return *static_cast<Communicator*>(self); }

std::span<const std::byte> bytes_at(const void* start, Index count) {
  return {static_cast<const std::byte*>(start), static_cast<std::size_t>(count)};
}

std::span<std::byte> bytes_at(void* start, Index count) {
  return {static_cast<std::byte*>(start), static_cast<std::size_t>(count)};
}

constexpr weft_exchange exchange_table{
    .takes_memory_of = [](void* self, weft_device device) -> std::int32_t {
      return ranks_at(self).takes_memory_of(device) ? 1 : 0;
    },
    .start =
        [](void* self, const void* send, Index send_bytes, std::int32_t to, void* receive,
           Index receive_bytes, std::int32_t from, weft_device device, weft_error* error) {
          return guard(error, [&] {
            ranks_at(self).start_exchange(bytes_at(send, send_bytes), to,
                                          bytes_at(receive, receive_bytes), from, device);
          });
        },
    .finish =
        [](void* self, weft_error* error) {
          return guard(error, [&] { ranks_at(self).finish_exchanges(); });
        },
    .cancel = [](void* self) { ranks_at(self).cancel_exchanges(); },
};

constexpr weft_all_reduce all_reduce_table{
    .on_host =
        [](void* self, float* values, Index count, weft_error* error) {
          return guard(error, [&] { ranks_at(self).all_reduce({values, values + count}); });
        },
    .on_device =
        [](void* self, float* values, Index count, weft_device device, void* stream,
           std::int32_t* queued, weft_error* error) {
          return guard(error, [&] {
            const std::span all(values, count);
            *queued = ranks_at(self).try_all_reduce_on_device(all, device, stream) ? 1 : 0;
          });
        },
};

const void* communicator_extension(void* /*self*/, const char* name) {
  if (std::string_view(name) == WEFT_EXTENSION_EXCHANGE) return &exchange_table;
  if (std::string_view(name) == WEFT_EXTENSION_ALL_REDUCE) return &all_reduce_table;
  return nullptr;
}

template <class Table>
const Table* table_in(const weft_communicator& raw, const char* name) {
  if (raw.extension == nullptr) return nullptr;
  return static_cast<const Table*>(raw.extension(raw.self, name));
}

}  // namespace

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
            Communicator& ranks = ranks_at(self);
            return guard(error, [&] {
              ranks.all_gather(static_cast<std::byte*>(whole),
                               {starts, starts + ranks.ranks() + 1});
            });
          },
      .exchange =
          [](void* self, const void* send, Index send_bytes, std::int32_t to, void* receive,
             Index receive_bytes, std::int32_t from, weft_error* error) {
            return guard(error, [&] {
              ranks_at(self).exchange(bytes_at(send, send_bytes), to,
                                      bytes_at(receive, receive_bytes), from);
            });
          },
      .fail = [](void* self, weft_status status,
                 const char* message) { ranks_at(self).fail(status, message); },
      .local_ranks = communicator.local_ranks(),
      .arrive = [](void* self,
                   weft_error* error) { return guard(error, [&] { ranks_at(self).arrive(); }); },
      .ranks_ahead =
          [](void* self, std::int32_t* count, weft_error* error) {
            return guard(error, [&] { *count = ranks_at(self).ranks_ahead(); });
          },
      .extension = communicator_extension,
  };
}

RemoteCommunicator::RemoteCommunicator(const weft_communicator& raw)
    : raw_(raw),
      exchange_(table_in<weft_exchange>(raw, WEFT_EXTENSION_EXCHANGE)),
      all_reduce_(table_in<weft_all_reduce>(raw, WEFT_EXTENSION_ALL_REDUCE)) {}

void RemoteCommunicator::all_gather(std::byte* whole, std::span<const Index> starts) {
  call(raw_.all_gather, raw_.self, whole, starts.data());
}

void RemoteCommunicator::exchange(std::span<const std::byte> send, int to,
                                  std::span<std::byte> receive, int from) {
  call(raw_.exchange, raw_.self, send.data(), std::ssize(send), to, receive.data(),
       std::ssize(receive), from);
}

bool RemoteCommunicator::takes_memory_of(weft_device device) const {
  if (exchange_ == nullptr) return Communicator::takes_memory_of(device);
  return exchange_->takes_memory_of(raw_.self, device) != 0;
}

void RemoteCommunicator::start_exchange(std::span<const std::byte> send, int to,
                                        std::span<std::byte> receive, int from,
                                        weft_device device) {
  if (exchange_ == nullptr) return exchange(send, to, receive, from);
  call(exchange_->start, raw_.self, send.data(), std::ssize(send), to, receive.data(),
       std::ssize(receive), from, device);
}

void RemoteCommunicator::finish_exchanges() {
  if (exchange_ != nullptr) call(exchange_->finish, raw_.self);
}

void RemoteCommunicator::cancel_exchanges() noexcept {
  if (exchange_ != nullptr) exchange_->cancel(raw_.self);
}

void RemoteCommunicator::all_reduce(std::span<float> values) {
  if (all_reduce_ == nullptr) return Communicator::all_reduce(values);
  call(all_reduce_->on_host, raw_.self, values.data(), std::ssize(values));
}

bool RemoteCommunicator::try_all_reduce_on_device(std::span<float> values, weft_device device,
                                                  void* stream) {
  std::int32_t queued = 0;
  if (all_reduce_ != nullptr) {
    call(all_reduce_->on_device, raw_.self, values.data(), std::ssize(values), device, stream,
         &queued);
  }
  return queued != 0;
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
