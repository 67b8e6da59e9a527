#include <ppo/files/policy_file.hpp>

#include <cctype>
#include <charconv>
#include <sstream>

namespace weft::ppo {
namespace {

constexpr const char* policy_format = "weft-policy";
constexpr const char* policy_version = "2";

/// A module of a Sequential: a layer, or those of its output channels that one head has.
struct Module {
  std::string name;
  Layer layer;
  Interval rows;
  bool is_convolution;
  // What each of its rows takes: an image, and then the observation's features.
  Extents image;
  Index features = 0;
  bool takes_pixels = false;  // Whether the image is the observed picture.

  [[nodiscard]] std::vector<Index> shape() const {
    if (!is_convolution) return {rows.size(), layer.window.size()};
    return {rows.size(), layer.window.channels, layer.window.rows, layer.window.columns};
  }

  /// The offset in the parameters of PyTorch's weight i. PyTorch has a window's channels first.
  [[nodiscard]] Index weight_at(Index i) const {
    const Index width = layer.window.size();
    const Index within = i % width;
    const Index row = layer.weights + (rows.begin + i / width) * width;
    if (within >= image.size()) return row + within;
    return row + within % image.pixels() * image.channels + within / image.pixels();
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
    const Spaces& spaces = architecture.spaces;
    for (std::size_t i = 0; i < sequence.size(); ++i) {
      const Layer& layer = sequence[i];
      const auto number = static_cast<Index>(i);
      Module module{module_name(name, architecture.network, number),
                    layer,
                    {0, layer.output.channels},
                    number < convolutions_in(architecture.network),
                    layer.window};
      module.takes_pixels = i == 0 && spaces.has_pixels;
      if (i == architecture.joining_layer) {
        module.image = i > 0 ? sequence[i - 1].output : architecture.input;
        module.features = spaces.numbers;
      } else if (i == 0 && !spaces.has_pixels) {
        module.features = layer.window.size();
      }
      modules.push_back(module);
    }
  };
  add("policy", architecture.sequences[0]);
  const Index outputs = architecture.policy_size;
  modules.back().rows = {0, outputs};
  if (!with_value) return modules;
  if (architecture.sequences.size() > 1) {
    add("value", architecture.sequences[1]);
  } else {
    Module value = modules.back();
    value.name = "value.0";
    value.rows = {outputs, outputs + 1};
    modules.push_back(value);
  }
  return modules;
}

std::string layers_of(const Architecture& architecture) {
  std::vector<std::string> names;
  bool is_flat = architecture.network == Network::mlp;
  for (const auto& [name, layer, rows, is_convolution, image, features, takes_pixels] :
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
  return concat(spaces.has_pixels ? "uint8 " : "float32 ", join(spaces.observation, "x"),
                spaces.numbers > 0 ? concat(" + float32 ", spaces.numbers) : "");
}

std::string actions_of(const Spaces& spaces) {
  if (!spaces.multi_choices.empty()) return "multi-discrete " + join(spaces.multi_choices, ",");
  return spaces.choices > 0 ? concat("discrete ", spaces.choices)
                            : concat("continuous ", spaces.action_size());
}

[[noreturn]] void refuse_policy(const std::string& cause) {
  throw InputError("the policy cannot be used: " + cause);
}

/// gymnasium.make() imports MODULE for an id of the form MODULE:NAME. The id is what follows
/// `gym:`, or the value of an option, where a backslash could spell the colon.
bool names_python_module(const std::string& environment, const std::string& option = "") {
  if (!environment.starts_with("gym")) return false;
  return option.empty() ? std::ranges::count(environment, ':') > 1
                        : option.find_first_of(":\\") != std::string::npos;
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

// The scaling of the inputs goes into the layers that take them:
//   W (x - mean) scale + b = (W scale) x + (b - W scale mean),
// and that of the actions into the policy's last layer:
//   offset + scale (W x + b) = (scale W) x + (offset + scale b).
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
      const Index feature = i % width - (width - module.features);
      if (feature >= 0) {
        matrix[i] *= scaling.scales[feature];
        biases[i / width] -= double{matrix[i]} * scaling.means[feature];
      } else if (module.takes_pixels) {
        matrix[i] *= scaling.pixel_scales[i % width / module.image.pixels()];
      }
    }
    const bool gives_actions =
        module.name.starts_with("policy") && module.layer.activation == Activation::none;
    for (Index row = 0; row < std::ssize(scaling.actions) && gives_actions; ++row) {
      const weft_action_range& range = scaling.actions[row];
      for (float& weight : std::span(matrix).subspan(row * width, width)) weight *= range.scale;
      biases[row] = range.offset + range.scale * biases[row];
    }
    add(module.name + ".weight", module.shape(), std::move(matrix));
    add(module.name + ".bias", {module.rows.size()}, {biases.begin(), biases.end()});
  }
  if (!architecture.spaces.is_discrete()) {
    const auto own = parameters.subspan(architecture.log_std, architecture.policy_size);
    std::vector<float> log_std(own.begin(), own.end());
    for (std::size_t i = 0; i < log_std.size(); ++i)
      log_std[i] += std::log(scaling.actions[i].scale);
    add("log_std", {architecture.policy_size}, log_std);
  }
  return weights;
}

Options policy_metadata(const Architecture& architecture, const EnvironmentSpec& environment,
                        Index steps) {
  const Spaces& spaces = architecture.spaces;
  std::vector<std::string> options = environment.options;
  if (environment.has_plain_spaces) options.insert(options.begin(), "plain-spaces=true");
  Options items{{"format", policy_format},
                {"version", policy_version},
                {"network", network_names.at(static_cast<std::size_t>(architecture.network))},
                {"layers", layers_of(architecture)},
                {"observations", observations_of(spaces)},
                {"actions", actions_of(spaces)},
                {"environment", environment.name},
                {"environment-options", join(options, "\n")},
                {"frame-stack", std::to_string(environment.frame_stack)},
                {"steps", std::to_string(steps)}};
  if (!spaces.is_discrete())
    items.insert(items.end(), {{"low", join(spaces.low)}, {"high", join(spaces.high)}});
  if (spaces.has_action_masks) items.emplace_back("masked", "true");
  return items;
}

// A file that PyTorch has saved without Weft's metadata is read as an MLP.
PolicyFile::PolicyFile(const Data& weights) : weights_(weights) {
  if (metadata("format") == "weft-checkpoint")
    refuse_policy("it is a checkpoint; policy.safetensors lies beside that");
  if (metadata("format") == policy_format && metadata("version") != "1" &&
      metadata("version") != policy_version)
    refuse_policy("its format is that of a later Weft; use that one");
  if (!weights.array("policy.0.weight")) refuse_policy("it has no tensor policy.0.weight");
}

std::string PolicyFile::metadata(const char* key) const {
  const auto* found = find_item<std::string>(weights_.attributes, key);
  return found != nullptr ? *found : "";
}

EnvironmentSpec PolicyFile::environment(const EnvironmentOptions& options) const {
  EnvironmentSpec spec = options.spec();
  const std::string name = metadata("environment");
  if (spec.name.empty() && names_python_module(name)) refuse_import("--environment " + name);
  if (spec.name.empty() || spec.name == name) {
    const std::vector<std::string> stored = stored_options(spec);
    spec.name = name;
    spec.options.insert(spec.options.begin(), stored.begin(), stored.end());
  }
  if (!options.frame_stack) spec.frame_stack = frame_stack();
  spec.has_plain_spaces = spec.operation() == "gym" && metadata("version") == "1";
  return spec;
}

std::vector<std::string> PolicyFile::stored_options(const EnvironmentSpec& given) const {
  std::vector<std::string> options;
  std::istringstream lines(metadata("environment-options"));
  for (std::string line; std::getline(lines, line);) {
    if (names_python_module(metadata("environment"), line) &&
        std::ranges::count(given.options, line) == 0)
      refuse_import("--environment-options " + line);
    options.push_back(line);
  }
  return options;
}

Index PolicyFile::frame_stack() const {
  const std::string text = metadata("frame-stack");
  Index frames = text.empty() ? 1 : 0;
  std::from_chars(text.data(), text.data() + text.size(), frames);
  if (frames < 1 || frames > 1024) refuse_policy("its frame-stack is not from 1 to 1024");
  return frames;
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
  if (!spaces.is_discrete()) shapes.emplace_back("log_std", std::vector{architecture.policy_size});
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
  if (!architecture.spaces.is_discrete())
    std::ranges::copy(floats_of(weights_.array("log_std")), &parameters[architecture.log_std]);
  return parameters;
}

}  // namespace weft::ppo
