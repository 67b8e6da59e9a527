// The team that the backend `omp` lends, and its rule for backing off.
#include <executors/cpu/lending.hpp>

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>
#include <atomic>
#include <csignal>
#include <future>
#include <set>
#include <thread>

#include "backends/omp/backoff.hpp"
#include "support/command_fixture.hpp"

using namespace weft;
using namespace weft::test;

namespace {

class OmpTeam {
 public:
  explicit OmpTeam(int threads) : host_{.threads = threads, .communicator = &communicator_} {
    void* opened = nullptr;
    abi::call(lender_->open, &plugin_, &host_, &opened);
    resources_ = {opened, lender_->close};
  }

  void run(Index count, std::function<void(Index)> task) const {
    const auto* team =
        static_cast<const weft_team*>(lender_->extension(resources_.get(), WEFT_EXTENSION_TEAM));
    const auto call = [](void* data, Index i) { (*static_cast<decltype(task)*>(data))(i); };
    abi::call(team->run, team->self, count, +call, &task);
  }

  [[nodiscard]] bool runs_each_task_once(Index count) const {
    std::vector<int> calls(count);
    run(count, [&](Index i) { ++calls[i]; });
    return std::ranges::count(calls, 1) == count;
  }

  /// Runs slow steps until one is shared by `count` threads, and returns the caller's helpers.
  [[nodiscard]] std::set<pthread_t> meet_workers(std::size_t count) const {
    std::set<pthread_t> seen;
    for (int step = 0; step < 10'000 && seen.size() < count; ++step) {
      std::vector<pthread_t> threads(count);
      run(std::ssize(threads), [&](Index i) {
        threads[i] = pthread_self();
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      });
      seen = {threads.begin(), threads.end()};
    }
    seen.erase(pthread_self());
    return seen;
  }

 private:
  const weft_plugin& plugin_ = registry().find("omp")->library().table();
  const weft_lender* lender_ = extension_of<weft_lender>(plugin_, WEFT_EXTENSION_LENDER);
  SingleProcess process_;
  weft_communicator communicator_ = abi::to_c(process_);
  weft_host host_;
  std::shared_ptr<void> resources_;
};

/// Holds a thread in a signal handler, as if it had no core.
class HeldThread {
 public:
  explicit HeldThread(pthread_t thread) : before_(std::signal(SIGUSR1, hold)) {
    is_wanted = true;
    pthread_kill(thread, SIGUSR1);
    while (!is_held) std::this_thread::yield();
  }
  HeldThread(const HeldThread&) = delete;
  HeldThread& operator=(const HeldThread&) = delete;
  ~HeldThread() {
    is_wanted = false;
    while (is_held) std::this_thread::yield();
    std::signal(SIGUSR1, before_);
  }

 private:
  static void hold(int /*signal*/) {
    for (is_held = true; is_wanted;) usleep(100);
    is_held = false;
  }

  static inline std::atomic<bool> is_wanted, is_held;
  void (*before_)(int);
};

Index threads_of_process() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

}  // namespace

TEST_SUITE_BEGIN("core");

TEST_CASE("omp: teams of several sizes, on several threads at once, run each task once") {
  const auto count_right = [](int threads) {
    const std::array teams{OmpTeam(threads), OmpTeam(2)};
    int right = 0;
    for (int i = 0; i < 3000; ++i) right += teams[i / 100 % 2].runs_each_task_once(i % 23) ? 1 : 0;
    return right;
  };
  auto other = std::async(std::launch::async, count_right, 5);
  CHECK(count_right(3) == 3000);
  CHECK(other.get() == 3000);
}

TEST_CASE("omp: a step ends although a worker is held up between tasks") {
  const OmpTeam team(2);
  const std::set<pthread_t> workers = team.meet_workers(2);
  REQUIRE(workers.size() == 1);
  const HeldThread held(*workers.begin());
  for (int step = 0; step < 10; ++step) CHECK(team.runs_each_task_once(8));
}

TEST_CASE("omp: all of a team's threads work, and later teams reuse them") {
  CHECK(OmpTeam(4).meet_workers(4).size() == 3);
  const Index before = threads_of_process();
  for (int i = 0; i < 20; ++i) CHECK(OmpTeam(2 + i % 3).runs_each_task_once(50));
  CHECK(threads_of_process() <= before);
}

TEST_CASE("omp: idle workers go to sleep") {
  const std::set<pthread_t> workers = OmpTeam(2).meet_workers(2);
  REQUIRE(workers.size() == 1);
  clockid_t clock{};
  pthread_getcpuclockid(*workers.begin(), &clock);
  const auto time_on_core = [&] {
    timespec time{};
    clock_gettime(clock, &time);
    return time.tv_nsec;
  };
  bool is_asleep = false;
  for (int look = 0; look < 200 && !is_asleep; ++look) {
    const auto before = time_on_core();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    is_asleep = time_on_core() == before;
  }
  CHECK(is_asleep);
}

TEST_CASE("omp: the child of a fork starts workers of its own, and none for a single task") {
  const OmpTeam team(2);
  REQUIRE(team.meet_workers(2).size() == 1);
  const pid_t child = fork();
  if (child == 0) {
    if (!team.runs_each_task_once(1) || threads_of_process() != 1) _exit(1);
    _exit(team.meet_workers(2).size() == 1 ? 0 : 2);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE_FIXTURE(CommandFixture, "omp: OpenMP's variables change no result") {
  save(random_blend(random, "blob", 300, 300).target, folder / "large.png");
  const auto denoise = [&](const std::string& variable) {
    const Outcome outcome =
        call("denoise -i large.png -o a.npy -b omp", {}, {"OMP_NUM_THREADS=3", variable});
    CHECK(outcome.out == Containing{"on omp, 3 threads"});
    return read_text(folder / "a.npy");
  };
  const std::string expected = denoise("OMP_WAIT_POLICY=passive");
  for (const char* variable : {"OMP_WAIT_POLICY=active", "OMP_PROC_BIND=true", "OMP_DYNAMIC=true"})
    CHECK((denoise(variable) == expected));
}

TEST_CASE("omp: stalls that cost more than the workers save make a team back off for a while") {
  using namespace std::chrono_literals;
  omp::Backoff backoff;
  omp::Clock::time_point now;
  const auto step = [&](int wanted, omp::Duration each_works, omp::Duration stalled) {
    const int workers = backoff.allowed(wanted, now);
    now += each_works + stalled;
    if (workers > 0) backoff.record(workers, each_works * workers, stalled, now);
    return backoff.allowed(wanted, now);
  };

  SUBCASE("short steps") {
    CHECK(step(1, 50us, 4ms) == 0);
    CHECK(step(1, 30ms, 0ms) == 0);
    CHECK(step(1, 40ms, 0ms) == 1);
  }
  SUBCASE("long steps, and a rare stall among short ones") {
    for (int i = 0; i < 10; ++i) CHECK(step(1, 20ms, 4ms) == 1);
    CHECK(step(1, 50us, 4ms) == 1);
  }
  SUBCASE("a good past is soon forgotten") {
    step(1, 100s, 0ms);
    for (int i = 0; i < 2; ++i) step(1, 50us, 4ms);
    CHECK(step(1, 50us, 4ms) == 0);
  }
  SUBCASE("a large team shrinks and grows by steps") {
    CHECK(step(15, 50us, 4ms) == 10);
    CHECK(step(15, 50us, 4ms) == 6);
    CHECK(step(15, 100ms, 0ms) == 10);
    CHECK(step(15, 100ms, 0ms) == 15);
  }
}
