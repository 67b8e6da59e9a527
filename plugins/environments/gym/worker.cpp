#include "worker.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace weft::gym {
namespace {

constexpr int socket_in_child = 3, kill_pipe_in_child = 4;

int checked(int result, const char* action) {
  if (result < 0) throw Error(concat("cannot ", action, ": ", std::strerror(errno)));
  return result;
}

/// When the pipe's other end closes, the kernel sends SIGKILL to the group. That needs no help from
/// a child that is stuck. Unlike PR_SET_PDEATHSIG, it does not fire when only the thread that
/// started the child ends, and it reaches the child's own children.
bool kill_on_hangup(int pipe_end, pid_t group) {
  return fcntl(pipe_end, F_SETSIG, SIGKILL) == 0 && fcntl(pipe_end, F_SETOWN, -group) == 0 &&
         fcntl(pipe_end, F_SETFL, O_ASYNC) == 0;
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

Worker::Worker(const std::string& python) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
  Descriptor childs_end;
  socket_.number = ends[0];
  childs_end.number = ends[1];
  log_.number = checked(memfd_create("gym", MFD_CLOEXEC), "make a log");
  // The pipe is made last, so that its numbers are above those that the child's descriptors get.
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  Descriptor childs_kill_pipe;
  childs_kill_pipe.number = ends[0];
  kill_pipe_.number = ends[1];

  std::vector<std::string> words{
      python,
      "-c",
#include "server_sources.inc"
  };
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, log_.number, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, log_.number, STDERR_FILENO);
  posix_spawn_file_actions_adddup2(&files, childs_end.number, socket_in_child);
  posix_spawn_file_actions_adddup2(&files, childs_kill_pipe.number, kill_pipe_in_child);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // In its own process group the child does not get Ctrl-C, so the trainer can finish and save.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure =
      posix_spawnp(&child_, pointers[0], &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw InputError(concat("cannot run ", words[0], ": ", std::strerror(failure),
                            "; set WEFT_PYTHON to a Python that has Gymnasium"));
  }
  process_.number = static_cast<int>(syscall(SYS_pidfd_open, child_, 0));
  if (!kill_on_hangup(childs_kill_pipe.number, child_)) {
    const std::string cause = std::strerror(errno);
    reap();
    throw Error("cannot tie a Python process to this one: " + cause);
  }
}

Worker::~Worker() { reap(); }

bool Worker::has_ended() const {
  siginfo_t info{};
  return waitid(P_PID, child_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

// A process that the child has forked can keep the socket open after the child has died.
void Worker::wait_for(short events) {
  std::array<pollfd, 2> watched{{{socket_.number, events, 0}, {process_.number, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), -1) > 0 && watched[0].revents == 0) report_death();
}

int Worker::reap() {
  if (child_ == 0 || getpid() != parent_) return 0;
  shutdown(socket_.number, SHUT_RDWR);
  for (int waited = 0; waited < 1000 && !has_ended(); ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  kill(-child_, SIGKILL);
  int status = 0;
  while (waitpid(child_, &status, 0) < 0 && errno == EINTR) {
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

void Worker::send(const std::string& message) {
  if (getpid() != parent_)
    throw Error("its Python processes were started before a fork; make the environment again");
  const Index length = std::ssize(message);
  const std::string framed =
      std::string(reinterpret_cast<const char*>(&length), sizeof length) + message;
  for (std::size_t sent = 0; sent < framed.size();) {
    const ssize_t count =
        ::send(socket_.number, &framed[sent], framed.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
    if (count < 0 && errno != EAGAIN) report_death();
    if (count < 0) wait_for(POLLOUT);
    sent += std::max<ssize_t>(count, 0);
  }
}

void Worker::read(void* to, Index bytes) {
  for (Index got = 0; got < bytes;) {
    const ssize_t count =
        recv(socket_.number, static_cast<char*>(to) + got, bytes - got, MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN)) report_death();
    if (count < 0) wait_for(POLLIN);
    got += std::max<ssize_t>(count, 0);
  }
}

}  // namespace weft::gym
