#include <wavelets/transforms/dwt.hpp>

#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/denoise/holes.hpp>
#include <wavelets/transforms/picture.hpp>
#include <wavelets/transforms/recipe.hpp>

#include <algorithm>

namespace weft::wavelets {
namespace {

void check_variant(Variant variant, const Layout& layout) {
  const std::vector<int>& axes = layout.axes();
  const bool is_image = axes.size() == 2 && axes[1] == axes[0] + 1;
  if (variant != Variant::fused && (!is_image || layout.bank().length() != 2)) {
    throw InputError(concat("--variant ", variant_names()[static_cast<int>(variant)],
                            " is for haar along two neighbouring axes; leave it out"));
  }
}

}  // namespace

void Dwt::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::array, "a signal, an image or a volume")
      .flag('i');
  schema
      .output("output", &Arguments::output, PortKind::arrays, "the bands, with all that idwt needs")
      .flag('o');
  schema
      .output("packed", &Arguments::packed, PortKind::array,
              "one array, as pywt.coeffs_to_array makes it")
      .form_of("output");
  schema
      .output("picture", &Arguments::picture, PortKind::image,
              "the pyramid, each band scaled to be seen")
      .form_of("output");
  declare(schema, "as many as the wavelet has room for");
  schema
      .option("variant", &Arguments::variant,
              "the kernels; all but fused are for 2-D Haar, to compare with")
      .choices(variant_names());
  schema.option("spread-nans", &Arguments::spreads_nans,
                "take NaNs and infinities, and let each spread as far as the filters reach");
}

Dwt::Dwt(Arguments& arguments, Context& context, Engine& engine)
    : arguments_(arguments), context_(context), engine_(engine) {
  (void)arguments.bank();  // A misspelt name is refused before any file is read.
}

std::vector<Metric> Dwt::apply() {
  kept_.clear();
  engine_.transfer_seconds = 0;
  const Tensor& input = arguments_.input.tensor;
  const Layout layout = arguments_.layout_for(arguments_.input);
  const weft_dtype dtype = choose_dtype(layout);
  check_variant(arguments_.variant, layout);
  if (arguments_.picture.is_wanted) check_drawable(layout);
  if (!arguments_.levels && layout.levels() == 0 && layout.most_levels() > 0) {
    throw InputError(concat(join(layout.shape(), "x"), " is too short for a level of ",
                            layout.bank().name,
                            " that is clear of the ends; give --levels, or a shorter --wavelet"));
  }

  Communicator& ranks = context_.communicator();
  const Interval rows = own_rows(ranks, input.shape(0));
  if (layout.bank().is_integer()) require_integers(input.rows(rows.begin, rows.size()));
  const bool copies_input = !engine_.is_host() || !input.is_dense();
  const double arrays = (ranks.ranks() > 1 ? 2 : 1) + (copies_input ? 1 : 0);
  Cascade cascade(engine_, ranks, layout, dtype, arrays, arguments_.variant);
  bool draws = arguments_.picture.is_wanted;
  if (draws && has_erased_pixels(alpha_of(input, arguments_.input.attributes))) {
    // The picture has no alpha, and must not show what was erased.
    decompose(cascade, layout, dtype, with_erased_pixels_black(engine_, input).view, true);
    kept_.clear();
    draws = false;
  }
  decompose(cascade, layout, dtype, input, draws);

  const Options source = attributes_of(arguments_.input);
  arguments_.output.attributes = Recipe{layout, source}.to_attributes();
  // A file of one array can keep the source's header, but its numbers are no longer integers.
  Options& packed = arguments_.packed.attributes = without(source, "integers");
  for (const auto& item : arguments_.output.attributes) packed.push_back(item);
  return engine_.metrics({{"levels", static_cast<double>(layout.levels())}});
}

weft_dtype Dwt::choose_dtype(const Layout& layout) const {
  const Tensor& input = arguments_.input.tensor;
  const auto is_exact_up_to = [&](double largest) {
    return gives_back_integers(layout, largest, std::numeric_limits<double>::digits);
  };
  const bool has_wide_integers = input.dtype().code != WEFT_FLOAT && input.dtype().bits > 16;
  if (has_wide_integers && arguments_.precision == Precision::automatic &&
      !layout.bank().is_integer() && !is_exact_up_to(full_scale(input.dtype()))) {
    const Interval rows = own_rows(context_.communicator(), input.shape(0));
    const Extremes range =
        sum_over(context_.communicator(), extremes_of(input.rows(rows.begin, rows.size())));
    if (!is_exact_up_to(greater(-range.least, range.most))) {
      throw InputError(concat(
          "the input has integers too large for ", layout.levels(), " levels of ",
          layout.bank().name,
          " to give back exactly; lower --levels, or give --precision float64 to accept rounding"));
    }
  }
  // Floats may stand for integers, as those of a FITS file with blank pixels do.
  return arguments_.dtype_for(layout,
                              input.holds<float>() ? meant_type(arguments_.input) : input.dtype());
}

void Dwt::decompose(Cascade& cascade, const Layout& layout, weft_dtype dtype, const Tensor& signal,
                    bool draws) {
  arguments_.output.arrays.clear();
  if (context_.communicator().ranks() == 1) {
    decompose_alone(cascade, layout, dtype, signal, draws);
  } else {
    decompose_among_ranks(cascade, layout, dtype, signal, draws);
  }
}

// The bands are views of the packed array, so that every form costs the same.
void Dwt::decompose_alone(Cascade& cascade, const Layout& layout, weft_dtype dtype,
                          const Tensor& signal, bool draws) {
  const Tensor packed = keep(engine_.allocate(dtype, layout.packed_shape()));
  cascade.decompose(cascade.load_signal(signal).view, layout.unpack(packed));
  for (const Tensor& gap : layout.gaps(packed)) engine_.clear(gap);

  arguments_.packed.tensor = keep(unload(engine_, {packed, nullptr}));
  const Bands bands = layout.unpack(arguments_.packed.tensor);
  refuse_holes(layout, bands[0]);
  for (std::size_t i = 0; i < bands.size(); ++i) {
    arguments_.output.arrays.emplace_back(layout.bands()[i].name, bands[i]);
  }
  if (draws) draw(layout, bands);
}

void Dwt::decompose_among_ranks(Cascade& cascade, const Layout& layout, weft_dtype dtype,
                                const Tensor& signal, bool draws) {
  Communicator& ranks = context_.communicator();
  const Pyramid pyramid = cascade.allocate_bands();
  cascade.decompose(cascade.load_signal(signal).view, pyramid.bands);

  refuse_holes(layout, unload(engine_, pyramid.storage[0]).view);

  const auto fetch = [&](std::size_t i, Interval rows) {
    const Interval present = rows & Interval{0, layout.bands()[i].shape[0]};
    return unload(engine_, fetch_rows(engine_, ranks, pyramid.bands[i],
                                      present.empty() ? Interval{} : present));
  };
  for (std::size_t i = 0; i < pyramid.bands.size() && arguments_.output.is_wanted; ++i) {
    arguments_.output.arrays.emplace_back(layout.bands()[i].name,
                                          keep(unload(engine_, pyramid.storage[i])));
  }
  if (arguments_.packed.is_wanted) {
    const Interval rows = own_rows(ranks, layout.packed_shape()[0]);
    const Tensor slab =
        keep(allocate_rows(engine_.host_arena(), dtype, layout.packed_shape(), rows));
    std::memset(slab.bytes(), 0, rows.size() * slab.row_bytes());
    for (std::size_t i = 0; i < pyramid.bands.size(); ++i) {
      const Band& band = layout.bands()[i];
      const DeviceTensor part = fetch(i, rows.shifted(-band.corner[0]));
      Tensor place =
          slab.rows(rows_in(part.view).begin + band.corner[0] - rows.begin, part.view.shape(0));
      for (int axis = 1; axis < slab.ndim(); ++axis)
        place = place.slice(axis, band.corner[axis], band.shape[axis]);
      convert(engine_, part.view, place);
    }
    arguments_.packed.tensor = slab;
  }
  if (draws) {
    Pyramid whole;
    for (std::size_t i = 0; i < pyramid.bands.size(); ++i) {
      whole.add(fetch(i, {0, ranks.rank() == 0 ? layout.bands()[i].shape[0] : 0}));
    }
    draw(layout, whole.bands);
  }
}

// Every hole reaches the approximation, which after a few levels is next to nothing to look
// through.
void Dwt::refuse_holes(const Layout& layout, const Tensor& approximation) const {
  const bool holds_floats = arguments_.input.tensor.dtype().code == WEFT_FLOAT;
  if (!holds_floats || layout.levels() == 0 || arguments_.spreads_nans) return;
  if (on_any_rank(context_.communicator(), !is_all_finite(engine_, approximation))) {
    throw InputError(
        "the input has NaNs, infinities or numbers that overflow, and each would wipe out the "
        "samples around it; fill them first, or give --spread-nans");
  }
}

void Dwt::draw(const Layout& layout, const Bands& parts) {
  const Shape shape = picture_shape(layout);
  const bool draws = context_.communicator().rank() == 0;
  pixels_.assign(draws ? volume(shape) : 0, 0);
  const Tensor picture(pixels_.data(), shape);
  if (draws) draw_pyramid(layout, parts, picture);
  arguments_.picture.tensor = draws ? picture : picture.rows(shape[0], 0);
}

}  // namespace weft::wavelets
