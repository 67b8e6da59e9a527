// A Python child process that runs server/, and the socket to it.
#pragma once

#include <sys/types.h>
#include <unistd.h>
#include <string>

#include "channel.hpp"

namespace weft::gym {

/// If the child has died, each call throws Error with the last line that the child printed. The
/// child and its process group end when this object is destroyed or this process ends in any way.
class Worker final : public Channel {
 public:
  explicit Worker(const std::string& python);
  ~Worker() override;

  void read(void* to, Index bytes) override;

 private:
  /// A file descriptor that is closed on destruction.
  struct Descriptor {
    int number = -1;

    Descriptor() = default;
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();
  };

  void send(const std::string& message) override;

  /// Checks without waiting, and without reaping the child.
  [[nodiscard]] bool has_ended() const;

  /// Waits until the socket is ready for these events of poll(), or a signal comes.
  void wait_for(short events);

  /// Gives the child two seconds to exit, and then kills it. Returns its status from waitpid().
  int reap();
  [[noreturn]] void report_death();

  Descriptor socket_;
  Descriptor process_;       // Readable once the child has ended. It is -1 before Linux 5.3.
  Descriptor kill_pipe_;     // Closing this end of a pipe kills the child's process group.
  Descriptor log_;           // What the child prints.
  pid_t parent_ = getpid();  // After a fork, the child process is still this one's.
  pid_t child_ = 0;
};

}  // namespace weft::gym
