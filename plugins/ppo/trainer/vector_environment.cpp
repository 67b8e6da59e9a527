#include <ppo/trainer/vector_environment.hpp>

namespace weft::ppo {
namespace {

/// The user's options for the environment, and those that make it a batch.
Options options_for(const EnvironmentSpec& spec, Interval indices, std::uint64_t seed) {
  Options options;
  for (const std::string& option : spec.options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos)
      throw InputError(concat("its options are given as KEY=VALUE, not as ", excerpt(option)));
    options.emplace_back(option.substr(0, equals), option.substr(equals + 1));
  }
  const std::size_t colon = spec.name.find(':');
  if (colon != std::string::npos) options.emplace_back("id", spec.name.substr(colon + 1));
  const Options batch{{"environments", indices.size()},
                      {"first", indices.begin},
                      {"seed", seed >> 12U},
                      {"steps", 0}};
  if (const auto* autoreset = find_item<std::string>(options, "autoreset");
      autoreset != nullptr && *autoreset != "same-step")
    throw InputError("the run needs its option 'autoreset' to be same-step; leave it out");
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

}  // namespace

EnvironmentSpec EnvironmentOptions::spec() const {
  std::vector<std::string> options = environment_options;
  if (observation) options.push_back("observation=" + *observation);
  if (screen_size) options.push_back(concat("screen-size=", *screen_size));
  return {environment, options, environment_backend};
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
    batch = Batch::allocate(storage, info.spaces, environments);
  }
}

VectorEnvironment::VectorEnvironment(const Context& context, Memory& memory,
                                     const EnvironmentSpec& spec, Interval indices,
                                     std::uint64_t seed, bool with_picture)
    : memory_(memory),
      error_prefix_("the environment " + excerpt(spec.name, 80) + ": "),
      first_(indices.begin) {
  prefixing_errors(error_prefix_, [&] {
    const std::string operation = spec.name.substr(0, spec.name.find(':'));
    const OperationInfo description = context.describe(operation, spec.backend);
    const Devices devices = declared_devices(description);
    simulator_ = context.create<Simulator>(operation, options_for(spec, indices, seed),
                                           spec.backend, memory.stream());
    for (const PortInfo& port : description.ports) {
      if (port.role != PortRole::output) continue;
      simulator_->data(port.name).is_wanted =
          std::ranges::count(Batch::output_names, port.name) > 0 ||
          (with_picture && port.name == "picture");
    }
    simulator_->start();
    simulator_->publish();
    const Data& observations = simulator_->data("observations");
    info_ = {Spaces::of(observations),
             memory.is_host() || accepts_device(devices, observations.attributes, memory.device())};
  });
}

void VectorEnvironment::connect(const EnvironmentBuffers& buffers) {
  buffers.storage.zero(memory_);
  batch_ = buffers.batch;
  Tensor actions = info_.spaces.actions(batch_.actions, batch_.count).on(memory_.device());
  if (!info_.shares_memory) {
    host_actions_.resize(batch_.count * actions.row_bytes());
    actions = info_.spaces.actions(host_actions_.data(), batch_.count);
  }
  prefixing_errors(error_prefix_, [&] {
    simulator_->port("actions") = actions;
    simulator_->start();
    simulator_->publish();
    read_output_ports();
  });
  if (!info_.shares_memory) upload_outputs();
}

void VectorEnvironment::read_output_ports() {
  const auto wanted = batch_.outputs(info_.spaces);
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Tensor& given = outputs_[i] = simulator_->port(Batch::output_names[i]);
    if (given.shape() != wanted[i].shape() || !given.holds(wanted[i].dtype()) ||
        !given.is_dense() ||
        given.raw().device.type != simulator_->port("actions").raw().device.type) {
      throw Error(concat("its '", Batch::output_names[i], "' must be dense ",
                         name_of(wanted[i].dtype()), " of the shape ", join(wanted[i].shape(), "x"),
                         ", and lie where the actions do"));
    }
  }
  if (!info_.shares_memory) return;
  batch_.observations = outputs_[0].bytes();
  batch_.final_observations = outputs_[1].bytes();
  batch_.rewards = outputs_[2].data<float>();
  batch_.terminated = outputs_[3].data<std::uint8_t>();
  batch_.truncated = outputs_[4].data<std::uint8_t>();
}

void VectorEnvironment::step() {
  if (!info_.shares_memory)
    memory_.download(host_actions_.data(), batch_.actions, std::ssize(host_actions_));
  prefixing_errors(error_prefix_, [&] { return simulator_->step(); });
  if (!info_.shares_memory) upload_outputs();
}

bool VectorEnvironment::try_roll_out(const weft_rollout& rollout) {
  const auto* offered =
      static_cast<const weft_rollouts*>(simulator_->extension(WEFT_EXTENSION_ROLLOUTS));
  if (offered == nullptr || !info_.shares_memory) return false;
  std::int32_t has_run = 0;
  prefixing_errors(error_prefix_,
                   [&] { abi::call(offered->run, offered->self, &rollout, &has_run); });
  return has_run != 0;
}

// The final observations are needed only where an episode is truncated.
void VectorEnvironment::upload_outputs() {
  const auto to = batch_.outputs(info_.spaces);
  const std::uint8_t* truncated = outputs_.back().data<std::uint8_t>();
  const bool needs_final = std::count(truncated, truncated + batch_.count, 0) < batch_.count;
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i].bytes() == batch_.final_observations && !needs_final) continue;
    memory_.upload(to[i].bytes(), outputs_[i].bytes(), batch_.count * to[i].row_bytes());
  }
}

const Data& VectorEnvironment::picture() {
  static const Data none;
  prefixing_errors(error_prefix_, [&] { simulator_->publish(); });
  return simulator_->has_port("picture") ? simulator_->data("picture") : none;
}

}  // namespace weft::ppo
