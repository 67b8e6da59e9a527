#include <wavelets/decompositions/fully_separable.hpp>

#include <wavelets/arrays/slabs.hpp>

namespace weft::wavelets {

// The layout's own levels decide only the precision.
void FullySeparable::choose_defaults(TransformOptions& options, const Layout& usual,
                                     Parameters& parameters) {
  if (options.levels && !parameters.depths.empty())
    throw InputError("give --levels or --depths, not both");
  if (parameters.depths.empty()) {
    parameters.depths.resize(usual.rank());
    for (int a = 0; a < usual.rank(); ++a)
      parameters.depths[usual.place_as_given(a)] =
          usual.along(a, usual.shape(), options.levels).levels();
    if (!options.levels && usual.most_levels() > 0 && std::ranges::max(parameters.depths) == 0)
      refuse_as_too_short(usual);
  }
  options.levels = lesser(std::ranges::max(parameters.depths), usual.most_levels());
}

FullySeparable::FullySeparable(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout), depths_(parameters.depths) {
  if (std::ssize(depths_) != layout.rank()) {
    throw InputError(
        concat("--depths needs a number for each of the axes ", join(layout.axes_as_given(), ",")));
  }
  Index count = 1;
  for (const int depth : depths_) count *= depth + 1;
  if (count > most_bands) {
    throw InputError(concat("there would be ", count, " bands, and there may be up to ", most_bands,
                            "; lower --levels or --depths"));
  }
  for (int a = 0; a < layout.rank(); ++a) {
    const int most = layout.along(a, layout.shape(), 0).most_levels();
    if (depths_[layout.place_as_given(a)] <= most) continue;
    throw InputError(
        concat("axis ", layout.axes()[a], " has at most ", most, " levels; lower --depths"));
  }
  add_bands(0, layout.shape(), std::vector<std::string>(layout.rank()));
}

void FullySeparable::add_bands(int a, const Shape& shape, std::vector<std::string> names) {
  if (a == layout_.rank()) return bands_.push_back({join(names, "_"), shape, 0, !bands_.empty()});
  const Layout along = step(a, shape);
  for (const Band& band : along.bands()) {
    std::erase(names[layout_.place_as_given(a)] = band.name, '_');
    add_bands(a + 1, band.shape, names);
  }
}

void FullySeparable::split(const Execution& on, int a, const Tensor& signal, Some bands) const {
  const Layout along = step(a, whole_shape(signal));
  Cascade cascade(on.kernels, on.ranks, along, signal.dtype());
  if (a + 1 == layout_.rank()) return cascade.decompose(signal, {bands.begin(), bands.end()});
  const Pyramid parts = cascade.allocate_bands();
  cascade.decompose(signal, parts.bands);
  const std::size_t each = bands.size() / parts.bands.size();
  for (std::size_t i = 0; i < parts.bands.size(); ++i)
    split(on, a + 1, parts.bands[i], bands.subspan(i * each, each));
}

void FullySeparable::merge(const Execution& on, int a, Some bands, const Tensor& signal) const {
  const Layout along = step(a, whole_shape(signal));
  Cascade cascade(on.kernels, on.ranks, along, signal.dtype());
  if (a + 1 == layout_.rank()) return cascade.reconstruct({bands.begin(), bands.end()}, signal);
  const Pyramid parts = cascade.allocate_bands();
  const std::size_t each = bands.size() / parts.bands.size();
  for (std::size_t i = 0; i < parts.bands.size(); ++i)
    merge(on, a + 1, bands.subspan(i * each, each), parts.bands[i]);
  cascade.reconstruct(parts.bands, signal);
}

}  // namespace weft::wavelets
