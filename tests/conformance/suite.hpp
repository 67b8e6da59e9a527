// The cases of `weft check`. A case passes by returning, and fails by throwing or crashing.
#pragma once

#include <weft/registry.hpp>

#include <functional>
#include <string>
#include <vector>

namespace weft::conformance {

/// What is being checked.
struct Subject {
  const Registry& registry;
  const Backend& backend;
  Placement placement;
};

struct Case {
  std::string operation;  ///< The case is unsupported if the backend does not offer it.
  std::string name;
  std::function<void(const Subject&)> run;
};

using Cases = std::vector<Case>;

/// Thrown by a case that finds that it does not apply.
struct Unsupported : Error {
  using Error::Error;
};

template <class... Parts>
void expect(bool holds, const Parts&... complaint) {
  if (!holds) throw Error(concat(complaint...));
}

/// From what an operation declares, so they serve any.
Cases generic_cases(const OperationInfo& operation);

// Each built-in operation brings its own.
Cases environment_cases();
Cases executor_cases();
Cases flip_cases();
Cases poisson_cases();
Cases ppo_cases();
Cases wavelet_cases();

}  // namespace weft::conformance
