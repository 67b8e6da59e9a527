// Checks options against their declarations.
#pragma once

#include <weft/description.hpp>
#include <weft/error.hpp>
#include <weft/spelling.hpp>
#include <weft/value.hpp>

#include <string>
#include <utility>
#include <vector>

namespace weft {

/// One option is at fault. A caller that knows where the option came from can say so.
class OptionError : public InputError {
 public:
  OptionError(std::string key, std::string cause)
      : InputError(concat("option ", excerpt(key, 80), ' ', cause)),
        key_(std::move(key)),
        cause_(std::move(cause)) {}

  /// The option's path, such as "liquid[1].radius".
  [[nodiscard]] const std::string& key() const { return key_; }
  /// The words that follow the key in a message, such as "must be at least 1, not 0".
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::string key_;
  std::string cause_;
};

/// One value for each declared option, in their order, of the declared type and within bounds.
/// Text is read as it would be from a command line: "3" is a number, and "3,4" a list.
Options resolve(const std::vector<OptionInfo>& declared, const Options& given);

/// The value as one would type it after a flag.
std::string to_string(const Value& value);

}  // namespace weft
