// How a host's request to stop reaches long loops and blocked pipes, and how the library asks for
// time to save its work first.
#pragma once

#include <weft/io/callbacks.hpp>

#include <cstdint>
#include <functional>

namespace weft::io {

/// While it lives, stop_requested() on this thread asks `should_stop`, which may be empty.
class StopScope {
 public:
  explicit StopScope(std::function<bool()> should_stop);
  StopScope(const StopScope&) = delete;
  StopScope& operator=(const StopScope&) = delete;
  ~StopScope();

 private:
  friend bool stop_requested();

  std::function<bool()> should_stop_;
  StopScope* outer_;
  bool has_stopped_ = false;
};

/// Once it is true, it stays true until the scope ends.
bool stop_requested();

/// Throws Stopped if the host has asked for that.
void check_stop();

/// Marks work that would be lost if the process were ended now. The watchdog of the `weft` command
/// waits for such work after Ctrl-C.
class GracePeriod {
 public:
  enum class Length : std::uint8_t {
    while_computing,  ///< For as long as the main thread keeps a core busy.
    unlimited,
  };

  explicit GracePeriod(Length length);
  GracePeriod(const GracePeriod&) = delete;
  GracePeriod& operator=(const GracePeriod&) = delete;
  ~GracePeriod();

  /// Whether any thread holds a grace period of that length.
  static bool is_active(Length length);

 private:
  Length length_;
};

}  // namespace weft::io
