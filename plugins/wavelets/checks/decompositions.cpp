#include "wavelets/checks/decompositions.hpp"

#include <algorithm>
#include <cmath>

#include "wavelets/checks/lines.hpp"

namespace weft::oracle {
namespace {

using test::Array;
using test::Arrays;
using Keys = std::vector<std::string>;

/// The low or the high half of one level, along the wavelet's one axis. `shape` is that of the
/// level's signal.
using HalfLevel = std::function<Array(const Array&, const Wavelet&, bool is_high, int level,
                                      const test::Shape& shape)>;

Wavelet wavelet_along(const Separable& how, std::size_t a, int levels = 1) {
  Wavelet wavelet = how.wavelets[a % how.wavelets.size()];
  wavelet.axes = {how.axes[a]};
  wavelet.levels = levels;
  return wavelet;
}

Options options_of(const Separable& how, bool has_modes) {
  Options options{{"axes", join(how.axes, ",")}, {"levels", how.levels}};
  if (how.wavelets.size() == 1) {
    for (const auto& option : how.wavelets[0].options()) {
      if (option.first != "axes" && option.first != "levels" &&
          (has_modes || option.first != "mode"))
        options.push_back(option);
    }
    return options;
  }
  Keys names;
  Keys modes;
  for (const Wavelet& wavelet : how.wavelets) {
    names.push_back(wavelet.name);
    modes.push_back(wavelet.mode);
  }
  options.emplace_back("wavelets", join(names, ","));
  if (has_modes) options.emplace_back("modes", join(modes, ","));
  return options;
}

/// Such as aa, da, ad and dd.
Keys keys_of(const Separable& how) {
  Keys keys(1U << how.axes.size());
  for (std::size_t key = 0; key < keys.size(); ++key) {
    for (std::size_t a = 0; a < how.axes.size(); ++a) keys[key] += "ad"[key >> a & 1U];
  }
  return keys;
}

Array through(Array x, const Separable& how, const std::string& key, const HalfLevel& half,
              int level = 1, const test::Shape& shape = {}) {
  for (std::size_t a = 0; a < key.size(); ++a)
    x = half(x, wavelet_along(how, a), key[a] == 'd', level, shape);
  return x;
}

Array halved(const Array& x, const Wavelet& wavelet, bool is_high, int /*level*/,
             const test::Shape& /*shape*/) {
  return decompose(x, wavelet).at(is_high ? "d_1" : "a_1");
}

Array doubled(const Array& band, const Wavelet& wavelet, bool is_high, int /*level*/,
              const test::Shape& shape) {
  return reconstruct(
      {{is_high ? "d_1" : "a_1", band}, {is_high ? "a_1" : "d_1", Array(band.shape)}}, wavelet,
      shape);
}

/// Splits the approximation again and again. The levels are counted from start + 1.
Decomposition pyramid(const Separable& how, const HalfLevel& down, const HalfLevel& up, int start,
                      bool trims) {
  const Keys keys = keys_of(how);
  const int last = start + how.levels;
  Decomposition transform{.operation = "", .options = {}, .analyse = {}, .synthesise = {}};
  transform.inverse_options = {{"inexact", true}};
  transform.analyse = [=](Array x) {
    Arrays bands;
    for (int level = start + 1; level <= last; ++level) {
      for (const std::string& key : keys)
        bands[concat(key, '_', level)] = through(x, how, key, down, level);
      x = bands[concat(keys[0], '_', level)];
      if (trims && level < last) bands.erase(concat(keys[0], '_', level));
    }
    return bands;
  };
  transform.synthesise = [=](Arrays bands, const test::Shape& shape) {
    for (int level = last; level > start; --level) {
      Array sum(level > start + 1 ? bands.at(concat(keys[1], '_', level - 1)).shape : shape);
      for (const std::string& key : keys)
        sum = plus(sum, through(bands.at(concat(key, '_', level)), how, key, up, level, sum.shape));
      bands[concat(keys[0], '_', level - 1)] = sum;
    }
    return bands.at(concat(keys[0], '_', start));
  };
  return transform;
}

/// y[n] = factor * sum over k of  taps[k] x[n + spacing (centre - k)]
Array with_holes(const Array& array, int axis, const Line& taps, Index centre, int level,
                 const std::string& mode, double factor) {
  return along(array, axis, array.shape[axis], [&](const Line& x, Index) {
    Line y(x.size());
    for (Index n = 0; n < std::ssize(x); ++n) {
      for (Index k = 0; k < std::ssize(taps); ++k)
        y[n] += factor * taps[k] * extended(x, n + (centre - k) * (1 << (level - 1)), mode);
    }
    return y;
  });
}

Array sum_of_bands(const Arrays& bands, const test::Shape& shape) {
  Array sum(shape);
  for (const auto& [name, band] : bands) sum = plus(sum, band);
  return sum;
}

std::string node_below(const std::string& node, const std::string& key) {
  const std::map<std::string, std::string> in_images{
      {"aa", "a"}, {"da", "h"}, {"ad", "v"}, {"dd", "d"}};
  return (node == "root" ? "" : node) + (key.size() == 2 ? in_images.at(key) : key);
}

Arrays children_of(const Arrays& nodes, const Separable& how) {
  Arrays children;
  for (const auto& [name, node] : nodes) {
    for (const std::string& key : keys_of(how))
      children[node_below(name, key)] = through(node, how, key, halved);
  }
  return children;
}

Array node_from(const Arrays& leaves, const std::string& name, const Separable& how,
                const test::Shape& shape) {
  if (leaves.contains(name)) return leaves.at(name);
  Array sum(shape);
  const test::Shape smaller = through(sum, how, keys_of(how)[0], halved).shape;
  for (const std::string& key : keys_of(how)) {
    const Array child = node_from(leaves, node_below(name, key), how, smaller);
    sum = plus(sum, through(child, how, key, doubled, 1, shape));
  }
  return sum;
}

/// The node itself, and each way to choose a basis for each of its children.
std::vector<Arrays> all_bases(const Arrays& node, const Separable& how, int levels) {
  if (levels == 0) return {node};
  std::vector<Arrays> bases(1);
  for (const auto& child : children_of(node, how)) {
    std::vector<Arrays> longer;
    for (const Arrays& choice : all_bases({child}, how, levels - 1)) {
      for (const Arrays& basis : bases)
        longer.emplace_back(basis).insert(choice.begin(), choice.end());
    }
    bases = longer;
  }
  bases.push_back(node);
  return bases;
}

}  // namespace

Decomposition dwt(const Separable& how) {
  Decomposition transform = pyramid(how, halved, doubled, 0, true);
  transform.operation = "dwt";
  transform.options = options_of(how, true);
  return transform;
}

Decomposition swt(const Separable& how, int start_level, bool trims, bool is_normalised) {
  const auto half = [is_normalised](bool is_inverse) -> HalfLevel {
    const double factor = is_normalised ? std::sqrt(0.5) : is_inverse ? 0.5 : 1;
    return [=](const Array& x, const Wavelet& w, bool is_high, int level, const test::Shape&) {
      const Line& taps =
          is_inverse ? (is_high ? w.rec_hi : w.rec_lo) : (is_high ? w.dec_hi : w.dec_lo);
      const Index centre = std::ssize(taps) / 2 - (is_inverse ? 1 : 0);
      return with_holes(x, w.axes[0], taps, centre, level, "periodic", factor);
    };
  };
  Decomposition transform = pyramid(how, half(false), half(true), start_level, trims);
  transform.operation = "swt";
  transform.options = options_of(how, false);
  transform.options.insert(
      transform.options.end(),
      {{"start-level", start_level}, {"trim-approx", trims}, {"norm", is_normalised}});
  return transform;
}

Decomposition wpt(const Separable& how) {
  const auto analyse = [=](const Array& x) {
    Arrays nodes{{"root", x}};
    for (int level = 0; level < how.levels; ++level) nodes = children_of(nodes, how);
    return nodes;
  };
  const auto synthesise = [=](const Arrays& leaves, const test::Shape& shape) {
    return node_from(leaves, "root", how, shape);
  };
  return {"wpt", options_of(how, true), analyse, synthesise, {{"inexact", true}}};
}

Arrays best_basis(const Array& signal, const Separable& how) {
  double energy = 0;
  for (const double x : signal.values) energy += x * x;
  const auto entropy = [&](const Arrays& basis) {
    double sum = 0;
    for (const auto& [name, node] : basis) {
      for (const double c : node.values) sum -= c == 0 ? 0 : c * c * std::log(c * c / energy);
    }
    return sum / energy;
  };
  return std::ranges::min(all_bases({{"root", signal}}, how, how.levels), {}, entropy);
}

// A band's name has a part for each axis, as in "a2_d1".
Decomposition fsdwt(const Separable& how, const std::vector<int>& depths) {
  const auto split_axis = [=](const Array& x, std::size_t a) {
    return depths[a] == 0 ? Arrays{{"a_0", x}} : decompose(x, wavelet_along(how, a, depths[a]));
  };
  const auto longer = [](const std::string& name, const std::string& part) {
    return concat(name, name.empty() ? "" : "_", part[0], part.substr(2));
  };
  const auto split_axes = [=](const Array& x, std::size_t count) {
    Arrays bands{{"", x}};
    for (std::size_t a = 0; a < count; ++a) {
      for (const auto& [name, band] : std::exchange(bands, {})) {
        for (const auto& [part, finer] : split_axis(band, a)) bands[longer(name, part)] = finer;
      }
    }
    return bands;
  };
  const auto synthesise = [=](Arrays bands, const test::Shape& shape) {
    for (std::size_t a = depths.size(); a-- > 0;) {
      for (const auto& [name, zeros] : split_axes(Array(shape), a)) {
        Arrays parts = split_axis(zeros, a);
        for (auto& [part, band] : parts) band = bands.at(longer(name, part));
        bands[name] = depths[a] == 0
                          ? parts.at("a_0")
                          : reconstruct(parts, wavelet_along(how, a, depths[a]), zeros.shape);
      }
    }
    return bands.at("");
  };
  Options options = options_of(how, true);
  options[1] = {"depths", join(depths, ",")};
  const auto analyse = [=](const Array& x) { return split_axes(x, depths.size()); };
  return {"fsdwt", options, analyse, synthesise, {{"inexact", true}}};
}

Decomposition mra(const Decomposition& transform) {
  Options options{{"transform", transform.operation}};
  for (const auto& option : transform.options) {
    if (option.first != "start-level" && option.first != "trim-approx" && option.first != "norm")
      options.push_back(option);
  }
  const auto analyse = [=](const Array& x) {
    const Arrays bands = transform.analyse(x);
    Arrays parts;
    for (const auto& [kept, band] : bands) {
      Arrays alone{{kept, band}};
      for (const auto& [name, other] : bands) alone.try_emplace(name, other.shape);
      parts[kept] = transform.synthesise(alone, x.shape);
    }
    return parts;
  };
  return {"mra", options, analyse, sum_of_bands};
}

Decomposition starlet(const std::vector<int>& axes, int levels, const std::string& mode) {
  const auto analyse = [=](Array c) {
    Arrays bands;
    for (int level = 1; level <= levels; ++level) {
      const Array finer = c;
      for (const int axis : axes)
        c = with_holes(c, axis, {1, 4, 6, 4, 1}, 2, level, mode, 1 / 16.0);
      bands[concat("w_", level)] = plus(finer, c, -1);
    }
    bands[concat("c_", levels)] = c;
    return bands;
  };
  return {"starlet",
          {{"axes", join(axes, ",")}, {"levels", levels}, {"mode", mode}},
          analyse,
          sum_of_bands};
}

}  // namespace weft::oracle
