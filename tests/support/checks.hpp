// Helpers for assertions.
#pragma once

#include <doctest/doctest.h>

#include <ostream>
#include <string>

namespace weft::test {

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool is_sanitized = true;
#else
inline constexpr bool is_sanitized = false;
#endif

/// Text that compares equal to whatever it contains, so that a failed check prints both.
struct Containing {
  std::string part;

  friend bool operator==(const std::string& text, const Containing& wanted) {
    return text.find(wanted.part) != std::string::npos;
  }
  friend std::ostream& operator<<(std::ostream& out, const Containing& wanted) {
    return out << "text containing \"" << wanted.part << '"';
  }
};

/// The message of the Failure that `action` throws.
template <class Failure, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.what();
  }
  return "(nothing was thrown)";
}

}  // namespace weft::test
