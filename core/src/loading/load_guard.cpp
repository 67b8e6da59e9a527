#include "load_guard.hpp"

#include <weft/error.hpp>
#include <weft/system.hpp>

#include <unistd.h>
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <thread>

#include "elf.hpp"

namespace weft {
namespace {

/// What a restarted program is told: for each library, a line with its path and one with the
/// reason.
constexpr const char* fatal_variable = "WEFT_FATAL_LIBRARIES";

std::mutex loading_mutex;
const std::filesystem::path* being_loaded = nullptr;
std::atomic<char**> restart_arguments = nullptr;
std::atomic<bool> may_end_process = false;

// In a program that has gone on after a library threw: lines as in `fatal_variable`, and the thread
// that holds the loader's lock.
std::string survived_libraries;
std::thread::id lock_holder;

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
  std::istringstream lines(fatal_libraries() + survived_libraries);
  for (std::string path, reason; std::getline(std::getline(lines, path), reason);) {
    if (path == on_one_line(library)) throw Error(reason);
  }
}

void refuse_if_locked() {
  if (survived_libraries.empty() || lock_holder == std::this_thread::get_id()) return;
  throw Error(concat("the loader is locked, since a static initialiser threw in ",
                     survived_libraries.substr(0, survived_libraries.find('\n')),
                     "; mend or remove that"));
}

std::string reason_for_exception() {
  weft_error thrown{};
  if (const std::exception_ptr exception = std::current_exception()) {
    abi::guard(&thrown, [&] { std::rethrow_exception(exception); });
  }
  return "its static initialiser threw: " + on_one_line(abi::message_of(thrown));
}

[[noreturn]] void restart_or_exit() {
  const std::string path = on_one_line(*being_loaded);
  const std::string reason = reason_for_exception();
  if (char** arguments = restart_arguments) {
    setenv(fatal_variable, concat(fatal_libraries(), path, '\n', reason, '\n').c_str(), 1);
    execv(program_path().c_str(), arguments);
  }
  std::fprintf(stderr, "weft: %s: %s; mend or remove it\n", path.c_str(), reason.c_str());
  std::_Exit(1);  // Exit handlers would meet a library that is half set up.
}

}  // namespace

void allow_restart(char** arguments) {
  restart_arguments = arguments;
  if (arguments != nullptr) may_end_process = true;
}

LoadGuard::LoadGuard(const std::filesystem::path& library) : one_at_a_time_(loading_mutex) {
  refuse_if_truncated(library);
  refuse_if_fatal(library);
  refuse_if_locked();
  being_loaded = &library;
  // An exception that cannot be unwound never reaches report_thrown().
  if (may_end_process) previous_ = std::set_terminate(restart_or_exit);
}

LoadGuard::~LoadGuard() {
  if (previous_) std::set_terminate(*previous_);
}

void LoadGuard::report_thrown() const {
  if (previous_) restart_or_exit();
  const std::string reason = reason_for_exception();
  survived_libraries += concat(on_one_line(*being_loaded), '\n', reason, '\n');
  lock_holder = std::this_thread::get_id();
  throw Error(reason);
}

}  // namespace weft
