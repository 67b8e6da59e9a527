// Time and memory.
#pragma once

#include <weft/stopwatch.hpp>

#include <fstream>
#include <string>

namespace weft::bench {

template <class Work>
double seconds_of(const Work& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

/// The memory that is resident now. With "VmHWM:", its peak since forget_peak().
inline double resident_bytes(const std::string& field = "VmRSS:") {
  std::ifstream status("/proc/self/status");
  for (std::string word; word != field && status >> word;) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

inline void forget_peak() { std::ofstream("/proc/self/clear_refs") << 5; }

}  // namespace weft::bench
