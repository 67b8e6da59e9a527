// Errors, and their passage through the C interface in both directions.
#pragma once

#include <weft/abi.h>

#include <cstdio>
#include <initializer_list>
#include <new>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weft {

/// The run failed. The message is one line.
class Error : public std::runtime_error {
 public:
  /// Leaves out the middle of a message, or of a word in it, that is too long for anyone to read.
  explicit Error(const std::string& message);
};

/// The caller's options or data are at fault. The message names the cause and the remedy.
class InputError : public Error {
 public:
  using Error::Error;
};

namespace detail {

/// One argument of concat(), with the function that prints it.
struct Printable {
  const void* value;
  void (*print)(std::ostream&, const void*);
};

template <class T>
Printable printable(const T& value) {
  return {static_cast<const void*>(&value),
          [](std::ostream& to, const void* from) { to << *static_cast<const T*>(from); }};
}

inline Printable printable(const char* text) {
  return {text, [](std::ostream& to, const void* from) { to << static_cast<const char*>(from); }};
}

/// For manipulators such as std::fixed.
inline Printable printable(std::ios_base& (&manipulator)(std::ios_base&)) {
  return {reinterpret_cast<const void*>(&manipulator), [](std::ostream& to, const void* from) {
            to << reinterpret_cast<decltype(&manipulator)>(const_cast<void*>(from));
          }};
}

std::string print_all(std::initializer_list<Printable> parts);

}  // namespace detail

/// The parts of a message, streamed one after the other. The result does not depend on the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  return detail::print_all({detail::printable(parts)...});
}

/// The words, with `separator` between them.
template <class Words>
std::string join(const Words& words, const char* separator = ", ") {
  std::string text;
  const char* before = "";
  for (const auto& word : words) {
    text += concat(before, word);
    before = separator;
  }
  return text;
}

/// Makes text safe to show on one line of a terminal or in XML. Control characters, noncharacters
/// and bytes that are not UTF-8 are written as \xNN.
std::string printable(std::string_view text);

/// For a message: the printable start of a user's text, in quotes.
std::string excerpt(std::string_view text, std::size_t longest = 40);

/// A message with its longest words shortened, and then its middle, to at most `longest` bytes.
std::string abridge(std::string_view message, std::size_t longest = 2000);

/// Returns what `body` does, and puts `prefix` before the message of an Error.
template <class Body>
auto prefixing_errors(const std::string& prefix, const Body& body) {
  try {
    return body();
  } catch (const InputError& failure) {
    throw InputError(prefix + failure.what());
  } catch (const Error& failure) {
    throw Error(prefix + failure.what());
  }
}

namespace abi {

/// Called in a catch block. Writes the exception's message, and returns its status.
weft_status report_exception(weft_error* error) noexcept;

/// Runs `body` on behalf of a C caller: what it throws becomes a status and a message.
template <class Body>
weft_status guard(weft_error* error, const Body& body) noexcept {
  try {
    body();
    return WEFT_OK;
  } catch (...) {
    return report_exception(error);
  }
}

/// The message that the other side wrote, even if it left out the zero byte.
std::string message_of(weft_error& error);

/// Throws the InputError or the Error that a C function has reported.
[[noreturn]] void throw_failure(weft_status status, weft_error& error);

/// Calls a C function that takes a weft_error last, and throws what it reports.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  weft_error error;
  error.message[0] = '\0';
  const weft_status status = function(arguments..., &error);
  if (status != WEFT_OK) throw_failure(status, error);
}

}  // namespace abi
}  // namespace weft
