#include <ppo/trainer/vector_environment.hpp>

namespace weft::ppo {
namespace {

/// The user's options for the environment, and those that make it a batch. An environment with the
/// option `keywords` gets there all that it has not declared.
Options options_for(const EnvironmentSpec& spec, const OperationInfo& operation, Interval indices,
                    std::uint64_t seed) {
  const auto declared = [&](const std::string& name) {
    const auto found = std::ranges::find(operation.options, name, &OptionInfo::name);
    return found != operation.options.end() ? &*found : nullptr;
  };
  Options options;
  if (spec.has_plain_spaces) options.emplace_back("plain-spaces", true);
  Value::List keywords;
  for (const std::string& option : spec.options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos)
      throw InputError(concat("its options are given as KEY=VALUE, not as ", excerpt(option)));
    const std::string key = option.substr(0, equals), value = option.substr(equals + 1);
    if (declared("keywords") != nullptr && (key == "keywords" || declared(key) == nullptr)) {
      keywords.emplace_back(key == "keywords" ? value : option);
    } else {
      const bool is_quoted = value.size() > 1 && value.front() == value.back() &&
                             (value.front() == '\'' || value.front() == '"');
      options.emplace_back(key, is_quoted ? value.substr(1, value.size() - 2) : value);
    }
  }
  if (!keywords.empty()) options.emplace_back("keywords", keywords);
  const std::size_t colon = spec.name.find(':');
  if (colon != std::string::npos) options.emplace_back("id", spec.name.substr(colon + 1));
  const Options batch{{"environments", indices.size()},
                      {"first", indices.begin},
                      {"seed", seed >> 12U},
                      {"steps", 0}};
  if (const auto* autoreset = find_item<std::string>(options, "autoreset");
      autoreset != nullptr && *autoreset == "next-step")
    throw InputError("the run needs its option 'autoreset' to be same-step; leave it out");
  if (const OptionInfo* autoreset = declared("autoreset");
      autoreset != nullptr && std::ranges::count(autoreset->choices, "any") > 0)
    options.insert(options.begin(), {"autoreset", "any"});
  for (const auto& [key, value] : batch) {
    if (find_item<std::string>(options, key) != nullptr)
      throw InputError(concat("its option '", key, "' is set by the run; leave it out"));
    options.emplace_back(key, value);
  }
  return options;
}

/// The device types that the actions and all outputs declare, or 0 if a port declares none. Throws
/// InputError if the operation is no environment.
Devices declared_devices(const OperationInfo& operation) {
  Devices devices = any_device;
  const auto has_port = [&](const char* name) {
    for (const PortInfo& port : operation.ports) {
      if (port.name != name) continue;
      devices &= port.devices;
      return true;
    }
    return false;
  };
  bool is_environment = operation.kind == Kind::simulator && has_port("actions");
  for (const char* name : Batch::output_names) is_environment = is_environment && has_port(name);
  if (!is_environment) throw InputError("it is an operation, but no environment");
  return devices;
}

/// Whether the environment's ports may be bound to `device`. They declare only types of device, so
/// the attribute `device`, if there is one, must name the very same device.
bool accepts_device(Devices declared, const Options& attributes, weft_device device) {
  if (device.type == 0) return false;
  if (declared != 0 && (declared & devices_of(device.type)) == 0) return false;
  const auto* named = find_item<Value::List>(attributes, "device");
  return named != nullptr ? *named == Value::List{device.type, device.id} : declared != 0;
}

/// A command line has cut a value such as [3,4] or "a,b" at its commas. One that never closes is
/// left as it is.
std::vector<std::string> with_values_rejoined(const std::vector<std::string>& pieces) {
  const auto is_open = [](const std::string& text) {
    const auto count = [&](std::string_view signs) {
      return std::ranges::count_if(
          text, [&](char one) { return signs.find(one) != std::string_view::npos; });
    };
    return count("([{") > count(")]}") || count("\"") % 2 != 0;
  };
  std::vector<std::string> options;
  for (std::size_t first = 0, last = 0; first < pieces.size(); first = ++last) {
    std::string whole = pieces[first];
    while (is_open(whole) && last + 1 < pieces.size()) whole += ',' + pieces[++last];
    if (is_open(whole)) last = first;
    options.push_back(last == first ? pieces[first] : whole);
  }
  return options;
}

/// A picture gets more channels, and features a longer row.
Spaces stacked(Spaces spaces, Index frames) {
  if (frames == 1) return spaces;
  if (!spaces.has_pixels) spaces.observation = {spaces.observation_size()};
  spaces.observation[0] *= frames;
  spaces.numbers *= frames;
  return spaces;
}

}  // namespace

EnvironmentSpec EnvironmentOptions::spec() const {
  std::vector<std::string> options = with_values_rejoined(environment_options);
  if (observation) options.push_back("observation=" + *observation);
  if (screen_size) options.push_back(concat("screen-size=", *screen_size));
  return {environment, options, environment_backend, frame_stack.value_or(1)};
}

bool EnvironmentInfo::matches(const EnvironmentInfo& other) const {
  return shares_memory == other.shares_memory && spaces.has_pixels == other.spaces.has_pixels &&
         spaces.observation == other.spaces.observation &&
         spaces.attributes() == other.spaces.attributes();
}

EnvironmentBuffers::EnvironmentBuffers(Arena& arena, const EnvironmentInfo& info,
                                       Index environments)
    : storage(arena) {
  if (info.shares_memory) {
    batch = {environments, storage.add<float>(environments, info.spaces.action_size())};
  } else {
    batch = Batch::allocate(storage, info.own_spaces, environments);
  }
  if (info.is_stacked()) {
    stacks = storage.add<std::byte>(environments, layout_of(info.spaces).bytes());
    final_stacks = storage.add<std::byte>(environments, layout_of(info.spaces).bytes());
  }
  if (info.is_stacked() || info.spaces.resets_late)
    begins = storage.add<std::uint8_t>(environments);
}

VectorEnvironment::VectorEnvironment(const Context& context, Kernels& kernels,
                                     const EnvironmentSpec& spec, Interval indices,
                                     std::uint64_t seed, bool with_picture)
    : kernels_(kernels),
      error_prefix_("the environment " + excerpt(spec.name, 80) + ": "),
      first_(indices.begin),
      frame_stack_(spec.frame_stack) {
  prefixing_errors(error_prefix_, [&] {
    const OperationInfo description = context.describe(spec.operation(), spec.backend);
    const Devices devices = declared_devices(description);
    simulator_ =
        context.create<Simulator>(spec.operation(), options_for(spec, description, indices, seed),
                                  spec.backend, kernels.stream());
    for (const PortInfo& port : description.ports) {
      if (port.role != PortRole::output) continue;
      simulator_->data(port.name).is_wanted =
          std::ranges::count(Batch::output_names, port.name) > 0 ||
          std::ranges::count(Batch::optional_output_names, port.name) > 0 ||
          (with_picture && port.name == "picture");
    }
    simulator_->start();
    simulator_->publish();
    const Data& observations = simulator_->data("observations");
    const Spaces own = Spaces::of(observations);
    info_ = {
        own, stacked(own, frame_stack_),
        kernels.is_host() || accepts_device(devices, observations.attributes, kernels.device())};
  });
}

void VectorEnvironment::connect(const EnvironmentBuffers& buffers) {
  buffers_ = &buffers;
  buffers.storage.zero(kernels_);
  unstacked_ = buffers.batch;
  const Index count = unstacked_.count;
  Tensor actions = info_.spaces.actions(unstacked_.actions, count).on(kernels_.device());
  if (!info_.shares_memory) {
    host_actions_.resize(count * actions.row_bytes());
    actions = info_.spaces.actions(host_actions_.data(), count);
  }
  prefixing_errors(error_prefix_, [&] {
    simulator_->port("actions") = actions;
    simulator_->start();
    simulator_->publish();
    read_output_ports();
  });
  if (!info_.shares_memory) upload_outputs();
  batch_ = unstacked_;
  if (!info_.is_stacked()) return;
  batch_.observations = buffers.stacks;
  batch_.final_observations = buffers.final_stacks;
  push_frames(nullptr);
}

void VectorEnvironment::read_output_ports() {
  outputs_.clear();
  for (const auto& [name, wanted] : unstacked_.outputs(info_.own_spaces)) {
    const Tensor& given = outputs_.emplace_back(simulator_->port(std::string(name)));
    if (given.shape() != wanted.shape() || !given.holds(wanted.dtype()) || !given.is_dense() ||
        given.raw().device.type != simulator_->port("actions").raw().device.type) {
      throw Error(concat("its '", name, "' must be dense ", name_of(wanted.dtype()),
                         " of the shape ", join(wanted.shape(), "x"),
                         ", and lie where the actions do"));
    }
  }
  if (!info_.shares_memory) return;
  unstacked_.observations = outputs_[0].bytes();
  unstacked_.final_observations = outputs_[1].bytes();
  unstacked_.rewards = outputs_[2].data<float>();
  unstacked_.terminated = outputs_[3].data<std::uint8_t>();
  unstacked_.truncated = outputs_[4].data<std::uint8_t>();
  if (info_.spaces.numbers > 0) {
    unstacked_.numbers = outputs_[5].data<float>();
    unstacked_.final_numbers = outputs_[6].data<float>();
  }
  if (info_.spaces.has_action_masks) unstacked_.action_masks = outputs_.back().data<std::uint8_t>();
}

// An episode begins in the step that ends the last, or if the environment resets late, in the next.
void VectorEnvironment::step() {
  const FlagEnds flag_ends{batch_.terminated, batch_.truncated, buffers_->begins};
  if (info_.spaces.resets_late) kernels_.flag_ends(flag_ends, batch_.count);
  if (!info_.shares_memory)
    kernels_.download(host_actions_.data(), batch_.actions, std::ssize(host_actions_));
  prefixing_errors(error_prefix_, [&] { return simulator_->step(); });
  if (!info_.shares_memory) upload_outputs();
  if (!info_.is_stacked()) return;
  if (!info_.spaces.resets_late) kernels_.flag_ends(flag_ends, batch_.count);
  push_frames(buffers_->begins);
}

void VectorEnvironment::push_frames(const std::uint8_t* begins) {
  const ObservationLayout layout = layout_of(info_.spaces);
  const auto push = [&](const void* frames, const void* final_frames, Index bytes, Index start) {
    kernels_.push_frames(
        {static_cast<const std::byte*>(frames), static_cast<const std::byte*>(final_frames),
         buffers_->stacks + start, buffers_->final_stacks + start, bytes, frame_stack_,
         layout.bytes(), batch_.truncated, begins},
        batch_.count);
  };
  const Spaces& own = info_.own_spaces;
  push(unstacked_.observations, unstacked_.final_observations, own.observation_bytes(), 0);
  if (own.numbers > 0)
    push(unstacked_.numbers, unstacked_.final_numbers, 4 * own.numbers, layout.features_start());
}

bool VectorEnvironment::try_roll_out(const weft_rollout& rollout) {
  const auto* offered =
      static_cast<const weft_rollouts*>(simulator_->extension(WEFT_EXTENSION_ROLLOUTS));
  if (offered == nullptr || !info_.shares_memory || buffers_->begins != nullptr) return false;
  std::int32_t has_run = 0;
  prefixing_errors(error_prefix_,
                   [&] { abi::call(offered->run, offered->self, &rollout, &has_run); });
  return has_run != 0;
}

// The final observations are needed only where an episode is truncated.
void VectorEnvironment::upload_outputs() {
  const Index count = unstacked_.count;
  const auto to = unstacked_.outputs(info_.own_spaces);
  const std::uint8_t* truncated = outputs_[4].data<std::uint8_t>();
  const bool needs_final = std::count(truncated, truncated + count, 0) < count;
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i].is_final() && !needs_final) continue;
    kernels_.upload(to[i].tensor.bytes(), outputs_[i].bytes(), count * to[i].tensor.row_bytes());
  }
}

const Data& VectorEnvironment::picture() {
  static const Data none;
  prefixing_errors(error_prefix_, [&] { simulator_->publish(); });
  return simulator_->has_port("picture") ? simulator_->data("picture") : none;
}

}  // namespace weft::ppo
