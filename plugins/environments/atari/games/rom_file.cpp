#include <environments/atari/games/rom_file.hpp>

#include <weft/spelling.hpp>

#include <environments/python.hpp>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iomanip>

namespace weft::atari {
namespace {

namespace fs = std::filesystem;

constexpr const char* how_to_get_roms =
    "`pip install ale-py` brings the ROMs, and WEFT_PYTHON may name the Python that has it; or "
    "give --rom, or set ALE_ROMS_DIR";

/// The cartridge that checks/cartridge.cpp assembles for `weft check`.
constexpr Game check_cartridge{.name = "weft_check",
                               .checksum = "44008182af0201a7",
                               .size = 2 * Rom::bank_size,
                               .banking = Banking::f8,
                               .setup = "",
                               .score = "bcd($B8, $B9, $BA)",
                               .lives = "$BB+1",
                               .start_lives = 4,
                               .over = "$A3 != 0",
                               .features = "$80; $81"};

/// MsPacman and ms_pacman are one name.
std::string folded(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (letter != '_') letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

const Game* game_named(const std::string& name) {
  const auto games = standard_games();
  const auto found =
      std::ranges::find(games, folded(name), [](const Game& game) { return folded(game.name); });
  return found != games.end() ? &*found : nullptr;
}

const Game* game_with(const std::string& checksum) {
  const auto games = standard_games();
  const auto found = std::ranges::find(games, checksum, &Game::checksum);
  if (found != games.end()) return &*found;
  return checksum == check_cartridge.checksum ? &check_cartridge : nullptr;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Asks Python, without importing the package or anything from the working directory.
std::string folder_of_ale_py(const Context& context) {
  const std::string python = environments::python_program(context);
  std::string command = "exec 2>/dev/null </dev/null; '";
  for (const char letter : python) command += letter == '\'' ? "'\\''" : std::string(1, letter);
  command +=
      "' -c \"import sys; sys.path = [p for p in sys.path if p]; import importlib.util as u; "
      "print(u.find_spec('ale_py').submodule_search_locations[0], end='/roms')\"";
  // NOLINTNEXTLINE(bugprone-command-processor): the one word that varies is quoted.
  const std::unique_ptr<FILE, int (*)(FILE*)> output(popen(command.c_str(), "re"), pclose);
  std::string folder(4096, '\0');
  folder.resize(output ? std::fread(folder.data(), 1, folder.size(), output.get()) : 0);
  return folder.substr(folder.rfind('\n') + 1);
}

[[noreturn]] void refuse_missing(const std::string& name, const std::vector<std::string>& folders) {
  const std::string where = folders.empty() ? "" : " in " + printable(join(folders, " or "));
  if (game_named(name) == nullptr && !folders.empty())
    throw InputError(concat("there is no game ", excerpt(name), where,
                            did_you_mean(name, standard_game_names())));
  throw InputError(
      concat("there is no ROM ", excerpt(name + ".bin"), where, "; ", how_to_get_roms));
}

fs::path find_rom(const std::string& given_name, const std::string& place, const Context& context) {
  std::error_code ignored;
  if (!place.empty() && !fs::is_directory(place, ignored)) return place;
  if (given_name.empty())
    throw InputError(
        "name a game, as with --id breakout or atari:breakout, or give a file as --rom");
  if (given_name.find_first_of("/.") != std::string::npos) {
    throw InputError(concat("a game has a name such as ms_pacman, and not ", excerpt(given_name),
                            "; give a file as --rom"));
  }
  const Game* game = game_named(given_name);
  const std::string name = game != nullptr ? std::string(game->name) : given_name;
  std::vector<std::string> folders;
  const auto is_in = [&](const std::string& folder) {
    if (folder.empty()) return false;
    folders.push_back(folder);
    return fs::exists(fs::path(folder) / (name + ".bin"), ignored);
  };
  if (!is_in(place) && !is_in(variable("ALE_ROMS_DIR")) && !is_in(folder_of_ale_py(context)))
    refuse_missing(name, folders);
  return fs::path(folders.back()) / (name + ".bin");
}

std::vector<Byte> read_rom(const fs::path& path) {
  constexpr std::uintmax_t largest = 8 * Rom::bank_size;
  std::error_code failure;
  const std::uintmax_t size = fs::file_size(path, failure);
  if (failure) throw InputError("it cannot be read: " + failure.message());
  if (size > largest)
    throw InputError(
        concat("it has ", size, " bytes, and the largest cartridge that Weft runs has ", largest));
  std::vector<Byte> bytes(size);
  if (!std::ifstream(path, std::ios::binary)
           .read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
    throw InputError(concat("it cannot be read: ", std::strerror(errno)));
  return bytes;
}

/// FNV-1a. A library for MD5 would have to be linked by every plugin that compiles Weft's tools.
std::string checksum_of(const std::vector<Byte>& bytes) {
  std::uint64_t sum = 0xCBF2'9CE4'8422'2325;
  for (const Byte byte : bytes) sum = (sum ^ byte) * 0x100'0000'01B3;
  return concat(std::hex, std::setfill('0'), std::setw(16), sum);
}

/// How many of these instructions the ROM holds.
int occurrences(const std::vector<Byte>& bytes,
                std::initializer_list<std::string_view> instructions) {
  const std::string_view all(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  int count = 0;
  for (const std::string_view instruction : instructions) {
    for (auto at = all.find(instruction); at != std::string_view::npos;
         at = all.find(instruction, at + 1))
      ++count;
  }
  return count;
}

/// An unknown ROM's size tells its banking, unless it has instructions that touch another kind's
/// hot spots.
Banking guess_banking(const std::vector<Byte>& bytes) {
  const std::size_t size = bytes.size();
  if (std::string_view(reinterpret_cast<const char*>(bytes.data()), size).starts_with("PK\3\4"))
    throw InputError("it is a zip file; unpack it first");
  if (size < 2048 || (size & (size - 1)) != 0) {
    throw InputError(concat("it has ", size,
                            " bytes, so it is cut short or of a kind that Weft does "
                            "not run; those that it runs have 2, 4, 8, 16 or 32 KiB"));
  }
  if (size <= Rom::bank_size) return Banking::none;
  if (size == 8192 && occurrences(bytes, {"\x8D\xE0\x1F", "\x8D\xE0\x5F", "\x8D\xE9\xFF",
                                          "\xAD\xE9\xFF", "\xAD\xED\xFF", "\xAD\xF3\xBF"}) > 0)
    return Banking::e0;
  if (occurrences(bytes, {"\x85\x3F"}) > 1)
    throw InputError("it switches banks in the way called 3F, which Weft does not run");
  if (size == 16384 &&
      occurrences(bytes, {"\xAD\xE5\xFF", "\xAD\xE7\x1F", "\x8D\xE7\xFF", "\x8D\xE7\x1F"}) > 0)
    throw InputError("it switches banks in the way called E7, which Weft does not run");
  return size == 8192 ? Banking::f8 : size == 16384 ? Banking::f6 : Banking::f4;
}

/// A Superchip hides the first 256 bytes of each bank, which then hold only a filler.
bool has_superchip(const std::vector<Byte>& bytes, Banking banking) {
  if (banking == Banking::none || banking == Banking::e0) return false;
  for (auto bank = bytes.begin(); bank != bytes.end(); bank += Rom::bank_size) {
    if (std::count(bank, bank + 256, *bank) != 256) return false;
  }
  return true;
}

RomFile identify(std::vector<Byte> bytes, const Game* expected, bool insists) {
  RomFile file{std::move(bytes), "", {}};
  file.checksum = checksum_of(file.bytes);
  const int size = static_cast<int>(file.bytes.size());
  if (const Game* game = game_with(file.checksum)) {
    if (insists && expected != nullptr && game != expected)
      throw InputError(concat("it is the game ", game->name, ", and not ", expected->name));
    file.game = *game;
    return file;
  }
  if (expected != nullptr && size < expected->size)
    throw InputError(concat("it is cut short: it has ", size, " bytes, and ", expected->name,
                            " has ", expected->size));
  file.game = {.size = size, .banking = guess_banking(file.bytes), .setup = ""};
  file.has_ram = has_superchip(file.bytes, file.game.banking);
  Cartridge cartridge;
  cartridge.reset(file.rom());
  if (!has_bit(file.bytes[cartridge.offset_of(0xFFFD)], 4))
    throw InputError(
        "its start address is outside the cartridge, so it is damaged or no Atari 2600 program");
  return file;
}

}  // namespace

RomFile load_rom(const std::string& name, const std::string& place, const Context& context) {
  const fs::path path = find_rom(name, place, context);
  const std::string label = "the ROM " + excerpt(path.string(), 400);
  RomFile file = prefixing_errors(label + ": ", [&] {
    return identify(read_rom(path), game_named(name.empty() ? path.stem().string() : name),
                    !name.empty());
  });
  if (file.game.name.empty()) {
    context.warn(concat(label, " is none of the 57 that Weft knows (its checksum is ",
                        file.checksum,
                        "), so it runs with a joystick, and with no score, lives or end"));
  }
  return file;
}

}  // namespace weft::atari
