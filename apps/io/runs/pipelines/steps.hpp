// What `weft run` is asked for: one operation, or the [[step]] tables of a config.
#pragma once

#include <weft/registry.hpp>

#include "runs/options/settings.hpp"
#include "runs/session.hpp"

namespace weft::io {

/// An input that is an earlier step's output.
struct Link {
  std::size_t step;
  PortInfo from, to;  ///< The forms that suit each other.
};

struct Step {
  std::string name;  ///< Empty for an operation on its own.
  const OperationInfo* operation;
  Settings settings;  ///< An input that has a link has no value.
  std::vector<Link> links{};

  /// The keys of the settings that name the files which the step writes, or reads.
  [[nodiscard]] std::vector<std::string> written_keys() const;
  [[nodiscard]] std::vector<std::string> read_keys() const;
};

/// Whether the config has [[step]] tables. Throws InputError if it mixes them with a single
/// operation.
bool is_pipeline(const Config& config);

/// Those of a pipeline's overrides that hold for every step.
Options shared_overrides(const Options& overrides);

/// Reads and checks all steps. `overrides` may hold the host's options, which hold for every step;
/// "resume" and "overwrite", which hold for every step that writes a folder; and "STEP.KEY". Joins
/// the other ranks if any step's backend has some.
std::vector<Step> read_steps(const Registry& registry, const Config& config,
                             const Options& overrides, Session& session);

/// Runs `body`, and puts the step's name before the message if it fails.
template <class Body>
auto in_step(const std::string& step, const Body& body) {
  return prefixing_errors(step.empty() ? "" : "step " + excerpt(step) + ": ", body);
}

}  // namespace weft::io
