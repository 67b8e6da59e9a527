// Drives any environment, wherever it runs, and shows its batch in an engine's memory.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/trainer/arguments.hpp>

namespace weft::ppo {

/// An environment's name, and its own options as KEY=VALUE.
struct EnvironmentSpec {
  std::string name;
  std::vector<std::string> options;
  std::string backend;
};

class Environments {
 public:
  /// Those with the global indices `own`.
  Environments(const Context& context, Memory& memory, const EnvironmentSpec& spec, Interval own,
               std::uint64_t seed, bool with_picture = false);

  /// From a batch of one.
  static Spaces spaces_of(const Context& context, const Memory& memory,
                          const EnvironmentSpec& spec);

  [[nodiscard]] const Spaces& spaces() const { return spaces_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] double time() const { return simulator_->time(); }

  /// Takes the batch's actions.
  void step();

  /// Of the first one. It holds nothing if the environment draws none.
  const Data& picture();

 private:
  void find_outputs();
  void fetch_outputs();

  Memory& memory_;
  std::string name_;
  Index first_;
  Buffer<std::byte> actions_;
  std::vector<std::byte> host_actions_;  // For an environment that cannot see the memory.
  OwnedBatch fetched_;                   // Likewise.
  std::unique_ptr<Simulator> simulator_;
  Spaces spaces_;
  std::array<Tensor, Batch::output_names.size()> outputs_;
  Batch batch_;
};

}  // namespace weft::ppo
