// An operation that is written once, and runs on every backend:
//
//   weft blur -i in.png -o out.png --radius 3 -b omp --plugin build
#include <weft/sdk/family.hpp>

using namespace weft;

/// A kernel: the mean of the square round one sample. Past an edge, the edge's sample repeats.
template <class T>
struct BoxMean {
  const T* input;
  T* output;
  Index rows, columns, channels, radius;

  WEFT_KERNEL void operator()(Index x, Index y, Index channel) const {
    double sum = 0;
    for (Index j = y - radius; j <= y + radius; ++j) {
      for (Index i = x - radius; i <= x + radius; ++i) {
        const Index row = lesser(greater<Index>(j, 0), rows - 1);
        const Index column = lesser(greater<Index>(i, 0), columns - 1);
        sum += input[(row * columns + column) * channels + channel];
      }
    }
    const double mean = sum / static_cast<double>((2 * radius + 1) * (2 * radius + 1));
    output[(y * columns + x) * channels + channel] =
        static_cast<T>(std::is_integral_v<T> ? std::rint(mean) : mean);
  }
};

template <Executor Ex>
class Blur final : public Transform {
 public:
  struct Arguments {
    Data input, output;
    int radius = 1;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::array, "an array or an image").flag('i');
      schema.output("output", &Arguments::output, PortKind::array, "the result").flag('o');
      schema.option("radius", &Arguments::radius, "samples on each side").range(0, 20);
    }
  };

  Blur(Arguments& arguments, Context& context, Ex& ex)
      : arguments_(arguments), context_(context), ex_(ex) {}

  std::vector<Metric> apply() override {
    const DeviceTensor input = to_device(ex_, arguments_.input.tensor);
    const Tensor& in = input.view;
    output_ = {};  // Lets the host reuse the last run's memory.
    output_ = allocate_output(ex_, context_, in.dtype(), in.shape());

    // The first two axes are blurred. Any others count as channels.
    const Index rows = in.shape(0), columns = in.shape(1), channels = in.size() / (rows * columns);
    const Index radius = arguments_.radius, side = 2 * radius + 1;
    const Range range{.x = {0, columns}, .y = {0, rows}, .planes = channels, .cost = side * side};
    visit_type(in, [&]<class T>(T) {
      ex_.for_each(
          range, BoxMean<T>{in.data<T>(), output_.view.data<T>(), rows, columns, channels, radius});
    });

    output_ = to_host(ex_, context_, output_);
    arguments_.output.tensor = output_.view;
    arguments_.output.attributes = arguments_.input.attributes;
    return {};
  }

 private:
  Arguments& arguments_;
  Context& context_;
  Ex& ex_;
  DeviceTensor output_;
};

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "blur";
  family_operations(plugin).add<Blur>("blur", "Replaces each sample by the mean of those round it");
}
