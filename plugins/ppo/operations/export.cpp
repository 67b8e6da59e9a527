// The operation `export`: passes a policy on, so that the host writes it in another format.
#include <ppo/operations/add.hpp>

#include <list>

namespace weft::ppo {
namespace {

class Export final : public Transform {
 public:
  struct Arguments {
    Data policy, output;

    static void describe(Schema<Arguments>& schema) {
      schema.input("policy", &Arguments::policy, PortKind::weights, "a policy from `weft ppo`")
          .flag('p');
      schema.output("output", &Arguments::output, PortKind::weights, "the same policy").flag('o');
    }

    [[nodiscard]] static double core_seconds() { return 0; }
  };

  Export(Arguments& arguments, Context& /*context*/, Kernels& /*kernels*/)
      : arguments_(arguments) {}

  std::vector<Metric> apply() override {
    storage_.clear();
    arguments_.output.arrays.clear();
    arguments_.output.attributes = arguments_.policy.attributes;
    for (const auto& [name, tensor] : arguments_.policy.arrays) {
      std::byte* copy = storage_.emplace_back(tensor.shape(0) * tensor.row_bytes()).data();
      pack(tensor, copy);
      arguments_.output.arrays.emplace_back(name, Tensor(copy, tensor.dtype(), tensor.shape()));
    }
    return {};
  }

 private:
  Arguments& arguments_;
  std::list<std::vector<std::byte>> storage_;
};

}  // namespace

void add_export(const Operations<Kernels>& operations) {
  operations.add<Export>("export", "Writes a trained policy as an ONNX model");
}

}  // namespace weft::ppo
