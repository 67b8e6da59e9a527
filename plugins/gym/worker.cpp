#include "worker.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace weft::gym {
namespace {

/// `-c` puts the working directory first on the path, where any random.py would shadow Python's
/// own.
constexpr const char* launcher =
    "import sys; sys.path[:] = filter(None, sys.path); exec(sys.argv.pop(1))";

constexpr const char* worker_source =
#include "worker_source.inc"
    ;

constexpr int socket_in_child = 3;

int checked(int result, const char* action) {
  if (result < 0) throw Error(concat("cannot ", action, ": ", std::strerror(errno)));
  return result;
}

std::string last_line_of(int file) {
  constexpr off_t most = 400;
  std::string text(most, '\0');
  const off_t start = std::max<off_t>(lseek(file, 0, SEEK_END) - most, 0);
  text.resize(std::max<ssize_t>(pread(file, text.data(), most, start), 0));
  text.erase(text.find_last_not_of("\r\n ") + 1);
  return text.substr(text.rfind('\n') + 1);
}

}  // namespace

Worker::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

Worker::Worker(const std::vector<std::string>& arguments) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
  Descriptor childs_end;
  socket_.number = ends[0];
  childs_end.number = ends[1];
  log_.number = checked(memfd_create("gym", MFD_CLOEXEC), "make a log");

  const char* named = std::getenv("WEFT_PYTHON");
  std::vector<std::string> words{named != nullptr && *named != '\0' ? named : "python3", "-c",
                                 launcher, worker_source};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, log_.number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log_.number, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, childs_end.number, socket_in_child);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In a group of its own, it is spared Ctrl-C, and can finish the rollout that is to be saved.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure =
      posix_spawnp(&child_, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw InputError(concat("cannot run ", words[0], ": ", std::strerror(failure),
                            "; install Python and Gymnasium, or set WEFT_PYTHON"));
  }
}

Worker::~Worker() { reap(); }

int Worker::reap() {
  shutdown(socket_.number, SHUT_RDWR);
  int status = 0;
  for (int waited = 0; child_ > 0 && waitpid(child_, &status, WNOHANG) == 0; ++waited) {
    if (waited == 1000) kill(child_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  child_ = 0;
  return status;
}

void Worker::report_death() {
  const int status = reap();
  const std::string last = last_line_of(log_.number);
  throw Error(concat("its Python process has died (",
                     WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                                         : concat("exit status ", WEXITSTATUS(status)),
                     ')', last.empty() ? "" : "; it last printed: " + last));
}

void Worker::request(char letter, const void* data, Index bytes) {
  std::string message{letter};
  if (bytes > 0) message.append(static_cast<const char*>(data), bytes);
  for (std::size_t sent = 0; sent < message.size();) {
    const ssize_t count = send(socket_.number, &message[sent], message.size() - sent, MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) report_death();
    sent += std::max<ssize_t>(count, 0);
  }
}

void Worker::read(void* to, Index bytes) {
  for (Index got = 0; got < bytes;) {
    const ssize_t count = recv(socket_.number, static_cast<char*>(to) + got, bytes - got, 0);
    if (count == 0 || (count < 0 && errno != EINTR)) report_death();
    got += std::max<ssize_t>(count, 0);
  }
}

std::string Worker::read_text() {
  Index length = 0;
  read(&length, sizeof length);
  std::string text(length, '\0');
  read(text.data(), length);
  return text;
}

void Worker::await_answer() {
  char status = 0;
  read(&status, 1);
  if (status == WEFT_BAD_INPUT) throw InputError(read_text());
  if (status != WEFT_OK) throw Error(read_text());
}

}  // namespace weft::gym
