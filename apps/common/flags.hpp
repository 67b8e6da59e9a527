// Splits a command line into flags and their values.
#pragma once

#include <weft/description.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::cli {

struct Flag {
  enum class Takes : std::uint8_t { nothing, value, optional_value };

  std::string name;
  char letter = 0;
  Takes takes = Takes::value;
};

struct CommandLine {
  struct Entry {
    std::string name;   ///< The flag's full, long name.
    std::string value;  ///< "true" where none was given.
  };

  std::vector<Entry> flags;  ///< In the order typed.
  std::vector<std::string> positionals;

  [[nodiscard]] bool has(const std::string& name) const;
};

enum class Parsing : std::uint8_t {
  strict,
  known_only,     ///< Passes over unknown flags, and the words that follow them.
  with_prefixes,  ///< A long flag may be cut short, as with Python's argparse.
};

/// Throws InputError.
CommandLine parse_flags(const std::vector<std::string>& words, const std::vector<Flag>& flags,
                        Parsing parsing);

/// A flag for each option, and --help, --version and --set.
std::vector<Flag> flags_for(const std::vector<OptionInfo>& options);

/// The flags as options by name, with --set KEY=VALUE as KEY and every --plugin in one list.
Options overrides_from(const CommandLine& line);

}  // namespace weft::cli
