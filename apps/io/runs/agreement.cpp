#include "runs/agreement.hpp"

#include <weft/system.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

#include "files/files.hpp"
#include "files/stop.hpp"

namespace weft::io {
namespace {

Index bytes_of(const Tensor& tensor) { return tensor.size() * (tensor.dtype().bits / 8); }

/// Refuses an array that is too large for all ranks together, before time is spent on reading it.
void require_memory_on_ranks(Communicator& ranks, const std::string& what, const Data& data,
                             bool is_mapped) {
  struct Sizes {
    Index wanted, available;
  };
  Index wanted = 0;
  Index available = 0;
  for (const Sizes& rank :
       all_gather(ranks, Sizes{is_mapped && data.tensor ? bytes_of(data.tensor) : 0,
                               available_memory(ranks.local_ranks())})) {
    wanted = std::max(wanted, rank.wanted);
    available += std::min(rank.available, Index{1} << 48);  // The figure is huge if it is unknown.
  }
  if (wanted <= available) return;
  throw InputError(concat(what, " has ", wanted / 1'000'000, " MB, and ", available / 1'000'000,
                          " MB are available to all ranks together; use more machines"));
}

class Digest {
 public:
  void add_number(std::uint64_t number) {
    state_ = (std::rotl(state_, 23) ^ number) * 0x9E3779B97F4A7C15;
  }

  void add_bytes(std::string_view bytes) { add_number(std::hash<std::string_view>()(bytes)); }

  void add_value(const weft_value& value) {
    add_number(value.type);
    add_number(value.integer);
    add_number(std::bit_cast<std::uint64_t>(value.real));
    for (const char* text : {value.key, value.text}) add_bytes(text != nullptr ? text : "");
    add_number(value.count);
    for (Index i = 0; i < value.count; ++i) add_value(value.items[i]);
  }

  void add_tensor(const Tensor& tensor, bool is_mapped) {
    add_bytes(concat(name_of(tensor.dtype()), ' ', join(tensor.shape())));
    if (tensor.size() == 0) return;
    const auto add_piece = [this](std::string_view piece) {
      check_stop();
      add_bytes(piece);
    };
    const std::size_t bytes = bytes_of(tensor);
    if (!is_mapped || bytes <= piece_bytes) {
      formats::stream_elements(tensor, add_piece);
      return;
    }
    // In a file the elements have no gaps, whichever axis comes first.
    add_number(tensor.stride(0));
    const std::string_view all(formats::chars_of(tensor), bytes);
    for (std::size_t start = 0; start < bytes; start += piece_bytes) {
      add_piece(all.substr(start, piece_bytes));
      formats::release_pages(all.substr(start, piece_bytes));
    }
  }

  void compare(Communicator& ranks, const std::string& what) const {
    const std::vector<std::uint64_t> all = all_gather(ranks, state_);
    for (int rank = 1; rank < ranks.ranks(); ++rank) {
      if (all[rank] == all[0]) continue;
      throw InputError(
          concat("ranks 0 and ", rank, " differ in ", what, "; give every rank the same job"));
    }
  }

 private:
  static constexpr std::size_t piece_bytes = 4
                                             << 20;  // The most of a mapped file to keep in memory.

  std::uint64_t state_ = 1;
};

}  // namespace

void agree_on_task(Communicator& ranks, const std::string& task) {
  agree_on_value(ranks, "the operation, or in a flag such as --help", task);
}

void agree_on_value(Communicator& ranks, const std::string& what, const Value& value) {
  if (ranks.ranks() == 1) return;
  Digest digest;
  digest.add_value(abi::ValueStore().to_c(value));
  digest.compare(ranks, what);
}

void agree_on_options(Communicator& ranks, const Options& options) {
  Value::List names;
  for (const auto& [name, value] : options) names.emplace_back(name);
  agree_on_value(ranks, "which options they have", names);
  for (const auto& [name, value] : options) {
    agree_on_value(ranks, concat("the option '", name, "'"), value);
  }
}

void agree_on_data(Communicator& ranks, const std::string& what, const Data& data, bool is_mapped) {
  if (ranks.ranks() == 1) return;
  require_memory_on_ranks(ranks, what, data, is_mapped);
  Digest digest;
  digest.add_value(abi::ValueStore().to_c(data.attributes));
  digest.add_tensor(data.tensor, is_mapped);
  for (const auto& [name, array] : data.arrays) {
    digest.add_bytes(name);
    digest.add_tensor(array, is_mapped);
  }
  digest.compare(ranks, what);
}

bool rank_0_value(Communicator& ranks, bool answer) {
  return all_gather(ranks, answer ? 1 : 0)[0] != 0;
}

}  // namespace weft::io
