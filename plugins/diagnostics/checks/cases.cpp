// An executor's reductions, scan and sort, against the standard library.
#include <algorithm>
#include <numeric>

#include "check/case.hpp"
#include "check/support/random.hpp"

namespace weft::conformance {
namespace {

void check_primitives(const Subject& subject, Index rows, Index columns, Index largest_key) {
  const Index count = rows * columns;
  test::Random random(count);
  std::vector<std::uint32_t> keys(count);
  for (std::uint32_t& key : keys) key = random.between(0, largest_key);
  const auto primitives = subject.registry.create("_primitives", {}, subject.placement);
  primitives->port("keys") = Tensor(keys.data(), {rows, columns});
  const double sum = primitives->run().metric("sum");

  std::vector<Index> expected(count);
  std::exclusive_scan(keys.begin(), keys.end(), expected.begin(), Index{0});
  expect(std::equal(expected.begin(), expected.end(), primitives->port("scan").data<Index>()),
         "the scan of ", count, " values is wrong");
  expect(sum == static_cast<double>(expected.back() + keys.back()), "the sum of ", rows, 'x',
         columns, " values is wrong");

  std::iota(expected.begin(), expected.end(), 0);
  std::ranges::sort(expected, {}, [&](Index i) { return std::pair(keys[i], i); });
  expect(
      std::equal(expected.begin(), expected.end(), primitives->port("order").data<std::uint32_t>()),
      "the sort of ", count, " keys is wrong, or not stable");
}

const Registration executor_cases({
    {.operation = "_primitives",
     .name = "the executor takes the block size",
     .run =
         [](const Subject& subject) {
           (void)subject.registry.create("_primitives", {}, subject.placement);
         },
     .kind = CaseKind::precondition},
    {"_primitives", "sum, scan and sort at the edges of warps and blocks",
     [](const Subject& subject) {
       for (const Index columns : {1, 31, 32, 33, 63, 64, 65, 1023, 1024, 1025}) {
         check_primitives(subject, 1, columns, 0xFFFFFFFF);
         check_primitives(subject, 3, columns, 7);
       }
     }},
    {"_primitives", "sum, scan and sort over many blocks",
     [](const Subject& subject) { check_primitives(subject, 101, 503, 0xFFFFF); }},
});

}  // namespace
}  // namespace weft::conformance
