#include <ppo/files/policy_file.hpp>

#include <cctype>
#include <sstream>

namespace weft::ppo {
namespace {

constexpr const char* policy_format = "weft-policy";
constexpr const char* policy_version = "1";

/// A module of a Sequential: a layer, or those of its output channels that one head has.
struct Module {
  std::string name;
  Layer layer;
  Interval rows;
  bool is_convolution;
  bool is_first;  // Whether it takes the observation.

  [[nodiscard]] std::vector<Index> shape() const {
    if (!is_convolution) return {rows.size(), layer.window.size()};
    return {rows.size(), layer.window.channels, layer.window.rows, layer.window.columns};
  }

  /// The offset in the parameters of PyTorch's weight i. PyTorch has a window's channels first.
  [[nodiscard]] Index weight_at(Index i) const {
    const Extents& window = layer.window;
    const Index within = i % window.size();
    return layer.weights + (rows.begin + i / window.size()) * window.size() +
           within % window.pixels() * window.channels + within / window.pixels();
  }
};

Index convolutions_in(Network network) {
  if (network == Network::mlp) return 0;
  return network == Network::small_cnn ? 2 : 3;
}

/// In the Sequential an activation follows each layer, and a Flatten follows the convolutions.
std::string module_name(const char* sequence, Network network, Index layer) {
  const Index convolutions = convolutions_in(network);
  return concat(sequence, '.', 2 * layer + (convolutions > 0 && layer >= convolutions ? 1 : 0));
}

std::vector<Module> modules_of(const Architecture& architecture, bool with_value) {
  std::vector<Module> modules;
  const auto add = [&](const char* name, const Sequence& sequence) {
    for (Index i = 0; const Layer& layer : sequence) {
      modules.push_back({module_name(name, architecture.network, i),
                         layer,
                         {0, layer.output.channels},
                         i < convolutions_in(architecture.network),
                         i == 0});
      ++i;
    }
  };
  add("policy", architecture.sequences[0]);
  const Index outputs = architecture.policy_size;
  modules.back().rows = {0, outputs};
  if (!with_value) return modules;
  if (architecture.sequences.size() > 1) {
    add("value", architecture.sequences[1]);
  } else {
    modules.push_back(
        {"value.0", architecture.sequences[0].back(), {outputs, outputs + 1}, false, false});
  }
  return modules;
}

std::string layers_of(const Architecture& architecture) {
  std::vector<std::string> names;
  bool is_flat = architecture.network == Network::mlp;
  for (const auto& [name, layer, rows, is_convolution, is_first] :
       modules_of(architecture, false)) {
    if (!is_convolution && !std::exchange(is_flat, true)) names.emplace_back("Flatten()");
    names.push_back(is_convolution
                        ? concat("Conv2d(", layer.window.channels, ", ", rows.size(), ", ",
                                 layer.window.rows, ", ", layer.stride, ')')
                        : concat("Linear(", layer.window.size(), ", ", rows.size(), ')'));
    if (layer.activation != Activation::none)
      names.emplace_back(layer.activation == Activation::tanh ? "Tanh()" : "ReLU()");
  }
  return join(names);
}

std::string observations_of(const Spaces& spaces) {
  return concat(spaces.has_pixels ? "uint8 " : "float32 ", join(spaces.observation, "x"));
}

std::string actions_of(const Spaces& spaces) {
  return spaces.choices > 0 ? concat("discrete ", spaces.choices)
                            : concat("continuous ", spaces.action_size());
}

[[noreturn]] void refuse_policy(const std::string& cause) {
  throw InputError("the policy cannot be used: " + cause);
}

/// gymnasium.make() imports MODULE for an id of the form MODULE:NAME. The id is what follows
/// `gym:`, or the value of an option.
bool names_python_module(const std::string& environment, const std::string& option = "") {
  if (!environment.starts_with("gym")) return false;
  return option.empty() ? std::ranges::count(environment, ':') > 1
                        : std::ranges::count(option, ':') > 0;
}

/// The network computes in float32, so it rounds weights of float64.
std::vector<float> floats_of(const Tensor& tensor) {
  return visit_pixel_type(tensor, [&]<class T>(T) {
    std::vector<T> dense(tensor.size());
    pack(tensor, reinterpret_cast<std::byte*>(dense.data()));
    return std::vector<float>(dense.begin(), dense.end());
  });
}

[[noreturn]] void refuse_import(const std::string& flag) {
  throw InputError(
      "the policy's environment would make Python import a module; if you trust "
      "that module, give " +
      flag);
}

/// "Linear(4, 2), Tanh()" gives "LinearTanh".
std::string kinds_in(const std::string& layers) {
  std::string kinds;
  int depth = 0;
  for (const char letter : layers) {
    depth += letter == '(' ? 1 : letter == ')' ? -1 : 0;
    if (depth == 0 && std::isalpha(static_cast<unsigned char>(letter)) != 0) kinds += letter;
  }
  return kinds;
}

}  // namespace

// The scaling goes into the first layer:  W (x - mean) scale + b  is  (W scale) x + (b - W scale
// mean).
OwnedData to_tensors(const Architecture& architecture, std::span<const float> parameters,
                     const Scaling& scaling, bool with_value) {
  OwnedData weights;
  const auto add = [&](const std::string& name, const std::vector<Index>& shape,
                       std::vector<float> values) {
    weights.data.arrays.emplace_back(
        name, Tensor(weights.storage.emplace_back(std::move(values)).data(), shape));
  };
  for (const Module& module : modules_of(architecture, with_value)) {
    const Index width = module.layer.window.size();
    const auto own =
        parameters.subspan(module.layer.biases + module.rows.begin, module.rows.size());
    std::vector<double> biases(own.begin(), own.end());
    std::vector<float> matrix(module.rows.size() * width);
    for (Index i = 0; i < std::ssize(matrix); ++i) {
      matrix[i] = parameters[module.weight_at(i)];
      if (!module.is_first) continue;
      const Index feature = i % std::ssize(scaling.scales);
      matrix[i] *= scaling.scales[feature];
      biases[i / width] -= double{matrix[i]} * scaling.means[feature];
    }
    add(module.name + ".weight", module.shape(), std::move(matrix));
    add(module.name + ".bias", {module.rows.size()}, {biases.begin(), biases.end()});
  }
  if (architecture.spaces.choices == 0) {
    const auto own = parameters.subspan(architecture.log_std, architecture.policy_size);
    add("log_std", {architecture.policy_size}, {own.begin(), own.end()});
  }
  return weights;
}

Options policy_metadata(const Architecture& architecture, const EnvironmentSpec& environment,
                        Index steps) {
  const Spaces& spaces = architecture.spaces;
  Options items{{"format", policy_format},
                {"version", policy_version},
                {"network", network_names.at(static_cast<std::size_t>(architecture.network))},
                {"layers", layers_of(architecture)},
                {"observations", observations_of(spaces)},
                {"actions", actions_of(spaces)},
                {"environment", environment.name},
                {"environment-options", join(environment.options, "\n")},
                {"steps", std::to_string(steps)}};
  if (spaces.choices == 0)
    items.insert(items.end(), {{"low", join(spaces.low)}, {"high", join(spaces.high)}});
  return items;
}

// A file that PyTorch has saved without Weft's metadata is read as an MLP.
PolicyFile::PolicyFile(const Data& weights) : weights_(weights) {
  if (metadata("format") == "weft-checkpoint")
    refuse_policy("it is a checkpoint; policy.safetensors lies beside that");
  if (metadata("format") == policy_format && metadata("version") != policy_version)
    refuse_policy("its format is that of a later Weft; use that one");
  if (!weights.array("policy.0.weight")) refuse_policy("it has no tensor policy.0.weight");
}

std::string PolicyFile::metadata(const char* key) const {
  const auto* found = find_item<std::string>(weights_.attributes, key);
  return found != nullptr ? *found : "";
}

EnvironmentSpec PolicyFile::environment(const EnvironmentSpec& given) const {
  EnvironmentSpec spec{metadata("environment"), {}, given.backend};
  if (!given.name.empty() && given.name != spec.name) return given;
  if (given.name.empty() && names_python_module(spec.name))
    refuse_import("--environment " + spec.name);
  std::istringstream lines(metadata("environment-options"));
  for (std::string line; std::getline(lines, line);) {
    if (names_python_module(spec.name, line) && std::ranges::count(given.options, line) == 0)
      refuse_import("--environment-options " + line);
    spec.options.push_back(line);
  }
  spec.options.insert(spec.options.end(), given.options.begin(), given.options.end());
  return spec;
}

Architecture PolicyFile::architecture(const Spaces& spaces) const {
  for (const auto& [key, actual] :
       {std::pair{"observations", observations_of(spaces)}, {"actions", actions_of(spaces)}}) {
    if (metadata(key).empty() || metadata(key) == actual) continue;
    refuse_policy(
        concat("its ", key, " are ", metadata(key), ", and the environment's are ", actual));
  }
  const auto* named =
      std::ranges::find(network_names, metadata("network").empty() ? "mlp" : metadata("network"));
  if (named == network_names.end())
    refuse_policy(concat("its network is none of ", join(network_names)));
  const auto network = static_cast<Network>(named - network_names.begin());

  // The widths come from the tensors, so a small file cannot ask for much memory.
  std::vector<Index> hidden;
  const auto matrix = [&](Index layer) {
    return weights_.array(module_name("policy", network, layer) + ".weight");
  };
  for (Index layer = convolutions_in(network); matrix(layer).size() > 0 && matrix(layer + 1);
       ++layer)
    hidden.push_back(matrix(layer).shape(0));
  Architecture architecture(spaces, network, hidden, false);

  std::vector<std::pair<std::string, std::vector<Index>>> shapes;
  for (const Module& module : modules_of(architecture, false)) {
    shapes.emplace_back(module.name + ".weight", module.shape());
    shapes.emplace_back(module.name + ".bias", std::vector{module.rows.size()});
  }
  if (spaces.choices == 0) shapes.emplace_back("log_std", std::vector{architecture.policy_size});
  for (const auto& [name, shape] : shapes) {
    const Tensor tensor = weights_.array(name);
    if (!tensor) refuse_policy("it has no tensor " + name);
    if (tensor.dtype().code != WEFT_FLOAT || tensor.shape() != shape) {
      refuse_policy(concat("its ", name, " is ", name_of(tensor.dtype()), ' ',
                           join(tensor.shape(), "x"),
                           ", and this environment and network need float32 ", join(shape, "x")));
    }
    if (!std::ranges::all_of(floats_of(tensor), [](float value) { return std::isfinite(value); }))
      refuse_policy(concat("its ", name, " holds a NaN or an infinity"));
  }
  for (const auto& array : weights_.arrays) {
    if (array.first.starts_with("policy.") &&
        std::ranges::count(shapes, array.first, &decltype(shapes)::value_type::first) == 0)
      refuse_policy(concat("its ", array.first, " has no place in the network ", *named));
  }
  if (!metadata("layers").empty() &&
      kinds_in(metadata("layers")) != kinds_in(layers_of(architecture))) {
    refuse_policy(concat("its layers are ", metadata("layers"), ", and the network ", *named,
                         " has ", layers_of(architecture)));
  }
  return architecture;
}

std::vector<float> PolicyFile::parameters(const Architecture& architecture) const {
  std::vector<float> parameters(architecture.parameter_count);
  for (const Module& module : modules_of(architecture, false)) {
    const std::vector<float> matrix = floats_of(weights_.array(module.name + ".weight"));
    for (Index i = 0; i < std::ssize(matrix); ++i) parameters[module.weight_at(i)] = matrix[i];
    std::ranges::copy(floats_of(weights_.array(module.name + ".bias")),
                      &parameters[module.layer.biases]);
  }
  if (architecture.spaces.choices == 0)
    std::ranges::copy(floats_of(weights_.array("log_std")), &parameters[architecture.log_std]);
  return parameters;
}

}  // namespace weft::ppo
