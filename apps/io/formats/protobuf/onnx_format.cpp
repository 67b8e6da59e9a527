// Writes a policy as an ONNX model, which takes raw observations and gives the likeliest actions.
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include "formats/format.hpp"
#include "formats/protobuf/onnx_graph.hpp"
#include "formats/protobuf/policy_layout.hpp"

namespace weft::formats {
namespace {

class OnnxPolicy {
 public:
  explicit OnnxPolicy(const Data& weights) : weights_(weights), layout_(weights) {
    add_observations();
    for (Index i = 0; const PolicyLayout::Layer& layer : layout_.layers)
      add_layer(concat("policy.", i++), layer);
    for (const auto& [name, tensor] : weights.arrays) {
      if (name.starts_with("policy.") && !used_.contains(name))
        refuse_policy(concat("its ", excerpt(name), " belongs to none of its layers"));
    }
    if (layout_.layers.back().kind != "Linear") refuse_policy("its last layer is no Linear");
    if (layout_.choices.empty()) {
      add_continuous_action();
    } else {
      add_discrete_action();
    }
  }

  [[nodiscard]] std::string model() const { return graph_.model("policy", weights_.attributes); }

 private:
  /// A value in the graph, and its shape for one observation.
  struct Features {
    std::string name;
    std::vector<Index> shape;
  };

  void add_observations() {
    const std::vector<Index>& pixels = layout_.pixels;
    const std::vector<Index>& numbers = layout_.numbers;
    if (pixels.empty()) {
      x_ = {graph_.input("observation", OnnxType::float32, numbers), numbers};
      return;
    }
    const std::string bytes =
        graph_.input(numbers.empty() ? "observation" : "pixels", OnnxType::uint8, pixels);
    x_ = {graph_.apply("Cast", {bytes}, {{"to", static_cast<Index>(OnnxType::float32)}}), pixels};
    if (!numbers.empty())
      numbers_ = Features{graph_.input("numbers", OnnxType::float32, numbers), numbers};
  }

  void add_layer(const std::string& module, const PolicyLayout::Layer& layer) {
    if (layer.kind == "Linear") {
      add_linear(module);
    } else if (layer.kind == "Conv2d") {
      add_convolution(module, layer.stride);
    } else if (layer.kind == "Flatten") {
      x_ = flat(x_);
    } else if (layer.kind == "Tanh" || layer.kind == "ReLU") {
      x_.name = graph_.apply(layer.kind == "Tanh" ? "Tanh" : "Relu", {x_.name});
    } else {
      refuse_policy(concat("it has a layer ", excerpt(layer.kind), ", which Weft lacks"));
    }
  }

  /// The numbers that come with a picture join it at the first of these layers.
  void add_linear(const std::string& module) {
    x_ = flat(x_);
    if (const std::optional<Features> numbers = std::exchange(numbers_, std::nullopt)) {
      const Features row = flat(*numbers);
      x_ = {graph_.apply("Concat", {x_.name, row.name}, {{"axis", 1}}),
            {x_.shape[0] + row.shape[0]}};
    }
    const Index width = policy_tensor(weights_, module + ".weight").shape(0);
    x_ = {graph_.apply("Gemm",
                       {x_.name, parameter(module + ".weight", {width, x_.shape[0]}),
                        parameter(module + ".bias", {width})},
                       {{"transB", 1}}),
          {width}};
  }

  void add_convolution(const std::string& module, Index stride) {
    const std::vector<Index> filters = policy_tensor(weights_, module + ".weight").shape();
    const std::vector<Index> image = x_.shape;
    if (filters.size() != 4 || image.size() != 3 || filters[2] > image[1] ||
        filters[3] > image[2]) {
      refuse_policy(concat("its ", module, " has filters of ", join(filters, "x"),
                           ", which do not fit its input of ", join(image, "x")));
    }
    const Index count = filters[0], rows = filters[2], columns = filters[3];
    x_ = {graph_.apply("Conv",
                       {x_.name, parameter(module + ".weight", {count, image[0], rows, columns}),
                        parameter(module + ".bias", {count})},
                       {{"kernel_shape", Value::List{rows, columns}},
                        {"strides", Value::List{stride, stride}}}),
          {count, (image[1] - rows) / stride + 1, (image[2] - columns) / stride + 1}};
  }

  // The operator Clip has only one pair of limits for all elements.
  void add_continuous_action() {
    const std::string low = graph_.floats("low", x_.shape, layout_.low);
    const std::string high = graph_.floats("high", x_.shape, layout_.high);
    const std::string action = graph_.apply("Min", {graph_.apply("Max", {x_.name, low}), high});
    graph_.output("action", action, OnnxType::float32, x_.shape);
    graph_.output("means", x_.name, OnnxType::float32, x_.shape);
  }

  void add_discrete_action() {
    if (layout_.is_masked) {
      const std::string mask = graph_.input("mask", OnnxType::boolean, x_.shape);
      const std::string illegal =
          graph_.floats("illegal", {}, std::array{-std::numeric_limits<float>::infinity()});
      x_.name = graph_.apply("Where", {mask, x_.name, illegal});
    }
    if (layout_.is_multi_discrete) {
      graph_.output("action", best_of_each_part(), OnnxType::int64, {std::ssize(layout_.choices)});
    } else {
      graph_.output("action", graph_.apply("ArgMax", {x_.name}, {{"axis", 1}, {"keepdims", 0}}),
                    OnnxType::int64, {});
    }
    graph_.output("logits", x_.name, OnnxType::float32, x_.shape);
  }

  std::string best_of_each_part() {
    const std::string axis = graph_.integers("axis", {1});
    std::vector<std::string> best;
    std::string start = graph_.integers("offset_0", {0});
    for (Index offset = 0; const Index count : layout_.choices) {
      offset += count;
      const std::string end = graph_.integers(concat("offset_", offset), {offset});
      const std::string part = graph_.apply("Slice", {x_.name, start, end, axis});
      best.push_back(graph_.apply("ArgMax", {part}, {{"axis", 1}, {"keepdims", 1}}));
      start = end;
    }
    return graph_.apply("Concat", best, {{"axis", 1}});
  }

  Features flat(const Features& features) {
    const std::vector<Index>& shape = features.shape;
    if (shape.size() == 1) return features;
    return {graph_.apply("Flatten", {features.name}),
            {std::accumulate(shape.begin(), shape.end(), Index{1}, std::multiplies())}};
  }

  /// Adds the tensor of that name, in float32. Throws InputError unless it has that shape.
  std::string parameter(const std::string& name, const std::vector<Index>& shape) {
    const Tensor tensor = policy_tensor(weights_, name);
    if (tensor.dtype().code != WEFT_FLOAT || tensor.shape() != shape) {
      refuse_policy(concat("its ", name, " is ", name_of(tensor.dtype()), ' ',
                           join(tensor.shape(), "x"), ", and its layer needs float32 ",
                           join(shape, "x")));
    }
    std::vector<float> values;
    stream_values(tensor, [&](std::span<const double> some) {
      values.insert(values.end(), some.begin(), some.end());
    });
    if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
      refuse_policy(concat("its ", name, " holds a NaN or an infinity"));
    used_.insert(name);
    return graph_.floats(name, shape, values);
  }

  const Data& weights_;
  PolicyLayout layout_;
  OnnxGraph graph_;
  Features x_;  // The result of the layers so far.
  std::optional<Features> numbers_;
  std::set<std::string> used_;
};

const RegisteredFormat onnx_format({
    .name = "ONNX",
    .extensions = {".onnx"},
    .kinds = {PortKind::weights},
    .write =
        [](const WriteRequest& request) { return source_of(OnnxPolicy(request.data).model()); },
});

}  // namespace
}  // namespace weft::formats
