#include "common/agreement.hpp"

#include <bit>
#include <cstdint>
#include <functional>
#include <string_view>

#include "formats/files.hpp"

namespace weft::cli {
namespace {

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
    const Index bytes = tensor.shape(0) * tensor.row_bytes();
    if (!is_mapped || bytes <= most_read_whole) {
      formats::stream_elements(tensor, [this](std::string_view piece) { add_bytes(piece); });
      return;
    }
    // In a file the elements have no gaps, whichever axis comes first.
    add_number(tensor.stride(0));
    const char* start = formats::chars_of(tensor);
    for (Index i = 0; i < samples; ++i) {
      add_bytes({start + (bytes - sample_bytes) * i / (samples - 1), sample_bytes});
      // The kernel maps up to 2 MiB around each, which would add up to 512 MiB on every rank.
      formats::release_pages({start, static_cast<std::size_t>(bytes)});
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
  static constexpr Index most_read_whole = 32 << 20;
  static constexpr Index samples = 256;
  static constexpr Index sample_bytes = 4096;

  std::uint64_t state_ = 1;
};

}  // namespace

void agree_on_task(Communicator& ranks, const std::string& task) {
  agree_on_value(ranks, "the operation, or in a flag such as --help", task);
}

void agree_on_value(Communicator& ranks, const std::string& what, const Value& value) {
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
  Digest digest;
  digest.add_value(abi::ValueStore().to_c(data.attributes));
  digest.add_tensor(data.tensor, is_mapped);
  for (const auto& [name, array] : data.arrays) {
    digest.add_bytes(name);
    digest.add_tensor(array, is_mapped);
  }
  digest.compare(ranks, what);
}

}  // namespace weft::cli
