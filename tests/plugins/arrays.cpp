// Operations with ports in several forms, for `weft check`. Every rank gives its share of the rows.
#include <weft/sdk/plugin.hpp>

namespace {

using namespace weft;

Tensor own_rows(const Tensor& whole, Context& context) {
  const auto start = [&](int rank) {
    return whole.shape(0) * rank / context.communicator().ranks();
  };
  const int rank = context.communicator().rank();
  return whole.rows(start(rank), start(rank + 1) - start(rank));
}

class Split final : public Transform {
 public:
  struct Arguments {
    Data input, output, packed, picture;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::array, "an array").flag('i');
      schema.output("output", &Arguments::output, PortKind::arrays, "its parts").flag('o');
      schema.output("packed", &Arguments::packed, PortKind::array, "a copy").form_of("output");
      schema.output("picture", &Arguments::picture, PortKind::image, "a dot").form_of("output");
    }
  };

  Split(Arguments& arguments, Context& context) : arguments_(arguments), context_(context) {}

  std::vector<Metric> apply() override {
    auto& [input, output, packed, picture] = arguments_;
    const int last = input.tensor.ndim() - 1;
    output.arrays = {{"all", own_rows(input.tensor, context_)},
                     {"edge", own_rows(input.tensor.slice(last, 0, 1), context_)},
                     {"none", own_rows(input.tensor.slice(last, 0, 0), context_)}};
    output.attributes = input.attributes;
    output.attributes.emplace_back("odd", Value::List{0.1 + 0.2, 1.0, true, "\xC3\xA9\xFF"});
    packed.tensor = output.array("all");
    picture.tensor = Tensor(&dot_, {1, 1});
    return {{"wanted", 100.0 * output.is_wanted + 10.0 * packed.is_wanted + picture.is_wanted}};
  }

 private:
  Arguments& arguments_;
  Context& context_;
  std::uint8_t dot_ = 7;
};

class Join final : public Transform {
 public:
  struct Arguments {
    Data input, packed, output;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::arrays, "parts").flag('i');
      schema.input("packed", &Arguments::packed, PortKind::array, "an array").form_of("input");
      schema.output("output", &Arguments::output, PortKind::array, "the part 'all'").flag('o');
    }
  };

  Join(Arguments& arguments, Context& context) : arguments_(arguments), context_(context) {}

  std::vector<Metric> apply() override {
    auto& [input, packed, output] = arguments_;
    output.tensor = own_rows(packed ? packed.tensor : input.array("all"), context_);
    output.attributes = packed ? packed.attributes : input.attributes;
    return {{"parts", static_cast<double>(input.arrays.size())}};
  }

 private:
  Arguments& arguments_;
  Context& context_;
};

}  // namespace

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "arrays";
  plugin.add<Split>("split", "Names parts of an array");
  plugin.add<Join>("join", "Takes the array back");
}
