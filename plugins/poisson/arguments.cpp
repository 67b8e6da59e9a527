#include <poisson/arguments.hpp>

#include <poisson/edits/warp.hpp>

#include <algorithm>

namespace weft::poisson {
namespace {

template <class A>
void declare_output(Schema<A>& schema, const char* help) {
  schema.output("output", &A::output, PortKind::image, help).flag('o').also_on_device();
}

template <class A>
void declare_track(Schema<A>& schema) {
  schema
      .input("track", &A::track, PortKind::curves,
             "moves the mask in a clip: a CSV file with the columns x and y, and optionally frame")
      .optional();
}

template <class A>
void declare_select(Schema<A>& schema) {
  schema.option("select", &A::select, "the part of the mask that is the patch")
      .choices({"auto", "light", "dark", "nonzero", "alpha"});
}

template <class A>
void declare_selection(Schema<A>& schema) {
  declare_select(schema);
  schema.option("matte", &A::is_matte, "take a soft mask or alpha as the edit's opacity");
  schema.option("feather", &A::feather, "fade the edit in over so many pixels inside the mask")
      .range(0, 1e4);
}

template <class A>
void declare_linear(Schema<A>& schema) {
  schema.option("linear", &A::is_linear, "work in linear light, and not on sRGB's stored values");
}

template <class A>
void declare_steady(Schema<A>& schema) {
  schema.option("steady", &A::is_steady, "damp the patch's flicker between the frames of a clip");
}

template <class A>
void declare_picture(Schema<A>& schema) {
  schema.input("input", &A::target, PortKind::image, "the image to edit")
      .flag('i')
      .also_on_device();
}

/// For an edit of the part of one picture that a mask selects.
template <class A>
void declare_local_edit(Schema<A>& schema, bool needs_mask) {
  declare_picture(schema);
  PortDetails mask = schema.input(
      "mask", &A::mask, PortKind::mask,
      needs_mask ? "selects the part to edit" : "selects the part to edit; without it, all");
  mask.flag('m');
  if (!needs_mask) mask.optional();
  declare_track(schema);
  declare_output(schema, "the edited image");
  schema.option("at", &A::mask_at,
                "X,Y of the mask's top-left pixel in the image; 0,0 if they are of one size");
  declare_selection(schema);
}

template <class A>
void declare_gains(Schema<A>& schema) {
  schema.option("gains", &A::gains, "R,G,B: what each channel's gradients are multiplied by")
      .range(-100, 100);
}

template <class A>
void declare_thresholds(Schema<A>& schema) {
  schema
      .option("thresholds", &A::thresholds,
              "LOW,HIGH of Canny's edge detector, for a white of 255; higher ones keep fewer edges")
      .range(0);
}

template <class A>
void declare_blend(Schema<A>& schema) {
  schema.input("source", &A::source, PortKind::image, "the image that the patch comes from")
      .flag('s')
      .also_on_device();
  schema
      .input("mask", &A::mask, PortKind::mask,
             "selects the patch; without it, the source's alpha does, or else all of the source")
      .flag('m')
      .optional();
  schema.input("target", &A::target, PortKind::image, "the image that the patch goes into")
      .flag('t')
      .also_on_device();
  declare_track(schema);
  declare_output(schema, "the target with the patch blended in");

  schema.option("from", &A::from,
                "X,Y of the mask's top-left pixel in the source; 0,0 if they are of one size");
  schema.option("at", &A::at, "X,Y of the mask's top-left pixel in the target");
  schema.option("scale", &A::scale, "resizes the patch about its centre")
      .range(least_scale, 1 / least_scale);
  schema.option("rotate", &A::rotate, "turns the patch about its centre, in degrees anticlockwise")
      .range(-most_degrees, most_degrees);
  schema.option("flip", &A::flip, "mirrors the patch, before it is turned")
      .choices({"none", "horizontal", "vertical", "both"});
  declare_selection(schema);
  schema.option("fill-overhang", &A::fills_overhang,
                "fill in smoothly what the mask selects beyond the source's edge");
  schema.option("luma", &A::takes_luma, "reduce a colour source to its luma for a grey target");
  schema
      .option("gradient", &A::gradient,
              "the gradient to follow: the source's, the average of both, or the stronger")
      .flag('g')
      .choices({"src", "avg", "max"});
  schema
      .option("keep-colours", &A::keep_colours,
              "how much of its own colour the patch keeps; at 1, only its edge adapts")
      .range(0, 1);
  schema.option("monochrome", &A::is_monochrome,
                "take only the source's light and shade, and the colours from the target");
  declare_linear(schema);
  declare_steady(schema);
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

template <Edit own>
void ArgumentsOf<own>::describe(Schema<ArgumentsOf>& schema) {
  using A = Arguments;
  if constexpr (own == Edit::blend) {
    declare_blend(schema);
  } else if constexpr (own == Edit::fill) {
    declare_local_edit(schema, true);
    declare_linear(schema);
    declare_steady(schema);
  } else if constexpr (own == Edit::recolour) {
    declare_local_edit(schema, false);
    declare_gains(schema);
    declare_linear(schema);
  } else if constexpr (own == Edit::relight) {
    declare_local_edit(schema, false);
    schema
        .option("alpha", &A::alpha,
                "gradients below this share of the mean grow, and those above it shrink")
        .range(1e-3, 10);
    schema.option("beta", &A::beta, "how strongly they do; 0 changes nothing").range(0, 1);
    schema.laws.tolerate(Law::backends, 1e-6);  // A GPU has another exp().
  } else if constexpr (own == Edit::flatten) {
    declare_local_edit(schema, false);
    declare_thresholds(schema);
  } else if constexpr (own == Edit::tile) {
    declare_picture(schema);
    declare_output(schema, "the image with opposite edges that match");
  } else {
    const auto optional_array = [&](const char* name, auto member, const char* help) {
      return schema.input(name, member, PortKind::array, help).optional();
    };
    optional_array("dx", &A::dx, "the rise from each pixel to the next on its right");
    optional_array("dy", &A::dy, "the rise from each pixel to the next below it");
    optional_array("laplacian", &A::laplacian,
                   "in place of dx and dy: the sum of the rises to a pixel's four neighbours");
    schema.input("mask", &A::mask, PortKind::mask, "selects the unknown pixels; without it, all")
        .flag('m')
        .optional();
    optional_array("target", &A::target,
                   "the values outside the mask; without it, the boundary is free and the mean 0")
        .flag('t');
    schema.output("output", &A::output, PortKind::array, "the array that fits the field best")
        .flag('o');
    declare_select(schema);
    schema.option("centred", &A::is_centred,
                  "dx and dy are slopes at the pixels' centres, as from normals");
  }
}

template struct ArgumentsOf<Edit::blend>;
template struct ArgumentsOf<Edit::fill>;
template struct ArgumentsOf<Edit::recolour>;
template struct ArgumentsOf<Edit::relight>;
template struct ArgumentsOf<Edit::flatten>;
template struct ArgumentsOf<Edit::tile>;
template struct ArgumentsOf<Edit::integrate>;

void DropInArguments::describe(Schema<DropInArguments>& schema) {
  declare_blend(schema);
  schema
      .input("weights", &Arguments::weights, PortKind::image,
             "the source's share of the gradient at each pixel; the edits then follow OpenCV")
      .optional();
  schema
      .input("until", &Arguments::until, PortKind::array,
             "the sweep at which to measure the residual next; the host may raise it between steps")
      .optional();
  schema.option("edit", &Arguments::edit, "OpenCV's edit, with weights")
      .choices({"blend", "recolour", "relight", "flatten"});
  declare_gains(schema);
  schema.option("alpha", &Arguments::alpha, "of illuminationChange").range(0, 1e6);
  schema.option("beta", &Arguments::beta, "of illuminationChange").range(-4, 4);
  declare_thresholds(schema);
  schema.option("aperture", &Arguments::aperture, "of Sobel's kernel: 3, 5 or 7").range(3, 7);
}

bool is_frame(const Data& input) { return find_item<Index>(input.attributes, "frame") != nullptr; }

std::optional<Index> Arguments::frame() const {
  for (const Data* input : {&target, &source, &mask}) {
    if (const auto* number = find_item<Index>(input->attributes, "frame")) return *number;
  }
  return std::nullopt;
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
  if (!fits(pixels, 3) || !fits(source.tensor, pixels.shape(2)) || !fits(weights, 1) ||
      at != std::array{0, 0} || from || track || scale != 1 || rotate != 0) {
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
  double pixels = pixels_in(target ? target.tensor : (dx ? dx : laplacian));
  if (mask || source)
    pixels = std::min(pixels, scale * scale * pixels_in(mask ? mask.tensor : source.tensor));
  const double unknowns = pixels * (target.tensor.shape(2) < 3 ? 1 : 3);
  if (method == Method::multigrid) return 55e-9 * unknowns;
  const double sweeps = iterations ? *iterations : pixels;  // Convergence takes about that many.
  return (method == Method::equ ? 0.9e-9 : 0.27e-9) * sweeps * unknowns;
}

}  // namespace weft::poisson
