// Weft inside a program that runs for a long time, and on several threads.
#include <malloc.h>
#include <sys/time.h>
#include <csignal>
#include <future>

#include "check/support/process.hpp"
#include "flip/checks/simulation.hpp"
#include "poisson/checks/masks.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Creates one of the tools, runs it, and returns what it gives.
Array run_tool(int tool, int threads) {
  std::array<float, 24 * 20> picture{};
  for (std::size_t i = 0; i < picture.size(); ++i) picture[i] = static_cast<float>(i * i % 17) / 17;
  const Tensor image(picture.data(), {24, 20});
  const std::array<std::pair<const char*, Options>, 4> jobs{
      {{"poisson", {{"at", "1,1"}}},
       {"denoise", {{"levels", 1}}},
       {"flip",
        {{"resolution", "6,6,6"}, {"frames", 1}, {"liquid", box({0, 0, 0}, {0.4, 0.4, 1})}}},
       {"ppo",
        {{"environment", "cartpole"},
         {"environments", 4},
         {"rollout-steps", 4},
         {"total-steps", 16},
         {"hidden", 8}}}}};
  const auto operation = registry().create(jobs[tool].first, jobs[tool].second,
                                           {.backend = "omp", .threads = threads});
  for (const char* port : {"input", "target"}) {
    if (operation->has_port(port)) operation->port(port) = image;
  }
  if (operation->has_port("source"))
    operation->port("source") = image.slice(0, 2, 20).slice(1, 3, 16);
  for (const char* port : {"particles", "policy"}) {
    if (operation->has_port(port)) operation->data(port).is_wanted = true;
  }
  operation->run();
  return Array(tool == 3 ? operation->data("policy").array("policy.0.weight")
                         : operation->port(tool == 2 ? "particles" : "output"));
}

/// glibc counts the small blocks that it caches for a thread as in use. Full, the cache counts the
/// same each time.
void fill_allocator_cache() {
  for (std::size_t bytes = 24; bytes <= 1032; bytes += 16) {
    const std::vector blocks(32, std::vector<char>(bytes));
  }
}

/// Bytes on the heap, mappings, open files and threads.
std::array<Index, 4> resources() {
  const auto count_in = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  fill_allocator_cache();
  const struct mallinfo2 heap = mallinfo2();
  return {static_cast<Index>(heap.uordblks + heap.hblkhd),
          std::ranges::count(read_text("/proc/self/maps"), '\n'), count_in("/proc/self/fd"),
          count_in("/proc/self/task")};
}

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("an output that was not made is an error, and says how to get it") {
  const auto flip = registry().create(
      "flip", {{"resolution", "6,6,6"}, {"frames", 0}, {"liquid", box({0, 0, 0}, {0.4, 0.4, 1})}});
  const auto fault_of = [&](const char* port) {
    return message_of<InputError>([&] { flip->port(port); });
  };
  CHECK(fault_of("particles") == Containing{"call run()"});
  flip->data("mesh").is_wanted = flip->data("diffuse").is_wanted = true;
  flip->run();
  CHECK(fault_of("particles") == Containing{"set data(\"particles\").is_wanted"});
  CHECK(fault_of("diffuse") == Containing{"this run, with its options, has none"});
  CHECK(fault_of("mesh") == Containing{"holds named arrays"});
  CHECK_FALSE(flip->data("checkpoint"));
  CHECK_THROWS_AS((void)flip->data("checkpoint").array("x"), InputError);

  // publish() follows what is wanted now, and leaves nothing of an earlier frame.
  flip->data("particles").is_wanted = true;
  flip->data("mesh").is_wanted = false;
  flip->publish();
  CHECK(flip->port("particles").shape() == std::vector<Index>{128, 6});
  CHECK_THROWS_AS((void)flip->data("mesh").array("vertices"), InputError);

  // Taken for an input that is left out, it would start the bake again.
  flip->data("resume-from") = flip->data("checkpoint");
  CHECK(message_of<InputError>([&] { flip->start(); }) == Containing{"'checkpoint' was not made"});
}

TEST_CASE("two threads run operations at once, and get what one would") {
  std::vector<Array> expected(4);
  for (int tool = 0; tool < 4; ++tool) expected[tool] = run_tool(tool, 2);
  const auto count_right = [&](int offset) {
    int right = 0;
    for (int i = 0; i < 32; ++i)
      right += run_tool((i + i / 4 * offset) % 4, 2) == expected[(i + i / 4 * offset) % 4] ? 1 : 0;
    return right;
  };
  auto other = std::async(std::launch::async, count_right, 1);
  CHECK(count_right(0) == 32);
  CHECK(other.get() == 32);
}

// Under the sanitizers, the leak check at the end says the same of the heap.
TEST_CASE("a thousand runs leak nothing") {
  for (int i = 0; i < 100; ++i) run_tool(i % 4, 1);
  const std::array before = resources();
  for (int i = 0; i < 1000; ++i) run_tool(i % 4, 1);
  const std::array after = resources();
  CHECK(after[0] - before[0] < 4000);  // The least block, lost by one tool, would make 8000.
#ifndef __SANITIZE_ADDRESS__
  CHECK(after[1] <= before[1] + 2);
#endif
  CHECK(after[2] == before[2]);
  CHECK(after[3] <= before[3]);
}

// The sanitizers cannot see into the code that oneDNN generates, where the harm would be done.
TEST_CASE("a program's signal handlers do no harm to a network with long rows" *
          doctest::skip(is_sanitized)) {
  const auto train = [] {
    const auto ppo = registry().create("ppo",
                                       {{"environment", "pong"},
                                        {"observation", "pixels"},
                                        {"network", "mlp"},
                                        {"environments", 4},
                                        {"total-steps", 128}},
                                       {.backend = "serial"});
    ppo->data("policy").is_wanted = true;
    ppo->run();
    return Array(ppo->data("policy").array("policy.2.weight"));
  };
  const Array expected = train();
  const auto before = std::signal(SIGALRM, [](int /*signal*/) {});
  const itimerval often{{0, 200}, {0, 200}};
  const itimerval never{};
  setitimer(ITIMER_REAL, &often, nullptr);
  const Array disturbed = train();
  setitimer(ITIMER_REAL, &never, nullptr);
  std::signal(SIGALRM, before);
  CHECK((disturbed == expected));
}
