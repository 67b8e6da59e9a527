// A stable radix sort on any executor, from the lowest digit up.
//
// Each chunk of the input counts its digits. A scan of those counts, ordered by digit and then by
// chunk, says where each chunk's keys of each digit go. It uses no atomics, so every run gives one
// order.
#pragma once

#include <weft/sdk/executor.hpp>

#include <array>
#include <cstdint>
#include <utility>

namespace weft {

namespace detail {

template <class Value, int digit_bits, Index chunk_size>
struct RadixPass {
  static constexpr int radix = 1 << digit_bits;
  static constexpr bool vectorises_itself = true;

  const std::uint32_t* keys;
  const Value* values;
  std::uint32_t* sorted_keys;
  Value* sorted_values;
  Index* places;  // [digit][chunk]
  Index count;
  int shift;
  bool scatter;  // False in the pass that counts.

  WEFT_KERNEL void operator()(Index /*x*/, Index chunk, Index /*plane*/) const {
    const Index chunks = ceil_div(count, chunk_size);
    std::array<Index, radix> next{};
    for (int digit = 0; scatter && digit < radix; ++digit)
      next[digit] = places[digit * chunks + chunk];
    for (Index i = chunk * chunk_size; i < lesser(count, (chunk + 1) * chunk_size); ++i) {
      const Index place = next[(std::uint64_t{keys[i]} >> shift) % radix]++;
      if (!scatter) continue;
      sorted_keys[place] = keys[i];
      sorted_values[place] = values[i];
    }
    for (int digit = 0; !scatter && digit < radix; ++digit)
      places[digit * chunks + chunk] = next[digit];
  }
};

// A CPU wants a few long chunks, and a GPU many short ones.
constexpr int sort_digit_bits(bool on_host) { return on_host ? 11 : 4; }
constexpr Index sort_chunk_size(bool on_host) { return on_host ? 32768 : 64; }

}  // namespace detail

/// The buffers that sort_by_key() allocates. A memory estimate can construct them too.
template <class Value>
struct SortScratch {
  SortScratch(Arena& arena, Index count, bool on_host)
      : places(arena, ceil_div(count, detail::sort_chunk_size(on_host))
                          << detail::sort_digit_bits(on_host)),
        keys(arena, count),
        values(arena, count) {}

  Buffer<Index> places;
  Buffer<std::uint32_t> keys;
  Buffer<Value> values;
};

namespace detail {

template <Executor Ex, class Value>
void radix_sort(Ex& ex, std::uint32_t* keys, Value* values, Index count, int key_bits) {
  constexpr int digit_bits = sort_digit_bits(Ex::shares_host_memory);
  constexpr Index chunk_size = sort_chunk_size(Ex::shares_host_memory);
  using Pass = RadixPass<Value, digit_bits, chunk_size>;

  const Range chunks{.x = {0, 1}, .y = {0, ceil_div(count, chunk_size)}, .cost = chunk_size};
  const SortScratch<Value> scratch(ex.arena(), count, Ex::shares_host_memory);
  const Buffer<Index>& places = scratch.places;
  std::uint32_t* other_keys = scratch.keys.data();
  Value* other_values = scratch.values.data();

  // An even number of passes ends in the caller's arrays.
  for (int shift = 0; shift < round_up(key_bits, 2 * digit_bits); shift += digit_bits) {
    Pass pass{keys, values, other_keys, other_values, places.data(), count, shift, false};
    ex.for_each(chunks, pass);
    ex.exclusive_scan(places.data(), places.size());
    pass.scatter = true;
    ex.for_each(chunks, pass);
    std::swap(keys, other_keys);
    std::swap(values, other_values);
  }
}

}  // namespace detail

/// Orders both arrays by the keys, which are below 2^key_bits. Equal keys keep their order. A GPU
/// sorts values of four bytes with its vendor's library.
template <Executor Ex, class Value>
void sort_by_key(Ex& ex, std::uint32_t* keys, Value* values, Index count, int key_bits = 32) {
  if constexpr (sizeof(Value) == 4 && requires { ex.sort_by_key(weft_sort{}); }) {
    const Buffer<std::uint32_t> spare_keys(ex.arena(), count);
    const Buffer<std::uint32_t> spare_values(ex.arena(), count);
    ex.sort_by_key({keys, spare_keys.data(), reinterpret_cast<std::uint32_t*>(values),
                    spare_values.data(), count, key_bits});
  } else {
    detail::radix_sort(ex, keys, values, count, key_bits);
  }
}

}  // namespace weft
