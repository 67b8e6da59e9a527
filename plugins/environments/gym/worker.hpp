// A Python child process that runs worker.py, and the socket to it.
#pragma once

#include <weft/tensor.hpp>

#include <sys/types.h>
#include <string>
#include <vector>

namespace weft::gym {

/// Each call throws Error, with the child's last words, if it has died. The child, and whatever it
/// starts, ends with this object or this process, however that ends.
class Worker {
 public:
  /// The Python is WEFT_PYTHON, or else python3.
  explicit Worker(const std::vector<std::string>& arguments);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void request(char letter, const void* data = nullptr, Index bytes = 0);

  /// Reads an answer's status, a weft_status, and throws the text that follows a bad one.
  void await_answer();

  void read(void* to, Index bytes);

  /// After its length, in eight bytes.
  std::string read_text();

 private:
  /// Closes itself.
  struct Descriptor {
    int number = -1;

    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
  };

  /// It leaves the child to be reaped.
  [[nodiscard]] bool has_ended() const;

  /// Until the socket is ready for these events of poll(), or a signal comes.
  void wait_for(short events);

  /// Gives the child a moment to end by itself. Returns its status, as waitpid does.
  int reap();
  [[noreturn]] void report_death();

  Descriptor socket_;
  Descriptor process_;   // Readable once the child has ended. There is none before Linux 5.3.
  Descriptor lifeline_;  // The end of a pipe, whose closing kills the child's process group.
  Descriptor log_;       // What the child prints.
  pid_t child_ = 0;
};

}  // namespace weft::gym
