// Drives a batch of any environment, wherever that runs, and gives its arrays in the executor's
// memory.
#pragma once

#include <weft/sdk/environment.hpp>

#include <optional>
#include <string>

namespace weft::ppo {

/// Says which environment to create.
struct EnvironmentSpec {
  std::string name;                  ///< NAME:ID stands for NAME with the option `id`.
  std::vector<std::string> options;  ///< The environment's own, as KEY=VALUE.
  std::string backend;               ///< Empty for the network's backend.
};

/// The options by which `ppo` and `play` choose an environment.
struct EnvironmentOptions {
  std::string environment;
  std::optional<std::string> observation;
  std::optional<Index> screen_size;
  std::vector<std::string> environment_options;
  std::string environment_backend;

  [[nodiscard]] EnvironmentSpec spec() const;

  /// Returns the option `environment`.
  template <class Derived>
  static OptionDetails declare(Schema<Derived>& schema) {
    using Own = EnvironmentOptions;
    schema.option(
        "observation", &Own::observation,
        "what the environment shows; pong: state or pixels; atari: grey, rgb, ram or state");
    schema.option("screen-size", &Own::screen_size,
                  "the side of an observed frame in pixels; pong has 84 (the default) and 42");
    schema.option("environment-options", &Own::environment_options,
                  "any of the environment's own, as KEY=VALUE");
    schema.option("environment-backend", &Own::environment_backend,
                  "where it runs, if not with the network");
    return schema
        .option("environment", &Own::environment,
                "pong, cartpole, atari:GAME, gym:ID, or one from a plugin")
        .flag('e')
        .suggest({"@final-observations"});
  }
};

/// What a driver learns from an environment's first start.
struct EnvironmentInfo {
  Spaces spaces;
  bool shares_memory = false;  ///< Whether the environment can work in the executor's memory.

  [[nodiscard]] bool matches(const EnvironmentInfo& other) const;
};

/// The arrays that a driver needs in the executor's memory: the actions, and if the environment
/// does not share that memory, copies of its outputs.
struct EnvironmentBuffers {
  /// Only allocates.
  EnvironmentBuffers(Arena& arena, const EnvironmentInfo& info, Index environments);

  BufferSet storage;
  Batch batch;
};

class VectorEnvironment {
 public:
  /// Creates the environments with the given indices among those of all ranks, and reads their
  /// info(). Call connect() before the rest.
  VectorEnvironment(const Context& context, Memory& memory, const EnvironmentSpec& spec,
                    Interval indices, std::uint64_t seed, bool with_picture = false);

  /// Binds the actions, and begins the episodes. The buffers must outlive this object.
  void connect(const EnvironmentBuffers& buffers);

  [[nodiscard]] const EnvironmentInfo& info() const { return info_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] double time() const { return simulator_->time(); }

  /// Takes the batch's actions, and updates its other arrays.
  void step();

  /// Takes all of a rollout's steps. Returns false, and does nothing, if the environment cannot.
  bool try_roll_out(const weft_rollout& rollout);

  /// A picture of the first environment. It holds no tensor if the environment draws none.
  const Data& picture();

 private:
  void read_output_ports();
  void upload_outputs();

  Memory& memory_;
  std::string error_prefix_;
  Index first_;
  std::vector<std::byte> host_actions_;  // Used only if the environment does not share the memory.
  std::unique_ptr<Simulator> simulator_;
  EnvironmentInfo info_;
  std::array<Tensor, Batch::output_names.size()> outputs_;  // The environment's own.
  Batch batch_;
};

}  // namespace weft::ppo
