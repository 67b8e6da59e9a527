// A Python child process that runs worker.py, and the socket to it.
#pragma once

#include <weft/tensor.hpp>

#include <sys/types.h>
#include <string>
#include <vector>

namespace weft::gym {

/// If the child has died, each call throws Error with the last line that the child printed. The
/// child and its process group end when this object is destroyed or this process ends in any way.
class Worker {
 public:
  /// Starts the Python that WEFT_PYTHON names, or else python3.
  explicit Worker(const std::vector<std::string>& arguments);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void request(char letter, const void* data = nullptr, Index bytes = 0);

  /// Reads the weft_status that begins an answer. If that is a failure, throws the child's message.
  void await_answer();

  void read(void* to, Index bytes);

  /// Reads a length of eight bytes, and then a text of that length.
  std::string read_text();

 private:
  /// A file descriptor that is closed on destruction.
  struct Descriptor {
    int number = -1;

    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
  };

  /// Checks without waiting, and without reaping the child.
  [[nodiscard]] bool has_ended() const;

  /// Waits until the socket is ready for these events of poll(), or a signal comes.
  void wait_for(short events);

  /// Gives the child two seconds to exit, and then kills it. Returns its status from waitpid().
  int reap();
  [[noreturn]] void report_death();

  Descriptor socket_;
  Descriptor process_;    // Readable once the child has ended. It is -1 before Linux 5.3.
  Descriptor kill_pipe_;  // Closing this end of a pipe kills the child's process group.
  Descriptor log_;        // What the child prints.
  pid_t child_ = 0;
};

}  // namespace weft::gym
