// Puts an environment's last few observations into the rows that an agent takes.
#pragma once

#include <weft/sdk/environment.hpp>

namespace weft::ppo {

/// A kernel over (byte of a frame, environment). It pushes a frame onto each stack, where the
/// oldest lies first. An episode's first frame fills the stack.
struct PushFrames {
  static constexpr bool baseline_only = true;

  const std::byte *frames, *final_frames;
  std::byte *stacks, *final_stacks;
  Index frame_bytes, depth;
  Index row_bytes;  ///< From one environment's stack to the next.
  const std::uint8_t* truncated;
  const std::uint8_t* begins;  ///< Where it is 1, or if it is null, an episode begins.

  WEFT_KERNEL void operator()(Index byte, Index i, Index /*plane*/) const {
    const Index last = (depth - 1) * frame_bytes;
    std::byte* const stack = stacks + i * row_bytes + byte;
    if (truncated[i] != 0) {
      std::byte* const final_stack = final_stacks + i * row_bytes + byte;
      WEFT_ROLLED
      for (Index at = 0; at < last; at += frame_bytes) final_stack[at] = stack[at + frame_bytes];
      final_stack[last] = final_frames[i * frame_bytes + byte];
    }
    const std::byte shown = frames[i * frame_bytes + byte];
    const bool is_first = begins == nullptr || begins[i] != 0;
    WEFT_ROLLED
    for (Index at = 0; at < last; at += frame_bytes)
      stack[at] = is_first ? shown : stack[at + frame_bytes];
    stack[last] = shown;
  }
};

/// A kernel over environments: flags = terminated or truncated.
struct FlagEnds {
  static constexpr bool baseline_only = true;

  const std::uint8_t *terminated, *truncated;
  std::uint8_t* flags;

  WEFT_KERNEL void operator()(Index i) const { flags[i] = terminated[i] | truncated[i]; }
};

}  // namespace weft::ppo
