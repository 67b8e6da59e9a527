// A batch of environments for reinforcement learning, as a Simulator.
//
// The class below keeps to this protocol, as must an environment that is written without it:
//   - It takes the options `environments`, `first`, `seed` and `steps` of EnvironmentArguments.
//   - start() begins an episode in each. A driver first starts it with no `actions` bound, and
//     learns the Spaces from the published `observations` and their attributes.
//   - The driver then binds `actions`, starts again, and publishes once. Those tensors are dense
//     and stay where they are: it writes actions, calls step(), and reads the outputs.
//   - An episode that ends in a step is followed by a new one in the same step.
//   - The outputs lie where the actions do: on the host, or on the device that the attribute
//     `device` names. Work there is queued on the stream that the environment was lent.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/memory/memory.hpp>
#include <weft/sdk/schema.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace weft {

/// What one environment takes and gives.
struct Spaces {
  /// The shape: of floats, or with `has_pixels`, of bytes in channels, rows and columns.
  std::vector<Index> observation;
  bool has_pixels = false;
  Index choices = 0;                  ///< An action is an int32 below this; or if it is 0,
  std::vector<double> low{}, high{};  ///< floats within these bounds.
  bool learns_from_sign = false;      ///< Whether a trainer should take only a reward's sign.
  double discount = 0.99;             ///< That suits the time from an action to its reward.

  [[nodiscard]] Index observation_size() const;
  [[nodiscard]] Index observation_bytes() const {
    return observation_size() * (has_pixels ? 1 : 4);
  }
  [[nodiscard]] Index action_size() const { return choices > 0 ? 1 : std::ssize(low); }

  // Views of a batch at `data`.
  [[nodiscard]] Tensor observations(const void* data, Index count) const;
  [[nodiscard]] Tensor actions(const void* data, Index count) const;

  /// From a batch of observations and its attributes. Throws Error if they make no sense.
  static Spaces of(const Data& observations);
  [[nodiscard]] Options attributes() const;
};

/// A row of each for each environment.
struct Batch {
  Index count = 0;
  void* actions = nullptr;
  void* observations = nullptr;
  void* final_observations = nullptr;  ///< Where an episode has ended, its last.
  float* rewards = nullptr;
  std::uint8_t* terminated = nullptr;  ///< The episode has ended, and nothing could follow.
  std::uint8_t* truncated = nullptr;   ///< It was cut short, as by a time limit.

  static constexpr std::array output_names{"observations", "final-observations", "rewards",
                                           "terminated", "truncated"};

  /// Views in the order of those names.
  [[nodiscard]] std::array<Tensor, output_names.size()> outputs(const Spaces& spaces) const;
};

/// A batch of zeros, and the memory that it lies in.
class OwnedBatch : public Batch {
 public:
  OwnedBatch() = default;
  OwnedBatch(Memory& memory, const Spaces& spaces, Index environments);

  /// The memory that one environment's rows take.
  static double row_bytes(const Spaces& spaces);

 private:
  std::vector<Buffer<std::byte>> storage_;
};

/// Main memory.
std::unique_ptr<Memory> make_host_memory(const Context& context);

/// Derive from it to add options.
struct EnvironmentArguments {
  Data actions, observations, final_observations, rewards, terminated, truncated, picture;
  Index environments = 1, first = 0, seed = 0, steps = 1;

  template <class Derived>
  static void describe(Schema<Derived>& schema) {
    using Base = EnvironmentArguments;
    const auto output = [&](const char* name, Data Derived::* member, const char* help) {
      schema.output(name, member, PortKind::array, help).also_on_device();
    };
    Data Derived::* const input = &Base::actions;
    Data Derived::* const image = &Base::picture;
    schema.input("actions", input, PortKind::array, "one for each environment; else zeros")
        .optional()
        .also_on_device();
    output("observations", &Base::observations, "what each environment shows");
    output("final-observations", &Base::final_observations,
           "the last of an episode that has ended");
    output("rewards", &Base::rewards, "of the last step");
    output("terminated", &Base::terminated, "1 where that ended an episode");
    output("truncated", &Base::truncated, "1 where a limit cut one short");
    schema.output("picture", image, PortKind::image, "of the first environment");
    schema.option("environments", &Base::environments, "in the batch").range(1);
    schema.option("first", &Base::first, "the first one's index among those of all ranks").range(0);
    schema.option("seed", &Base::seed, "of the random numbers");
    schema.option("steps", &Base::steps, "to take; 0 for no end").range(0);
  }
};

class Environment : public Simulator {
 public:
  void start() final;
  Progress step() final;
  void publish() final;
  [[nodiscard]] double time() const final { return static_cast<double>(steps_) * step_seconds(); }

 protected:
  /// For one that works in main memory.
  Environment(EnvironmentArguments& arguments, Context& context);

  /// For one that works in an executor's.
  Environment(EnvironmentArguments& arguments, Context& context, Memory& memory);

  /// Called at each start, before the rest.
  virtual Spaces spaces() = 0;

  /// Begins an episode in each, and writes the observations.
  virtual void reset(const Batch& batch) = 0;

  /// Takes the actions, and writes all the rest.
  virtual void advance(const Batch& batch) = 0;

  /// An RGB image of the first environment, in main memory; or none.
  virtual Tensor draw() { return {}; }

  /// The memory that reset() takes for each environment, beside the batch. A batch that cannot fit
  /// is refused before any of it is filled.
  [[nodiscard]] virtual Index state_bytes() const { return 0; }

  /// Simulated time. It sets the speed of a video.
  [[nodiscard]] virtual double step_seconds() const { return 1.0 / 30; }

  /// Since start(), with the one that is being taken.
  [[nodiscard]] Index steps() const { return steps_; }

  /// An environment's seed is random_bits(seed(), first() + its index in the batch), so that how
  /// the ranks share them out changes nothing.
  [[nodiscard]] std::uint64_t seed() const { return arguments_.seed; }
  [[nodiscard]] Index first() const { return arguments_.first; }

 private:
  void check_actions();
  void reserve();
  void take_actions();
  void mirror_outputs();

  EnvironmentArguments& arguments_;
  std::unique_ptr<Memory> host_;
  Memory& memory_;
  Spaces spaces_;
  OwnedBatch batch_;
  OwnedBatch mirror_;  // On the host, for a driver that cannot see the memory.
  bool has_device_ports_ = false;
  Index steps_ = 0;
};

}  // namespace weft
