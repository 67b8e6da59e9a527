#include "load_guard.hpp"

#include <weft/error.hpp>
#include <weft/system.hpp>

#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "elf.hpp"

namespace weft {
namespace {

/// What a restarted program is told: for each library, a line with its path and one with the
/// reason.
constexpr const char* fatal_variable = "WEFT_FATAL_LIBRARIES";

std::mutex loading_mutex;
const std::filesystem::path* being_loaded = nullptr;
std::atomic<char**> restart_arguments = nullptr;

/// The loader maps segments without a look at the file's size, and dies of SIGBUS past its end.
/// Whatever else is wrong with the file, it reports itself.
void refuse_if_truncated(const std::filesystem::path& library) {
  if (!is_truncated(library)) return;
  throw Error(concat("it is truncated, at ", std::filesystem::file_size(library),
                     " bytes; copy or build it again"));
}

std::string fatal_libraries() {
  const char* lines = std::getenv(fatal_variable);
  return lines != nullptr ? lines : "";
}

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void refuse_if_fatal(const std::filesystem::path& library) {
  std::istringstream lines(fatal_libraries());
  for (std::string path, reason; std::getline(std::getline(lines, path), reason);) {
    if (path == on_one_line(library)) throw Error(reason);
  }
}

[[noreturn]] void restart_or_exit() {
  weft_error thrown{};
  if (const std::exception_ptr exception = std::current_exception()) {
    abi::guard(&thrown, [&] { std::rethrow_exception(exception); });
  }
  const std::string path = on_one_line(*being_loaded);
  const std::string reason =
      "its static initialiser threw: " + on_one_line(abi::message_of(thrown));
  if (char** arguments = restart_arguments) {
    setenv(fatal_variable, concat(fatal_libraries(), path, '\n', reason, '\n').c_str(), 1);
    execv(program_path().c_str(), arguments);
  }
  std::fprintf(stderr, "weft: %s: %s; mend or remove it\n", path.c_str(), reason.c_str());
  std::_Exit(1);  // Exit handlers would meet a library that is half set up.
}

}  // namespace

void allow_restart(char** arguments) { restart_arguments = arguments; }

LoadGuard::LoadGuard(const std::filesystem::path& library) : one_at_a_time_(loading_mutex) {
  refuse_if_truncated(library);
  refuse_if_fatal(library);
  being_loaded = &library;
  previous_ = std::set_terminate(restart_or_exit);
}

LoadGuard::~LoadGuard() { std::set_terminate(previous_); }

}  // namespace weft
