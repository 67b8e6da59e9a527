// Drives a batch of any environment, wherever that runs, and gives its arrays in the executor's
// memory.
#pragma once

#include <weft/sdk/environment.hpp>

#include <ppo/kernels.hpp>

#include <optional>
#include <string>

namespace weft::ppo {

/// Says which environment to create.
struct EnvironmentSpec {
  std::string name;                  ///< NAME:ID stands for NAME with the option `id`.
  std::vector<std::string> options;  ///< The environment's own, as KEY=VALUE.
  std::string backend;               ///< Empty for the network's backend.
  Index frame_stack = 1;             ///< How many of the latest observations an agent sees.
  bool has_plain_spaces = false;     ///< Whether Gymnasium's spaces are read as release 1.0 did.

  [[nodiscard]] std::string operation() const { return name.substr(0, name.find(':')); }
};

/// The options by which `ppo` and `play` choose an environment.
struct EnvironmentOptions {
  std::string environment;
  std::optional<std::string> observation;
  std::optional<Index> screen_size, frame_stack;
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
    schema
        .option("frame-stack", &Own::frame_stack,
                "how many of the latest observations the policy sees; if not given, 1, or as in "
                "the policy")
        .range(1, 1024);
    schema.option("environment-options", &Own::environment_options,
                  "any of the environment's own, or for gymnasium.make(), as KEY=VALUE");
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
  Spaces own_spaces;
  Spaces spaces;               ///< As an agent sees them, with the frames stacked.
  bool shares_memory = false;  ///< Whether the environment can work in the executor's memory.

  /// Whether an agent's observations differ from the environment's own arrays.
  [[nodiscard]] bool is_stacked() const {
    return spaces.numbers > 0 || spaces.observation != own_spaces.observation;
  }

  [[nodiscard]] bool matches(const EnvironmentInfo& other) const;
};

/// The arrays that a driver needs in the executor's memory: the actions, and if the environment
/// does not share that memory, copies of its outputs.
struct EnvironmentBuffers {
  /// Only allocates.
  EnvironmentBuffers(Arena& arena, const EnvironmentInfo& info, Index environments);

  BufferSet storage;
  Batch batch;
  std::byte *stacks = nullptr, *final_stacks = nullptr;  ///< In the layout that an agent takes.
  std::uint8_t* begins = nullptr;  ///< 1 where the last step has shown the start of an episode.
};

class VectorEnvironment {
 public:
  /// Creates the environments with the given indices among those of all ranks, and reads their
  /// info(). Call connect() before the rest.
  VectorEnvironment(const Context& context, Kernels& kernels, const EnvironmentSpec& spec,
                    Interval indices, std::uint64_t seed, bool with_picture = false);

  /// Binds the actions, and begins the episodes. The buffers must outlive this object.
  void connect(const EnvironmentBuffers& buffers);

  [[nodiscard]] const EnvironmentInfo& info() const { return info_; }
  /// Its observations have the layout that an agent takes.
  [[nodiscard]] const Batch& batch() const { return batch_; }
  [[nodiscard]] Index first() const { return first_; }
  [[nodiscard]] double time() const { return simulator_->time(); }

  /// 1 for each environment that has spent the last step on a reset. Null unless they reset late.
  [[nodiscard]] const std::uint8_t* idle_flags() const {
    return info_.spaces.resets_late ? buffers_->begins : nullptr;
  }

  /// Takes the batch's actions, and updates its other arrays.
  void step();

  /// Takes all of a rollout's steps. Returns false, and does nothing, if the environment cannot.
  bool try_roll_out(const weft_rollout& rollout);

  /// A picture of the first environment. It holds no tensor if the environment draws none.
  const Data& picture();

 private:
  void read_output_ports();
  void upload_outputs();
  void push_frames(const std::uint8_t* begins);

  Kernels& kernels_;
  std::string error_prefix_;
  Index first_, frame_stack_;
  std::vector<std::byte> host_actions_;  // Used only if the environment does not share the memory.
  std::unique_ptr<Simulator> simulator_;
  EnvironmentInfo info_;
  std::vector<Tensor> outputs_;  // The environment's own.
  const EnvironmentBuffers* buffers_ = nullptr;
  Batch unstacked_, batch_;
};

}  // namespace weft::ppo
