// What an operation tells `weft check` about the laws that it is held to. In describe():
//
//   schema.laws.tolerate(Law::ranks, 1e-6);
//   schema.laws.exempt(Law::resume, "a resumed run draws new random numbers");
#pragma once

#include <weft/extensions/laws.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace weft {

/// <weft/extensions/laws.h> says what each one means.
enum class Law : std::uint8_t {
  threads = WEFT_LAW_THREADS,
  ranks = WEFT_LAW_RANKS,
  backends = WEFT_LAW_BACKENDS,
  resume = WEFT_LAW_RESUME,
  repeat = WEFT_LAW_REPEAT,
  strides = WEFT_LAW_STRIDES,
  finite = WEFT_LAW_FINITE,
  seed = WEFT_LAW_SEED,
};

struct Laws {
  struct Allowance {
    Law law;
    double tolerance;
    std::string exemption;
  };

  /// Under this law, results may differ by that share of an array's largest magnitude.
  void tolerate(Law law, double tolerance) { allowances.push_back({law, tolerance, ""}); }

  /// The law does not apply. `weft check` lists it as not tried, with the reason.
  void exempt(Law law, std::string reason) { allowances.push_back({law, 0, std::move(reason)}); }

  /// For a metric that may differ from run to run, such as a count of messages.
  void ignore_metric(std::string name) { varying_metrics.push_back(std::move(name)); }

  std::vector<Allowance> allowances;
  std::vector<std::string> varying_metrics;
};

}  // namespace weft
