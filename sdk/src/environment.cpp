#include <weft/sdk/environment.hpp>

#include <executors/cpu/executor.hpp>

#include <numeric>

namespace weft {
namespace {

/// Kernels index environments with 32 bits.
constexpr Index most_environments = Index{1} << 30;

template <class T>
std::vector<T> list_in(const Options& attributes, const char* name) {
  constexpr bool is_real = std::is_floating_point_v<T>;
  std::vector<T> items;
  if (const auto* list = find_item<Value::List>(attributes, name)) {
    for (const Value& item : *list) {
      if (item.type() != (is_real ? ValueType::real : ValueType::integer))
        throw Error(concat("its '", name, "' are not ", is_real ? "reals" : "integers"));
      items.push_back(item.get<T>());
    }
  }
  return items;
}

template <class T>
T item_or(const Options& attributes, const char* name, T otherwise) {
  const T* found = find_item<T>(attributes, name);
  return found != nullptr ? *found : otherwise;
}

}  // namespace

Index Spaces::observation_size() const {
  return std::accumulate(observation.begin(), observation.end(), Index{1}, std::multiplies());
}

Index Spaces::total_choices() const {
  return choices > 0 ? choices
                     : std::accumulate(multi_choices.begin(), multi_choices.end(), Index{0});
}

Tensor Spaces::observations(const void* data, Index count) const {
  std::vector<Index> shape{count};
  shape.insert(shape.end(), observation.begin(), observation.end());
  return {data, has_pixels ? dtype_of<std::uint8_t>() : dtype_of<float>(), shape};
}

Tensor Spaces::actions(const void* data, Index count) const {
  if (choices > 0) return {data, dtype_of<std::int32_t>(), {count}};
  return {
      data, is_discrete() ? dtype_of<std::int32_t>() : dtype_of<float>(), {count, action_size()}};
}

Options Spaces::attributes() const {
  return {{"choices", choices},
          {"low", Value::List(low.begin(), low.end())},
          {"high", Value::List(high.begin(), high.end())},
          {"learns-from-sign", learns_from_sign},
          {"discount", discount},
          {"numbers", numbers},
          {"multi-choices", Value::List(multi_choices.begin(), multi_choices.end())},
          {"has-action-masks", has_action_masks},
          {"resets-late", resets_late},
          {"time-limit", time_limit},
          {"has-costly-steps", has_costly_steps}};
}

Spaces Spaces::of(const Data& observations) {
  const Tensor& batch = observations.tensor;
  Spaces spaces{batch.shape(), batch.holds<std::uint8_t>()};
  if (batch.size() == 0 ||
      (spaces.has_pixels ? batch.ndim() != 4 : !batch.holds<float>() || batch.ndim() < 2))
    throw Error("its observations are neither rows of float32, nor images of uint8");
  spaces.observation.erase(spaces.observation.begin());
  const Options& attributes = observations.attributes;
  spaces.choices = item_or<Index>(attributes, "choices", 0);
  spaces.low = list_in<double>(attributes, "low");
  spaces.high = list_in<double>(attributes, "high");
  spaces.learns_from_sign = item_or(attributes, "learns-from-sign", false);
  spaces.discount = item_or(attributes, "discount", spaces.discount);
  spaces.numbers = item_or<Index>(attributes, "numbers", 0);
  spaces.multi_choices = list_in<Index>(attributes, "multi-choices");
  spaces.has_action_masks = item_or(attributes, "has-action-masks", false);
  spaces.resets_late = item_or(attributes, "resets-late", false);
  spaces.time_limit = item_or<Index>(attributes, "time-limit", 0);
  spaces.has_costly_steps = item_or(attributes, "has-costly-steps", false);
  if (spaces.choices < 0 || spaces.action_size() == 0 ||
      !std::ranges::equal(spaces.low, spaces.high, std::less_equal()))
    throw Error("its actions have neither a number of choices, nor low and high bounds");
  const auto is_count = [](Index count) { return count > 0 && count <= 1 << 24; };
  if (!std::ranges::all_of(spaces.multi_choices, is_count) ||
      (spaces.choices > 0 && !spaces.multi_choices.empty()))
    throw Error("its 'multi-choices' must be from 1 to 2^24, and take the place of 'choices'");
  if (spaces.has_action_masks && !spaces.is_discrete())
    throw Error("it has action masks, but no discrete actions");
  if (spaces.numbers < 0 || (spaces.numbers > 0 && !spaces.has_pixels))
    throw Error("its 'numbers' must be a count of the floats beside a picture");
  if (std::isnan(spaces.discount) || spaces.discount < 0 || spaces.discount > 1)
    throw Error(concat("its discount must be from 0 to 1, not ", spaces.discount));
  return spaces;
}

std::vector<Batch::Output> Batch::outputs(const Spaces& spaces) const {
  std::vector<Output> all{{"observations", spaces.observations(observations, count)},
                          {"final-observations", spaces.observations(final_observations, count)},
                          {"rewards", Tensor(rewards, {count})},
                          {"terminated", Tensor(terminated, {count})},
                          {"truncated", Tensor(truncated, {count})}};
  if (spaces.numbers > 0) {
    all.push_back({"numbers", Tensor(numbers, {count, spaces.numbers})});
    all.push_back({"final-numbers", Tensor(final_numbers, {count, spaces.numbers})});
  }
  if (spaces.has_action_masks)
    all.push_back({"action-masks", Tensor(action_masks, {count, spaces.mask_size()})});
  return all;
}

Batch Batch::allocate(BufferSet& buffers, const Spaces& spaces, Index environments) {
  Batch batch{
      .count = environments,
      .actions = buffers.add<float>(environments, spaces.action_size()),
      .observations = buffers.add<std::byte>(environments, spaces.observation_bytes()),
      .final_observations = buffers.add<std::byte>(environments, spaces.observation_bytes()),
      .rewards = buffers.add<float>(environments),
      .terminated = buffers.add<std::uint8_t>(environments),
      .truncated = buffers.add<std::uint8_t>(environments)};
  if (spaces.numbers > 0) {
    batch.numbers = buffers.add<float>(environments, spaces.numbers);
    batch.final_numbers = buffers.add<float>(environments, spaces.numbers);
  }
  if (spaces.has_action_masks)
    batch.action_masks = buffers.add<std::uint8_t>(environments, spaces.mask_size());
  return batch;
}

std::unique_ptr<Memory> make_host_memory(const Context& context) {
  struct OwnExecutor {
    CpuExecutor own;
  };
  struct MainMemory final : OwnExecutor, MemoryOf<CpuExecutor> {
    explicit MainMemory(const Context& context)
        : OwnExecutor{{context, std::make_unique<SerialTeam>(), Simd::baseline}}, MemoryOf(own) {}
  };
  return std::make_unique<MainMemory>(context);
}

Environment::Environment(EnvironmentArguments& arguments, Context& context,
                         std::unique_ptr<Memory> memory)
    : Environment(arguments, context, *memory) {
  own_memory_ = std::move(memory);
}

Environment::Environment(EnvironmentArguments& arguments, Context& context, Memory& memory)
    : arguments_(arguments), host_memory_(make_host_memory(context)), memory_(&memory) {}

void Environment::start() {
  if (arguments_.environments > most_environments || arguments_.first > most_environments) {
    throw InputError(concat("there can be at most ", most_environments,
                            " environments; lower --environments or --first"));
  }
  spaces_ = spaces();
  if ((spaces_.numbers > 0 && !has_port("numbers")) ||
      (spaces_.has_action_masks && !has_port("action-masks")))
    throw Error("its spaces need declare_numbers() or declare_action_masks() in describe()");
  check_actions();
  prefixing_errors("--environments is too large: ", [&] { allocate(); });
  buffers_.zero(*memory_);
  host_buffers_.zero(*host_memory_);
  steps_ = 0;
  ended_.clear();
  reset(batch_);
  download_outputs();
}

void Environment::allocate() {
  const Index count = arguments_.environments;
  const auto allocate_in = [&](Arena& arena, bool with_state, BufferSet& owner) {
    const auto add_arrays = [&](BufferSet& buffers) {
      if (with_state) allocate_state(buffers, count);
      return Batch::allocate(buffers, spaces_, count);
    };
    owner = BufferSet(arena);
    const Index bytes = arena.measure([&](Arena& measuring) {
      BufferSet buffers(measuring);
      add_arrays(buffers);
    });
    arena.reserve(bytes, with_state ? saturated_bytes(count, state_bytes()) : 0);
    return add_arrays(owner);
  };
  host_buffers_ = {};
  host_batch_ = {};
  batch_ = allocate_in(memory_->arena(), true, buffers_);
  if (!memory_->is_host() && !has_device_ports_)
    host_batch_ = allocate_in(host_memory_->arena(), false, host_buffers_);
}

void Environment::check_actions() {
  const Tensor& given = arguments_.actions.tensor;
  has_device_ports_ = given.is_on_device();
  if (!given) return;
  if (has_device_ports_ && pauses_after_end())
    throw InputError("--autoreset next-step needs the actions in host memory");
  const Tensor wanted = spaces_.actions(nullptr, arguments_.environments);
  if (given.shape(0) != wanted.shape(0) || given.shape(1) != wanted.shape(1) || given.ndim() > 2) {
    throw InputError(concat("the actions must have the shape ", join(wanted.shape(), "x"), ", not ",
                            join(given.shape(), "x"), "; --environments sets the first"));
  }
  if (has_device_ports_ && (given.raw().device.type != memory_->device().type ||
                            !given.holds(wanted.dtype()) || !given.is_dense())) {
    throw InputError(
        concat("actions on a device must be dense ", name_of(wanted.dtype()), ", and on this one"));
  }
}

/// Actions on the host may have any type and strides. They are checked and converted here.
void Environment::read_actions() {
  const Tensor& given = arguments_.actions.tensor;
  const Index width = spaces_.action_size();
  const Index bytes = 4 * width * batch_.count;
  if (has_device_ports_) {
    memory_->copy(batch_.actions, given.bytes(), bytes);
    return;
  }
  void* converted = host_batch_.count > 0 ? host_batch_.actions : batch_.actions;
  const std::vector<Index> parts = spaces_.part_choices();
  visit_type(given, [&]<class T>(T) {
    const T* actions = given.data<T>();
    const Index pitch = given.stride(0);
    for (Index j = 0; j < std::ssize(parts); ++j) {
      const T* column = actions + j * given.stride(1);
      for (Index i = 0; i < batch_.count; ++i) {
        const auto choice = static_cast<double>(column[i * pitch]);
        const bool is_whole = std::is_integral_v<T> || std::trunc(choice) == choice;
        if (choice < 0 || choice >= static_cast<double>(parts[j]) || !is_whole)
          throw InputError(concat("an action must be a whole number from 0 to ", parts[j] - 1,
                                  ", not ", choice));
        static_cast<std::int32_t*>(converted)[i * width + j] = static_cast<std::int32_t>(choice);
      }
    }
    for (Index i = 0; i < batch_.count * width && parts.empty(); ++i) {
      const Index place = i / width * pitch + i % width * given.stride(1);
      const auto action = static_cast<float>(actions[place]);
      if (!std::isfinite(action))
        throw InputError(concat("an action must be a finite float32, not ", +actions[place]));
      static_cast<float*>(converted)[i] = action;
    }
  });
  if (host_batch_.count > 0) memory_->upload(batch_.actions, converted, bytes);
}

Progress Environment::step() {
  if (arguments_.actions) read_actions();
  ++steps_;
  if (swaps_final_observations() && memory_->is_host()) swap_final_observations(batch_);
  advance(batch_);
  download_outputs();
  if (swaps_final_observations()) {
    const Batch& shown = memory_->is_host() ? batch_ : host_batch_;
    find_ended(shown);
    swap_final_observations(shown);
  }
  const Index last = arguments_.steps;
  return {.done = steps_ == last,
          .fraction = last > 0 ? static_cast<double>(steps_) / static_cast<double>(last) : 0,
          .metrics = {}};
}

// The loop has no branch, since a processor could not predict which episodes end.
void Environment::find_ended(const Batch& batch) {
  ended_.resize(batch.count);
  Index count = 0;
  for (std::int32_t i = 0; i < batch.count; ++i) {
    ended_[count] = i;
    count += (batch.terminated[i] | batch.truncated[i]) != 0 ? 1 : 0;
  }
  ended_.resize(count);
}

/// Swaps the first observation of each new episode with the last of the one that has just ended.
void Environment::swap_final_observations(const Batch& batch) const {
  const auto swap_rows = [&](void* shown, void* final, Index bytes) {
    for (const Index i : ended_) {
      std::byte* const row = static_cast<std::byte*>(shown) + i * bytes;
      std::swap_ranges(row, row + bytes, static_cast<std::byte*>(final) + i * bytes);
    }
  };
  swap_rows(batch.observations, batch.final_observations, spaces_.observation_bytes());
  if (spaces_.numbers > 0) swap_rows(batch.numbers, batch.final_numbers, 4 * spaces_.numbers);
}

// Few episodes end in a step. So where the observations are large, a second wait costs less than
// the download of all the final ones.
void Environment::download_outputs() {
  if (host_batch_.count == 0) return;
  const Index bytes = spaces_.observation_bytes();
  const bool selects_finals = batch_.count * bytes > 1 << 20;
  const auto from = batch_.outputs(spaces_);
  const auto to = host_batch_.outputs(spaces_);
  std::vector<Transfer> transfers;
  for (std::size_t i = 0; i < from.size(); ++i) {
    const Tensor& source = from[i].tensor;
    if (selects_finals && source.bytes() == batch_.final_observations) continue;
    transfers.push_back({to[i].tensor.bytes(), source.bytes(), batch_.count * source.row_bytes()});
  }
  memory_->download_all(transfers);
  if (!selects_finals) return;
  transfers.clear();
  find_ended(host_batch_);
  for (const Index i : ended_) {
    transfers.push_back({static_cast<std::byte*>(host_batch_.final_observations) + i * bytes,
                         static_cast<std::byte*>(batch_.final_observations) + i * bytes, bytes});
  }
  memory_->download_all(transfers);
}

const void* Environment::extension(const char* name) {
  if (std::string_view(name) != WEFT_EXTENSION_ROLLOUTS) return nullptr;
  rollouts_ = {
      this, [](void* self, const weft_rollout* rollout, std::int32_t* has_run, weft_error* error) {
        return abi::guard(error, [&] {
          *has_run = static_cast<Environment*>(self)->run_rollout(*rollout) ? 1 : 0;
        });
      }};
  return &rollouts_;
}

bool Environment::run_rollout(const weft_rollout& rollout) {
  if (!has_device_ports_ || spaces_.has_pixels || spaces_.has_action_masks ||
      !spaces_.multi_choices.empty())
    return false;
  const weft_mlp& policy = rollout.policy;
  const bool is_discrete = spaces_.choices > 0;
  if (policy.layer_count < 1 || policy.layer_count > WEFT_MLP_MAX_LAYERS ||
      policy.layers[0].inputs != spaces_.observation_size() ||
      policy.layers[policy.layer_count - 1].outputs !=
          (is_discrete ? spaces_.choices : spaces_.action_size()) ||
      is_discrete != (rollout.log_std == nullptr))
    throw InputError("the rollout's policy does not fit the observations and the actions");
  ++steps_;
  const bool has_run = roll_out(batch_, rollout);
  steps_ += (has_run ? rollout.steps : 0) - 1;
  return has_run;
}

void Environment::publish() {
  for (const auto& [name, tensor] : (host_batch_.count > 0 ? host_batch_ : batch_).outputs(spaces_))
    port(std::string(name)) = has_device_ports_ ? tensor.on(memory_->device()) : tensor;
  arguments_.observations.attributes = spaces_.attributes();
  arguments_.observations.attributes.emplace_back(
      "device", Value::List{memory_->device().type, memory_->device().id});
  publish_own_outputs();
  if (!arguments_.picture.is_wanted) return;
  arguments_.picture.tensor = draw();
  arguments_.picture.attributes = {{"fps", 1 / step_seconds()}};
}

}  // namespace weft
