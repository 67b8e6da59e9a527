#include <ppo/trainer/environments.hpp>

namespace weft::ppo {
namespace {

template <class Body>
auto in_environment(const std::string& name, const Body& body) {
  return prefixing_errors("the environment '" + name + "': ", body);
}

/// Started with no actions, and published. NAME:ID is NAME with the option `id`.
std::unique_ptr<Simulator> open_environment(const Context& context, const Memory& memory,
                                            const EnvironmentSpec& spec, Interval own,
                                            std::uint64_t seed, bool with_picture) {
  Options options;
  for (const std::string& option : spec.options) {
    const std::size_t equals = option.find('=');
    if (equals == std::string::npos)
      throw InputError(concat("its options are given as KEY=VALUE, not as '", option, "'"));
    options.emplace_back(option.substr(0, equals), option.substr(equals + 1));
  }
  const std::size_t colon = spec.name.find(':');
  if (colon != std::string::npos) options.emplace_back("id", spec.name.substr(colon + 1));
  const Options batch{
      {"environments", own.size()}, {"first", own.begin}, {"seed", seed >> 12U}, {"steps", 0}};
  for (const auto& [key, value] : batch) {
    if (find_item<std::string>(options, key) != nullptr)
      throw InputError(concat("its option '", key, "' is set by the run; leave it out"));
    options.emplace_back(key, value);
  }

  std::unique_ptr<Simulator> simulator;
  try {
    simulator = context.create<Simulator>(spec.name.substr(0, colon), options, spec.backend,
                                          memory.stream());
  } catch (const InputError& failure) {
    if (!std::string_view(failure.what()).starts_with("option 'environments' is unknown")) throw;
    throw InputError("it is an operation, but no environment");
  }
  if (simulator->has_port("picture")) simulator->data("picture").is_wanted = with_picture;
  simulator->start();
  simulator->publish();
  return simulator;
}

}  // namespace

Spaces Environments::spaces_of(const Context& context, const Memory& memory,
                               const EnvironmentSpec& spec) {
  return in_environment(spec.name, [&] {
    return Spaces::of(
        open_environment(context, memory, spec, {0, 1}, 0, false)->data("observations"));
  });
}

Environments::Environments(const Context& context, Memory& memory, const EnvironmentSpec& spec,
                           Interval own, std::uint64_t seed, bool with_picture)
    : memory_(memory), name_(spec.name), first_(own.begin) {
  in_environment(name_, [&] {
    simulator_ = open_environment(context, memory, spec, own, seed, with_picture);
    const Data& observations = simulator_->data("observations");
    spaces_ = Spaces::of(observations);
    const weft_device device = memory.device();
    const auto* its_device = find_item<Value::List>(observations.attributes, "device");
    const bool sees_memory =
        memory.is_host() || (device.type != 0 && its_device != nullptr &&
                             *its_device == Value::List{device.type, device.id});

    batch_.count = own.size();
    actions_ = memory.zeros<std::byte>(4 * spaces_.action_size() * batch_.count);
    if (sees_memory) {
      simulator_->port("actions") = spaces_.actions(actions_.data(), batch_.count).on(device);
    } else {
      host_actions_.resize(actions_.size());
      fetched_ = {memory, spaces_, batch_.count};
      simulator_->port("actions") = spaces_.actions(host_actions_.data(), batch_.count);
    }
    simulator_->start();
    simulator_->publish();
    find_outputs();
  });
  fetch_outputs();
}

void Environments::find_outputs() {
  const auto wanted = batch_.outputs(spaces_);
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
  const auto shown = fetched_.count > 0 ? fetched_.outputs(spaces_) : outputs_;
  batch_ = {batch_.count,
            actions_.data(),
            shown[0].bytes(),
            shown[1].bytes(),
            shown[2].data<float>(),
            shown[3].data<std::uint8_t>(),
            shown[4].data<std::uint8_t>()};
}

void Environments::step() {
  if (!host_actions_.empty())
    memory_.download(host_actions_.data(), actions_.data(), actions_.size());
  in_environment(name_, [&] { return simulator_->step(); });
  fetch_outputs();
}

void Environments::fetch_outputs() {
  if (fetched_.count == 0) return;
  const auto to = fetched_.outputs(spaces_);
  const std::span truncated(outputs_.back().data<std::uint8_t>(), batch_.count);
  const bool needs_final = std::ranges::any_of(truncated, std::identity());
  for (std::size_t i = 0; i < to.size(); ++i) {
    if (to[i].bytes() == fetched_.final_observations && !needs_final) continue;
    memory_.upload(to[i].bytes(), outputs_[i].bytes(), batch_.count * to[i].row_bytes());
  }
}

const Data& Environments::picture() {
  static const Data none;
  in_environment(name_, [&] { simulator_->publish(); });
  return simulator_->has_port("picture") ? simulator_->data("picture") : none;
}

}  // namespace weft::ppo
