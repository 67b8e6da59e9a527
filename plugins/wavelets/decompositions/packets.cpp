#include <wavelets/decompositions/packets.hpp>

#include <wavelets/arrays/statistics.hpp>

namespace weft::wavelets {
namespace {

std::vector<int> child_path(std::vector<int> path, int key) {
  path.push_back(key);
  return path;
}

/// The squares of very large or very small doubles are summed at another scale.
double scale_to_unit_energy(const Execution& on, const Tensor& signal) {
  for (const double scale : {1.0, 0x1p-600, 0x1p600}) {
    const double energy = energies(on.kernels, on.ranks, signal, {scale})[0].sum_of_squares;
    if (std::isnormal(energy)) return scale / std::sqrt(energy);
  }
  return 1;
}

}  // namespace

Packets::Parameters Packets::Parameters::from(const Options& stored) {
  return {stored_choice<Order>(stored, "order", order_names()), false,
          stored_words(stored, "nodes")};
}

Options Packets::parameters() const {
  Value::List nodes;
  for (const Subband& band : bands_) nodes.emplace_back(band.name);
  return {{"order", order_names()[static_cast<int>(parameters_.order)]}, {"nodes", nodes}};
}

void Packets::choose_defaults(TransformOptions& options, const Layout& usual,
                              const Parameters& /*parameters*/) {
  options.levels =
      options.levels.value_or(lesser(up_to_four_levels(usual), usual_splits / usual.rank()));
}

Packets::Packets(const Layout& layout, const Parameters& parameters)
    : Decomposition(layout), parameters_(parameters) {
  if (layout.levels() * layout.rank() > most_splits) {
    throw InputError(concat("packets may have up to ", 1 << most_splits, " nodes, which is ",
                            most_splits / layout.rank(), " levels here; lower --levels"));
  }
  for (int depth = 0; depth < layout.levels(); ++depth)
    steps_.push_back(layout.over(layout.shape_of(depth, 0), 1));
  set_leaves({parameters.leaves.begin(), parameters.leaves.end()});
}

// As in PyWavelets, an image's details are h, v and d, and other arrays have a letter for each
// axis.
std::string Packets::name_of(const Path& path) const {
  static const std::map<std::string, std::string> in_images{
      {"aa", "a"}, {"da", "h"}, {"ad", "v"}, {"dd", "d"}};
  std::string text = path.empty() ? "root" : "";
  for (const int key : path)
    text += layout_.rank() == 2 ? in_images.at(layout_.letters_of(key)) : layout_.letters_of(key);
  return text;
}

// Decimating a high band mirrors its spectrum, so the path is the Gray code of the frequency.
std::vector<Index> Packets::frequencies_of(const Path& path) const {
  std::vector<Index> lowest(layout_.rank());
  for (int a = 0; a < layout_.rank(); ++a) {
    Index band = 0;
    for (const int key : path)
      band = 2 * band + ((band % 2 == 1) != layout_.is_high(key, a) ? 1 : 0);
    lowest[layout_.place_as_given(a)] = band << (layout_.levels() - path.size());
  }
  return lowest;
}

void Packets::set_noise(const Path& path, const std::vector<FilteredNoise>& by_axis) {
  if (const auto leaf = band_of_.find(path); leaf != band_of_.end()) {
    for (const FilteredNoise& noise : by_axis)
      bands_[leaf->second].noise *= std::sqrt(noise.variance());
    return;
  }
  for (int key = 0; key < layout_.keys(); ++key) {
    std::vector<FilteredNoise> below;
    for (int a = 0; a < layout_.rank(); ++a) {
      const FilterBank& bank = layout_.bank(a);
      below.push_back(by_axis[a].after(layout_.is_high(key, a) ? bank.dec_hi : bank.dec_lo));
    }
    set_noise(child_path(path, key), below);
  }
}

void Packets::list_leaves(const Path& path, const Leaves& leaves, std::vector<Path>& found) const {
  if (std::ssize(path) == layout_.levels() || leaves.contains(name_of(path)))
    return found.push_back(path);
  std::map<std::string, int> keys;  // An image's order, a h v d, is that of its letters reversed.
  for (int key = 0; key < layout_.keys(); ++key) {
    std::string letters = layout_.letters_of(key);
    if (layout_.rank() == 2) std::ranges::reverse(letters);
    keys[letters] = key;
  }
  for (const auto& [letters, key] : keys) list_leaves(child_path(path, key), leaves, found);
}

void Packets::set_leaves(const Leaves& leaves) {
  std::vector<Path> paths;
  list_leaves({}, leaves, paths);
  if (parameters_.order == Order::frequency)
    std::ranges::sort(paths, {}, [&](const Path& path) { return frequencies_of(path); });
  bands_.clear();
  band_of_.clear();
  for (const Path& path : paths) {
    const int depth = static_cast<int>(path.size());
    band_of_[path] = bands_.size();
    bands_.push_back({name_of(path), layout_.shape_of(depth, 0), depth, !bands_.empty()});
  }
  set_noise({}, std::vector<FilteredNoise>(layout_.rank()));
}

Pyramid Packets::children_of(const Execution& on, const Path& path, weft_dtype dtype,
                             const Bands& bands) const {
  Pyramid children;
  for (int key = 0; key < layout_.keys(); ++key) {
    const auto leaf = bands.empty() ? band_of_.end() : band_of_.find(child_path(path, key));
    children.add(leaf != band_of_.end()
                     ? DeviceTensor{bands[leaf->second], nullptr}
                     : allocate_own_rows(on, dtype, steps_[path.size()].shape_of(1, 0)));
  }
  return children;
}

void Packets::split(const Execution& on, const Path& path, const Tensor& node,
                    const Bands& bands) const {
  if (band_of_.contains(path)) return;
  const Pyramid children = children_of(on, path, node.dtype(), bands);
  Cascade(on.kernels, on.ranks, steps_[path.size()], node.dtype()).decompose(node, children.bands);
  for (int key = 0; key < layout_.keys(); ++key)
    split(on, child_path(path, key), children.bands[key], bands);
}

void Packets::merge(const Execution& on, const Path& path, const Bands& bands,
                    const Tensor& node) const {
  if (band_of_.contains(path)) return;
  const Pyramid children = children_of(on, path, node.dtype(), bands);
  for (int key = 0; key < layout_.keys(); ++key)
    merge(on, child_path(path, key), bands, children.bands[key]);
  Cascade(on.kernels, on.ranks, steps_[path.size()], node.dtype())
      .reconstruct(children.bands, node);
}

void Packets::analyse(const Execution& on, const Tensor& signal, const Bands& bands) const {
  bands.size() > 1 ? split(on, {}, signal, bands) : copy_array(on.kernels, signal, bands[0]);
}

void Packets::synthesise(const Execution& on, const Bands& bands, const Tensor& signal) const {
  bands.size() > 1 ? merge(on, {}, bands, signal) : copy_array(on.kernels, bands[0], signal);
}

// A dry run keeps the whole tree, which takes the most memory.
void Packets::adapt_to(const Execution& on, const Tensor& signal) {
  if (!parameters_.finds_best_basis) return;
  Leaves leaves;
  find_best(on, {}, signal, scale_to_unit_energy(on, signal), leaves);
  if (!on.kernels.is_dry_run()) set_leaves(leaves);
}

double Packets::find_best(const Execution& on, const Path& path, const Tensor& node, double scale,
                          Leaves& leaves) const {
  const double own = sum_over(on.ranks, on.kernels.entropy(node, scale));
  if (std::ssize(path) == layout_.levels()) return own;
  const Pyramid children = children_of(on, path, node.dtype(), {});
  Cascade(on.kernels, on.ranks, steps_[path.size()], node.dtype()).decompose(node, children.bands);
  double below = 0;
  for (int key = 0; key < layout_.keys(); ++key)
    below += find_best(on, child_path(path, key), children.bands[key], scale, leaves);
  if (below < own - 1e-9) return below;  // The margin keeps rounding from deciding a tie.
  leaves.insert(name_of(path));
  return own;
}

}  // namespace weft::wavelets
