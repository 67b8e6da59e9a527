// What `weft run` is asked for: one operation, or the [[step]] tables of a config.
#pragma once

#include <weft/registry.hpp>

#include "common/console.hpp"
#include "runs/options/settings.hpp"

namespace weft::cli {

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

  /// The settings that name what it writes, and what it reads.
  [[nodiscard]] std::vector<std::string> written_keys() const;
  [[nodiscard]] std::vector<std::string> read_keys() const;
};

/// Throws InputError if it is half of one.
bool is_pipeline(const Config& config);

/// The part of "STEP.KEY=VALUE" before the dot; nothing for any other flag.
std::optional<std::string> step_set_by(const CommandLine::Entry& flag);

/// Whether it is --resume or --overwrite, which hold for every step that writes a folder.
bool is_for_folders(const CommandLine::Entry& flag);

/// Checks them all. `line` has the host's flags, which hold for every step, those two, and --set
/// STEP.KEY=VALUE. Joins the other ranks if any step's backend has some.
std::vector<Step> read_steps(const Registry& registry, const Config& config,
                             const CommandLine& line, Console& console);

/// Runs `body`, and puts the step's name before the message if it fails.
template <class Body>
auto within(const std::string& step, const Body& body) {
  return prefixing_errors(step.empty() ? "" : "step '" + step + "': ", body);
}

}  // namespace weft::cli
