// A batch of consoles in an executor's memory, and the protocol that they are played by.
#pragma once

#include <weft/sdk/environment.hpp>

#include <environments/atari/batch/gameplay.hpp>
#include <environments/atari/screen/palette.hpp>
#include <environments/atari/screen/resize.hpp>

namespace weft::atari {

inline constexpr int most_consoles_per_warp = 32;

enum class Observation : Byte { grey, rgb, ram, state };

/// What the loss of a life does: nothing, end the episode but not the game, or end both.
enum class LifeLoss : Byte { ignore, terminate, reset };

/// What `_atari` may ask of a console in a step.
enum class Command : Byte { step, wait, reset, load };

struct Protocol {
  Observation observation;
  int frame_skip, frame_stack, noop_max, max_frames;
  int fire_after;            ///< The idle frames after which FIRE is pressed; 0 for never.
  std::uint64_t stickiness;  ///< As in Gameplay.
  LifeLoss life_loss;
  bool pools_frames, fires_on_reset, clips_rewards;
  /// Whether the frame that ends an episode is left out of the observation.
  bool hides_last_frame;
  bool resets_in_next_step;

  [[nodiscard]] WEFT_KERNEL bool shows_pixels() const { return observation <= Observation::rgb; }
  [[nodiscard]] WEFT_KERNEL int channels() const { return observation == Observation::rgb ? 3 : 1; }
};

/// Which frames make the pooled frame, from which the observation is resized.
enum class Pooling : Byte {
  keep,          ///< It stays as it is.
  last,          ///< The last frame.
  last_two,      ///< The maximum of the last two.
  add_previous,  ///< The maximum of itself and the frame before last.
};

/// What a console's frames leave for the kernels that draw and observe them.
struct Update {
  Screen screen;
  bool is_due = false;  ///< If not, the observation stays.
  Pooling pooling = Pooling::keep;
  bool is_first = false;  ///< Of an episode. The older frames of the stack are then black.
  bool is_final = false;  ///< The observation goes into the final observations too.
  bool delays_reset = false;
  const Byte* start_pictures = nullptr;  ///< If set, they replace the screen's.
};

/// The arrays have a row for each console, unless they are marked as shared.
struct Consoles {
  Batch batch;
  Protocol protocol;
  Rom rom;
  const Rules* rules;  ///< Shared.
  std::uint32_t first_seed;

  State* states;
  Generators* generators;
  Update* updates;
  Fault* faults;   ///< The last that has stopped an episode.
  Byte* pictures;  ///< Null if nothing is drawn.
  Byte* pooled;    ///< A whole screen for each channel.

  // The rest of these are shared.
  const Shades* shades;  ///< For each channel.
  Resizing resizing;
  int start_count;  ///< The number of cached start states. With 0, the consoles run their resets.
  const State* start_states;
  const Byte* start_pictures;

  // These are null, except in `_atari`.
  Command* commands;
  std::uint32_t* seeds;  ///< For the command `load`.
  int* turns;            ///< How far LEFT or RIGHT turns a paddle in a frame.

  /// The bytes of one frame of an observation, and of its whole stack of frames.
  [[nodiscard]] WEFT_KERNEL Index frame_bytes() const {
    return Index{protocol.channels()} * resizing.pixels();
  }
  [[nodiscard]] WEFT_KERNEL Index stack_bytes() const {
    return frame_bytes() * protocol.frame_stack;
  }

  [[nodiscard]] WEFT_KERNEL Byte* pooled_of(Index i, int channel) const {
    return pooled + (i * protocol.channels() + channel) * screen_pixels;
  }
};

}  // namespace weft::atari
