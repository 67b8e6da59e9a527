#include "check/support/process.hpp"

#include <weft/error.hpp>
#include <weft/stopwatch.hpp>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>
#include <thread>
#include <utility>

namespace weft::test {

namespace fs = std::filesystem;

Words words(const std::string& line) {
  std::istringstream text(line);
  return {std::istream_iterator<std::string>(text), {}};
}

std::string read_text(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

void write_text(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << text;
}

Scratch::Scratch() {
  std::string name = (fs::temp_directory_path() / "weft-scratch-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw Error("cannot make a temporary folder");
  path_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string Scratch::snapshot() const {
  std::set<std::string> lines;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const std::string content = entry.is_regular_file() ? read_text(entry.path()) : "";
    lines.insert(concat(entry.path().string(), ' ', std::hash<std::string>()(content)));
  }
  return join(lines, "\n");
}

Process::Process(const Words& command, const fs::path& folder, const Words& environment) {
  Words line = Words{"env"} + environment + command;
  std::vector<char*> arguments;
  for (std::string& word : line) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  const int failure = posix_spawnp(&id_, "env", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot start " + command.front());
}

void Process::signal(int number) const { kill(id_, number); }

Outcome Process::wait(double seconds) const {
  const Stopwatch stopwatch;
  int status = 0;
  bool timed_out = false;
  rusage usage{};
  while (wait4(id_, &status, WNOHANG, &usage) == 0) {
    // SIGTERM comes first, so that a launcher can end its children.
    if (stopwatch.seconds() > seconds && !std::exchange(timed_out, true)) signal(SIGTERM);
    if (stopwatch.seconds() > seconds + 5) signal(SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(streams_ / "out"),
          err_so_far(), timed_out, usage.ru_maxrss};
}

}  // namespace weft::test
