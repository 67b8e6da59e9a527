// A batch of environments for reinforcement learning, as a Simulator.
//
// The class Environment follows this protocol. An environment written without it must do so too:
//   - It takes the options `environments`, `first`, `seed` and `steps` of EnvironmentArguments.
//   - start() begins an episode in each environment. A driver, such as a trainer, first starts it
//     with no `actions` bound, and learns the Spaces from `observations` and their attributes.
//   - The driver then binds `actions`, starts again, and publishes once. All tensors are dense and
//     keep their addresses, so the driver only writes actions, calls step(), and reads the outputs.
//   - When an episode ends in a step, the next episode begins in the same step. An environment may
//     also offer the option `autoreset`, whose choice `next-step` is Gymnasium's way.
//   - The outputs lie where the actions do. That is the host, unless the ports declare a device.
//     The attribute `device` of `observations` names the device that the environment works on; for
//     ports that declare nothing, it alone allows device memory. Work on the device is queued on
//     the stream that the environment was lent.
//   - If its Spaces have numbers or action masks, it has the outputs `numbers` and `final-numbers`,
//     or `action-masks`.
//   - It may offer <weft/extensions/rollout.h>, which makes training on a GPU much quicker.
#pragma once

#include <weft/extensions/rollout.h>
#include <weft/sdk/context.hpp>
#include <weft/sdk/memory/buffer_set.hpp>
#include <weft/sdk/schema.hpp>

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace weft {

/// The observation space and the action space of one environment.
struct Spaces {
  /// An observation's shape. It holds floats, or with `has_pixels`, bytes as channels x rows x
  /// columns.
  std::vector<Index> observation;
  bool has_pixels = false;
  Index choices = 0;  ///< A discrete action is an int32 below this. 0 for any other action.
  std::vector<double> low{}, high{};  ///< The bounds of each float of a continuous action.
  bool learns_from_sign = false;      ///< Whether a trainer should take only a reward's sign.
  double discount = 0.99;             ///< The default for a trainer's gamma.
  Index numbers = 0;                  ///< The floats that are observed beside a picture.
  /// An action of several discrete parts has an int32 below each of these.
  std::vector<Index> multi_choices{};
  bool has_action_masks = false;  ///< Whether only some choices are legal at a time.
  /// Whether the step that ends an episode still shows its last observation. The next step then
  /// ignores its action, has no reward, and shows the start of the next episode.
  bool resets_late = false;

  // A trainer derives its defaults from these two.
  Index time_limit =
      0;  ///< The steps after which an episode is truncated, or 0 if that is unknown.
  /// Whether a step costs more than learning from it does, as in Python or a physics engine.
  bool has_costly_steps = false;

  [[nodiscard]] Index observation_size() const;
  [[nodiscard]] Index observation_bytes() const {
    return observation_size() * (has_pixels ? 1 : 4);
  }

  [[nodiscard]] bool is_discrete() const { return choices > 0 || !multi_choices.empty(); }
  /// The number of choices in each part of a discrete action. Empty for a continuous one.
  [[nodiscard]] std::vector<Index> part_choices() const {
    return choices > 0 ? std::vector{choices} : multi_choices;
  }
  [[nodiscard]] Index total_choices() const;
  [[nodiscard]] Index mask_size() const { return has_action_masks ? total_choices() : 0; }
  [[nodiscard]] Index action_size() const {
    return choices > 0 ? 1 : is_discrete() ? std::ssize(multi_choices) : std::ssize(low);
  }

  // Views of the rows of `count` environments at `data`.
  [[nodiscard]] Tensor observations(const void* data, Index count) const;
  [[nodiscard]] Tensor actions(const void* data, Index count) const;

  /// Reads the spaces from a batch of observations. Throws Error if its attributes are invalid.
  static Spaces of(const Data& observations);
  [[nodiscard]] Options attributes() const;
};

/// The arrays of a step. Each has one row for each environment.
struct Batch {
  Index count = 0;
  void* actions = nullptr;
  void* observations = nullptr;
  void* final_observations = nullptr;  ///< The last observation of an episode that has ended.
  float* rewards = nullptr;
  std::uint8_t* terminated = nullptr;  ///< 1 if the episode has reached a terminal state.
  std::uint8_t* truncated = nullptr;   ///< 1 if it was cut short, as by a time limit.

  // These are null unless the Spaces ask for them.
  float *numbers = nullptr, *final_numbers = nullptr;  ///< They go with the two observations.
  /// For the next step, 1 for each legal choice of each part. A part must have a legal choice.
  std::uint8_t* action_masks = nullptr;

  /// The outputs that every environment has.
  static constexpr std::array output_names{"observations", "final-observations", "rewards",
                                           "terminated", "truncated"};
  static constexpr std::array optional_output_names{"numbers", "final-numbers", "action-masks"};

  /// A batch whose arrays `buffers` owns.
  static Batch allocate(BufferSet& buffers, const Spaces& spaces, Index environments);

  struct Output {
    std::string_view name;
    Tensor tensor;

    /// Whether it is written only where an episode ends.
    [[nodiscard]] bool is_final() const { return name.starts_with("final-"); }
  };

  /// Views of those of `output_names`, in that order, and of the optional ones that the spaces
  /// have.
  [[nodiscard]] std::vector<Output> outputs(const Spaces& spaces) const;
};

/// Main memory, with an arena of its own.
std::unique_ptr<Memory> make_host_memory(const Context& context);

/// When the next episode begins. With `next_step`, the step that ends an episode shows its last
/// observation. The step after that ignores its action, and shows the first of the next episode.
/// With `any`, the environment chooses, and its Spaces say which.
enum class Autoreset : std::uint8_t { same_step, next_step, any };

/// The ports and options of every environment. Derive from it to add options.
struct EnvironmentArguments {
  Data actions, observations, final_observations, rewards, terminated, truncated, picture;
  Data numbers, final_numbers, action_masks;
  Index environments = 1, first = 0, seed = 0, steps = 1;
  Autoreset autoreset = Autoreset::same_step;

  /// For an environment whose advance() heeds Environment::pauses_after_end().
  template <class Derived>
  static void declare_autoreset(Schema<Derived>& schema) {
    schema
        .option("autoreset", &EnvironmentArguments::autoreset,
                "the step that shows a new episode: the one that ends the last, or the next")
        .choices({"same-step", "next-step"});
  }

  /// For an environment whose Spaces may have `numbers`.
  template <class Derived>
  static void declare_numbers(Schema<Derived>& schema) {
    using Base = EnvironmentArguments;
    schema.output("numbers", &Base::numbers, PortKind::array, "what is shown beside a picture")
        .also_on_device();
    schema
        .output("final-numbers", &Base::final_numbers, PortKind::array,
                "the last of those in an episode that has ended")
        .also_on_device();
  }

  /// For an environment whose Spaces may have action masks.
  template <class Derived>
  static void declare_action_masks(Schema<Derived>& schema) {
    schema
        .output("action-masks", &EnvironmentArguments::action_masks, PortKind::array,
                "1 for each choice that is legal in the next step")
        .also_on_device();
  }

  template <class Derived>
  static void describe(Schema<Derived>& schema) {
    using Base = EnvironmentArguments;
    const auto output = [&](const char* name, Data Base::* member, const char* help) {
      schema.output(name, member, PortKind::array, help).also_on_device();
    };
    schema
        .input("actions", &Base::actions, PortKind::array,
               "the action for each environment; zeros if not given")
        .optional()
        .also_on_device();
    output("observations", &Base::observations, "what each environment shows");
    output("final-observations", &Base::final_observations,
           "the last of an episode that has ended");
    output("rewards", &Base::rewards, "the rewards of the last step");
    output("terminated", &Base::terminated, "1 where the last step ended an episode");
    output("truncated", &Base::truncated, "1 where a limit cut an episode short");
    schema.output("picture", &Base::picture, PortKind::image, "a picture of the first environment");
    schema.option("environments", &Base::environments, "the number of environments in the batch")
        .range(1);
    schema.option("first", &Base::first, "the first one's index among those of all ranks").range(0);
    schema.option("seed", &Base::seed, "the seed of the random numbers");
    schema.option("steps", &Base::steps, "the number of steps to take; 0 for no end").range(0);
  }
};

/// The kernel `Step`, but for the environments whose episodes have ended in the step before.
template <class Step>
struct PausingAfterEnd : Step {
  WEFT_KERNEL void operator()(Index i) const {
    const Batch& arrays = this->batch;
    if (arrays.terminated[i] == 0 && arrays.truncated[i] == 0) return Step::operator()(i);
    arrays.rewards[i] = 0;
    arrays.terminated[i] = arrays.truncated[i] = 0;
  }
};

/// Takes all the steps of a rollout in one kernel. Returns false, and does nothing, where the
/// executor cannot.
///
/// `step` is a kernel of up to 512 bytes, with the members `Batch batch` and `Index step`. step(i)
/// does all that Environment::advance() does to environment i, in the step of that number.
template <Executor Ex, class Step>
bool try_roll_out(Ex& ex, const weft_rollout& rollout, const Step& step) {
  if constexpr (requires { ex.try_roll_out(rollout, step); }) {
    return ex.try_roll_out(rollout, step);
  } else {
    return false;
  }
}

class Environment : public Simulator {
 public:
  void start() final;
  Progress step() final;
  void publish() final;
  [[nodiscard]] double time() const final { return static_cast<double>(steps_) * step_seconds(); }
  [[nodiscard]] const void* extension(const char* name) override;

 protected:
  /// For an environment that works in main memory.
  Environment(EnvironmentArguments& arguments, Context& context)
      : Environment(arguments, context, make_host_memory(context)) {}

  /// For an environment that launches kernels. Its batch lies in the executor's memory.
  template <Executor Ex>
  Environment(EnvironmentArguments& arguments, Context& context, Ex& ex)
      : Environment(arguments, context, std::make_unique<MemoryOf<Ex>>(ex)) {}

  /// The same, for host code that sees only a Memory, such as a tool's interface of kernels.
  Environment(EnvironmentArguments& arguments, Context& context, Memory& memory);

  /// Called first at each start.
  virtual Spaces spaces() = 0;

  /// Adds the arrays that hold the state of `count` environments, and does nothing else: it is also
  /// called to measure them, with no memory behind the pointers. reset() finds them full of zeros.
  virtual void allocate_state(BufferSet& /*buffers*/, Index /*count*/) {}

  /// The bytes that reset() allocates by itself for each environment, as in a std::vector. A batch
  /// that cannot fit is refused before any of it is filled.
  [[nodiscard]] virtual Index state_bytes() const { return 0; }

  /// Begins an episode in each environment, and writes the observations.
  virtual void reset(const Batch& batch) = 0;

  /// Reads the actions, takes one step, and writes the batch's other arrays.
  virtual void advance(const Batch& batch) = 0;

  /// An environment whose step is one kernel may return try_roll_out() of it. steps() is then the
  /// number of the rollout's first step. It is not called for pixels.
  virtual bool roll_out(const Batch& /*batch*/, const weft_rollout& /*rollout*/) { return false; }

  /// An RGB image of the first environment, in main memory, or no tensor.
  virtual Tensor draw() { return {}; }

  /// Sets the outputs that the environment has added to those of EnvironmentArguments.
  virtual void publish_own_outputs() {}

  /// The simulated time of one step. It sets the speed of a video.
  [[nodiscard]] virtual double step_seconds() const { return 1.0 / 30; }

  /// If true, advance() must leave an environment as it is in the step after an episode has ended,
  /// and clear its reward and its flags. PausingAfterEnd does that for a kernel.
  [[nodiscard]] bool pauses_after_end() const {
    return arguments_.autoreset == Autoreset::next_step;
  }

  /// The steps since start(), including the one that is being taken.
  [[nodiscard]] Index steps() const { return steps_; }

  /// Seed each environment with random_bits(seed(), first() + its index in the batch). Its episodes
  /// then do not depend on how the environments are divided among ranks.
  [[nodiscard]] std::uint64_t seed() const { return arguments_.seed; }
  [[nodiscard]] Index first() const { return arguments_.first; }

 private:
  Environment(EnvironmentArguments& arguments, Context& context, std::unique_ptr<Memory> memory);

  void check_actions();
  void allocate();
  void read_actions();
  void download_outputs();
  void find_ended(const Batch& batch);
  [[nodiscard]] bool swaps_final_observations() const {
    return pauses_after_end() && !spaces_.resets_late;
  }
  void swap_final_observations(const Batch& batch) const;
  bool run_rollout(const weft_rollout& rollout);

  EnvironmentArguments& arguments_;
  std::unique_ptr<Memory> own_memory_, host_memory_;
  Memory* memory_;
  Spaces spaces_;
  BufferSet buffers_, host_buffers_;
  Batch batch_;
  Batch host_batch_;  // A copy for a driver that cannot see device memory. Otherwise empty.
  std::vector<std::int32_t> ended_;  // With `next_step`, the rows whose episodes have just ended.
  bool has_device_ports_ = false;
  Index steps_ = 0;
  weft_rollouts rollouts_{};
};

}  // namespace weft
