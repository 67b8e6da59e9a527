#include "wavelets/checks/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <numeric>
#include <utility>

#include "wavelets/checks/lines.hpp"

namespace weft::oracle {
namespace {

using test::Array;
using test::Arrays;

/// JPEG 2000's lifting steps, in place on interleaved lows and highs.
Line lifted(Line x, bool undoes) {
  for (const bool predicts : {!undoes, undoes}) {
    for (Index i = predicts ? 1 : 0; i < std::ssize(x); i += 2) {
      const double around = extended(x, i - 1, "reflect") + extended(x, i + 1, "reflect");
      x[i] +=
          (undoes ? -1 : 1) * (predicts ? -std::floor(around / 2) : std::floor((around + 2) / 4));
    }
  }
  return x;
}

Index band_length(Index n, const Wavelet& wavelet, bool high) {
  if (wavelet.dec_lo.empty()) return high ? n / 2 : (n + 1) / 2;
  return (n + (wavelet.mode == "periodization" ? 1 : std::ssize(wavelet.dec_lo) - 1)) / 2;
}

Line analyse(const Line& x, const Wavelet& wavelet, bool high) {
  const Line& taps = high ? wavelet.dec_hi : wavelet.dec_lo;
  const Index phase = wavelet.mode == "periodization" ? std::ssize(taps) / 2 : 1;
  const Line both = taps.empty() ? lifted(x, false) : Line();
  Line c(band_length(std::ssize(x), wavelet, high));
  for (Index k = 0; k < std::ssize(c); ++k) {
    if (taps.empty()) c[k] = both[2 * k + (high ? 1 : 0)];
    for (Index j = 0; j < std::ssize(taps); ++j)
      c[k] += taps[j] * extended(x, 2 * k + phase - j, wavelet.mode);
  }
  return c;
}

Line synthesise(const Line& low, const Line& high, const Wavelet& wavelet) {
  const Index taps = std::ssize(wavelet.rec_lo);
  Line y(low.size() + high.size());
  if (taps == 0) {
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = (i % 2 == 0 ? low : high)[i / 2];
    return lifted(y, true);
  }
  for (Index k = 0; k < std::ssize(low); ++k) {
    for (Index j = 0; j < taps; ++j) {
      const Index i = wavelet.mode == "periodization"
                          ? wrapped(2 * k + j - taps / 2 + 1, std::ssize(y))
                          : 2 * k + j - (taps - 2);
      if (i >= 0 && i < std::ssize(y))
        y[i] += low[k] * wavelet.rec_lo[j] + high[k] * wavelet.rec_hi[j];
    }
  }
  return y;
}

void split(const Array& x, const Wavelet& wavelet, const std::string& key, int level,
           Arrays& bands) {
  if (key.size() < wavelet.axes.size()) {
    const int axis = wavelet.axes[key.size()];
    for (const bool high : {false, true}) {
      split(along(x, axis, band_length(x.shape[axis], wavelet, high),
                  [&](const Line& line, Index) { return analyse(line, wavelet, high); }),
            wavelet, key + (high ? 'd' : 'a'), level, bands);
    }
  } else if (level < wavelet.levels && key.find('d') == std::string::npos) {
    split(x, wavelet, "", level + 1, bands);
  } else {
    bands[concat(key, '_', level)] = x;
  }
}

/// `shape` is that of the level's signal.
Array merge(const Arrays& bands, const Wavelet& wavelet, const std::string& key, int level,
            test::Shape shape) {
  if (key.size() == wavelet.axes.size()) {
    if (const auto band = bands.find(concat(key, '_', level)); band != bands.end())
      return band->second;
    for (const int axis : wavelet.axes) shape[axis] = band_length(shape[axis], wavelet, false);
    return merge(bands, wavelet, "", level + 1, shape);
  }
  const int axis = wavelet.axes[key.size()];
  std::vector<Line> highs;
  along(merge(bands, wavelet, key + 'd', level, shape), axis, 0,
        [&](const Line& line, Index) { return highs.emplace_back(line); });
  return along(
      merge(bands, wavelet, key + 'a', level, shape), axis, shape[axis],
      [&](const Line& low, Index number) { return synthesise(low, highs[number], wavelet); });
}

/// Pads an axis with zeros at both ends, to `length`.
Array padded(const Array& array, int axis, Index before, Index length) {
  return along(array, axis, length, [&](Line line, Index) {
    line.insert(line.begin(), before, 0);
    line.resize(length);
    return line;
  });
}

Wavelet orthogonal(const char* name, const Line& rec_lo) {
  Wavelet wavelet{
      {rec_lo.rbegin(), rec_lo.rend()}, rec_lo, rec_lo, {rec_lo.rbegin(), rec_lo.rend()}};
  wavelet.name = name;
  for (std::size_t j = 0; j < rec_lo.size(); ++j)
    (j % 2 == 0 ? wavelet.dec_hi : wavelet.rec_hi)[j] *= -1;
  return wavelet;
}

}  // namespace

Wavelet Wavelet::haar() { return orthogonal("haar", {std::sqrt(0.5), std::sqrt(0.5)}); }

Wavelet Wavelet::db2() {
  const double root = std::numbers::sqrt3;
  const double norm = std::sqrt(32);
  return orthogonal("db2",
                    {(1 + root) / norm, (3 + root) / norm, (3 - root) / norm, (1 - root) / norm});
}

Wavelet Wavelet::random(test::Random& random, int taps) {
  Wavelet wavelet;
  for (Taps* filter : {&wavelet.dec_lo, &wavelet.dec_hi, &wavelet.rec_lo, &wavelet.rec_hi}) {
    for (int j = 0; j < taps; ++j) filter->push_back((random.real() - 0.3) / std::sqrt(taps));
  }
  return wavelet;
}

Options Wavelet::options() const {
  const auto list = [](const auto& numbers) { return Value::List(numbers.begin(), numbers.end()); };
  return {{"wavelet", dec_lo.empty() ? "int53" : "custom"},
          {"dec-lo", list(dec_lo)},
          {"dec-hi", list(dec_hi)},
          {"rec-lo", list(rec_lo)},
          {"rec-hi", list(rec_hi)},
          {"inexact", true},  // Random filters do not reconstruct the signal.
          {"mode", mode},
          {"levels", levels},
          {"axes", list(axes)}};
}

Arrays decompose(const Array& signal, const Wavelet& wavelet) {
  Arrays bands;
  split(signal, wavelet, "", 1, bands);
  return bands;
}

Array reconstruct(const Arrays& bands, const Wavelet& wavelet, const test::Shape& shape) {
  return merge(bands, wavelet, "", 1, shape);
}

Array pack(const Arrays& bands, const Wavelet& wavelet) {
  const std::size_t rank = wavelet.axes.size();
  Array packed = bands.at(concat(std::string(rank, 'a'), '_', wavelet.levels));
  for (int level = wavelet.levels; level > 0; --level) {
    const test::Shape corner = packed.shape;
    const Array& diagonal = bands.at(concat(std::string(rank, 'd'), '_', level));
    for (const int axis : wavelet.axes)
      packed = padded(packed, axis, 0, corner[axis] + diagonal.shape[axis]);
    for (auto [name, band] : bands) {
      if (name.substr(rank + 1) != std::to_string(level) || name.find('d') == std::string::npos)
        continue;
      for (std::size_t a = 0; a < rank; ++a) {
        const int axis = wavelet.axes[a];
        band = padded(band, axis, name[a] == 'd' ? corner[axis] : 0, packed.shape[axis]);
      }
      std::ranges::transform(packed.values, band.values, packed.values.begin(), std::plus());
    }
  }
  return packed;
}

Array denoise(const Array& signal, const Wavelet& wavelet, const std::string& method,
              const std::string& threshold) {
  Arrays bands = decompose(signal, wavelet);
  Line finest;
  for (const double c : bands.at(std::string(wavelet.axes.size(), 'd') + "_1").values) {
    if (c != 0) finest.push_back(std::abs(c));
  }
  std::ranges::sort(finest);
  const double sigma =
      (finest.at((finest.size() - 1) / 2) + finest[finest.size() / 2]) / 2 / 0.6744897501960817;

  for (auto& [name, band] : bands) {
    if (name.find('d') == std::string::npos) continue;
    Line& cs = band.values;
    const double variance =
        std::inner_product(cs.begin(), cs.end(), cs.begin(), 0.0) / static_cast<double>(cs.size());
    const double t = method == "visu"
                         ? sigma * std::sqrt(2 * std::log(signal.values.size()))
                         : sigma * sigma / std::sqrt(std::max(variance - sigma * sigma, 1e-30));
    for (double& c : cs) {
      const double pull = threshold == "soft"      ? std::copysign(t, c)
                          : threshold == "garrote" ? t * t / c
                                                   : 0;
      c = std::abs(c) < t ? 0 : c - pull;
    }
  }
  return reconstruct(bands, wavelet, signal.shape);
}

Array rolled(const Array& array, int axis, Index shift) {
  return along(array, axis, array.shape[axis], [&](Line line, Index) {
    std::ranges::rotate(line, line.begin() + wrapped(-shift, std::ssize(line)));
    return line;
  });
}

}  // namespace weft::oracle
