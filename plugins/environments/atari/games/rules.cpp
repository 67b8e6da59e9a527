#include <environments/atari/games/rules.hpp>

#include <weft/error.hpp>

#include <algorithm>
#include <sstream>
#include <vector>

namespace weft::atari {
namespace {

Byte keys_named(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, Byte>, 8> names{{{"UP", up},
                                                                    {"DOWN", down},
                                                                    {"LEFT", left},
                                                                    {"RIGHT", right},
                                                                    {"FIRE", fire},
                                                                    {"RESET", reset_switch},
                                                                    {"SELECT", select_switch},
                                                                    {"~", Rules::sticky}}};
  Byte keys = 0;
  for (const auto& [part, key] : names) keys |= name.find(part) != std::string_view::npos ? key : 0;
  return keys;
}

/// The keys for each frame of a script, as Game describes it.
std::vector<Byte> keys_in(const std::string& script) {
  std::vector<Byte> frames;
  const auto repeat_from = [&](std::size_t first, const std::string& suffix) {
    const std::size_t star = suffix.find('*');
    const std::vector<Byte> once(frames.begin() + static_cast<Index>(first), frames.end());
    for (int times = star == std::string::npos ? 1 : std::stoi(suffix.substr(star + 1)); times > 1;
         --times)
      frames.insert(frames.end(), once.begin(), once.end());
  };
  std::istringstream words(script);
  std::size_t group = 0;
  for (std::string word; words >> word;) {
    if (word.starts_with('(')) group = frames.size();
    frames.push_back(keys_named(word));
    repeat_from(word.find(')') != std::string::npos ? group : frames.size() - 1, word);
  }
  return frames;
}

}  // namespace

Rules::Rules(const Game& game, bool has_all_actions)
    : controller(game.controller),
      first_line(game.first_line),
      start_lives(game.start_lives),
      allows_hmove_blank(game.allows_hmove_blank),
      power_on_switches(game.power_on_switches),
      menu_cursor(game.menu_cursor),
      score(Formula::parse(game.score)),
      reward(Formula::parse(game.reward)),
      lives(Formula::parse(game.lives)),
      over(Formula::parse(game.over)) {
  const auto add_action = [&](Byte keys) {
    if (game.ignores_fire && (keys & fire) != 0) return;
    action_keys.at(action_count++) = keys;
    has_fire = has_fire || keys == fire;
  };
  std::istringstream numbers{std::string(has_all_actions ? "" : game.actions)};
  for (int number = 0; numbers >> number;) add_action(keys_of_actions.at(number));
  if (action_count == 0) std::ranges::for_each(keys_of_actions, add_action);

  for (const Byte keys : keys_in(concat("NOOP*60 RESET*4 ", game.setup, " RESET*4 ", game.start)))
    reset_keys.at(reset_frames++) = keys;

  std::istringstream formulas{std::string(game.features)};
  for (std::string formula; std::getline(formulas, formula, ';');)
    features.at(feature_count++) = Formula::parse(formula);
}

}  // namespace weft::atari
