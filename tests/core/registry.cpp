#include <weft/registry.hpp>

#include "check/support/process.hpp"
#include "support/checks.hpp"
#include "support/paths.hpp"

using namespace weft;
using namespace weft::test;

namespace {

std::filesystem::path test_plugin(const std::string& name) {
  return concat(paths::test_plugins + "/libbackend_", name, ".so");
}

/// omp, unless this machine has a GPU.
std::string best_built() {
  const Registry built({paths::plugins});
  for (const char* gpu : {"cuda", "hip"}) {
    if (built.find(gpu) != nullptr && built.find(gpu)->probe().usable) return gpu;
  }
  return "omp";
}

Registry with(const std::filesystem::path& extra) { return Registry({paths::plugins, extra}); }

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("a program that links the library finds the backends by itself") {
  const Registry registry;
  CHECK(registry.choose("poisson", "auto").name() == best_built());
  CHECK(registry.choose("poisson", "openmp").name() == "omp");
  CHECK(registry.choose("poisson", "gcc").name() == "serial");
  CHECK(registry.rejections().empty());
}

TEST_CASE("a faulty library is turned down with its reason, and the others work") {
  const Scratch folder;
  write_text(folder / "text.so", std::string(100, '?'));
  write_text(folder / "cut.so", read_text(test_plugin("kit")).substr(0, 20000));
  for (const auto& [library, reason] : std::vector<Registry::Rejection>{
           {folder / "text.so", "invalid ELF header"},
           {folder / "cut.so", "it is truncated, at 20000 bytes"},
           {folder / "absent.so", "No such file"},
           {test_plugin("no_symbol"), "does not export weft_plugin_entry"},
           {test_plugin("unresolved"), "weft_test_function_that_exists_nowhere"},
           {test_plugin("no_dependency"), "libweft_mislaid.so: cannot open"},
           {test_plugin("other_abi"), "built for ABI 1 and this host has ABI 2; rebuild it"},
           {test_plugin("short_table"), "has 16 bytes"},
           {test_plugin("no_step"), "lacks one of its five functions"},
           {test_plugin("half_bound"), "a minimum above its maximum"},
           {test_plugin("taken_name"), "the name 'gcc' is taken by"},
           {test_plugin("throwing"), "the licence server is asleep"},
       }) {
    const Registry registry = with(library);
    REQUIRE(registry.rejections().size() == 1);
    CHECK(registry.rejections()[0].reason == Containing{reason});
    CHECK(registry.choose("poisson", "auto").name() == best_built());
  }
}

TEST_CASE("a backend that cannot run is passed over by auto, and is an error by name") {
  const Registry registry = with(test_plugin("no_device"));
  CHECK(registry.backends().front()->name() == "abacus");  // Though its table is longer than ours.
  CHECK(registry.choose("poisson", "auto").name() == best_built());
  CHECK(message_of<Error>([&] { (void)registry.choose("poisson", "abacus"); }) ==
        Containing{"cannot run: no abacus was found"});
  CHECK(message_of<Error>([&] {
          (void)with(test_plugin("other_abi")).choose("poisson", "other_abi");
        }) == Containing{"built for ABI 1 and this host has ABI 2; rebuild it"});
}

TEST_CASE("a backend stands in for one that is absent or cannot run") {
  CHECK(with(test_plugin("buggy")).choose("hangs", "abacus").name() == "buggy");
  CHECK(
      Registry({test_plugin("no_device"), test_plugin("buggy")}).choose("hangs", "abacus").name() ==
      "buggy");
}

TEST_CASE("wrong names get the right ones") {
  const Registry registry = with(test_plugin("kit"));
  const auto refusal = [&](const char* operation, const char* backend) {
    return message_of<InputError>(
        [&] { (void)registry.create(operation, {}, {.backend = backend}); });
  };
  CHECK(refusal("poison", "auto") == Containing{"did you mean 'poisson'?"});
  CHECK(refusal("poisson", "opm") == Containing{"omp, serial, "});
  CHECK(refusal("scale", "omp") == Containing{"does not offer 'scale'"});
  CHECK_THROWS_AS((void)registry.create<Solver>("scale"), InputError);
}

TEST_CASE("a transform runs on the caller's array, and outlives its registry") {
  std::string logged;
  const Value::List balls{Options{{"radius", 2}, {"center", "0,0,10"}}, Options{{"radius", 0.5}}};
  const auto scale =
      with(test_plugin("kit"))
          .create<Transform>(
              "scale", {{"gain", 3}, {"chatty", true}, {"label", "hello"}, {"ball", balls}},
              {.log = [&](LogLevel, const std::string& message) { logged = message; }});
  CHECK(message_of<InputError>([&] { scale->apply(); }) == Containing{"'input' is required"});

  const std::vector<std::uint8_t> pixels{1, 2, 3, 4, 5, 6};
  scale->port("input") = Tensor(pixels.data(), {6});
  CHECK(message_of<InputError>([&] { scale->apply(); }) == Containing{"must be an image"});

  scale->port("input") = Tensor(pixels.data(), {2, 3});
  CHECK(scale->apply().at(0).value == 12.5);
  CHECK(scale->port("output").shape() == std::vector<Index>{2, 3});
  CHECK(scale->port("output").data<std::uint8_t>()[5] == 18);
  CHECK(logged == "hello");
}

TEST_CASE("a simulator is driven step by step") {
  const auto clock = with(test_plugin("kit")).create<Simulator>("clock", {{"ticks", 2}});
  CHECK_THROWS_AS(clock->step(), InputError);
  clock->start();
  CHECK(clock->step().fraction == 0.5);
  CHECK(clock->time() == 0.5);
  CHECK(clock->step().done);
  CHECK_THROWS_AS(clock->step(), InputError);
}

TEST_CASE("no exception crosses the C interface") {
  const auto clock = with(test_plugin("kit")).create("clock", {{"fail-at", 2}});
  CHECK(message_of<Error>([&] { clock->run(); }) == Containing{"unknown type"});
}

TEST_CASE("an operation creates another through the host") {
  const Registry registry = with(test_plugin("kit"));
  const auto wait = registry.create<Solver>("wait");
  CHECK(wait->run().metric("waited") == 3);
  CHECK(wait->converged());
  CHECK(message_of<InputError>([&] { (void)registry.create("wait", {{"environment", "clok"}}); }) ==
        Containing{"did you mean 'clock'?"});
}
