// Scores a policy, and records a game.
#include <ppo/files/policy_file.hpp>
#include <ppo/network/agent.hpp>
#include <ppo/operations.hpp>

#include <numeric>

namespace weft::ppo {
namespace {

/// The frames of one episode.
class Recording {
 public:
  /// While the list grows it is there three times over, and the encoded video comes on top.
  explicit Recording(Index available_bytes) : most_bytes_(available_bytes / 4) {}

  void add(const Data& picture) {
    const Tensor& frame = picture.tensor;
    if (!frame) throw InputError("the environment draws no picture, so there can be no --video");
    if (frames_ == 0) shape_ = frame.shape();
    if (frame.shape() != shape_ || frame.ndim() != 3 || frame.shape(2) != 3 ||
        !frame.holds<std::uint8_t>())
      throw Error("the environment's pictures are not all RGB of 8 bits and of one size");
    if (std::ssize(pixels_) + frame.size() > most_bytes_) {
      throw Error(concat("the first episode has over ", frames_, " frames, and no more than ",
                         most_bytes_ / 1'000'000, " MB of them fit in memory; leave out --video"));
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
  Index most_bytes_;
  Index frames_ = 0;
  std::vector<Index> shape_;
  std::vector<std::byte> pixels_;
  Options attributes_;
};

// Environment i of n plays episodes i, i + n and so on. Taking the first to end instead would
// favour short ones.
class Player final : public Simulator {
 public:
  struct Arguments : EnvironmentChoice {
    Data policy, video, returns;
    Index episodes = 10, seed = 0, max_steps = 100'000;
    bool sample = false;

    static void describe(Schema<Arguments>& schema) {
      schema.input("policy", &Arguments::policy, PortKind::weights, "from `weft ppo`").flag('p');
      schema.output("video", &Arguments::video, PortKind::video, "of the first episode");
      schema.output("returns", &Arguments::returns, PortKind::array, "of each episode");
      schema.option("episodes", &Arguments::episodes, "to play").range(1, 1e8);
      schema
          .option("max-steps", &Arguments::max_steps, "of one episode; a longer one fails the run")
          .range(1);
      schema.option("sample", &Arguments::sample,
                    "draw actions as in training, and not the likeliest");
      schema.option("seed", &Arguments::seed,
                    "of the episodes, none of which a training run has seen");
      EnvironmentChoice::declare(schema);
    }
  };

  Player(Arguments& arguments, Context& context, Engine& engine)
      : arguments_(arguments), context_(context), engine_(engine) {}

  void start() override {
    constexpr Index most_environments = 32;
    const Index count = lesser(arguments_.episodes, most_environments);
    const PolicyFile file(arguments_.policy);
    check_memory();
    is_recording_ = arguments_.video.is_wanted;
    environments_ = std::make_unique<Environments>(
        context_, engine_, environment_for(file), Interval{0, count},
        seed_for(Stream::play_environments, arguments_.seed), is_recording_);
    agent_ = std::make_unique<Agent>(engine_, file.architecture(environments_->spaces()), count);
    agent_->set_parameters(file.parameters(agent_->architecture()));
    agent_->set_scaling(Scaling::none(environments_->spaces()));
    faults_ = {engine_.arena(), count};
    returns_.assign(arguments_.episodes, 0);
    lengths_.assign(count, 0);
    playing_.resize(count);
    std::iota(playing_.begin(), playing_.end(), 0);
    steps_ = ended_ = played_ = 0;
    recording_ = Recording(context_.available_memory());
    record();
  }

  Progress step() override {
    const Batch& batch = environments_->batch();
    require_finite_observations(batch);
    agent_->act(batch, {.is_greedy = !arguments_.sample,
                        .seed = seed_for(Stream::play_actions, arguments_.seed, steps_++),
                        .faults = faults_.data()});
    if (!std::isfinite(engine_.sum_of_squares(faults_.data(), batch.count)))
      throw Error("the policy gave an output that is NaN or infinite; its weights are too large");
    environments_->step();
    const std::vector<float> rewards = engine_.get(batch.rewards, batch.count);
    const std::vector<std::uint8_t> terminated = engine_.get(batch.terminated, batch.count);
    const std::vector<std::uint8_t> truncated = engine_.get(batch.truncated, batch.count);
    for (Index i = 0; i < batch.count; ++i) {
      if (playing_[i] >= arguments_.episodes) continue;
      returns_[playing_[i]] += rewards[i];
      ++played_;
      if (!std::isfinite(rewards[i]))
        throw Error("the environment gave a reward that is NaN or infinite");
      if (terminated[i] == 0 && truncated[i] == 0) {
        if (++lengths_[i] < arguments_.max_steps) continue;
        throw Error(concat("an episode has not ended in ", lengths_[i],
                           " steps; raise --max-steps, or try --sample"));
      }
      lengths_[i] = 0;
      playing_[i] += batch.count;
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
    arguments_.returns.tensor = Tensor(returns_.data(), {std::ssize(returns_)});
    arguments_.video = {};
    if (recording_.frames() > 0) arguments_.video = recording_.video();
  }

 private:
  void check_memory() const {
    const Index bytes = arguments_.episodes * Index{sizeof(double)};
    if (const Index available = context_.available_memory(); bytes > available) {
      throw InputError(concat("--episodes is too large: the returns need ", bytes / 1'000'000,
                              " MB of memory and ", available / 1'000'000, " MB are available"));
    }
  }

  [[nodiscard]] EnvironmentSpec environment_for(const PolicyFile& file) const {
    EnvironmentSpec spec = file.environment(arguments_.environment, arguments_.passed_on());
    if (spec.name.empty())
      throw InputError("the policy does not name its environment; give --environment");
    spec.backend = arguments_.environment_backend;
    return spec;
  }

  /// A policy would take its first action on a NaN, and get a score that means nothing.
  void require_finite_observations(const Batch& batch) const {
    const Spaces& spaces = environments_->spaces();
    if (!spaces.has_pixels &&
        !std::isfinite(engine_.sum_of_squares(static_cast<const float*>(batch.observations),
                                              batch.count * spaces.observation_size())))
      throw Error("the environment gave an observation that is NaN or infinite");
  }

  void record() {
    if (is_recording_ && playing_[0] == 0) recording_.add(environments_->picture());
  }

  [[nodiscard]] std::vector<Metric> metrics() const {
    Moments all;
    for (const double value : returns_) all += {1, value, value * value};
    const auto [least, most] = std::ranges::minmax(returns_);
    return {{"mean_return", all.mean()}, {"std_return", std::sqrt(all.variance())},
            {"min_return", least},       {"max_return", most},
            {"episodes", all.count},     {"steps", static_cast<double>(played_)}};
  }

  Arguments& arguments_;
  Context& context_;
  Engine& engine_;
  std::unique_ptr<Environments> environments_;
  std::unique_ptr<Agent> agent_;
  Buffer<float> faults_;
  std::vector<double> returns_;
  std::vector<Index> playing_;  // The episode of each environment.
  std::vector<Index> lengths_;  // Of those, so far.
  Index steps_ = 0, ended_ = 0, played_ = 0;
  bool is_recording_ = false;
  Recording recording_{0};
};

}  // namespace

void add_play(Operations<Engine> operations) {
  operations.add<Player>("play", "Scores a trained policy, and records a game");
}

}  // namespace weft::ppo
