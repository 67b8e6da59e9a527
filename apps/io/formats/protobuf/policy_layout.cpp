#include "formats/protobuf/policy_layout.hpp"

#include <charconv>
#include <cmath>
#include <limits>
#include <numeric>
#include <sstream>

#include "files/text.hpp"

namespace weft::formats {
namespace {

/// One item of the metadata. Its text is empty if the file lacks it.
struct PolicyItem {
  PolicyItem(const Data& weights, const char* name) : key(name) {
    if (const auto* found = find_item<std::string>(weights.attributes, key)) text = *found;
  }

  [[noreturn]] void refuse() const {
    refuse_policy(concat("its metadata '", key, "' cannot be understood: ", excerpt(text, 80)));
  }

  template <class T>
  [[nodiscard]] std::vector<T> numbers_in(const std::string& list, char separator) const {
    std::vector<T> numbers;
    std::istringstream parts(list + separator);
    for (std::string part; std::getline(parts, part, separator);) {
      const std::string digits(trim(part));
      const char* end = digits.data() + digits.size();
      const auto parsed = std::from_chars(digits.data(), end, numbers.emplace_back());
      if (parsed.ec != std::errc() || parsed.ptr != end) refuse();
    }
    return numbers;
  }

  /// The limits keep a product or a sum of them far from overflowing.
  [[nodiscard]] std::vector<Index> sizes_in(const std::string& list, char separator) const {
    std::vector<Index> sizes = numbers_in<Index>(list, separator);
    if (std::ranges::min(sizes) < 1 || std::ranges::max(sizes) > 1 << 30) refuse();
    return sizes;
  }

  [[nodiscard]] std::vector<Index> shape_in(const std::string& list) const {
    std::vector<Index> shape = sizes_in(list, 'x');
    if (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) > 1e12) refuse();
    return shape;
  }

  const char* key;
  std::string text;
};

/// Splits "discrete 3" at its blank.
std::pair<std::string, std::string> kind_and_sizes(const std::string& text) {
  const std::string both(trim(text));
  const std::size_t blank = std::min(both.find(' '), both.size());
  return {both.substr(0, blank), both.substr(blank)};
}

void require_policy_format(const Data& weights) {
  const std::string format = PolicyItem(weights, "format").text;
  const std::string version = PolicyItem(weights, "version").text;
  if (format == "weft-checkpoint")
    refuse_policy("it is a checkpoint; policy.safetensors lies beside that");
  if (format == "weft-policy" && version != "1" && version != "2")
    refuse_policy("its format is that of a later Weft; use that one");
}

std::vector<PolicyLayout::Layer> policy_layers(const Data& weights) {
  const PolicyItem item(weights, "layers");
  std::vector<PolicyLayout::Layer> layers;
  if (item.text.empty()) {
    layers.push_back({"Linear"});
    while (weights.array(concat("policy.", layers.size() + 1, ".weight")))
      layers.insert(layers.end(), {{"Tanh"}, {"Linear"}});
  }
  std::istringstream modules(item.text);
  for (std::string kind, arguments; std::getline(modules >> std::ws, kind, '(');) {
    if (!std::getline(modules, arguments, ')')) item.refuse();
    layers.push_back({kind});
    if (kind == "Conv2d") {
      const std::vector<Index> sizes = item.sizes_in(arguments, ',');
      if (sizes.size() != 4) item.refuse();
      layers.back().stride = sizes.back();
    }
    if ((modules >> std::ws).peek() == ',') modules.ignore();
  }
  if (layers.empty()) item.refuse();
  return layers;
}

void read_observations(const Data& weights, PolicyLayout& layout) {
  const PolicyItem item(weights, "observations");
  if (item.text.empty()) {
    const Tensor first = policy_tensor(weights, "policy.0.weight");
    if (first.ndim() != 2) refuse_policy("it has no metadata 'observations', and is no MLP");
    layout.numbers = {first.shape(1)};
  }
  std::istringstream parts(item.text);
  for (std::string part; std::getline(parts, part, '+');) {
    const auto [type, sides] = kind_and_sizes(part);
    std::vector<Index>& shape = type == "uint8" ? layout.pixels : layout.numbers;
    if ((type != "uint8" && type != "float32") || !shape.empty()) item.refuse();
    shape = item.shape_in(sides);
  }
}

std::vector<float> action_limits(const Data& weights, const char* key, Index count, float usual) {
  const PolicyItem item(weights, key);
  std::vector<float> limits(count, usual);
  if (!item.text.empty()) limits = item.numbers_in<float>(item.text, ',');
  if (std::ssize(limits) != count ||
      std::ranges::any_of(limits, [](float limit) { return std::isnan(limit); }))
    item.refuse();
  return limits;
}

void read_actions(const Data& weights, PolicyLayout& layout) {
  const PolicyItem item(weights, "actions");
  const Index outputs =
      policy_tensor(weights, concat("policy.", layout.layers.size() - 1, ".weight")).shape(0);
  const auto [kind, list] = kind_and_sizes(
      !item.text.empty() ? item.text
                         : concat(weights.array("log_std") ? "continuous " : "discrete ", outputs));
  const std::vector<Index> sizes = item.sizes_in(list, ',');
  layout.is_multi_discrete = kind == "multi-discrete";
  if (!layout.is_multi_discrete &&
      (sizes.size() > 1 || (kind != "discrete" && kind != "continuous")))
    item.refuse();
  if (std::accumulate(sizes.begin(), sizes.end(), Index{0}) != outputs) {
    refuse_policy(concat("its actions are ", excerpt(item.text, 80), ", and its last layer has ",
                         outputs, " outputs"));
  }
  layout.is_masked = PolicyItem(weights, "masked").text == "true";
  if (kind != "continuous") {
    layout.choices = sizes;
    return;
  }
  if (layout.is_masked) refuse_policy("it has a mask, and its actions are continuous");
  constexpr float unlimited = std::numeric_limits<float>::infinity();
  layout.low = action_limits(weights, "low", outputs, -unlimited);
  layout.high = action_limits(weights, "high", outputs, unlimited);
}

}  // namespace

PolicyLayout::PolicyLayout(const Data& weights) {
  require_policy_format(weights);
  layers = policy_layers(weights);
  read_observations(weights, *this);
  read_actions(weights, *this);
}

void refuse_policy(const std::string& cause) {
  throw InputError("the policy cannot be used: " + cause);
}

Tensor policy_tensor(const Data& weights, const std::string& name) {
  const Tensor tensor = weights.array(name);
  if (!tensor || tensor.size() == 0) refuse_policy("it has no tensor " + name);
  return tensor;
}

}  // namespace weft::formats
