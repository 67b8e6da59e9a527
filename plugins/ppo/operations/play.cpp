// The operation `play`: scores a policy, and records a game.
#include <ppo/files/policy_file.hpp>
#include <ppo/network/agent.hpp>
#include <ppo/operations/add.hpp>
#include <ppo/trainer/hyperparameters.hpp>

#include <numeric>

namespace weft::ppo {
namespace {

constexpr Index max_environments = 32;

/// The frames of one episode.
class Recording {
 public:
  /// The frames may take a quarter of the memory: a vector that grows needs three times its size,
  /// and the encoded video needs room too.
  explicit Recording(Index available_bytes) : max_bytes_(available_bytes / 4) {}

  void add(const Data& picture) {
    const Tensor& frame = picture.tensor;
    if (!frame) throw InputError("the environment draws no picture, so there can be no --video");
    if (frames_ == 0) shape_ = frame.shape();
    if (frame.shape() != shape_ || frame.ndim() != 3 || frame.shape(2) != 3 ||
        !frame.holds<std::uint8_t>())
      throw Error("the environment's pictures are not all RGB of 8 bits and of one size");
    if (std::ssize(pixels_) + frame.size() > max_bytes_) {
      throw Error(concat("the first episode has over ", frames_, " frames, and no more than ",
                         max_bytes_ / 1'000'000, " MB of them fit in memory; leave out --video"));
    }
    pixels_.resize(++frames_ * frame.size());
    pack(frame, &pixels_.end()[-frame.size()]);
    attributes_ = picture.attributes;
  }

  [[nodiscard]] Index frames() const { return frames_; }

  [[nodiscard]] Data video() const {
    return {
        .tensor = {pixels_.data(), dtype_of<std::uint8_t>(), {frames_, shape_[0], shape_[1], 3}},
        .attributes = attributes_};
  }

 private:
  Index max_bytes_;
  Index frames_ = 0;
  std::vector<Index> shape_;
  std::vector<std::byte> pixels_;
  Options attributes_;
};

/// All that playing needs in the executor's memory. The constructor only allocates.
struct PlayBuffers {
  PlayBuffers(Arena& arena, Kernels& kernels, const EnvironmentInfo& info,
              const Architecture& architecture, Index count)
      : environment(arena, info, count),
        agent(arena, kernels, architecture, count),
        nan_flags(arena, count),
        squares(arena, 2) {}

  EnvironmentBuffers environment;
  Agent agent;
  Buffer<float> nan_flags;
  Buffer<double> squares;  ///< The sums of squares of the observations and of `nan_flags`.
};

// Environment i of n plays episodes i, i + n and so on. To count the first episodes that end would
// favour short ones.
class Player final : public Simulator {
 public:
  struct Arguments : EnvironmentOptions {
    Data policy, video, returns;
    Index episodes = 10, seed = 0, max_steps = 100'000;
    bool sample = false, cuts_long_episodes = false;

    static void describe(Schema<Arguments>& schema) {
      schema.input("policy", &Arguments::policy, PortKind::weights, "a policy from `weft ppo`")
          .flag('p');
      schema.output("video", &Arguments::video, PortKind::video, "a video of the first episode");
      schema.output("returns", &Arguments::returns, PortKind::array, "the return of each episode");
      schema.option("episodes", &Arguments::episodes, "the number of episodes to play")
          .range(1, 1e8);
      schema
          .option("max-steps", &Arguments::max_steps,
                  "the most steps in an episode; a longer one fails the run")
          .range(1);
      schema.option("cut-long-episodes", &Arguments::cuts_long_episodes,
                    "count an episode as ended at --max-steps; each episode then takes an "
                    "environment of its own");
      schema.option("sample", &Arguments::sample,
                    "draw actions as in training, and not the likeliest");
      schema.option("seed", &Arguments::seed,
                    "the seed of the episodes, none of which a training run has seen");
      EnvironmentOptions::declare(schema);
      exempt_from_rounding(schema.laws);
    }

    // An episode is taken to have 1000 steps, and a filter to be applied at 100 places. The host
    // waits for a GPU in each step, so one saves nothing on steps that are quicker than that wait.
    [[nodiscard]] double core_seconds() const {
      constexpr double wait_seconds = 100e-6;
      double per_sample = 0;
      for (const Tensor& weights : policy.tensors())
        per_sample += seconds_per_multiply_add * weights.size() * (weights.ndim() == 4 ? 100 : 1);
      return per_sample * lesser(episodes, max_environments) > wait_seconds
                 ? 1000 * per_sample * episodes
                 : 0;
    }
  };

  Player(Arguments& arguments, Context& context, Kernels& kernels)
      : arguments_(arguments), context_(context), kernels_(kernels) {}

  void start() override {
    const Index count = arguments_.cuts_long_episodes
                            ? arguments_.episodes
                            : lesser(arguments_.episodes, max_environments);
    const PolicyFile file(arguments_.policy);
    environments_.reset();
    buffers_.reset();
    allocate_returns();
    is_recording_ = arguments_.video.is_wanted;
    environments_ = std::make_unique<VectorEnvironment>(
        context_, kernels_, environment_for(file), Interval{0, count},
        seed_for(RandomStream::play_environments, arguments_.seed), is_recording_);

    const EnvironmentInfo& info = environments_->info();
    const Architecture architecture = file.architecture(info.spaces);
    Arena& arena = kernels_.arena();
    arena.reserve(arena.measure([&](Arena& measuring) {
      const PlayBuffers measured(measuring, kernels_, info, architecture, count);
      measured.agent.measure_scratch(measuring);
    }));
    buffers_ = std::make_unique<PlayBuffers>(arena, kernels_, info, architecture, count);
    environments_->connect(buffers_->environment);
    buffers_->agent.initialize();
    buffers_->agent.set_parameters(file.parameters(architecture));
    buffers_->agent.set_scaling(Scaling::identity(info.spaces));

    lengths_.assign(count, 0);
    episodes_.resize(count);
    std::iota(episodes_.begin(), episodes_.end(), 0);
    steps_ = ended_ = counted_steps_ = 0;
    recording_ = Recording(context_.available_memory());
    record();
  }

  Progress step() override {
    const Batch& batch = environments_->batch();
    const auto [rewards, terminated, truncated] = take_step(batch);
    for (Index i = 0; i < batch.count; ++i) {
      if (episodes_[i] >= arguments_.episodes) continue;
      returns_.data()[episodes_[i]] += rewards[i];
      ++counted_steps_;
      if (!std::isfinite(rewards[i]))
        throw Error("the environment gave a reward that is NaN or infinite");
      if (terminated[i] == 0 && truncated[i] == 0) {
        if (++lengths_[i] < arguments_.max_steps) continue;
        if (!arguments_.cuts_long_episodes)
          throw Error(concat("an episode has not ended in ", lengths_[i],
                             " steps; raise --max-steps, or try --sample or --cut-long-episodes"));
      }
      lengths_[i] = 0;
      episodes_[i] += batch.count;
      ++ended_;
    }
    record();
    const bool done = ended_ == arguments_.episodes;
    return {.done = done,
            .fraction = static_cast<double>(ended_) / static_cast<double>(arguments_.episodes),
            .metrics = done ? metrics() : std::vector<Metric>()};
  }

  [[nodiscard]] double time() const override { return environments_->time(); }

  void publish() override {
    arguments_.returns.tensor = Tensor(returns_.data(), {returns_.size()});
    arguments_.video = {};
    if (recording_.frames() > 0) arguments_.video = recording_.video();
  }

 private:
  void allocate_returns() {
    returns_ = {};
    prefixing_errors("--episodes is too large: ",
                     [&] { returns_ = {host_memory_->arena(), arguments_.episodes}; });
    host_memory_->zero(returns_.data(), returns_.bytes());
  }

  [[nodiscard]] EnvironmentSpec environment_for(const PolicyFile& file) const {
    EnvironmentSpec spec = file.environment(arguments_);
    if (spec.name.empty())
      throw InputError("the policy does not name its environment; give --environment");
    // A game such as Breakout waits for FIRE, which a policy may never press. Later options win.
    if (spec.operation() == "atari") spec.options.insert(spec.options.begin(), "fire-after=600");
    return spec;
  }

  struct StepResults {
    std::vector<float> rewards;
    std::vector<std::uint8_t> terminated, truncated;
  };

  /// It waits once. Given a NaN, a greedy policy takes action 0, and its score would mean nothing.
  StepResults take_step(const Batch& batch) {
    const Spaces& spaces = environments_->info().spaces;
    const Index numbers = spaces.has_pixels ? 0 : batch.count * spaces.observation_size();
    double* const sums = buffers_->squares.data();
    kernels_.sum_of_squares(static_cast<const float*>(batch.observations), numbers, sums);
    buffers_->agent.act(
        batch, {.sampler = {.seed = seed_for(RandomStream::play_actions, arguments_.seed, steps_++),
                            .is_greedy = !arguments_.sample},
                .nan_flags = buffers_->nan_flags.data()});
    kernels_.sum_of_squares(buffers_->nan_flags.data(), batch.count, sums + 1);
    environments_->step();

    std::vector<double> squares(2);
    const std::vector<std::uint8_t> flags(batch.count);
    StepResults results{std::vector<float>(batch.count), flags, flags};
    kernels_.download_all(std::array{download_into(squares, sums),
                                     download_into(results.rewards, batch.rewards),
                                     download_into(results.terminated, batch.terminated),
                                     download_into(results.truncated, batch.truncated)});
    if (!std::isfinite(squares[0]))
      throw Error("the environment gave an observation that is NaN or infinite");
    if (!std::isfinite(squares[1]))
      throw Error("the policy gave an output that is NaN or infinite; its weights are too large");
    return results;
  }

  void record() {
    if (is_recording_ && episodes_[0] == 0) recording_.add(environments_->picture());
  }

  [[nodiscard]] std::vector<Metric> metrics() const {
    const std::span returns(returns_.data(), returns_.size());
    Moments all;
    for (const double value : returns) all += {1, value, value * value};
    const auto [least, most] = std::ranges::minmax(returns);
    return {{"mean_return", all.mean()}, {"std_return", std::sqrt(all.variance())},
            {"min_return", least},       {"max_return", most},
            {"episodes", all.count},     {"steps", static_cast<double>(counted_steps_)}};
  }

  Arguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  std::unique_ptr<PlayBuffers> buffers_;
  std::unique_ptr<VectorEnvironment> environments_;
  std::unique_ptr<Memory> host_memory_ = make_host_memory(context_);
  Buffer<double> returns_;       // For each episode, in host memory.
  std::vector<Index> episodes_;  // The episode that each environment is playing.
  std::vector<Index> lengths_;   // The steps so far in each of those episodes.
  Index steps_ = 0, ended_ = 0;
  Index counted_steps_ = 0;  // It leaves out environments that have played all their episodes.
  bool is_recording_ = false;
  Recording recording_{0};
};

}  // namespace

void add_play(const Operations<Kernels>& operations) {
  operations.add<Player>("play", "Scores a trained policy, and records a game");
}

}  // namespace weft::ppo
