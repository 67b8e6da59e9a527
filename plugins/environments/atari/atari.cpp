// The environment `atari`: it loads the game, lays out a batch of consoles, and gives its outputs.
#include <environments/atari/add.hpp>
#include <environments/atari/batch/start_states.hpp>
#include <environments/atari/games/rom_file.hpp>
#include <environments/atari/options.hpp>
#include <environments/atari/saved_state.hpp>

#include <numeric>

namespace weft::atari {
namespace {

/// All that follows from the options alone, in host memory.
struct LoadedGame {
  LoadedGame(const AtariArguments& arguments, const Context& context)
      : protocol(arguments.protocol()),
        file(load_rom(arguments.id, arguments.rom, context)),
        rules(file.game, arguments.full_action_space),
        interpreter(file.rom()),
        starts(interpreter, file.rom(), rules, protocol, arguments.start_states) {
    if (protocol.observation == Observation::state && rules.feature_count == 0)
      throw InputError("only pong has the observation 'state'; take ram, grey or rgb");
  }

  Protocol protocol;
  RomFile file;
  Rules rules;
  Interpreter interpreter;
  StartStates starts;
};

const char* describe_fault(Fault fault) {
  if (fault == Fault::jam) return "the console's processor has jammed";
  if (fault == Fault::endless_frame) return "the game has stopped ending its frames";
  return "the game has used an unstable opcode (ANE, LAS, LXA, SHA, SHX, SHY or TAS), which Weft "
         "does not run";
}

class Atari : public Environment {
 public:
  using Arguments = AtariArguments;

  Atari(AtariArguments& arguments, Context& context, Kernels& kernels)
      : Environment(arguments, context, kernels),
        arguments_(arguments),
        context_(context),
        kernels_(kernels) {}

 private:
  Spaces spaces() override {
    if (!game_) game_ = std::make_unique<LoadedGame>(arguments_, context_);
    const Protocol& protocol = game_->protocol;
    const auto [rows, columns] = arguments_.frame_shape();
    spaces_ = {.observation = {Index{protocol.frame_stack} * protocol.channels(), rows, columns},
               .has_pixels = protocol.shows_pixels(),
               .choices = game_->rules.action_count,
               .learns_from_sign = true};
    if (protocol.observation == Observation::ram) spaces_.observation = {ram_size};
    if (protocol.observation == Observation::state)
      spaces_.observation = {Index{2} * game_->rules.feature_count};
    return spaces_;
  }

  [[nodiscard]] double step_seconds() const override { return arguments_.frame_skip / 60.0; }

  void allocate_state(BufferSet& buffers, Index count) override {
    const Protocol& protocol = game_->protocol;
    const bool draws = protocol.shows_pixels() || arguments_.picture.is_wanted;
    all_ = {};
    all_.states = buffers.add<State>(count);
    all_.generators = buffers.add<Generators>(count);
    all_.updates = buffers.add<Update>(count);
    all_.faults = buffers.add<Fault>(count);
    if (draws) all_.pictures = buffers.add<Byte>(count, Screen::bytes);
    if (protocol.shows_pixels())
      all_.pooled = buffers.add<Byte>(count, Index{protocol.channels()} * screen_pixels);
    if (arguments_.commands) {
      all_.commands = buffers.add<Command>(count);
      all_.seeds = buffers.add<std::uint32_t>(count);
      all_.turns = buffers.add<int>(count);
    }
    kernels_.allocate_scratch(buffers, count, draws);
  }

  void reset(const Batch& batch) override {
    all_.batch = batch;
    all_.protocol = game_->protocol;
    all_.first_seed = static_cast<std::uint32_t>(seed() + first());
    upload_game();
    has_warned_ = false;
    note_small_batch();
    if (!arguments_.start_from) return run(false);
    std::vector<std::uint32_t> seeds(batch.count);
    std::iota(seeds.begin(), seeds.end(), all_.first_seed);
    if (arguments_.seeds)
      std::copy_n(checked<std::uint32_t>(arguments_.seeds), batch.count, seeds.begin());
    restore_state(kernels_, all_, spaces_, game_->file.checksum, arguments_.start_from, seeds);
    download_states();
  }

  /// A trainer first starts a single console, only to learn its spaces.
  void note_small_batch() {
    const Index count = all_.batch.count;
    if (kernels_.is_host() || count == 1 || count >= least_consoles_for_gpu ||
        std::exchange(has_noted_, true))
      return;
    context_.note(
        concat("a GPU needs thousands of consoles, and has only ", count,
               "; raise --environments, or in `ppo` and `play` give --environment-backend omp"));
  }

  void advance(const Batch& /*batch*/) override { run(true); }

  void run(bool plays) {
    if (arguments_.commands) {
      upload_input<Byte>(arguments_.commands, all_.commands);
      upload_input<std::uint32_t>(arguments_.seeds, all_.seeds);
      upload_input<int>(arguments_.turns, all_.turns);
    }
    kernels_.step({all_, game_->interpreter, plays, arguments_.consoles_per_warp});
    if (arguments_.commands) download_states();  // Python reads the lives after each step.
    if (kernels_.is_host()) warn_of_faults();
  }

  /// The elements of one of the inputs of `_atari`.
  template <class T>
  [[nodiscard]] const T* checked(const Tensor& input) const {
    if (input.size() != all_.batch.count || !input.is_dense())
      throw InputError(
          "the commands, the seeds and the turns must be dense, with one for each console");
    return input.data<T>();
  }

  template <class T>
  void upload_input(const Tensor& input, void* to) {
    kernels_.upload(to, checked<T>(input), input.size() * Index{sizeof(T)});
  }

  /// Puts what the consoles share into the executor's memory.
  void upload_game() {
    shared_ = BufferSet(kernels_.arena());
    const auto put = [&]<class T>(const std::vector<T>& values) -> const T* {
      if (values.empty()) return nullptr;
      T* copy = shared_.add<T>(std::ssize(values));
      kernels_.upload(copy, values.data(), std::ssize(values) * Index{sizeof(T)});
      return copy;
    };
    const auto [rows, columns] = arguments_.frame_shape();
    all_.rom = game_->file.rom();
    all_.rom.bytes = put(game_->file.bytes);
    all_.rules = put(std::vector{game_->rules});
    all_.shades = put(all_.protocol.channels() == 1 ? std::vector{shades_of(Channel::grey)}
                                                    : colour_shades());
    all_.resizing = {rows,
                     columns,
                     taps_for(screen_rows, rows),
                     taps_for(screen_columns, columns),
                     put(area_taps(screen_rows, rows)),
                     put(area_taps(screen_columns, columns))};
    all_.start_count = arguments_.start_states;
    all_.start_states = put(game_->starts.states);
    if (all_.pictures != nullptr) all_.start_pictures = put(game_->starts.pictures);
  }

  static std::vector<Shades> colour_shades() {
    return {shades_of(Channel::red), shades_of(Channel::green), shades_of(Channel::blue)};
  }

  void download_states() {
    const Index count = all_.batch.count;
    ram_.resize(count);
    lives_.resize(count);
    frames_.resize(count);
    for (Index i = 0; const State& state : kernels_.get(all_.states, count)) {
      ram_[i] = state.console.ram;
      lives_[i] = state.lives();
      frames_[i++] = {state.episode_frames, state.total_frames};
    }
  }

  void warn_of_faults() {
    if (has_warned_) return;
    const Fault fault = std::ranges::max(kernels_.get(all_.faults, all_.batch.count));
    has_warned_ = fault != Fault::none;
    if (has_warned_)
      context_.warn(
          concat(describe_fault(fault), "; each episode in which that happens is truncated"));
  }

  void publish_own_outputs() override {
    const Index count = all_.batch.count;
    warn_of_faults();
    download_states();
    arguments_.ram = Tensor(ram_.front().data(), {count, ram_size});
    arguments_.lives = Tensor(lives_.data(), {count});
    arguments_.frames = Tensor(frames_.front().data(), {count, 2});
    saved_ = {};
    if (arguments_.state.is_wanted)
      saved_ = save_state(kernels_, all_, spaces_, game_->file.checksum);
    arguments_.state.arrays = saved_.data.arrays;
    arguments_.state.attributes = saved_.data.attributes;
  }

  Tensor draw() override {
    if (all_.pictures == nullptr) return {};
    const int shown = download_value(kernels_, &all_.states->shown);
    const std::vector<Shades> shades = colour_shades();
    const std::vector<Byte> indices =
        kernels_.get(all_.pictures + shown * screen_pixels, screen_pixels);
    picture_.resize(3 * indices.size());
    for (std::size_t channel = 0; channel < 3; ++channel) {
      for (std::size_t i = 0; i < indices.size(); ++i)
        picture_[3 * i + channel] = shades[channel][indices[i]];
    }
    return {picture_.data(), {screen_rows, screen_columns, 3}};
  }

  AtariArguments& arguments_;
  Context& context_;
  Kernels& kernels_;
  std::unique_ptr<LoadedGame> game_;
  Spaces spaces_;
  Consoles all_{};
  BufferSet shared_;
  bool has_warned_ = false, has_noted_ = false;

  // The outputs that Environment does not know, in host memory.
  std::vector<Ram> ram_;
  std::vector<std::int32_t> lives_;
  std::vector<std::array<std::int64_t, 2>> frames_;
  std::vector<Byte> picture_;
  SavedState saved_;
};

class AtariForVectorEnv final : public Atari {
 public:
  using Arguments = VectorEnvArguments;
  using Atari::Atari;
};

}  // namespace

void add_operations(const Operations<Kernels>& operations) {
  operations.add<Atari>("atari", "An environment: the games of the Atari 2600, as ALE runs them");
  operations.add<AtariForVectorEnv>("_atari", "`atari`, for weft.atari.AtariVectorEnv");
}

}  // namespace weft::atari
