// Holds the work that an operation asks of a GPU to a budget.
#pragma once

#include <weft/registry.hpp>

#include "support/checks.hpp"
#include "support/paths.hpp"

namespace weft::test {

/// It has only the emulator, and the tools as they are built for it.
inline const Registry& emulator_registry() {
  static const Registry only_emulator({paths::emulated});
  return only_emulator;
}

struct GpuBudget {
  double kernels, launches, waits;

  /// Calls work(), which drives the operation within one run.
  template <class Work>
  void check(const Operation& operation, const Work& work) const {
    const DeviceUsage before = operation.device_usage();
    work();
    const DeviceUsage after = operation.device_usage();
    const auto spent = [&](const char* name) { return after.metric(name) - before.metric(name); };
    CHECK(spent("kernels") <= kernels);
    CHECK(spent("launches") <= launches);
    CHECK(spent("waits") <= waits);
    CHECK(spent("launches") > 0);
  }
};

}  // namespace weft::test
