// Ctrl-C and SIGTERM. The first one is noted, and the program acts on it between steps. A watchdog
// ends a program that has not done so within three seconds. A second one kills at once.
#pragma once

#include <cstdint>
#include <string>

namespace weft::cli {

/// Thrown to end the program after a signal. It is no std::exception, so nothing else catches it.
struct Interrupted {};

/// Call it on the main thread. The watchdog's lines on stderr start with the program's name.
void catch_signals(std::string program);

/// For all ranks but one: the watchdog does not say that it is waiting for the work to be saved.
void wait_silently();

/// 0 if there has been none.
int caught_signal();

/// As if this process had caught it.
void note_signal(int signal);

/// Holds the watchdog back while it lives, for work that a signal should not cost.
class Reprieve {
 public:
  enum class Lasts : std::uint8_t {
    not_at_all,
    while_computing,  ///< Until the main thread has mostly waited for three seconds.
    however_long,
  };

  explicit Reprieve(Lasts lasts);
  Reprieve(const Reprieve&) = delete;
  Reprieve& operator=(const Reprieve&) = delete;
  ~Reprieve();

 private:
  Lasts before_;
};

}  // namespace weft::cli
