#include <wavelets/transforms/dwt.hpp>

#include <wavelets/arrays/alpha.hpp>
#include <wavelets/arrays/convert.hpp>
#include <wavelets/arrays/slabs.hpp>
#include <wavelets/arrays/statistics.hpp>
#include <wavelets/transforms/picture.hpp>
#include <wavelets/transforms/transform_spec.hpp>

#include <cstring>

namespace weft::wavelets {
namespace {

void check_variant(Variant variant, const Layout& layout) {
  const std::vector<int>& axes = layout.axes();
  const bool is_image = axes.size() == 2 && axes[1] == axes[0] + 1;
  if (variant != Variant::fused &&
      (!is_image || layout.bank().length() != 2 || !layout.suits_one_pass())) {
    throw InputError(concat("--variant ", variant_names()[static_cast<int>(variant)],
                            " is for haar along two neighbouring axes; leave it out"));
  }
}

/// Computes the forms of the output that are wanted.
class DwtRun {
 public:
  DwtRun(Kernels& kernels, Communicator& ranks, const Dwt::Arguments& arguments,
         const Layout& layout, weft_dtype dtype)
      : kernels_(kernels),
        ranks_(ranks),
        arguments_(arguments),
        layout_(layout),
        dtype_(dtype),
        signal_(arguments.input.tensor.as_real()),
        cascade_(kernels, ranks, layout, dtype, arguments.variant, arguments.is_adjoint) {}

  /// If `hides_transparent`, the picture is drawn from a transform of its own.
  Dwt::Outputs run(bool hides_transparent) {
    const bool draws = arguments_.picture.is_wanted && !hides_transparent;
    Dwt::Outputs outputs = ranks_.ranks() == 1 ? on_one_rank(draws) : on_several_ranks(draws);
    if (hides_transparent) outputs.picture = draw_without_transparent_pixels();
    return outputs;
  }

 private:
  /// The bands are views of the packed array, so that every form costs the same.
  Dwt::Outputs on_one_rank(bool draws) {
    const DeviceTensor packed = kernels_.allocate(Storage::output, dtype_, layout_.packed_shape());
    decompose(signal_, layout_.unpack(packed.view));
    for (const Tensor& gap : layout_.gaps(packed.view)) kernels_.clear(gap);

    const DeviceTensor on_device{packed.view.on(kernels_.device()), packed.storage};
    const DeviceTensor on_host = draws || needs_host() ? kernels_.to_host(packed) : DeviceTensor();
    check_approximation(layout_.unpack(on_host.view ? on_host.view : on_device.view)[0]);

    const auto array_for = [&](const Data& form) {
      return kernels_.leaves_on_device(form) ? on_device : on_host;
    };
    Dwt::Outputs outputs;
    outputs.packed = array_for(arguments_.packed);
    if (const DeviceTensor array = array_for(arguments_.output); array.view)
      outputs.pyramid = {layout_.unpack(array.view), {array}};
    if (draws) outputs.picture = draw(layout_.unpack(on_host.view));
    return outputs;
  }

  /// Whether the coefficients must come to the host.
  [[nodiscard]] bool needs_host() const {
    const bool bands_stay = kernels_.leaves_on_device(arguments_.output);
    const bool packed_stays = kernels_.leaves_on_device(arguments_.packed);
    return (!bands_stay && (arguments_.output.is_wanted || !packed_stays)) ||
           (!packed_stays && arguments_.packed.is_wanted);
  }

  Dwt::Outputs on_several_ranks(bool draws) {
    const bool returns_bands = arguments_.output.is_wanted;
    const Pyramid own = cascade_.allocate_bands(returns_bands ? Storage::output : Storage::scratch);
    decompose(signal_, own.bands);
    check_approximation(kernels_.to_host(own.storage[0]).view);

    Dwt::Outputs outputs;
    if (returns_bands) outputs.pyramid = to_host(own);
    if (arguments_.packed.is_wanted) outputs.packed = pack_own_rows(own);
    if (draws) outputs.picture = draw(gather_on_first_rank(own).bands);
    return outputs;
  }

  void decompose(const Tensor& whole_signal, const Bands& bands) {
    cascade_.decompose(cascade_.load_signal(whole_signal).view, bands);
  }

  void check_approximation(const Tensor& approximation) const {
    if (signal_.dtype().code == WEFT_FLOAT && layout_.levels() > 0 && !arguments_.spreads_nans)
      refuse_non_finite(kernels_, ranks_, approximation);
  }

  [[nodiscard]] Pyramid to_host(const Pyramid& own) const {
    Pyramid on_host;
    for (const DeviceTensor& band : own.storage) on_host.add(kernels_.to_host(band));
    return on_host;
  }

  /// Those of `rows` that band i has, from all ranks, in host memory.
  [[nodiscard]] DeviceTensor fetch(const Pyramid& own, std::size_t i, Interval rows) const {
    const Interval present = rows & Interval{0, layout_.bands()[i].shape[0]};
    return kernels_.to_host(
        fetch_rows(kernels_, ranks_, own.bands[i], present.empty() ? Interval{} : present));
  }

  /// This rank's rows of the packed array.
  [[nodiscard]] DeviceTensor pack_own_rows(const Pyramid& own) const {
    const Interval rows = own_rows(ranks_, layout_.packed_shape()[0]);
    DeviceTensor slab =
        allocate_rows(kernels_, Storage::host_output, dtype_, layout_.packed_shape(), rows);
    if (!kernels_.is_dry_run()) std::memset(slab.view.bytes(), 0, slab.storage->size());
    for (std::size_t i = 0; i < own.bands.size(); ++i) {
      const Band& band = layout_.bands()[i];
      const DeviceTensor part = fetch(own, i, rows.shifted(-band.corner[0]));
      Tensor place = slab.view.rows(rows_in(part.view).begin + band.corner[0] - rows.begin,
                                    part.view.shape(0));
      for (int axis = 1; axis < place.ndim(); ++axis) {
        place = place.slice(axis, band.corner[axis], band.shape[axis]);
      }
      convert(kernels_, part.view, place);
    }
    return slab;
  }

  /// Whole bands on rank 0, and empty ones on the others, in host memory.
  [[nodiscard]] Pyramid gather_on_first_rank(const Pyramid& own) const {
    if (ranks_.ranks() == 1) return to_host(own);
    Pyramid whole;
    for (std::size_t i = 0; i < own.bands.size(); ++i) {
      whole.add(fetch(own, i, {0, ranks_.rank() == 0 ? layout_.bands()[i].shape[0] : 0}));
    }
    return whole;
  }

  /// Rank 0 returns the whole picture, and the others return none of its rows.
  [[nodiscard]] DeviceTensor draw(const Bands& whole) const {
    const Shape shape = picture_shape(layout_);
    const bool is_first = ranks_.rank() == 0;
    DeviceTensor picture = allocate_rows(kernels_, Storage::host_output, dtype_of<std::uint8_t>(),
                                         shape, {is_first ? 0 : shape[0], shape[0]});
    if (is_first && !kernels_.is_dry_run()) {
      std::memset(picture.view.bytes(), 0, picture.storage->size());
      draw_pyramid(layout_, whole, picture.view);
    }
    return picture;
  }

  /// The picture has no alpha, and must not show the colours of transparent pixels.
  DeviceTensor draw_without_transparent_pixels() {
    const Pyramid own = cascade_.allocate_bands();
    decompose(with_transparent_pixels_black(kernels_, signal_).view, own.bands);
    return draw(gather_on_first_rank(own).bands);
  }

  Kernels& kernels_;
  Communicator& ranks_;
  const Dwt::Arguments& arguments_;
  const Layout& layout_;
  weft_dtype dtype_;
  Tensor signal_;
  Cascade cascade_;
};

}  // namespace

void Dwt::Arguments::describe(Schema<Arguments>& schema) {
  schema.input("input", &Arguments::input, PortKind::array, "a signal, an image or a volume")
      .flag('i')
      .also_on_device();
  schema
      .output("output", &Arguments::output, PortKind::arrays, "the bands, with all that idwt needs")
      .flag('o')
      .also_on_device();
  schema
      .output("packed", &Arguments::packed, PortKind::array,
              "one array, as pywt.coeffs_to_array makes it")
      .form_of("output")
      .also_on_device();
  schema
      .output("picture", &Arguments::picture, PortKind::image,
              "the pyramid, each band scaled to be seen")
      .form_of("output");
  declare(schema, "as many as the wavelet has room for");
  declare_wavelets(schema);
  declare_modes(schema);
  schema.option("adjoint", &Arguments::is_adjoint, "instead, apply the transpose of idwt's matrix");
  schema
      .option("variant", &Arguments::variant,
              "the kernels; all but fused are for 2-D Haar, to compare with")
      .choices(variant_names());
  schema.option("spread-nans", &Arguments::spreads_nans, help_for_spread_nans);
}

Dwt::Dwt(Arguments& arguments, Context& context, Kernels& kernels)
    : arguments_(arguments), context_(context), kernels_(kernels) {
  (void)arguments.bank();  // A misspelt name is refused before any file is read.
}

std::vector<Metric> Dwt::apply() {
  outputs_ = {};  // The host can then reuse their memory.
  Tensor& input = arguments_.input.tensor;
  DeviceTensor downloaded;  // The host finds a picture's transparent pixels.
  if (arguments_.picture.is_wanted && alpha_of(input, arguments_.input.attributes)) {
    downloaded = readable_on_host(kernels_, input);
    input = downloaded.view;
  }
  Communicator& ranks = context_.communicator();
  const Layout given = arguments_.layout_for(arguments_.input);
  const weft_dtype dtype = arguments_.dtype_for(kernels_, ranks, given, arguments_.input);
  check_options(given);
  const Layout layout = given.in_real_numbers(input.is_complex());
  if (layout.bank().is_integer()) require_integers(kernels_, own_part(ranks, input));
  const bool hides_transparent =
      arguments_.picture.is_wanted &&
      has_transparent_pixels(alpha_of(input, arguments_.input.attributes));
  const auto transform = [&](Kernels& kernels) {
    return DwtRun(kernels, ranks, arguments_, layout, dtype).run(hides_transparent);
  };
  kernels_.reserve_for(
      memory_key(layout, dtype, {input},
                 {arguments_.output.is_wanted, arguments_.packed.is_wanted,
                  arguments_.picture.is_wanted, hides_transparent,
                  arguments_.output.stays_on_device, arguments_.packed.stays_on_device}),
      transform);
  outputs_ = transform(kernels_);

  set_ports(given);
  return kernels_.metrics({{"levels", static_cast<double>(layout.levels())}});
}

void Dwt::check_options(const Layout& layout) const {
  check_variant(arguments_.variant, layout);
  kernels_.require_variant(arguments_.variant);
  const bool is_complex = arguments_.input.tensor.is_complex();
  if (is_complex) refuse_int53(layout, "complex numbers");
  if (arguments_.is_adjoint) refuse_int53(layout, "--adjoint");
  if (arguments_.picture.is_wanted && is_complex)
    throw InputError("complex bands make no picture; write them to .npz or .npy");
  if (arguments_.picture.is_wanted) check_drawable(layout);
  if (!arguments_.levels && layout.levels() == 0 && layout.most_levels() > 0)
    refuse_as_too_short(layout);
}

void Dwt::set_ports(const Layout& layout) {
  const auto in_input_kind = [&](const Tensor& array) {
    return array && arguments_.input.tensor.is_complex() ? array.as_complex() : array;
  };
  arguments_.packed.tensor = in_input_kind(outputs_.packed.view);
  arguments_.picture.tensor = outputs_.picture.view;
  arguments_.output.arrays.clear();
  for (std::size_t i = 0; const Tensor& band : outputs_.pyramid.bands)
    arguments_.output.arrays.emplace_back(layout.bands()[i++].name, in_input_kind(band));
  const Options source = attributes_of(arguments_.input);
  arguments_.output.attributes = TransformSpec{"dwt", layout, source}.to_attributes();
  // A file of one array can keep the source's header, but its numbers are no longer integers.
  Options& packed = arguments_.packed.attributes = without(source, "integers");
  for (const auto& item : arguments_.output.attributes) packed.push_back(item);
}

const void* Dwt::extension(const char* name) {
  const bool has_it = std::string_view(name) == WEFT_EXTENSION_WAVELETS && kernels_.is_host();
  return has_it ? &direct_.table() : nullptr;
}

}  // namespace weft::wavelets
