// The commands and the flags as --help, the Markdown reference and the manual pages list them.
#pragma once

#include <weft/description.hpp>

#include <string>
#include <vector>

namespace weft::cli {

inline constexpr const char* weft_summary =
    "Weft runs heavy numerical jobs on the hardware at hand";

/// A flag, or a field of a flag's table.
struct FlagEntry {
  std::string key;  ///< Such as "levels" or "liquid.sphere.radius".
  char letter;
  int depth;          ///< 0 for a flag, and more for a field.
  std::string value;  ///< What the user writes after it, such as "N".
  std::string meaning;
  std::vector<std::string> forms{};  ///< For a file, the extensions that it may have.
};

struct FlagGroup {
  std::string title;
  std::vector<FlagEntry> entries{};
};

/// Each command's usage, and what it does.
std::vector<std::pair<std::string, std::string>> commands();

std::string usage_of(const OperationInfo& operation);

/// The groups that are not empty, of the flags that depend on the operation.
std::vector<FlagGroup> own_flags(const OperationInfo& operation);

/// The flags of every run. With an operation, they have the names that they have for it.
std::vector<FlagGroup> common_flags(const OperationInfo* operation = nullptr);

FlagGroup pipeline_flags();
FlagGroup bench_keys();

}  // namespace weft::cli
