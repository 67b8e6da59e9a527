#include <environments/atari/batch/start_states.hpp>

namespace weft::atari {

StartStates::StartStates(const Interpreter& cpu, const Rom& rom, const Rules& rules,
                         const Protocol& protocol, int count)
    : states(count), pictures(count * Screen::bytes) {
  if (count == 0) return;
  State loaded;
  Generators generators{};
  generators.seed(0);
  Screen unseen;
  Session<Interpreter>{cpu, rom, rules, 0, loaded, generators, unseen}.load();

  std::vector<SpanLog> logs(Screen::log_count);
  for (int k = 0; k < count; ++k) {
    Screen screen{&pictures[k * Screen::bytes], logs.data()};
    Session<Interpreter> session{cpu, rom, rules, 0, states[k] = loaded, generators, screen};
    session.reset();
    session.wait_at_start(k * protocol.noop_max / count, protocol.fires_on_reset);
    for (int row = 0; row < screen_rows; ++row) screen.draw_pending(row);
  }
}

}  // namespace weft::atari
