#include <poisson/arguments.hpp>

#include <algorithm>

namespace weft::poisson {
namespace {

template <class A>
void declare(Schema<A>& schema) {
  using TensorPort = Tensor A::*;
  using DataPort = Data A::*;
  schema
      .input("source", TensorPort{&A::source}, PortKind::image,
             "the image that the patch comes from")
      .flag('s')
      .also_on_device();
  schema
      .input("mask", TensorPort{&A::mask}, PortKind::mask,
             "selects the patch; without it, the source's alpha does, or else all of the source")
      .flag('m')
      .optional();
  schema
      .input("target", DataPort{&A::target}, PortKind::image, "the image that the patch goes into")
      .flag('t')
      .also_on_device();
  schema
      .output("output", DataPort{&A::output}, PortKind::image,
              "the target with the patch blended in")
      .flag('o')
      .also_on_device();

  schema.option("from", &A::from,
                "X,Y of the mask's top-left pixel in the source; 0,0 if they are of one size");
  schema.option("at", &A::at, "X,Y of the mask's top-left pixel in the target");
  schema.option("select", &A::select, "the part of the mask that is the patch")
      .choices({"auto", "light", "dark", "nonzero", "alpha"});
  schema.option("fill-overhang", &A::fills_overhang,
                "fill in smoothly what the mask selects beyond the source's edge");
  schema.option("luma", &A::takes_luma, "reduce a colour source to its luma for a grey target");
  schema
      .option("gradient", &A::gradient,
              "the gradient to follow: the source's, the average of both, or the stronger")
      .flag('g')
      .choices({"src", "avg", "max"});
  schema
      .option("method", &A::method,
              "multigrid is exact and stops by itself; equ sweeps a list of the unknowns, and "
              "grid the rectangle around them")
      .choices({"multigrid", "equ", "grid"});
  schema
      .option("iterations", &A::iterations,
              "stop equ or grid after this many sweeps, and not at the solution")
      .flag('n')
      .range(0);
  schema
      .option("sweep", &A::sweep,
              "the order of a sweep; red-black for equ and jacobi for grid if not given")
      .choices({"jacobi", "red-black"});
  schema.option("grid-x", &A::grid_x, "rows in a tile of grid; 0 lets the backend choose").range(0);
  schema.option("grid-y", &A::grid_y, "columns in a tile of grid; 0 lets the backend choose")
      .range(0);
  schema
      .option("residual-interval", &A::residual_interval,
              "sweeps between measurements of the residual; 0 for only the last")
      .range(0);
  schema
      .option("mpi-sync-interval", &A::sync_interval,
              "the most sweeps between exchanges among ranks; it changes only the speed")
      .range(1);
}

}  // namespace

void Arguments::describe(Schema<Arguments>& schema) { declare(schema); }

void DropInArguments::describe(Schema<DropInArguments>& schema) {
  using Port = Tensor DropInArguments::*;
  declare(schema);
  schema
      .input("weights", Port{&Arguments::weights}, PortKind::image,
             "the source's share of the gradient at each pixel; max then mixes as OpenCV does")
      .optional();
  schema
      .input("until", Port{&Arguments::until}, PortKind::array,
             "the sweep at which to measure the residual next; the host may raise it between steps")
      .optional();
}

void Arguments::check_drop_in_inputs() const {
  if (until && (!until.holds<Index>() || until.size() != 1))
    throw InputError("the input 'until' must be one int64");
  if (!weights) return;
  const Tensor& pixels = target.tensor;
  const auto fits = [&](const Tensor& picture, Index most_channels) {
    return picture.holds<std::uint8_t>() && picture.shape(0) == pixels.shape(0) &&
           picture.shape(1) == pixels.shape(1) && picture.shape(2) % 2 == 1 &&
           picture.shape(2) <= most_channels;
  };
  if (!fits(pixels, 3) || !fits(source, pixels.shape(2)) || !fits(weights, 1) ||
      at != std::array{0, 0} || from) {
    throw InputError(
        "with weights, the pictures must be uint8 without alpha, and lie on each other");
  }
}

void Arguments::check() const {
  if (method != Method::multigrid) return;
  const auto refuse = [](bool is_given, const char* flag) {
    if (!is_given) return;
    throw InputError(concat(
        flag,
        " is for sweeps, and multigrid does none; leave it out, or give --method equ or grid"));
  };
  refuse(iterations.has_value(), "-n");
  refuse(sweep.has_value(), "--sweep");
  refuse(residual_interval > 0, "--residual-interval");
}

// The rates are for one channel, from docs/benchmarks.md. The patch is taken to fill its picture.
double Arguments::core_seconds() const {
  const auto pixels_in = [](const Tensor& picture) {
    return static_cast<double>(picture.size() > 0 ? picture.shape(0) * picture.shape(1) : 0);
  };
  const double pixels = std::min(pixels_in(mask ? mask : source), pixels_in(target.tensor));
  const double unknowns = pixels * (target.tensor.shape(2) < 3 ? 1 : 3);
  if (method == Method::multigrid) return 55e-9 * unknowns;
  const double sweeps = iterations ? *iterations : pixels;  // Convergence takes about that many.
  return (method == Method::equ ? 0.9e-9 : 0.27e-9) * sweeps * unknowns;
}

}  // namespace weft::poisson
