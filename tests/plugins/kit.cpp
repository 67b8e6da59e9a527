// A stranger's plugin, with one operation of each kind and every type of option.
#include <weft/sdk/plugin.hpp>

namespace {

using namespace weft;

struct Ball {
  std::array<double, 3> center{};
  double radius = 0;

  static void describe(Schema<Ball>& schema) {
    schema.option("center", &Ball::center, "where it is");
    schema.option("radius", &Ball::radius, "how large it is").range(0).required();
  }
};

/// Multiplies an image of bytes, and reports its other options as metrics.
class Scale final : public Transform {
 public:
  struct Arguments {
    Tensor input, output;
    double gain = 1;
    bool chatty = false;
    std::string label = "none";
    std::vector<Ball> balls;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::image, "the picture").flag('i');
      schema.output("output", &Arguments::output, PortKind::image, "the result").flag('o');
      schema.option("gain", &Arguments::gain, "what to multiply by").range(0, 10);
      schema.option("chatty", &Arguments::chatty, "log the label");
      schema.option("label", &Arguments::label, "any text");
      schema.option("ball", &Arguments::balls, "any number of balls");
    }
  };

  Scale(Arguments& arguments, Context& context) : arguments_(arguments), context_(context) {}

  std::vector<Metric> apply() override {
    if (arguments_.chatty) context_.note(arguments_.label);
    if (!arguments_.input.holds<std::uint8_t>()) throw InputError("the input must have 8 bits");
    result_.resize(arguments_.input.size());
    pack(arguments_.input, reinterpret_cast<std::byte*>(result_.data()));
    for (std::uint8_t& sample : result_)
      sample = static_cast<std::uint8_t>(sample * arguments_.gain);
    arguments_.output = Tensor(result_.data(), arguments_.input.shape());
    double reach = 0;
    for (const Ball& ball : arguments_.balls) reach += ball.center[2] + ball.radius;
    return {{"reach", reach}};
  }

 private:
  Arguments& arguments_;
  Context& context_;
  std::vector<std::uint8_t> result_;
};

class Clock final : public Simulator {
 public:
  struct Arguments {
    Index ticks = 4;
    std::optional<int> fail_at;
    int failing_rank = 0;

    static void describe(Schema<Arguments>& schema) {
      schema.option("ticks", &Arguments::ticks, "half seconds to run for").range(1);
      schema.option("fail-at", &Arguments::fail_at, "the tick at which to throw an int");
      schema.option("failing-rank", &Arguments::failing_rank, "the rank that throws it");
    }
  };

  Clock(Arguments& arguments, Context& context) : arguments_(arguments), context_(context) {}

  void start() override {
    tick_ = 0;
    context_.note("ticking");
  }
  Progress step() override {
    const bool may_fail = context_.communicator().rank() == arguments_.failing_rank;
    if (++tick_ == arguments_.fail_at && may_fail) throw 42;
    return {tick_ == arguments_.ticks, time() * 2 / static_cast<double>(arguments_.ticks), {}};
  }
  [[nodiscard]] double time() const override { return static_cast<double>(tick_) / 2; }

 private:
  Arguments& arguments_;
  Context& context_;
  Index tick_ = 0;
};

/// Drives a simulator that it gets from the host, as a trainer does.
class Wait final : public Solver {
 public:
  struct Arguments {
    std::string environment = "clock";

    static void describe(Schema<Arguments>& schema) {
      schema.option("environment", &Arguments::environment, "the simulator to drive");
    }
  };

  Wait(Arguments& arguments, Context& context)
      : clock_(context.create<Simulator>(arguments.environment, {{"ticks", 100}})),
        memory_(static_cast<double>(context.available_memory())) {}

  void start() override { clock_->start(); }
  Progress step() override {
    clock_->step();
    return {converged(), clock_->time() / 3, {{"waited", clock_->time()}, {"memory", memory_}}};
  }
  [[nodiscard]] bool converged() const override { return clock_->time() >= 3; }

 private:
  std::unique_ptr<Simulator> clock_;
  double memory_;
};

/// Bakes its input, once for each of two frames.
class Still final : public Simulator {
 public:
  struct Arguments {
    Tensor input, picture;

    static void describe(Schema<Arguments>& schema) {
      schema.input("input", &Arguments::input, PortKind::image, "the picture").flag('i');
      schema.output("picture", &Arguments::picture, PortKind::image, "the same")
          .series(Series::usual);
    }
  };

  Still(Arguments& arguments, Context& /*context*/) : arguments_(arguments) {}

  void start() override { frame_ = -1; }
  Progress step() override {
    ++frame_;
    return {.done = frame_ == 1, .metrics = {}, .frame = frame_};
  }
  void publish() override { arguments_.picture = arguments_.input; }
  [[nodiscard]] double time() const override { return static_cast<double>(frame_); }

 private:
  Arguments& arguments_;
  Index frame_ = 0;
};

}  // namespace

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "kit";
  plugin.aliases = {"toolkit"};
  plugin.add<Scale>("scale", "Multiplies a picture");
  plugin.add<Clock>("clock", "Counts half seconds");
  plugin.add<Still>("still", "Holds a picture for two frames");
  plugin.add<Wait>("wait", "Waits three seconds of another operation's time");
}
