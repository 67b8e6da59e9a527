// Finds the backend and the cases that a command line asks for.
#pragma once

#include "check/case.hpp"
#include "check/request.hpp"

namespace weft::conformance {

struct Selection {
  /// Throws with the reason if the subject is unknown or cannot run.
  explicit Selection(const Request& request);

  [[nodiscard]] bool offers(const std::string& operation) const {
    return registry.provider(operation, *backend) != nullptr;
  }

  Registry registry;
  std::string backend_name;          ///< As it would follow -b.
  const Backend* backend = nullptr;  ///< The one that does the work: for mpi+omp, omp.

  /// The library whose operations are checked. Null if the subject is a backend.
  const PluginLibrary* plugin = nullptr;

  std::vector<std::string> operations;  ///< Never empty. The backend offers all of them.
  Cases cases;                          ///< In the order of their operations' names.

 private:
  void select_backend(const std::string& name);
  void select_plugin(const Request& request, const PluginLibrary& named);
  void select_cases(const Request& request, const PluginLibrary* named);
  [[nodiscard]] Cases laws_of_configs(const Request& request) const;
};

}  // namespace weft::conformance
