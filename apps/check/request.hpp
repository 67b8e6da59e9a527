// The command line of `weft check`.
#pragma once

#include <weft/registry.hpp>

#include "check/support/process.hpp"

namespace weft::conformance {

struct Request {
  /// Throws InputError.
  explicit Request(const test::Words& words);

  /// Whether the subject is the path of a library, and not a name.
  [[nodiscard]] bool names_library() const;

  /// Whether --only selects the case of that name.
  [[nodiscard]] bool selects(const std::string& name) const;

  test::Words arguments;  ///< As they were typed.
  bool wants_help = false;
  std::string subject;
  bool names_backend = false;  ///< Whether -b was given.
  Placement placement;
  std::vector<std::filesystem::path> plugins, configs;
  Options overrides;  ///< From --set, for every config.
  test::Words only, launcher;
  double time_limit = 0;  ///< In seconds, for each case.

  // Only child processes get these.
  bool lists_cases = false;
  std::vector<std::size_t> case_numbers;  ///< Positions in the list of cases.
  std::string handed_over;                ///< As in Subject.
};

}  // namespace weft::conformance
