#include "emulator/cub.hpp"

#include <algorithm>
#include <numeric>

#include "emulator/internal.hpp"

using namespace emulator;

namespace {

/// Returns false if the call only asks for the size. CUB needs about a byte for every four items.
bool has_scratch(const void* scratch, std::size_t& bytes, int count) {
  require(count >= 0, "CUB was given a negative count");
  const std::size_t needed = 256 + count / 4;
  if (scratch == nullptr) bytes = needed;
  require(scratch == nullptr || (bytes >= needed && is_on_device(scratch, needed)),
          "CUB was given too little scratch memory");
  return scratch != nullptr;
}

/// One stable pass of a radix sort, on the `bits` bits from `shift` up.
void sort_by_digit(cub::DoubleBuffer<std::uint32_t> keys, cub::DoubleBuffer<std::uint32_t> values,
                   int count, int shift, int bits) {
  const std::uint32_t* from = keys.Current();
  const auto digit = [&](int i) { return (from[i] >> shift) % (1U << bits); };
  std::array<int, 256> places{};
  for (int i = 0; i < count; ++i) ++places[digit(i)];
  std::exclusive_scan(places.begin(), places.end(), places.begin(), 0);
  for (int i = 0; i < count; ++i) {
    const int place = places[digit(i)]++;
    keys.Alternate()[place] = from[i];
    values.Alternate()[place] = values.Current()[i];
  }
}

}  // namespace

cudaError_t cub::DeviceRadixSort::SortPairs(void* scratch, std::size_t& bytes,
                                            DoubleBuffer<std::uint32_t>& keys,
                                            DoubleBuffer<std::uint32_t>& values, int count,
                                            int begin_bit, int end_bit, cudaStream_t stream) {
  return call([&] {
    require(0 <= begin_bit && begin_bit <= end_bit && end_bit <= 32, "CUB was given wrong bits");
    if (!has_scratch(scratch, bytes, count)) return;
    for (const auto& pair : {keys, values}) {
      for (const std::uint32_t* array : pair.buffers)
        require(is_on_device(array, count * sizeof *array), "CUB was given no device memory");
    }
    push(stream, {Command::kernel, [=] {
                    seen.kernels += 2;
                    std::memset(scratch, 0xFF, bytes);
                  }});
    for (int shift = begin_bit; shift < end_bit; shift += 8) {
      push(stream, {Command::kernel, [=] {
                      ++seen.kernels;
                      sort_by_digit(keys, values, count, shift, std::min(end_bit - shift, 8));
                    }});
      keys.selector = values.selector = 1 - keys.selector;
    }
  });
}

cudaError_t cub::DeviceScan::ExclusiveSum(void* scratch, std::size_t& bytes,
                                          const std::int64_t* from, std::int64_t* to, int count,
                                          cudaStream_t stream) {
  return call([&] {
    if (!has_scratch(scratch, bytes, count)) return;
    require(is_on_device(from, count * sizeof *from) && is_on_device(to, count * sizeof *to),
            "CUB was given no device memory");
    push(stream, {Command::kernel, [=] {
                    seen.kernels += 2;
                    std::memset(scratch, 0xFF, bytes);
                    std::int64_t sum = 0;
                    for (int i = 0; i < count; ++i) to[i] = std::exchange(sum, sum + from[i]);
                  }});
  });
}
