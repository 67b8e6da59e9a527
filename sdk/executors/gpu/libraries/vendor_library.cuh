// One of NVIDIA's libraries. It is loaded when first needed, so that operations run on a machine
// that has only a driver.
#pragma once

#include <weft/sdk/library.hpp>

#include <cstdlib>
#include <string>

#include <executors/gpu/device.cuh>

#if !defined(__HIPCC__) && !defined(__CUDACC__)
#include <emulator/libraries/libraries.hpp>
#endif

namespace weft::gpu {

#if defined(__HIPCC__) || defined(__CUDACC__)
inline std::string file_of(const char* stem, int version) { return concat(stem, ".so.", version); }
#else
using emulator::file_of;
#endif

class VendorLibrary {
 public:
  /// The environment variable `off_switch` turns it off. `work` is what Weft then does itself.
  VendorLibrary(const Device& device, const char* name, const char* off_switch, const char* work)
      : device_(device), name_(name), off_switch_(off_switch), work_(work) {}

  /// Whether the library can be used. The first call loads it, and calls start(library), which
  /// throws Error if it fails. `stem` and `version` name its file, as in libcublas.so.13.
  template <class Start>
  bool open(const char* stem, int version, const Start& start) {
    if (!is_settled_) settle(load(file_of(stem, version), start));
    return is_open_;
  }

  /// Stands for open() where the build has no header of the library. It returns false.
  bool open_absent() {
    if (!is_settled_) settle("is not built in");
    return false;
  }

  /// Names the fall-back in the run's report.
  void note_fallback(const std::string& cause) const {
    device_.note_fallback(concat(name_, ' ', cause, ", so Weft's own kernels do the ", work_));
  }

  /// Both libraries have the status 0 for success.
  void check(int status, const char* action) const {
    if (status == 0) return;
    throw Error(concat(name_, " failed to ", action, ", with status ", status, "; ", off_switch_,
                       "=1 does without it"));
  }

 private:
  void settle(const std::string& obstacle) {
    if (!obstacle.empty()) note_fallback(obstacle);
    is_settled_ = true;
    is_open_ = obstacle.empty();
  }

  /// Returns what is in the way, or nothing.
  template <class Start>
  std::string load(const std::string& file, const Start& start) {
    if (std::getenv(off_switch_) != nullptr) return concat("is turned off by ", off_switch_);
    const Library library({file});
    if (!library) return concat("was not found (", library.reason(), ')');
    // A library may synchronise the device as it starts, which no capture of a graph allows.
    device_.wait();
    device_.activate();
    try {
      start(library);
    } catch (const Error& failure) {
      return concat("did not start (", failure.what(), ')');
    }
    return "";
  }

  const Device& device_;
  const char *name_, *off_switch_, *work_;
  bool is_settled_ = false, is_open_ = false;
};

}  // namespace weft::gpu
