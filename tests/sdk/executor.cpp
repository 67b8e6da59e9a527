#include <executors/cpu/executor.hpp>
#include <weft/sdk/ranks/partition.hpp>

#include <numeric>

#include "check/support/raster.hpp"
#include "check/support/thread_ranks.hpp"
#include "support/checks.hpp"

using namespace weft;
using namespace weft::test;

namespace {

/// Claims many threads, and runs their tasks backwards: any order must do.
class BackwardsTeam final : public Team {
 public:
  explicit BackwardsTeam(int size) : size_(size) {}
  [[nodiscard]] int size() const override { return size_; }
  void run(Index count, const std::function<void(Index)>& task) override {
    while (count-- > 0) task(count);
  }

 private:
  int size_;
};

struct Machine {
  explicit Machine(int threads = 1, Simd simd = Simd::baseline)
      : ex(context, std::make_unique<BackwardsTeam>(threads), simd) {}

  SingleProcess process;
  weft_communicator communicator = abi::to_c(process);
  weft_host host{.communicator = &communicator,
                 .available_memory = [](void*) { return Index{5'000'000}; }};
  Context context{host};
  CpuExecutor ex;
};

/// Mixes a point with its neighbours in the other array, so that any wrong order shows.
struct Mix {
  std::uint32_t* own;
  const std::uint32_t* other;
  Index pitch, plane_size;

  void operator()(Index x, Index y, Index plane) const {
    const Index at = plane * plane_size + y * pitch + x;
    own[at] = own[at] * 3 + other[at - 1] * 5 + other[at + 1] * 7 + other[at - pitch] * 11 +
              other[at + pitch] * 13 + other[at];
  }
};

}  // namespace

TEST_SUITE_BEGIN("sdk");

TEST_CASE("alternate gives what one pass for each turn gives") {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    const Index width = random.between(1, 300);
    const Index height = random.between(1, 200);
    const Index turns = random.between(0, 140);
    const Tile tile{random.between(0, 20), random.between(0, 130)};
    Machine machine(static_cast<int>(random.between(1, 6)));
    CAPTURE(trial);

    std::vector<Interval> spans(height + 2);
    for (Interval& span : spans) span = {random.between(0, 9), width - random.between(-3, 9)};
    const Range range{{1, width + 1}, {1, height + 1}, 2, spans.data()};
    const Index plane_size = (width + 2) * (height + 2);
    std::vector<std::uint32_t> plain(4 * plane_size);
    std::iota(plain.begin(), plain.end(), 1);
    std::vector<std::uint32_t> skewed = plain;
    const auto mix = [&](std::vector<std::uint32_t>& both, Index turn) {
      return Mix{&both[turn % 2 * 2 * plane_size], &both[(turn + 1) % 2 * 2 * plane_size],
                 width + 2, plane_size};
    };

    for (Index turn = 0; turn < turns; ++turn) machine.ex.for_each(range, mix(plain, turn));
    machine.ex.alternate(Launch{range, mix(skewed, 0)}, Launch{range, mix(skewed, 1)}, turns, tile);
    CHECK(plain == skewed);
  }
}

TEST_CASE("reductions are right, and the same for any team and instruction set") {
  const Range range{{3, 1000}, {2, 40}, 3};
  const auto harmonic = [](Index x, Index y, Index plane) {
    return 1 / static_cast<double>(x + 1000 * plane + y);
  };
  Machine one;
  Machine many(7, choose_simd());
  const auto sums = reduce_rows(one.ex, range, Sum{}, harmonic);
  CHECK(sums == reduce_rows(many.ex, range, Sum{}, harmonic));

  double first_row = 0;
  for (Index n = 0; n < 3000; ++n) first_row += n % 1000 < 3 ? 0 : 1 / static_cast<double>(n + 2);
  CHECK(sums[0] == doctest::Approx(first_row).epsilon(1e-13));
  CHECK(reduce_rows(many.ex, range, Max{}, harmonic).back() == 1.0 / 42);
}

TEST_CASE("scan") {
  std::vector<Index> values{3, 0, 4, 1};
  Machine().ex.exclusive_scan(values.data(), 4);
  CHECK(values == std::vector<Index>{0, 3, 3, 7});
}

TEST_CASE("an arena reuses space, goes beyond its block, and refuses what cannot fit") {
  Machine machine;
  Arena& arena = machine.ex.arena();
  CHECK(message_of<InputError>([&] { arena.reserve(7'000'000); }) ==
        Containing{"needs 7 MB of memory and 5 MB are available"});

  arena.reserve(10'000);
  Buffer<char> first(arena, 3000);
  const Buffer<char> second(arena, 3000);
  const char* freed = std::exchange(first, {}).data();
  const Buffer<char> third(arena, 2000);
  CHECK(static_cast<const void*>(third.data()) == freed);
  CHECK(arena.peak() < 10'000);

  const Buffer<char> beyond(arena, 50'000);
  beyond.data()[49'999] = 1;
  CHECK(arena.peak() > 50'000);
}

TEST_CASE("an arena measures what a run will take, however much that is") {
  Machine machine;
  Arena& arena = machine.ex.arena();
  const auto two_phases = [](Arena& from, Index count) {
    const Buffer<float> lasting(from, count);
    {
      const Buffer<double> first(from, count);
    }
    const Buffer<char> second(from, count);
  };
  const Index estimate = arena.measure([&](Arena& from) { two_phases(from, 1000); });
  arena.reserve(estimate);
  two_phases(arena, 1000);
  CHECK(arena.peak() == estimate);
  CHECK(estimate < 13'000);

  const Index huge = arena.measure([&](Arena& from) { two_phases(from, 1'000'000'000'000); });
  CHECK(huge / 1'000'000'000'000 == 12);
  CHECK(message_of<InputError>([&] { arena.reserve(3'000'000, 4'000'000); }) ==
        Containing{"needs 7 MB of memory and 5 MB are available"});
}

TEST_CASE("slabs are balanced by weight, and spare ranks are idle") {
  const auto slabs = [](int ranks, const std::vector<Index>& weights) {
    std::vector<Interval> rows(ranks);
    on_ranks(ranks, [&](const auto& communicator) {
      rows[communicator->rank()] = Partition(*communicator, weights, 2).rows();
    });
    return rows;
  };
  CHECK(slabs(2, {6, 6, 6, 3, 3, 3, 3, 3, 3}) == std::vector<Interval>{{0, 3}, {3, 9}});
  CHECK(slabs(3, {99, 0, 0, 0, 0, 0, 0}) == std::vector<Interval>{{0, 2}, {2, 4}, {4, 7}});
  CHECK(slabs(3, {1, 1, 1}) == std::vector<Interval>{{0, 3}, {3, 3}, {3, 3}});
}
