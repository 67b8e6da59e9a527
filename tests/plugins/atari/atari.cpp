// ROM files, consoles that stop, saved states, and what a step asks of a GPU.
#include <environments/atari/games/rules.hpp>

#include <random>

#include <environments/atari/batch/mersenne_twister.hpp>

#include "environments/atari/checks/record.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// The command, where neither ALE_ROMS_DIR nor a Python leads to any ROM.
Outcome run_atari(const Scratch& folder, const std::string& line, const Words& environment = {}) {
  return Process(Words{paths::build + "/bin/weft", "atari"} + words(line), folder.path(),
                 Words{"ALE_ROMS_DIR=", "WEFT_PYTHON=false"} + environment)
      .wait(100);
}

/// A ROM of 2K that starts with the code.
std::string rom_with(const std::string& code) {
  std::string bytes = code;
  bytes.resize(2044);
  return bytes + std::string("\0\xF0\0\xF0", 4);
}

int evaluated(const char* text, atari::Tally tally = {}) {
  atari::Ram ram{0x12, 0x34, 0xFE};
  return atari::Formula::parse(text).evaluate(ram, tally);
}

}  // namespace

TEST_SUITE_BEGIN("consoles");

TEST_CASE("formulas have Python's precedence, and their own functions") {
  CHECK(evaluated("2+3*4-1-1") == 12);
  CHECK(evaluated("-(6*$80+1)") == -109);
  CHECK(evaluated("$81&7 == 4 and 0 or 5 >= 5") == 1);
  CHECK(evaluated("($81 >> 3)+1") == 7);
  CHECK(evaluated("100*bcd($80, $81)") == 123400);
  CHECK(evaluated("num(hi($80), z(10), lo($81), gl(0x80), gl(24), gr(72), gr(73))") == 1040390);
  CHECK(evaluated("signed($82)*ones($82)") == -14);
  CHECK(evaluated("if(d < 0, d+100, d)+L", {.score_change = -1, .lives = 3}) == 102);
  CHECK(evaluated("max(abs(-3), min(2, old($81)))", {.old_ram = {0, 9}}) == 3);
  CHECK(evaluated("seen(0)+over", {.is_over = true, .has_seen = true}) == 2);
  for (const char* wrong : {"", "1+", "lo(1, 2)", "1 2", "(1", "score"})
    CHECK(message_of<Error>([&] { evaluated(wrong); }) == Containing{"is wrong at"});
}

TEST_CASE("the random numbers are those of std::mt19937") {
  atari::MersenneTwister own{};
  own.seed(77);
  std::mt19937 standard(77);
  int differences = 0;
  for (int i = 0; i < 2000; ++i) differences += own.draw() != standard() ? 1 : 0;
  CHECK(differences == 0);
}

TEST_CASE("a ROM is looked for in --rom, and then in ALE_ROMS_DIR") {
  const Scratch folder;
  const CheckCartridge cartridge;
  for (const char* name : {"first", "second"}) std::filesystem::create_directory(folder / name);
  write_text(folder / "second/mine.bin", read_text(cartridge.path()));
  const std::string line = "--id mine --rom first --start-states 1 --lives lives.npy";
  CHECK(run_atari(folder, line, {"ALE_ROMS_DIR=second"}).status == 0);
  write_text(folder / "first/mine.bin", "cut");
  CHECK(run_atari(folder, line, {"ALE_ROMS_DIR=second"}).err == Containing{"first/mine.bin"});
}

TEST_CASE("a ROM that cannot be run is refused with the cause") {
  const Scratch folder;
  const std::string whole = read_text(CheckCartridge().path());
  write_text(folder / "short.bin", whole.substr(0, 5000));
  write_text(folder / "hero.bin", whole.substr(0, 4096));
  write_text(folder / "empty.bin", "");
  write_text(folder / "large.bin", std::string(65536, 'x'));
  write_text(folder / "text.bin", std::string(4096, 'a'));
  write_text(folder / "packed.bin", "PK\3\4" + whole);
  write_text(folder / "tiger.bin", "\x85\x3F\x85\x3F" + whole.substr(4));
  write_text(folder / "good.bin", whole);
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "name a game"},
           {"--id pong", "pip install ale-py"},
           {"--id pnog --rom .", "did you mean 'pong'"},
           {"--id ../pong", "give a file as --rom"},
           {"--rom absent.bin", "No such file"},
           {"--rom /dev/zero", "cannot be read"},
           {"--rom short.bin", "5000 bytes, so it is cut short"},
           {"--rom hero.bin", "it has 4096 bytes, and hero has 8192"},
           {"--rom empty.bin", "0 bytes"},
           {"--rom large.bin", "the largest cartridge"},
           {"--rom text.bin", "no Atari 2600 program"},
           {"--rom packed.bin", "unpack it"},
           {"--rom tiger.bin", "3F"},
           {"--rom good.bin --id pong", "and not pong"},
           {"--rom good.bin --observation ram --frame-stack 2",
            "need the observation grey or rgb"}}) {
    CAPTURE(line);
    const Outcome outcome = run_atari(folder, line + " --ram ram.npy");
    CHECK(outcome.status == 2);
    CHECK(outcome.err == Containing{cause});
  }
}

TEST_CASE("an unknown ROM runs without a score, and a console that stops ends only its episode") {
  const Scratch folder;
  // Each waits for FIRE, in frames that end by their length, and then goes wrong.
  const std::string until_fire("\x85\x02\x24\x0C\x30\xFA", 6);
  for (const auto& [code, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\x02", "has jammed"},
           {"\x9B", "unstable opcode"},
           {"\x4C\x06\xF0", "stopped ending its frames"}}) {
    CAPTURE(cause);
    write_text(folder / "odd.bin", rom_with(until_fire + code));
    std::string warnings;
    const Runner runner{
        {.backend = "omp", .log = [&](LogLevel, const std::string& text) { warnings += text; }}};
    Games games(runner, "atari", 2,
                {{"rom", (folder / "odd.bin").string()},
                 {"start-states", 1},
                 {"frame-skip", 40},
                 {"sticky-actions", 0}});
    CHECK(warnings == Containing{"no score"});
    games.actions = {1, 0};
    games.step();
    CHECK(games.has("truncated", 0));
    CHECK_FALSE(games.has_ended(1));
    CHECK(games.of("rewards", 0)[0] == 0);
    CHECK(warnings == Containing{cause});
    games.actions = {0, 0};
    games.step();
    CHECK_FALSE(games.has_ended(0));
  }
}

TEST_CASE("the pinned state of version 1 goes on as the run that saved it") {
  const Scratch folder;
  const CheckCartridge cartridge;
  const std::string game = "--rom " + cartridge.path() + " --start-states 1 --screen-size 21 ";
  REQUIRE(run_atari(folder, game + "--steps 30 --state whole.npz").status == 0);
  const std::string pinned = paths::source + "/tests/data/atari/state.npz";
  REQUIRE(run_atari(folder, game + "--steps 25 --state parts.npz --start-from " + pinned).status ==
          0);
  CHECK(bool(read_text(folder / "whole.npz") == read_text(folder / "parts.npz")));

  const Outcome other_size =
      run_atari(folder, game + "--frame-stack 2 --ram ram.npy --start-from " + pinned);
  CHECK(other_size.status == 2);
  CHECK(other_size.err == Containing{"these options need uint8 1x2x21x21"});
}

TEST_CASE("a saved state with any number at an extreme is refused, or runs") {
  const CheckCartridge cartridge;
  const Options options = cartridge.options({{"frame-skip", 1}, {"screen-size", 1}});
  Games first({}, "atari", 1, options);
  Games second({}, "atari", 1, options);
  const Data& state = first.published("state");
  const Tensor numbers = state.array("consoles");
  int refused = 0, taken = 0;
  for (Index i = 128; i < numbers.size(); ++i) {
    std::int64_t& number = numbers.data<std::int64_t>()[i];
    const std::int64_t good = number;
    for (const std::int64_t extreme : {-1, 1 << 28}) {
      number = extreme;
      try {
        second.start_from(state);
        second.step();
        ++taken;
      } catch (const InputError&) {
        ++refused;
      }
    }
    number = good;
  }
  CHECK(refused > 600);
  CHECK(taken > 10);
}

TEST_CASE("its results depend neither on the ranks nor on an earlier run") {
  const Scratch folder;
  const CheckCartridge cartridge;
  write_text(folder / "job.toml",
             concat("operation = 'atari'\nrom = '", cartridge.path(),
                    "'\nstart-states = 1\nscreen-size = 8\nframe-skip = 1\nmax-frames = 12\n"));
  const std::string line = "/bin/weft check atari --config job.toml --only ranks --only second";
  const Outcome outcome = Process(words(paths::build + line), folder.path()).wait();
  CHECK(outcome.out == Containing{"2 passed, 0 failed"});
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("emulated");

TEST_CASE("on a GPU, a step is one launch, and the host waits only for its own copies") {
  const Registry backends({paths::emulated, paths::plugins});
  const CheckCartridge cartridge;
  const auto games = backends.create(
      "atari", cartridge.options({{"environments", 2}, {"steps", 0}}), {.backend = "emulated"});
  games->start();
  games->step();
  const DeviceUsage before = games->device_usage();
  games->step();
  const auto added = [&](const char* count) {
    return games->device_usage().metric(count) - before.metric(count);
  };
  CHECK(added("kernels") == 8);
  CHECK(added("launches") == 1);
  CHECK(added("waits") == 1);
}

TEST_SUITE_END();
TEST_SUITE_BEGIN("ale");

TEST_CASE("ale-py gives the checksum that `weft check` expects") {
  const Scratch folder;
  write_text(folder / "seaquest.bin", read_text(CheckCartridge().path()));
  const Outcome outcome =
      Process({std::getenv("WEFT_PYTHON"), paths::source + "/tests/plugins/atari/ale_checksum.py",
               "seaquest.bin"},
              folder.path())
          .wait();
  CHECK(outcome.out == concat(ale_checksum, '\n'));
}
