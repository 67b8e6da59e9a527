// A new operation:  weft posterize -i in.png -o out.png --levels 3 --plugin libbackend_posterize.so
#include <weft/sdk/plugin.hpp>

#include <cmath>
#include <vector>

using namespace weft;

class Posterize final : public Transform {
 public:
  // Flags, --help, config keys and file handling all come from this.
  struct Arguments {
    Tensor input, output;
    int levels = 4;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::image, "the picture").flag('i');
      schema.output("output", &Arguments::output, PortKind::image, "the result").flag('o');
      schema.option("levels", &Arguments::levels, "shades in each channel").range(2, 256);
    }
  };

  Posterize(Arguments& arguments, Context& /*context*/) : arguments_(arguments) {}

  std::vector<Metric> apply() override {
    // The input is the caller's and may have any strides. The output is ours.
    const Tensor& input = arguments_.input;
    bytes_.resize(input.shape(0) * input.row_bytes());
    pack(input, bytes_.data());
    arguments_.output = Tensor(bytes_.data(), input.dtype(), input.shape());

    visit_pixel_type(input, [&]<class T>(T) {
      const double step = white<T> / (arguments_.levels - 1);
      const double half = std::is_integral_v<T> ? 0.5 : 0;  // So that the cast rounds.
      for (T& sample : std::span(arguments_.output.data<T>(), input.size())) {
        sample = static_cast<T>(std::round(sample / step) * step + half);
      }
    });
    return {{"samples", static_cast<double>(input.size())}};
  }

 private:
  Arguments& arguments_;
  std::vector<std::byte> bytes_;
};

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "posterize";
  plugin.summary = "an example of a new operation";
  plugin.add<Posterize>("posterize", "Reduces a picture to a few shades");
}
