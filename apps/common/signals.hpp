// Ctrl-C and SIGTERM. The first one is noted, and the program acts on it between steps. A watchdog
// ends a program that has not done so within three seconds. A second one kills at once.
#pragma once

#include <string>

namespace weft::cli {

/// Call it on the main thread. The watchdog's lines on stderr start with the program's name.
void catch_signals(std::string program);

/// Keeps the watchdog from saying that it waits for work to be saved. Only rank 0 should say that.
void wait_silently();

/// The signal that has been caught, or 0.
int caught_signal();

/// Acts as if this process had caught the signal.
void note_signal(int signal);

}  // namespace weft::cli
