// The cases of `weft check`. A case passes by returning, and fails by throwing or crashing.
//
// To add cases, put a Registration in a file plugins/TOOL/checks/*cases.cpp:
//
//   const Registration blur_cases({{"blur", "a flat picture stays flat", check_flat_picture}});
#pragma once

#include <weft/registry.hpp>

#include <functional>
#include <string>
#include <vector>

#include "check/support/runner.hpp"

namespace weft::conformance {

/// The backend that a case runs on.
struct Subject {
  const Registry& registry;
  const Backend& backend;  ///< The one that does the work: for mpi+omp, omp.
  Placement placement;
  std::string handed_over{};  ///< The text of a ContinueInNewProcess, in that process.
  mutable std::vector<std::string> remarks{};

  /// Adds a few words to the line of a case that passes, such as what it has tried.
  void remark(std::string text) const { remarks.push_back(std::move(text)); }

  [[nodiscard]] test::Runner runner() const { return {placement, registry}; }

  /// For a case that compares the subject with one process on `serial`. Throws Unsupported if
  /// `serial` is not installed, or if it is the subject and the comparison could not fail.
  [[nodiscard]] test::Runner serial_runner() const;
};

enum class CaseKind : std::uint8_t {
  ordinary,
  precondition,  ///< It runs in one process before all other cases, and its failure ends the check.
  law,           ///< On the job of a config. If it is unsupported, the summary lists it.
  made_up_law,   ///< The same, on the default options and made-up inputs.
};

struct Case {
  std::string operation;  ///< The case is unsupported if the backend does not offer it.
  std::string name;
  std::function<void(const Subject&)> run;
  CaseKind kind = CaseKind::ordinary;
};

using Cases = std::vector<Case>;

/// Adds cases to `weft check` when the program starts.
struct Registration {
  explicit Registration(const Cases& cases);
};

const Cases& registered_cases();

/// The cases that hold for any operation. They follow from what it declares.
Cases generic_cases(const std::string& operation);

/// Thrown by a case that finds that it does not apply.
struct Unsupported : Error {
  using Error::Error;
};

/// Thrown by a case that has passed so far. It is then run again in a new process.
struct ContinueInNewProcess : Error {
  using Error::Error;
};

/// Thrown by a case whose config the operation refuses. It ends the whole check.
struct RefusedConfig : InputError {
  using InputError::InputError;
};

template <class... Parts>
void expect(bool holds, const Parts&... message) {
  if (!holds) throw Error(concat(message...));
}

}  // namespace weft::conformance
