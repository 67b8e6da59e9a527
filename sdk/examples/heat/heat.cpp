// The heat equation du/dt = laplacian(u) + source, on a plate with u = 0 all round it. `heat`
// simulates it from u = 0, and `steady-heat` solves for du/dt = 0. docs/plugins.md explains both.
#include <weft/sdk/checkpoint.hpp>
#include <weft/sdk/family.hpp>
#include <weft/sdk/ranks/slab_tensor.hpp>

using namespace weft;

constexpr double dt = 0.2;  // Explicit steps are stable up to 0.25.

/// A kernel: an explicit step at one point, which returns (du/dt)^2. A grid's margin holds zeros.
struct Diffuse {
  Field<double> u, source, next;

  WEFT_KERNEL double operator()(Index x, Index y, Index /*plane*/) const {
    const double around = u(x - 1, y) + u(x + 1, y) + u(x, y - 1) + u(x, y + 1);
    const double rate = around - 4 * u(x, y) + source(x, y);
    next(x, y) = u(x, y) + dt * rate;
    return rate * rate;
  }
};

struct PlateArguments {
  Data source, temperature, checkpoint, resume_from;

  /// Returns the output, for the caller to say more about it.
  template <class Derived>
  static PortDetails describe(Schema<Derived>& schema) {
    schema.input("source", &Derived::source, PortKind::array, "each cell's heating").flag('i');
    schema.checkpoint(&Derived::checkpoint, &Derived::resume_from);
    return schema.output("temperature", &Derived::temperature, PortKind::array, "of each cell");
  }
};

/// The state of a run: this rank's rows of the plate, and the number of steps that led to them.
template <Executor Ex>
struct Plate {
  Plate(const PlateArguments& in, Context& context, Ex& ex)
      : slab(ex, in.source.tensor.shape(1), {context.communicator(), in.source.tensor.shape(0)}, 1),
        source(to_grid<double>(slab, in.source.tensor)),
        u(slab.template grid<double>()),
        next(slab.template grid<double>()) {
    u.zero(ex);
    if (!in.resume_from) return;
    u = to_grid<double>(slab, stored_array(in.resume_from, "u"));
    steps = stored_item<Index>(in.resume_from, "steps");
    residual = stored_item<double>(in.resume_from, "residual");
  }

  void advance(int count) {
    for (int left = count - 1; left >= 0; --left, ++steps) {
      slab.exchange(u);  // Fetches one row from each neighbouring rank.
      const Diffuse kernel{u, source, next};
      if (left > 0) slab.for_each(slab.range(), kernel);
      if (left == 0) residual = std::sqrt(slab.reduce(slab.range(), Sum{}, kernel));
      std::swap(u, next);
    }
    if (!std::isfinite(residual)) throw InputError("the source is too large, or has a NaN");
  }

  void publish(PlateArguments& out, Context& context) {
    published = to_host(slab, context, u);
    out.temperature.tensor = published.view;
    out.checkpoint.arrays = {{"u", published.view}};
    out.checkpoint.attributes = {{"steps", steps}, {"residual", residual}};
  }

  [[nodiscard]] std::vector<Metric> metrics() const {
    return {{"steps", static_cast<double>(steps)}, {"residual", residual}};
  }

  Slab<Ex> slab;
  Grid<double> source, u, next;
  DeviceTensor published;  // Owns the memory of the outputs.
  Index steps = 0;
  double residual = 0;  // The 2-norm of du/dt in the last step, over all ranks.
};

template <Executor Ex>
class SteadyHeat final : public Solver {
 public:
  struct Arguments : PlateArguments {
    double tolerance = 1e-6;

    static void describe(Schema<Arguments>& schema) {
      PlateArguments::describe(schema).flag('o');
      schema.option("tolerance", &Arguments::tolerance, "of du/dt").range(1e-9).free_to_change();
    }
  };

  SteadyHeat(Arguments& args, Context& context, Ex& ex) : args_(args), context_(context), ex_(ex) {}

  void start() override { plate_ = std::make_unique<Plate<Ex>>(args_, context_, ex_); }
  Progress step() override {
    plate_->advance(100);
    return {.done = converged(), .metrics = plate_->metrics()};
  }
  [[nodiscard]] bool converged() const override { return plate_->residual <= args_.tolerance; }
  void publish() override { plate_->publish(args_, context_); }

 private:
  Arguments& args_;
  Context& context_;
  Ex& ex_;
  std::unique_ptr<Plate<Ex>> plate_;
};

template <Executor Ex>
class Heat final : public Simulator {
 public:
  struct Arguments : PlateArguments {
    int frames = 10;

    static void describe(Schema<Arguments>& schema) {
      PlateArguments::describe(schema).series(Series::usual);
      schema.option("frames", &Arguments::frames, "the last frame").range(1).free_to_change();
    }
  };

  Heat(Arguments& args, Context& context, Ex& ex) : args_(args), context_(context), ex_(ex) {}

  void start() override {
    plate_ = std::make_unique<Plate<Ex>>(args_, context_, ex_);
    frame_ = args_.resume_from ? plate_->steps / steps_per_frame : -1;
  }
  Progress step() override {
    if (frame_ >= args_.frames) return {.done = true, .fraction = 1, .metrics = plate_->metrics()};
    if (++frame_ > 0) plate_->advance(steps_per_frame);  // Frame 0 is the initial state.
    const double fraction = static_cast<double>(frame_) / args_.frames;
    return {frame_ == args_.frames, fraction, plate_->metrics(), frame_};
  }
  [[nodiscard]] double time() const override { return static_cast<double>(plate_->steps) * dt; }
  void publish() override { plate_->publish(args_, context_); }

 private:
  static constexpr int steps_per_frame = 25;
  Arguments& args_;
  Context& context_;
  Ex& ex_;
  std::unique_ptr<Plate<Ex>> plate_;
  Index frame_ = -1;  // The last that was reached.
};

void weft::define_plugin(Plugin& plugin) {
  plugin.name = "heat";
  family_operations(plugin).add<Heat>("heat", "Simulates the heating of a plate");
  family_operations(plugin).add<SteadyHeat>("steady-heat", "Finds a heated plate's steady state");
}
