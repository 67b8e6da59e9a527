#include "bench/trial/supervisor/child.hpp"

#include <weft/error.hpp>
#include <weft/stopwatch.hpp>

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <thread>

#include "files/stop.hpp"

namespace weft::trial {
namespace {

/// The child leads a process group of its own, and dies if this process is killed.
pid_t start_child(Words line, const std::filesystem::path& log) {
  std::vector<char*> arguments;
  for (std::string& word : line) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  const pid_t id = fork();
  if (id < 0) throw Error("cannot start a process; free some memory");
  if (id > 0) {
    setpgid(id, id);  // On both sides, since either may run first.
    return id;
  }
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core{0, 0};  // The dump of a process with a GPU's mappings can take minutes.
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
    execvp(arguments[0], arguments.data());
  _exit(127);
}

/// Returns whether the child has ended. It stays a zombie, so that its group's number is not
/// reused.
bool wait_for_end(pid_t id, double seconds) {
  const Stopwatch stopwatch;
  for (; stopwatch.seconds() < seconds && !io::stop_requested();
       std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
    siginfo_t info{};
    if (waitid(P_PID, id, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0) return true;
  }
  return false;
}

}  // namespace

Ending run_child(const Words& command, const Words& environment, const std::filesystem::path& log,
                 double seconds) {
  const pid_t id = start_child(Words{"env"} + environment + command, log);
  const bool has_ended = wait_for_end(id, seconds);
  kill(-id, SIGKILL);
  // A process that is stuck in a driver may outlast SIGKILL, and is then left behind.
  if (!has_ended) wait_for_end(id, 2);
  int status = 0;
  waitpid(id, &status, WNOHANG);
  io::check_stop();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), !has_ended};
}

}  // namespace weft::trial
