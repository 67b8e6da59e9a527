#include <environments/atari/options.hpp>

namespace weft::atari {
namespace {

template <class Derived>
void declare_ports(Schema<Derived>& schema) {
  using Own = AtariArguments;
  schema.input("start-from", &Own::start_from, PortKind::arrays, "a saved state to go on from")
      .optional();
  schema.output("state", &Own::state, PortKind::arrays,
                "the state of every console, for --start-from");
  schema.output("ram", &Own::ram, PortKind::array, "the 128 bytes of each console");
  schema.output("lives", &Own::lives, PortKind::array, "the lives that are left in each game");
  schema.output("frames", &Own::frames, PortKind::array,
                "each console's frames in this episode, and in all");
}

template <class Derived>
void declare_options(Schema<Derived>& schema) {
  using Own = AtariArguments;
  schema.option("id", &Own::id, "the game, such as breakout or ms_pacman")
      .suggest(standard_game_names());
  schema.option("rom", &Own::rom,
                "a ROM, or a folder of them; if not given, ALE_ROMS_DIR and then Python's ale_py");
  EnvironmentArguments::describe(schema);
  EnvironmentArguments::declare_autoreset(schema);
  schema
      .option("observation", &Own::observation,
              "frames in grey or in colour, the RAM, or for pong the places of the ball and the "
              "paddles")
      .choices({"grey", "rgb", "ram", "state"});
  schema
      .option("screen-size", &Own::screen_size,
              "a frame's side; if not given, 84 for grey, and the whole 210x160 for rgb")
      .range(1, screen_columns);
  schema
      .option("frame-stack", &Own::frame_stack,
              "the frames in an observation; if not given, 4 for grey and 1 for rgb")
      .range(1, 64);
  schema.option("max-pool", &Own::max_pool,
                "show the maximum of a step's last two frames; if not given, only for grey");
  schema.option("frame-skip", &Own::frame_skip, "the frames in a step").range(1, 1000);
  schema
      .option("sticky-actions", &Own::sticky_actions,
              "the chance that a frame repeats the action of the frame before")
      .range(0, 1);
  schema
      .option("noop-max", &Own::noop_max,
              "an episode begins with fewer than this many frames of no action")
      .range(0, 1000);
  schema.option("fire-on-reset", &Own::fire_on_reset,
                "an episode begins with a frame of FIRE, if the game has that action");
  schema
      .option("fire-after", &Own::fire_after,
              "after this many frames with no FIRE and no reward, a step takes FIRE in place of "
              "its action; 0 for never")
      .range(0, 1e9);
  schema
      .option("life-loss", &Own::life_loss,
              "what a lost life does: nothing, end the episode while the game goes on, or also "
              "begin a new game")
      .choices({"ignore", "terminate", "reset"});
  schema.option("clip-rewards", &Own::clip_rewards, "keep a step's reward within -1 and 1");
  schema.option("full-action-space", &Own::full_action_space,
                "all 18 actions, and not only those that the game heeds");
  schema.option("max-frames", &Own::max_frames, "the frames after which an episode is truncated")
      .range(1, 1e9);
  schema
      .option(
          "start-states", &Own::start_states,
          "the number of cached states that episodes begin from; 0 runs each reset, as ALE does")
      .range(0, 1000);
  schema
      .option("consoles-per-warp", &Own::consoles_per_warp,
              "how many consoles share a warp of a GPU; 0 chooses by the size of the batch")
      .range(0, most_consoles_per_warp);
}

}  // namespace

void AtariArguments::describe(Schema<AtariArguments>& schema) {
  declare_options(schema);
  declare_ports(schema);
}

void VectorEnvArguments::describe(Schema<VectorEnvArguments>& schema) {
  using Own = AtariArguments;
  declare_options(schema);
  declare_ports(schema);
  schema.input("commands", &Own::commands, PortKind::array,
               "uint8: 0 steps a console, 1 lets it wait, 2 resets it and 3 loads it anew");
  schema.input("seeds", &Own::seeds, PortKind::array,
               "uint32: the seed of a console that is loaded");
  schema.input("turns", &Own::turns, PortKind::array,
               "int32: how far an action turns a paddle in a frame");
  schema.option("screen-shape", &Own::screen_shape, "a frame's rows and columns")
      .range(1, screen_rows);
}

Protocol AtariArguments::protocol() const {
  const bool is_grey = observation == Observation::grey;
  if (observation > Observation::rgb && (screen_size || frame_stack || max_pool))
    throw InputError(
        "--screen-size, --frame-stack and --max-pool need the observation grey or rgb");
  if (frame_shape()[1] > screen_columns)
    throw InputError(concat("a frame can have at most ", screen_columns, " columns"));
  const bool pools_frames = max_pool.value_or(is_grey) && frame_skip > 1;
  return {.observation = observation,
          .frame_skip = frame_skip,
          .frame_stack = frame_stack.value_or(is_grey ? 4 : 1),
          .noop_max = noop_max,
          .max_frames = max_frames,
          .fire_after = fire_after,
          .stickiness =
              static_cast<std::uint64_t>(std::ceil(static_cast<float>(sticky_actions) * 0x1p32)),
          .life_loss = life_loss,
          .pools_frames = pools_frames,
          .fires_on_reset = fire_on_reset,
          .clips_rewards = clip_rewards,
          .hides_last_frame = pools_frames || commands,
          .resets_in_next_step = autoreset == Autoreset::next_step};
}

std::array<int, 2> AtariArguments::frame_shape() const {
  if (screen_shape) return *screen_shape;
  if (observation == Observation::rgb && !screen_size) return {screen_rows, screen_columns};
  return {screen_size.value_or(84), screen_size.value_or(84)};
}

double AtariArguments::core_seconds() const {
  constexpr double frame_seconds = 30e-6, steps_without_end = 1e5;
  if (environments < least_consoles_for_gpu) return 0;
  return frame_seconds * frame_skip * static_cast<double>(environments) *
         (steps > 0 ? static_cast<double>(steps) : steps_without_end);
}

}  // namespace weft::atari
