#include "formats/protobuf/onnx_graph.hpp"

#include <limits>

namespace weft::formats {
namespace {

// The numbers of the fields, from onnx.proto.
struct ModelField {
  static constexpr int ir_version = 1, producer_name = 2, producer_version = 3, graph = 7,
                       opset_import = 8, metadata_props = 14;
};

struct GraphField {
  static constexpr int node = 1, name = 2, initializer = 5, input = 11, output = 12;
};

struct NodeField {
  static constexpr int input = 1, output = 2, name = 3, op_type = 4, attribute = 5;
};

struct TensorField {
  static constexpr int dims = 1, data_type = 2, name = 8, raw_data = 9;
};

Protobuf attribute_proto(const std::string& key, const Value& value) {
  constexpr int name = 1, i = 3, ints = 8, type = 20;
  constexpr int integer_type = 2, integers_type = 7;
  Protobuf attribute;
  attribute.text(name, key);
  const auto* list = value.get_if<Value::List>();
  if (list == nullptr) return attribute.integer(i, value.get<Index>()).integer(type, integer_type);
  for (const Value& item : *list) attribute.integer(ints, item.get<Index>());
  return attribute.integer(type, integers_type);
}

Protobuf value_info_proto(const std::string& value, OnnxType element,
                          const std::vector<Index>& sides) {
  constexpr int name = 1, type = 2, tensor_type = 1, elem_type = 1, shape = 2;
  constexpr int dim = 1, dim_value = 1, dim_param = 2;
  Protobuf axes;
  axes.message(dim, Protobuf().text(dim_param, "batch"));
  for (const Index side : sides) axes.message(dim, Protobuf().integer(dim_value, side));
  Protobuf tensor;
  tensor.integer(elem_type, static_cast<int>(element)).message(shape, axes);
  return Protobuf().text(name, value).message(type, Protobuf().message(tensor_type, tensor));
}

}  // namespace

std::string OnnxGraph::input(const std::string& name, OnnxType type,
                             const std::vector<Index>& shape) {
  graph_.message(GraphField::input, value_info_proto(name, type, shape));
  return name;
}

void OnnxGraph::output(const std::string& name, const std::string& value, OnnxType type,
                       const std::vector<Index>& shape) {
  add_node("Identity", {value}, name, {});
  graph_.message(GraphField::output, value_info_proto(name, type, shape));
}

std::string OnnxGraph::floats(const std::string& name, const std::vector<Index>& shape,
                              std::span<const float> values) {
  add_constant(name, OnnxType::float32, shape, std::as_bytes(values));
  return name;
}

std::string OnnxGraph::integers(const std::string& name, const std::vector<Index>& values) {
  add_constant(name, OnnxType::int64, {std::ssize(values)}, std::as_bytes(std::span(values)));
  return name;
}

std::string OnnxGraph::apply(const std::string& type, const std::vector<std::string>& inputs,
                             const Options& attributes) {
  std::string result = concat(type, '_', nodes_++);
  add_node(type, inputs, result, attributes);
  return result;
}

// These are the versions of ONNX 1.8, so that old runtimes load the file too.
std::string OnnxGraph::model(const std::string& name, const Options& metadata) const {
  constexpr int ir_version = 7, opset = 13;
  constexpr int opset_domain = 1, opset_version = 2, entry_key = 1, entry_value = 2;
  Protobuf model;
  model.integer(ModelField::ir_version, ir_version)
      .text(ModelField::producer_name, "Weft")
      .text(ModelField::producer_version, WEFT_VERSION)
      .message(ModelField::graph, Protobuf(graph_).text(GraphField::name, name))
      .message(ModelField::opset_import,
               Protobuf().text(opset_domain, "").integer(opset_version, opset));
  for (const auto& [key, value] : metadata) {
    if (const auto* text = value.get_if<std::string>()) {
      model.message(ModelField::metadata_props,
                    Protobuf().text(entry_key, key).text(entry_value, *text));
    }
  }
  if (std::ssize(model.bytes()) > std::numeric_limits<std::int32_t>::max())
    throw InputError("an ONNX file holds at most 2 GB; use .safetensors");
  return model.bytes();
}

void OnnxGraph::add_constant(const std::string& name, OnnxType type,
                             const std::vector<Index>& shape, std::span<const std::byte> bytes) {
  Protobuf tensor;
  for (const Index side : shape) tensor.integer(TensorField::dims, side);
  tensor.integer(TensorField::data_type, static_cast<int>(type))
      .text(TensorField::name, name)
      .text(TensorField::raw_data, {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  graph_.message(GraphField::initializer, tensor);
}

void OnnxGraph::add_node(const std::string& type, const std::vector<std::string>& inputs,
                         const std::string& result, const Options& attributes) {
  Protobuf node;
  for (const std::string& input : inputs) node.text(NodeField::input, input);
  node.text(NodeField::output, result).text(NodeField::name, result).text(NodeField::op_type, type);
  for (const auto& [key, value] : attributes)
    node.message(NodeField::attribute, attribute_proto(key, value));
  graph_.message(GraphField::node, node);
}

}  // namespace weft::formats
