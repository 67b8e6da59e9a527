// Ctrl-C, SIGTERM and SIGHUP. The first one is noted, and the program acts on it between steps. A
// watchdog ends a program that has not done so within three seconds. A second Ctrl-C or SIGTERM
// kills at once. SIGUSR1 is only counted.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace weft::cli {

/// The exit status after --time-limit. It is EX_TEMPFAIL, which means "try again later".
inline constexpr int out_of_time_status = 75;

/// The watchdog's lines on stderr start with the program's name.
void catch_signals(std::string program);

/// Keeps the watchdog from saying that it waits for work to be saved. Only rank 0 should say that.
void wait_silently();

/// The watchdog writes what `take_lines` gives to stderr, several times a second. That goes on
/// however long the main thread's step takes.
void log_from(std::function<std::vector<std::string>()> take_lines);

/// The watchdog calls `last_act` before it ends the program.
void before_sudden_exit(std::function<void()> last_act);

/// SIGALRM comes after that time, and acts as SIGTERM does.
void set_alarm(double seconds);

/// The signal that has been caught, or 0.
int caught_signal();

/// The exit status of a program that has stopped for that signal.
int status_after(int signal);

/// Acts as if this process had caught the signal.
void note_signal(int signal);

/// How often SIGUSR1 has come.
int save_signals();

}  // namespace weft::cli
