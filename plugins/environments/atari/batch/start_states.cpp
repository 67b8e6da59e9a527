#include <environments/atari/batch/start_states.hpp>

namespace weft::atari {

StartStates::StartStates(const Interpreter& cpu, const Rom& rom, const Rules& rules,
                         const Protocol& protocol, int count)
    : states(count), pictures(count * Screen::bytes) {
  constexpr int frames_between_resets = 5;  // Some games change their random numbers only in play.
  if (count == 0) return;
  State state;
  Generators generators{};
  generators.seed(0);
  Screen screen;
  Gameplay<Interpreter> gameplay{cpu, rom, rules, 0, state, generators, screen};
  gameplay.load();
  const std::int64_t frames_of_loading = state.total_frames;

  std::vector<SpanLog> logs(Screen::log_count);
  for (int k = 0; k < count; ++k) {
    screen = {&pictures[k * Screen::bytes], logs.data()};
    state.total_frames = frames_of_loading;
    gameplay.reset();
    gameplay.wait_at_start(k * protocol.noop_max / count, protocol.fires_on_reset);
    for (int row = 0; row < screen_rows; ++row) screen.draw_pending(row);
    states[k] = state;
    gameplay.stickiness = protocol.stickiness;
    gameplay.wait_at_start(frames_between_resets, true);
  }
}

}  // namespace weft::atari
