// A plugin that users name after -b. It lends threads, a device or a communicator to operations.
#pragma once

#include <weft/communicator.hpp>
#include <weft/plugin_library.hpp>

#include <memory>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

namespace weft {

class Backend {
 public:
  /// What the backend found when it looked at this machine.
  struct Probe {
    bool usable = true;
    std::string reason;  ///< Why it is not usable.
    std::vector<std::string> devices;
  };

  explicit Backend(std::shared_ptr<const PluginLibrary> library) : library_(std::move(library)) {}

  [[nodiscard]] const PluginLibrary& library() const { return *library_; }
  [[nodiscard]] const std::string& name() const { return library_->index().name; }
  [[nodiscard]] const std::vector<std::string>& aliases() const {
    return library_->index().aliases;
  }
  [[nodiscard]] bool answers_to(const std::string& name) const;
  [[nodiscard]] const std::string& stands_in_for() const { return library_->index().stands_in_for; }
  [[nodiscard]] int rank() const { return library_->index().rank; }

  /// The family of operations that run on it. Empty if it runs only its own operations.
  [[nodiscard]] const std::string& family() const { return library_->index().lends_to; }

  /// Whether it joins processes, and leaves the operations to another backend.
  [[nodiscard]] bool connects() const { return library_->index().connects; }

  /// Whether a job must be large enough to pay for starting it.
  [[nodiscard]] bool has_overhead() const { return library_->index().start_seconds > 0; }

  // The rest loads the library.

  /// Empty if the library cannot be loaded.
  [[nodiscard]] std::string summary() const;

  /// Probes only once, since waking a device's driver can take a second.
  [[nodiscard]] const Probe& probe() const;

  /// Makes a device ready for this process. Returns why that failed, or else an empty text.
  [[nodiscard]] std::string acquire(int device) const;

  /// Why acquire() would fail, as far as that shows without using the device.
  [[nodiscard]] std::string inspect(int device) const;

  /// The threads that it runs on when asked for `requested`, where 0 leaves it the choice.
  [[nodiscard]] int threads(int requested, int cores = 0) const;

  /// Whether the user can choose its number of threads.
  [[nodiscard]] bool has_threads() const { return library_->table().threads != nullptr; }

  [[nodiscard]] std::shared_ptr<Communicator> connect() const;

 private:
  std::shared_ptr<const PluginLibrary> library_;
  mutable std::once_flag probed_;
  mutable Probe probe_;
};

}  // namespace weft
