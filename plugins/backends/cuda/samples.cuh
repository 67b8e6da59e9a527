// Measures and rounds floats for a host. <weft/extensions/samples.h> says what each function does.
#pragma once

#include <weft/extensions/samples.h>

#include <bit>
#include <cmath>
#include <limits>

#include "queue_table.cuh"

namespace weft::gpu {

using Word = unsigned long long;  // The type of the vendors' 64-bit atomics.
inline constexpr Word sign_bit = Word{1} << 63;

/// Keys are in the order of their numbers, and a finite number's key is above 0.
__device__ inline Word key_of(double number) {
  const auto bits = std::bit_cast<Word>(number);
  return bits < sign_bit ? bits | sign_bit : ~bits;
}

inline double number_of(Word key) {
  return key == 0 ? 0 : std::bit_cast<double>(key < sign_bit ? ~key : key ^ sign_bit);
}

__device__ inline Index first_index() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ inline Index index_step() { return Index{gridDim.x} * blockDim.x; }

/// keys[0] = key_of(max -x), keys[1] = key_of(max x), over the finite x.
template <class Float>
__global__ void find_extremes(const Float* values, Index count, Word* keys) {
  Word negated_least = 0;
  Word greatest = 0;
  for (Index i = first_index(); i < count; i += index_step()) {
    const double value = values[i];
    if (!std::isfinite(value)) continue;
    negated_least = greater(negated_least, key_of(-value));
    greatest = greater(greatest, key_of(value));
  }
  atomicMax(&keys[0], negated_least);
  atomicMax(&keys[1], greatest);
}

/// pixel = clamp(round(gain x)). clipping[0] gets the most that was cut off, and [1] the sum.
template <class Float, class Pixel>
__global__ void round_to_pixels(const Float* values, Index count, double gain, Pixel* pixels,
                                Word* clipping) {
  constexpr double white = std::numeric_limits<Pixel>::max();
  constexpr double most_counted = 1 << 20;
  Word worst = 0;
  Word total = 0;
  for (Index i = first_index(); i < count; i += index_step()) {
    const double rounded = std::rint(gain * values[i]);
    const double kept = rounded > 0 ? lesser(rounded, white) : 0;
    pixels[i] = static_cast<Pixel>(kept);
    const double cut = std::fabs(rounded - kept);
    const auto levels = static_cast<Word>(cut < most_counted ? cut : most_counted);
    worst = greater(worst, levels);
    total += levels;
  }
  if (total == 0) return;
  atomicMax(&clipping[0], worst);
  atomicAdd(&clipping[1], total);
}

/// Launches kernel(values, count, arguments..., words), and returns its two words, which start at
/// 0.
template <class Float, class Kernel, class... Arguments>
std::array<Word, 2> reduce_floats(Queue& queue, const Tensor& floats, Kernel kernel,
                                  const Arguments&... arguments) {
  constexpr Index threads = 256;
  const auto blocks = lesser<Index>(ceil_div(floats.size(), 16 * threads), 512);
  std::array<Word, 2> words{};
  const DeviceBlock on_device = make_device_block(sizeof words);
  queue.zero(on_device.get(), sizeof words);
  queue.announce(1);
  enqueue(kernel, dim3(greater<Index>(blocks, 1)), dim3(threads), 0, queue.stream(),
          reinterpret_cast<const Float*>(floats.bytes()), floats.size(), arguments...,
          reinterpret_cast<Word*>(on_device.get()));
  check(GPU(GetLastError)(), "read an array");
  const weft_transfer transfer{words.data(), on_device.get(), sizeof words};
  queue.download({&transfer, 1});
  return words;
}

template <class Float>
std::array<double, 2> extremes(Queue& queue, const Tensor& floats) {
  const auto [negated_least, greatest] = reduce_floats<Float>(queue, floats, find_extremes<Float>);
  return {0 - number_of(negated_least), number_of(greatest)};  // 0 - x is never -0.
}

template <class Pixel>
DeviceBlock quantize(Queue& queue, const Tensor& floats, double gain, weft_clipping& clipping) {
  DeviceBlock block = make_device_block(floats.size() * Index{sizeof(Pixel)});
  auto* const pixels = reinterpret_cast<Pixel*>(block.get());
  const auto [worst, total] =
      floats.holds<float>()
          ? reduce_floats<float>(queue, floats, round_to_pixels<float, Pixel>, gain, pixels)
          : reduce_floats<double>(queue, floats, round_to_pixels<double, Pixel>, gain, pixels);
  clipping = {static_cast<Index>(worst), static_cast<Index>(total)};
  return block;
}

inline weft_samples samples_table_of(Queue& own) {
  weft_samples table{.self = &own};
  table.extremes = [](void* self, const weft_tensor* raw, double* least, double* greatest,
                      weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) {
      const Tensor floats(*raw);
      const std::array found =
          floats.holds<float>() ? extremes<float>(queue, floats) : extremes<double>(queue, floats);
      *least = found[0];
      *greatest = found[1];
    });
  };
  table.quantize = [](void* self, const weft_tensor* floats, double gain, std::int32_t bits,
                      void** pixels, weft_clipping* clipping, weft_error* error) {
    return on_queue(self, error, [&](Queue& queue) {
      const auto to_type = bits == 8 ? quantize<std::uint8_t> : quantize<std::uint16_t>;
      *pixels = to_type(queue, Tensor(*floats), gain, *clipping).release();
    });
  };
  table.release = [](void* /*self*/, void* pixels) { succeeds(GPU(Free)(pixels)); };
  return table;
}

}  // namespace weft::gpu
