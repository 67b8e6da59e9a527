// The configs that ship, configs as people save them, and what follows from the declared options.
#include <set>

#include "environments/atari/checks/cartridge.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// The flags that make a config's run short, and what it then writes.
std::pair<std::string, std::string> briefly(const std::string& text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  if (has("[sweep]") && !has("[bench]"))
    return {"run -o study --total-steps 1 --environments 2 --hidden 2 --seed 1", "study/sweep.csv"};
  if (has("[sweep]")) {
    return {concat("bench -o sweep --repeat 1 --set bench.warm-up=0 ",
                   has("\"ppo\"") ? "--total-steps 1 --hidden 2" : "-i noise:256x256"),
            "sweep.svg"};
  }
  if (has("[[step]]")) {
    const std::size_t name = text.find('"', text.rfind("name = ")) + 1;
    const std::string last_step = text.substr(name, text.find('"', name) - name);
    return {concat("run --set ", last_step, ".output=picture.png"), "picture.png"};
  }
  if (has(".mp4\"")) return {"run -o clip.avi", "clip.avi"};
  if (has("{name}")) return {"run -o batch/{name}.png", "batch/cat.png"};
  if (has("\"flip\""))
    return {"run -o bake --frames 1 --preview-width 64", "bake/preview_0001.png"};
  if (has("\"ppo\""))
    return {"run -o trained --total-steps 1 --environments 2 --batch-size 32",
            "trained/policy.safetensors"};
  if (has("\"play\""))
    return {"run -p trained/policy.safetensors --episodes 1 --video game.apng", "game.apng"};
  return {"run -o picture.png", "picture.png"};
}

}  // namespace

TEST_SUITE_BEGIN("configs");

// The sanitizers see the same code in the tools' own tests, on smaller input.
TEST_CASE_FIXTURE(CommandFixture, "every config in configs/ runs" * doctest::skip(is_sanitized)) {
  // In the demo's order, since one plays what another has trained.
  const std::set<std::filesystem::path> entries(
      std::filesystem::recursive_directory_iterator(paths::source + "/configs"), {});
  const CheckCartridge cartridge;
  const bool has_video_codec =
      std::filesystem::exists(paths::plugins + "/formats/libweft_avformat.so");
  int count = 0;
  for (const std::filesystem::path& config : entries) {
    if (config.extension() != ".toml") continue;
    const std::string text = read_text(config);
    if (text.find(".mp4\"") != std::string::npos && !has_video_codec) continue;
    auto [line, output] = briefly(text);
    if (text.find("\"atari:") != std::string::npos)  // Weft's own cartridge stands in for the ROM.
      line += " -e atari --environment-options start-states=1,rom=" + cartridge.path();
    std::filesystem::remove_all(folder / *std::filesystem::path(output).begin());
    const Outcome outcome = call(line, {config.string()});
    INFO(config, "\n", outcome.err, outcome.out);
    CHECK(outcome.status == 0);
    CHECK(std::filesystem::exists(folder / output));
    ++count;
  }
  CHECK(count > 15);
}

TEST_CASE_FIXTURE(CommandFixture, "a config gives the clean one's result however it was saved") {
  const auto result_of = [&](const std::string& text) {
    write_text(folder / "задание 1/作业.toml", text);
    std::filesystem::remove(folder / "задание 1/o ü.png");
    succeed("run", {"задание 1/作业.toml"});
    return read_text(folder / "задание 1/o ü.png");
  };
  std::filesystem::create_directory(folder / "задание 1");
  const std::string clean = result_of(
      "operation = 'denoise'\ninput = '../s.png'\noutput = 'o ü.png'\nsigma = 9.0\nlevels = 2\n");
  CHECK((result_of("\xEF\xBB\xBF# A title\r\n\r\noperation=\"denoise\"\r\n\tinput = '../s.png' "
                   "\r\noutput = 'o ü.png'\r\nsigma = 9\r\nlevels = 2.0") == clean));
  const std::string western =
      "operation = 'denoise'\ninput = '../s.png'\noutput = 'o \xFC.png'\nsigma = 9\nlevels = 2";
  std::string utf16 = "\xFF\xFE";
  for (const char letter : western) utf16 += {letter, '\0'};
  CHECK((result_of(western) == clean));
  CHECK((result_of(utf16) == clean));
  for (const char* line : {"sigma = 9,5", "sigma = '9,5'", "sigma = 9;", "A title"}) {
    write_text(folder / "job.toml",
               concat("operation = 'denoise'\ninput = 's.png'\noutput = 'o.png'\n", line, '\n'));
    CHECK(refusal("run job.toml") == Containing{"job.toml:4:"});
  }
}

TEST_CASE_FIXTURE(CommandFixture, "a config that is too large or too deep is refused") {
  CHECK(refusal("run /dev/zero") == Containing{"larger than the 4 MiB"});
  std::string dotted;
  for (int i = 0; i < 200'000; ++i) dotted += "'a,'.";
  for (const std::string& text : {dotted + "a = 1", "a = " + std::string(100'000, '['),
                                  "a = ['''\n''', {" + dotted + "a = 1}]"}) {
    write_text(folder / "job.toml", text);
    CHECK(refusal("run job.toml") == Containing{"more than 32 levels deep"});
  }
}

TEST_CASE_FIXTURE(CommandFixture, "docs/options.md is what `weft list --markdown` prints") {
  CHECK((succeed("list --markdown") == read_text(paths::source + "/docs/options.md")));
}

TEST_CASE_FIXTURE(CommandFixture,
                  "the shell is offered operations, flags and choices, a plugin's too") {
  CHECK(succeed("complete d") == "denoise\ndoctor\ndtcwt\ndwt\n");
  CHECK(succeed("complete flip --no") == "--no-slip\n");
  CHECK(succeed("complete flip --transfer", {""}) == "apic\nflip\n");
  CHECK(succeed("complete dwt -b se") == "serial\n");
  CHECK(succeed("complete dwt -i", {""}) == "");
  CHECK(succeed("complete scale --plugin", {kit_plugin, "--ga"}) == "--gain\n");
  CHECK(succeed("complete run " + paths::source + "/configs/drop.toml --vis") == "--viscosity\n");
  CHECK(succeed("complete run missing.toml --") == "");
  const std::string script =
      concat("source " + paths::source +
                 "/apps/weft/completion.bash; COMP_WORDS=(weft poi); COMP_CWORD=1; _weft ",
             program, "; echo ${COMPREPLY[@]}");
  CHECK(Process({"bash", "-c", script}, folder.path()).wait().out == "poisson\n");
}
