// One loaded plugin.
#pragma once

#include <weft/abi.h>
#include <weft/communicator.hpp>
#include <weft/description.hpp>

#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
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

  /// Loads the library for good. Throws Error with the reason if it is no sound plugin.
  explicit Backend(std::filesystem::path library);

  [[nodiscard]] const std::filesystem::path& library() const { return library_; }
  [[nodiscard]] std::string name() const { return plugin_->name; }
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] std::vector<std::string> aliases() const;
  [[nodiscard]] bool answers_to(const std::string& name) const;
  [[nodiscard]] std::string stands_in_for() const;
  [[nodiscard]] int rank() const { return plugin_->rank; }
  [[nodiscard]] const std::vector<OperationInfo>& operations() const { return operations_; }

  /// Null if the backend does not offer the operation.
  [[nodiscard]] const OperationInfo* find(const std::string& operation) const;

  /// Asks once, and only when needed: waking a device's driver can take a second.
  [[nodiscard]] const Probe& probe() const;

  /// The threads that it runs on when asked for `requested`, where 0 leaves it the choice.
  [[nodiscard]] int threads(int requested, int cores = 0) const;

  /// Whether a number of threads means anything to it.
  [[nodiscard]] bool has_threads() const { return plugin_->threads != nullptr; }

  /// Whether it joins processes, and leaves the operations to another backend.
  [[nodiscard]] bool connects() const { return plugin_->connect != nullptr; }
  [[nodiscard]] std::shared_ptr<Communicator> connect() const;

  /// Checks the options and creates an instance of one of operations(), which the caller destroys.
  [[nodiscard]] weft_instance instantiate(const std::string& operation, const Options& options,
                                          const weft_host& host) const;

 private:
  std::filesystem::path library_;
  const weft_plugin* plugin_;
  std::vector<OperationInfo> operations_;
  mutable std::once_flag probed_;
  mutable Probe probe_;
};

}  // namespace weft
