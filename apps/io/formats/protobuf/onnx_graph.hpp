// Builds an ONNX model, node by node. Values are known by their names.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/protobuf/message.hpp"
#include "samples/array.hpp"

namespace weft::formats {

/// With the numbers of TensorProto.DataType.
enum class OnnxType : std::uint8_t { float32 = 1, uint8 = 2, int64 = 7, boolean = 9 };

class OnnxGraph {
 public:
  /// The first axis of an input or an output is the batch, which has any size. `shape` is the rest.
  std::string input(const std::string& name, OnnxType type, const std::vector<Index>& shape);
  void output(const std::string& name, const std::string& value, OnnxType type,
              const std::vector<Index>& shape);

  std::string floats(const std::string& name, const std::vector<Index>& shape,
                     std::span<const float> values);
  std::string integers(const std::string& name, const std::vector<Index>& values);

  /// Applies an operator of opset 13, and returns its result. Each attribute is an integer or a
  /// list of them.
  std::string apply(const std::string& type, const std::vector<std::string>& inputs,
                    const Options& attributes = {});

  /// The file's content. It keeps those of `metadata` that are text.
  [[nodiscard]] std::string model(const std::string& name, const Options& metadata) const;

 private:
  void add_constant(const std::string& name, OnnxType type, const std::vector<Index>& shape,
                    std::span<const std::byte> bytes);
  void add_node(const std::string& type, const std::vector<std::string>& inputs,
                const std::string& result, const Options& attributes);

  Protobuf graph_;
  int nodes_ = 0;
};

}  // namespace weft::formats
